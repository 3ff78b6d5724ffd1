"""Mail with files in it, written by the standard library and not by Deskhand."""

from email import message_from_bytes, policy

from tests.support.mail_servers import letter

# Every byte, each kind of line end, and lines that SMTP and mbox files treat specially.
AWKWARD = bytes(range(256)) + b"\r\n.\r\n..\nFrom here\r--=_mixed_=\r\n \n"


def with_files(subject, files, **more):
    """A message with the `{name: bytes}` attached."""
    message = message_from_bytes(letter(subject, **more), policy=policy.SMTP)
    for name, content in files.items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message.as_bytes()


def saved_in(folder):
    """The files' contents by name. Wine shows a file's mark of the web as a file of its own."""
    paths = (path for path in folder.iterdir() if not path.name.endswith(":Zone.Identifier"))
    return {path.name: path.read_bytes() for path in paths}


def files_in(content):
    message = message_from_bytes(content, policy=policy.default)
    return {it.get_filename(): it.get_payload(decode=True) for it in message.iter_attachments()}
