"""Work out the one time or period that a phrase's parts describe."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta, tzinfo

from deskhand_tools.when.parser.grammar import Context
from deskhand_tools.when.parser.parts import Parts
from deskhand_tools.when.resolve.date_ranges import DAY, DateRange, Days, agreed, on, one_day
from deskhand_tools.when.resolve.local_time import (
    clock_change,
    likely,
    likely_range,
    place,
    time_of,
)
from deskhand_tools.when.rules.clocks import HALF_DAY, HOUR, MORNING, SMALL_HOURS, Clock, clock_of
from deskhand_tools.when.rules.lengths import Length
from deskhand_tools.when.values import AmbiguityError, Lean, PhraseError, When

Window = tuple[timedelta | None, timedelta | None]
_LONGEST_DAY = 18 * HOUR
_BACKWARDS = "it ends before it starts"


def resolve_once(parts: Parts, c: Context) -> When:
    _check(parts)
    days = named_days(parts, c)
    # "Sunday, same time" means the time of something else, which is not known here.
    is_borrowed = parts.same_time == "same" and days and days.weekday is not None
    if parts.same_time and not (parts.clock or is_borrowed):
        parts = replace(parts, clock=Clock(clock_of(c.setting.now).offset))
    length = stated_length(parts)
    when = _shape(parts, days, c)
    if length and when.start and not when.vague:
        when = replace(when, end=_end_after(length, when))
    return replace(
        when,
        length=length.delta if length else when.length,
        has_day=bool(days or parts.end_days),
        has_time=bool(parts.clock or parts.end_clock) and not parts.loose,
        vague=when.vague or parts.loose or (parts.onwards and bool(days or not parts.clock)),
        zone=parts.zone,
        has_end=bool(parts.end_clock or parts.end_part) and not parts.loose,
    )


def named_days(parts: Parts, c: Context) -> Days | None:
    return agreed(filter(None, (*parts.days, parts.starting)), c.today, c.back)


def stated_length(parts: Parts) -> Length | None:
    if parts.length and parts.run:
        raise PhraseError("it names two lengths")
    return parts.length or parts.run


def _check(parts: Parts) -> None:
    if parts.weekdays:
        raise PhraseError('it names several days; for a repeat, say "every"')
    if parts.count or parts.excepted:
        raise PhraseError("it does not say how often to repeat")
    if parts.all_day and (parts.clock or parts.day_part or parts.length or parts.end_clock):
        raise PhraseError("it names a time as well as all day")
    if parts.end_clock and parts.end_days and parts.end_days.size != "day":
        raise PhraseError("it does not say on which day it ends")
    if parts.clock and (parts.after or parts.before):
        raise PhraseError("it names two times")
    clock, part = parts.clock, parts.day_part
    if clock and clock.open and parts.end_days and not (parts.days or parts.starting or part):
        raise AmbiguityError("it does not say whether it starts am or pm")
    if clock == Clock(timedelta(), open=True) and part == MORNING and not parts.end_clock:
        raise AmbiguityError("12 in the morning could be noon or midnight")


def _shape(parts: Parts, days: Days | None, c: Context) -> When:
    several = (days and days.size != "day") or (days and parts.end_days and not parts.end_clock)
    if days and several and not parts.end_part:
        return _period(parts, days, c)
    if parts.clock:
        return _timed(parts, parts.clock, days, c)
    if parts.end_days or parts.end_clock:
        return _up_to(parts, days, c)
    if any(edge is not None for edge in window(parts, c.lean)):
        return _part_of_day(parts, days, c)
    if days:
        return When(days.pick(c.today, c.back).first)
    if parts.all_day:
        return When(length=DAY) if not parts.run else When()
    if parts.onwards:
        return When(c.setting.now)
    if not stated_length(parts):
        raise PhraseError("it names no day or time")
    return When()


def _end_after(length: Length, when: When) -> date | datetime | None:
    if when.start is None or (length.seconds and not isinstance(when.start, datetime)):
        return None
    end = length.after(when.start)
    if when.end is not None and when.end != end:
        raise PhraseError("its end and its length disagree")
    return end


def window(parts: Parts, lean: Lean) -> Window:
    """The hours of each day that the parts allow."""
    part = parts.day_part
    if parts.clock and parts.end_clock:
        return likely_range(parts.clock, parts.end_clock, part, lean)
    if parts.clock:
        return likely(parts.clock, part, lean), None
    if parts.after and parts.before:
        return likely_range(parts.after, parts.before, part, lean)
    low, high = (part.start, part.end) if part else (None, None)
    if parts.after:
        low = likely(parts.after, part, lean)
    if part and low and parts.end_clock and not parts.before:  # "Saturday morning until 2".
        high = parts.end_clock.reading_from(low + timedelta(seconds=1))
        high -= DAY if high - low > _LONGEST_DAY else timedelta()
    elif before := parts.before or parts.end_clock:
        high = likely(before, part, lean)
    if low is not None and high is not None and low >= high:
        raise PhraseError(_BACKWARDS)
    return low, high


def hours_of(limits: Window) -> tuple[time | None, time | None] | None:
    low, high = limits
    if low is None and high is None:
        return None
    return (
        None if low is None else time_of(low),
        None if high is None or high == DAY else time_of(high),
    )


def day_range(days: Days, end: Days | None, c: Context) -> DateRange:
    """From the first of `days` to the last of `end`."""
    first = days.pick(c.today, c.back)
    if end is None:
        return first
    if end.pinned and not days.pinned:
        latest = days.pick(end.pick(c.today).last, back=True)
        first = first if days.weekday is not None and first <= latest else latest
    elif days.weekday is None:
        begun = days.pick(c.today, back=True)
        first = begun if end.pick(begun.first).after > c.today else first
    same_weekday = end.weekday is not None and end.weekday == days.weekday
    last = end.pick(first.after if same_weekday else first.first)
    if last.after <= first.first:
        raise PhraseError(_BACKWARDS)
    return DateRange(first.first, last.after)


def _period(parts: Parts, days: Days, c: Context) -> When:
    if parts.clock and days.size in ("month", "year"):
        raise PhraseError("it names a time but not its day")
    stretch = day_range(days, parts.end_days, c)
    hours = hours_of(window(parts, c.lean))
    only_starts = parts.starting or (parts.endless and parts.run)
    if parts.onwards or (only_starts and not parts.end_days):
        return When(stretch.first, vague=not parts.run, hours=hours)
    exact = (bool(parts.end_days) and days.size == "day") or days.size == "dates" or parts.all_day
    is_timed = parts.clock and (parts.end_clock or parts.length or days.size == "dates")
    each_day = bool(exact and is_timed)
    return When(*stretch, vague=bool(hours) or not exact, hours=hours, each_day=each_day)


def _zone(parts: Parts, clock: Clock | None, c: Context) -> tzinfo | None:
    exact = clock and clock.fold is not None
    return parts.zone if parts.zone and not exact else c.setting.now.tzinfo


def _timed(parts: Parts, clock: Clock, days: Days | None, c: Context) -> When:
    zone = _zone(parts, clock, c)
    # Across the date line, the end's day can come before the start's.
    own = replace(parts, end_days=None, end_clock=None) if parts.end_zone else parts
    day, offset, fold = _start(own, clock, days, c)
    start = place(day, offset, zone, fold)
    note = clock_change(day, offset, start) if clock.fold is None else ""
    if c.rings and not parts.loose and start.timestamp() <= c.setting.now.timestamp():
        raise PhraseError("that time has passed")
    if parts.end_zone:
        there = start.astimezone(parts.end_zone)
        end = _end(replace(parts, zone=parts.end_zone), there.date(), clock_of(there).offset, c)
    else:
        end = _end(parts, day, offset, c)
    if end and end.timestamp() <= start.timestamp():
        raise PhraseError(_BACKWARDS)
    shown = parts.zone or zone
    return When(start.astimezone(shown), end and end.astimezone(shown), note=note)


def _start(
    parts: Parts, clock: Clock, days: Days | None, c: Context
) -> tuple[date, timedelta, int]:
    """The day, time and fold of a start: the first candidate on the right side of now."""
    zone, now = _zone(parts, clock, c), c.setting.now.timestamp()
    offsets = _readings(parts, clock, days, c)
    if days is None:
        today = c.setting.now.astimezone(zone).date()
        dates = (
            [today, today - DAY, today - 2 * DAY] if c.back else [today - DAY, today, today + DAY]
        )
    else:
        dates = [day_range(days, parts.end_days, c).first]
        if not c.back and not parts.end_days and (days.weekday is not None or c.rings):
            dates.append(days.pick(dates[0] + DAY).first)
    folds = (0, 1) if clock.fold is None else (clock.fold,)
    candidates = [(day, offset, fold) for day in dates for offset in offsets for fold in folds]
    for day, offset, fold in candidates:
        ahead = place(day, offset, zone, fold).timestamp() - now
        # For an event, the minute that is running still counts as now.
        if ahead <= 0 if c.back else ahead > (0 if c.rings else -60):
            return day, offset, fold
    return candidates[0]


def _readings(parts: Parts, clock: Clock, days: Days | None, c: Context) -> list[timedelta]:
    """The times of day to try, in order."""
    if parts.end_clock and not parts.end_days:
        return [likely_range(clock, parts.end_clock, parts.day_part, c.lean)[0]]
    usual = likely(clock, parts.day_part, c.lean)
    if not clock.open or parts.day_part or c.back:
        return [usual]
    if c.lean is Lean.WAKE and usual < HALF_DAY:
        return [usual]
    today = days is not None and days.pinned and days.pick(c.today).first == c.today
    if c.rings and (today or days is None):
        return [*clock.readings, clock.offset + DAY] if today else list(clock.readings)
    return [usual, usual + HALF_DAY] if today and usual < 11 * HOUR else [usual]


def _end(parts: Parts, day: date, offset: timedelta, c: Context) -> datetime | None:
    zone, clock = _zone(parts, parts.end_clock, c), parts.end_clock
    if parts.end_days is None:
        if clock is None:
            return None
        if parts.end_part:
            clock = Clock(likely(clock, parts.end_part, c.lean))
        return place(day, clock.reading_from(offset + timedelta(seconds=1)), zone)
    last = parts.end_days.pick(day).last
    if clock is None:
        return place(last, parts.end_part.end if parts.end_part else DAY, zone)
    end = likely(clock, parts.end_part, c.lean)
    if last == day and end <= offset:
        if clock.open:
            end = clock.readings[-1]
        elif parts.end_days.weekday is not None:
            last += 7 * DAY
    return place(last, end, zone, clock.fold or 0)


def _up_to(parts: Parts, days: Days | None, c: Context) -> When:
    """An end without a starting time: "until 5", "through Friday", "tomorrow until noon"."""
    now = c.setting.now
    if days and not parts.end_days:
        return _part_of_day(parts, days, c)
    if days:
        start = Clock(parts.day_part.start if parts.day_part else timedelta())
        return replace(_timed(replace(parts, loose=True), start, days, c), vague=True)
    if parts.end_days and not parts.end_clock and not parts.end_part:
        hours = hours_of(window(parts, c.lean))
        if c.back:
            return When(None, parts.end_days.pick(c.today, back=True).after, vague=True)
        stretch = day_range(on(c.today), parts.end_days, c)
        return When(*stretch, vague=parts.open_start or bool(hours), hours=hours)
    here = now.astimezone(parts.zone or now.tzinfo)
    ending = replace(parts, end_part=parts.end_part or parts.day_part)
    end = _end(ending, here.date(), clock_of(here).offset, c)
    if end is None or end.timestamp() <= now.timestamp():
        raise PhraseError("that time has passed")
    return When(here, end)


def _part_of_day(parts: Parts, days: Days | None, c: Context) -> When:
    zone = _zone(parts, None, c)
    low, high = limits = window(parts, c.lean)
    low = low or timedelta()
    if high is None:
        high = DAY if low < DAY else SMALL_HOURS.end  # "After midnight".
    day = (days.pick(c.today, c.back) if days else one_day(c.today)).first
    if not c.back and place(day, high, zone) <= c.setting.now:
        day = days.pick(day + DAY).first if days else day + DAY
    elif c.back and not days and place(day, low, zone) > c.setting.now:
        day -= DAY
    bounded = parts.after or parts.before or parts.end_clock
    hours = hours_of(limits) if bounded else None
    start, end = place(day, low, zone), place(day, high, zone)
    return When(_still_ahead(start, end, c) if c.rings else start, end, vague=True, hours=hours)


def _still_ahead(start: datetime, end: datetime, c: Context) -> datetime:
    """The start, or the next full hour if it has passed: "tonight" at 21:13 starts at 22:00."""
    now = c.setting.now
    if start > now:
        return start
    if end <= now:
        raise PhraseError("that time has passed")
    return min(end, Length(seconds=3600).after(now.replace(minute=0, second=0, microsecond=0)))
