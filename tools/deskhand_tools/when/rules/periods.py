"""Rules for runs of days: "next week", "in March", "Q3", "3-5 May"."""

import re
from dataclasses import replace
from datetime import date

from deskhand_tools.when.parser.grammar import Context, alias, rule, table
from deskhand_tools.when.parser.vocabulary import canonical
from deskhand_tools.when.resolve.date_ranges import (
    DAY,
    SATURDAY,
    WEEK,
    DateRange,
    Days,
    every_monthday,
    months_from,
    pinned,
    week_of,
    weekday_from,
    yearly,
)
from deskhand_tools.when.rules.counting import working_days_from
from deskhand_tools.when.rules.lengths import UNIT_LENGTHS, Length, measure
from deskhand_tools.when.values import Lean

_SIZES = "week|weekend|month|quarter|year"

table("range_word", {"to|-|until|through": True})
alias("period", "<whole_period>")
alias("period", "the whole|entirety of <whole_container>")
alias("container", "<period>", "<plain_year>")
alias("whole_container", "<whole_period>", "<plain_year>")


@rule("whole_period", f"this|the? coming (size:{_SIZES})")
def _coming(c: Context, size: str) -> Days:
    weekend_ahead = size == "weekend" and c.today.weekday() < SATURDAY
    return _stepped(c, size, 0 if weekend_ahead else 1)


@rule("whole_period", f"<step> calendar? (size:{_SIZES})", f"the (size:{_SIZES})")
@rule("whole_period", "(size:weekend)", f"the whole|entire (size:{_SIZES})")
@rule("bare_period", f"(size:{_SIZES})")
def _stepped(c: Context, size: str, step: int = 0) -> Days:
    year, month = c.today.year, c.today.month
    if size == "week":
        return pinned(week_of(c.today + WEEK * step, c.setting.week_start), "week")
    if size == "weekend":
        saturday = weekday_from(c.today - DAY, SATURDAY) + WEEK * step
        if c.back and not step and saturday > c.today:
            saturday -= WEEK
        return pinned(DateRange(saturday, saturday + 2 * DAY), "days")
    if size == "month":
        return pinned(months_from(year, month + step), "month")
    if size == "quarter":
        return pinned(months_from(year, month - (month - 1) % 3 + 3 * step, 3), "days")
    return _year(c, year + step)


@rule("end_in_short", "(short:eow|eom|eoq|eoy)")
def _ended(c: Context, short: str) -> Days:
    return _stepped(c, {"w": "week", "m": "month", "q": "quarter", "y": "year"}[short[-1]])


@rule("whole_period", f"the? (size:{_SIZES}) (way:after) next", f"(way:next) next (size:{_SIZES})")
@rule("whole_period", f"the? (size:{_SIZES}) (way:before) last")
def _two_steps(c: Context, size: str, way: str) -> Days:
    return _stepped(c, size, -2 if way == "before" else 2)


@rule("whole_period", "the? year <year>")
@rule("plain_year", "<year>")
@rule("period_of_year", "in|during <year>", "<year:long_year>")
def _year(c: Context, year: int) -> Days:
    return pinned(months_from(year, 1, 12), "year")


@rule("whole_period", "the? month of <month> <year:in_year>?", "<month> <year:in_year>?")
@rule("whole_period", "<year:long_year> ,|-|/? <month>")
@rule("named_month", "<month>")
def _month(c: Context, month: int, year: int | None = None) -> Days:
    return yearly(lambda year: months_from(year, month), "month", year)


@rule("whole_period", "<digits:#int> / <year:long_year>", "<year:long_year> / <digits:#int>")
def _month_in_figures(c: Context, digits: str, year: int) -> Days | None:
    return _month(c, int(digits), year) if 1 <= int(digits) <= 12 else None


@rule("whole_period", "this <month> <year:in_year>?")
def _this_month(c: Context, month: int, year: int | None = None) -> Days:
    """One month only, so that a day which it lacks is not sought in a later year."""
    return pinned(_month(c, month, year).pick(c.today, c.back), "month")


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


