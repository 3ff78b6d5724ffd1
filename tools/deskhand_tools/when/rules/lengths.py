"""Rules for lengths of time."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import TypeVar

from deskhand_tools.when.parser.grammar import Context, alias, rule, table
from deskhand_tools.when.parser.vocabulary import LENGTH_ADJECTIVES

Point = TypeVar("Point", bound=date)
_ADJECTIVE = "|".join(LENGTH_ADJECTIVES)
_LONGEST = timedelta(days=366 * 200)


@dataclass(frozen=True)
class Length:
    """Months and days follow the calendar and the wall clock; seconds really elapse."""

    months: int = 0
    days: int = 0
    seconds: int = 0

    def __add__(self, other: "Length") -> "Length":
        return Length(
            self.months + other.months, self.days + other.days, self.seconds + other.seconds
        )

    def __neg__(self) -> "Length":
        return Length(-self.months, -self.days, -self.seconds)

    @property
    def delta(self) -> timedelta:
        """With nothing to count from, a year is 365 days and a month 30."""
        years = int(self.months / 12)
        days = 365 * years + 30 * (self.months - 12 * years) + self.days
        return timedelta(days, self.seconds)

    def after(self, point: Point) -> Point:
        year, month = divmod(12 * point.year + point.month - 1 + self.months, 12)
        day = min(point.day, monthrange(year, month + 1)[1])
        if self.months or self.days:  # Arithmetic forgets which of two doubled times it was.
            point = point.replace(year, month + 1, day) + timedelta(self.days)
        if isinstance(point, datetime) and point.tzinfo:
            moved = point.astimezone(UTC) + timedelta(seconds=self.seconds)
            return moved.astimezone(point.tzinfo)
        return point + timedelta(seconds=self.seconds)


HOUR, MINUTE = Length(seconds=3600), Length(seconds=60)
UNIT_LENGTHS = {
    "second": Length(seconds=1),
    "minute": MINUTE,
    "hour": HOUR,
    "day": Length(days=1),
    "week": Length(days=7),
    "fortnight": Length(days=14),
    "month": Length(months=1),
    "year": Length(months=12),
    "decade": Length(months=120),
}
table("unit", UNIT_LENGTHS)
alias("length", "<measure>", "<measure> or so")
alias("measure", f"a {_ADJECTIVE} <measure>")


@rule(
    "measure",
    f"<amount> {_ADJECTIVE}? <unit>",
    "<amount> <unit> and <fraction>",
    "another <amount>? <unit>",
    "<unit> and <fraction>",
)
def measure(c: Context, unit: Length, amount: float = 1, fraction: float = 0) -> Length | None:
    amount += fraction
    months, part_of_month = divmod(unit.months * amount, 1)
    days, part_of_day = divmod(unit.days * amount + round(30 * part_of_month), 1)
    length = Length(int(months), int(days), round(unit.seconds * amount + 86400 * part_of_day))
    return length if length.delta <= _LONGEST else None


@rule("length", "<measure> ,? and|plus|+? <rest:length>")
def _sum(c: Context, measure: Length, rest: Length) -> Length | None:
    return measure + rest if rest.delta < measure.delta else None


@rule("clipped_length", "<number> hour and? <rest:number>", "a hour and <rest:number>")
def _hours_and_minutes(c: Context, rest: int, number: int = 1) -> Length | None:
    return Length(seconds=3600 * number + 60 * rest) if rest < 60 else None


@rule("clipped_length", "a hour <rest:spelled>")
def _an_hour_and(c: Context, rest: int) -> Length | None:
    return _hours_and_minutes(c, rest) if rest >= 10 and rest % 5 == 0 else None


@rule("clipped_length", "<number> minute <rest:number>")
def _minutes_and_seconds(c: Context, number: int, rest: int) -> Length | None:
    return Length(seconds=60 * number + rest) if 13 <= rest < 60 else None


alias("length", "<clipped_length>")


@rule("bare_minutes", "<number>")
def _bare_minutes(c: Context, number: int) -> Length | None:
    """A number whose unit is left out is minutes, if it is one that people count minutes in."""
    is_usual = 0 < number < 60 or (60 <= number <= 120 and number % 5 == 0)
    return Length(seconds=60 * number) if is_usual else None


@rule("round_minutes", "<length:bare_minutes>")
def _round_minutes(c: Context, length: Length) -> Length | None:
    return None if length.seconds % 300 else length


alias("more_minutes", "another <round_minutes>", "a extra <round_minutes>", "<round_minutes> more")
alias("length", "<more_minutes>")
table("measure", {"spare|free hour": HOUR})


@rule("stopwatch", "<text:#time> hour?")
def _stopwatch(c: Context, text: str) -> Length | None:
    hours, minutes, seconds = (*map(int, text.split(":")), 0)[:3]
    return Length(seconds=3600 * hours + 60 * minutes + seconds) if minutes < 60 else None


@rule("length", "<text:#duration>")
def _iso(c: Context, text: str) -> Length | None:
    calendar, _, clock = text.partition("t")
    big, small = (
        {unit: int(n) for n, unit in re.findall(r"(\d+)(\D)", half)} for half in (calendar, clock)
    )
    length = Length(
        12 * big.get("y", 0) + big.get("m", 0),
        7 * big.get("w", 0) + big.get("d", 0),
        3600 * small.get("h", 0) + 60 * small.get("m", 0) + small.get("s", 0),
    )
    return length if length.delta <= _LONGEST else None


@rule("length", "<number> nights", "(one:one|#int) night")
def _nights(c: Context, number: int = 1, one: str = "1") -> Length | None:
    return measure(c, Length(days=1), number) if one in ("1", "one") else None
