"""Rules for times on the clock and for parts of the day."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from deskhand_tools.when.parser.grammar import Context, alias, rule, table
from deskhand_tools.when.rules.lengths import Length

HOUR = timedelta(hours=1)
HALF_DAY = 12 * HOUR


@dataclass(frozen=True)
class Clock:
    """A time as its distance from the start of a day, so that the day's end is 24 hours."""

    offset: timedelta
    open: bool = False  # Am or pm was not said; `offset` is the am reading.
    fold: int | None = None  # Set for an exact moment, which is in the user's own zone.
    # The words could also be minutes ("ten"), or were read as minutes to an hour ("ten to six").
    like_minutes: bool = field(default=False, compare=False)
    like_range: bool = field(default=False, compare=False)

    @property
    def readings(self) -> tuple[timedelta, ...]:
        return (self.offset, self.offset + HALF_DAY) if self.open else (self.offset,)

    def reading_from(self, earliest: timedelta) -> timedelta:
        """The first reading at or after `earliest`."""
        return earliest + (self.offset - earliest) % (HALF_DAY if self.open else 24 * HOUR)


@dataclass(frozen=True)
class DayPart:
    start: timedelta
    end: timedelta
    earliest: timedelta  # Said with this part, a clock time lies in the 12 hours from here.


def clock_of(moment: datetime) -> Clock:
    offset = timedelta(hours=moment.hour, minutes=moment.minute, seconds=moment.second)
    return Clock(offset, fold=moment.fold)


def _part(start: float, end: float, earliest: float) -> DayPart:
    return DayPart(start * HOUR, end * HOUR, earliest * HOUR)


MORNING, AFTERNOON = _part(8, 12, 1 / 60), _part(12, 17, 12)
EVENING, NIGHT, TONIGHT = _part(17, 22, 13), _part(20, 24, 17), _part(18, 24, 17)
SMALL_HOURS, WHOLE_DAY = _part(24, 30, 19), _part(0, 24, 8)
AM, PM = _part(0, 12, 0), _part(12, 24, 12)
table("plain_part", {"morning": MORNING, "afternoon": AFTERNOON})
table("plain_part", {"evening": EVENING, "night": NIGHT})
table("day_parts", {"mornings": MORNING, "afternoons": AFTERNOON})
table("day_parts", {"evenings": EVENING, "nights": NIGHT})
alias("day_part", "<plain_part> time?")
table(
    "day_part",
    {
        "breakfast time": _part(7, 9, 1),
        "at|over|during|around breakfast": _part(7, 9, 1),
        "at|over|during|around brunch": _part(10, 12, 7),
        "early in the day": MORNING,
        "late in the day": _part(15, 18, 12),
        "day time": _part(8, 18, 7),
        "lunchtime": _part(12, 14, 10),
        "lunch time": _part(12, 14, 10),
        "at|over|during|around lunch": _part(12, 14, 10),
        "before lunch": MORNING,
        "after lunch": _part(13, 17, 12),
        "dinnertime|suppertime": _part(18, 21, 13),
        "dinner|supper time": _part(18, 21, 13),
        "at|over|during|around dinner|supper": _part(18, 21, 13),
        "teatime": _part(17, 19, 13),
        "after dinner|supper": _part(20, 23, 13),
        "before work": _part(7, 9, 1),
        "after work": _part(17, 20, 13),
        "at|around dawn|daybreak": _part(5, 7, 1),
        "overnight": _part(22, 30, 19),
        "in the eve": EVENING,
        "bedtime": _part(22, 24, 17),
        "daytime": _part(8, 18, 7),
        "during the day": _part(8, 18, 7),
        "business|working|office|work hour": _part(9, 17, 7),
        "first thing": _part(8, 9, 1),
        "first thing in the morning": _part(8, 9, 1),
    },
)


@rule("day_part", "(third:early|mid|late|later) <part:plain_part>")
@rule("day_part", "(third:early|late|later) in|at the? <part:plain_part>")
def narrowed(c: Context, third: str, part: DayPart) -> DayPart:
    if third == "early" and part == MORNING:
        return replace(part, start=6 * HOUR, end=9 * HOUR)
    if third == "early":
        return replace(part, end=part.start + 2 * HOUR)
    if third == "mid":
        return replace(part, start=part.start + HOUR, end=part.end - HOUR)
    return replace(part, start=part.end - 2 * HOUR)


