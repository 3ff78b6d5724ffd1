"""Asking a CalDAV server when its users are busy (RFC 6638, section 5). They are not told."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from deskhand_tools.connections import UnreachableError
from deskhand_tools.dav.client import Dav
from deskhand_tools.dav.protocols import NAMESPACES
from deskhand_tools.errors import ToolError
from deskhand_tools.text import content_lines

Span = tuple[datetime, datetime]


def ask(dav: Dav, outbox: str, own: Iterable[str], people: list[str], span: Span) -> dict[str, str]:
    """The iCalendar reply for each of the people that the server has one for, by address."""
    replies = {}
    answer = dav.post(outbox, _request(_asker(own), people, span))
    for response in answer.iterfind("c:response", NAMESPACES):
        who, status, reply = (
            str(response.xpath(f"string(c:{name})", namespaces=NAMESPACES)).strip()
            for name in ("recipient", "request-status", "calendar-data")
        )
        address = who.lower().removeprefix("mailto:")
        if address in people and status.startswith("2.") and reply:
            replies[address] = reply
    return replies


def working_outbox(dav: Dav, outbox: str, own: list[str]) -> str | None:
    """The outbox if it gives the user's own busy times, else empty. None if that is unknown.

    Only trying tells: some servers have an outbox, and refuse the request.
    """
    if not (outbox and (asker := _asker(own))):
        return ""
    now = datetime.now(UTC)
    try:
        return outbox if ask(dav, outbox, own, [asker], (now, now + timedelta(hours=1))) else ""
    except UnreachableError:
        return None
    except ToolError:
        return ""


def _asker(own: Iterable[str]) -> str:
    """A server lists URLs among a user's addresses too."""
    return next((one for one in own if "@" in one and "/" not in one and one.isprintable()), "")


def _request(asker: str, people: list[str], span: Span) -> str:
    """It holds the addresses and the period, and nothing of what the meeting is for."""
    times = zip(("DTSTART", "DTEND", "DTSTAMP"), (*span, datetime.now(UTC)), strict=True)
    lines = (
        "BEGIN:VCALENDAR",
        "VERSION:2.0",
        "PRODID:-//Deskhand//Deskhand//EN",
        "METHOD:REQUEST",
        "BEGIN:VFREEBUSY",
        f"UID:{uuid4()}",
        *(f"{name}:{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}" for name, moment in times),
        f"ORGANIZER:mailto:{asker}",
        *(f"ATTENDEE:mailto:{address}" for address in people),
        "END:VFREEBUSY",
        "END:VCALENDAR",
    )
    return "".join(map(content_lines.write, lines))
