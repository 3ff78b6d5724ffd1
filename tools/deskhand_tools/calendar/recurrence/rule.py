"""Recurrence rules (RFC 5545, 3.3.10), on the wall clock.

dateutil walks a rule from its first day, and cannot be stopped while it looks for a day that
never comes. Here each day is tested by itself, so any window costs only its own length.
"""

import heapq
import re
from calendar import isleap, monthrange
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from itertools import groupby, product

from deskhand_tools.errors import ToolError

DAY = timedelta(days=1)
DAY_NAMES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
MAX_A_DAY = 96
STEP_SECONDS = {"HOURLY": 3600, "MINUTELY": 60, "SECONDLY": 1}
PERIOD_DAYS = {"DAILY": 1, "WEEKLY": 7, "MONTHLY": 31, "YEARLY": 366}
RANGES = {
    "BYMONTH": (1, 12),
    "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366),
    "BYWEEKNO": (-53, 53),
    "BYSETPOS": (-366, 366),
    "BYHOUR": (0, 23),
    "BYMINUTE": (0, 59),
    "BYSECOND": (0, 59),
}
CLOCK_PARTS = ("BYHOUR", "BYMINUTE", "BYSECOND")
DAY_PARTS = ("BYMONTHDAY", "BYYEARDAY", "BYWEEKNO")
OTHER_PARTS = {"FREQ", "INTERVAL", "COUNT", "UNTIL", "WKST", "BYDAY", "RSCALE", "SKIP"}
SKIPS = ("OMIT", "BACKWARD", "FORWARD")


class LimitError(ToolError):
    """A rule can be read, but asks for more than is allowed."""


