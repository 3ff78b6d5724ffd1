"""Reading one message in Internet format.

This uses the email package's older, lenient policy: the newer one raises on many real headers.
"""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from email.utils import getaddresses, parsedate_to_datetime
from itertools import count
from typing import Any

from deskhand_tools.errors import ToolError
from deskhand_tools.mail import decoding
from deskhand_tools.mail.address import Party, one_line

MAX_BYTES = 100_000_000
MAX_PARTS = 1000
MAX_DEPTH = 30
MAX_HEADERS = 5000
MAX_HEADER = 50_000
MAX_CONTENT_HEADER = 4000  # The email package takes quadratic time over its parameters.
MAX_TEXT = 1_000_000
MAIL_HEADERS = ("from", "to", "subject", "date", "message-id")
MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
MOZILLA_READ, MOZILLA_DELETED = 0x1, 0x8


class UnreadableError(ToolError):
    """Its message is the reason, as the end of a sentence."""


@dataclass(frozen=True)
class Parsed:
    """`thread` holds the Message-IDs that it follows; `people` is by header, as "reply_to"."""

    message_id: str
    thread: tuple[str, ...]
    sender: Party
    people: dict[str, tuple[Party, ...]]
    subject: str
    date: datetime | None
    body: str
    attachments: tuple[str, ...]
    unread: bool
    deleted: bool
    unsent: bool
    labels: tuple[str, ...]
    warnings: tuple[str, ...]

    def fingerprint(self) -> str:
        """The same for two copies of a message, whatever their line ends and status headers."""
        content = (self.message_id, self.sender, self.people["to"], self.subject, str(self.date))
        whole = json.dumps([*content, self.body, self.attachments])
        return hashlib.sha256(whole.encode()).hexdigest()


