"""Rules for single days: "Friday", "the 12th", "the last Monday of June"."""

from dataclasses import replace
from datetime import date

from deskhand_tools.when.parser.grammar import Context, alias, rule, table
from deskhand_tools.when.parser.vocabulary import MONTHS, WEEKDAYS
from deskhand_tools.when.resolve.date_ranges import (
    DAY,
    WEEK,
    DateRange,
    Days,
    agreed,
    every_month,
    every_monthday,
    every_weekday,
    every_weekday_on,
    months_from,
    nth_weekday,
    on,
    one_day,
    week_of,
    weekday_from,
    yearly,
)
from deskhand_tools.when.rules.counting import working_days_from
from deskhand_tools.when.rules.repeats import WORKDAYS, Repeat

table("weekday", {name: number for number, name in enumerate(WEEKDAYS)})
table("month", {name: number for number, name in enumerate(MONTHS, 1)})
table("days_away", {"today": 0, "this day": 0, "tomorrow": 1, "yesterday": -1})
table(
    "days_away", {"the? next|following day": 1, "the? previous day": -1, "the? day after next": 2}
)
table("days_away", {"the? current|present day|date": 0, "today date": 0, "this date": 0})
table(
    "step",
    {"this|current": 0, "the current": 0, "this|the? next|following": 1, "this|the? coming": 1},
)
table(
    "step",
    {"the? last|previous": -1, "this|the? past": -1, "this last": -1, "the? prior|preceding": -1},
)
table("position", {"last|final": -1, "second to? last": -2, "next to last": -2, "penultimate": -2})
table("step_behind", {"next": 1, "last": -1, "just? gone": -1})
alias("position", "<ordinal>")
alias("day", "<named_day>")
alias("named_day", "<date>", "<holiday>", "<plain_day>", "on <doubtful_date>")


@rule("plain_day", "<days_away>")
def _near_day(c: Context, days_away: int) -> Days:
    return on(c.today + DAY * days_away)


@rule("plain_day", "<weekday>", "this|current <weekday>")
def _weekday(c: Context, weekday: int) -> Days:
    return every_weekday(weekday)


@rule("plain_day", "this|the? coming <weekday>", "this? <weekday> coming")
def _coming_weekday(c: Context, weekday: int) -> Days:
    return on(weekday_from(c.today + DAY, weekday))


@rule("plain_day", "<step> <weekday>")
@rule("day", "<weekday> <step:step_behind>")
def _stepped_weekday(c: Context, step: int, weekday: int) -> Days:
    if step < 0:
        return on(weekday_from(c.today - WEEK, weekday))
    return _weeks_ahead(c, weekday, step)


@rule("named_day", "the? <weekday> after next", "next next <weekday>")
def _weeks_ahead(c: Context, weekday: int, number: int = 2) -> Days:
    week = week_of(c.today + WEEK * number, c.setting.week_start)
    return on(weekday_from(week.first, weekday))


@rule("named_day", "the? <weekday> before last")
def _before_last(c: Context, weekday: int) -> Days:
    return on(weekday_from(c.today - 2 * WEEK, weekday))


@rule("named_day", "the? <number:ordinal>", "the <number>")
def _day_of_any_month(c: Context, number: int) -> Days | None:
    return every_monthday(number) if 1 <= number <= 31 else None


@rule("named_day", "<days:holiday> <year:in_year>")
def _holiday_of_year(c: Context, days: Days, year: int) -> Days:
    return replace(on(days.pick(date(year, 1, 1)).first), place=days.place)


@rule("named_day", "<step> <days:holiday>", "<step> <days:date>")
def _stepped_date(c: Context, step: int, days: Days) -> Days | None:
    day = days.pick(c.today + DAY * step, back=step < 0).first
    is_far = not step and not days.pinned and day - c.today > 366 * DAY  # "This 29 February".
    return None if is_far else replace(on(day), place=days.place)


@rule("named_day", "this? <weekday> ,? <days:date>", "this? <weekday> ,? <days:doubtful_date>")
def _weekday_and_date(c: Context, weekday: int, days: Days) -> Days:
    def near(origin: date) -> list[DateRange]:  # Late, so that a wrong weekday is named as such.
        both = agreed([days, every_weekday(weekday)], c.today, c.back) or days
        return both.near(origin)

    return Days(near, pinned=True)


