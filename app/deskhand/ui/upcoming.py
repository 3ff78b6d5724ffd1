"""What lies just ahead, for the panel beside the conversation and for the tray."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from deskhand_tools.alarms import store
from deskhand_tools.alarms.alarm import Alarm, AlarmKind
from deskhand_tools.calendar import birthdays
from deskhand_tools.calendar.queries import agenda, caveats
from deskhand_tools.core.workspace import Context
from deskhand_tools.meetings import links
from deskhand_tools.text.phrasing import Phrasing

EARLY = timedelta(minutes=10)
MOST_LOOKED_AT = 20


@dataclass(frozen=True)
class Upcoming:
    """The next events, and the alarms that will ring.

    Attributes:
        caveat: What was not read.
        call: The meeting to join, with its link.
    """

    today: list[agenda.Occurrence]
    tomorrow: list[agenda.Occurrence]
    clashing: frozenset[str]
    alarms: list[Alarm]
    caveat: str = ""
    call: tuple[agenda.Occurrence, links.Link] | None = None

    def next_event(self, now: datetime) -> agenda.Occurrence | None:
        coming = (one for one in (*self.today, *self.tomorrow) if one.begins >= now)
        return next((one for one in coming if not (one.all_day or one.declined)), None)

    def timers(self) -> list[Alarm]:
        return [alarm for alarm in self.alarms if alarm.kind is AlarmKind.TIMER]


def look_ahead(ctx: Context) -> Upcoming:
    first, second, third = (
        agenda.moment_of(ctx, ctx.now.date() + timedelta(days=days)) for days in range(3)
    )
    events = birthdays.added_to(ctx, agenda.between(ctx, first, third), first.date(), third.date())
    today = [one for one in events if one.begins < second]
    tomorrow = [one for one in events if one.begins >= second]
    alarms = [alarm for alarm in store.list_all(ctx) if alarm.rings_at]
    caveat = caveats.summary(caveats.unread(ctx, first, third))
    return Upcoming(
        today, tomorrow, frozenset(agenda.clashing(events)), alarms, caveat, _call(ctx, today)
    )


def _call(
    ctx: Context, events: list[agenda.Occurrence]
) -> tuple[agenda.Occurrence, links.Link] | None:
    """The latest call that is under way or about to be, or else today's next."""
    ahead = [one for one in events if not (one.all_day or one.declined or one.ends <= ctx.now)]
    due = [one for one in ahead if one.begins <= ctx.now + EARLY]
    for event in (*reversed(due), *ahead[len(due) :])[:MOST_LOOKED_AT]:
        if link := links.of_event(ctx, event.ref):
            return event, link
    return None


def soon(moment: datetime, phrasing: Phrasing) -> str:
    """A near time at its shortest: "14:30", "Tomorrow, 07:00"."""
    days = (phrasing.local(moment).date() - phrasing.now.date()).days
    time = phrasing.time(moment)
    return {0: time, 1: f"Tomorrow, {time}"}.get(days) or phrasing.moment(moment)


def ring_time(alarm: Alarm, phrasing: Phrasing) -> str:
    """A timer's countdown, or when anything else rings."""
    if alarm.kind is not AlarmKind.TIMER:
        return soon(alarm.rings_at or alarm.time, phrasing)
    return f"{clock_face(alarm.left(phrasing.now))} left"


def clock_face(left: timedelta) -> str:
    """A duration such as "4:05" or "1:04:05"."""
    minutes, seconds = divmod(round(left.total_seconds()), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
