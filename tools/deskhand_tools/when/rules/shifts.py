"""Rules for moving an item by a length, and for times relative to an event."""

from dataclasses import dataclass, replace
from datetime import timedelta

from deskhand_tools.when.parser.grammar import Context, alias, rule, table
from deskhand_tools.when.resolve.local_time import likely
from deskhand_tools.when.rules.clocks import NIGHT, Clock, DayPart, separated, with_meridiem
from deskhand_tools.when.rules.lengths import UNIT_LENGTHS, Length
from deskhand_tools.when.values import Lean


@dataclass(frozen=True)
class Shift:
    by: Length
    end_only: bool = False


@dataclass(frozen=True)
class DayBeside:
    """A day counted from an event, with what is said of the time on it."""

    by: Length
    part: DayPart | None = None
    clock: Clock | None = None

    @property
    def offset(self) -> timedelta | None:
        """The time of day, which is past 24 hours in the small hours of "the night before"."""
        if self.clock:
            return likely(self.clock, self.part, Lean.EVENT)
        return self.part.start if self.part else None


table("direction", {"later|back|out|forward|forwards|ahead": 1, "earlier|sooner|up": -1})
table("resize", {"longer|more|extend|extended|lengthen": 1, "shorter|less|shorten|shortened": -1})
table("side", {"before|beforehand|prior|ahead|early": -1, "in advance": -1})
table("side", {"prior to": -1, "ahead of": -1, "in advance of": -1})
table("side", {"after|afterwards|afterward|following": 1})


def _signed(length: Length, sign: int) -> Length:
    return length if sign > 0 else -length


@rule("shift", "by? <length> <direction>", "<direction> by? <length>")
@rule("shift", "by <length>", "delay|delayed|postpone|postponed by? <length>", "+ <length>")
@rule("shift", "put it? off by|for? <length>", "running? <length> late|behind")
@rule("shift", "running late|behind by? <length>", "running <length:round_minutes> late|behind")
@rule("clipped_shift", "<direction> by? <length:round_minutes>")
def _shift(c: Context, length: Length, direction: int = 1) -> Shift:
    return Shift(_signed(length, direction))


alias("shift", "<clipped_shift>")


@rule("shift", "- <length>", "bring|brought it? forward by? <length>")
def _earlier(c: Context, length: Length) -> Shift:
    return Shift(-length)


@rule("shift", "by? <length> <resize>", "<resize> by <length>")
def _resize(c: Context, length: Length, resize: int) -> Shift:
    return Shift(_signed(length, resize), end_only=True)


@rule("shift", "the following <unit>", "the next (day:day)")
def _one_later(c: Context, unit: Length | None = None, day: str = "") -> Shift:
    return Shift(unit or Length(days=1))


@rule("shift", "the previous <unit>")
def _one_earlier(c: Context, unit: Length) -> Shift:
    return Shift(-unit)


@rule("distance", "<length> <side>", "the <length:unit> <side>")
def _distance(c: Context, length: Length, side: int) -> Shift:
    return Shift(_signed(length, side), end_only=side > 0 and bool(length.seconds))


@rule("distance", "(unit:hour|day|week) <side>")
def _without_article(c: Context, unit: str, side: int) -> Shift:
    return _distance(c, UNIT_LENGTHS[unit], side)


@rule("distance", "right|just|straight|immediately|directly <side>")
def _no_distance(c: Context, side: int) -> Shift:
    return Shift(Length(), end_only=side > 0)


@rule("day_beside", "on? <distance>")
def _days_beside(c: Context, distance: Shift) -> DayBeside | None:
    return DayBeside(distance.by) if distance.by.delta and not distance.by.seconds else None


@rule("day_beside", "on|in? the <part:plain_part> <side>", "on|in? the <part:plain_part> of")
@rule("day_beside", "<part:plain_part> <side>")
def _part_beside(c: Context, part: DayPart, side: int = 0) -> DayBeside:
    return DayBeside(Length(days=side), part)


table(
    "day_beside", {"on? the day of": DayBeside(Length()), "on the same? day": DayBeside(Length())}
)


@rule("time_beside", "at|by|around <clock>", "at|by|around <clock> in|at the? <part:plain_part>")
@rule("time_beside", "in the <part:plain_part> at? <clock>?", "at (night:night)")
def _time_beside(
    c: Context, clock: Clock | None = None, part: DayPart | None = None, night: str = ""
) -> DayBeside:
    return DayBeside(Length(), NIGHT if night else part, clock)


@rule("time_beside", "<face> (half:am|pm)")
def _with_half(c: Context, face: Clock, half: str) -> DayBeside | None:
    """Without "at", a time must show itself: the 14 of "room 14" is none."""
    clock = with_meridiem(c, face, half)
    return DayBeside(Length(), clock=clock) if clock else None


@rule("time_beside", "<text:#time>")
def _in_figures(c: Context, text: str) -> DayBeside | None:
    clock = separated(c, text)
    return DayBeside(Length(), clock=clock) if clock else None


@rule("timed_distance", "<day:day_beside> ,? <time:time_beside>")
@rule("time_then_distance", "<time:time_beside> ,? <day:day_beside>")
def with_time(c: Context, day: DayBeside, time: DayBeside) -> DayBeside:
    return replace(day, part=time.part or day.part, clock=time.clock)