@dataclass(frozen=True)
class Rule:
    """The pattern of a rule. Where it ends is the plan's business.

    Attributes:
        weekdays: Pairs of an ordinal, which is 0 for every such day, and a day from Monday as 0.
        by: The parts that are lists of numbers, by name.
        skip: What becomes of a day that its month does not have (RFC 7529, 4.1).
    """

    frequency: str
    interval: int
    week_start: int
    weekdays: frozenset[tuple[int, int]]
    by: dict[str, list[int]]
    skip: str = "OMIT"

    def times(self, anchor: datetime, low: datetime, high: datetime) -> Iterator[datetime]:
        """The times from `low` to `high` inclusive, also before `anchor`, which sets the phase."""
        if self.frequency in STEP_SECONDS:
            found = self._stepped(anchor, low.date(), high.date())
        elif "BYSETPOS" in self.by:
            found = self._picked(anchor, low.date(), high.date())
        else:
            found = self._every(anchor, low.date(), high.date())
        return (moment for moment in found if low <= moment <= high)

    def _every(self, anchor: datetime, first: date, last: date) -> Iterator[datetime]:
        clocks = self._clocks(anchor)
        days = self._days(anchor, first, last)
        if self.skip != "OMIT" and self.frequency in ("MONTHLY", "YEARLY"):
            merged = heapq.merge(days, self._substitutes(anchor, first, last))
            days = (day for day, _ in groupby(merged))
        for day in days:
            for clock in clocks:
                yield datetime.combine(day, clock)

    def _substitutes(self, anchor: datetime, first: date, last: date) -> Iterator[date]:
        """The days that stand in for those that a short month lacks."""
        implied = not self.weekdays and self.by.keys().isdisjoint(DAY_PARTS)
        wanted = self.by.get("BYMONTHDAY", [anchor.day] if implied else [])
        months, forward = self._day_test(anchor)[0], self.skip == "FORWARD"
        for number in range(first.year * 12 + first.month - 2, last.year * 12 + last.month + 1):
            opening = date(number // 12, number % 12 + 1, 1)
            off_step = (self._period(opening) - self._period(anchor)) % self.interval
            if off_step or (months and opening.month not in months):
                continue
            size = monthrange(opening.year, opening.month)[1]
            edges = {size - 1 if day > 0 else -1 for day in wanted if abs(day) > size}
            for day in (opening + DAY * (edge + forward) for edge in sorted(edges)):
                on_weekday = not self.weekdays or (0, day.weekday()) in self.weekdays
                if first <= day <= last and on_weekday:
                    yield day

    def _picked(self, anchor: datetime, first: date, last: date) -> Iterator[datetime]:
        first, last = self._period_edges(first)[0], self._period_edges(last)[1]
        for _, group in groupby(self._every(anchor, first, last), self._period):
            times = list(group)
            places = (place for place in self.by["BYSETPOS"] if abs(place) <= len(times))
            yield from sorted({times[place - 1 if place > 0 else place] for place in places})

    def _period_edges(self, day: date) -> tuple[date, date]:
        if self.frequency == "WEEKLY":
            first = day - DAY * ((day.weekday() - self.week_start) % 7)
            return first, first + 6 * DAY
        if self.frequency == "DAILY":
            return day, day
        since, until = in_month(day) if self.frequency == "MONTHLY" else _in_year(day)
        return day - DAY * (since - 1), day - DAY * (until + 1)

    def _stepped(self, anchor: datetime, first: date, last: date) -> Iterator[datetime]:
        step = STEP_SECONDS[self.frequency] * self.interval
        hours, minutes = self.by.get("BYHOUR"), self.by.get("BYMINUTE")
        for day in self._days(anchor, first, last):
            phase = int((anchor - datetime.combine(day, time())).total_seconds()) % step
            for second in range(phase, 86400, step):
                hour, minute = divmod(second // 60, 60)
                if hours and hour not in hours:
                    continue
                for wanted in minutes or (minute,):
                    if wanted == minute or self.frequency == "HOURLY":
                        yield datetime.combine(day, time(hour, wanted, anchor.second))

    def _clocks(self, anchor: datetime) -> list[time]:
        if self.by.keys().isdisjoint(CLOCK_PARTS):
            return [anchor.time()]
        hours = self.by.get("BYHOUR", [anchor.hour])
        minutes = self.by.get("BYMINUTE", [anchor.minute])
        seconds = self.by.get("BYSECOND", [anchor.second])
        return [time(*parts) for parts in product(hours, minutes, seconds)]

    def _days(self, anchor: datetime, day: date, last: date) -> Iterator[date]:
        months, fits = self._day_test(anchor)
        skipping = self.interval > 1 and self.frequency in PERIOD_DAYS
        origin = self._period(anchor) if skipping else 0
        while day <= last:
            if months and day.month not in months:
                day = date(day.year + day.month // 12, day.month % 12 + 1, 1)
                continue
            if fits(day) and not (skipping and (self._period(day) - origin) % self.interval):
                yield day
            day += DAY

    def _day_test(self, anchor: datetime) -> tuple[list[int], Callable[[date], bool]]:
        """The months to look in, and a test of their days. What is unsaid comes from `anchor`."""
        months = self.by.get("BYMONTH", [])
        if self.weekdays:
            possible = {weekday for _, weekday in self.weekdays}
            if self.by.keys().isdisjoint(DAY_PARTS) and not any(n for n, _ in self.weekdays):
                return months, lambda day: day.weekday() in possible
            return months, lambda day: day.weekday() in possible and self._fits(day)
        if "BYMONTHDAY" in self.by or "BYYEARDAY" in self.by:
            return months, self._fits
        weekday = anchor.weekday()
        if "BYWEEKNO" in self.by:
            return months, lambda day: day.weekday() == weekday and self._fits(day)
        if self.frequency == "WEEKLY":
            return months, lambda day: day.weekday() == weekday
        if self.frequency == "YEARLY":
            months = months or [anchor.month]
        if self.frequency in ("MONTHLY", "YEARLY"):
            return months, lambda day: day.day == anchor.day
        return months, lambda day: True

    def _fits(self, day: date) -> bool:
        if self.weekdays and (0, day.weekday()) not in self.weekdays and not self._is_nth(day):
            return False
        for name, places in PLACES:
            if name in self.by and set(places(day)).isdisjoint(self.by[name]):
                return False
        if "BYWEEKNO" in self.by:
            # A week belongs to the year that holds its fourth day.
            fourth = day + DAY * (3 - (day.weekday() - self.week_start) % 7)
            return not set(_in_weeks(_in_year(fourth))).isdisjoint(self.by["BYWEEKNO"])
        return True

    def _is_nth(self, day: date) -> bool:
        monthly = self.frequency == "MONTHLY" or "BYMONTH" in self.by
        ordinals = _in_weeks(in_month(day) if monthly else _in_year(day))
        return any((ordinal, day.weekday()) in self.weekdays for ordinal in ordinals)

    def _period(self, day: date) -> int:
        if self.frequency == "DAILY":
            return day.toordinal()
        if self.frequency == "WEEKLY":
            return (day.toordinal() - 1 - self.week_start) // 7
        return day.year * 12 + day.month if self.frequency == "MONTHLY" else day.year


def in_month(day: date) -> tuple[int, int]:
    """The day's place, counted from the start and from the end."""
    return day.day, day.day - monthrange(day.year, day.month)[1] - 1


def _in_year(day: date) -> tuple[int, int]:
    place = day.timetuple().tm_yday
    return place, place - 366 - isleap(day.year)


def _in_weeks(places: tuple[int, int]) -> tuple[int, int]:
    return (places[0] + 6) // 7, places[1] // 7


PLACES = (("BYMONTHDAY", in_month), ("BYYEARDAY", _in_year))


def parts_of(text: str) -> dict[str, str]:
    """The parts of a rule by name, without those that say nothing."""
    pieces = re.sub(r"\s", "", text).upper().removeprefix("RRULE:").split(";")
    pairs = (piece.partition("=") for piece in pieces if piece != "SKIP=OMIT")
    parts = {name: value for name, _, value in pairs if value and not name.startswith("X-")}
    # Some programs write every part, with -1 or 0 for "no count".
    if parts.get("COUNT", "").startswith("-") or (parts.get("COUNT") == "0" and "UNTIL" in parts):
        del parts["COUNT"]
    if parts.get("RSCALE") == "GREGORIAN" and "SKIP" not in parts:
        del parts["RSCALE"]
    return parts


def joined(parts: dict[str, str]) -> str:
    return ";".join(f"{name}={value}" for name, value in parts.items())


@lru_cache(maxsize=4096)
def parse(text: str) -> Rule:
    parts = parts_of(text)
    try:
        rule = _rule(parts)
    except (KeyError, ValueError):
        raise ToolError(f"The repeat rule {text[:80]!r} cannot be read.") from None
    if _most_a_day(rule) > MAX_A_DAY:
        raise LimitError(f"It repeats more than {MAX_A_DAY} times a day, which is the limit.")
    return rule


def _rule(parts: dict[str, str]) -> Rule:
    frequency, interval = parts["FREQ"], int(parts.get("INTERVAL", 1))
    by = {name: _numbers(name, parts[name]) for name in parts.keys() - OTHER_PARTS}
    known = frequency in PERIOD_DAYS or (frequency in STEP_SECONDS and "BYSETPOS" not in by)
    if not known or interval < 1 or int(parts.get("COUNT", 1)) < 1:
        raise ValueError(frequency)
    skip = parts.get("SKIP", "OMIT")
    if parts.get("RSCALE", "GREGORIAN") != "GREGORIAN" or skip not in SKIPS:
        raise ValueError(skip)
    days = [(int(day[:-2] or 0), day[-2:]) for day in parts.get("BYDAY", "").split(",") if day]
    numbered = frequency in ("MONTHLY", "YEARLY")
    weekdays = frozenset((place if numbered else 0, DAY_NAMES.index(day)) for place, day in days)
    return Rule(frequency, interval, DAY_NAMES.index(parts.get("WKST", "MO")), weekdays, by, skip)


def _numbers(name: str, value: str) -> list[int]:
    least, most = RANGES[name]
    numbers = sorted({int(number) for number in value.split(",")})
    if numbers[0] < least or numbers[-1] > most or (least and 0 in numbers):
        raise ValueError(name)
    return numbers


def _most_a_day(rule: Rule) -> float:
    hours, minutes, seconds = (len(rule.by.get(name, ())) or 1 for name in CLOCK_PARTS)
    if rule.frequency == "SECONDLY":
        return 86400
    if rule.frequency in STEP_SECONDS:
        steps = 86400 / STEP_SECONDS[rule.frequency] / rule.interval
        return steps * seconds * (minutes if rule.frequency == "HOURLY" else 1)
    return hours * minutes * seconds
