"""An event's or a task's text on its way from and to a server, and whether two texts agree."""

import json
from contextlib import suppress
from hashlib import sha256

from deskhand_tools.calendar.cards import brief
from deskhand_tools.calendar.changes import writes
from deskhand_tools.calendar.ical import component, entries, to_index
from deskhand_tools.calendar.ical.component import Component, Line
from deskhand_tools.calendar.ical.date_times import Zones, read_duration
from deskhand_tools.calendar.ical.incoming import Incoming
from deskhand_tools.calendar.ical.outgoing import standalone
from deskhand_tools.dav.items import Resource, Skipped, Version
from deskhand_tools.errors import ToolError
from deskhand_tools.text.addresses import Party

# Servers and feeds change these without anyone having edited the event.
BOOKKEEPING = ("DTSTAMP", "LAST-MODIFIED", "CREATED", "SEQUENCE")


def item_in(text: str, name: str) -> Incoming | None:
    """The item, or None if it has no component of that name. An unusable one raises `ToolError`."""
    item = _incoming(text)
    if not (item.source.named(name) or item.source.fault):
        return None
    if fault := item.source.fault or next((one.fault for one in item.events if one.fault), ""):
        raise ToolError(fault)
    if not item.uid:
        raise ToolError("It has no UID.")
    return item


def event_version(item: Incoming, href: str = "", etag: str = "") -> Version:
    if fault := next((event.fault for event in item.events if event.fault), ""):
        raise ToolError(fault)
    calendar = item.calendar()
    columns = to_index.columns(to_index.read(calendar, item.zones))
    return Version(href, etag, item.uid, calendar.dump(), digest_of(calendar), columns)


def skipped(reason: str, events: list[Component]) -> Skipped:
    """An event that is not stored, with the time that it may touch."""
    reaches = [entries.ALL_TIME if one.fault else entries.reach(one) for one in events]
    firsts, lasts = zip(*reaches or [entries.ALL_TIME], strict=True)
    return Skipped(reason, (min(firsts), max(lasts)))


def digest(text: str) -> str:
    """A hash that ignores order, folding, quoting and bookkeeping."""
    try:
        return digest_of(_incoming(text).calendar())
    except ToolError:
        return sha256(text.encode()).hexdigest()


def digest_of(calendar: Component) -> str:
    return sha256(repr(sorted(map(_canonical, calendar.children))).encode()).hexdigest()


def events_look_alike(one: str, other: str) -> bool:
    """Whether they agree in all that can be seen or edited here: times, words, people, alarms."""
    try:
        first, second = writes.derive(one), writes.derive(other)
    except ToolError:
        return False
    return all(json.loads(first[key]) == json.loads(second[key]) for key in ("plan", "extras"))


def for_server(text: str, replaced: Resource | None) -> str:
    """The text to upload: with its zones, and no SEQUENCE below the server's, as after an undo."""
    item = component.parse(standalone(text))
    theirs = entries_of(replaced.text if replaced else None)
    reached = {_slot(old): to_index.revision(old)[0] for old in theirs}
    for event in _entries(item):
        if to_index.revision(event)[0] < (least := reached.get(_slot(event), 0)):
            event.put(component.line("SEQUENCE", str(least)))
    return item.dump()


def title(text: str | None) -> str:
    names = (event.text("SUMMARY") for event in sorted(entries_of(text), key=_slot))
    return brief(next(filter(None, names), entries.UNTITLED), 80)


def people(text: str | None) -> list[Party]:
    """Its organiser and attendees, of every occurrence."""
    lines = (one for event in entries_of(text) for one in event.lines)
    return [_person(one) for one in lines if one.name in ("ORGANIZER", "ATTENDEE")]


def entries_of(text: str | None) -> list[Component]:
    """Its events, or else its to-dos. There are none if it cannot be read."""
    with suppress(ToolError):
        return _entries(component.parse(text)) if text else []
    return []


def _incoming(text: str) -> Incoming:
    source = component.parse(text)
    uid = next((event.text("UID") for event in _entries(source)), "")
    parts = [child for child in source.children if child.name != "VTIMEZONE"]
    return Incoming(uid, parts, source, Zones(source))


def _entries(calendar: Component) -> list[Component]:
    return calendar.named("VEVENT") or calendar.named("VTODO")


def _slot(event: Component) -> str:
    return event.text("RECURRENCE-ID")


def _person(source: Line) -> Party:
    name, address = entries.attendee(source).name, entries.address_of(source)
    return Party(name, address or ("" if name else source.value))


def _canonical(part: Component) -> str:
    lines = sorted(_canonical_line(one) for one in part.lines if one.name not in BOOKKEEPING)
    return repr((part.name, lines, sorted(map(_canonical, part.children))))


def _canonical_line(source: Line) -> str:
    try:
        is_length = source.name in ("DURATION", "TRIGGER") and "P" in source.value
        value = read_duration(source.value, source.name) if is_length else source.text
        params = sorted(pair for pair in source.params.items() if pair[0] != "SCHEDULE-STATUS")
    except ToolError:
        return repr(source)
    return repr((source.name, params, value))
