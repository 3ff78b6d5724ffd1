"""Handing one mail to an SMTP server, a stage at a time, so that its fate is known.

The server's own words are never passed on: they are someone else's text, and may echo a password.
"""

import re
import smtplib
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from deskhand_tools.accounts.credentials import Credential
from deskhand_tools.accounts.presets import USE_CONNECT
from deskhand_tools.accounts.server import TIMEOUT_SECONDS, LaterError, Security, Server
from deskhand_tools.connections import HandshakeError, UnreachableError, tls_context
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import xoauth2
from deskhand_tools.mail.account import FullError
from deskhand_tools.mail.attachments.file import size_text

# Not the computer's name, which is private and slow to look up.
GREETING_NAME = "[127.0.0.1]"
FINAL_REPLY_SECONDS = 120.0
CHUNK_BYTES = 65_536  # A socket's timeout is for a whole write, and a slow line needs longer.
# RFC 3463. The basic code 552 alone says little: Gmail gives it for blocked content too.
NO_SPACE = re.compile(rb"[45]\.2\.2\b")
# Many servers judge the sender only at RCPT. X.7 is policy; X.1.7 and X.1.8 the sender's address.
SENDER_REFUSED = re.compile(rb"(?i)5\.(?:7\.\d+|1\.[78])\b|.*\bsender (?:address|verify)")
CROWDED = re.compile(rb"(?i)too many (?:\w+ )*(?:connections|sessions|logins)")
TURNED_OFF = re.compile(rb"(?i)SmtpClientAuthentication is disabled")  # Microsoft's 5.7.139.
TOO_LARGE = re.compile(rb"(?i)\b5\.3\.4\b|\b5\.2\.3\b|message size|too (?:large|big)")
# Providers also call their limit on mails a day a quota; no deleting helps with that.
SENDING_LIMIT = re.compile(rb"(?i)\b5\.4\.5\b|daily|sending (?:quota|limit)|rate limit")


@contextmanager
def session(server: Server, user: str, credential: Credential) -> Iterator[smtplib.SMTP]:
    """A signed-in client. Failures of the connection, inside the block too, become `ToolError`."""
    client = None
    try:
        client = _open(server)
        _secure(client, server)
        if isinstance(credential, str):
            _sign_in(client, server, user, credential)
        else:
            xoauth2.sign_in(server, user, credential, partial(_accepts_token, client, server))
        yield client
        with suppress(OSError):  # After its 250, the server has the mail whatever follows.
            client.quit()
    except smtplib.SMTPResponseException as error:
        if isinstance(error.smtp_error, bytes) and CROWDED.search(error.smtp_error):
            raise server.busy() from None
        raise _refusal(error.smtp_code, b"", "the connection") from None
    except OSError as error:
        raise server.failure(error) from None
    finally:
        if client:
            client.close()


def transmit(
    client: smtplib.SMTP,
    sender: str,
    recipients: Sequence[str],
    content: bytes,
    commit: Callable[[list[str]], None],
) -> None:
    """Send to every recipient that the server takes.

    `commit` is given the refused ones just before the step that cannot be taken back, and may
    raise to stop it. Only an `UnreachableError` after that leaves it open whether the mail went.
    """
    options = [] if content.isascii() and "".join(recipients).isascii() else ["SMTPUTF8"]
    if options and not client.has_extn("smtputf8"):
        raise ToolError("The server cannot take an address with such letters. Use another address.")
    _check_size(client, len(content))
    _expect(client.mail(sender, options), 250)
    refused = _name_recipients(client, recipients)
    _expect(client.docmd("DATA"), 354)
    stuffed = re.sub(rb"(?m)^\.", b"..", content)
    for start in range(0, len(stuffed), CHUNK_BYTES):
        client.send(stuffed[start : start + CHUNK_BYTES])
    commit(refused)
    try:
        client.send(b".\r\n")
        if client.sock:
            client.sock.settimeout(FINAL_REPLY_SECONDS)
        code, text = client.getreply()
    except OSError:
        code, text = 0, b""
    if 400 <= code < 600:
        raise _refusal(code, text, "the mail")
    if not 200 <= code < 300:
        raise UnreachableError("The connection broke just as the server took the mail.")


def _check_size(client: smtplib.SMTP, size: int) -> None:
    """Refuse before uploading what the server has said it will not take (RFC 1870)."""
    limit = client.esmtp_features.get("size", "")
    if re.fullmatch(r"[0-9]{1,20}", limit) and 0 < int(limit) < size:
        raise ToolError(
            f"The mail is too large: {size_text(size)} as it is sent, and the server takes"
            f" {size_text(int(limit))}. Shorten it, or remove an attachment."
        )


