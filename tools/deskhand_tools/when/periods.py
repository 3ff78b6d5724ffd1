"""Rules for runs of days: "next week", "in March", "the rest of the month", "3-5 May"."""

import re
from datetime import date

from deskhand_tools.when.days import working_days_ahead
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
alias("container", "<period>", "<plain_year>")
alias("whole_container", "<whole_period>", "<plain_year>")


@rule("whole_period", f"this|the? coming (size:{_SIZES})")
def _coming(c: Context, size: str) -> Days:
    weekend_ahead = size == "weekend" and c.today.weekday() < _SATURDAY
    return _stepped(c, size, 0 if weekend_ahead else 1)


@rule("whole_period", f"<step> calendar? (size:{_SIZES})", f"the (size:{_SIZES})")
@rule("whole_period", "(size:weekend)", f"the whole|entire (size:{_SIZES})")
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
@rule("plain_year", "<year>")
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
@rule("period", "the? week (begins:starting|beginning) on? <day>")
@rule("period", "the? week commencing <day>", "week / c <day>")
def _around_day(c: Context, day: Days, size: str = "week", begins: str = "") -> Days:
    def around(stretch: Stretch) -> Stretch:
        if size == "weekend":
            saturday = weekday_from(stretch.first - 3 * DAY, _SATURDAY)  # The nearest.
            if stretch.first.weekday() == 0:  # A Monday holiday makes it a long one.
                return Stretch(saturday, stretch.after)
            return Stretch(saturday, saturday + 2 * DAY)
        return week_of(stretch.first, stretch.first.weekday() if begins else c.setting.week_start)

    return day.narrowed(around, "week" if size == "week" else "days")


@rule("period", "the? <position> (size:week|weekend) of|in <period:whole_container>")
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


@rule("period", "(third:early|mid|late) in? <period:whole_container>")
@rule("period", "the? (third:middle) of <period:whole_container>")
def _third(c: Context, third: str, period: Days) -> Days:
    def part(stretch: Stretch) -> Stretch:
        days = (stretch.after - stretch.first).days
        if period.size == "week":
            low, high = {"early": (0, 3), "late": (3, 7)}.get(third, (1, 4))
        else:
            cut = max(1, round(days / 3))
            low, high = {"early": (0, cut), "late": (2 * cut, days)}.get(third, (cut, 2 * cut))
        if period.size == "month" and third in ("mid", "middle"):
            low, high = 9, 20  # The 10th to the 20th.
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


@rule("reach", "<number> <step> <unit>")
def _reach_counted(c: Context, number: int, step: int, unit: Length) -> Length | None:
    length = measure(c, unit, number)
    return length and _reach(c, step, length)


@rule("reach", "<step> <unit>")
def _reach_one(c: Context, step: int, unit: Length) -> Length | None:
    return _reach(c, step, unit) if unit.seconds else None


@rule("reach", "this|the? past <unit>", "in|within|over|during the last <unit>")
def _reach_one_back(c: Context, unit: Length) -> Length:
    return -unit


alias("reach_from_now", "within <length>", "in|within|over the next <unit>")
alias("reach_from_now", "in|within|over|during <reach>")


@rule("period", "<step> fortnight")
def _fortnight(c: Context, step: int) -> Days:
    first = week_of(c.today + WEEK * (step if step >= 0 else -2), c.setting.week_start).first
    return pinned(Stretch(first, first + 2 * WEEK), "days")


@rule("period", "the? next|coming|following <number> working|business|work day")
@rule("period", "the? next|coming|following <number> weekdays|workdays")
def _working_days(c: Context, number: int) -> Days | None:
    first, last = (working_days_ahead(c, n).pick(c.today) for n in (1, number))
    return pinned(Stretch(first.first, last.after), "days") if number else None


@rule("period", "the? (side:first|last) <length> of|in <period:whole_container>")
@rule("period", "the? (side:first|last) <length:unit> of|in <period:whole_container>")
def _first_or_last(c: Context, side: str, length: Length, period: Days) -> Days | None:
    def part(whole: Stretch) -> Stretch:
        if side == "first":
            return Stretch(whole.first, min(whole.after, length.after(whole.first)))
        return Stretch(max(whole.first, (-length).after(whole.after)), whole.after)

    return period.narrowed(part, "days") if length.delta > DAY and not length.seconds else None


@rule("period", "the? (side:first|second|last) half of <period:whole_container>")
def _half(c: Context, side: str, period: Days) -> Days:
    def half(whole: Stretch) -> Stretch:
        middle = whole.first + DAY * ((whole.after - whole.first).days // 2)
        if period.size == "year":
            middle = whole.first.replace(month=7)
        return Stretch(whole.first, middle) if side == "first" else Stretch(middle, whole.after)

    return period.narrowed(half, "days")


@rule("period", "<period:bare_period> to date", "<period:whole_period> so far")
def _to_date(c: Context, period: Days) -> Days:
    return _so_far(c, period)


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
        lambda year: Stretch(date(year, month, first), date(year, month, last) + DAY), "dates", year
    )
