"""The stretch of time that a phrase names, for listing, finding and clearing events."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from deskhand_tools import when
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.queries.agenda import Occurrence
from deskhand_tools.calendar.recurrence.rule import DAY
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError

MAX_DAYS = 3 * 366
COMING = timedelta(days=7)


@dataclass(frozen=True)
class Period:
    """A stretch of time in the user's zone. A single moment has no length."""

    start: datetime
    end: datetime
    said: when.When

    @property
    def is_moment(self) -> bool:
        return self.start == self.end

    @property
    def whole_days(self) -> bool:
        return not isinstance(self.said.start, datetime)

    def days(self) -> Iterator[date]:
        day, last = self.start.date(), max(self.start, self.end - timedelta(seconds=1)).date()
        while day <= last:
            yield day
            day += DAY

    def windows(self) -> list[tuple[datetime, datetime]]:
        """In UTC: the whole period or, as in "mornings next week", the hours of each day."""
        edges = [(self.start, self.end)]
        if self.said.hours:
            low, high = self.said.hours
            edges = [self.hours_on(day, low or time(), high or time()) for day in self.days()]
        return [(a.astimezone(UTC), b.astimezone(UTC)) for a, b in edges if a <= b]

    def hours_on(self, day: date, low: time, high: time) -> tuple[datetime, datetime]:
        start = datetime.combine(day, low, self.start.tzinfo)
        end = datetime.combine(day + DAY if high <= low else day, high, self.start.tzinfo)
        return max(start, self.start), min(end, self.end)

    def holds(self, one: Occurrence) -> bool:
        return any(
            one.begins == start or (one.begins < max(end, start) and one.ends > start)
            for start, end in self.windows()
        )

    def occurrences(self, ctx: Context) -> list[Occurrence]:
        found = agenda.between(ctx, self.start, self.end + timedelta(seconds=1), hidden=True)
        return [one for one in found if self.holds(one)]

    def describe(self, ctx: Context) -> str:
        if not self.whole_days:
            return ctx.phrasing.span(self.start, self.end)
        days = list(self.days())
        return ctx.phrasing.span(days[0], days[-1] + DAY)

    def during(self, ctx: Context) -> str:
        """The period after a noun: "on Fri 23 Oct", or "from Mon 26 Oct to Sun 1 Nov"."""
        return f"{'from' if len(list(self.days())) > 1 else 'on'} {self.describe(ctx)}"


def read(ctx: Context, phrase: str) -> Period:
    said = when.read_period(phrase, ctx.setting)
    if said.start is None and said.end is None and said.length is None:
        raise ToolError('Name a day or a period, such as "tomorrow" or "next week".')
    start = agenda.moment_of(ctx, said.start or ctx.now).astimezone(ctx.zone)
    if said.end:
        end = agenda.moment_of(ctx, said.end).astimezone(ctx.zone)
    elif said.length and (said.has_time or not said.has_day or said.length >= DAY):
        end = start + said.length
    else:
        end = start if isinstance(said.start, datetime) else start + DAY
    if end - start > MAX_DAYS * DAY:
        raise ToolError("That is more than three years. Name a shorter period.")
    return Period(start, end, said)


def of_day(ctx: Context, day: date) -> Period:
    start = agenda.moment_of(ctx, day)
    return Period(start, start + DAY, when.When(day, has_day=True))


def coming(ctx: Context) -> Period:
    today = agenda.moment_of(ctx, ctx.now.date())
    return Period(ctx.now, today + COMING + DAY, when.When(has_day=True, vague=True))
