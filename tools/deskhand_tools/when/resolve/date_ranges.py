"""Days and runs of days, kept open until it is known which way to look for them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal, NamedTuple

from deskhand_tools.when.rules.lengths import Length
from deskhand_tools.when.rules.repeats import Repeat
from deskhand_tools.when.values import PhraseError

DAY = timedelta(days=1)
WEEK = timedelta(days=7)
SATURDAY = 5
# "dates" is a run whose first and last day were named; "days" is any other.
Size = Literal["day", "dates", "days", "week", "month", "year"]


class DateRange(NamedTuple):
    first: date
    after: date  # The day after the last.

    @property
    def last(self) -> date:
        return self.after - DAY

    def holds(self, day: date) -> bool:
        return self.first <= day < self.after


def one_day(day: date) -> DateRange:
    return DateRange(day, day + DAY)


def week_of(day: date, week_start: int) -> DateRange:
    first = day - DAY * ((day.weekday() - week_start) % 7)
    return DateRange(first, first + WEEK)


def months_from(year: int, month: int, count: int = 1) -> DateRange:
    """So many whole months from the first of `month`, which may lie outside 1 to 12."""
    january = date(year, 1, 1)
    return DateRange(Length(month - 1).after(january), Length(month - 1 + count).after(january))


def weekday_from(day: date, weekday: int) -> date:
    return day + DAY * ((weekday - day.weekday()) % 7)


def nth_weekday(stretch: DateRange, weekday: int, nth: int) -> date:
    """The nth such weekday, from the end if negative. Raises ValueError if there is none."""
    origin = stretch.first - WEEK if nth > 0 else stretch.after
    day = weekday_from(origin, weekday) + WEEK * nth
    if not stretch.holds(day):
        raise ValueError(nth)
    return day


def spoken(day: date) -> str:
    return f"{day.day} {day:%b} {day.year}"


@dataclass(frozen=True)
class Days:
    """What words such as "Friday" or "next month" may mean."""

    near: Callable[[date], list[DateRange]]  # The meanings around a day, in order.
    size: Size = "day"
    pinned: bool = False  # There is only one meaning.
    weekday: int | None = None  # Set if the words are just a weekday,
    monthday: int | None = None  # or just a day of the month.
    on_both: bool = False  # The words are just those two: "Friday the 13th".
    place: Repeat | None = None  # Its place in its month, if it is named by that: "last Friday".

    def pick(self, origin: date, back: bool = False) -> DateRange:
        """The first meaning that is not over on `origin`, or the last that has begun."""
        meanings = self.near(origin)
        if not meanings:
            raise PhraseError("the calendar has no such day")
        if back:
            return next((s for s in reversed(meanings) if s.first <= origin), meanings[0])
        return next((s for s in meanings if s.after > origin), meanings[-1])

    def narrowed(self, part: Callable[[DateRange], DateRange], size: Size = "day") -> "Days":
        """A part of each meaning; `part` raises ValueError where there is none."""
        return Days(lambda origin: _existing(part, self.near(origin)), size, self.pinned)


def _existing(make: Callable[..., DateRange], keys: Iterable[object]) -> list[DateRange]:
    made = []
    for key in keys:
        with suppress(ValueError):
            made.append(make(key))
    return made


def pinned(stretch: DateRange, size: Size = "day") -> Days:
    return Days(lambda origin: [stretch], size, pinned=True)


def on(day: date) -> Days:
    return pinned(one_day(day))


def yearly(make: Callable[[int], DateRange], size: Size = "day", year: int | None = None) -> Days:
    if year is not None:
        return Days(lambda origin: _existing(make, [year]), size, pinned=True)
    # Eight years reach the nearest 29 February, even across a century.
    return Days(lambda origin: _existing(make, range(origin.year - 8, origin.year + 9)), size)


def dated(month: int, day: int, year: int | None = None) -> Days:
    return yearly(lambda year: one_day(date(year, month, day)), year=year)


def every_weekday(weekday: int) -> Days:
    def near(origin: date) -> list[DateRange]:
        coming = weekday_from(origin, weekday)
        return [one_day(coming - WEEK), one_day(coming)]

    return Days(near, weekday=weekday)


def every_month() -> Days:
    return Days(lambda day: [months_from(day.year, day.month + n) for n in range(-3, 4)], "month")


def every_monthday(day: int) -> Days:
    days = every_month().narrowed(lambda month: one_day(month.first.replace(day=day)))
    return replace(days, monthday=day)


def every_weekday_on(weekday: int, monthday: int) -> Days:
    """The days such as each Friday the 13th. Two years on either side hold at least one."""

    def day(month: DateRange) -> DateRange:
        found = month.first.replace(day=monthday)
        if found.weekday() != weekday:
            raise ValueError(found)
        return one_day(found)

    def months(origin: date) -> list[DateRange]:
        return [months_from(origin.year, origin.month + n) for n in range(-24, 25)]

    return replace(Days(months).narrowed(day), on_both=True)


def agreed(named: Iterable[Days], today: date, back: bool) -> Days | None:
    """What several namings of a day mean together: "Friday" + "next week", "Fri" + "12 March"."""
    # The widest and the most certain come first, and the others are looked for inside them.
    order = sorted(named, key=lambda d: (d.size == "day", not d.pinned, d.weekday is not None))
    if len(order) < 2:
        return order[0] if order else None
    result = order[0]
    for inner in order[1:]:
        result = _inside(result, inner, today, back)
    return result


def _inside(outer: Days, inner: Days, today: date, back: bool) -> Days:
    wide = outer.pick(today, back)
    if inner.weekday is not None and outer.size == "day":
        return _on_weekday(outer, inner.weekday, today, back)
    if inner.weekday is not None and (outer.weekday is not None or wide.after - wide.first > WEEK):
        raise PhraseError("it fits more than one day")
    narrow = inner.pick(wide.first)
    if not (wide.holds(narrow.first) and wide.holds(narrow.last)):
        raise PhraseError("it names two different days")
    return pinned(narrow, inner.size)


def _on_weekday(days: Days, weekday: int, today: date, back: bool) -> Days:
    if days.weekday is not None:
        if days.weekday != weekday:
            raise PhraseError("it names two different days")
        return days
    likely, other = days.pick(today, back).first, days.pick(today, not back).first
    if likely.weekday() == weekday:
        return on(likely)
    # The weekday shows that a date just gone is meant, and not next year's.
    if days.monthday is None and other.weekday() == weekday and abs(other - today) < 13 * WEEK:
        return on(other)
    raise PhraseError(f"{spoken(likely)} is a {likely:%A}")