@rule("period", "week <first:number> <range_word> week? <last:number> <year:in_year>?")
def _numbered_weeks(
    c: Context, first: int, last: int, range_word: bool, year: int | None = None
) -> Days | None:
    weeks = _numbered_week(c, first, year)
    more = WEEK * (last - first)
    return (
        weeks.narrowed(lambda week: DateRange(week.first, week.after + more), "days")
        if first < last <= 53
        else None
    )


@rule("whole_period", "q <number> <year:in_year>?", "the? <number:ordinal> quarter <year:in_year>?")
@rule("whole_period", "<year> -? q <number>", "quarter <number> <year:in_year>")
@rule("whole_period", "<number> q <year:short_year>", "<number> q <year>")
def _quarter(c: Context, number: int, year: int | None = None) -> Days | None:
    if not 1 <= number <= 4:
        return None
    return yearly(lambda year: months_from(year, 3 * number - 2, 3), "days", year)


@rule("whole_period", "hour <number> <year:in_year>", "<year> -? hour <number>")
def _half_year(c: Context, number: int, year: int) -> Days | None:
    """As in "H2 2028", whose "H" is spelled out like that of "2h"."""
    return pinned(months_from(year, 6 * number - 5, 6), "days") if number in (1, 2) else None


@rule("period", "the? (size:week|weekend) of <day>")
@rule("period", "the? week (begins:starting|beginning) on? <day>")
@rule("period", "the? week commencing <day>", "week / c <day>")
@rule("period", "<day:holiday> (size:weekend)")
def _around_day(c: Context, day: Days, size: str = "week", begins: str = "") -> Days:
    def around(stretch: DateRange) -> DateRange:
        if size == "weekend":
            saturday = weekday_from(stretch.first - 3 * DAY, SATURDAY)  # The nearest.
            if stretch.first.weekday() == 0:  # A Monday holiday makes it a long one.
                return DateRange(saturday, stretch.after)
            return DateRange(saturday, saturday + 2 * DAY)
        return week_of(stretch.first, stretch.first.weekday() if begins else c.setting.week_start)

    return day.narrowed(around, "week" if size == "week" else "days")


@rule("period", "the? week ending on? <day>")
def _week_ending(c: Context, day: Days) -> Days:
    return day.narrowed(lambda last: DateRange(last.after - WEEK, last.after), "days")


@rule("period", "the <unit> ahead")
def _ahead(c: Context, unit: Length) -> Days | None:
    return None if unit.seconds else pinned(DateRange(c.today, unit.after(c.today)), "days")


@rule("period", "<step> work|working|business week", "the work|working week", "<step>? workweek")
def _working_week(c: Context, step: int = 0) -> Days:
    monday = weekday_from(week_of(c.today + WEEK * step, c.setting.week_start).first, 0)
    return pinned(DateRange(monday, monday + 5 * DAY), "days")


@rule("reach", "<step> <length>")
def _reach(c: Context, step: int, length: Length) -> Length | None:
    """How far "the next 3 days" or "the last hour" reaches from now."""
    return {1: length, -1: -length}.get(step)


@rule("reach", "<number> <step> <plural:#word>")
def _reach_counted(c: Context, number: int, step: int, plural: str) -> Length | None:
    """As in "the 3 next weeks"; the 3 of "3 next week" is an hour."""
    unit = UNIT_LENGTHS.get(canonical(plural)) if plural.endswith("s") else None
    length = unit and measure(c, unit, number)
    return length and _reach(c, step, length)


@rule("reach", "<step> <unit>")
def _reach_one(c: Context, step: int, unit: Length) -> Length | None:
    return _reach(c, step, unit) if unit.seconds else None


@rule("reach", "this|the? past <unit>", "in|within|over|during the last <unit>")
def _reach_one_back(c: Context, unit: Length) -> Length:
    return -unit


alias(
    "reach_from_now",
    "within <length>",
    "within <length> from|of now|today",
    "in|within|over the next <unit>",
)
alias("reach_from_now", "in|within|over|during <reach>")


