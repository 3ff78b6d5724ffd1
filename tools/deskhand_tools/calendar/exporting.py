"""Exporting events as iCalendar, with every line as it was stored."""

from collections.abc import Iterable
from datetime import date
from functools import cache
from zoneinfo import ZoneInfo

from sqlalchemy import select

from deskhand_tools.calendar import calendars, component
from deskhand_tools.calendar.component import Component, line
from deskhand_tools.calendar.stamps import database_name
from deskhand_tools.errors import NotFoundError
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.workspace import Context

ZONE_YEARS = (date(1970, 1, 1), date(2070, 1, 1))


def export_ics(ctx: Context, calendar: str = "") -> bytes:
    """One calendar with its name and colour or, by default, the events of all."""
    query, header = select(EventRow.text).order_by(EventRow.id), component.wrap([])
    if calendar:
        known = calendars.every(ctx)
        chosen = next((one for one in known if one.name.casefold() == calendar.casefold()), None)
        if chosen is None:
            names = ", ".join(one.name for one in known) or "none yet"
            raise NotFoundError(f"There is no calendar {calendar!r}. The calendars are: {names}.")
        query = query.filter_by(calendar_id=chosen.id)
        header.put_text("X-WR-CALNAME", chosen.name)
        header.put(line("X-APPLE-CALENDAR-COLOR", chosen.colour))
    return _joined(header, map(component.parse, ctx.db.scalars(query))).encode()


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
    from icalendar import Timezone

    zone = Timezone.from_tzinfo(ZoneInfo(database_name(tzid)), tzid, *ZONE_YEARS)
    return component.parse_all(component.FOLD.sub("", zone.to_ical().decode())).children[0]
