"""What a drag or a key press makes of an event's times."""

from datetime import date, datetime, timedelta, tzinfo
from enum import Enum, auto
from typing import NamedTuple

from deskhand.ui.calendar.periods import DAY, MINUTE, elapsed, later, minute_of, real, wall

SNAP = 15


class Grip(Enum):
    WHOLE = auto()
    START = auto()
    END = auto()


class Times(NamedTuple):
    """A start and an exclusive end: dates for whole days, or else aware times."""

    start: date
    end: date


def dragged(times: Times, grip: Grip, by: timedelta, snap: bool = True) -> Times:
    """The times after a drag `by` wall-clock time. Whole days keep even an off-grid time."""
    start, end = times
    if not by:
        return times
    if not (isinstance(start, datetime) and isinstance(end, datetime)):
        if grip is Grip.WHOLE:
            return Times(start + by, end + by)
        if grip is Grip.START:
            return Times(min(start + by, end - DAY), end)
        return Times(start, max(end + by, start + DAY))
    shortest = MINUTE * SNAP
    if grip is Grip.START:
        moved = _shifted(start, by, snap)
        return Times(moved if elapsed(moved, end) >= shortest else later(end, -shortest), end)
    if grip is Grip.END:
        moved = _shifted(end, by, snap)
        return Times(start, moved if elapsed(start, moved) >= shortest else later(start, shortest))
    moved, length = _shifted(start, by, snap), elapsed(start, end)
    # A meeting keeps its length across a clock change; a trip of days keeps its time of return.
    return Times(moved, later(moved, length) if length < DAY else _shifted(end, by, snap))


def swept(first: date, second: date, zone: tzinfo | None) -> Times:
    """The range that covers two days, or two points on the wall clock, in either order."""
    low, high = sorted((first, second))
    if not (isinstance(low, datetime) and isinstance(high, datetime)):
        return Times(low, high + DAY)
    start, end = real(floored(low, SNAP), zone), real(floored(high, SNAP) + MINUTE * SNAP, zone)
    return Times(start, end if end > start else later(start, MINUTE * SNAP))


def lasting(naive: datetime, minutes: int, zone: tzinfo | None) -> Times:
    start = real(naive, zone)
    return Times(start, later(start, MINUTE * minutes))


def floored(naive: datetime, step: int) -> datetime:
    return wall(naive.date(), minute_of(naive) // step * step)


def _shifted(moment: datetime, by: timedelta, snap: bool) -> datetime:
    naive = moment.replace(tzinfo=None) + by
    if snap and by % DAY:
        naive = floored(naive + MINUTE * (SNAP // 2), SNAP)
    return real(naive, moment.tzinfo)
