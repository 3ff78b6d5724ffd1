"""The text that a message shows, and its attachments."""

import mimetypes
import re
from collections.abc import Iterable
from email.message import Message
from typing import NamedTuple

from deskhand_tools.mail.mime import structure
from deskhand_tools.text import folding
from deskhand_tools.text.plain import one_line

MAX_TEXT = 1_000_000
TEXT_TYPES = ("text/plain", "text/html", "text/markdown")
FORWARDED_HEADERS = ("From", "Date", "Subject", "To", "Cc")
REPORT_FIELDS = {
    "final-recipient": "Recipient",
    "action": "Delivery",
    "status": "Status",
    "diagnostic-code": "Reason",
    "disposition": "Receipt",
}
REPORT_TYPE = re.compile(r"message/(?:global-)?(?:delivery-status|disposition-notification)")
LINK = re.compile(r"https?://\S+")
COMPARED_LENGTH = 20_000
FAITHFUL_SHARE = 0.9
STUB_WORDS = 40
CALENDAR_TYPES = ("text/calendar", "application/ics")
MAX_CALENDAR_BYTES = 1_000_000
MAX_CALENDARS = 10


class Attached(NamedTuple):
    """`name` is as the sender gave it, and may be a path."""

    name: str
    part: Message


class Contents(NamedTuple):
    text: str
    attachments: tuple[Attached, ...] = ()


def contents(part: Message) -> Contents:
    kind, name = part.get_content_type(), structure.file_name(part)
    if kind.startswith("message/"):
        return _enclosed(part)
    if structure.children(part):
        return _multipart(part)
    listed = (Attached(name or _default_name(kind), part),)
    # A multipart whose boundary never comes is shown as it is.
    readable = kind in (*TEXT_TYPES, "text/calendar") or kind.startswith("multipart/")
    if not readable or part.get_content_disposition() == "attachment":
        return Contents("", listed)
    text = _text(part)
    if kind == "text/calendar":
        from deskhand_tools.mail.mime.invitation import describe

        return Contents(describe(text), listed)
    return Contents(text if text.strip() else "", listed if name else ())


def calendars(attachments: Iterable[Attached]) -> tuple[str, ...]:
    """The text of the calendar parts. One that is both inline and attached counts once."""
    found = (
        structure.text(data, structure.parameter(part, "charset"))
        for name, part in attachments
        if part.get_content_type() in CALENDAR_TYPES or name.lower().endswith(".ics")
        if 0 < len(data := structure.payload(part)) <= MAX_CALENDAR_BYTES
    )
    return tuple({"".join(text.split()): text for text in found}.values())[:MAX_CALENDARS]


def _default_name(kind: str) -> str:
    """A name for a part that has none, with the ending by which a program will open it."""
    if kind in CALENDAR_TYPES:
        return "invitation.ics"
    return f"unnamed{mimetypes.guess_extension(kind) or ''}"


def _multipart(part: Message) -> Contents:
    found = [(child.get_content_type(), contents(child)) for child in structure.children(part)]
    texts = [one.text for _, one in found if one.text]
    if part.get_content_type() == "multipart/alternative":
        versions = [one.text for kind, one in found if one.text and kind != "text/calendar"]
        events = [one.text for kind, one in found if one.text and kind == "text/calendar"]
        texts = _best_version(versions) + events
    return Contents("\n\n".join(texts), tuple(it for _, one in found for it in one.attachments))


def _best_version(versions: list[str]) -> list[str]:
    """The alternatives to show: the plainest if it says what the last says, else the last.

    The last is the most faithful (RFC 2046 5.1.4). But it may be mostly pictures, so a first
    version that says much more is shown after it.
    """
    if len(versions) < 2:
        return versions
    plain, rich = (
        set(folding.words(LINK.sub("", text[:COMPARED_LENGTH])))
        for text in (versions[0], versions[-1])
    )
    if len(plain & rich) >= FAITHFUL_SHARE * len(rich):
        return [versions[0]]
    return [versions[-1], versions[0]] if len(plain - rich) > STUB_WORDS else [versions[-1]]


def _enclosed(part: Message) -> Contents:
    """A report on delivery, or a message inside this one, which is shown unless it is attached."""
    if REPORT_TYPE.fullmatch(part.get_content_type()):
        return Contents(_report(part))
    message = next(iter(structure.children(part)), Message())
    if part.get_content_disposition() == "attachment" or not structure.is_mail(message):
        name = (
            structure.file_name(part) or f"{structure.header(message, 'subject') or 'message'}.eml"
        )
        return Contents("", (Attached(name, part),))
    headers = (f"{n}: {structure.header(message, n)}" for n in FORWARDED_HEADERS if n in message)
    text, attachments = contents(message)
    return Contents("\n".join(("--- Enclosed message ---", *headers, "", text)), attachments)


def _report(part: Message) -> str:
    """Who a bounce or read receipt is about, and why (RFC 3464, RFC 8098)."""
    blocks = structure.children(part)
    fields = [field for block in blocks for field in block.items()]
    for block in blocks:  # The parser splits only message/delivery-status into all its blocks.
        fields += re.findall(
            r"(?m)^([\w-]+):(.*)", structure.text(structure.payload(block), "utf-8")
        )
    return "\n".join(
        f"{label}: " + one_line(re.sub(r"^\s*[\w-]+;", "", value))
        for name, value in fields
        if (label := REPORT_FIELDS.get(name.lower()))
    )


def _text(part: Message) -> str:
    data, charset = structure.payload(part)[: 8 * MAX_TEXT], structure.parameter(part, "charset")
    if part.get_content_type() == "text/html":
        from deskhand_tools.text.html_text import to_text

        meta = re.search(rb"charset=[\"']?([\w-]+)", data[:2000])
        return to_text(structure.text(data, charset or (meta[1].decode() if meta else "")))
    text = re.sub(r"\r\n?", "\n", structure.text(data, charset))
    if structure.parameter(part, "format").lower() == "flowed":
        return _unflowed(text, structure.parameter(part, "delsp").lower() == "yes")
    return text


def _unflowed(text: str, delete_space: bool) -> str:
    """The text with each line that ends in a space joined to the next at its depth (RFC 3676)."""
    pieces: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        is_signature = words == "-- "
        if depth != open_depth or is_signature or not words:
            pieces.append("\n" + ">" * depth + " " * bool(depth and words))
        flows = words.endswith(" ") and not is_signature
        pieces.append(words[:-1] if flows and delete_space else words)
        open_depth = depth if flows else None
    return "".join(pieces)[1:]
