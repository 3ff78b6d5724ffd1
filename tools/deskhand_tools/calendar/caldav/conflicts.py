"""The events that have two versions: finding them, and showing each version."""

import json
from dataclasses import replace

from sqlalchemy import select

from deskhand_tools.calendar import cards, rows
from deskhand_tools.calendar.changes import writes
from deskhand_tools.calendar.changes.writes import Edit
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.recurrence import plan
from deskhand_tools.core.result import Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav.uploads import HELD
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.storage.tables.sync import UploadRow

KEEP_MINE = "calendar.keep_mine"
EVENT = "event"  # The name of their kind of synced item.


def by_event(ctx: Context) -> dict[str, int]:
    """The id of each conflict whose event is still here, by the ref of its series."""
    same = (EventRow.calendar_id == UploadRow.collection_id) & (EventRow.uid == UploadRow.uid)
    query = select(EventRow.id, UploadRow.id).join(EventRow, same).select_from(UploadRow)
    found = ctx.db.execute(query.where(UploadRow.kind == EVENT, UploadRow.state.in_(HELD)))
    return {f"{rows.PREFIX}{event_id}": conflict_id for event_id, conflict_id in found}


def overwriting(row: UploadRow) -> Edit:
    """What keeping mine does to the server."""
    return Edit(row.collection_id, row.uid, row.theirs, row.text, foreign=True)


def shown(ctx: Context, text: str) -> Item:
    """The event and all its exceptions, since the difference may lie in any of them."""
    columns = writes.derive(text)
    series = plan.load(columns["plan"])
    shown = []
    if master := series.master:
        # Drawn apart from its exceptions, one of which may fill its first slot.
        first = plan.place(master, master.start, master.start, ctx.zone)
        shown.append(_entry(ctx, replace(series, overrides={}), first, _own(columns["extras"])))
    for slot, entry in sorted(series.overrides.items()):
        instance = plan.place(entry, slot, entry.start, ctx.zone)
        shown.append(_entry(ctx, replace(series, rrule=""), instance, columns["extras"]))
    lines = [shown[0].body, *(f"Exception: {one.line()}" for one in shown[1:])]
    if skipped := sorted(series.skipped):
        lines.append(f"Not on {', '.join(f'{slot:%Y-%m-%d}' for slot in skipped)}")
    return Item(shown[0].title, shown[0].detail, "\n".join(filter(None, lines)), untrusted=True)


def _entry(ctx: Context, series: plan.Plan, instance: plan.Instance, extras: str) -> Item:
    stored = rows.Stored(0, series, True, 0, "", "", False)
    details = agenda.details_of(stored, instance, extras, ctx.zone)
    return cards.full_item(ctx, details, "cancelled" if instance.entry.cancelled else "", body=True)


def _own(extras: str) -> str:
    """The notes and attendees of the series itself."""
    key = rows.extras_key(None)
    return json.dumps({key: json.loads(extras)[key]})
