"""The card for an event that is added or changed."""

from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import select

from deskhand_tools.calendar import calendars, cards, rows
from deskhand_tools.calendar.changes import writes
from deskhand_tools.calendar.changes.writes import Edit
from deskhand_tools.calendar.identity import own_addresses
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.queries.agenda import Details, Occurrence
from deskhand_tools.calendar.recurrence import plan
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.calendar import EventRow

CLASH_DAYS = timedelta(days=60)
MAX_CLASHES = 3


def receipt(
    ctx: Context,
    headline: str,
    edit: Edit,
    slot: datetime,
    notes: tuple[str, ...],
    before: Details | None = None,
) -> Card:
    """The card for an edit, drawn from the text to be stored so that it matches the calendar."""
    columns = writes.derive(edit.after or "")
    calendar = calendars.get(ctx, edit.calendar_id)
    identity = (edit.foreign, calendar.id, calendar.name, calendar.colour, calendar.read_only)
    item = rows.Stored(
        writes.NEW_ID, plan.load(columns["plan"]), *identity, own_addresses(ctx)[calendar.id]
    )
    instance = item.plan.at(slot, ctx.zone) or item.current(ctx.now, ctx.zone)
    assert instance is not None
    details = agenda.details_of(item, instance, columns["extras"], ctx.zone)
    one, was = details.occurrence, before.occurrence if before else None
    moved = was is None or (was.begins, was.ends) != (one.begins, one.ends)
    clashes = _clashes(ctx, item, one, was, _stored_ref(ctx, edit)) if moved else []
    said = [f"clashes with {cards.label(ctx, other)}" for other in clashes[:MAX_CLASHES]]
    where = f"in {calendar.name}" if len(calendars.every(ctx)) > 1 else ""
    unseen = (details.notes, details.attendees) != (
        (before.notes, before.attendees) if before else ("", ())
    )
    row = cards.warned(cards.full_item(ctx, details, where, body=unseen), ", ".join(said))
    if was and moved:
        notes = (f"It was {cards.span(ctx, was)}.", *notes)
    if moved and agenda.is_over(ctx, one):
        notes += ("That is in the past.",)
    if not calendar.shown:
        notes += ("Its calendar is hidden.",)
    foreign = row.untrusted or any(other.foreign for other in clashes[:MAX_CLASHES])
    return Card(headline, (replace(row, untrusted=foreign),), notes)


def _stored_ref(ctx: Context, edit: Edit) -> str:
    """The ref of what the edit replaces, with which it cannot clash."""
    query = select(EventRow.id).filter_by(calendar_id=edit.calendar_id, uid=edit.uid)
    return f"{rows.PREFIX}{ctx.db.scalar(query)}" if edit.before else ""


def _clashes(
    ctx: Context, item: rows.Stored, one: Occurrence, was: Occurrence | None, replaced: str
) -> list[Occurrence]:
    """The events that overlap the occurrence or, for a new series, its first two months."""
    own = [one]
    if was is None and one.repeats:
        instances = item.plan.instances(ctx.zone, one.begins, one.begins + CLASH_DAYS)
        own = [item.occurrence(instance, ctx.zone) for instance in instances]
    others = agenda.between(ctx, one.begins, own[-1].ends, hidden=True)
    replaced = was.series_ref if was else replaced
    others = [other for other in others if other.series_ref != replaced]
    # Its own series counts as it is about to be, not as it is stored.
    siblings = item.plan.instances(ctx.zone, one.begins, one.ends) if was else ()
    others += {item.occurrence(instance, ctx.zone) for instance in siblings} - {one}
    found = {other.series_ref: other for mine in own[::-1] for other in cards.clashes(mine, others)}
    return sorted(found.values(), key=agenda.order)
