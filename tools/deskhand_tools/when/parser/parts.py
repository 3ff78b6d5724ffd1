"""The parts that a phrase is made of, which may come in any order."""

from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from deskhand_tools.when.parser.grammar import Context, alias, build, rule, table
from deskhand_tools.when.resolve.date_ranges import DAY, Days, on
from deskhand_tools.when.resolve.local_time import likely, place
from deskhand_tools.when.rules.clocks import (
    AFTERNOON,
    AM,
    EVENING,
    MORNING,
    NIGHT,
    PM,
    SMALL_HOURS,
    TONIGHT,
    Clock,
    DayPart,
    clock_of,
    narrowed,
)
from deskhand_tools.when.rules.days import nth_weekday_of
from deskhand_tools.when.rules.lengths import Length
from deskhand_tools.when.rules.repeats import WORKDAYS, Numbers, Repeat
from deskhand_tools.when.rules.zones import fixed_offset
from deskhand_tools.when.values import PhraseError


@dataclass(frozen=True)
class Parts:
    """What has been said so far. Each slot but `days` can be filled only once."""

    days: tuple[Days, ...] = ()
    clock: Clock | None = None
    day_part: DayPart | None = None
    clocks: tuple[Clock, ...] = ()  # Several times of day, in place of `clock`.
    times_a_day: int | None = None
    end_days: Days | None = None
    end_clock: Clock | None = None
    end_part: DayPart | None = None
    after: Clock | None = None
    before: Clock | None = None
    length: Length | None = None
    run: Length | None = None  # A length in whole days, which may be that of a series.
    zone: ZoneInfo | None = None
    end_zone: ZoneInfo | None = None
    repeat: Repeat | None = None
    weekdays: Numbers | None = None
    excepted: Numbers | None = None
    count: int | None = None
    tally: int | None = None  # The 3 of "3 Mondays", which may be a count or an hour.
    starting: Days | None = None
    counted: Days | None = None  # The one day that the words of `run` may mean instead,
    doubted: bool = False  # and whether the two readings are equally likely.
    endless: bool = False  # "From June": a series starts in `days`, but does not end with them.
    plural: bool = False  # "Mondays": the weekdays repeat even without "every".
    daily: bool = False  # "Every morning": daily, unless days are named too.
    all_day: bool = False
    same_time: str = ""  # The "same" or "this" of "same time".
    onwards: bool = False
    open_start: bool = False  # "Before Friday".
    loose: bool = False  # The times only bound a search: "the next 2 hours".
    zoned_start: bool = False  # The zone was named before the end, which may name its own.
    needs_start: str = ""  # The "to" or "-" before the end, which may also just lead in.

    def __add__(self, other: "Parts") -> "Parts":
        if self.zoned_start and other.zone:
            other = replace(other, zone=None, end_zone=other.zone)
        elif self.zone and self.clock and other.end_clock:
            other = replace(other, zoned_start=True)
        merged: dict[str, Any] = {"days": self.days + other.days}
        for field in fields(self)[1:]:
            mine, theirs = getattr(self, field.name), getattr(other, field.name)
            if field.name == "day_part" and mine and theirs:
                mine = theirs = _shared(mine, theirs)
            if mine and theirs and mine != theirs:
                raise PhraseError(f"it names two {_PLURALS.get(field.name, 'ends')}")
            merged[field.name] = mine or theirs
        return Parts(**merged)

    @property
    def repeats(self) -> bool:
        return bool(self.repeat or self.plural or self.daily)

    @property
    def dangles(self) -> bool:
        """Whether "to" was read as the end of a range that has no start."""
        if not self.needs_start or (self.repeats and self.end_days):
            return False
        if self.end_days:
            return not (self.days or self.starting or (self.clock and self.end_clock))
        return not (self.clock or self.runs_to_clock)

    @property
    def runs_to_clock(self) -> bool:
        """Whether it is like "Friday morning to 11": a range, unless something moves there."""
        has_start = bool(self.day_part or self.days)
        return self.needs_start == "to" and has_start and not (self.clock or self.end_days)


_PLURALS = {
    "clock": "times",
    "clocks": "times",
    "after": "times",
    "day_part": "parts of the day",
    "length": "lengths",
    "run": "lengths",
    "zone": "time zones",
    "end_zone": "time zones",
    "repeat": "ways to repeat",
    "weekdays": "sets of days",
    "excepted": "sets of days",
    "starting": "starts",
}


