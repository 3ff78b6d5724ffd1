"""Settle am or pm, and put a time of day on a date across clock changes."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

from deskhand_tools.when.resolve.date_ranges import DAY, spoken
from deskhand_tools.when.rules.clocks import HALF_DAY, HOUR, Clock, DayPart
from deskhand_tools.when.values import Lean, PhraseError

# A bare hour lies in the 12 hours from here.
_EARLIEST = {
    Lean.EVENT: 8 * HOUR,
    Lean.PAST: 8 * HOUR,
    Lean.REMINDER: 7 * HOUR,
    Lean.ALARM: 4 * HOUR,
    Lean.WAKE: 3 * HOUR,
}


def likely(clock: Clock, part: DayPart | None, lean: Lean) -> timedelta:
    """The reading of a time that its part of the day, or else habit, suggests."""
    if part is None:
        return clock.reading_from(_EARLIEST[lean]) if clock.open else clock.offset
    offset = clock.reading_from(part.earliest)
    if offset < part.earliest + HALF_DAY:
        return offset
    if part.start - 4 * HOUR <= clock.offset <= part.end:  # "4pm tonight", "0:15 in the morning"
        return clock.offset
    raise PhraseError("the time is not in that part of the day")


def likely_range(
    start: Clock, end: Clock, part: DayPart | None, lean: Lean
) -> tuple[timedelta, timedelta]:
    """The readings of a range, whose ends settle each other: "7-8pm", "11 to 1", "10pm to 2"."""
    second = timedelta(seconds=1)
    if start.open and not end.open and not part:
        first = start.reading_from(end.offset - HALF_DAY) % DAY
    else:
        first = likely(start, part, lean)
        # "7 to 3" is a working day, not a night.
        if start.open and not part and end.reading_from(first + second) > DAY:
            first = start.offset
    return first, end.reading_from(first + second)


def time_of(offset: timedelta) -> time:
    return (datetime.min + offset % DAY).time()


def place(day: date, offset: timedelta, zone: tzinfo | None, fold: int = 0) -> datetime:
    """The moment of a time on a day. A skipped time moves on; a doubled one goes by `fold`."""
    wall = (datetime.combine(day, time(), zone) + offset).replace(fold=fold)
    return wall.astimezone(UTC).astimezone(zone)


def clock_change(day: date, offset: timedelta, moment: datetime) -> str:
    """What to tell the user if `place` made `moment` from a skipped or doubled time."""
    asked = datetime.combine(day, time()) + offset
    where = f"{asked:%H:%M} on {spoken(asked)}"
    if asked != moment.replace(tzinfo=None):
        return f"The clock change skips {where}, so this is {moment:%H:%M}."
    if moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset():
        which = "second" if moment.fold else "first"
        return f"The clock change makes {where} come twice; this is the {which}."
    return ""
