"""Rules for single days: "Friday", "the 12th", "3 March", "a week from tomorrow"."""

import re
from datetime import date

from deskhand_tools.when.grammar import Context, alias, rule, table
from deskhand_tools.when.lengths import Length
from deskhand_tools.when.stretches import (
    DAY,
    WEEK,
    Days,
    Stretch,
    agreed,
    dated,
    every_monthday,
    every_weekday,
    nth_weekday,
    on,
    one_day,
    week_of,
    weekday_from,
)
from deskhand_tools.when.vocabulary import MONTHS, WEEKDAYS

table("weekday", {name: number for number, name in enumerate(WEEKDAYS)})
table("month", {name: number for number, name in enumerate(MONTHS, 1)})
table("days_away", {"today": 0, "this day": 0, "tomorrow": 1, "yesterday": -1})
table("days_away", {"the? next|following day": 1, "the? previous day": -1})
table("step", {"this|current": 0, "this|the? next|following": 1, "this|the? coming": 1})
table("step", {"the? last|previous": -1, "this|the? past": -1})
table("position", {"last|final": -1, "second to? last": -2, "penultimate": -2})
alias("position", "<ordinal>")
alias("day", "<named_day>")
alias("named_day", "<date>", "<holiday>", "on <dotted_date>")


@rule("year", "<digits:#int>")
def _year(c: Context, digits: str) -> int | None:
    return int(digits) if len(digits) == 4 and 1900 <= int(digits) < 2200 else None


@rule("year", "<step> year")
def _year_from_now(c: Context, step: int) -> int:
    return c.today.year + step


@rule("year", "'|’ <digits:#int>")
def _short_year(c: Context, digits: str) -> int | None:
    return _full_year(c, digits) if len(digits) == 2 else None


def _full_year(c: Context, digits: str) -> int:
    if len(digits) == 4:
        return int(digits)
    year = c.today.year // 100 * 100 + int(digits)
    return year - 100 if year > c.today.year + 30 else year


alias("in_year", ",|of|in|-|/? <year>")


@rule("monthday", "the? <number:ordinal>", "the? <number>")
def _monthday(c: Context, number: int) -> int | None:
    return number if 1 <= number <= 31 else None


@rule(
    "date",
    "<month> -|/? <monthday> <year:in_year>?",
    "<monthday> day? of|-|/|.? <month> <year:in_year>?",
    "<year> ,|-|/|.? <month> -|/|.? <monthday>",
    "<year> -|/ <monthday> -|/ <month>",
)
def _date(c: Context, month: int, monthday: int, year: int | None = None) -> Days:
    return dated(month, monthday, year)


@rule("date", "<text:#date>", "<text:#slash> <year:in_year>?")
def _in_figures(c: Context, text: str, year: int | None = None) -> Days | None:
    if (len(text) == 8 and text.isdigit()) or re.fullmatch(r"\d{4}-w\d\d-\d", text):
        return on(date.fromisoformat(text.upper()))
    fields = re.split("[/.-]", text)
    if len(fields[0]) == 4:
        return dated(int(fields[1]), int(fields[2]), int(fields[0])) if fields[2:] else None
    if fields[2:]:
        if len(fields[2]) == 1:  # A version number.
            return None
        year = _full_year(c, fields[2])
    month, day = int(fields[0]), int(fields[1])
    if month > 12 or (c.setting.day_first and day <= 12):
        month, day = day, month
    return dated(month, day, year)


@rule("year", "two thousand and? <rest:spelled>?", "twenty <rest:minutes>")
def _spelled_year(c: Context, rest: int = 0) -> int:
    return 2000 + rest


@rule("dotted_date", "<text:#decimal>")
def _dotted(c: Context, text: str) -> Days | None:
    """Only what can be no time: "24.12" and "7.6", but not "7.30"."""
    first, second = text.split(".")
    is_time = len(second) == 2 and int(first) < 24
    return None if is_time or len(first) > 2 else _in_figures(c, text)


@rule("named_day", "<days_away>")
def _near_day(c: Context, days_away: int) -> Days:
    return on(c.today + DAY * days_away)


@rule("named_day", "<weekday>", "this|current <weekday>")
def _weekday(c: Context, weekday: int) -> Days:
    return every_weekday(weekday)


@rule("named_day", "this|the? coming <weekday>")
def _coming_weekday(c: Context, weekday: int) -> Days:
    return on(weekday_from(c.today + DAY, weekday))


@rule("named_day", "<step> <weekday>")
def _stepped_weekday(c: Context, step: int, weekday: int) -> Days:
    if step < 0:
        return on(weekday_from(c.today - WEEK, weekday))
    return _weeks_ahead(c, weekday, step)


@rule("day", "<weekday> ,? <length:ahead>", "<length:ahead> ,? on? <weekday>")
def _weekday_ahead(c: Context, weekday: int, length: Length) -> Days | None:
    """That weekday so many weeks on, or the first one after so many months."""
    if length.seconds or length.days % 7:
        return None
    if length.months:
        return on(weekday_from(length.after(c.today), weekday))
    return on(weekday_from(week_of(length.after(c.today), c.setting.week_start).first, weekday))


