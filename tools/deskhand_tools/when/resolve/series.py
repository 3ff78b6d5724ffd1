"""Work out the RRULE and the first occurrence of a phrase that repeats."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from deskhand_tools.when.parser.grammar import Context
from deskhand_tools.when.parser.parts import Parts
from deskhand_tools.when.resolve.calendar_repeats import on_day, short_month_note, with_named_day
from deskhand_tools.when.resolve.date_ranges import DAY, WEEK, Days, agreed, on
from deskhand_tools.when.resolve.local_time import place
from deskhand_tools.when.resolve.resolving import resolve_once, window
from deskhand_tools.when.rules.clocks import clock_of
from deskhand_tools.when.rules.counts import count_or_hour, settled_clocks
from deskhand_tools.when.rules.day_runs import run_or_day
from deskhand_tools.when.rules.lengths import Length
from deskhand_tools.when.rules.repeats import ALL_DAYS, WEEKEND, Repeat, weekdays_between
from deskhand_tools.when.values import AmbiguityError, Lean, PhraseError, When

_STEPS = {
    "MINUTELY": Length(seconds=60),
    "HOURLY": Length(seconds=3600),
    "DAILY": Length(days=1),
    "WEEKLY": Length(days=7),
    "MONTHLY": Length(months=1),
    "YEARLY": Length(months=12),
}


def resolve(parts: Parts, c: Context) -> When:
    """The one time or series. Several times of day make one series only if a rule can hold them."""
    first, *others = each = resolve_each(parts, c)
    if not others:
        return first
    starts = [when.start for when in each if isinstance(when.start, datetime)]
    pattern, _, count = (first.repeat or "").partition(";COUNT=")
    rules = {re.split(";COUNT|;UNTIL", when.repeat or "")[0] for when in each}
    if (
        not pattern
        or len(rules) > 1
        or "BYSETPOS" in pattern
        or len({s.minute for s in starts}) > 1
    ):
        raise AmbiguityError("it names several times; give one at a time")
    hours = ",".join(map(str, sorted({start.hour for start in starts})))
    repeat = f"{pattern};BYHOUR={hours};BYMINUTE={starts[0].minute}"
    if count:
        repeat += f";COUNT={sum(int(str(when.repeat).rpartition('=')[2]) for when in each)}"
    return replace(first, repeat=repeat)


def resolve_each(parts: Parts, c: Context) -> list[When]:
    """A time or series for each time of day that is named, the soonest first."""
    rings = None if parts.tally else parts.count  # A tally counts days.
    parts = count_or_hour(parts, c)
    if parts.times_a_day and parts.times_a_day != (len(parts.clocks) or bool(parts.clock)):
        raise AmbiguityError(f"it does not name {parts.times_a_day} times of day")
    if not parts.clocks:
        return [_resolve(parts, c)]
    if parts.clock or parts.end_clock:
        raise PhraseError("it names two times")
    alone = _resolve(replace(parts, clock=parts.clocks[0]), c).start
    if not isinstance(alone, datetime):
        raise PhraseError("it names several times on several days; say how often to repeat")
    clocks = settled_clocks(parts.clocks, clock_of(alone).offset)
    each = [_resolve(replace(parts, clock=clock), c) for clock in clocks]
    each.sort(key=lambda when: str(when.start))
    return _sharing(each, rings) if rings else each


def _sharing(each: list[When], count: int) -> list[When]:
    """Deal "10 times" out among the series, which take turns."""
    shares = (len(range(at, count, len(each))) for at in range(len(each)))
    return [
        replace(when, repeat=f"{(when.repeat or '').partition(';COUNT=')[0]};COUNT={share}")
        for when, share in zip(each, shares, strict=True)
        if share
    ]


def _resolve(parts: Parts, c: Context) -> When:
    parts = run_or_day(_with_implied_repeat(parts, c), is_point=c.rings)
    if c.rings and parts.run and parts.starting and not parts.repeats:
        raise PhraseError("it does not say how often to repeat")
    return _series(parts, c) if parts.repeats else resolve_once(parts, c)


def _with_implied_repeat(parts: Parts, c: Context) -> Parts:
    """Read weekdays as a repeat where nothing else makes sense: an alarm "Mon-Fri at 7"."""
    bounded = parts.run or parts.count or parts.end_days or parts.starting
    if parts.weekdays and (bounded or parts.days or c.rings):
        return replace(parts, plural=True)
    first = parts.days[0].weekday if len(parts.days) == 1 else None
    last = parts.end_days.weekday if parts.end_days else None
    if first is None or last is None or not (parts.repeats or (c.rings and parts.clock)):
        return parts
    return replace(
        parts, days=(), end_days=None, weekdays=weekdays_between(first, last), plural=True
    )


def _series(parts: Parts, c: Context) -> When:
    c = replace(c, lean=Lean.EVENT) if c.back else c
    parts = with_named_day(parts, c)
    repeat, days = _pattern(parts, c)
    _check(parts, repeat, days, c)
    step = _STEPS[repeat.frequency]
    origin = (parts.starting or days or on(c.today)).pick(c.today).first
    if not parts.starting and days and days.size != "day":
        origin = max(origin, c.today)
    # "Every year for 3 days" says how long each time lasts.
    each_run = parts.run if parts.run and parts.run.delta < step.delta else None
    single = replace(
        Parts(clock=parts.clock, end_clock=parts.end_clock, day_part=parts.day_part),
        after=parts.after,
        before=parts.before,
        zone=parts.zone,
        end_zone=parts.end_zone,
        all_day=parts.all_day,
        same_time=parts.same_time,
        length=parts.length,
        run=each_run,
    )
    if parts.starting or (days and days.size == "day"):
        repeat = on_day(repeat, origin)
    if step.seconds:
        return _within_days(parts, repeat, days, c)
    first = _first(repeat, single, origin, bool(days or parts.starting), c)
    bounds = replace(parts, run=None) if each_run else parts
    late = DAY if (window(single, c.lean)[0] or timedelta()) >= DAY else timedelta()
    if first.start and not late:
        repeat = on_day(repeat, first.start)
    ending = _ending(bounds, repeat, days, first, c, late)
    note = " ".join(filter(None, (first.note, short_month_note(repeat))))
    rule = f"{_day_later(repeat) if late else repeat}{ending}"
    return replace(first, repeat=rule, has_day=True, note=note)


def _check(parts: Parts, repeat: Repeat, days: Days | None, c: Context) -> None:
    if days and not (parts.endless or parts.onwards):
        is_monthly = repeat.frequency == "MONTHLY"
        if (days.monthday and repeat.weekdays) or (
            days.on_both and (is_monthly or repeat.weekdays)
        ):
            raise AmbiguityError(
                'it could start on that day or keep to it; for a start, say "from"'
            )
    if len(repeat.weekdays) == 1 and parts.end_days and parts.end_days.weekday is not None:
        raise AmbiguityError("it could end each time or the whole series; give a length or a date")
    if repeat.positions and repeat.weekdays == WEEKEND:
        raise AmbiguityError("it does not say which day of that weekend")
    if days and days.size == "dates" and len(repeat.weekdays) == 1:
        first_day, after = days.pick(c.today)
        if after - first_day <= WEEK:  # The 7 of "every Tuesday 7 until 10 Nov" is an hour.
            raise AmbiguityError('it would happen only once; put "at" before an hour')


def _day_later(repeat: Repeat) -> Repeat:
    """What happens "every Friday night at 1" happens on Saturdays."""
    if repeat.positions or any(not (0 < day < 28 or day == -1) for day in repeat.monthdays):
        raise PhraseError("its time falls on the next day; name that day")
    if repeat.month and -1 in repeat.monthdays:
        repeat = replace(repeat, month=repeat.month % 12 + 1)
    return replace(
        repeat,
        weekdays=tuple(sorted((day + 1) % 7 for day in repeat.weekdays)),
        monthdays=tuple(max(day, 0) + 1 for day in repeat.monthdays),
    )


def _pattern(parts: Parts, c: Context) -> tuple[Repeat, Days | None]:
    """The repeat with the days that refine it, and the days that only place it."""
    repeat = parts.repeat or Repeat("DAILY")
    weekdays, placing = parts.weekdays, []
    for days in parts.days:
        if days.weekday is not None and repeat.frequency == "WEEKLY" and not repeat.weekdays:
            weekdays = tuple(sorted({*(weekdays or ()), days.weekday}))
        elif days.monthday and repeat == Repeat("MONTHLY", repeat.interval):
            repeat = replace(repeat, monthdays=(days.monthday,))
        else:
            placing.append(days)
    if weekdays and repeat.weekdays and weekdays != repeat.weekdays:
        raise PhraseError("it names two sets of days")
    if parts.excepted:
        weekdays = tuple(
            day for day in weekdays or repeat.weekdays or ALL_DAYS if day not in parts.excepted
        )
        if not weekdays:
            raise PhraseError("it leaves no day")
    if weekdays:
        if repeat.frequency in ("MONTHLY", "YEARLY"):
            raise PhraseError("it does not say which of those days in the month")
        repeat = replace(repeat, weekdays=weekdays)
        if repeat.frequency == "DAILY" and repeat.interval == 1:
            repeat = replace(repeat, frequency="WEEKLY")
    return repeat, agreed(placing, c.today, back=False)


def _first(repeat: Repeat, single: Parts, origin: date, placed: bool, c: Context) -> When:
    """The first occurrence from `origin` that is still to come."""
    from dateutil.rrule import rrulestr

    if repeat.month and repeat.monthdays:
        date(2000, repeat.month, abs(repeat.monthdays[0]))  # Refuses 30 February at once.
    if single.clock:  # Am or pm must not depend on how late it is today.
        offset = window(single, c.lean)[0] or timedelta()
        single = replace(single, clock=replace(single.clock, offset=offset, open=False))
    named = repeat.weekdays or repeat.monthdays
    # The interval counts from the first occurrence; with no day named, that may be any day.
    search = replace(repeat, interval=1) if named or placed else Repeat("DAILY")
    may_be_past = placed and not c.rings
    origin = origin if may_be_past or not named else max(origin, c.today)
    plain = replace(c, lean=Lean.EVENT)
    if c.rings and not named and placed:
        search = repeat
    for moment in rrulestr(str(search), dtstart=datetime.combine(origin, time())):
        if moment.date() < c.today - DAY and not may_be_past:
            continue
        when = _occurrence(single, moment.date(), plain)
        if (may_be_past and origin != c.today) or _is_to_come(when, c):
            return when
    raise PhraseError("the calendar has no such day")


def _occurrence(single: Parts, day: date, c: Context) -> When:
    """The occurrence on a day. A skipped time is kept as said, since the later ones copy it."""
    single = replace(single, days=(on(day),))
    low, high = window(single, c.lean)
    if not (single.clock and low is not None and single.clock.fold is None):
        return resolve_once(single, c)
    said = datetime.combine(day, time(), single.zone or c.setting.now.tzinfo) + low
    if place(day, low, said.tzinfo).time() == said.time():
        return resolve_once(single, c)
    if high and not single.end_zone:
        single = replace(single, end_clock=None, length=Length(seconds=(high - low).seconds))
    return replace(resolve_once(single, c), start=said)


def _is_to_come(when: When, c: Context) -> bool:
    edge = when.end if when.vague and not c.rings else when.start
    if isinstance(edge, datetime):
        return edge.timestamp() - c.setting.now.timestamp() > (0 if c.rings else -60)
    return edge is not None and edge >= c.today


def _within_days(parts: Parts, repeat: Repeat, days: Days | None, c: Context) -> When:
    """Every so many minutes or hours: from the time named, or else one step from now."""
    if (parts.day_part and not parts.clock) or parts.after or parts.before or repeat.weekdays:
        raise PhraseError("a repeat within the day cannot be limited to some hours or days")
    if parts.clock and parts.clock.like_range and not parts.end_clock:
        raise PhraseError('it could be a time or a range; for a range, say "from"')
    start = parts.starting or days
    if parts.clock:
        named = (start,) if start else ()
        first = resolve_once(
            Parts(named, parts.clock, parts.day_part, zone=parts.zone, loose=True), c
        ).start
    elif start and start.pick(c.today).first > c.today:
        raise PhraseError("it does not say at what time to start")
    else:
        step = Length(seconds=_STEPS[repeat.frequency].seconds * repeat.interval)
        first = step.after(c.setting.now)
    assert isinstance(first, datetime)
    when = When(first, has_day=True, has_time=True, zone=parts.zone)
    if parts.length:
        last = parts.length.after(first if parts.clock else c.setting.now)
    elif parts.end_clock:
        ending = Parts(end_clock=parts.end_clock, end_days=parts.end_days, end_part=parts.end_part)
        from_first = replace(c, setting=replace(c.setting, now=first))
        end = resolve_once(ending, from_first).end
        assert isinstance(end, datetime)
        last = end
    else:
        bounds = replace(parts, end_days=parts.end_days or (None if parts.run else days))
        return replace(when, repeat=f"{repeat}{_ending(bounds, repeat, None, when, c)}")
    if last < first or parts.count:
        raise PhraseError("its end does not fit its start")
    return replace(when, repeat=f"{repeat};UNTIL={last.astimezone(UTC):%Y%m%dT%H%M%SZ}")


def _ending(
    parts: Parts,
    repeat: Repeat,
    days: Days | None,
    first: When,
    c: Context,
    late: timedelta = timedelta(),
) -> str:
    """The COUNT or UNTIL field, if any. `late` is a day if the times fall after midnight."""
    assert first.start is not None
    day = (first.start.date() if isinstance(first.start, datetime) else first.start) - late
    if sum(map(bool, (parts.count, parts.run, parts.end_days))) > 1:
        raise PhraseError("it names two ends")
    count = parts.count or (parts.run and _count(repeat, parts.run))
    if count:
        return f";COUNT={count}"
    if parts.run:
        last = parts.run.after(day) - DAY
    elif parts.end_days:
        last = parts.end_days.pick(day).last
    elif days and days.size != "day" and not (parts.onwards or parts.endless):
        last = days.pick(c.today).last
    else:
        return ""
    if last < day:
        raise PhraseError("it ends before it starts")
    if not isinstance(first.start, datetime):
        return f";UNTIL={last:%Y%m%d}"
    until = place(last + late, DAY, first.start.tzinfo).astimezone(UTC) - timedelta(seconds=1)
    return f";UNTIL={until:%Y%m%dT%H%M%SZ}"


def _count(repeat: Repeat, run: Length) -> int | None:
    """How many occurrences fill a run, where that is a whole number of the repeat's steps."""
    step = _STEPS[repeat.frequency]
    if repeat.frequency == "WEEKLY" or (repeat.frequency == "DAILY" and not repeat.weekdays):
        steps, rest = divmod(run.days, step.days * repeat.interval)
        return None if rest or run.months else steps * max(1, len(repeat.weekdays))
    simple = len(repeat.positions + repeat.monthdays) <= 1 and max((0, *repeat.positions)) < 5
    if step.months and simple:
        steps, rest = divmod(run.months, step.months * repeat.interval)
        return None if rest or run.days else steps
    return None
