"""A task, and how it is shown."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from enum import IntEnum

from deskhand_tools import when
from deskhand_tools.calendar.cards import day_heading
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.workspace import Context


class Priority(IntEnum):
    NONE = 0
    LOW = 1
    MEDIUM = 2
    HIGH = 3


@dataclass(frozen=True)
class Fields:
    """What the user can set.

    Attributes:
        due: A day or an aware time. A time in the user's own zone is stored with that zone.
        repeat: An RRULE value, for a series that begins at `due`.
        reminders: When it rings. They keep their distance from `due` when that moves on.
        list_id: None for the Inbox.
    """

    title: str
    due: date | None = None
    repeat: str | None = None
    reminders: tuple[datetime, ...] = ()
    notes: str = ""
    priority: Priority = Priority.NONE
    list_id: int | None = None


@dataclass(frozen=True, kw_only=True)
class Task(Fields):
    """A stored task, with its times in the user's zone, or another feature's `Completable`."""

    ref: str
    list_name: str
    colour: str
    done: bool = False
    completed: datetime | None = None
    foreign: bool = False
    is_synced: bool = False

    @property
    def is_own(self) -> bool:
        """Whether it is a task proper, which can be edited here."""
        return self.ref.startswith(Kind.TASK)

    @property
    def day(self) -> date | None:
        return self.due.date() if isinstance(self.due, datetime) else self.due

    def is_overdue(self, now: datetime) -> bool:
        if self.done or self.due is None:
            return False
        if isinstance(self.due, datetime):
            return self.due.astimezone(UTC) < now
        return self.due < now.date()

    def order(self) -> tuple[date, time, int]:
        """Sorts by day, with timed tasks first, and then by priority."""
        clock = self.due.time() if isinstance(self.due, datetime) else time.max
        return self.day or date.max, clock, -self.priority

    def item(self, ctx: Context) -> Item:
        facts = (
            when.describe_repeat(self.repeat, ctx.zone) if self.repeat else "",
            self._reminder(ctx),
            f"{self.priority.name.lower()} priority" if self.priority else "",
            f"in {self.list_name}" if self.list_id or not self.is_own else "",
        )
        hour = ctx.phrasing.time(self.due) if isinstance(self.due, datetime) else ""
        row = Item(self.title, ref=self.ref, untrusted=self.foreign, colour=self.colour)
        return replace(
            row.with_facts("" if self.done else hour, *facts),
            detail=", ".join(filter(None, (self._state(ctx), *facts))),
            day=self._heading(ctx),
            warning="Overdue" if self.is_overdue(ctx.now) else "",
        )

    def _heading(self, ctx: Context) -> str:
        if self.done:
            return f"Done {ctx.phrasing.day(self.completed)}" if self.completed else "Done"
        return day_heading(ctx, self.due) if self.due else "No date"

    def _state(self, ctx: Context) -> str:
        say = ctx.phrasing
        if self.done:
            return f"done {say.day(self.completed)}" if self.completed else "done"
        if self.due is None:
            return ""
        return f"{'overdue since' if self.is_overdue(ctx.now) else 'due'} {say.moment(self.due)}"

    def _reminder(self, ctx: Context) -> str:
        at = next((at for at in self.reminders if at > ctx.now), None)
        if at is None:
            return ""
        return "with a reminder" if at == self.due else f"reminder {ctx.phrasing.moment(at)}"


def shifted(reminders: tuple[datetime, ...], old: date, new: date) -> tuple[datetime, ...]:
    """The reminders of a task whose due date moves. Without two times, they keep their hour."""
    if isinstance(old, datetime) and isinstance(new, datetime):
        return tuple(new + (at - old) for at in reminders)
    days = timedelta(days=new.toordinal() - old.toordinal())
    return tuple(at + days for at in reminders)
