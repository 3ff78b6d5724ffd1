"""Giving an alarm a new time from a phrase, keeping whatever the phrase does not change."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from deskhand_tools import when
from deskhand_tools.alarms import finding, ring_times, store
from deskhand_tools.alarms.alarm import Alarm, AlarmKind
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.recurrence import month_ends, rule
from deskhand_tools.core.result import Card, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError

MORE = re.compile(
    r"^(by\b|\+)|\b(add|additional|another|extend|extra|longer|later|more|plus)\b", re.I
)
LESS = re.compile(
    r"^-|\b(earlier|fewer|less|minus|off|reduce|shorten|shorter|subtract|take)\b", re.I
)
ONCE = re.compile(r"(just |only )?once( only)?|(no|never|do not|don't|stop) repeat(s|ing)?", re.I)
DAY_PARTS = ("BYDAY", "BYMONTHDAY", "BYMONTH", "BYSETPOS", "BYYEARDAY", "BYWEEKNO")


def move(ctx: Context, alarm: Alarm, phrase: str, day: finding.Window | None = None) -> Result:
    """Give an alarm a new time. With `day`, one that rings on several moves on that day alone."""
    if alarm.kind is AlarmKind.TIMER and (bare := re.fullmatch(r"(?:to )?(\d+)", phrase)):
        phrase = f"{bare[1]} minutes"  # Nobody moves a timer to "20" o'clock.
    if alarm.kind is AlarmKind.TIMER and (amount := amount_in(phrase, stopwatch=True)):
        return _retimed(ctx, alarm, phrase, amount)
    if ONCE.fullmatch(phrase):
        return store.reschedule(ctx, alarm.id, alarm.time, None, alarm.zone)
    read = when.try_read(phrase, ctx.setting, ring_times.lean_for(alarm.label, alarm.kind))
    if read and read.repeat:
        return _repeated(ctx, alarm, phrase, read)
    rings = finding.rings_within(ctx, alarm, day) if day else []
    old = rings[0] if rings else alarm.time
    new = _moved(ctx, alarm, phrase, old, read)
    if _is_frequent(alarm) and (rings or (read and read.has_day)):
        same_day = finding.rings_within(ctx, alarm, _day_of(ctx, new))
        return one_ring(ctx, alarm, (rings or same_day or [old])[0], new)
    on_clock = read and alarm.zone is store.ELAPSED  # A mere shift keeps to elapsed time.
    zone = (read and read.zone) or (None if on_clock else alarm.zone)
    days = (new.astimezone(ctx.zone).date() - old.date()).days
    repeat = _followed(alarm.repeat, days)
    if repeat and days:
        repeat = month_ends.clamped(repeat, new.astimezone(zone or ctx.zone))
    return store.reschedule(ctx, alarm.id, new, repeat, zone)


def one_ring(ctx: Context, alarm: Alarm, old: datetime, new: datetime) -> Result:
    """Move one ring of a repeat: it is skipped, and a single alarm takes its place."""
    single = store.create(ctx, alarm.kind, new, alarm.label).card
    skipped = store.skip(ctx, alarm.id, (old, old + timedelta(seconds=1))).card
    headline = f"{alarm.kind.capitalize()} changed for that day only"
    return Result(Card(headline, single.items + skipped.items))


def amount_in(phrase: str, stopwatch: bool = False) -> timedelta | None:
    """The length in "another five minutes" or "take off a minute"."""
    return ring_times.length_in(" ".join(LESS.sub(" ", MORE.sub(" ", phrase)).split()), stopwatch)


def _retimed(ctx: Context, timer: Alarm, phrase: str, amount: timedelta) -> Result:
    if LESS.search(phrase):
        return store.extend_timer(ctx, timer.id, -amount)
    if MORE.search(phrase):
        return store.extend_timer(ctx, timer.id, amount)
    return store.restart_timer(ctx, timer.id, amount)


def _moved(
    ctx: Context, alarm: Alarm, phrase: str, old: datetime, read: when.When | None
) -> datetime:
    if read and read.start is None:
        raise QuestionError(f"Should it ring {phrase} earlier or later?", "when")
    new = agenda.moment_of(ctx, when.move(phrase, old, old, ctx.setting)[0])
    is_vague = read and read.vague and not read.has_day and alarm.kind is AlarmKind.ALARM
    if is_vague and not _is_other_half(ctx, old, new):
        return ring_times.resolve(ctx, phrase, alarm.kind, alarm.label).at
    if new <= ctx.now and not alarm.repeat and read and not read.has_day:
        daily = new.replace(year=ctx.now.year, month=ctx.now.month, day=ctx.now.day)
        return ring_times.first_ahead(ctx, daily, "FREQ=DAILY")
    return new


def _is_other_half(ctx: Context, old: datetime, new: datetime) -> bool:
    """Whether only am and pm differ, as after "no, pm"."""
    old, new = old.astimezone(ctx.zone), new.astimezone(ctx.zone)
    return abs(old.hour - new.hour) == 12 and old.minute == new.minute


def _repeated(ctx: Context, alarm: Alarm, phrase: str, read: when.When) -> Result:
    if isinstance(read.start, datetime):
        if read.has_time or not read.vague:
            new = ring_times.resolve(ctx, phrase, alarm.kind, alarm.label)
            return store.reschedule(ctx, alarm.id, new.at, new.repeat, new.zone)
        read = replace(read, start=read.start.date())
    at = datetime.combine(read.start or ctx.now, alarm.time.time(), ctx.zone)
    return store.reschedule(
        ctx, alarm.id, ring_times.first_ahead(ctx, at, read.repeat), read.repeat
    )


def _is_frequent(alarm: Alarm) -> bool:
    parts = rule.parts_of(alarm.repeat or "")
    return parts.get("FREQ") == "DAILY" or "," in parts.get("BYDAY", "")


def _followed(repeat: str | None, days: int) -> str | None:
    """The rule for a series whose start has moved by so many days."""
    parts = rule.parts_of(repeat or "")
    for name in ("BYHOUR", "BYMINUTE"):
        if "," not in parts.get(name, ","):  # A single time is the start's to give.
            del parts[name]
    if days and parts.get("FREQ") in ("MONTHLY", "YEARLY"):
        parts = {name: value for name, value in parts.items() if name not in DAY_PARTS}
    elif days and "BYDAY" in parts:
        places = (rule.DAY_NAMES.index(day[-2:]) + days for day in parts["BYDAY"].split(","))
        parts["BYDAY"] = ",".join(rule.DAY_NAMES[place % 7] for place in places)
    return rule.joined(parts) or None


def _day_of(ctx: Context, moment: datetime) -> finding.Window:
    start = agenda.moment_of(ctx, moment.astimezone(ctx.zone).date())
    return start, start + ring_times.DAY
