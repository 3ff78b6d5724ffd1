"""From the user's words to a task's due date, repeat and reminders."""

import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from deskhand_tools import when
from deskhand_tools.calendar import reminders
from deskhand_tools.calendar.changes import leads
from deskhand_tools.calendar.recurrence import month_ends
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.tasks.task import Fields, shifted
from deskhand_tools.when import When

DAY = timedelta(days=1)
NONE = re.compile(
    r"(?i)none|never|off|some ?day|some ?time|any ?time|whenever"
    r"|(no|without|remove|clear)( an?| the)?( due)? (date|deadline|reminder)"
)
ONCE = re.compile(r"(?i)(just |only )?once( only)?|(no|never|do not|don't|stop) repeat(s|ing)?")
DUE = re.compile(r"(?i)^(due|for|to|until|till)\s+")
SHIFT = re.compile(r"(?i)\b(later|earlier|sooner)$|\b(following|previous)\b")
DEADLINE = re.compile(r"(?i)\b(by|before|end of|within)\b")
# A repeat that names no day of its own.
BARE_FREQUENCY = re.compile(r"FREQ=\w+(;(INTERVAL|COUNT|UNTIL)=\w+)*")


def with_due(ctx: Context, fields: Fields, phrase: str) -> Fields:
    """The fields with a new due date. What the phrase does not change stays, such as the hour."""
    phrase = DUE.sub("", phrase.strip())
    if not phrase or NONE.fullmatch(phrase):
        return moved(fields, None, None)
    if ONCE.fullmatch(phrase):
        return replace(fields, repeat=None)
    old = fields.due
    read = None if old and SHIFT.search(phrase) else when.try_read(phrase, ctx.setting)
    if old is not None and (read is None or (read.start is None and not read.repeat)):
        phrase = phrase if read is None else f"{phrase} later"
        end = old if isinstance(old, datetime) else old + DAY
        return moved(fields, when.move(phrase, old, end, ctx.setting)[0], fields.repeat)
    read = read or when.read(phrase, ctx.setting)
    due = _kept(ctx, old, _due(ctx, phrase, read), read, phrase)
    repeat = month_ends.clamped(read.repeat, due) if read.repeat else fields.repeat
    return moved(fields, due, repeat)


def moved(fields: Fields, due: date | None, repeat: str | None) -> Fields:
    """The fields with that due date, and their reminders as far from it as before."""
    if fields.due is None:
        return replace(fields, due=due, repeat=repeat)
    rings = shifted(fields.reminders, fields.due, due) if due else ()
    return replace(fields, due=due, repeat=repeat, reminders=rings)


def with_reminders(ctx: Context, fields: Fields, words: str) -> Fields:
    """The fields with the reminders in "an hour before", "on time", "Friday 9am" or "none"."""
    if not words or NONE.fullmatch(words.strip()):
        return replace(fields, reminders=())
    rings = {at for part in words.split(";") for at in _rings(ctx, fields.due, part.strip())}
    return replace(fields, reminders=tuple(sorted(rings)))


def _rings(ctx: Context, due: date | None, words: str) -> list[datetime]:
    read = None if when.read_relative(words) else when.try_read(words, ctx.setting, when.Lean.ALARM)
    if (
        read
        and read.start
        and not read.repeat
        and (due is None or (read.has_day and read.has_time))
    ):
        return [usual_reminder(ctx, read.start).astimezone(ctx.zone)]
    if due is None:
        raise ToolError("The task has no due date to count from. Give the reminder a time.")
    if words.casefold() in leads.ON_TIME:
        return [usual_reminder(ctx, due)]
    try:
        found = leads.read(ctx, words, due)
    except ToolError:
        raise ToolError(
            'Give the reminder as a time up to when it is due, such as "1 hour before".'
        ) from None
    rings = (reminders.ring_before(due, lead) for lead in found)
    return [at.astimezone(ctx.zone) if at.tzinfo else at.replace(tzinfo=ctx.zone) for at in rings]


def usual_reminder(ctx: Context, due: date) -> datetime:
    """At the time itself or, on a day with none, when working hours start."""
    if isinstance(due, datetime):
        return due
    return datetime.combine(due, ctx.preferences.work_start, ctx.zone)


def _due(ctx: Context, phrase: str, read: When) -> date:
    """A part of a day is that day. A period is its last day if it has begun or is a deadline."""
    start, today = read.start, ctx.now.date()
    if start is None:
        later = ctx.now + (read.length or timedelta())
        return later if read.length and read.length < DAY else later.date()
    if isinstance(start, datetime):
        end = read.end if read.vague and DEADLINE.search(phrase) else None
        return end or (start if read.has_time or not read.vague else start.date())
    if read.end and not read.repeat and (start <= today or DEADLINE.search(phrase)):
        start = max(start, read.end - DAY)
    hour = next(filter(None, reversed(read.hours or ())), None)
    return datetime.combine(start, hour, ctx.zone) if hour and read.has_time else start


def _kept(ctx: Context, old: date | None, new: date, read: When, phrase: str) -> date:
    """The new due date with the old one's day or hour, whichever the phrase leaves out."""
    if old is None:
        return new
    is_bare_repeat = bool(read.repeat and BARE_FREQUENCY.fullmatch(read.repeat))
    names_day = (read.has_day and not is_bare_repeat) or bool(read.repeat and not is_bare_repeat)
    is_from_now = phrase.lower().startswith("in ") or not (read.has_time or read.repeat)
    day = old if old.toordinal() > ctx.now.toordinal() and not (names_day or is_from_now) else new
    clock: time | None = None
    for source in (old, new):
        clock = source.timetz() if isinstance(source, datetime) else clock
    return datetime.combine(day, clock) if clock else date.fromordinal(day.toordinal())