def _face(hour: int, minute: int = 0, second: int = 0, padded: bool = False) -> Clock | None:
    """The clock for these figures. A leading zero or an hour past 12 shows the 24-hour clock."""
    offset = timedelta(hours=hour, minutes=minute, seconds=second)
    if minute > 59 or second > 59 or offset > 24 * HOUR:
        return None
    if padded or not 1 <= hour <= 12:
        return Clock(offset)
    return Clock(offset % HALF_DAY, open=True)


def _like_minutes(hour: int) -> Clock | None:
    face = _face(hour)
    return face and replace(face, like_minutes=True)


@rule("face", "<text:#time>", "<text:#decimal>")
def separated(c: Context, text: str) -> Clock | None:
    hour, *rest = text.replace(".", ":").split(":")
    if not hour or len(rest[0]) != 2:
        return None
    minute, second = (*map(int, rest), 0)[:2]
    return _face(int(hour), minute, second, padded=hour[0] == "0")


@rule("face", "<digits:#int>")
def _run_together(c: Context, digits: str) -> Clock | None:
    if c.rings and digits in ("5", "10", "20"):
        return _like_minutes(int(digits))
    if len(digits) <= 2:
        return _face(int(digits), padded=digits[0] == "0")
    looks_like_year = 1900 <= int(digits) < 2100 and int(digits) % 15 not in (0, 5, 10)
    if len(digits) > 4 or looks_like_year:
        return None
    return _face(int(digits[:-2]), int(digits[-2:]), padded=digits[0] == "0")


@rule("minutes", "oh|o|zero <number:ones>")
def _oh_minutes(c: Context, number: int) -> int:
    return number


@rule("minutes", "<number:spelled>")
def _spelled_minutes(c: Context, number: int) -> int | None:
    return number if number >= 10 else None


@rule("minutes", "<digits:#int>")
def _minutes_in_figures(c: Context, digits: str) -> int | None:
    return int(digits) if len(digits) == 2 else None


@rule("face", "<hour:spelled>", "<hour:number> <minutes>", "<hour:spelled> <minutes> minute")
def _spoken(c: Context, hour: int, minutes: int = 0) -> Clock | None:
    return _like_minutes(hour) if hour in (5, 10, 20) and not minutes else _face(hour, minutes)


@rule("face", "<hour:#int> : <minutes>")
def _spaced(c: Context, hour: str, minutes: int) -> Clock | None:
    return _face(int(hour), minutes, padded=hour[0] == "0")


@rule("clock", "oh|o|zero? <hour:number> hundred hour?", "oh|o|zero <hour:ones> <minutes> hour?")
def _military(c: Context, hour: int, minutes: int = 0) -> Clock | None:
    return _face(hour, minutes, padded=True)


@rule("clock", "<hour:spelled> <minutes> hour")
def _spoken_hours(c: Context, hour: int, minutes: int) -> Clock | None:
    return _military(c, hour, minutes) if hour >= 10 else None


@rule("on_the_hour", "<hour:number>")
def _on_the_hour(c: Context, hour: int) -> Clock | None:
    return _face(hour)


table("named_time", {"noon": Clock(HALF_DAY), "mid day": Clock(HALF_DAY)})
table("named_time", {"high noon": Clock(HALF_DAY), "noon time": Clock(HALF_DAY)})
table("named_time", {"midnight": Clock(24 * HOUR), "mid night": Clock(24 * HOUR)})
table("clock", {"the? end of the? work|working|business? day": Clock(17 * HOUR)})
table("clock", {"eod|cob": Clock(17 * HOUR), "close of business": Clock(17 * HOUR)})
table("minutes_off", {"a? quarter": 15, "half": 30, "half a? hour": 30})
alias("on_the_hour", "<named_time>")
alias("clock", "<named_time>", "<face> oclock? ish?")


@rule("clock", "<face> oclock? <named_time>")
def _twelve(c: Context, face: Clock, named_time: Clock) -> Clock | None:
    if face.offset % HALF_DAY >= HOUR:
        return None
    return Clock(named_time.offset + face.offset % HALF_DAY)


@rule("minutes_off", "<number> minute")
def _counted_minutes(c: Context, number: int) -> int | None:
    return number if 0 < number < 60 else None


@rule("face", "<minutes:minutes_off> (way:past|after|to|until|before|of) <hour:on_the_hour>")
@rule("face", "<minutes:number> (way:past) <hour:on_the_hour>", "(minutes:half) <hour:on_the_hour>")
def _off_the_hour(c: Context, minutes: int | str, hour: Clock, way: str = "past") -> Clock | None:
    count = 30 if isinstance(minutes, str) else minutes
    if count >= 60:
        return None
    offset = hour.offset + timedelta(minutes=count if way in ("past", "after") else -count)
    like_range = way in ("to", "until") and count in (5, 10, 20)
    return Clock(offset % HALF_DAY if hour.open else offset, hour.open, like_range=like_range)


