"""Writing stored items for other programs, with the zones that they use."""

from collections.abc import Iterable
from functools import cache
from zoneinfo import ZoneInfo

from deskhand_tools.calendar.ical import component, vtimezone
from deskhand_tools.calendar.ical.component import Component, line
from deskhand_tools.calendar.ical.date_times import database_name


def standalone(text: str) -> str:
    """A stored item with a VTIMEZONE for each zone that it uses, as a server expects it."""
    item = component.parse(text)
    item.children = [*_zones(item).values(), *_others(item)]
    return item.dump()


def joined(name: str, colour: str, texts: Iterable[str]) -> str:
    """One VCALENDAR, unless two items define different zones under one name."""
    header = component.wrap([])
    header.put_text("X-WR-CALNAME", name)
    header.put(line("X-APPLE-CALENDAR-COLOR", colour))
    groups: list[tuple[dict[str, Component], list[Component]]] = [({}, [])]
    for item in map(component.parse, texts):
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
