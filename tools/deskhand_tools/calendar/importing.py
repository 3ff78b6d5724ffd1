"""Importing .ics files into calendars on this computer. An import never writes to an account."""

from pathlib import Path
from typing import Any

from sqlalchemy import select

from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.changes import writes
from deskhand_tools.calendar.changes.writes import Edit
from deskhand_tools.calendar.ical import component, entries, incoming, merging, to_index
from deskhand_tools.calendar.ical.component import Component
from deskhand_tools.calendar.ical.incoming import Incoming, content
from deskhand_tools.core.importer import Progress, Report
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow
from deskhand_tools.text.files import read_bytes

MAX_MEGABYTES = 100
MAX_DOUBTS = 5
BATCH = 500
OTHER_ORGANISER = "It names another organiser than the event in your calendar, which is kept."


def import_ics(ctx: Context, path: Path, progress: Progress) -> Report:
    report = Report("event")
    sources = incoming.read_sources(read_bytes(path, MAX_MEGABYTES), report.warnings)
    for source in sources:  # The tasks feature reads the to-dos.
        source.children = [child for child in source.children if child.name != "VTODO"]
    items = incoming.read_items(sources, report)
    importer = _Importer(ctx, report)
    for start in range(0, len(items), BATCH):
        progress(start, len(items))
        importer.take(items[start : start + BATCH])
    progress(len(items), len(items))
    return report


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
        edits: list[Edit] = []
        derived: dict[str, dict[str, Any]] = {}
        later = []
        for item in items:
            if item.uid in derived:  # A further message about it builds on what this one stores.
                later.append(item)
                continue
            try:
                if change := self._change(item, *known.get(item.uid, ())):
                    edits.append(change[0])
                    derived[item.uid] = change[1]
            except ToolError as error:
                self._report.skipped.append(f"{item.label}: {error}")
        writes.store(self._ctx, edits, derived)
        if later:
            self.take(later)

    def _change(
        self,
        item: Incoming,
        calendar_id: int | None = None,
        before: str | None = None,
        account_id: int | None = None,
    ) -> tuple[Edit, dict[str, Any]] | None:
        self._settle_damage(item, is_known=before is not None)
        calendar = item.calendar()
        if before is not None and calendar.dump() == before:
            self._report.unchanged += 1
            return None
        parsed = to_index.read(calendar, item.zones)
        _drop_superseded(calendar, parsed)
        if before is not None:
            merged = self._merged(item, component.parse(before), calendar)
            if merged is None:
                self._report.unchanged += 1
                return None
            if account_id:
                raise ToolError(
                    "It is already in a connected calendar, which imports do not change."
                )
            calendar, parsed = merged, to_index.read(merged)
        columns = to_index.columns(parsed)
        self._report.warnings += (f"{item.label}: {one}" for one in self._doubts(item, parsed))
        self._report.added += before is None
        self._report.updated += before is not None
        calendar_id = calendar_id or self._calendar_for(item.source)
        return Edit(calendar_id, item.uid, before, calendar.dump(), foreign=True), columns

    def _settle_damage(self, item: Incoming, is_known: bool) -> None:
        """Take an event that lacks only its END, unless it would replace a whole version."""
        for event in item.events:
            if event.lacks_end and not is_known:
                event.fault = ""
                self._report.warnings.append(f"{incoming.label(event)}: END:VEVENT is missing.")
        damaged = [event for event in item.events if event.fault]
        if len(damaged) == len(item.events):
            raise ToolError(damaged[0].fault)
        self._report.skipped += (f"{incoming.label(one)}: {one.fault}" for one in damaged)
        item.events = [event for event in item.events if not event.fault]

    def _doubts(self, item: Incoming, parsed: to_index.Parsed) -> list[str]:
        unread = (raw for event in item.events for raw in entries.unread_lines(event))
        found = [f"The line {raw[:40]!r} cannot be read." for raw in unread]
        found += (flaw.reason for flaw in parsed.plan.flaws)
        if not any(parsed.plan.instances(self._ctx.zone)):
            found.append("It is cancelled, or has no day left.")
        return list(dict.fromkeys(found))[:MAX_DOUBTS]

    def _merged(self, item: Incoming, stored: Component, new: Component) -> Component | None:
        """The stored item brought up to date, or None if the file has no news of it."""
        ours, theirs = _contents(stored), _contents(new)
        if theirs <= ours:
            return None
        if item.is_message and not _organisers(new) <= _organisers(stored):
            raise ToolError(OTHER_ORGANISER)
        merged = merging.merge(stored, new, item.is_message)
        if _contents(merged) != ours:
            return merged
        self._report.warnings.append(f"{item.label}: The copy here is newer, so it is kept.")
        return None

    def _calendar_for(self, source: Component) -> int:
        name = source.text("X-WR-CALNAME") or source.text("NAME")
        if name not in self._calendars:
            colour = (source.text("X-APPLE-CALENDAR-COLOR") or source.text("COLOR"))[:7].lower()
            usable = colour if calendars.is_colour(colour) else ""
            self._calendars[name] = calendars.local(self._ctx, name, usable).id
        return self._calendars[name]


def _contents(calendar: Component) -> set[str]:
    return set(map(content, calendar.named("VEVENT")))


def _organisers(calendar: Component) -> set[str]:
    lines = (one for event in calendar.named("VEVENT") for one in event.all("ORGANIZER"))
    return {entries.address_of(one).lower() for one in lines}


def _drop_superseded(calendar: Component, parsed: to_index.Parsed) -> None:
    unread = (event for _, event in parsed.unread)
    current = (parsed.master, *parsed.overrides.values(), *unread)
    kept = set(map(id, (*calendar.named("VTIMEZONE"), *current)))
    calendar.children = [child for child in calendar.children if id(child) in kept]
