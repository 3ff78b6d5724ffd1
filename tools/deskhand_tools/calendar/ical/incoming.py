"""Splitting an iCalendar file or feed into its items."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

from deskhand_tools.calendar.cards import brief
from deskhand_tools.calendar.ical import component, entries
from deskhand_tools.calendar.ical.component import Component, Line, line
from deskhand_tools.calendar.ical.date_times import Zones, database_name
from deskhand_tools.calendar.ical.to_index import revision
from deskhand_tools.core.importer import Report
from deskhand_tools.errors import ToolError
from deskhand_tools.text import content_lines

MAX_EVENTS = 200_000
MAX_LINES = 5_000_000
OTHER_KINDS = {"VTODO": "a to-do", "VJOURNAL": "a journal entry", "VFREEBUSY": "a free/busy list"}
ANSWERS = ("REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH")
MESSAGES = ("REQUEST", "ADD", "CANCEL")


@dataclass
class Incoming:
    """The events of one UID, with the calendar object and zones that they came with."""

    uid: str
    events: list[Component]
    source: Component
    zones: Zones

    @property
    def label(self) -> str:
        return label(self.events[0])

    @property
    def is_message(self) -> bool:
        """Whether it is an invitation or news of one (RFC 5546), and not a calendar's content."""
        return _method(self.source) in MESSAGES

    def calendar(self) -> Component:
        """The item as it is stored: without zones of the zone database, which export adds."""
        used = component.zones_used(self.events)
        own = sorted(tzid for tzid in used & self.zones.defined.keys() if _is_custom(tzid))
        return component.wrap([*(self.zones.defined[tzid] for tzid in own), *self.events])


def read_sources(data: bytes, warnings: list[str]) -> list[Component]:
    """The calendar objects of a file."""
    if sum(1 for _ in re.finditer(rb"(?i)BEGIN:VEVENT", data.replace(b"\0", b""))) > MAX_EVENTS:
        raise ToolError(f"It is over the limit of {MAX_EVENTS:,} events. Split it.")
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise ToolError(f"It is over the limit of {MAX_LINES:,} lines. Split it.")
    root = component.parse_all(text for _, text in content_lines.read(data, warnings))
    sources = root.named("VCALENDAR") + ([root] if root.named("VEVENT") else [])
    if not sources:
        raise ToolError("It is not an iCalendar file: there is no BEGIN:VCALENDAR in it.")
    return sources


def read_items(sources: list[Component], report: Report, apart: bool = True) -> list[Incoming]:
    """Group the events by UID, each message's `apart`. What is no event is reported as skipped.

    An event with a `fault` is passed on: only the caller knows whether a whole version is stored.
    """
    items: dict[tuple[str, int], Incoming] = {}
    for number, source in enumerate(sources, 1):
        zones = Zones(source)
        for event in _events(source, report):
            if event.mended:
                advice = f"A stray line was read as part of its {event.mended[:40]}."
                report.warnings.append(f"{label(event)}: {advice}")
            message = number if apart and _method(source) in MESSAGES else 0
            uid = _uid(event, items.get((event.text("UID"), message)), report)
            item = items.setdefault((uid, message), Incoming(uid, [], source, zones))
            item.events.append(event)
            if item.zones is not zones:
                item.zones.defined = zones.defined | item.zones.defined
    return list(items.values())


def content(event: Component) -> str:
    """The event's text for comparing, without DTSTAMP, which may be the time of the export."""
    lines = sorted(f"{one.head}:{one.value}" for one in event.lines if one.name != "DTSTAMP")
    return "\n".join((*lines, *(child.dump() for child in event.children)))


def label(item: Component) -> str:
    start = item.text("DTSTART")[:8]
    day = f" of {start[:4]}-{start[4:6]}-{start[6:]}" if start.isdecimal() else ""
    return f"{brief(item.text('SUMMARY') or item.text('UID') or entries.UNTITLED, 60)!r}{day}"


def _method(source: Component) -> str:
    return source.text("METHOD").upper()


def _events(source: Component, report: Report) -> Iterator[Component]:
    if source.text("VERSION") == "1.0":
        raise ToolError("It is in the old vCalendar 1.0 format. Export it as iCalendar (.ics).")
    if source.fault and source.name:
        report.warnings.append(f"The calendar is damaged, so events may be missing. {source.fault}")
    method = _method(source)
    for child in source.children:
        if child.name in OTHER_KINDS:
            report.skipped.append(f"{label(child)}: It is {OTHER_KINDS[child.name]}, not an event.")
        elif child.name == "VEVENT" and method in ANSWERS:
            report.skipped.append(f"{label(child)}: It is an answer to an invitation.")
        elif child.name == "VEVENT":
            if method == "CANCEL":
                child.put(line("STATUS", "CANCELLED"))
            start = child.first("DTSTART")
            if method == "ADD" and start and not child.first("RECURRENCE-ID"):
                # One more occurrence of a series (RFC 5546, 3.2.4), with details of its own.
                head = "RECURRENCE-ID" + start.head[len(start.name) :]
                child.put(Line("RECURRENCE-ID", head, start.value))
            yield child
        elif child.name not in ("VTIMEZONE", "VCALENDAR"):
            report.skipped.append(f"{brief(child.name, 40)!r}: It is not an event.")


def _uid(event: Component, known: Incoming | None, report: Report) -> str:
    """The event's UID, made anew if it has none or shares it with a different event."""
    uid, rival = event.text("UID"), None
    if known and not event.first("RECURRENCE-ID"):
        rival = next((one for one in known.events if not one.first("RECURRENCE-ID")), None)
    if rival and _edition(rival) == _edition(event) and content(rival) != content(event):
        report.warnings.append(f"{label(event)}: Another event has its UID. Both are kept.")
        uid = ""
    if not uid:
        # Made from the content, so that importing the file again finds the same event.
        uid = sha256(content(event).encode()).hexdigest()[:32]
        event.put(line("UID", uid))
    return uid


def _edition(event: Component) -> tuple[int, str]:
    return revision(event)[0], event.text("LAST-MODIFIED")


def _is_custom(tzid: str) -> bool:
    return "/" not in database_name(tzid)
