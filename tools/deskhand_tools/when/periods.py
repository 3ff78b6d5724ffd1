"""Rules for runs of days: "next week", "in March", "the rest of the month", "3-5 May"."""

import re
from datetime import date

from deskhand_tools.when.grammar import Context, alias, rule, table
from deskhand_tools.when.lengths import Length, measure
from deskhand_tools.when.stretches import (
    DAY,
    WEEK,
    Days,
    Stretch,
    months_from,
    nth_weekday,
    pinned,
    week_of,
    weekday_from,
    yearly,
)

_SIZES = "week|weekend|month|quarter|year"
_SATURDAY = 5

table("range_word", {"to|-|until|through": True})
alias("period", "<whole_period>")


@rule("whole_period", f"this|the? coming (size:{_SIZES})")
def _coming(c: Context, size: str) -> Days:
    weekend_ahead = size == "weekend" and c.today.weekday() < _SATURDAY
    return _stepped(c, size, 0 if weekend_ahead else 1)


@rule("whole_period", f"<step> calendar? (size:{_SIZES})", f"the (size:{_SIZES})")
@rule("whole_period", "(size:weekend)")
@rule("bare_period", f"(size:{_SIZES})")
def _stepped(c: Context, size: str, step: int = 0) -> Days:
    year, month = c.today.year, c.today.month
    if size == "week":
        return pinned(week_of(c.today + WEEK * step, c.setting.week_start), "week")
    if size == "weekend":
        saturday = weekday_from(c.today - DAY, _SATURDAY) + WEEK * step
        if c.back and not step and saturday > c.today:
            saturday -= WEEK
        return pinned(Stretch(saturday, saturday + 2 * DAY), "days")
    if size == "month":
        return pinned(months_from(year, month + step), "month")
    if size == "quarter":
        return pinned(months_from(year, month - (month - 1) % 3 + 3 * step, 3), "days")
    return _year(c, year + step)


@rule("whole_period", f"the? (size:{_SIZES}) (way:after) next")
@rule("whole_period", f"the? (size:{_SIZES}) (way:before) last")
def _two_steps(c: Context, size: str, way: str) -> Days:
    return _stepped(c, size, 2 if way == "after" else -2)


@rule("whole_period", "the? year <year>")
@rule("period_of_year", "in|during <year>")
def _year(c: Context, year: int) -> Days:
    return pinned(months_from(year, 1, 12), "year")


@rule("whole_period", "the? month of <month> <year:in_year>?", "this? <month> <year:in_year>?")
def _month(c: Context, month: int, year: int | None = None) -> Days:
    return yearly(lambda year: months_from(year, month), "month", year)


@rule("whole_period", "<step> <month>")
def _stepped_month(c: Context, step: int, month: int) -> Days:
    this_month = months_from(c.today.year, c.today.month)
    origin = this_month.after if step > 0 else this_month.first - DAY
    return pinned(_month(c, month).pick(origin, back=step < 0), "month")


@rule("whole_period", "<text:#date>")
def _iso(c: Context, text: str) -> Days | None:
    if re.fullmatch(r"\d{4}-\d\d", text):
        return _month(c, date.fromisoformat(f"{text}-01").month, int(text[:4]))
    if re.fullmatch(r"\d{4}-w\d\d", text):
        return _numbered_week(c, int(text[-2:]), int(text[:4]))
    return None


@rule("whole_period", "calendar? week <number> <year:in_year>?")
def _numbered_week(c: Context, number: int, year: int | None = None) -> Days:
    return yearly(lambda year: week_of(date.fromisocalendar(year, number, 1), 0), "week", year)


@rule("whole_period", "q <number> <year:in_year>?", "the? <number:ordinal> quarter <year:in_year>?")
def _quarter(c: Context, number: int, year: int | None = None) -> Days | None:
    if not 1 <= number <= 4:
        return None
    return yearly(lambda year: months_from(year, 3 * number - 2, 3), "days", year)


