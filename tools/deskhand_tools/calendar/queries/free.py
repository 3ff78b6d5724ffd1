"""Finding time that no event takes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import groupby

from deskhand_tools.calendar import cards
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.queries.agenda import Occurrence
from deskhand_tools.calendar.queries.periods import Period
from deskhand_tools.calendar.recurrence.plan import SECOND
from deskhand_tools.calendar.recurrence.rule import DAY
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.text.phrasing import length as length_words

Gap = tuple[datetime, datetime]

MAX_GAPS = 10
SHORTEST = timedelta(minutes=15)
ROUNDING = timedelta(minutes=5)
EARLY, LATE = time(6), time(22)


@dataclass(frozen=True)
class Others:
    """Who else has to be free: their busy times by address, and those whose times are unknown."""

    busy: Mapping[str, Sequence[Gap]]
    unseen: tuple[str, ...] = ()

    def during(self, period: Period) -> list[tuple[str, Gap]]:
        windows = period.windows()
        return [
            (address, (start, end))
            for address, spans in self.busy.items()
            for start, end in spans
            if any(start < closes and end > opens for opens, closes in windows)
        ]

    def hedged(self, headline: str) -> str:
        return f"{headline}, as far as can be seen" if self.unseen else headline


NOBODY = Others({})


def reach(ctx: Context, period: Period, length: timedelta | None) -> Gap:
    """The whole days that `answer` may look at, in UTC."""
    wanted = length or timedelta(minutes=ctx.preferences.event_minutes)
    days = period.start.date(), max(period.end, period.start + wanted).date() + DAY
    start, end = (agenda.moment_of(ctx, day).astimezone(UTC) for day in days)
    return start, end


def answer(ctx: Context, period: Period, length: timedelta | None, others: Others = NOBODY) -> Card:
    """Whether a set time is free, or else the gaps of a day or period."""
    if length and length >= DAY and not period.is_moment and period.end > ctx.now:
        return _whole_days(ctx, period, -(-length // DAY), others)
    if period.is_moment:
        wanted = length or timedelta(minutes=ctx.preferences.event_minutes)
        end = (period.start.astimezone(UTC) + wanted).astimezone(ctx.zone)
        period = Period(period.start, end, period.said)
    if period.end <= ctx.now:
        raise ToolError(f"{period.describe(ctx)} is past. Name a time that is still to come.")
    is_set = period.said.has_time and not (period.said.vague or period.whole_days)
    if is_set and not period.said.hours and (not length or period.end - period.start <= length):
        return _check(ctx, period, others)
    found = gaps(ctx, period, length or SHORTEST, others)
    if found:
        headline = others.hedged(f"Free for {length_words(length)} or more" if length else "Free")
        return Card(headline, tuple(_item(ctx, gap) for gap in found[:MAX_GAPS]), _more(len(found)))
    what = f"No free {length_words(length)}" if length else "No free time"
    searched = (
        "Only working hours were searched. " if period.whole_days and not period.said.hours else ""
    )
    return Card(f"{what} {period.during(ctx)}", notes=(f"{searched}Try other days or hours.",))


def gaps(ctx: Context, period: Period, length: timedelta, others: Others = NOBODY) -> list[Gap]:
    """The free stretches of at least that length, from now on and in UTC."""
    own = [(one.begins, one.ends) for one in _taken(period.occurrences(ctx))]
    taken = sorted((*own, *(span for _, span in others.during(period))))
    now = ctx.now.astimezone(UTC)
    now += (datetime.min.replace(tzinfo=UTC) - now) % ROUNDING
    return [
        (start, end)
        for opens, closes in _hours(ctx, period)
        for start, end in _around(taken, max(opens.astimezone(UTC), now), closes.astimezone(UTC))
        if end - start >= length
    ]


def _whole_days(ctx: Context, period: Period, number: int, others: Others) -> Card:
    """The runs of at least so many days that no event takes, weekends included."""
    if period.said.end is None and period.said.start:  # One day is named: the first of them.
        period = replace(period, end=max(period.end, period.start + number * DAY))
    taken: set[date] = set()
    for one in _taken(period.occurrences(ctx)):
        first, last = agenda.days_of(ctx, one)
        taken.update(day for day in period.days() if first <= day <= last)
    for _, (start, end) in others.during(period):
        first, last = (edge.astimezone(ctx.zone).date() for edge in (start, end - SECOND))
        taken.update(day for day in period.days() if first <= day <= last)
    has_begun = ctx.now.time() > ctx.preferences.work_start
    days = [day for day in period.days() if day >= ctx.now.date() + has_begun * DAY]
    runs = [list(run) for is_taken, run in groupby(days, taken.__contains__) if not is_taken]
    items = [
        Item(ctx.phrasing.span(run[0], run[-1] + DAY), length_words(len(run) * DAY))
        for run in runs
        if len(run) >= number
    ]
    wanted = length_words(number * DAY)
    if not items:
        return Card(f"No free {wanted} {period.during(ctx)}", notes=("Try other days.",))
    headline = others.hedged(f"Free for {wanted} or more")
    return Card(headline, tuple(items[:MAX_GAPS]), _more(len(items)))


def _more(found: int) -> tuple[str, ...]:
    return (f"And {found - MAX_GAPS:,} more.",) if found > MAX_GAPS else ()


def _check(ctx: Context, period: Period, others: Others) -> Card:
    taken, span = _taken(period.occurrences(ctx)), period.describe(ctx)
    theirs = tuple(
        Item(who, f"busy {ctx.phrasing.span(*busy)}", untrusted=True)
        for who, busy in others.during(period)
    )
    if not (taken or theirs):
        return Card(others.hedged(f"Free on {span}"))
    left = gaps(ctx, period, SHORTEST, others)
    free = ", ".join(_item(ctx, gap).title for gap in left[:MAX_GAPS])
    items = tuple(cards.item(ctx, one) for one in taken[: cards.MAX_ITEMS]) + theirs[:MAX_GAPS]
    notes = (*cards.more(len(taken)), *_more(len(theirs)))
    notes += (f"Still free: {free}.",) if free else ()
    return Card(f"{'Busy' if taken else 'Not free for everyone'} on {span}", items, notes)


def _hours(ctx: Context, period: Period) -> list[Gap]:
    """Working hours on working days, except where the user has named others."""
    days, preferences = list(period.days()), ctx.preferences
    if not period.whole_days and not period.said.hours and period.end - period.start < DAY:
        opening, closing = period.hours_on(days[0], preferences.work_start, preferences.work_end)
        at_work = period.said.vague and closing - opening >= (period.end - period.start) / 2
        return [(opening, closing) if at_work else (period.start, period.end)]
    low, high = period.said.hours or (None, None)
    opens = low or (preferences.work_start if not high or preferences.work_start < high else EARLY)
    closes = high or (preferences.work_end if opens < preferences.work_end else max(LATE, opens))
    working = [day for day in days if day.weekday() in preferences.work_days]
    # Someone who asks about a weekend, or about evenings, does not mean working days only.
    chosen = working if working and opens < preferences.work_end else days
    return [period.hours_on(day, opens, closes) for day in chosen]


def _taken(occurrences: list[Occurrence]) -> list[Occurrence]:
    return [one for one in occurrences if one.busy and one.ends > one.begins]


def _around(taken: list[Gap], start: datetime, end: datetime) -> Iterator[Gap]:
    for begins, ends in taken:
        if begins >= end:
            break
        if begins > start:
            yield start, begins
        start = max(start, ends)
    if start < end:
        yield start, end


def _item(ctx: Context, gap: Gap) -> Item:
    return Item(ctx.phrasing.span(*gap), length_words(gap[1] - gap[0]))
