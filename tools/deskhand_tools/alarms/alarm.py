"""An alarm, timer or reminder, and how it is shown."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

from deskhand_tools import when
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.text import phrasing


class AlarmKind(StrEnum):
    ALARM = "alarm"
    TIMER = "timer"
    REMINDER = "reminder"


def untitled(kind: AlarmKind, length: timedelta | None) -> str:
    """The name of one with no label. A timer goes by its length, as in "1 hour 30 minute timer"."""
    if kind is not AlarmKind.TIMER or not length:
        return kind.capitalize()
    return " ".join((*(word.removesuffix("s") for word in phrasing.length(length).split()), kind))


@dataclass(frozen=True)
class Alarm:
    """An alarm, timer or reminder, with all times in the user's zone.

    Attributes:
        time: When it rings next or, if it is off or over, when it would or did.
        next: When it rings next, snoozing aside; None if it is off or over.
        repeat: An RRULE value, for a series that begins at `time`.
        length: A timer's.
        zone: The zone that it keeps to; None if it follows the user.
        skipping: Whether it passes over a ring before `next`.
        rang: When it last rang.
        paused: The time that a paused timer has left.
        overdue: Whether it is a single reminder whose time came, and that nobody dealt with.
    """

    id: int
    kind: AlarmKind
    label: str
    time: datetime
    next: datetime | None
    repeat: str | None
    enabled: bool
    length: timedelta | None
    zone: ZoneInfo | None
    skipping: bool
    rang: datetime | None
    snoozed_until: datetime | None
    foreign: bool
    paused: timedelta | None = None
    overdue: bool = False

    @property
    def ref(self) -> str:
        return f"{Kind.ALARM}{self.id}"

    @property
    def title(self) -> str:
        return self.label or untitled(self.kind, self.length)

    @property
    def rings_at(self) -> datetime | None:
        """When it will next make a sound."""
        times = filter(None, (self.next, self.snoozed_until))
        return min(times, key=datetime.timestamp, default=None)

    def left(self, now: datetime) -> timedelta:
        """The time until it rings. It is elapsed time, so a clock change does not alter it."""
        if self.paused:
            return self.paused
        return max((self.rings_at or now).astimezone(UTC) - now.astimezone(UTC), timedelta())

    def item(self, ctx: Context, with_kind: bool = False) -> Item:
        kind = self.kind.value if with_kind and self.label else ""
        return Item(self.title, ref=self.ref, untrusted=self.foreign).with_facts(
            kind, *self.facts(ctx)
        )

    def facts(self, ctx: Context) -> list[str]:
        """The parts of its row's detail, with the time first."""
        say = ctx.phrasing
        if self.paused:
            return [f"{phrasing.length(self.paused)} left", "paused"]
        if self.overdue:
            return [f"overdue since {say.moment(self.time)}"]
        if self.snoozed_until and not self.repeat:
            return [f"snoozed until {say.moment(self.snoozed_until)}"]
        if self.kind is AlarmKind.TIMER and self.next:
            ends = (
                say.time(self.next) if self.next.date() == ctx.now.date() else say.moment(self.next)
            )
            return [f"{phrasing.length(self.left(ctx.now))} left", f"ends {ends}"]
        there = self.zone and self.zone.key not in ("UTC", ctx.zone.key) and self.zone
        place = there.key.rpartition("/")[2].replace("_", " ") if there else ""
        return [
            say.moment(self.time) if self.next else say.time(self.time),
            f"{say.clock(self.time.astimezone(there))} in {place}" if there else "",
            when.describe_repeat(self.repeat, ctx.zone) if self.repeat else "",
            f"snoozed until {say.time(self.snoozed_until)}" if self.snoozed_until else "",
            "" if self.next else "off",
        ]