@rule("period", "the? (size:week|weekend) of <day>")
@rule("period", "the? (size:week) (begins:starting|beginning|commencing) on? <day>")
def _around_day(c: Context, size: str, day: Days, begins: str = "") -> Days:
    def around(stretch: Stretch) -> Stretch:
        if size == "weekend":
            saturday = weekday_from(stretch.first - DAY, _SATURDAY)
            return Stretch(saturday, saturday + 2 * DAY)
        return week_of(stretch.first, stretch.first.weekday() if begins else c.setting.week_start)

    return day.narrowed(around, "week" if size == "week" else "days")


@rule("period", "the? <position> (size:week|weekend) of|in <period:whole_period>")
def _nth_week(c: Context, position: int, size: str, period: Days) -> Days:
    def nth(stretch: Stretch) -> Stretch:
        if size == "weekend":
            saturday = nth_weekday(stretch, _SATURDAY, position)
            return Stretch(saturday, saturday + 2 * DAY)
        # As in ISO 8601, a week belongs to the month that holds its Thursday.
        return week_of(nth_weekday(stretch, 3, position), c.setting.week_start)

    return period.narrowed(nth, "week" if size == "week" else "days")


@rule("period", "<step> work|working|business week", "the work|working week", "<step>? workweek")
def _working_week(c: Context, step: int = 0) -> Days:
    monday = weekday_from(week_of(c.today + WEEK * step, c.setting.week_start).first, 0)
    return pinned(Stretch(monday, monday + 5 * DAY), "days")


@rule("period", "(third:early|mid|late) in? <period:whole_period>")
@rule("period", "the? (third:middle) of <period:whole_period>")
def _third(c: Context, third: str, period: Days) -> Days:
    def part(stretch: Stretch) -> Stretch:
        days = (stretch.after - stretch.first).days
        if period.size == "week":
            low, high = {"early": (0, 3), "late": (3, 7)}.get(third, (1, 4))
        else:
            cut = max(1, round(days / 3))
            low, high = {"early": (0, cut), "late": (2 * cut, days)}.get(third, (cut, 2 * cut))
        if low >= high:
            raise ValueError(third)
        return Stretch(stretch.first + DAY * low, stretch.first + DAY * high)

    return period.narrowed(part, "days")


@rule("period", "the? rest|remainder of <period:whole_period>", "later in? <period:whole_period>")
@rule("period", "the? rest|remainder of my? <period:bare_period>")
def _rest(c: Context, period: Days) -> Days:
    whole = period.pick(c.today)
    if not whole.holds(c.today):
        return _third(c, "late", period)
    return pinned(Stretch(c.today, whole.after), "days")


@rule("period", "earlier in? <period:whole_period>")
def _so_far(c: Context, period: Days) -> Days:
    whole = period.pick(c.today, back=True)
    if not whole.holds(c.today):
        return _third(c, "early", period)
    return pinned(Stretch(whole.first, c.today + DAY), "days")


@rule("reach", "<step> <length>")
def _reach(c: Context, step: int, length: Length) -> Length | None:
    """How far "the next 3 days" or "the last hour" reaches from now."""
    return {1: length, -1: -length}.get(step)


@rule("reach", "<step> few <unit>")
def _reach_a_few(c: Context, step: int, unit: Length) -> Length | None:
    length = measure(c, unit, 3)
    return length and _reach(c, step, length)


@rule("reach", "<step> <unit>")
def _reach_one(c: Context, step: int, unit: Length) -> Length | None:
    return _reach(c, step, unit) if unit.seconds or unit.days == 14 else None


@rule("reach", "this|the? past <unit>", "in|within|over|during the last <unit>")
def _reach_one_back(c: Context, unit: Length) -> Length:
    return -unit


alias("reach", "within <length>", "in|within|over the next <unit>")


@rule(
    "period",
    "<month> <first:monthday> <range_word> <last:monthday> <year:in_year>?",
    "<first:monthday> <range_word> <last:monthday> of? <month> <year:in_year>?",
)
def _days_of_month(
    c: Context, month: int, first: int, last: int, range_word: bool, year: int | None = None
) -> Days | None:
    if first >= last:
        return None
    return yearly(
        lambda year: Stretch(date(year, month, first), date(year, month, last) + DAY), "days", year
    )
