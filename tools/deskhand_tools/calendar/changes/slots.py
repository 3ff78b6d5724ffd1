"""Choosing the time of an event that was given a length and a period, and no clock time."""

from dataclasses import replace
from datetime import datetime, timedelta

from deskhand_tools.calendar.queries import agenda, free
from deskhand_tools.calendar.queries.periods import MAX_DAYS, Period
from deskhand_tools.calendar.recurrence.rule import DAY
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError
from deskhand_tools.text.phrasing import length as length_words
from deskhand_tools.when import When

NOTE = "That is the first free time that fits."


def first_free(ctx: Context, said: When) -> When:
    """The phrase at its first free time. One that leaves no choice is returned as it is."""
    length = said.length
    if not (length and said.start) or length >= DAY or said.repeat or said.each_day:
        return said
    start = agenda.moment_of(ctx, said.start).astimezone(ctx.zone)
    end = agenda.moment_of(ctx, said.end).astimezone(ctx.zone) if said.end else start + DAY
    is_set = isinstance(said.start, datetime) and not said.end
    if is_set or end - start <= length or end <= ctx.now:
        return said
    period = Period(start, min(end, start + MAX_DAYS * DAY), said)
    gaps = free.gaps(ctx, period, length)
    if not gaps:
        question = f"There is no free {length_words(length)} {period.during(ctx)}. When, then?"
        raise QuestionError(question, "when")
    begins, closes = gaps[0]
    rounded = begins + timedelta(minutes=-begins.minute % 15)
    begins = rounded if rounded + length <= closes else begins
    start, end = (edge.astimezone(ctx.zone) for edge in (begins, begins + length))
    return replace(said, start=start, end=end, vague=False, hours=None, note=NOTE)
