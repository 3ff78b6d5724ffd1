"""Exporting events: as iCalendar, with every line as it was stored, and as JSON."""

import re
from collections.abc import Iterator
from datetime import date

from sqlalchemy import ColumnElement, select

from deskhand_tools.calendar import calendars, rows
from deskhand_tools.calendar.ical import component
from deskhand_tools.calendar.identity import OWN_ANSWER, own_addresses, taken_for_user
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
    events = agenda.between(ctx, first, after, hidden=True)
    own = _own_addresses(ctx, rows.near(first, after))

    def others(event: Occurrence) -> list[str]:
        people = agenda.details(ctx, event.ref).attendees if event.series_ref in own else ()
        addresses = dict.fromkeys(one.address for one in people if "@" in one.address)
        return [one for one in addresses if one.lower() not in own[event.series_ref]]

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


def _own_addresses(ctx: Context, condition: ColumnElement[bool]) -> dict[str, frozenset[str]]:
    """The user's addresses in each item that may have attendees, by its ref."""
    query = select(EventRow.id, EventRow.calendar_id, EventRow.text)
    usual, found = own_addresses(ctx), {}
    for number, calendar_id, text in ctx.db.execute(
        query.where(condition, EventRow.extras.contains("@"))
    ):
        events = component.parse(text).named("VEVENT") if OWN_ANSWER in text else []
        found[f"{rows.PREFIX}{number}"] = usual[calendar_id].union(*map(taken_for_user, events))
    return found


EXPORTERS = (Exporter(ics_files, json=(JsonList("events", 10, _listed),)),)