def _open(server: Server) -> smtplib.SMTP:
    address = (server.host, server.port, GREETING_NAME)
    if server.security == Security.TLS:
        return smtplib.SMTP_SSL(*address, timeout=TIMEOUT_SECONDS, context=tls_context())
    return smtplib.SMTP(*address, timeout=TIMEOUT_SECONDS)


def _secure(client: smtplib.SMTP, server: Server) -> None:
    client.ehlo_or_helo_if_needed()
    if server.security == Security.STARTTLS:
        if not client.has_extn("starttls"):
            raise HandshakeError(f"{server} offers no encryption, so the password was not sent.")
        client.starttls(context=tls_context())
        client.ehlo_or_helo_if_needed()


def _sign_in(client: smtplib.SMTP, server: Server, user: str, password: str) -> None:
    """Sign in without smtplib's `login`, which cannot send a password that is not ASCII."""
    if not client.has_extn("auth"):
        return  # Such as a relay on this computer.
    methods = client.esmtp_features["auth"].upper().split()
    if "PLAIN" in methods:
        code, text = client.docmd("AUTH PLAIN", _encoded(f"\0{user}\0{password}"))
    elif "LOGIN" in methods:
        code, text = client.docmd("AUTH LOGIN")
        for answer in (user, password):
            code, text = client.docmd(_encoded(answer)) if code == 334 else (code, text)
    else:
        raise ToolError(f"{server} takes no password. It needs OAuth.", command_hint=USE_CONNECT)
    if not _is_signed_in(server, code, text):
        raise server.sign_in_refused()


def _accepts_token(client: smtplib.SMTP, server: Server, response: str) -> bool:
    """The token gets a line of its own, since it is longer than a command may be (RFC 4954)."""
    if xoauth2.MECHANISM not in client.esmtp_features.get("auth", "").upper().split():
        raise ToolError(f"{server} does not offer to sign in with OAuth.")
    code, text = client.docmd("AUTH", xoauth2.MECHANISM)
    for answer in (_encoded(response), ""):  # Gmail explains a refusal in a further challenge.
        code, text = client.docmd(answer) if code == 334 else (code, text)
    if TURNED_OFF.search(text):
        raise ToolError(
            "Sending over SMTP is turned off for this mailbox. Ask your administrator to allow"
            " Authenticated SMTP."
        )
    return _is_signed_in(server, code, text)


def _is_signed_in(server: Server, code: int, text: bytes) -> bool:
    """Whether the reply accepts the sign-in. One that only puts it off is raised."""
    if code != 235 and CROWDED.search(text):
        raise server.busy()
    if 400 <= code < 500:
        raise _refusal(code, b"", "the sign-in")
    return code == 235


def _encoded(text: str) -> str:
    return b64encode(text.encode()).decode()


def _name_recipients(client: smtplib.SMTP, recipients: Sequence[str]) -> list[str]:
    """Return those refused. One that is put off delays all, so that nobody gets the mail twice."""
    replies = {address: client.docmd("RCPT", f"TO:<{address}>") for address in recipients}
    refused = {address: reply for address, reply in replies.items() if reply[0] not in (250, 251)}
    if later := [code for code, _ in refused.values() if code < 500]:
        raise _refusal(later[0], b"", "a recipient")
    if len(refused) == len(replies):
        raise _refusal_of_all(*next(iter(refused.values())))
    return list(refused)


def _refusal_of_all(code: int, text: bytes) -> ToolError:
    if SENDING_LIMIT.search(text):
        return _refusal(code, text, "the mail")
    if code == 530 or SENDER_REFUSED.match(text):
        return ToolError(
            f"The server refused you as the sender (code {code}). Check that this account may"
            " send from its address, with its provider."
        )
    return ToolError(f"The server refused the recipient (code {code}). Check the address.")


def _expect(reply: tuple[int, bytes], code: int) -> None:
    if reply[0] != code:
        raise _refusal(*reply, "the mail")


def _refusal(code: int, text: bytes, what: str) -> ToolError:
    if TOO_LARGE.search(text):
        return ToolError("The server finds the mail too large. Shorten it, or attach less.")
    if SENDING_LIMIT.search(text) and code >= 500:
        return ToolError("The account has reached its limit for sending. Try again tomorrow.")
    if NO_SPACE.match(text):
        return FullError()
    if code < 500:
        return LaterError(f"The server put off {what} (code {code}).")
    if code == 552:
        return ToolError("The server refused the mail for its content or size (code 552).")
    return ToolError(
        f"The server refused {what} (code {code}). Check the account with its provider."
    )
