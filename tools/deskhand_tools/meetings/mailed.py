"""Reading the invitation, cancellation or reply in a mail, and telling whose word it is."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from deskhand_tools.calendar.ical import component, incoming, to_index
from deskhand_tools.calendar.ical.component import Component
from deskhand_tools.calendar.scheduling import meeting
from deskhand_tools.calendar.scheduling.meeting import Meeting
from deskhand_tools.core.importer import Report
from deskhand_tools.core.workspace import Context, Service
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import calendar_parts, messages
from deskhand_tools.mail.messages import Folder, Message
from deskhand_tools.mail.mime import structure
from deskhand_tools.text.addresses import Party

MAX_CHARACTERS = 1_000_000
MAX_ENTRIES = 500
RECENT = timedelta(days=180)
MAX_RECENT = 300
METHODS = ("REQUEST", "ADD", "CANCEL", "REPLY")
METHOD = re.compile(r"(?i)[\r\n]METHOD:[ \t]*([a-z]+)")
FAILED_CHECK = re.compile(r"(?i)\bdmarc\s*=\s*fail\b")


@dataclass(frozen=True)
class Mailed:
    """One iTIP message, all of which is untrusted.

    Attributes:
        text: Its events and zones, without the sender's reminders.
    """

    message: Message
    method: str
    uid: str
    organiser: Party | None
    text: str

    def calendar(self) -> Component:
        return component.parse(self.text)

    def meeting(self) -> Meeting:
        return Meeting(self.calendar())

    @property
    def revision(self) -> tuple[int, str, str]:
        return max(map(to_index.revision, self.calendar().named("VEVENT")))

    def is_from(self, ctx: Context, address: str) -> bool:
        """Whether that address sent it, as far as the user's mail server could tell."""
        message = self.message
        if message.sender.address.lower() != address.lower() or message.folder == Folder.JUNK:
            return False
        headers = (messages.source(ctx, message.id) or b"").replace(b"\r\n", b"\n")
        with suppress(ToolError):
            results = structure.read(headers.partition(b"\n\n")[0]).get_all(
                "authentication-results"
            )
            return not any(map(FAILED_CHECK.search, results or ()))
        return True


# What `recent` read last, since hundreds of mails take half a second.
_READ: Service[dict[Message, Mailed | None]] = Service(lambda workspace: {})


def read(message: Message, text: str) -> Mailed | None:
    """None for a calendar that is no such message. A broken one raises `ToolError`."""
    found = METHOD.search(text)
    if not found or (method := found[1].upper()) not in METHODS:
        return None
    if len(text) > MAX_CHARACTERS:
        raise ToolError(f"It is over the limit of {MAX_CHARACTERS:,} characters.")
    source, *others = incoming.read_sources(text.encode(), [])
    events = source.named("VEVENT")
    if not events and not source.fault:
        return None  # A to-do, say.
    if fault := next((one.fault for one in (*events, source) if one.fault), ""):
        raise ToolError(fault)
    uids = {event.text("UID") for event in events}
    if others or len(uids) > 1 or "" in uids or len(events) > MAX_ENTRIES:
        raise ToolError("It is not about exactly one event.")
    organisers = {meeting.address(one) for event in events for one in event.all("ORGANIZER")}
    if method != "REPLY":  # Some programs leave the organiser, and the time, out of a reply.
        if len(organisers) != 1 or not all(map(meeting.organiser_of, events)):
            raise ToolError("It does not name one organiser.")
        source = incoming.read_items([source], Report("event"))[0].calendar()
        to_index.read(source)
    kept = [*source.named("VTIMEZONE"), *map(meeting.shared, source.named("VEVENT"))]
    organiser = meeting.organiser_of(events[0])
    return Mailed(message, method, uids.pop(), organiser, component.wrap(kept).dump())


def in_message(ctx: Context, message: Message) -> Mailed | None:
    found = (read(message, text) for text in calendar_parts.of(ctx, message.id))
    return next(filter(None, found), None)


def recent(ctx: Context) -> list[Mailed]:
    """What organisers' mail of the last months holds, the oldest first."""
    carriers = calendar_parts.carriers(ctx, ctx.now - RECENT)[-MAX_RECENT:]
    known = _READ.of(ctx.workspace)
    found = {one: known[one] if one in known else _readable(ctx, one) for one in carriers}
    _READ.override(ctx.workspace, found)
    return [one for one in found.values() if one and one.method != "REPLY"]


def _readable(ctx: Context, message: Message) -> Mailed | None:
    with suppress(ToolError):
        return in_message(ctx, message)
    return None
