"""Fit a monthly or yearly repeat to the day that it is said of."""

from dataclasses import replace
from datetime import date

from deskhand_tools.when.parser.grammar import Context
from deskhand_tools.when.parser.parts import Parts
from deskhand_tools.when.resolve.date_ranges import Days, on
from deskhand_tools.when.rules.lengths import Length
from deskhand_tools.when.rules.repeats import Repeat
from deskhand_tools.when.values import PhraseError


def with_named_day(parts: Parts, c: Context) -> Parts:
    """Make "every year" on "the last Monday of May" repeat on that Monday, and not on its date."""
    repeat = parts.repeat
    named = [*parts.days, *filter(None, [parts.starting])]
    if not (repeat and _is_plain(repeat) and len(named) == 1):
        return parts
    days, is_yearly = named[0], repeat.frequency == "YEARLY"
    first, after = days.pick(c.today)
    if days.place:
        month = first.month if is_yearly else None
        fitted = replace(days.place, frequency=repeat.frequency, interval=repeat.interval)
        return replace(parts, repeat=replace(fitted, month=month))
    if not is_yearly or days.weekday is not None or days.monthday:
        return parts
    if (first.month, first.day, days.size) == (2, 29, "day") and parts.days and not days.pinned:
        return replace(parts, repeat=on_day(repeat, first), days=())
    if _moves(days, c.today):
        raise PhraseError("its date differs from year to year; name a date, or a month's weekday")
    if days.size == "dates" and not (parts.run or parts.clock):  # "Every year, June 3-5".
        return replace(
            parts, days=(on(first),), starting=None, run=Length(days=(after - first).days)
        )
    if days.size != "day" and parts.days and not parts.endless:
        raise PhraseError("it does not say on which day of the year")
    return parts


def on_day(repeat: Repeat, first: date) -> Repeat:
    """The repeat with its first day named, where a month can lack that day."""
    if not _is_plain(repeat):
        return repeat
    month = first.month if repeat.frequency == "YEARLY" else None
    named = replace(repeat, month=month, monthdays=(first.day,))
    return named if named.outruns_months else repeat


def short_month_note(repeat: Repeat) -> str:
    if not repeat.outruns_months:
        return ""
    if repeat.month:
        return "In a year without 29 February it falls on the 28th."
    return "In a month without that day it falls on the month's last day."


def _is_plain(repeat: Repeat) -> bool:
    return repeat in (Repeat("MONTHLY", repeat.interval), Repeat("YEARLY", repeat.interval))


def _moves(days: Days, today: date) -> bool:
    return len({(first.month, first.day) for first, _ in days.near(today)}) > 1
