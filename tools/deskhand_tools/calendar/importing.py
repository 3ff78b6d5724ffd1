"""Importing .ics files into calendars on this computer. An import never writes to an account."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from sqlalchemy import select

from deskhand_tools.calendar import calendars, component, reading, writes
from deskhand_tools.calendar.cards import brief
from deskhand_tools.calendar.component import Component, line
from deskhand_tools.calendar.reading import revision
from deskhand_tools.calendar.stamps import Zones, database_name
from deskhand_tools.calendar.writes import Edit
from deskhand_tools.errors import ToolError
from deskhand_tools.files.reading import decode, read_bytes
from deskhand_tools.files.report import Progress, Report
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow
from deskhand_tools.workspace import Context

MAX_MEGABYTES = 100
MAX_EVENTS = 200_000
MAX_LINES = 5_000_000
BATCH = 500
FOLD = re.compile(component.FOLD.pattern.encode())
OTHER_KINDS = {"VTODO": "a to-do", "VJOURNAL": "a journal entry", "VFREEBUSY": "a free/busy list"}
ANSWERS = ("REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH")


@dataclass
class Incoming:
    """The events of one UID, with the calendar object and zones that they came with."""

    uid: str
    events: list[Component]
    source: Component
    zones: Zones

    @property
    def label(self) -> str:
        return _label(self.events[0])

    def calendar(self) -> Component:
        """Zones that the zone database knows are left out here, and added again on export."""
        used = component.zones_used(self.events)
        own = sorted(tzid for tzid in used & self.zones.defined.keys() if _is_custom(tzid))
        return component.wrap([*(self.zones.defined[tzid] for tzid in own), *self.events])


def import_ics(ctx: Context, path: Path, progress: Progress) -> Report:
    report = Report("event")
    items = read_items(read_bytes(path, MAX_MEGABYTES), report)
    importer = _Importer(ctx, report)
    for start in range(0, len(items), BATCH):
        progress(start, len(items))
        importer.take(items[start : start + BATCH])
    progress(len(items), len(items))
    return report


def read_items(data: bytes, report: Report) -> list[Incoming]:
    """Group a file's events by UID. What is no event is reported as skipped."""
    if sum(1 for _ in re.finditer(rb"(?i)BEGIN:VEVENT", data)) > MAX_EVENTS:
        raise ToolError(f"It is over the limit of {MAX_EVENTS:,} events. Split it.")
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise ToolError(f"It is over the limit of {MAX_LINES:,} lines. Split it.")
    # A fold may fall inside a character, so bytes are unfolded before they are decoded.
    root = component.parse_all(decode(FOLD.sub(b"", data), report.warnings))
    sources = root.named("VCALENDAR") + ([root] if root.named("VEVENT") else [])
    if not sources:
        raise ToolError("It is not an iCalendar file: there is no BEGIN:VCALENDAR in it.")
    items: dict[str, Incoming] = {}
    for source in sources:
        zones = Zones(source)
        for event in _events(source, report):
            if event.mended:
                advice = f"A stray line was read as part of its {event.mended[:40]}."
                report.warnings.append(f"{_label(event)}: {advice}")
            _group(items, event, source, zones, report)
    return list(items.values())


def _events(source: Component, report: Report) -> Iterator[Component]:
    if source.text("VERSION") == "1.0":
        raise ToolError("It is in the old vCalendar 1.0 format. Export it as iCalendar (.ics).")
    if source.fault and source.name:
        report.warnings.append(f"The calendar is damaged, so events may be missing. {source.fault}")
    method = source.text("METHOD").upper()
    for child in source.children:
        if child.name in OTHER_KINDS:
            report.skipped.append(
                f"{_label(child)}: It is {OTHER_KINDS[child.name]}, not an event."
            )
        elif child.name == "VEVENT" and method in ANSWERS:
            report.skipped.append(f"{_label(child)}: It is an answer to an invitation.")
        elif child.name == "VEVENT" and child.fault:
            report.skipped.append(f"{_label(child)}: {child.fault}")
        elif child.name == "VEVENT":
            if method == "CANCEL":
                child.put(line("STATUS", "CANCELLED"))
            yield child
        elif child.name not in ("VTIMEZONE", "VCALENDAR"):
            report.skipped.append(f"{brief(child.name, 40)!r}: It is not an event.")


def _group(
    items: dict[str, Incoming], event: Component, source: Component, zones: Zones, report: Report
) -> None:
    uid = event.text("UID")
    rival = None
    if uid in items and not event.first("RECURRENCE-ID"):
        rival = next((one for one in items[uid].events if not one.first("RECURRENCE-ID")), None)
    if rival and revision(rival) == revision(event) and _content(rival) != _content(event):
        report.warnings.append(f"{_label(event)}: Another event has its UID. Both are kept.")
        uid = ""
    if not uid:
        # Made from the content, so that importing the file again finds the same event.
        uid = sha256(_content(event).encode()).hexdigest()[:32]
        event.put(line("UID", uid))
    item = items.setdefault(uid, Incoming(uid, [], source, zones))
    item.events.append(event)
    if item.zones is not zones:
        item.zones.defined = zones.defined | item.zones.defined


