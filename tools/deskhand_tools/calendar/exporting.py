"""Exporting events: as iCalendar, with every line as it was stored, and as JSON."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from zoneinfo import ZoneInfo

from sqlalchemy import select

from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.ical import component, vtimezone
from deskhand_tools.calendar.ical.component import Component, line
from deskhand_tools.calendar.ical.date_times import database_name
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.core.exporter import Exporter, JsonList, split_into_files
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.text.timestamps import stamp


def ics_files(ctx: Context) -> Iterator[tuple[str, bytes]]:
    """A file for each calendar. The number keeps names apart, and clear of Windows' own."""
    for number, calendar in enumerate(calendars.every(ctx), 1):
        words = re.findall(r"[^\W_]+", calendar.name[:50])
        name = "-".join((str(number), *words))
        header = component.wrap([])
        header.put_text("X-WR-CALNAME", calendar.name)
        header.put(line("X-APPLE-CALENDAR-COLOR", calendar.colour))
        query = select(EventRow.text).filter_by(calendar_id=calendar.id).order_by(EventRow.id)
        for suffix, texts in list(split_into_files(ctx.db.scalars(query))) or [("", [])]:
            text = _joined(header, map(component.parse, texts))
            yield f"calendars/{name}{suffix}.ics", text.encode()


def standalone(text: str) -> str:
    """A stored item with a VTIMEZONE for each zone that it uses, as a server expects it."""
    item = component.parse(text)
    item.children = [*_zones(item).values(), *_others(item)]
    return item.dump()


def _joined(header: Component, items: Iterable[Component]) -> str:
    """One VCALENDAR, unless two items define different zones under one name."""
    groups: list[tuple[dict[str, Component], list[Component]]] = [({}, [])]
    for item in items:
        zones = _zones(item)
        agreeing = (
            group
            for group in groups
            if all(_agree(tzid, zone, group[0].get(tzid, zone)) for tzid, zone in zones.items())
        )
        group = next(agreeing, None)
        if group is None:
            groups.append(group := ({}, []))
        group[0].update(zones)
        group[1].extend(_others(item))
    wrapped = (Component(header.name, header.lines, [*a.values(), *b]) for a, b in groups)
    return "".join(calendar.dump() for calendar in wrapped)


def _agree(tzid: str, zone: Component, other: Component) -> bool:
    return zone is other or "/" in database_name(tzid) or zone == other


def _others(item: Component) -> list[Component]:
    return [child for child in item.children if child.name != "VTIMEZONE"]


def _zones(item: Component) -> dict[str, Component]:
    defined = {zone.text("TZID"): zone for zone in item.named("VTIMEZONE")}
    for tzid in sorted(component.zones_used(_others(item)) - defined.keys()):
        if database_name(tzid):
            defined[tzid] = _definition(tzid)
    return defined


@cache
def _definition(tzid: str) -> Component:
    return vtimezone.definition(tzid, ZoneInfo(database_name(tzid)))


def _listed(ctx: Context, start: date, end: date) -> list[dict[str, object]]:
    first, after = agenda.moment_of(ctx, start), agenda.moment_of(ctx, end)
    return [
        {
            "title": event.title,
            "start": stamp(event.start),
            "end": stamp(event.end),
            "location": event.location,
            "repeats": event.repeats,
        }
        for event in agenda.between(ctx, first, after, hidden=True)
    ]


EXPORTERS = (Exporter(ics_files, json=(JsonList("events", 10, _listed),)),)
