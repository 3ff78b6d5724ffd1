"""Rules for years and written dates: "3 March", "Sep 8, 2028", "23.06.28"."""

import re
from datetime import date

from deskhand_tools.when.parser.grammar import Context, alias, rule
from deskhand_tools.when.resolve.date_ranges import Days, dated, on

_YEARS_PLANNED = 5


@rule("year", "<digits:#int>")
@rule("long_year", "<digits:#int>")
def _year(c: Context, digits: str) -> int | None:
    return int(digits) if len(digits) == 4 and 1900 <= int(digits) < 2200 else None


@rule("year", "<step> calendar? year")
def _year_from_now(c: Context, step: int) -> int:
    return c.today.year + step


@rule("year", "'|’|‘ <digits:#int>")
@rule("short_year", "<digits:#int>")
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
    "<month> -|/|.? <monthday> <year:in_year>?",
    "<monthday> of|-|/|.? <month> <year:in_year>?",
    "the? <monthday:ordinal> day of <month> <year:in_year>?",
    "<year> ,|-|/|.? <month> -|/|.? <monthday>",
    "<year> -|/ <monthday> -|/ <month>",
    "<month> -|/ <year:long_year> -|/ <monthday>",
    "<monthday> -|/ <year:long_year> -|/ <month>",
    "<monthday> -|/ <month> -|/ <year:short_year>",
    "<month> / <monthday> / <year:short_year>",
)
def _date(c: Context, month: int, monthday: int, year: int | None = None) -> Days:
    return dated(month, monthday, year)


@rule("date", "<monthday> <month> ,? <year:short_year>")
@rule("date", "<month> <monthday:ordinal> ,? <year:short_year>")
def _with_short_year(c: Context, monthday: int, month: int, year: int) -> Days | None:
    """The 28 of "8 Sep 28" is a year if it is one that people plan for, and can be no hour."""
    is_near = abs(year - c.today.year) <= _YEARS_PLANNED and year % 100 > 24
    return dated(month, monthday, year) if is_near else None


@rule("date", "<one:#int> / <other:#int>", "<one:#int> /|.|-? <other:#int> /|.|-? <year:long_year>")
def _spaced(c: Context, one: str, other: str, year: int | None = None) -> Days | None:
    return _in_figures(c, f"{one}/{other}", year) if len(one) <= 2 and len(other) <= 2 else None


@rule("date", "<year:long_year> /|.|-? <month:#int> /|.|-? <day:#int>")
def _spaced_year_first(c: Context, year: int, month: str, day: str) -> Days | None:
    return dated(int(month), int(day), year) if int(month) <= 12 and int(day) <= 31 else None


@rule("doubtful_date", "<one:#int> - <other:#int>")
def _dashed(c: Context, one: str, other: str) -> Days | None:
    """Only what is no likely range of hours: "6-23", but not "9-5" or "9-17"."""
    low, high = sorted((int(one), int(other)))
    is_date = low <= 12 and (high > 24 or high - low > 12)
    return _spaced(c, one, other) if is_date else None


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


@rule("year", "nineteen <rest:spelled>")
def _spelled_past_year(c: Context, rest: int) -> int | None:
    return 1900 + rest if rest >= 60 else None  # "Nineteen thirty" is a time.


@rule("doubtful_date", "<text:#decimal>")
def _dotted(c: Context, text: str) -> Days | None:
    """Only what can be no time: "24.12" and "7.6", but not "7.30"."""
    first, second = text.split(".")
    is_time = len(second) == 2 and int(first) < 24
    return None if is_time or len(first) > 2 else _in_figures(c, text)
