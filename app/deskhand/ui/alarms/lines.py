"""What the Alarms page lists, section by section. It is gathered on the reading thread."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from deskhand_tools import when
from deskhand_tools.alarms import store
from deskhand_tools.alarms.alarm import Alarm, AlarmKind
from deskhand_tools.calendar import reminders
from deskhand_tools.calendar.rows import Occurrence
from deskhand_tools.core.workspace import Context
from deskhand_tools.text import phrasing

EVENTS = "events"
EVENTS_AHEAD = timedelta(days=7)


@dataclass(frozen=True)
class Line:
    """A row of the page. `figure` is its time of day. An event's reminder has no `alarm`."""

    key: str
    ref: str
    section: str
    title: str
    figure: str
    detail: str
    rings_at: datetime | None
    alarm: Alarm | None = None


def gather(ctx: Context) -> list[Line]:
    """The page's rows. Alarms are in clock order, so that a switch never moves its own row."""
    lines = [_of_alarm(ctx, alarm) for alarm in sorted(store.list_all(ctx), key=_order)]
    rings = reminders.ringing_between(ctx, ctx.now, ctx.now + EVENTS_AHEAD)
    return lines + [_of_event(ctx, at, event) for at, event in rings]


def countdown(left: timedelta) -> str:
    """The time left, such as "in 2 h 5 min": the further off, the coarser."""
    seconds = round(left.total_seconds())
    if seconds < 60:
        return f"in {seconds} s" if seconds > 0 else "now"
    hours, minutes = divmod(-(-seconds // 60), 60)
    if hours >= 48:
        return f"in {round(hours / 24):,} days"
    return " ".join(("in", *(f"{n} {unit}" for n, unit in ((hours, "h"), (minutes, "min")) if n)))


def time_left(until: datetime, now: datetime) -> timedelta:
    """Elapsed time, which a clock change does not alter."""
    return timedelta(seconds=max(0, until.timestamp() - now.timestamp()))


def _order(alarm: Alarm) -> tuple[str, int]:
    if alarm.kind is AlarmKind.TIMER:  # Pausing one must not move its row.
        return "", alarm.id
    by_clock = alarm.kind is AlarmKind.ALARM
    return (alarm.time.time() if by_clock else alarm.time).isoformat(), alarm.id


def _of_alarm(ctx: Context, alarm: Alarm) -> Line:
    say = ctx.phrasing
    if alarm.length:
        today = alarm.time.date() == ctx.now.date()
        end = say.time(alarm.time) if today else say.moment(alarm.time)
        state = "paused" if alarm.paused else f"ends {end}" if alarm.next else "off"
        facts = [phrasing.length(alarm.length) if alarm.label else "", state]
    elif alarm.overdue:
        facts = [f"overdue since {say.day(alarm.time)}"]
    else:
        facts = [when.describe_repeat(alarm.repeat, ctx.zone) if alarm.repeat else ""]
        facts += [("next " if alarm.repeat else "") + say.day(alarm.next) if alarm.next else ""]
    if alarm.zone and alarm.zone.key not in (store.ELAPSED.key, ctx.zone.key):
        place = alarm.zone.key.rpartition("/")[2].replace("_", " ")
        facts.append(f"{say.clock(alarm.time.astimezone(alarm.zone))} in {place}")
    facts += [
        "skipping until then" if alarm.skipping and alarm.next else "",
        f"snoozed until {say.time(alarm.snoozed_until)}" if alarm.snoozed_until else "",
    ]
    detail = " · ".join(filter(None, facts)) or "Once"
    detail, figure = detail[0].upper() + detail[1:], say.time(alarm.time)
    return Line(
        alarm.ref, alarm.ref, alarm.kind, alarm.title, figure, detail, alarm.rings_at, alarm
    )


def _of_event(ctx: Context, at: datetime, event: Occurrence) -> Line:
    detail = " · ".join(filter(None, (ctx.phrasing.span(event.start, event.end), event.location)))
    key = f"{event.ref} {at.timestamp()}"
    return Line(key, event.ref, EVENTS, event.title, ctx.phrasing.time(at), detail, at)