class _Verbatim(Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        """Unfolded, with bytes outside ASCII read as text instead of lost."""
        limit = MAX_CONTENT_HEADER if name.lower().startswith("content-") else MAX_HEADER
        data = value[:limit].encode("utf-8", "surrogateescape")
        return re.sub(r"[\r\n]", "", decoding.text(data, None)).strip()


def parse(content: bytes) -> Parsed:
    message = _structure(content)
    if not any(name in message for name in MAIL_HEADERS):
        raise UnreadableError("it has no From, To, Subject or Date line")
    if len(message) > MAX_HEADERS:
        raise UnreadableError(f"it has over {MAX_HEADERS:,} header lines")
    texts, attachments = _contents(message)
    body = re.sub(r"\r\n?", "\n", "\n\n".join(texts)).strip("\n").rstrip()
    labels = tuple(map(str.strip, _header(message, "x-gmail-labels").lower().split(",")))
    mozilla = _mozilla_status(message)
    read = "R" in message.get("status", "") or mozilla & MOZILLA_READ
    date = _date(message)
    warnings = {
        "its date cannot be read": "date" in message and date is None,
        f"only its first {MAX_TEXT:,} characters are shown": len(body) > MAX_TEXT,
    }
    return Parsed(
        message_id=next(iter(MESSAGE_ID.findall(message.get("message-id", ""))), ""),
        thread=_thread(message),
        sender=next(iter(_parties(message, "from") or _parties(message, "sender")), Party("", "")),
        people={
            name.replace("-", "_"): tuple(p for p in _parties(message, name) if p.address)
            for name in ("to", "cc", "bcc", "reply-to")
        },
        subject=_header(message, "subject"),
        date=date,
        body=body[:MAX_TEXT],
        attachments=tuple(attachments),
        unread="unread" in labels if any(labels) else not read,
        deleted=bool(mozilla & MOZILLA_DELETED),
        unsent=message.get("x-unsent") == "1",
        labels=labels,
        warnings=tuple(warning for warning, applies in warnings.items() if applies),
    )


def _structure(content: bytes) -> Message:
    if len(content) > MAX_BYTES:
        raise UnreadableError(f"it is over {MAX_BYTES // 10**6} MB")
    made = count()

    def new_part(**options: Any) -> Message:
        if next(made) > MAX_PARTS:
            raise UnreadableError(f"it has over {MAX_PARTS:,} parts")
        return Message(**options)

    start = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    try:
        return BytesParser(new_part, policy=_Verbatim()).parsebytes(start)
    except RecursionError:
        raise UnreadableError(f"its parts are nested over {MAX_DEPTH} deep") from None
    except (ValueError, TypeError):
        raise UnreadableError("its Content-Type line is damaged") from None


def _contents(part: Message, depth: int = 0) -> tuple[list[str], list[str]]:
    """The texts to show, and the names of the attachments."""
    if depth > MAX_DEPTH:
        raise UnreadableError(f"its parts are nested over {MAX_DEPTH} deep")
    kind, children = part.get_content_type(), part.get_payload() if part.is_multipart() else []
    inner = [child for child in children if isinstance(child, Message)]
    if kind.startswith("message/"):
        subject = _header(inner[0], "subject") if inner else ""
        return [], [_file_name(part) or f"{subject or 'message'}.eml"]
    if inner:
        found = [_contents(child, depth + 1) for child in inner]
        texts = [own for own, _ in found if own]
        if kind == "multipart/alternative":
            texts = texts[:1]  # The plainest comes first.
        return [text for own in texts for text in own], [name for _, own in found for name in own]
    # A multipart whose boundary never comes is shown as it is.
    readable = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
    name = _file_name(part)
    if name or not readable or part.get_content_disposition() == "attachment":
        return [], [name or f"unnamed {one_line(kind)[:60]}"]
    text = _text(part)
    return [text] if text.strip() else [], []


def _text(part: Message) -> str:
    data = part.get_payload(decode=True)
    data = data[: 8 * MAX_TEXT] if isinstance(data, bytes) else b""
    charset = _parameter(part, "charset")
    if part.get_content_type() == "text/html":
        from deskhand_tools.mail.html_text import to_text

        declared = re.search(rb"charset=[\"']?([\w-]+)", data[:2000])
        return to_text(decoding.text(data, charset or (declared[1].decode() if declared else "")))
    text = decoding.text(data, charset)
    if _parameter(part, "format").lower() != "flowed":
        return text
    # RFC 3676: a space before a line break marks it as soft, except in a signature's "-- ".
    joint = "" if _parameter(part, "delsp").lower() == "yes" else " "
    return re.sub(r"(?<!^--) \r?\n(?![>\r\n])", joint, re.sub(r"(?m)^ ", "", text), flags=re.M)


def _parameter(part: Message, name: str, header: str = "content-type") -> str:
    try:
        value = part.get_param(name, "", header)
    except (ValueError, TypeError):  # Continuations that are numbered wrongly.
        return ""
    if isinstance(value, tuple):
        return decoding.text(value[2].encode("latin-1", "replace"), value[0])
    return value


def _file_name(part: Message) -> str:
    name = _parameter(part, "filename", "content-disposition") or _parameter(part, "name")
    return one_line(decoding.header(name))[:200]


def _header(message: Message, name: str) -> str:
    return one_line(decoding.header(message.get(name, "")))


def _parties(message: Message, name: str) -> tuple[Party, ...]:
    """Names are decoded after the split, since one may hold a comma or look like an address."""
    value = ", ".join(message.get_all(name, []))[:MAX_HEADER]
    if value.count("@") == 1 and (lone := re.fullmatch(r'([^<>":]*)<([^<>\s]+@[^<>\s]+)>', value)):
        pairs = [(lone[1], lone[2])]  # Such as an unquoted "Surname, Name".
    elif "@" not in value:
        pairs = [(value, "")]
    else:
        try:
            pairs = getaddresses([value])
        except RecursionError:
            pairs = []
    found = (
        Party(one_line(decoding.header(who)), one_line(address) if "@" in address else "")
        for who, address in pairs
    )
    return tuple(party for party in found if any(party))


def _thread(message: Message) -> tuple[str, ...]:
    earlier = MESSAGE_ID.findall(message.get("references", ""))
    return tuple(dict.fromkeys(earlier + MESSAGE_ID.findall(message.get("in-reply-to", ""))[:1]))


def _date(message: Message) -> datetime | None:
    """The sender's own, or else when it was received."""
    for value in (message.get("date", ""), message.get("received", "").rpartition(";")[2]):
        for read in (parsedate_to_datetime, datetime.fromisoformat):
            with suppress(ValueError, OverflowError, IndexError):
                date = read(value.strip())
                if 1900 < date.year < 9000:
                    return date.replace(tzinfo=date.tzinfo or UTC).astimezone(UTC)
    return None


def _mozilla_status(message: Message) -> int:
    value = message.get("x-mozilla-status", "")
    return int(value, 16) if re.fullmatch(r"[0-9a-fA-F]{4}", value) else 0
