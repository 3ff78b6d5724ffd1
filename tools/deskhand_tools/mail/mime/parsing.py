"""Reading one message in Internet format."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import Message
from email.utils import parsedate_to_datetime

from deskhand_tools.mail.files import marks
from deskhand_tools.mail.files.marks import Marks
from deskhand_tools.mail.mime import body, structure
from deskhand_tools.text.addresses import Party, split_list
from deskhand_tools.text.plain import one_line

MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
IDENTIFYING_BYTES = 20_000


@dataclass(frozen=True)
class Parsed:
    """A message, read. `thread` has the Message-IDs that it follows; `people` is by header."""

    fingerprint: str
    message_id: str
    thread: tuple[str, ...]
    sender: Party
    people: dict[str, tuple[Party, ...]]
    subject: str
    date: datetime | None
    body: str
    attachments: tuple[str, ...]
    calendars: tuple[str, ...]
    unread: bool
    marks: Marks
    warnings: tuple[str, ...]


def parse(content: bytes) -> Parsed:
    message = structure.read(content)
    text, attachments = body.contents(message)
    text = re.sub(r"\r\n?", "\n", text).strip("\n").rstrip()
    date, marked = _date(message), marks.in_headers(message)
    warnings = {
        "its date cannot be read": "date" in message and date is None,
        f"only its first {body.MAX_TEXT:,} characters are shown": len(text) > body.MAX_TEXT,
    }
    return Parsed(
        fingerprint=fingerprint(message),
        message_id=_message_id(message),
        thread=_thread(message),
        sender=next(iter(_parties(message, "from") or _parties(message, "sender")), Party("", "")),
        people={
            name.replace("-", "_"): tuple(p for p in _parties(message, name) if p.address)
            for name in ("to", "cc", "bcc", "reply-to")
        },
        subject=structure.header(message, "subject"),
        date=date,
        body=text[: body.MAX_TEXT],
        attachments=tuple(attachment.name for attachment in attachments),
        calendars=body.calendars(attachments),
        unread=not marked.read,
        marks=marked,
        warnings=tuple(warning for warning, applies in warnings.items() if applies),
    )


def fingerprint(message: Message) -> str:
    """A hash that two copies of a message share, whatever their line ends and status headers.

    With a Message-ID, only the start of the content counts, so that a large mail that was fetched
    in part matches the whole. It is stored: a change to it needs a migration.
    """
    message_id = _message_id(message)
    people = [party.address for name in ("from", "to") for party in _parties(message, name)]
    headers = (message_id, people, structure.header(message, "subject"), str(_date(message)))
    content = b"\0".join(_comparable(part) for part, _ in structure.walk(message))
    start = content[:IDENTIFYING_BYTES] if message_id else content
    return hashlib.sha256(json.dumps(headers).encode() + start).hexdigest()


def _comparable(part: Message) -> bytes:
    """A part's name and content, without what a mailbox file or a server may change in them."""
    data = structure.payload(part)
    is_binary = part.get("content-transfer-encoding", "").lower() == "base64"
    if not is_binary or part.get_content_maintype() == "text":
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        data = re.sub(rb"(?m)^>+From ", b"From ", data).strip()
    return f"{structure.file_name(part)}{structure.header(part, 'subject')}\0".encode() + data


def _message_id(message: Message) -> str:
    return next(iter(MESSAGE_ID.findall(message.get("message-id", ""))), "")


def _parties(message: Message, name: str) -> tuple[Party, ...]:
    """The people in a header. Names are decoded after the split, as one may hold a comma."""
    value = ", ".join(message.get_all(name, []))[: structure.MAX_HEADER]
    found = (
        Party(structure.decode_words(who), one_line(address)) for who, address in split_list(value)
    )
    return tuple(party for party in found if any(party))


def _thread(message: Message) -> tuple[str, ...]:
    earlier = MESSAGE_ID.findall(message.get("references", ""))
    return tuple(dict.fromkeys(earlier + MESSAGE_ID.findall(message.get("in-reply-to", ""))[:1]))


def _date(message: Message) -> datetime | None:
    """The date that the sender gave, or else when it was received."""
    for value in (message.get("date", ""), message.get("received", "").rpartition(";")[2]):
        for read in (parsedate_to_datetime, datetime.fromisoformat):
            with suppress(ValueError, OverflowError, IndexError):
                date = read(value.strip())
                if 1900 < date.year < 9000:
                    return date.replace(tzinfo=date.tzinfo or UTC).astimezone(UTC)
    return None
