"""When an alarm rings.

A *turn* is one ring, named by its reading on the alarm's clock, so that it is the same turn
after the system's zone or time has changed. A reading that a clock change skips rings an hour
on; one that it doubles rings the first time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from deskhand_tools.calendar.recurrence import rule
from deskhand_tools.calendar.recurrence.plan import CLOCK_CHANGE
from deskhand_tools.errors import ToolError

MAX_COUNT = 10_000
YEARS = range(1970, 3000)
# Longer than the gap between leap days, so a rule with no turn in it has none at all.
HORIZON = timedelta(days=366 * 12)


@dataclass(frozen=True)
class Schedule:
    start: datetime  # Naive.
    zone: ZoneInfo
    repeat: str | None = None
    skipped: frozenset[str] = frozenset()

    def instant(self, turn: datetime) -> datetime:
        return turn.replace(tzinfo=self.zone).astimezone(UTC)

    def reading(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone).replace(tzinfo=None)

    def after(self, moment: datetime) -> Iterator[datetime]:
        """The turns that come strictly after the moment."""
        for turn in self.turns(self.reading(moment) - CLOCK_CHANGE):
            if self.instant(turn) > moment.astimezone(UTC) and name(turn) not in self.skipped:
                yield turn

    def latest(self, after: datetime, until: datetime) -> datetime | None:
        """The last turn in the range. The search widens, since some repeats are dense."""
        after, until = after.astimezone(UTC), until.astimezone(UTC)
        for days in (1, 40, HORIZON.days - 1):
            floor = max(after, until - timedelta(days=days))
            turns = list(takewhile(lambda turn: self.instant(turn) <= until, self.after(floor)))
            if turns or floor == after:
                break
        return turns[-1] if turns else None

    def repeat_from(self, turn: datetime) -> str | None:
        """The rule as it stands for a series that begins at that turn."""
        parts = rule.parts_of(self.repeat or "")
        if "COUNT" in parts:
            before = takewhile(lambda other: other < turn, self.turns(self.start, turn))
            parts["COUNT"] = str(max(1, int(parts["COUNT"]) - sum(1 for _ in before)))
        return rule.joined(parts) or None

    def turns(self, floor: datetime, ceiling: datetime | None = None) -> Iterator[datetime]:
        """The turns from a clock reading on, skipped ones included."""
        if not self.repeat:
            return iter((self.start,) if self.start >= floor else ())
        parts, floor = rule.parts_of(self.repeat), max(floor, self.start)
        end = min(self._end(parts.get("UNTIL", "")), ceiling or floor + HORIZON)
        if "COUNT" not in parts:
            return rule.parse(self.repeat).times(self.start, floor, end)
        counted = rule.parse(self.repeat).times(self.start, self.start, end)
        return (turn for turn in islice(counted, int(parts["COUNT"])) if turn >= floor)

    def _end(self, until: str) -> datetime:
        end = datetime.fromisoformat(until) if until else datetime.max
        if end.year >= YEARS.stop:
            return datetime.max
        if "T" not in until:
            return datetime.combine(end, time.max)
        return self.reading(end) if end.tzinfo else end


def name(turn: datetime) -> str:
    return turn.isoformat(timespec="seconds")


def checked(start: datetime, zone: ZoneInfo, repeat: str | None) -> Schedule:
    """A valid schedule, with the rule in its plain form and starting at its first turn."""
    if start.year not in YEARS:
        raise ToolError(f"An alarm cannot be set for the year {start.year}. Give a nearer time.")
    if not repeat or not repeat.strip():
        return Schedule(start, zone)
    parts = rule.parts_of(repeat)
    rule.parse(rule.joined(parts) or repeat)
    if int(parts.get("COUNT", 1)) > MAX_COUNT:
        raise ToolError(f"A repeat can be counted up to {MAX_COUNT:,} times. Leave the count out.")
    try:
        first = next(Schedule(start, zone, rule.joined(parts)).turns(start), None)
    except (ValueError, OverflowError):
        raise ToolError(f"The end of the repeat {repeat[:80]!r} cannot be read.") from None
    if first is None:
        raise ToolError("That repeat never comes round. Choose another.")
    return Schedule(first, zone, rule.joined(parts))
