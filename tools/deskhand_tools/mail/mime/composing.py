"""Writing a draft in Internet format."""

import re
from base64 import b64encode, encodebytes
from collections.abc import Iterable, Sequence
from datetime import datetime
from email.header import Header
from email.message import MIMEPart
from email.policy import SMTP
from email.utils import format_datetime
from urllib.parse import quote

from deskhand_tools.connections import ascii_host
from deskhand_tools.mail.attachments.file import OCTETS, File
from deskhand_tools.mail.drafts import Draft, cleaned
from deskhand_tools.text.addresses import Party

FOLD = "\r\n "
NAME_CHUNK = 11  # Characters that fit one encoded word, even at four bytes each.
PLAIN_FILE_NAME = re.compile(r"[\w .,()+&#@!~\[\]-]{1,200}", re.ASCII)
METHOD = re.compile(r"(?im)^METHOD:([a-z-]+)")


def outgoing(
    draft: Draft, sender: Party, date: datetime, message_id: str, files: Sequence[File] = ()
) -> bytes:
    """What the server is given. It has no Bcc line."""
    return _compose(draft, date, {"From": _people([sender]), "Message-ID": message_id}, files)


def unsent(draft: Draft, date: datetime, files: Sequence[File] = ()) -> bytes:
    """A file that mail programs open for editing."""
    return _compose(draft, date, {"Bcc": _people(cleaned(draft).bcc), "X-Unsent": "1"}, files)


def wire_address(address: str) -> str:
    """The address with its domain in ASCII, which every server takes."""
    local, _, domain = address.rpartition("@")
    try:
        return f"{local}@{ascii_host(domain)}"
    except UnicodeError:
        return address


def _compose(draft: Draft, date: datetime, more: dict[str, str], files: Sequence[File]) -> bytes:
    """The draft's bytes. We fold the headers, as the email package can unquote a name's comma."""
    draft = cleaned(draft)
    headers = {
        "Date": format_datetime(date),
        **more,
        "To": _people(draft.to),
        "Cc": _people(draft.cc),
        "Subject": _subject(draft.subject),
        "In-Reply-To": "".join(draft.thread[-1:]),
        "References": FOLD.join(draft.thread),
        "MIME-Version": "1.0",
    }
    text = MIMEPart(SMTP)
    text.set_content(draft.body + "\n", cte="quoted-printable")
    content = text.as_bytes()
    if draft.calendar:
        content = _multipart("alternative", [content, _calendar(draft.calendar)])
    if files:
        content = _multipart("mixed", [content, *map(_attachment, files)])
    return _head(headers) + content


def _head(headers: dict[str, str]) -> bytes:
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value).encode()


def _multipart(subtype: str, parts: Sequence[bytes]) -> bytes:
    """The parts as one. Neither base64 nor quoted-printable can hold the boundary's "=_"."""
    boundary = f"=_{subtype}_="
    head = _head({"Content-Type": f'multipart/{subtype}; boundary="{boundary}"'})
    delimiter = f"\r\n--{boundary}".encode()
    return b"".join((head, *(delimiter + b"\r\n" + part for part in parts), delimiter, b"--\r\n"))


def _calendar(text: str) -> bytes:
    """Mail programs offer to answer only if the type repeats the METHOD (RFC 6047 2.4)."""
    method = METHOD.search(text)
    kind = "text/calendar; charset=utf-8" + (f"; method={method[1].upper()}" if method else "")
    return _base64({"Content-Type": kind}, re.sub(r"\r?\n", "\r\n", text).encode())


def _attachment(file: File) -> bytes:
    """Only base64 keeps every byte, and RFC 2046 forbids it for types that hold other parts."""
    kind = OCTETS if file.type.startswith(("message/", "multipart/")) else file.type
    disposition = f"attachment;{FOLD}{_file_name(file.name)}"
    return _base64({"Content-Type": kind, "Content-Disposition": disposition}, file.content)


def _file_name(name: str) -> str:
    """The parameter, as RFC 2231 has it unless the name is plain. A safe name fits one line."""
    if PLAIN_FILE_NAME.fullmatch(name):
        return f'filename="{name}"'
    return f"filename*=utf-8''{quote(name, safe='')}"


def _base64(headers: dict[str, str], content: bytes) -> bytes:
    head = _head(headers | {"Content-Transfer-Encoding": "base64"})
    return head + b"\r\n" + encodebytes(content).replace(b"\n", b"\r\n")


def _subject(text: str) -> str:
    plain = text.isascii() and all(len(word) < 70 for word in text.split())
    return Header(text, "ascii" if plain else "utf-8", header_name="Subject").encode(linesep="\r\n")


def _people(people: Iterable[Party]) -> str:
    return f",{FOLD}".join(
        f"{_name(name)} <{wire_address(address)}>" if name else wire_address(address)
        for name, address in people
    )


def _name(name: str) -> str:
    if name.isascii():
        return '"{}"'.format(name.replace("\\", "\\\\").replace('"', '\\"'))
    size = len(name) if len(name.encode()) <= 4 * NAME_CHUNK else NAME_CHUNK
    chunks = (name[start : start + size] for start in range(0, len(name), size))
    return FOLD.join(f"=?utf-8?b?{b64encode(chunk.encode()).decode()}?=" for chunk in chunks)
