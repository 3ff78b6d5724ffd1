"""What the user can set on an event, as plain values."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from typing import TypeGuard
from zoneinfo import ZoneInfo

from deskhand_tools.calendar.queries.agenda import Details
from deskhand_tools.calendar.recurrence.plan import EARLIEST, LATEST
from deskhand_tools.calendar.rows import Attendee
from deskhand_tools.errors import ToolError

MAX_LINE = 1000
MAX_LEAD = timedelta(days=366)


class Scope(StrEnum):
    """How much of a series a change covers."""

    ONE = "one"
    FOLLOWING = "following"
    ALL = "all"


@dataclass(frozen=True)
class EventFields:
    """An event, or one occurrence of a series.

    Attributes:
        start: A date for all day, a naive time for a floating event, or a time in its own zone.
        end: Of the same type, and exclusive.
        reminders: How long before the start each rings.
        calendar_id: None for the default calendar, or for the one that the event is in.
    """

    title: str
    start: date | datetime
    end: date | datetime
    location: str = ""
    notes: str = ""
    attendees: tuple[Attendee, ...] = ()
    reminders: tuple[timedelta, ...] = ()
    rrule: str = ""
    calendar_id: int | None = None

    @classmethod
    def of(cls, details: Details) -> "EventFields":
        one = details.occurrence
        start, end = (on_own_clock(edge, details.zone) for edge in (one.start, one.end))
        people, leads = details.attendees, details.reminders
        return cls(
            one.title,
            start,
            end,
            one.location,
            details.notes,
            people,
            leads,
            details.rrule,
            one.calendar_id,
        )

    @property
    def length(self) -> timedelta:
        """The time that elapses or, from a time that the clocks skip, that they show."""
        if _is_skipped(self.start) and getattr(self.end, "tzinfo", None) is self.start.tzinfo:
            return wall_clock(self.end) - wall_clock(self.start)
        return _comparable(self.end) - _comparable(self.start)

    def check(self, old: "EventFields | None" = None) -> None:
        """What an imported event already has is no reason to refuse another change to it."""
        if not self.title.strip():
            raise ToolError("Give the event a title.")
        lines = {self.title, self.location} - ({old.title, old.location} if old else set())
        if any(len(text) > MAX_LINE for text in lines):
            raise ToolError(f"Keep the title and place under {MAX_LINE:,} characters; use notes.")
        if form_of(self.start) != form_of(self.end):
            raise ToolError("The start and the end must both be days, or both be times.")
        if not all(EARLIEST.year <= edge.year < LATEST.year for edge in (self.start, self.end)):
            raise ToolError(f"Choose a year from {EARLIEST.year} to {LATEST.year - 1}.")
        if self.length < timedelta():
            raise ToolError("The event would end before it starts. Give a later end.")
        leads = set(self.reminders) - set(old.reminders if old else ())
        if any(abs(lead) > MAX_LEAD for lead in leads):
            raise ToolError("A reminder rings at most a year ahead. Give a shorter time.")


def form_of(moment: date) -> str:
    if not isinstance(moment, datetime):
        return "day"
    return "zoned" if moment.tzinfo else "floating"


def same_time(one: date, other: date) -> bool:
    return form_of(one) == form_of(other) and _comparable(one) == _comparable(other)


def on_own_clock(moment: date, zone: ZoneInfo | None) -> date | datetime:
    """A time in the user's zone, as an event in `zone` or a floating one holds it."""
    if not isinstance(moment, datetime) or moment.tzinfo is None:
        return moment
    return moment.astimezone(zone) if zone else moment.replace(tzinfo=None)


def wall_clock(moment: date) -> datetime:
    if isinstance(moment, datetime):
        return moment.replace(tzinfo=None, fold=0, microsecond=0)
    return datetime.combine(moment, time())


def like(model: date, wall: datetime) -> date | datetime:
    """A wall-clock time in the form, and the zone, of another value."""
    return wall.replace(tzinfo=model.tzinfo) if isinstance(model, datetime) else wall.date()


def _is_skipped(moment: date) -> TypeGuard[datetime]:
    if not isinstance(moment, datetime) or moment.tzinfo is None:
        return False
    return wall_clock(moment.astimezone(UTC).astimezone(moment.tzinfo)) != wall_clock(moment)


def _comparable(moment: date) -> datetime:
    """A naive time, in UTC if zoned: within one zone, Python subtracts on the wall clock."""
    if isinstance(moment, datetime) and moment.tzinfo:
        return wall_clock(moment.astimezone(UTC))
    return wall_clock(moment)
