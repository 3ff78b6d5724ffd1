"""Exporting events: as iCalendar, with every line as it was stored, and as JSON."""

import re
from collections.abc import Iterator
from datetime import date

from sqlalchemy import select

from deskhand_tools.calendar import calendars, rows
from deskhand_tools.calendar.identity import own_addresses
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.rows import Occurrence
from deskhand_tools.core.exporter import Exporter, JsonList, split_into_files
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.text.timestamps import stamp


def ics_files(ctx: Context) -> Iterator[tuple[str, bytes]]:
    """A file for each calendar. The number keeps names apart, and clear of Windows' own."""
    from deskhand_tools.calendar.ical import outgoing  # Slow to load, and JSON needs none of it.

    for number, calendar in enumerate(calendars.every(ctx), 1):
        words = re.findall(r"[^\W_]+", calendar.name[:50])
        name = "-".join((str(number), *words))
        query = select(EventRow.text).filter_by(calendar_id=calendar.id).order_by(EventRow.id)
        for suffix, texts in list(split_into_files(ctx.db.scalars(query))) or [("", [])]:
            text = outgoing.joined(calendar.name, calendar.colour, texts)
            yield f"calendars/{name}{suffix}.ics", text.encode()


def _listed(ctx: Context, start: date, end: date) -> list[dict[str, object]]:
    first, after = agenda.moment_of(ctx, start), agenda.moment_of(ctx, end)
    events, own = agenda.between(ctx, first, after, hidden=True), own_addresses(ctx)
    query = select(EventRow.id).where(rows.near(first, after), EventRow.extras.contains("@"))
    with_people = {f"{rows.PREFIX}{number}" for number in ctx.db.scalars(query)}

    def others(event: Occurrence) -> list[str]:
        people = agenda.details(ctx, event.ref).attendees if event.series_ref in with_people else ()
        addresses = dict.fromkeys(one.address for one in people if "@" in one.address)
        return [one for one in addresses if one.lower() not in own[event.calendar_id]]

    return [
        {
            "title": event.title,
            "start": stamp(event.start),
            "end": stamp(event.end),
            "location": event.location,
            "repeats": event.repeats,
            "attendees": others(event),
        }
        for event in events
    ]


EXPORTERS = (Exporter(ics_files, json=(JsonList("events", 10, _listed),)),)