@rule("day", "<weekday> - <days:date>", "<days:date> - <weekday>")
def _dashed_weekday(c: Context, weekday: int, days: Days) -> Days | None:
    """With any other weekday than the date's, the dash makes a range."""
    return days if days.pick(c.today, c.back).first.weekday() == weekday else None


@rule("weekday_and_number", "<weekday> <digits:#int>")
def _weekday_and_number(c: Context, weekday: int, digits: str) -> Days | None:
    return _weekday_and_ordinal(c, weekday, int(digits))


@rule("day", "<weekday> <digits:#int>")
def _weekday_and_no_hour(c: Context, weekday: int, digits: str) -> Days | None:
    """A number up to 12 is a time, as in "Friday 9"; a larger one is the date."""
    return _weekday_and_ordinal(c, weekday, int(digits)) if int(digits) > 12 else None


@rule("day", "<weekday> the? <number:ordinal>", "<weekday> , the? <number:ordinal>")
@rule("day", "<weekday> the <number>")
def _weekday_and_ordinal(c: Context, weekday: int, number: int) -> Days | None:
    return every_weekday_on(weekday, number) if 1 <= number <= 31 else None


def _placed(days: Days, period: Days, place: Repeat) -> Days:
    return replace(days, place=place) if period.size == "month" else days


@rule("day", "the? <position> <weekday> of|in? <period:container>")
@rule("day", "<period:named_month> <position> <weekday>")
def nth_weekday_of(c: Context, position: int, weekday: int, period: Days) -> Days:
    days = period.narrowed(lambda stretch: one_day(nth_weekday(stretch, weekday, position)))
    return _placed(days, period, Repeat("MONTHLY", weekdays=(weekday,), positions=(position,)))


@rule("day", "the? <position> day? of the (size:month|year)")
def _nth_day_of_any(c: Context, position: int, size: str) -> Days:
    """Unlike that of "this month", the first of "the month" is still to come."""
    years = yearly(lambda year: months_from(year, 1, 12))
    return _nth_day(c, position, every_month() if size == "month" else years)


@rule("day", "the? <position> <workday> of|in? <period:container>")
def _nth_working_day(c: Context, position: int, workday: bool, period: Days) -> Days:
    def nth(stretch: DateRange) -> DateRange:
        day = working_days_from(stretch.first - DAY if position > 0 else stretch.after, position)
        if not stretch.holds(day):
            raise ValueError(position)
        return one_day(day)

    place = Repeat("MONTHLY", weekdays=WORKDAYS, positions=(position,))
    return _placed(period.narrowed(nth), period, place)


@rule("day", "the? <position> day of|in <period:container>", "the? <position> of <period>")
@rule("day", "day <position:number> of <period:container>")
def _nth_day(c: Context, position: int, period: Days) -> Days:
    def nth(stretch: DateRange) -> DateRange:
        day = (stretch.first - DAY if position > 0 else stretch.after) + DAY * position
        if not stretch.holds(day):
            raise ValueError(position)
        return one_day(day)

    if position > 0:
        return period.narrowed(nth)
    return _placed(period.narrowed(nth), period, Repeat("MONTHLY", monthdays=(position,)))


@rule(
    "day",
    "the? (edge:start|beginning|end) of? <period:container>",
    "the? close of <period:container>",
    "(edge:end) of <period:bare_period>",
)
@rule("day", "the (edge:end) of <period:bare_period>", "<period:bare_period> -? (edge:end)")
@rule("day", "<period:end_in_short>")
def _edge(c: Context, period: Days, edge: str = "end") -> Days:
    def day(stretch: DateRange) -> DateRange:
        if period.size == "week":  # People mean the working week.
            friday = weekday_from(stretch.first, 4)
            if edge != "end":
                return one_day(weekday_from(stretch.first, 0))
            return one_day(max(friday, c.today) if stretch.holds(c.today) else friday)
        return one_day(stretch.last if edge == "end" else stretch.first)

    if edge != "end":
        return period.narrowed(day)
    return _placed(period.narrowed(day), period, Repeat("MONTHLY", monthdays=(-1,)))
