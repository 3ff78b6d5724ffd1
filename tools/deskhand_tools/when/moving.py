"""Give an existing item a new time, keeping whatever the phrase does not change."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta

from deskhand_tools.when.parser.grammar import Context, Parser
from deskhand_tools.when.parser.parts import Parts
from deskhand_tools.when.parser.phrases import explaining, parser_for, parts_of
from deskhand_tools.when.parser.tokens import Token
from deskhand_tools.when.parser.vocabulary import words
from deskhand_tools.when.resolve.date_ranges import DAY, Days, on, weekday_from
from deskhand_tools.when.resolve.resolving import named_days, resolve_once, stated_length, window
from deskhand_tools.when.rules.clocks import (
    EVENING,
    HALF_DAY,
    HOUR,
    MORNING,
    NIGHT,
    Clock,
    clock_of,
)
from deskhand_tools.when.rules.day_runs import run_or_day
from deskhand_tools.when.rules.lengths import Length
from deskhand_tools.when.rules.shifts import Shift
from deskhand_tools.when.values import Lean, ParseContext, PhraseError

Times = tuple[date | datetime, date | datetime]
_MOVES = frozenset(words("push pushed move moved shift shifted bump bumped"))
_BEFORE_SHIFT = _MOVES | set(words("to put needs it same time , exactly about"))
_ADDED = frozenset(words("another more extra additional further"))
_RINGS_FROM = {MORNING: 4 * HOUR, EVENING: 16 * HOUR, NIGHT: 18 * HOUR}
_FROM_ITEM = re.compile(
    r"\b(following|previous|preceding"
    r"|next (day|morning|afternoon|evening|night|working|business|workday|weekday))\b"
)


def move(phrase: str, start: date | datetime, end: date | datetime, setting: ParseContext) -> Times:
    """The new start and exclusive end. Floating times stay floating unless a zone is named."""
    with explaining(phrase, '"Friday at 3pm" or "30 minutes later"'):
        if isinstance(start, datetime) and isinstance(end, datetime) and not start.tzinfo:
            zone = setting.now.tzinfo
            first, last = _move(
                phrase, start.replace(tzinfo=zone), end.replace(tzinfo=zone), setting
            )
            return _floating(first, setting), _floating(last, setting)
        return _move(phrase, start, end, setting)


def _floating(point: date | datetime, setting: ParseContext) -> date | datetime:
    if isinstance(point, datetime) and point.tzinfo is setting.now.tzinfo:
        return point.replace(tzinfo=None)
    return point


def _move(
    phrase: str, start: date | datetime, end: date | datetime, setting: ParseContext
) -> Times:
    c = Context(setting)
    parser = parser_for(phrase, c)
    shift, rest = _leading_shift(parser)
    if shift:
        start, end = _shifted(shift, start, end)
    if rest:
        tokens = parser.tokens[-rest:]
        origin = _at_item(start, c) if _counts_from_item(tokens) else c
        parts = run_or_day(
            parts_of(phrase, Parser(tokens, origin), is_new_time=True), is_point=True
        )
        if parser.tokens[0].text == "from":
            parts = _destination(parts, _local(start, c), c)
        start, end = _placed(parts, _local(start, c), _local(end, c), c)
    if _seconds_between(start, end) < 0 or (shift and shift.end_only and start == end):
        raise PhraseError("it would end before it starts")
    return start, end


def _counts_from_item(tokens: list[Token]) -> bool:
    """Whether it counts from the item, as "the following Monday" does and "next Monday" not."""
    return bool(_FROM_ITEM.search(" ".join(token.word for token in tokens)))


def _at_item(start: date | datetime, c: Context) -> Context:
    now = datetime.combine(_day_of(_local(start, c)), c.setting.now.timetz())
    return Context(replace(c.setting, now=now))


def _leading_shift(parser: Parser) -> tuple[Shift | None, int]:
    """The shift that the phrase starts with, and how many tokens follow it."""
    names = [token.word for token in parser.tokens]
    at = 0
    while at < len(names) - 1 and names[at] in _BEFORE_SHIFT and not parser.match("shift", at):
        at += 1
    added = parser.match("length", at + (names[at] == "for")).get(len(names))
    if added and _ADDED.intersection(names):  # "Another 30 minutes" is not the new length.
        return Shift(added, end_only=not _MOVES.intersection(names)), 0
    distances = {end: Shift(shift.by) for end, shift in parser.match("distance", at).items()}
    shifts: dict[int, Shift] = distances | parser.match("shift", at)
    if not shifts or max(shifts) < max(parser.match("part", at), default=0):
        return None, len(names)
    return shifts[max(shifts)], len(names) - max(shifts)


def _shifted(shift: Shift, start: date | datetime, end: date | datetime) -> Times:
    if shift.by.seconds and not isinstance(start, datetime):
        raise PhraseError("an all-day item moves by whole days")
    if shift.end_only:
        return start, shift.by.after(end)
    return _keeping_length(shift.by.after(start), start, end)


def _local(point: date | datetime, c: Context) -> date | datetime:
    return point.astimezone(c.setting.now.tzinfo) if isinstance(point, datetime) else point


def _day_of(point: date | datetime) -> date:
    return point.date() if isinstance(point, datetime) else point


def _seconds_between(start: date | datetime, end: date | datetime) -> int:
    if isinstance(start, datetime) and isinstance(end, datetime):
        return round(end.timestamp() - start.timestamp())
    return (_day_of(end) - _day_of(start)).days * 86400


def _keeping_length(new: date | datetime, start: date | datetime, end: date | datetime) -> Times:
    if isinstance(new, datetime) and not isinstance(start, datetime):
        return new, Length(seconds=3600).after(new)
    if isinstance(new, datetime):
        return new, Length(seconds=_seconds_between(start, end)).after(new)
    last = _day_of(end - timedelta(seconds=1)) + DAY if isinstance(end, datetime) else end
    return new, new + max(DAY, last - _day_of(start))


def _destination(parts: Parts, start: date | datetime, c: Context) -> Parts:
    """The second half of "from 3 to 4" if the item is at 3; else the parts as they are."""
    days = named_days(parts, c)
    if not (parts.end_clock or parts.end_days) or not (days or parts.clock):
        return parts
    if parts.clock and not (
        isinstance(start, datetime) and clock_of(start).offset in parts.clock.readings
    ):
        return parts
    if days and days.pick(_day_of(start)).first != _day_of(start):
        if parts.clock and not parts.end_days:
            raise PhraseError("it could be a new range, or the old time and the new one")
        return parts
    new = parts.end_days
    if days and new and new.weekday is not None and new.weekday != start.weekday():
        # In "from Thursday to Friday" it is that Thursday's Friday, however far ahead.
        new = on(new.pick(max(c.today, _day_of(start) - 2 * DAY)).first)
    return Parts((new,) if new else (), parts.end_clock, parts.end_part, zone=parts.zone)


def _placed(parts: Parts, start: date | datetime, end: date | datetime, c: Context) -> Times:
    if parts.clocks:
        raise PhraseError("it names several times")
    if parts.repeats:
        raise PhraseError("it is a repeat, not a new time")
    days = named_days(parts, c)
    day = _new_day(days, _day_of(start), c) if days else _day_of(start)
    clock = None if parts.all_day else _other_half(parts, start, end) or _new_clock(parts, start)
    if days and days.weekday is not None and day == c.today and clock:
        passed = clock.offset < clock_of(c.setting.now).offset
        day += 7 * DAY if passed and day != _day_of(start) else timedelta()
    if days and days.size in ("days", "dates") and not clock and not isinstance(start, datetime):
        return days.pick(c.today)
    if days and days.size == "dates":
        raise PhraseError("it names several days for an item with a time")
    wanted = replace(parts, days=(on(day),), starting=None, clock=clock, same_time="")
    if clock:
        wanted = replace(wanted, day_part=None, after=None, before=None)
    if clock and parts.end_days and not (parts.end_clock or parts.end_part):
        wanted = replace(wanted, end_clock=clock_of(end) if isinstance(end, datetime) else None)
    length = stated_length(parts)
    if not clock and (parts.end_clock or (length and length.seconds)):
        raise PhraseError("an all-day item needs a starting time first")
    when = resolve_once(wanted, c)
    assert when.start is not None
    return (when.start, when.end) if when.end else _keeping_length(when.start, start, end)


def _new_day(days: Days, old: date, c: Context) -> date:
    """The item's day in `days`. In a week it keeps its weekday, and in a month its number."""
    stretch = days.pick(c.today)
    if days.size == "week":
        return weekday_from(stretch.first, old.weekday())
    if days.size == "month":
        return stretch.first.replace(day=min(old.day, stretch.last.day))
    if days.size == "year":
        return Length(12 * (stretch.first.year - old.year)).after(old)
    if days.weekday is not None and stretch.first == c.today and old - c.today > 3 * DAY:
        return stretch.first + 7 * DAY  # Today's own weekday, and the next is nearer the item.
    return stretch.first


