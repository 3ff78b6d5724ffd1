"""Writing a draft in Internet format."""

from base64 import b64encode
from collections.abc import Iterable
from datetime import datetime
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime

from deskhand_tools.connections import ascii_host
from deskhand_tools.mail.drafts import Draft, cleaned
from deskhand_tools.text.addresses import Party

FOLD = "\r\n "
NAME_CHUNK = 11  # Characters that fit one encoded word, even at four bytes each.


def outgoing(draft: Draft, sender: Party, date: datetime, message_id: str) -> bytes:
    """What the server is given. It has no Bcc line."""
    return _compose(draft, date, {"From": _people([sender]), "Message-ID": message_id})


def unsent(draft: Draft, date: datetime) -> bytes:
    """A file that mail programs open for editing."""
    return _compose(draft, date, {"Bcc": _people(cleaned(draft).bcc), "X-Unsent": "1"})


def wire_address(address: str) -> str:
    """The address with its domain in ASCII, which every server takes."""
    local, _, domain = address.rpartition("@")
    try:
        return f"{local}@{ascii_host(domain)}"
    except UnicodeError:
        return address


def _compose(draft: Draft, date: datetime, more: dict[str, str]) -> bytes:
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
    }
    text = EmailMessage(SMTP)
    text.set_content(draft.body + "\n", cte="quoted-printable")
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value)
    return head.encode() + text.as_bytes()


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