@rule("face", "a? <fraction:figure_fraction> (way:past) <hour:on_the_hour>")
@rule("face", "a <fraction:figure_fraction> (way:after|to|until|before) <hour:on_the_hour>")
def _fraction_off_the_hour(c: Context, fraction: float, way: str, hour: Clock) -> Clock | None:
    """Without its "a", "1/4 to 5" is a run of dates."""
    return _off_the_hour(c, round(60 * fraction), hour, way) if fraction in (0.25, 0.5) else None


@rule("face", "<minutes:spelled> (way:to|after|of) <hour:on_the_hour>")
def _spelled_off_the_hour(c: Context, minutes: int, way: str, hour: Clock) -> Clock | None:
    return _off_the_hour(c, minutes, hour, way) if minutes in (5, 10, 20, 25) else None


@rule("face", "<minutes:number> (way:until|before) <hour:on_the_hour>")
def _before_the_hour(c: Context, minutes: int, way: str, hour: Clock) -> Clock | None:
    # "Ten till four" is a range, but an alarm has none.
    may_be_range = way == "until" and not c.rings
    is_time = minutes in (20, 25) and hour.open if may_be_range else minutes in (5, 10, 20, 25)
    return _off_the_hour(c, minutes, hour, way) if is_time else None


@rule("face", "<digits:#int> (way:to|after) <hour:on_the_hour>")
def _figures_off_the_hour(c: Context, digits: str, way: str, hour: Clock) -> Clock | None:
    # "10 to 5" is a range, and so is "20 to 22", but an alarm has none.
    no_range = way == "after" or (c.rings and hour.open)
    if (digits in ("20", "25") and hour.open) or (no_range and digits in ("5", "10")):
        return _off_the_hour(c, int(digits), hour, way)
    return None


@rule("clock", "<minutes:minutes_off> to|until|before|of <hour:number> (half:am|pm)")
def _before_twelve(c: Context, minutes: int, hour: int, half: str) -> Clock | None:
    """In "quarter to 12 pm", the pm belongs to the 12."""
    whole = HALF_DAY if half == "pm" else 24 * HOUR
    return Clock(whole - timedelta(minutes=minutes)) if hour == 12 else None


@rule("clock", "<minutes:spelled> to|before|of <hour:number> (half:am|pm)")
def _spelled_before_twelve(c: Context, minutes: int, hour: int, half: str) -> Clock | None:
    return _before_twelve(c, minutes, hour, half) if minutes in (5, 10, 20, 25) else None


@rule("clock", "<minutes:number> to|until <hour:number> (half:am|pm)")
def _alarm_before_twelve(c: Context, minutes: int, hour: int, half: str) -> Clock | None:
    return _spelled_before_twelve(c, minutes, hour, half) if c.rings else None


@rule("clock", "<face> oclock? in? the? (half:am|pm) ish?")
def with_meridiem(c: Context, face: Clock, half: str) -> Clock | None:
    if face.offset >= HALF_DAY:  # "15:00 pm" is merely redundant; "15:00 am" is wrong.
        return face if half == "pm" and face.offset < 24 * HOUR else None
    return Clock(face.offset + (HALF_DAY if half == "pm" else timedelta()))


@rule("clock", "<text:#time> hour")
@rule("hundred_hours", "<text:#int> hour")
def _hours_suffix(c: Context, text: str) -> Clock | None:
    digits = text.replace(":", "")
    if len(digits) != 4 or int(digits) % 5:
        return None
    return _face(int(digits[:2]), int(digits[2:]), padded=True)


@rule("clock", "<text:#decimal> hour")
def _dotted_hours(c: Context, text: str) -> Clock | None:
    """Nobody writes a length as "17.30 hrs", but "17.25 hrs" may be one."""
    return (
        _hours_suffix(c, text.replace(".", ":"))
        if text[-3:] in (".00", ".15", ".30", ".45")
        else None
    )


alias("clock", "<hundred_hours>")


@rule("clock", "<length> (way:before|after) <clock>")
def _counted_from(c: Context, length: Length, way: str, clock: Clock) -> Clock | None:
    offset = clock.offset + (length.delta if way == "after" else -length.delta)
    return Clock(offset) if not clock.open and timedelta() <= offset <= 36 * HOUR else None