def _other_half(parts: Parts, start: date | datetime, end: date | datetime) -> Clock | None:
    """The item's own hour in the half of the day that a bare "pm" or "in the evening" names."""
    part = parts.day_part
    if not (part and isinstance(start, datetime) and parts == Parts(day_part=part)):
        return None
    offset = Clock(clock_of(start).offset % HALF_DAY, open=True).reading_from(part.earliest)
    # An alarm for 5:40 "in the morning" is likely, and a meeting is not.
    earliest = _RINGS_FROM.get(part, part.start) if start == end else part.start
    return Clock(offset) if earliest <= offset < min(part.end, DAY) else None


def _new_clock(parts: Parts, start: date | datetime) -> Clock | None:
    if isinstance(start, datetime) and parts.zone:
        start = start.astimezone(parts.zone)
    old = clock_of(start) if isinstance(start, datetime) else None
    clock = parts.clock
    if clock and clock.fold is not None:
        return clock
    settled = parts.day_part or (parts.end_clock and not parts.end_clock.open)
    if clock and clock.open and old and not settled:
        # Nobody moves a daytime item to the small hours without saying so.
        awake = [at for at in clock.readings if at >= 6 * HOUR or old.offset < 7 * HOUR]
        return Clock(min(awake, key=lambda at: abs(at - old.offset)))
    if not (clock or parts.day_part or parts.after or parts.before):
        return old if parts.days == () and not parts.zone else old and Clock(old.offset)
    low, high = window(parts if clock else replace(parts, end_clock=None), Lean.EVENT)
    if not clock and old and (low or timedelta()) <= old.offset < (high or DAY):
        return Clock(old.offset)
    return Clock(low if low is not None else max(timedelta(), (high or DAY) - HOUR))
