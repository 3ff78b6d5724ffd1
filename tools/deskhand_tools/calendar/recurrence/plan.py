"""When an item happens. The plan is derived from its text once, so queries parse no iCalendar."""

import heapq
import json
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import groupby
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

from deskhand_tools.calendar.recurrence import rule
from deskhand_tools.calendar.recurrence.zones import instant, wall_of, zone_of

# Far enough inside what `datetime` holds that no offset or reminder overflows.
EARLIEST = datetime(1000, 1, 1)
LATEST = datetime(9000, 1, 1)
DAWN = EARLIEST.replace(tzinfo=UTC)
DUSK = LATEST.replace(tzinfo=UTC)
SECOND = timedelta(seconds=1)
NO_SHIFT = timedelta()
CLOCK_CHANGE = timedelta(hours=3)
ANY_OFFSET = timedelta(days=1)
HORIZON = timedelta(days=150 * 366)
FLAWS_KEY = "flaws"


class Alarm(NamedTuple):
    """Seconds after the start, the end or the epoch: in UTC, or on the event's own wall clock."""

    seconds: int
    after: Literal["start", "end", "epoch", "wall"]

    @property
    def is_fixed(self) -> bool:
        """Whether it rings once, at a set time."""
        return self.after in ("epoch", "wall")


class Repeat(NamedTuple):
    """A rule, and the latest time that its UNTIL or COUNT lets it give."""

    text: str
    until: datetime = LATEST


class Flaw(NamedTuple):
    """A line or exception that could not be read, and the epoch seconds that it may bear on."""

    reason: str
    first: int
    last: int
    in_rule: bool = False


class Entry(NamedTuple):
    """One VEVENT. It lasts `nominal` seconds on the wall clock, then `exact` elapsed ones.

    Attributes:
        start: On its own clock.
        zone: A key for `zone_of`; empty for floating and all-day events.
        declined_by: The addresses of the attendees who said no, in lower case.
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
    declined_by: tuple[str, ...] = ()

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
        also: Any RRULE after the first.
        unless: The rules of EXRULE.
        ranges: In order, the slots whose override also fills the later ones (THISANDFUTURE).
    """

    master: Entry | None
    rrule: str = ""
    until: datetime = LATEST
    added: frozenset[datetime] = frozenset()
    skipped: frozenset[datetime] = frozenset()
    overrides: Mapping[datetime, Entry] = field(default_factory=dict)
    also: tuple[Repeat, ...] = ()
    unless: tuple[Repeat, ...] = ()
    ranges: tuple[datetime, ...] = ()
    flaws: tuple[Flaw, ...] = ()

    @property
    def repeats(self) -> bool:
        return bool(self.rrule or self.added or len(self.entries()) > 1) or self.lacks_rule

    @property
    def lacks_rule(self) -> bool:
        """Whether it has a rule that could not be read."""
        return any(flaw.in_rule for flaw in self.flaws)

    @property
    def rules(self) -> tuple[Repeat, ...]:
        return (Repeat(self.rrule, self.until), *self.also) if self.rrule else ()

    def entries(self) -> list[Entry]:
        return [*([self.master] if self.master else []), *self.overrides.values()]

    def flaws_in(self, start: datetime, end: datetime) -> list[Flaw]:
        low, high = start.timestamp(), end.timestamp()
        return [flaw for flaw in self.flaws if flaw.first <= high and low <= flaw.last]

    def recurring(self) -> list[Entry]:
        """The entries that may fill more than one slot."""
        return [self.master, *(self.overrides[at] for at in self.ranges)] if self.master else []

    def ruled(self, low: datetime = EARLIEST, high: datetime = LATEST) -> Iterator[datetime]:
        """The slots from DTSTART and the rules, skipped or not, with inclusive bounds."""
        if self.master is None:
            return iter(())
        start = self.master.start
        if not (self.also or self.unless):
            return _given(start, self.rrule, low, min(high, self.until))
        # An EXRULE may leave nothing of an endless rule, and the search has to end.
        high = min(high, start + HORIZON) if self.unless else high
        rules = self.rules or (Repeat(""),)
        merged = heapq.merge(*(_given(start, text, low, min(high, end)) for text, end in rules))
        return (slot for slot, _ in groupby(merged) if not self.excludes(slot))

    def excludes(self, slot: datetime) -> bool:
        """Whether an EXRULE gives the slot."""
        start = self.master.start if self.master else slot
        return any(
            start <= slot <= until and any(rule.parse(text).times(start, slot, slot))
            for text, until in self.unless
        )

    def source(self, slot: datetime) -> datetime | None:
        """The slot of the override that fills this one; None if the master does."""
        if slot in self.overrides:
            return slot
        passed = bisect_right(self.ranges, slot)
        return self.ranges[passed - 1] if passed else None

    def filling(self, slot: datetime) -> tuple[Entry, datetime]:
        """The entry that fills a slot, and when it starts there."""
        if (source := self.source(slot)) is None:
            assert self.master
            return self.master, slot
        return self.overrides[source], self.overrides[source].start + (slot - source)

    def has_slot(self, slot: datetime) -> bool:
        return slot in self.added or any(self.ruled(slot, slot))

    def slots_on(self, day: date) -> list[datetime]:
        low = datetime(day.year, day.month, day.day)
        others = (slot for slot in (*self.added, *self.overrides) if slot.date() == day)
        return sorted({*self.ruled(low, low + timedelta(days=1, seconds=-1)), *others})

    def at(self, slot: datetime, local: ZoneInfo) -> Instance | None:
        if slot in self.skipped or (self.master and self.master.cancelled):
            return None
        if slot not in self.overrides and not self.has_slot(slot):
            return None
        entry, wall = self.filling(slot)
        return None if entry.cancelled else place(entry, slot, wall, local)

    def instances(
        self,
        local: ZoneInfo,
        start: datetime = DAWN,
        end: datetime = DUSK,
        wanted: Callable[[Entry], bool] | None = None,
    ) -> Iterator[Instance]:
        """What touches the range, in order and lazily. The bounds are in UTC.

        Args:
            wanted: Chooses entries. The slots of the others, which may be endless, are not walked.
        """
        if self.master and self.master.cancelled:
            return iter(())
        if self.master and not (self.overrides or self.added or wanted):
            return self._regular(self.master, NO_SHIFT, EARLIEST, LATEST, local, start, end)
        shifts = (NO_SHIFT, *(self.overrides[at].start - at for at in self.ranges))
        firsts, lasts = (EARLIEST, *self.ranges), (*(at - SECOND for at in self.ranges), LATEST)
        regular = (
            self._regular(entry, shift, first, last, local, start, end)
            for entry, shift, first, last in zip(
                self.recurring(), shifts, firsts, lasts, strict=False
            )
            if not entry.cancelled and (wanted is None or wanted(entry))
        )
        others = self._irregular(local, start, end)
        chosen = (one for one in others if wanted is None or wanted(one.entry))
        return heapq.merge(*regular, chosen, key=lambda one: one[:3])

    def _regular(
        self,
        entry: Entry,
        shift: timedelta,
        first: datetime,
        last: datetime,
        local: ZoneInfo,
        start: datetime,
        end: datetime,
    ) -> Iterator[Instance]:
        """The occurrences that one entry gives the rules' slots from `first` to `last`."""
        low, high = _on_clock(start, end, entry.clock(local))
        for slot in self.ruled(max(low - entry.length - shift, first), min(high - shift, last)):
            if slot not in self.skipped and slot not in self.overrides and slot not in self.added:
                instance = place(entry, slot, slot + shift, local)
                if instance.touches(start, end):
                    yield instance

    def _irregular(self, local: ZoneInfo, start: datetime, end: datetime) -> list[Instance]:
        low, high = start.replace(tzinfo=None) - ANY_OFFSET, end.replace(tzinfo=None) + ANY_OFFSET
        filled = ((slot, *self.filling(slot)) for slot in self.overrides.keys() | self.added)
        near = (
            place(entry, slot, wall, local)
            for slot, entry, wall in filled
            if wall < high and low - wall < entry.length
            if not entry.cancelled and slot not in self.skipped
        )
        return sorted((one for one in near if one.touches(start, end)), key=lambda one: one[:3])

    def dump(self) -> str:
        """The plan as JSON. What few plans have comes last, by name, and only if it is there."""
        parts = [self.master, self.rrule, self.until, sorted(self.added), sorted(self.skipped)]
        rare = {name: getattr(self, name) for name in ("also", "unless", "ranges", FLAWS_KEY)}
        given = {name: value for name, value in rare.items() if value}
        return json.dumps(
            [*parts, sorted(self.overrides.items()), *([given] if given else [])],
            default=datetime.isoformat,
            ensure_ascii=False,
            separators=(",", ":"),
        )