@rule("period", "<step> fortnight")
def _fortnight(c: Context, step: int) -> Days:
    first = week_of(c.today + WEEK * (step if step >= 0 else -2), c.setting.week_start).first
    return pinned(DateRange(first, first + 2 * WEEK), "days")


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
        lambda year: DateRange(date(year, month, first), date(year, month, last) + DAY),
        "dates",
        year,
    )


@rule("period", "<step> <number> <workday>", "(within:within) <number> <workday>")
def _working_days(
    c: Context, number: int, workday: bool, step: int = 1, within: str = ""
) -> Days | None:
    if not number or not step:
        return None
    near = c.today if within else working_days_from(c.today, step)
    first, last = sorted((near, working_days_from(c.today, number * step)))
    return pinned(DateRange(first, last + DAY), "days")


@rule("period", "the (size:week|weekend) <way> <day>")
def _beside_day(c: Context, size: str, way: int, day: Days) -> Days:
    anchor = day.pick(c.today, c.back).first
    if size == "week":
        first = anchor + DAY if way > 0 else anchor - WEEK
        return pinned(DateRange(first, first + WEEK), "days")
    saturday = weekday_from(anchor + DAY if way > 0 else anchor - WEEK - DAY, SATURDAY)
    return pinned(DateRange(saturday, saturday + 2 * DAY), "days")


@rule("period", "<number> weekends <way:from_today>", "in <number> weekends time?")
def _weekends_away(c: Context, number: int, way: int = 1) -> Days:
    is_ahead = way > 0 and c.today.weekday() < SATURDAY  # Then this weekend is the first.
    return _stepped(replace(c, lean=Lean.EVENT), "weekend", way * number - is_ahead)


@rule("period", "<first:monthday> <range_word> <last:monthday> (of:of)? <step> month")
def _days_of_near_month(
    c: Context, first: int, last: int, range_word: bool, step: int, of: str = ""
) -> Days | None:
    if not of and last <= 24:  # "9 to 17 next month" may be the hours of each day.
        return None
    month = months_from(c.today.year, c.today.month + step).first
    return _days_of_month(c, month.month, first, last, range_word, month.year)


@rule("period", "<text:#slash> <range_word> <digits:#int>")
def _days_in_figures(c: Context, text: str, digits: str, range_word: bool) -> Days | None:
    month, first = map(int, text.split("/"))
    is_range = not c.setting.day_first and month <= 12 and int(digits) <= 31
    return _days_of_month(c, month, first, int(digits), range_word) if is_range else None


@rule("period", "<digits:#int> <range_word> <text:#slash>")
def _days_first_in_figures(c: Context, digits: str, text: str, range_word: bool) -> Days | None:
    last, month = map(int, text.split("/"))
    is_range = c.setting.day_first and month <= 12
    return _days_of_month(c, month, int(digits), last, range_word) if is_range else None


@rule("period", "<weekday> <first:monthday> <range_word> <last:day>")
def _from_weekday_and_number(
    c: Context, weekday: int, first: int, range_word: bool, last: Days
) -> Days | None:
    """The 7 of "Mon 7 - Fri 11 August" is a date because that day is a Monday."""
    end = last.pick(c.today, c.back)
    start = every_monthday(first).pick(end.first - DAY, back=True).first
    is_date = start.weekday() == weekday and last.weekday is None
    return pinned(DateRange(start, end.after), "dates") if is_date else None


@rule("period", "<month> <first:monthday> and <last:monthday> <year:in_year>?")
@rule("period", "<first:monthday> and <last:monthday> of? <month> <year:in_year>?")
def _two_dates(
    c: Context, month: int, first: int, last: int, year: int | None = None
) -> Days | None:
    return _days_of_month(c, month, first, last, True, year) if last == first + 1 else None


@rule("period", "<first:days_away> and <last:days_away>")
def _two_days(c: Context, first: int, last: int) -> Days | None:
    start = c.today + DAY * first
    return pinned(DateRange(start, start + 2 * DAY), "dates") if last == first + 1 else None