def _shared(one: DayPart, other: DayPart) -> DayPart:
    start, end = max(one.start, other.start), min(one.end, other.end)
    if start >= end:
        raise PhraseError("it names two parts of the day")
    return DayPart(start, end, min(one.earliest, other.earliest))


def exactly(moment: datetime) -> Parts:
    return Parts(days=(on(moment.date()),), clock=clock_of(moment))


build("part", Parts, "<clock> sharp|precisely|exactly?", "<clock> on the dot", "<clock> or so")
build("point", Parts, "<clock>")


@rule("part", "at <clock> <day:date>")
def _clock_and_date(c: Context, clock: Clock, day: Days) -> Parts:
    """After "at", "5 June 28" is a time and a day, and not a date with its year."""
    return Parts(days=(day,), clock=clock)


build("part", Parts, "<repeat>")


@rule("point", "<days:day>", "<days:period>")
@rule("part", "<days:day>", "in|during|over|throughout|all? of? <days:period>")
@rule("part", "<days:period_of_year>", "all <days:bare_period> long?")
def _days(c: Context, days: Days) -> Parts:
    return Parts(days=(days,))


@rule("instant", "<text:#iso>")
def _iso(c: Context, text: str) -> Parts:
    moment = datetime.fromisoformat(text.upper())
    if moment.tzinfo:
        return exactly(moment.astimezone(c.setting.now.tzinfo))
    return Parts(days=(on(moment.date()),), clock=Clock(clock_of(moment).offset))


@rule("instant", "right|just? now", "immediately|asap", "right|straight away")
@rule("instant", "at the|this moment", "at present")
def _now(c: Context) -> Parts:
    return exactly(c.setting.now)


@rule(
    "instant",
    "in|after|+ about|around|exactly? <length> time?",
    "in? <length> <way:from_today>",
)
@rule("in_minutes", "in about|around? <length:bare_minutes>")
def _from_now(c: Context, length: Length, way: int = 1) -> Parts:
    moment = (length if way > 0 else -length).after(c.setting.now)
    return exactly(moment) if length.seconds else Parts(days=(on(moment.date()),))


@rule("day_with_part", "(which:this|yesterday|last) <part:day_part>")
@rule("day_with_part", "(third:early|late|later)? (which:tonight)")
@rule("day_with_part", "(third:early|late|later|earlier) (which:this) <part:plain_part>")
def _day_with_part(c: Context, which: str, part: DayPart = TONIGHT, third: str = "") -> Parts:
    day = c.today - DAY if which in ("last", "yesterday") else c.today
    if third in ("early", "late"):
        part = narrowed(c, third, part)
    return Parts(days=(on(day),), day_part=part)


@rule("day_with_part", "(third:early|late) <day> <part:plain_part>")
def _early_or_late(c: Context, third: str, day: Days, part: DayPart) -> Parts:
    return Parts(days=(day,), day_part=narrowed(c, third, part))


@rule("day_with_part", "(third:early|late) on? <day:plain_day>")
def _edge_of_day(c: Context, third: str, day: Days) -> Parts:
    return (
        _early_or_late(c, third, day, MORNING)
        if third == "early"
        else Parts(days=(day,), day_part=EVENING)
    )


@rule("day_with_part", "<day:plain_day> (half:am|pm)", "this (half:am|pm)")
def _half_of_day(c: Context, half: str, day: Days | None = None) -> Parts:
    return Parts(days=(day or on(c.today),), day_part=MORNING if half == "am" else AFTERNOON)


@rule("day_with_part", "<day:plain_day> eve", "this eve")
def _eve(c: Context, day: Days | None = None) -> Parts:
    return Parts(days=(day or on(c.today),), day_part=EVENING)


@rule("part", "(half:am|pm)", "in the (half:am|pm)", "(half:am|pm) ,? not (other:am|pm)")
def _half(c: Context, half: str, other: str = "") -> Parts | None:
    return None if half == other else Parts(day_part=AM if half == "am" else PM)


@rule("day_with_part", "the <part:plain_part> (way:before|after) <day>")
def _part_beside(c: Context, part: DayPart, way: str, day: Days) -> Parts:
    anchor = day.pick(c.today, c.back).first
    return Parts(days=(on(anchor + DAY if way == "after" else anchor - DAY),), day_part=part)


@rule("instant", "the? top of the hour", "on the next hour")
def _next_hour(c: Context) -> Parts:
    return exactly(Length(seconds=3600).after(c.setting.now.replace(minute=0, second=0)))