alias("ahead", "in <length> time?", "<length> from now|today")


@rule("named_day", "the? <weekday> after next")
def _weeks_ahead(c: Context, weekday: int, number: int = 2) -> Days:
    week = week_of(c.today + WEEK * number, c.setting.week_start)
    return on(weekday_from(week.first, weekday))


@rule("named_day", "the? <number:ordinal>", "the <number>")
def _day_of_any_month(c: Context, number: int) -> Days | None:
    return every_monthday(number) if 1 <= number <= 31 else None


@rule("named_day", "<days:holiday> <year:in_year>")
def _holiday_of_year(c: Context, days: Days, year: int) -> Days:
    return on(days.pick(date(year, 1, 1)).first)


@rule("named_day", "<step> <days:holiday>", "<step> <days:date>")
def _stepped_date(c: Context, step: int, days: Days) -> Days:
    return on(days.pick(c.today + DAY * step, back=step < 0).first)


@rule("named_day", "this? <weekday> ,? <days:date>", "this? <weekday> ,? <days:dotted_date>")
def _weekday_and_date(c: Context, weekday: int, days: Days) -> Days:
    def near(origin: date) -> list[Stretch]:  # Late, so that a wrong weekday is named as such.
        both = agreed([days, every_weekday(weekday)], c.today, c.back) or days
        return both.near(origin)

    return Days(near, pinned=True)


@rule("weekday_and_number", "<weekday> <digits:#int>")
def _weekday_and_number(c: Context, weekday: int, digits: str) -> Days | None:
    return _weekday_and_ordinal(c, weekday, int(digits))


@rule("day", "<weekday> <digits:#int>")
def _weekday_and_no_hour(c: Context, weekday: int, digits: str) -> Days | None:
    """A small number is a time, but "Friday 19" is a date if the 19th is a Friday."""
    number = int(digits)
    fits = 12 < number <= 31 and every_monthday(number).pick(c.today).first.weekday() == weekday
    return _weekday_and_ordinal(c, weekday, number) if fits or number > 24 else None


@rule("day", "<weekday> the? <number:ordinal>")
def _weekday_and_ordinal(c: Context, weekday: int, number: int) -> Days | None:
    days = _day_of_any_month(c, number)
    return days and _weekday_and_date(c, weekday, days)


@rule("day", "the? <position> <weekday> of|in? <period:container>")
def nth_weekday_of(c: Context, position: int, weekday: int, period: Days) -> Days:
    return period.narrowed(lambda stretch: one_day(nth_weekday(stretch, weekday, position)))


@rule("day", "the? <position> day of|in <period:container>", "the? <position> of <period>")
def _nth_day(c: Context, position: int, period: Days) -> Days:
    def nth(stretch: Stretch) -> Stretch:
        day = (stretch.first - DAY if position > 0 else stretch.after) + DAY * position
        if not stretch.holds(day):
            raise ValueError(position)
        return one_day(day)

    return period.narrowed(nth)


@rule(
    "day",
    "the? (edge:start|beginning|end) of? <period:container>",
    "(edge:end) of <period:bare_period>",
)
@rule("day", "the (edge:end) of <period:bare_period>", "<period:bare_period> (edge:end)")
def _edge(c: Context, edge: str, period: Days) -> Days:
    def day(stretch: Stretch) -> Stretch:
        if period.size == "week":  # People mean the working week.
            friday = weekday_from(stretch.first, 4)
            if edge != "end":
                return one_day(weekday_from(stretch.first, 0))
            return one_day(max(friday, c.today) if stretch.holds(c.today) else friday)
        return one_day(stretch.last if edge == "end" else stretch.first)

    return period.narrowed(day)


@rule("day", "<length> (way:from|after|before) <day>", "<length> (way:on) <day:named_day>")
@rule("day", "the? <length:unit> (way:after|before) <day>")
def _counted_from(c: Context, length: Length, way: str, day: Days) -> Days | None:
    if length.seconds or (way == "on" and length != Length(days=7)):
        return None
    return on((-length if way == "before" else length).after(day.pick(c.today, c.back).first))


@rule("day", "<day:named_day> (unit:week|fortnight)")
def _day_week(c: Context, day: Days, unit: str) -> Days:
    return on(day.pick(c.today).first + WEEK * (1 if unit == "week" else 2))


@rule("day", "the <weekday> (way:after|before) <day>")
def _weekday_beside(c: Context, weekday: int, way: str, day: Days) -> Days:
    anchor = day.pick(c.today, c.back).first
    return on(weekday_from(anchor + DAY if way == "after" else anchor - WEEK, weekday))


@rule("day", "in <number> working|business|work day", "the? next working|business|work day")
@rule("day", "<number> working|business|work day from now|today", "the? next weekday|workday")
def working_days_ahead(c: Context, number: int = 1) -> Days:
    weeks, rest = divmod(number - 1, 5)
    day = c.today + WEEK * weeks
    for _ in range(rest + 1):
        day += DAY * {4: 3, 5: 2}.get(day.weekday(), 1)
    return on(day)
