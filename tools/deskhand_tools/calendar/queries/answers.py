"""What is worked out from events: the time that they take, and the last time that one happened."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.queries.agenda import GENERIC, Occurrence
from deskhand_tools.calendar.queries.periods import Period
from deskhand_tools.calendar.recurrence.plan import DAWN
from deskhand_tools.core.workspace import Context
from deskhand_tools.text import matching

LOOK_BACK = (timedelta(days=8), timedelta(days=366))


def booked(found: Iterable[Occurrence], period: Period) -> timedelta:
    """How much of the period the events take. Time that several share counts once."""
    taken = sorted(filter(agenda.takes_time, found), key=agenda.order)
    total = timedelta()
    for start, end in period.windows():
        for one in taken:
            begins, ends = max(one.begins, start), min(one.ends, end)
            if begins < ends:
                total, start = total + (ends - begins), ends
    return total


def last_time(ctx: Context, name: str) -> Occurrence | None:
    """The latest event of that name that is over. A vague name fits any event with a time."""
    is_named = bool(matching.keywords(name, GENERIC))
    matches = agenda.matches(ctx, name) if is_named else []

    def since(start: datetime) -> Iterable[Occurrence]:
        if is_named:
            return (one for match in matches for one in match.occurrences(ctx, start, ctx.now))
        return (one for one in agenda.between(ctx, start, ctx.now, hidden=True) if not one.all_day)

    for start in (*(ctx.now - reach for reach in LOOK_BACK), *[DAWN] * is_named):
        if past := [one for one in since(start) if agenda.is_over(ctx, one) and not one.declined]:
            return max(past, key=agenda.order)
    return None
