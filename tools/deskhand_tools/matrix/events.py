"""Reading Matrix events. Anyone can send one, so no field is trusted to have its type."""

import re
from collections.abc import Mapping
from typing import Any

from deskhand_tools.text.plain import clipped, one_line, storable

Event = Mapping[str, Any]

ENCRYPTED, MESSAGE, STICKER = "m.room.encrypted", "m.room.message", "m.sticker"
MESSAGES = (ENCRYPTED, MESSAGE, STICKER, "m.poll.start", "org.matrix.msc3381.poll.start")
KEPT_LENGTH = 10_000
ATTACHMENTS = {
    "m.image": "picture",
    "m.video": "video",
    "m.audio": "recording",
    "m.file": "file",
    "m.location": "location",
    STICKER: "sticker",
}
# Older clients open a reply with a quotation of what it answers.
QUOTATION = re.compile(r"(?:>[^\n]*\n)+\n")


def part(value: Any, *path: str) -> dict[str, Any]:
    """The object at the end of the path; empty if there is none."""
    for key in path:
        value = value.get(key) if isinstance(value, Mapping) else None
    return dict(value) if isinstance(value, Mapping) else {}


def text(value: Any, *path: str) -> str:
    found = part(value, *path[:-1]).get(path[-1])
    return storable(found) if isinstance(found, str) else ""


def label(value: Any, *path: str) -> str:
    """A name that someone chose, cut to one short line."""
    return clipped(one_line(text(value, *path)), 80)


def listed(value: Any, *path: str) -> list[Any]:
    found = part(value, *path[:-1]).get(path[-1])
    return found if isinstance(found, list) else []


def number(value: Any, *path: str) -> int:
    found = part(value, *path[:-1]).get(path[-1])
    return found if isinstance(found, int) and 0 <= found < 2**53 else 0


def relation(event: Event, kind: str) -> str:
    """The event that this one stands in that relation to, if any."""
    related = part(event, "content", "m.relates_to")
    return text(related, "event_id") if related.get("rel_type") == kind else ""


def wording(event: Event) -> str | None:
    """What a plain or decrypted event says; None if it is not a message to read."""
    kind, content = text(event, "type"), part(event, "content")
    if kind not in MESSAGES or kind == ENCRYPTED:
        return None
    if kind.endswith("poll.start"):
        return "[A poll. Open it in your Matrix app.]"
    if relation(event, "m.replace"):
        content = part(content, "m.new_content")
    kind, body = text(content, "msgtype") or kind, text(content, "body")
    if kind == "m.key.verification.request":
        return "[A request to verify a device, which Deskhand cannot answer.]"
    if kind in ATTACHMENTS:
        return f"[A {ATTACHMENTS[kind]}: {label(content, 'body') or 'no name'}]"
    if part(content, "m.relates_to", "m.in_reply_to") and (quoted := QUOTATION.match(body)):
        body = body[quoted.end() :]
    body = clipped(body.strip(), KEPT_LENGTH)
    return f"* {body}" if kind == "m.emote" else body or "[A message without text.]"
