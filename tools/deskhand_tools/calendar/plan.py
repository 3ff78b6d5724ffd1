"""When an item happens. The plan is derived from its text once, so queries parse no iCalendar."""

import heapq
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

from deskhand_tools.calendar import rule
from deskhand_tools.calendar.zones import instant, wall_of, zone_of

# Far enough inside what `datetime` holds that no offset or reminder overflows.
EARLIEST = datetime(1000, 1, 1)
LATEST = datetime(9000, 1, 1)
DAWN = EARLIEST.replace(tzinfo=UTC)
DUSK = LATEST.replace(tzinfo=UTC)
SECOND = timedelta(seconds=1)
CLOCK_CHANGE = timedelta(hours=3)
ANY_OFFSET = timedelta(days=1)


class Alarm(NamedTuple):
    """Seconds after the start, the end or the epoch."""

    seconds: int
    after: Literal["start", "end", "epoch"]


class Entry(NamedTuple):
    """One VEVENT. It lasts `nominal` seconds on the wall clock, then `exact` elapsed ones.

    Attributes:
        start: On its own clock.
        zone: A key for `zone_of`; empty for floating and all-day events.
    """

    start: datetime
    zone: str
    all_day: bool
    nominal: int
    exact: int
    title: str
    location: str
    busy: bool
    cancelled: bool
    alarms: tuple[Alarm, ...]

    def clock(self, local: ZoneInfo) -> ZoneInfo:
        return zone_of(self.zone) if self.zone else local

    @property
    def length(self) -> timedelta:
        return _span(self.nominal + self.exact)


class Instance(NamedTuple):
    """One occurrence. `begins` and `ends` are in UTC; `wall` is its start on the entry's clock."""

    begins: datetime
    ends: datetime
    slot: datetime
    wall: datetime
    entry: Entry

    def touches(self, start: datetime, end: datetime) -> bool:
        return self.begins < end and (self.ends > start or self.begins == start)


def place(entry: Entry, slot: datetime, wall: datetime, local: ZoneInfo) -> Instance:
    zone = entry.clock(local)
    begins = instant(wall, zone)
    ends = instant(wall + _span(entry.nominal), zone)
    if entry.exact:
        ends += _span(entry.exact)
    if ends <= begins:  # It starts in the hour that a clock change skips, or has no length.
        ends = begins + entry.length
    return Instance(begins, ends, slot, wall, entry)


@dataclass(frozen=True)
class Plan:
    """An item's entries and slots. An invitation to single occurrences has no master.

    Attributes:
        until: The latest time that the rule can give, from its UNTIL or COUNT.
        added: The slots of RDATE.
        skipped: The slots of EXDATE.
    """

    master: Entry | None
    rrule: str = ""
    until: datetime = LATEST
    added: frozenset[datetime] = frozenset()
    skipped: frozenset[datetime] = frozenset()
    overrides: Mapping[datetime, Entry] = field(default_factory=dict)

    @property
    def repeats(self) -> bool:
        return bool(self.rrule or self.added or len(self.entries()) > 1)

    def entries(self) -> list[Entry]:
        return [*([self.master] if self.master else []), *self.overrides.values()]

    def ruled(self, low: datetime = EARLIEST, high: datetime = LATEST) -> Iterator[datetime]:
        """The slots from DTSTART and the rule, skipped or not, with inclusive bounds."""
        if self.master is None:
            return
        start, high = self.master.start, min(high, self.until)
        if low <= start <= high:
            yield start
        if self.rrule:
            after = max(low, start + SECOND)
            yield from rule.parse(self.rrule).times(start, after, high)

    def slots_on(self, day: date) -> list[datetime]:
        low = datetime(day.year, day.month, day.day)
        others = (slot for slot in (*self.added, *self.overrides) if slot.date() == day)
        return sorted({*self.ruled(low, low + timedelta(days=1, seconds=-1)), *others})

    def at(self, slot: datetime, local: ZoneInfo) -> Instance | None:
        entry = self.overrides.get(slot)
        if slot in self.skipped or (self.master and self.master.cancelled):
            return None
        if entry:
            return None if entry.cancelled else place(entry, slot, entry.start, local)
        if self.master and (slot in self.added or any(self.ruled(slot, slot))):
            return place(self.master, slot, slot, local)
        return None

    def instances(
        self, local: ZoneInfo, start: datetime = DAWN, end: datetime = DUSK
    ) -> Iterator[Instance]:
        """What touches the range, in order and lazily. The bounds are in UTC."""
        if self.master and self.master.cancelled:
            return iter(())
        regular = self._regular(local, start, end)
        if not (self.overrides or self.added):
            return regular
        return heapq.merge(regular, self._irregular(local, start, end), key=lambda one: one[:3])

    def _regular(self, local: ZoneInfo, start: datetime, end: datetime) -> Iterator[Instance]:
        if (master := self.master) is None:
            return
        low, high = _on_clock(start, end, master.clock(local))
        for slot in self.ruled(max(low - master.length, EARLIEST), high):
            if slot not in self.skipped and slot not in self.overrides and slot not in self.added:
                instance = place(master, slot, slot, local)
                if instance.touches(start, end):
                    yield instance

    def _irregular(self, local: ZoneInfo, start: datetime, end: datetime) -> list[Instance]:
        low, high = start.replace(tzinfo=None) - ANY_OFFSET, end.replace(tzinfo=None) + ANY_OFFSET
        starts = [(entry, slot, entry.start) for slot, entry in self.overrides.items()]
        if self.master:
            starts += [(self.master, slot, slot) for slot in self.added - self.overrides.keys()]
        near = (
            place(entry, slot, wall, local)
            for entry, slot, wall in starts
            if wall < high and low - wall < entry.length
            if not entry.cancelled and slot not in self.skipped
        )
        return sorted((one for one in near if one.touches(start, end)), key=lambda one: one[:3])

    def dump(self) -> str:
        parts = [self.master, self.rrule, self.until, sorted(self.added), sorted(self.skipped)]
        return json.dumps(
            [*parts, sorted(self.overrides.items())],
            default=datetime.isoformat,
            ensure_ascii=False,
            separators=(",", ":"),
        )


@lru_cache(maxsize=64)
def _on_clock(start: datetime, end: datetime, zone: ZoneInfo) -> tuple[datetime, datetime]:
    return wall_of(start, zone) - CLOCK_CHANGE, wall_of(end, zone) + CLOCK_CHANGE


@lru_cache(maxsize=8192)
def load(dumped: str) -> Plan:
    master, rrule, until, added, skipped, overrides = json.loads(dumped)
    read = datetime.fromisoformat
    return Plan(
        _entry(master) if master else None,
        rrule,
        read(until),
        frozenset(map(read, added)),
        frozenset(map(read, skipped)),
        {read(slot): _entry(entry) for slot, entry in overrides},
    )


@lru_cache(maxsize=256)
def _span(seconds: int) -> timedelta:
    """Making a timedelta is slow, and a calendar has few different lengths."""
    return timedelta(seconds=seconds)


def _entry(values: list[Any]) -> Entry:
    start, *middle, alarms = values
    return Entry._make((datetime.fromisoformat(start), *middle, tuple(map(Alarm._make, alarms))))
