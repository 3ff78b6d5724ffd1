"""Selecting stored items, and turning their instances into what callers see."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, select

from deskhand_tools.calendar.identity import own_addresses
from deskhand_tools.calendar.recurrence.plan import DAWN, DUSK, Instance, Plan, load
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow

BRIEF_SECONDS = 10 * 86400
PREFIX = Kind.EVENT.value
REF = re.compile(rf"{PREFIX}(\d{{1,15}})(?:-(\d{{8}}(?:T\d{{6}})?))?", re.I | re.A)
ME = "me"  # Stands for the user among those who declined, where no address does.
GONE = "That event is no longer in the calendar."


class Attendee(NamedTuple):
    name: str = ""
    address: str = ""

    def __str__(self) -> str:
        return f"{self.name} <{self.address}>" if all(self) else self.name or self.address


@dataclass(frozen=True, slots=True)
class Occurrence:
    """One appearance of an event.

    Attributes:
        start: A date if it lasts all day, or else an aware time in the user's zone.
        end: Likewise, and exclusive.
        begins: The start in UTC, also for whole days. Compare and subtract these.
        ends: The end in UTC.
        busy: Whether it takes up time. An all-day event does only if it is marked so.
        foreign: Whether someone else may have written its text.
        declined: Whether the user said no to it. It is then not busy, and does not ring.
        flawed: Whether a part of its item that bears on this time could not be read.
    """

    ref: str
    title: str
    start: date | datetime
    end: date | datetime
    location: str
    repeats: bool
    calendar_id: int
    calendar: str
    colour: str
    read_only: bool
    foreign: bool
    busy: bool
    begins: datetime
    ends: datetime
    declined: bool = False
    flawed: bool = False

    @property
    def all_day(self) -> bool:
        return not isinstance(self.start, datetime)

    @property
    def series_ref(self) -> str:
        return self.ref.partition("-")[0]


class Stored(NamedTuple):
    """An item's plan, with what its occurrences show of its calendar, and the user's addresses."""

    id: int | str
    plan: Plan
    foreign: bool
    calendar_id: int
    calendar: str
    colour: str
    read_only: bool
    addresses: frozenset[str] = frozenset()

    def occurrence(self, instance: Instance, local: ZoneInfo) -> Occurrence:
        entry, repeats = instance.entry, self.plan.repeats
        start: date
        end: date
        if entry.all_day:
            start, end = instance.wall.date(), (instance.wall + entry.length).date()
        else:
            start, end = instance.begins.astimezone(local), instance.ends.astimezone(local)
        suffix = self._suffix(instance.slot) if repeats else ""
        declined = ME in entry.declined_by or not self.addresses.isdisjoint(entry.declined_by)
        return Occurrence(
            f"{PREFIX}{self.id}{suffix}",
            entry.title,
            start,
            end,
            entry.location,
            repeats,
            self.calendar_id,
            self.calendar,
            self.colour,
            self.read_only,
            self.foreign,
            entry.busy and not declined,
            instance.begins,
            instance.ends,
            declined,
            bool(self.plan.flaws and self.plan.flaws_in(instance.begins, instance.ends)),
        )

    def current(self, now: datetime, local: ZoneInfo) -> Instance | None:
        """The occurrence that is running or comes next; failing that, the last one."""
        coming = next(self.plan.instances(local, in_utc(now)), None)
        return coming or max(self.plan.instances(local), key=lambda one: one[:3], default=None)

    def _suffix(self, slot: datetime) -> str:
        day = slot.year * 10000 + slot.month * 100 + slot.day
        master = self.plan.master
        usual = master and master.start.time() == slot.time()
        return f"-{day}" if usual else f"-{day}T{slot:%H%M%S}"


def in_utc(moment: datetime) -> datetime:
    return min(max(moment, DAWN), DUSK).astimezone(UTC)


def stored(ctx: Context, *conditions: ColumnElement[bool]) -> list[Stored]:
    columns = select(CalendarRow.id, CalendarRow.name, CalendarRow.colour, CalendarRow.read_only)
    connection = ctx.db.connection()
    ctx.db.flush()
    own = own_addresses(ctx)
    calendars = {row[0]: (*row, own[row[0]]) for row in connection.execute(columns)}
    query = select(EventRow.id, EventRow.plan, EventRow.foreign, EventRow.calendar_id)
    return [
        Stored(number, load(plan), foreign, *calendars[calendar_id])
        for number, plan, foreign, calendar_id in connection.execute(query.where(*conditions)).all()
    ]


def near(start: datetime, end: datetime) -> ColumnElement[bool]:
    """A condition met by every item that happens or rings in the range, and by few others."""
    low, high = int(in_utc(start).timestamp()), int(in_utc(end).timestamp())
    brief = EventRow.lasting.is_(False) & EventRow.first.between(low - BRIEF_SECONDS, high)
    lasting = EventRow.lasting.is_(True) & (EventRow.first <= high)
    return (brief | lasting) & (EventRow.last >= low)


def locate(ctx: Context, ref: str) -> tuple[Stored, Instance]:
    """The item and occurrence that a ref names. A series' own ref gives its current one."""
    parts = REF.fullmatch(ref.strip())
    items = stored(ctx, EventRow.id == int(parts[1])) if parts else []
    if not parts or not items:
        raise NotFoundError(GONE)
    item = items[0]
    named = parts[2] and item.plan.repeats
    instance = _named(item.plan, parts[2], ctx.zone) if named else item.current(ctx.now, ctx.zone)
    if instance is None or (parts[2] and not named and f"{instance.slot:%Y%m%d}" != parts[2][:8]):
        raise NotFoundError(GONE)
    return item, instance


def extras_key(slot: datetime | None) -> str:
    return slot.isoformat() if slot else ""


def read_extras(extras: str, slot: datetime | None) -> tuple[str, tuple[Attendee, ...]]:
    """The notes and attendees of the entry that fills a slot."""
    entries = json.loads(extras)
    notes, people = entries.get(extras_key(slot)) or entries[extras_key(None)]
    return notes, tuple(map(Attendee._make, people))


def _named(plan: Plan, name: str, local: ZoneInfo) -> Instance | None:
    try:
        slot = datetime.fromisoformat(name.upper())
    except ValueError:
        return None
    if len(name) == len("20000101") and plan.master:
        slot = datetime.combine(slot.date(), plan.master.start.time())
    return plan.at(slot, local) if DAWN.year <= slot.year < DUSK.year else None
