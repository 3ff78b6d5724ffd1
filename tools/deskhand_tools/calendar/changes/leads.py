"""Reading `remind`: how long before an event's start each of its reminders rings."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from deskhand_tools import when
from deskhand_tools.calendar.recurrence.rule import DAY
from deskhand_tools.calendar.reminders import lead_before
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError

MAX_WORDS = 200
ON_TIME = {"0", "at start", "at the start", "at the time", "on time", "when it starts"}
ON_THE_DAY = {"on the day", "that day", "the same day", "on the same day", "the day of"}
USUAL_LEAD = timedelta(minutes=10)
# Not the comma of "1,5 hours" or of "the day before, at 7pm".
COMMA = re.compile(r"(?i)(?:(?<!\d),|,(?!\d\d?\s*[a-z]))(?!\s*at\s+\d)\s*(?:and\b)?")
AND = re.compile(r"(?i)\s+and\s+(?:again\s+)?")


def read(ctx: Context, words: str, start: date) -> tuple[timedelta, ...]:
    """How long before the start each reminder rings: "a day before and 10 minutes before"."""
    if len(words) > MAX_WORDS:
        raise ToolError(f"Keep remind under {MAX_WORDS} characters.")
    if isinstance(start, datetime):
        start = start.astimezone(ctx.zone) if start.tzinfo else start.replace(tzinfo=ctx.zone)
    pieces = filter(None, map(str.strip, COMMA.split(words)))
    return tuple(lead for piece in pieces for lead in _joined(ctx, piece, start))


def _joined(ctx: Context, words: str, start: date) -> list[timedelta]:
    """The leads in words parted by "and", which may also be inside one: "an hour and a half"."""
    for end in (None, *reversed(list(AND.finditer(words)))):
        lead = _lead(ctx, words[: end.start()] if end else words, start)
        if lead is not None:
            return [lead, *(_joined(ctx, words[end.end() :], start) if end else ())]
    raise ToolError('Give remind as a time before the event, such as "20 minutes".')


def _lead(ctx: Context, words: str, start: date) -> timedelta | None:
    timed = isinstance(start, datetime)
    day = start.date() if isinstance(start, datetime) else start
    relative = when.read_relative(words)
    if relative and relative.subject and when.find(relative.subject, ctx.setting):
        return None  # The words hold a second time, which must not be dropped.
    at = relative.on_day(day, day, ctx.zone) if relative else None
    length = None if at else _length(words, relative, timed)
    if length is not None and (timed or length % DAY):
        return length
    if length is not None or words.casefold() in ON_THE_DAY:  # Nobody wants it at midnight.
        days = length or timedelta()
        at = datetime.combine(day - days, ctx.preferences.work_start, ctx.zone)
    at = at or _moment(ctx, words, day)
    lead = lead_before(start, at) if at else None
    return lead if lead is not None and (lead >= timedelta() if timed else lead > -DAY) else None


def _length(words: str, relative: when.Relative | None, timed: bool) -> timedelta | None:
    if words.casefold() in ON_TIME:
        return timedelta()
    if words.casefold() in ("yes", "true"):
        return USUAL_LEAD if timed else timedelta()
    if words.isdecimal() and len(words) < 6:
        return timedelta(minutes=int(words))
    if relative and relative.offset < timedelta():
        return -relative.offset
    with suppress(when.PhraseError):
        return when.read_length(re.sub(r"(?i)\s+earlier$", "", words))
    return None


def _moment(ctx: Context, words: str, day: date) -> datetime | None:
    """A time of its own, as in "at 8am", which is on the event's day unless it names another."""
    midnight = replace(ctx.setting, now=datetime.combine(day, time(), ctx.zone))
    said = when.try_read(words, ctx.setting)
    said = when.try_read(words, midnight) if said and not said.has_day else said
    if not said or said.repeat or (at := said.start) is None:
        return None
    if isinstance(at, datetime):
        return at.astimezone(ctx.zone)
    return datetime.combine(at, ctx.preferences.work_start, ctx.zone)