class _Importer:
    def __init__(self, ctx: Context, report: Report) -> None:
        self._ctx, self._report = ctx, report
        self._calendars: dict[str, int] = {}

    def take(self, items: list[Incoming]) -> None:
        query = (
            select(EventRow.uid, EventRow.calendar_id, EventRow.text, CalendarRow.account_id)
            .join(CalendarRow)
            .where(EventRow.uid.in_([item.uid for item in items]))
            .order_by(
                CalendarRow.account_id.desc()
            )  # This computer's own copy comes last, and wins.
        )
        known = {uid: rest for uid, *rest in self._ctx.db.execute(query)}
        edits, derived = [], {}
        for item in items:
            try:
                if change := self._change(item, *known.get(item.uid, ())):
                    edits.append(change[0])
                    derived[item.uid] = change[1]
            except ToolError as error:
                self._report.skipped.append(f"{item.label}: {error}")
        writes.store(self._ctx, edits, derived)

    def _change(
        self,
        item: Incoming,
        calendar_id: int | None = None,
        before: str | None = None,
        account_id: int | None = None,
    ) -> tuple[Edit, dict[str, Any]] | None:
        calendar = item.calendar()
        if before is not None and calendar.dump() == before:
            self._report.unchanged += 1
            return None
        parsed = reading.read(calendar, item.zones)
        _drop_superseded(calendar, parsed)
        if before is not None:
            merged = self._merged(item, component.parse(before), calendar, parsed)
            if merged is None:
                self._report.unchanged += 1
                return None
            if account_id:
                raise ToolError(
                    "It is already in a connected calendar, which imports do not change."
                )
            calendar, parsed = merged, reading.read(merged)
        columns = reading.columns(parsed)
        if not any(parsed.plan.instances(self._ctx.zone)):
            self._report.warnings.append(f"{item.label}: It is cancelled, or has no day left.")
        self._report.added += before is None
        self._report.updated += before is not None
        calendar_id = calendar_id or self._calendar_for(item.source)
        return Edit(calendar_id, item.uid, before, calendar.dump(), foreign=True), columns

    def _merged(
        self, item: Incoming, stored: Component, new: Component, parsed: reading.Parsed
    ) -> Component | None:
        """The stored item brought up to date, or None if the file has no news of it."""
        old = reading.read(stored)
        ours, theirs = _entries(old), _entries(parsed)
        if {_content(event) for event in theirs} <= {_content(event) for event in ours}:
            return None
        defined = Zones(stored).defined | Zones(new).defined
        if parsed.master is None:  # News of single occurrences; the later revision of each wins.
            merged = component.wrap([*defined.values(), *ours, *theirs])
            _drop_superseded(merged, reading.read(merged))
            if set(map(id, theirs)) & set(map(id, merged.children)):
                return merged
        elif old.master is None or _version(theirs) >= _version(ours):
            return new
        self._report.warnings.append(f"{item.label}: The copy here is newer, so it is kept.")
        return None

    def _calendar_for(self, source: Component) -> int:
        name = source.text("X-WR-CALNAME") or source.text("NAME")
        if name not in self._calendars:
            colour = (source.text("X-APPLE-CALENDAR-COLOR") or source.text("COLOR"))[:7].lower()
            usable = colour if calendars.is_colour(colour) else ""
            self._calendars[name] = calendars.local(self._ctx, name, usable).id
        return self._calendars[name]


def _entries(parsed: reading.Parsed) -> list[Component]:
    return [*([parsed.master] if parsed.master else []), *parsed.overrides.values()]


def _drop_superseded(calendar: Component, parsed: reading.Parsed) -> None:
    kept = set(map(id, calendar.named("VTIMEZONE") + _entries(parsed)))
    calendar.children = [child for child in calendar.children if id(child) in kept]


def _version(entries: list[Component]) -> tuple[int, str]:
    """The master's sequence number, then the latest change to any entry."""
    return revision(entries[0])[0], max(revision(event)[1] for event in entries)


def _content(event: Component) -> str:
    """Without DTSTAMP, which many programs set to the time of the export."""
    lines = sorted(f"{one.head}:{one.value}" for one in event.lines if one.name != "DTSTAMP")
    return "\n".join((*lines, *(child.dump() for child in event.children)))


def _is_custom(tzid: str) -> bool:
    return "/" not in database_name(tzid)


def _label(item: Component) -> str:
    start = item.text("DTSTART")[:8]
    day = f" of {start[:4]}-{start[4:6]}-{start[6:]}" if start.isdecimal() else ""
    return f"{brief(item.text('SUMMARY') or item.text('UID') or reading.UNTITLED, 60)!r}{day}"
