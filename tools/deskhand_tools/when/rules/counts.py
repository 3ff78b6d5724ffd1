"""Rules for several times of day, "at 8am and 8pm", and for counted days, "three Mondays"."""

from dataclasses import replace
from datetime import timedelta

from deskhand_tools.when.parser.grammar import Context, build, rule, table
from deskhand_tools.when.parser.parts import Parts
from deskhand_tools.when.resolve.date_ranges import DAY
from deskhand_tools.when.rules.clocks import HALF_DAY, HOUR, Clock, DayPart
from deskhand_tools.when.rules.repeats import WEEKEND, WORKDAYS
from deskhand_tools.when.values import AmbiguityError, PhraseError

_SECOND = timedelta(seconds=1)
_LIKE_HOURS = range(5, 13)

table("how_often", {"twice": 2, "thrice": 3})


@rule("how_often", "<number> times")
def _how_often(c: Context, number: int) -> int | None:
    return number or None


build(
    "part",
    Parts,
    "<times_a_day:how_often> a|per|every day",
    "<times_a_day:how_often> daily",
    daily=True,
)


@rule("clocks", "<first:time_of_day> ,? and again? at? <last:time_of_day>")
@rule("clocks", "<first:time_of_day> , at? <second:time_of_day> , at? <last:time_of_day>")
def _few_clocks(
    c: Context, first: Clock, last: Clock, second: Clock | None = None
) -> tuple[Clock, ...]:
    return (first, second, last) if second else (first, last)


@rule("clocks", "<first:time_of_day> ,|and at? <rest:clocks>")
def _more_clocks(c: Context, first: Clock, rest: tuple[Clock, ...]) -> tuple[Clock, ...]:
    return (first, *rest)


build("part", Parts, "<clocks>")


def settled_clocks(clocks: tuple[Clock, ...], first: timedelta) -> list[Clock]:
    """Each time with its am or pm, taking the list to run through the day in order.

    `first` is the reading that the first would have by itself.
    """
    fixed = next((at for at, clock in enumerate(clocks) if not clock.open), None)
    offsets = [first if fixed is None else clocks[fixed].offset]
    for clock in reversed(clocks[: fixed or 0]):
        offsets.insert(0, clock.reading_from(offsets[0] - HALF_DAY) % DAY)
    for clock in clocks[len(offsets) :]:
        offsets.append(clock.reading_from(offsets[-1] + _SECOND) if clock.open else clock.offset)
    if fixed is None and offsets[-1] > DAY and first >= HALF_DAY:
        return settled_clocks(clocks, first - HALF_DAY)
    return [Clock(at if at == DAY else at % DAY) for at in dict.fromkeys(offsets)]


build("tallied", Parts, "<weekdays:plural_days>", plural=True)


@rule("tallied", "<part:day_parts>", "<weekday> <part:day_parts>")
def _tallied_parts(c: Context, part: DayPart, weekday: int | None = None) -> Parts:
    if weekday is None:
        return Parts(day_part=part, daily=True)
    return Parts(weekdays=(weekday,), plural=True, day_part=part)


@rule("part", "<number> <tallied>")
def _tally(c: Context, number: int, tallied: Parts) -> Parts | None:
    return replace(tallied, tally=number) if number else None


@rule("part", "the? next|coming <number> <tallied>", "<number> consecutive|straight <tallied>")
@rule("part", "<number> <tallied> in a row", "<number> <tallied> running")
def _plain_tally(c: Context, number: int, tallied: Parts) -> Parts | None:
    return replace(tallied, tally=number, count=_days_in(number, tallied)) if number else None


def count_or_hour(parts: Parts, c: Context) -> Parts:
    """Settle the number in "3 Mondays": with a time or a start it counts the days."""
    if not parts.tally:
        return parts
    if parts.clock or parts.clocks or parts.starting:
        count = _days_in(parts.tally, parts)
        if parts.count not in (None, count):
            raise PhraseError("it names two ends")
        return replace(parts, tally=None, count=count)
    if parts.daily and parts.days and not parts.count:  # "Two evenings next week" are to be chosen.
        return replace(parts, tally=None, daily=False)
    is_routine = c.rings or parts.weekdays == WORKDAYS  # "Wake me 7 weekdays".
    if parts.tally in _LIKE_HOURS and is_routine and not parts.count:
        return replace(parts, tally=None, clock=Clock(parts.tally * HOUR % HALF_DAY, open=True))
    raise AmbiguityError("it counts several days, but names no time or first day")


def _days_in(number: int, parts: Parts) -> int:
    return number * (2 if parts.weekdays == WEEKEND else 1)
