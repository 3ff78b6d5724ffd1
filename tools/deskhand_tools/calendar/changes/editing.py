"""Adding and changing events, for the editor, for dragging and for the tools.

Each function is work for `Toolbox.perform`.
"""

from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import select

from deskhand_tools.calendar import calendars, cards, rows
from deskhand_tools.calendar.changes.deleting import opened
from deskhand_tools.calendar.changes.receipt import receipt
from deskhand_tools.calendar.changes.writes import Batch, Edit
from deskhand_tools.calendar.fields import (
    EventFields,
    Scope,
    like,
    on_own_clock,
    same_time,
    wall_clock,
)
from deskhand_tools.calendar.ical.write_fields import PLAIN_FIELDS
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.queries.agenda import Details
from deskhand_tools.calendar.recurrence import month_ends, rule
from deskhand_tools.calendar.recurrence.rescheduling import first_time, reschedule
from deskhand_tools.calendar.recurrence.series import Series
from deskhand_tools.calendar.scheduling.announcing import commit
from deskhand_tools.core.result import Card, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.text.phrasing import count

ALONE = "Someone else organises this, so it moves for you alone. The others keep the old time."
SCOPE_NOTES = {
    Scope.ONE: "Only this occurrence; the rest of the series stays as it is.",
    Scope.FOLLOWING: "This and all following occurrences.",
    Scope.ALL: "The whole series.",
}


def fields_of(ctx: Context, ref: str) -> EventFields:
    """What an editor starts from. `change` writes only the fields that then differ."""
    return EventFields.of(agenda.details(ctx, ref))


def create(
    ctx: Context, fields: EventFields, notes: tuple[str, ...] = (), foreign: bool = False
) -> Result | Proposal:
    """Add an event. A series starts on the first day that its rule gives from `fields.start`."""
    fields.check()
    fields, notes = _clamped(fields, notes)
    fields = _on_rule(fields)
    series = Series.new(fields, ctx.zone)
    calendar_id = fields.calendar_id or calendars.default(ctx).id
    edit = Edit(calendar_id, series.uid, None, _surviving(ctx, series), foreign)
    card = receipt(ctx, "Event added", edit, wall_clock(fields.start), notes)
    return commit(ctx, Batch((edit,), card, "Add this event?", "Add event"))


def change(
    ctx: Context, ref: str, fields: EventFields, scope: Scope = Scope.ONE
) -> Result | Proposal:
    """Change an event. A new rule covers at least what follows, and a new calendar all."""
    item, instance = rows.locate(ctx, ref)
    before = agenda.details(ctx, ref)
    old, slot = EventFields.of(before), instance.slot
    is_new_rule = rule.parts_of(fields.rrule) != rule.parts_of(old.rrule)
    fields, notes = _clamped(fields, ()) if is_new_rule else (fields, ())
    new = _settled(ctx, old, fields)
    if new == old and new.start is old.start:
        return Result(Card("Already so; nothing changed", (cards.full_item(ctx, before),)))
    scope = _widened(Scope(scope), old, new) if item.plan.repeats else Scope.ALL
    edit, series = opened(ctx, item)
    edits = []
    if scope is Scope.FOLLOWING and (head := _head(ctx, item, slot)):
        edits.append(replace(edit, after=head))
        series.keep(low=slot)
        series.detach()
        edit = replace(edit, uid=series.uid, before=None)
    elif new.calendar_id and new.calendar_id != old.calendar_id:
        edits.append(replace(edit, after=None))
        edit = _in_calendar(ctx, edit, new.calendar_id)
    exceptions = len(series.plan.overrides.keys() - {slot})
    slot = _rewrite(series, slot, old, new, scope)
    if item.plan.repeats:
        notes = (SCOPE_NOTES[scope], *notes)
    if series.invited and (
        new.start is not old.start or new.end is not old.end or new.rrule != old.rrule
    ):
        notes += (ALONE,)
    if (lost := exceptions - len(series.plan.overrides)) > 0:
        notes += (f"The new repeat has no place for {count(lost, 'changed occurrence')}.",)
    edit = replace(edit, after=_surviving(ctx, series))
    card = receipt(ctx, "Event changed", edit, slot, notes, before)
    return commit(ctx, Batch((*edits, edit), card, "Change this event?", "Change event"))