@rule("instant", "<length> (way:before|after) <day> ,? at? <clock>")
def _counted_from(c: Context, length: Length, way: str, day: Days, clock: Clock) -> Parts | None:
    if not length.seconds:  # Whole days are counted from the day, and keep the time.
        return None
    first = day.pick(c.today, c.back).first
    anchor = place(first, likely(clock, None, c.lean), c.setting.now.tzinfo)
    return exactly((length if way == "after" else -length).after(anchor))


@rule("instant", "this time <step> <unit>")
def _this_time(c: Context, step: int, unit: Length) -> Parts | None:
    return exactly((unit if step > 0 else -unit).after(c.setting.now)) if step else None


@rule("day_with_part", "the <part:day_part> of <day>")
def _part_of(c: Context, part: DayPart, day: Days) -> Parts:
    return Parts(days=(day,), day_part=part)


@rule("day_with_part", "the? next|following <part:plain_part>")
def _next_day_part(c: Context, part: DayPart) -> Parts:
    return Parts(days=(on(c.today + DAY),), day_part=part)


@rule("day_with_part", "the? <position> <weekday> <part:plain_part> of|in <period:container>")
def _nth_day_part(c: Context, position: int, weekday: int, part: DayPart, period: Days) -> Parts:
    return Parts(days=(nth_weekday_of(c, position, weekday, period),), day_part=part)


@rule("instant", "the? end of <day:named_day>")
def _end_of_day(c: Context, day: Days) -> Parts:
    return Parts(days=(day,), clock=Clock(DAY - timedelta(minutes=1)))


@rule("part", "<day:weekday_and_number> ,? at|from <clock>")
@rule("part", "<day:weekday_and_number> ,? from <clock> to|-|until <end:clock>")
def _numbered_day(c: Context, day: Days, clock: Clock, end: Clock | None = None) -> Parts:
    """Before a time, the number in "Friday 12 at 3" can only be the date."""
    return Parts(days=(day,), clock=clock, end_clock=end)


alias("part", "<instant>", "<day_with_part>", "<in_minutes>")
alias("point", "<instant>", "<day_with_part>")
table("part", {"in|during the night time?": Parts(day_part=SMALL_HOURS)})
build("part", Parts, "in|during? the? <day_part>", "in|during? the? <day_part:day_parts>")


@rule("part", "<every> <part:plain_part>")
def _every_day_part(c: Context, every: int, part: DayPart) -> Parts:
    return Parts(day_part=part, daily=True, repeat=Repeat("DAILY", every) if every > 1 else None)


@rule("part", "lasting? <length> long?")
def _length(c: Context, length: Length) -> Parts | None:
    if not length.delta:
        return None
    return Parts(length=length) if length.seconds else Parts(run=length)


build("part", Parts, "in? <zone:zone_label>", "<zone:place>")


@rule("part", "<text:#time> (sign:+|-) <offset:#int>")
def _with_offset(c: Context, text: str, sign: str, offset: str) -> Parts | None:
    """As in a mail's header, "14:00:00 -0500". Without seconds it is a range."""
    if text.count(":") != 2 or len(offset) != 4 or not (zone := fixed_offset(c, sign, offset)):
        return None
    return Parts(clock=Clock(clock_of(datetime.strptime(text, "%H:%M:%S")).offset), zone=zone)


@rule("part", "every <days:holiday>")
def _every_holiday(c: Context, days: Days) -> Parts:
    return Parts(days=(days,), repeat=Repeat("YEARLY"))


build("part", Parts, "<weekdays:plural_list>", plural=True)


@rule("part", "<weekdays:several_days>")
def _several_days(c: Context, weekdays: Numbers) -> Parts | None:
    return Parts(weekdays=weekdays) if len(weekdays) > 1 else None


@rule("part", "weekday|workday <part:day_parts>", "<weekday> <part:day_parts>")
def _weekday_parts(c: Context, part: DayPart, weekday: int | None = None) -> Parts:
    return Parts(weekdays=WORKDAYS if weekday is None else (weekday,), plural=True, day_part=part)


build("part", Parts, "<excepted>")


@rule("part", "<number> times|occurrences|sessions")
def _count(c: Context, number: int) -> Parts | None:
    return Parts(count=number) if number else None


table(
    "part",
    {
        "all|whole|full|entire day long?": Parts(all_day=True),
        "for the day": Parts(all_day=True),
        "the? same time": Parts(same_time="same"),
        "this time": Parts(same_time="this"),
        "nightly": Parts(day_part=NIGHT, daily=True),
        "weeknights": Parts(weekdays=WORKDAYS, plural=True, day_part=NIGHT),
    },
)
