"""Deleting events and occurrences."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import select

from deskhand_tools.calendar import cards, rows
from deskhand_tools.calendar.changes.writes import Batch, Edit
from deskhand_tools.calendar.fields import Scope
from deskhand_tools.calendar.ical import component, entries
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.queries.agenda import Occurrence
from deskhand_tools.calendar.recurrence.plan import Instance
from deskhand_tools.calendar.recurrence.series import Series
from deskhand_tools.calendar.rows import Stored
from deskhand_tools.calendar.scheduling.announcing import commit
from deskhand_tools.core.result import Card, Item, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.text.phrasing import count

Targets = Sequence[tuple[Stored, Instance]]

EXTENTS = {
    Scope.ONE: "only this occurrence of the series",
    Scope.FOLLOWING: "and all following occurrences",
    Scope.ALL: "the whole series",
}


def delete(ctx: Context, ref: str, scope: Scope = Scope.ONE) -> Result | Proposal:
    return delete_many(ctx, [rows.locate(ctx, ref)], Scope(scope))


def delete_many(
    ctx: Context, targets: Targets, scope: Scope, notes: tuple[str, ...] = (), ask: bool = False
) -> Result | Proposal:
    slots: dict[int | str, tuple[Stored, list[datetime]]] = {}
    for item, instance in targets:
        slots.setdefault(item.id, (item, []))[1].append(instance.slot)
    edits = tuple(_without(ctx, item, gone, scope) for item, gone in slots.values())
    listed = sorted((item.occurrence(one, ctx.zone) for item, one in targets), key=agenda.order)
    items = tuple(_row(ctx, one, scope) for one in listed[: cards.MAX_ITEMS])
    many = count(len(listed), "event")
    headline = "Event deleted" if len(listed) == 1 else f"{many} deleted"
    card = Card(headline, items, (*cards.more(len(listed)), *notes))
    return commit(ctx, Batch(edits, card, f"Delete {many}?", f"Delete {many}"), len(edits), ask)


def opened(ctx: Context, item: Stored) -> tuple[Edit, Series]:
    """An edit that as yet changes nothing, and the item to work on."""
    edit = _unchanged(ctx, item)
    calendar = component.parse(edit.before or "")
    organisers = (one for event in calendar.named("VEVENT") for one in event.all("ORGANIZER"))
    named = {entries.address_of(one).lower() for one in organisers} - {""}
    return edit, Series(calendar, ctx.zone, invited=bool(named - item.addresses))


def _unchanged(ctx: Context, item: Stored) -> Edit:
    uid, text = ctx.db.execute(select(EventRow.uid, EventRow.text).filter_by(id=item.id)).one()
    return Edit(item.calendar_id, uid, text, text, item.foreign)


def _without(ctx: Context, item: Stored, slots: list[datetime], scope: Scope) -> Edit:
    if scope is Scope.ALL or not item.plan.repeats:
        return replace(_unchanged(ctx, item), after=None)
    edit, series = opened(ctx, item)
    if scope is Scope.ONE:
        series.skip(slots)
    else:
        series.keep(high=min(slots))
    return replace(edit, after=series.text(ctx.now))


def _row(ctx: Context, one: Occurrence, scope: Scope) -> Item:
    """A deleted event's row. A skipped occurrence keeps its ref, for "and Monday's too"."""
    row = cards.item(ctx, one, EXTENTS[scope] if one.repeats else "")
    return replace(row, ref=one.ref if one.repeats and scope is Scope.ONE else "")
