"""Put an RRULE into words."""

import re
from datetime import UTC, datetime, tzinfo
from itertools import product

from deskhand_tools.when.parser.vocabulary import MONTHS, SMALL_ORDINALS, WEEKDAYS
from deskhand_tools.when.resolve.date_ranges import spoken
from deskhand_tools.when.rules.repeats import CODES

_UNITS = {
    "SECONDLY": "second",
    "MINUTELY": "minute",
    "HOURLY": "hour",
    "DAILY": "day",
    "WEEKLY": "week",
    "MONTHLY": "month",
    "YEARLY": "year",
}
_GROUPS = {frozenset(CODES[:5]): "weekday", frozenset(CODES): "day"}
_RARE = {
    "BYWEEKNO": "in week",
    "BYYEARDAY": "on day",
    "BYHOUR": "at hour",
    "BYMINUTE": "at minute",
    "BYSECOND": "at second",
}


def describe_repeat(rrule: str, zone: tzinfo | None = None) -> str:
    """The rule in words, such as "every other Tuesday until 30 Jun 2027".

    An UNTIL in UTC is shown as a day in `zone`, by default the system's.
    """
    text = rrule.upper().strip().removeprefix("RRULE:")
    fields = {name: value.split(",") for name, value in re.findall(r"(\w+)=([^;\s]+)", text)}
    try:
        clocks = _take_clocks(fields)
        rare = [
            f"{words} {_listed(fields[name])}" for name, words in _RARE.items() if name in fields
        ]
        return " ".join(filter(None, [_pattern(fields), clocks, *rare])) + _ending(fields, zone)
    except (LookupError, ValueError, OverflowError):
        return "on a custom schedule"


def _take_clocks(fields: dict[str, list[str]]) -> str:
    """The times of day, if the rule gives them whole."""
    if not {"BYHOUR", "BYMINUTE"} <= fields.keys():
        return ""
    times = product(*(sorted(map(int, fields.pop(name))) for name in ("BYHOUR", "BYMINUTE")))
    return f"at {_listed([f'{hour:02}:{minute:02}' for hour, minute in times])}"


def _clamped_days(fields: dict[str, list[str]]) -> list[int]:
    """The days of the month that are meant, if BYSETPOS only puts them on a short month's last."""
    days, picks = ([*map(int, fields.get(name, []))] for name in ("BYMONTHDAY", "BYSETPOS"))
    if "BYDAY" in fields or len(days) < 2:
        return []
    if picks == [-1] and days == list(range(28, days[-1] + 1)):
        return days[-1:]
    return days[:-1] if days[-1] == -1 and picks == list(range(1, len(days))) else []


def _pattern(fields: dict[str, list[str]]) -> str:
    unit, interval = _UNITS[fields["FREQ"][0]], int(fields.get("INTERVAL", ["1"])[0])
    every = {1: f"every {unit}", 2: f"every other {unit}"}.get(
        interval, f"every {interval} {unit}s"
    )
    codes = fields.get("BYDAY", [])
    months = _listed([MONTHS[int(month) - 1].title() for month in fields.get("BYMONTH", [])])
    in_months = f" in {months}" if months else ""
    monthdays = _listed([_monthday(int(day)) for day in fields.get("BYMONTHDAY", [])])
    days = _weekdays(codes)
    if clamped := _clamped_days(fields):
        named = _listed([_monthday(day) for day in clamped])
        return f"{every} on the {named}{in_months} (or the month's last day)"
    if "BYSETPOS" in fields:
        which = _listed([_position(int(position)) for position in fields["BYSETPOS"]])
        return f"{every} on the {which} {days or f'of the {monthdays}'}{in_months}"
    if monthdays:
        only = f" if it is a {days}" if days else ""
        short = "BYMONTH" not in fields or "2" in fields["BYMONTH"]
        if short and max(map(int, fields["BYMONTHDAY"])) > 28:
            only = only or ", where there is one"
        return f"{every} on the {monthdays}{f' of {months}' if months else ''}{only}"
    if not days:
        return every + in_months
    if any(len(code) > 2 for code in codes):
        return f"{every} on the {days}{in_months}"
    if interval == 1:
        return (
            f"every {days}{in_months}"
            if unit in ("day", "week")
            else f"{every} on every {days}{in_months}"
        )
    if interval == 2 and unit == "week" and len(codes) == 1:
        return f"every other {days}{in_months}"
    return f"{every} on {'every ' if frozenset(codes) in _GROUPS else ''}{days}{in_months}"


def _weekdays(codes: list[str]) -> str:
    def name(code: str) -> str:
        day = WEEKDAYS[CODES.index(code[-2:])].title()
        return f"{_position(int(code[:-2]))} {day}" if code[:-2] else day

    return _GROUPS.get(frozenset(codes)) or _listed([name(code) for code in codes])


def _position(number: int) -> str:
    if number < 0:
        return "last" if number == -1 else f"{_position(-number)} to last"
    return SMALL_ORDINALS[number - 1] if 1 <= number <= 5 else _monthday(number)


def _monthday(number: int) -> str:
    if number < 0:
        return f"{_position(number)} day"
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(0 if 10 < number % 100 < 14 else number % 10, "th")
    return f"{number}{suffix}"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _ending(fields: dict[str, list[str]], zone: tzinfo | None) -> str:
    if "COUNT" in fields:
        count = int(fields["COUNT"][0])
        return ", once" if count == 1 else f", {count} times"
    if "UNTIL" not in fields:
        return ""
    until = datetime.fromisoformat(fields["UNTIL"][0])
    if until.tzinfo is UTC:
        until = until.astimezone(zone)
    within_day = fields["FREQ"][0] in ("HOURLY", "MINUTELY") and f"{until:%H%M}" != "2359"
    return f" until {spoken(until)}{f' {until:%H:%M}' if within_day else ''}"
