"""From the user's phrase to the moment at which something rings."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from deskhand_tools import when
from deskhand_tools.alarms import schedule, store
from deskhand_tools.alarms.alarm import AlarmKind
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError
from deskhand_tools.when import Lean, PhraseError, When

WAKING = re.compile(r"\b(a?wak(e|en|ing|eup)|rise|out of bed|(get|getting|be)( me)? up)\b", re.I)
DAY = timedelta(days=1)
LONGEST_RUN = 14 * DAY


@dataclass(frozen=True)
class Timing:
    at: datetime
    repeat: str | None = None
    zone: ZoneInfo | None = None
    note: str = ""


def lean_for(label: str, kind: AlarmKind) -> Lean:
    if WAKING.search(label):
        return Lean.WAKE
    return Lean.REMINDER if kind is AlarmKind.REMINDER else Lean.ALARM


def length_in(phrase: str, stopwatch: bool = False) -> timedelta | None:
    """The length that the phrase is, if any. "6:30" is one only on a stopwatch or after "in"."""
    if ":" in phrase and not (stopwatch or phrase.lower().startswith("in ")):
        return None
    try:
        return when.read_length(phrase)
    except PhraseError:
        return None


def resolve(ctx: Context, phrase: str, kind: AlarmKind, label: str) -> Timing:
    """The one time that the phrase names."""
    first, *others = resolve_each(ctx, phrase, kind, label)
    if others:
        raise QuestionError(f"One {kind} has one time of day. Which should it be?", "when")
    return first


def resolve_each(ctx: Context, phrase: str, kind: AlarmKind, label: str) -> list[Timing]:
    """A timing for each time of day named, so that each can be moved or cancelled by itself."""
    if not phrase:
        raise QuestionError(f"When should the {kind} ring?", "when")
    if (length := length_in(phrase)) and length < DAY:
        return [Timing(store.end_of(ctx, length), zone=store.ELAPSED)]
    lean = lean_for(label, kind)
    return [_timing(ctx, read, kind) for read in when.read_each(phrase, ctx.setting, lean)]


def _timing(ctx: Context, read: When, kind: AlarmKind) -> Timing:
    """When to ring. An alarm needs a clock time; a reminder can do with a day or part of one."""
    if read.start is None:
        if read.length is None:
            raise _what_time(kind)
        read = replace(read, start=(ctx.now + read.length).date(), length=None)
    if isinstance(read.start, datetime) and (read.has_time or not (read.vague and _spans(read))):
        return Timing(read.start, read.repeat, read.zone, read.note)
    return _chosen(ctx, read, kind)


def _spans(read: When) -> bool:
    """Whether it gives a stretch to choose from, as "in the morning" does and "around 7" not."""
    return bool(read.end or read.hours or read.repeat)


def _chosen(ctx: Context, read: When, kind: AlarmKind) -> Timing:
    assert read.start is not None
    first, last = read.hours or (None, None)
    if kind is AlarmKind.ALARM:
        return _each_day(ctx, read)
    if last and not first:  # "Before five" does not say how long before.
        raise _what_time(kind)
    at = read.start
    if not isinstance(at, datetime):
        at = datetime.combine(at, first or ctx.preferences.work_start, read.zone or ctx.zone)
    at = first_ahead(ctx, at, read.repeat)
    if at <= ctx.now:
        raise _what_time(kind)
    note = "" if first else f"No exact time was given, so it rings at {ctx.phrasing.time(at)}."
    return Timing(at, read.repeat, read.zone, f"{note} {read.note}".strip())


def _each_day(ctx: Context, read: When) -> Timing:
    """The daily repeat that "Monday to Thursday at six" means."""
    first, last = read.hours or (None, None)
    start, end = read.start, read.end
    days = isinstance(start, date) and not isinstance(start, datetime) and not read.repeat
    if not (days and start and end and first and not last and end - start <= LONGEST_RUN):
        raise _what_time(AlarmKind.ALARM)
    at = datetime.combine(start, first, read.zone or ctx.zone)
    return Timing(at, f"FREQ=DAILY;UNTIL={end - DAY:%Y%m%d}T235959", read.zone)


def first_ahead(ctx: Context, at: datetime, repeat: str | None) -> datetime:
    """The start itself or, for a repeat that would begin in the past, its next turn."""
    zone = at.tzinfo if isinstance(at.tzinfo, ZoneInfo) else ctx.zone
    if not repeat or at.astimezone(UTC) > ctx.now:
        return at
    endless = re.sub(r";COUNT=\d+", "", repeat)
    turn = next(schedule.checked(at.replace(tzinfo=None), zone, endless).after(ctx.now), None)
    return turn.replace(tzinfo=zone) if turn else at


def _what_time(kind: AlarmKind) -> QuestionError:
    return QuestionError(f"At what time should the {kind} ring?", "when")
