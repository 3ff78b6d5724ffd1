"""The calendar's copy of a meeting."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, select

from deskhand_tools.calendar import rows
from deskhand_tools.calendar.ical import component
from deskhand_tools.calendar.rows import Occurrence
from deskhand_tools.calendar.scheduling.meeting import Meeting, Slot
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow


@dataclass(frozen=True)
class Copy:
    id: int
    calendar_id: int
    uid: str
    text: str
    foreign: bool
    read_only: bool

    @property
    def ref(self) -> str:
        return f"{rows.PREFIX}{self.id}"

    def meeting(self) -> Meeting:
        return Meeting(component.parse(self.text))


def where(ctx: Context, *conditions: ColumnElement[bool]) -> list[Copy]:
    """The copies that meet the conditions. Those that can be changed come first."""
    columns = (EventRow.id, EventRow.calendar_id, EventRow.uid, EventRow.text, EventRow.foreign)
    query = select(*columns, CalendarRow.read_only).join(CalendarRow).where(*conditions)
    order = (CalendarRow.read_only, CalendarRow.account_id.is_(None), EventRow.id)
    return [Copy(*row) for row in ctx.db.execute(query.order_by(*order))]


def by_uid(ctx: Context, uid: str) -> Copy | None:
    return next(iter(where(ctx, EventRow.uid == uid)), None)


def by_id(ctx: Context, event_id: int | str) -> Copy:
    return where(ctx, EventRow.id == event_id)[0]


def occurrence(ctx: Context, version: Meeting, slot: Slot = None) -> Occurrence | None:
    """The slot's occurrence, or else the current one, of a version that need not be stored."""
    item = rows.Stored("", version.plan, True, 0, "", "", False)
    instance = item.plan.at(slot, ctx.zone) if slot else item.current(ctx.now, ctx.zone)
    return item.occurrence(instance, ctx.zone) if instance else None
