"""What the grammar takes and gives back."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from enum import Enum, auto
from zoneinfo import ZoneInfo

from deskhand_tools.errors import ToolError


@dataclass(frozen=True)
class ParseContext:
    """What a phrase is read against."""

    now: datetime  # Aware, in the user's zone.
    day_first: bool = False
    week_start: int = 0  # Monday.


class Lean(Enum):
    """How to settle what the words leave open."""

    EVENT = auto()  # Forward; a bare hour is one that people meet at.
    ALARM = auto()  # Strictly after now; a bare time is its next occurrence, am or pm.
    REMINDER = auto()  # As ALARM, but on a named day a bare 5 or 6 is in the evening.
    WAKE = auto()  # As ALARM, but a bare hour from 3 to 11 is in the morning.
    PAST = auto()  # The latest such day, for searching.


@dataclass(frozen=True)
class When:
    """A phrase, read."""

    start: date | datetime | None = None  # A date for whole days; datetimes are aware.
    end: date | datetime | None = None  # Exclusive.
    length: timedelta | None = None
    repeat: str | None = None  # An RRULE value; start is then its first occurrence.
    has_day: bool = False
    has_time: bool = False
    vague: bool = False  # A part of the day or a period, not a set time.
    zone: ZoneInfo | None = None
    note: str = ""
    hours: tuple[time | None, time | None] | None = None  # The daily window of a period.
    has_end: bool = False  # The time of the end was named, however vague the start.
    each_day: bool = False  # Set days with set `hours`, as of a course.


@dataclass(frozen=True)
class Relative:
    """A time given by its distance from an event."""

    offset: timedelta  # Negative is before.
    subject: str = ""
    from_end: bool = False
    clock: time | None = None  # The time on the day that `offset`, in whole days, leads to.

    def on_day(self, first: date, last: date, zone: ZoneInfo) -> datetime | None:
        """The moment for an event on those days, if a time of day was named."""
        if self.clock is None:
            return None
        edge = last if self.from_end or self.offset > timedelta() else first
        return datetime.combine(edge + self.offset, self.clock, zone)


class Kind(Enum):
    """Which reader a span is for."""

    MOMENT = auto()
    LENGTH = auto()
    SHIFT = auto()
    RELATIVE = auto()


@dataclass(frozen=True)
class Span:
    """A time phrase inside a sentence: `sentence[start:end] == text`."""

    start: int
    end: int
    text: str
    kind: Kind


class PhraseError(ToolError):
    """A phrase that cannot be read whole, or that contradicts itself."""


class AmbiguityError(PhraseError):
    """The words belong together, but have two likely meanings."""
