"""An event's text on its way from and to a server, and telling whether two texts agree."""

import json
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import Any
from urllib.parse import unquote, urlsplit

from deskhand_tools.calendar.cards import brief
from deskhand_tools.calendar.changes import writes
from deskhand_tools.calendar.ical import component, entries, to_index
from deskhand_tools.calendar.ical.component import Component, Line
from deskhand_tools.calendar.ical.date_times import Zones, read_duration
from deskhand_tools.calendar.ical.incoming import Incoming
from deskhand_tools.calendar.ical.outgoing import standalone
from deskhand_tools.calendar.rows import Attendee
from deskhand_tools.errors import ToolError

# Servers and feeds change these without anyone having edited the event.
BOOKKEEPING = ("DTSTAMP", "LAST-MODIFIED", "CREATED", "SEQUENCE")


@dataclass(frozen=True)
class Resource:
    """What a server has at one URL."""

    href: str
    etag: str
    text: str


@dataclass(frozen=True)
class Version:
    """An event from a server, ready to be stored. `columns` are those derived from `text`."""

    href: str
    etag: str
    uid: str
    text: str
    digest: str
    columns: dict[str, Any]

    @classmethod
    def of(cls, item: Incoming, href: str, etag: str = "") -> "Version":
        if fault := next((event.fault for event in item.events if event.fault), ""):
            raise ToolError(fault)
        calendar = item.calendar()
        columns = to_index.columns(to_index.read(calendar, item.zones))
        return cls(href, etag, item.uid, calendar.dump(), _digest(calendar), columns)


@dataclass(frozen=True)
class Skipped:
    """An event that is not stored: which one and why, and the epoch seconds that it may touch."""

    reason: str
    first: int = entries.ALL_TIME[0]
    last: int = entries.ALL_TIME[1]

    @classmethod
    def of(cls, reason: str, events: list[Component]) -> "Skipped":
        reaches = [entries.ALL_TIME if one.fault else entries.reach(one) for one in events]
        firsts, lasts = zip(*reaches or [entries.ALL_TIME], strict=True)
        return cls(reason, min(firsts), max(lasts))


def skipped(text: str, why: object) -> Skipped:
    return Skipped.of(f"{title(text)!r}: {why}", _events(text))


def read(resource: Resource) -> Version | None:
    """The event in a resource, or None for a to-do or such. An unusable one raises `ToolError`."""
    item = _incoming(resource.text)
    if not (item.source.named("VEVENT") or item.source.fault):
        return None
    if item.source.fault or not item.uid:
        raise ToolError(item.source.fault or "It has no UID.")
    return Version.of(item, resource.href, resource.etag)


def readable(resource: Resource | None) -> Version | None:
    with suppress(ToolError):
        return read(resource) if resource else None
    return None


def digest(text: str) -> str:
    """A hash that ignores order, folding, quoting and bookkeeping."""
    try:
        return _digest(_incoming(text).calendar())
    except ToolError:
        return sha256(text.encode()).hexdigest()


def look_alike(one: str, other: str) -> bool:
    """Whether they agree in all that can be seen or edited here: times, words, people, alarms."""
    try:
        first, second = writes.derive(one), writes.derive(other)
    except ToolError:
        return False
    return all(json.loads(first[key]) == json.loads(second[key]) for key in ("plan", "extras"))


def for_server(text: str, replaced: Resource | None) -> str:
    """The text to upload: with its zones, and no SEQUENCE below the server's, as after an undo."""
    item = component.parse(standalone(text))
    theirs = _events(replaced.text if replaced else None)
    reached = {_slot(old): to_index.revision(old)[0] for old in theirs}
    for event in item.named("VEVENT"):
        if to_index.revision(event)[0] < (least := reached.get(_slot(event), 0)):
            event.put(component.line("SEQUENCE", str(least)))
    return item.dump()


def title(text: str | None) -> str:
    names = (event.text("SUMMARY") for event in sorted(_events(text), key=_slot))
    return brief(next(filter(None, names), entries.UNTITLED), 80)


def people(text: str | None) -> list[Attendee]:
    """Its organiser and attendees, of every occurrence."""
    lines = (one for event in _events(text) for one in event.lines)
    return [_person(one) for one in lines if one.name in ("ORGANIZER", "ATTENDEE")]


def path_of(url: str) -> str:
    """A URL's unescaped path. A server may escape it in one answer and not in the next."""
    return unquote(urlsplit(url).path).rstrip("/")


def _incoming(text: str) -> Incoming:
    source = component.parse(text)
    uid = next((event.text("UID") for event in source.named("VEVENT")), "")
    parts = [child for child in source.children if child.name != "VTIMEZONE"]
    return Incoming(uid, parts, source, Zones(source))


def _events(text: str | None) -> list[Component]:
    with suppress(ToolError):
        return component.parse(text).named("VEVENT") if text else []
    return []


def _slot(event: Component) -> str:
    return event.text("RECURRENCE-ID")


def _person(source: Line) -> Attendee:
    name, address = entries.attendee(source).name, entries.address_of(source)
    return Attendee(name, address or ("" if name else source.value))


def _digest(calendar: Component) -> str:
    return sha256(repr(sorted(map(_canonical, calendar.children))).encode()).hexdigest()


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