def move(
    ctx: Context, ref: str, start: date, end: date, scope: Scope = Scope.ONE
) -> Result | Proposal:
    """Move or resize it, to days or to times in the user's zone. It keeps its own zone."""
    return change(ctx, ref, with_times(ctx, agenda.details(ctx, ref), start, end), scope)


def with_times(ctx: Context, details: Details, start: date, end: date) -> EventFields:
    """The event's fields at another time. It keeps its zone, unless the time names a third one."""
    elsewhere = isinstance(start, datetime) and start.tzinfo not in (ctx.zone, UTC, None)
    if not elsewhere and not details.occurrence.all_day:
        local = (on_own_clock(edge, ctx.zone) for edge in (start, end))
        start, end = (on_own_clock(edge, details.zone) for edge in local)
    return replace(EventFields.of(details), start=start, end=end)


def _settled(ctx: Context, old: EventFields, new: EventFields) -> EventFields:
    """The new fields, holding the old values wherever they only restate them."""
    new.check(old)
    same_rule = rule.parts_of(new.rrule) == rule.parts_of(old.rrule)
    new = replace(
        new,
        reminders=tuple(sorted(set(new.reminders))),
        rrule=old.rrule if same_rule else new.rrule,
        calendar_id=new.calendar_id or old.calendar_id,
    )
    if not same_rule:
        return new if old.rrule else _on_rule(new)
    zones = (getattr(old.start, "tzinfo", None), ctx.zone)
    same = same_time(new.start, old.start) and same_time(new.end, old.end)
    if same and getattr(new.start, "tzinfo", None) in zones:
        return replace(new, start=old.start, end=old.end)
    return new


def _clamped(fields: EventFields, notes: tuple[str, ...]) -> tuple[EventFields, tuple[str, ...]]:
    text = month_ends.clamped(fields.rrule, fields.start)
    if text == fields.rrule:
        return fields, notes
    return replace(fields, rrule=text), (*notes, month_ends.NOTE)


def _on_rule(fields: EventFields) -> EventFields:
    if not fields.rrule:
        return fields
    start = wall_clock(fields.start)
    later = first_time(fields.rrule, start) - start
    start_there, end_there = start + later, wall_clock(fields.end) + later
    return replace(fields, start=like(fields.start, start_there), end=like(fields.end, end_there))


def _widened(scope: Scope, old: EventFields, new: EventFields) -> Scope:
    if new.calendar_id != old.calendar_id:
        return Scope.ALL
    return Scope.FOLLOWING if scope is Scope.ONE and new.rrule != old.rrule else scope


def _head(ctx: Context, item: rows.Stored, slot: datetime) -> str | None:
    """What is left of the series before a slot."""
    _, series = opened(ctx, item)
    series.keep(high=slot)
    return series.text(ctx.now)


def _in_calendar(ctx: Context, edit: Edit, calendar_id: int) -> Edit:
    if ctx.db.scalar(select(EventRow.id).filter_by(calendar_id=calendar_id, uid=edit.uid)):
        raise ToolError("That calendar already has a copy of this event. Delete one of them.")
    return replace(edit, calendar_id=calendar_id, before=None)


def _rewrite(
    series: Series, slot: datetime, old: EventFields, new: EventFields, scope: Scope
) -> datetime:
    """Apply the differences, and return the slot that the occurrence has afterwards."""
    values: dict[str, Any] = {
        name: getattr(new, name)
        for name in PLAIN_FIELDS
        if getattr(new, name) != getattr(old, name)
    }
    moved = new.start is not old.start or new.end is not old.end
    if scope is Scope.ONE or (series.plan.master is None and not series.plan.repeats):
        series.change_one(slot, values, (new.start, new.end) if moved else None)
        return slot
    if old.rrule and not new.rrule:
        series.keep_only(slot)
    series.set_fields(values, slot)
    return reschedule(series, slot, old, new) if moved or new.rrule != old.rrule else slot


def _surviving(ctx: Context, series: Series) -> str:
    if text := series.text(ctx.now):
        return text
    raise ToolError("That repeat ends before it starts. Give a later end.")