def _given(start: datetime, text: str, low: datetime, high: datetime) -> Iterator[datetime]:
    if low <= start <= high:
        yield start
    if text:
        yield from rule.parse(text).times(start, max(low, start + SECOND), high)


@lru_cache(maxsize=64)
def _on_clock(start: datetime, end: datetime, zone: ZoneInfo) -> tuple[datetime, datetime]:
    return wall_of(start, zone) - CLOCK_CHANGE, wall_of(end, zone) + CLOCK_CHANGE


@lru_cache(maxsize=8192)
def load(dumped: str) -> Plan:
    master, rrule, until, added, skipped, overrides, *more = json.loads(dumped)
    read, rare = datetime.fromisoformat, more[0] if more else {}
    return Plan(
        _entry(master) if master else None,
        rrule,
        read(until),
        frozenset(map(read, added)),
        frozenset(map(read, skipped)),
        {read(slot): _entry(entry) for slot, entry in overrides},
        tuple(Repeat(text, read(end)) for text, end in rare.get("also", ())),
        tuple(Repeat(text, read(end)) for text, end in rare.get("unless", ())),
        tuple(map(read, rare.get("ranges", ()))),
        tuple(map(Flaw._make, rare.get(FLAWS_KEY, ()))),
    )


@lru_cache(maxsize=256)
def _span(seconds: int) -> timedelta:
    """A cached timedelta: making one is slow, and a calendar has few different lengths."""
    return timedelta(seconds=seconds)


def _entry(values: list[Any]) -> Entry:
    entry = Entry(datetime.fromisoformat(values[0]), *values[1:])
    alarms = tuple(Alarm(*alarm) for alarm in entry.alarms)
    return entry._replace(alarms=alarms, declined_by=tuple(entry.declined_by))
