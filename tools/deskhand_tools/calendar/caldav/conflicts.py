"""Approved writes that the server did not get, and the user's choice of which version stays."""

import json
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import delete, select

from deskhand_tools.calendar import cards, rows
from deskhand_tools.calendar.caldav import uploads
from deskhand_tools.calendar.changes import writes
from deskhand_tools.calendar.changes.writes import Batch, Edit
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.recurrence import plan
from deskhand_tools.core.result import Card, Item, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow
from deskhand_tools.storage.tables.sync import RemoteRow, UploadRow

KEEP_MINE = "calendar.keep_mine"


@dataclass(frozen=True)
class Conflict:
    """An event with two versions.

    Attributes:
        reason: A sentence on how that came about.
        mine: The version here, for showing; `Item.line()` gives all of it.
        theirs: Likewise, the server's.
        mine_text: The version here as iCalendar; None if it is deleted.
        theirs_text: Likewise, the server's.
    """

    id: int
    title: str
    calendar: str
    account: str
    reason: str
    mine: Item
    theirs: Item
    mine_text: str | None
    theirs_text: str | None


def conflicts(ctx: Context) -> list[Conflict]:
    query = select(UploadRow).where(UploadRow.state.in_(uploads.HELD)).order_by(UploadRow.id)
    return [_conflict(ctx, row) for row in ctx.db.scalars(query).all()]


def by_event(ctx: Context) -> dict[str, int]:
    """The id of each conflict whose event is still here, by the ref of its series."""
    same = (EventRow.calendar_id == UploadRow.calendar_id) & (EventRow.uid == UploadRow.uid)
    query = select(EventRow.id, UploadRow.id).join(EventRow, same).select_from(UploadRow)
    found = ctx.db.execute(query.where(UploadRow.state.in_(uploads.HELD)))
    return {f"{rows.PREFIX}{event_id}": conflict_id for event_id, conflict_id in found}


def resolve_conflict(
    ctx: Context, conflict_id: int, keep: Literal["mine", "theirs"]
) -> Result | Proposal:
    """Keep one version. Keeping mine writes to the server, so it is only proposed."""
    row = held(ctx, conflict_id)
    conflict = _conflict(ctx, row)
    if keep == "theirs":
        return _keep_theirs(ctx, row, conflict)
    if keep != "mine":
        raise ToolError("Keep either 'mine' or 'theirs'.")
    card = Card("Your version kept", (conflict.mine,))
    question = "Replace the server's version with yours?"
    batch = Batch((overwriting(row),), card, question, "Keep mine")
    more = {"conflict": row.id, "theirs": conflict.theirs.line()}
    return Proposal(KEEP_MINE, {**batch.proposal().payload, **more})


def held(ctx: Context, conflict_id: int) -> UploadRow:
    row = ctx.db.get(UploadRow, conflict_id) if 0 < conflict_id < 2**63 else None
    if row is None or row.state not in uploads.HELD:
        raise NotFoundError(
            "There is no such conflict now.", command_hint="See 'deskhand conflicts'."
        )
    return row


def overwriting(row: UploadRow) -> Edit:
    """What keeping mine does to the server."""
    return Edit(row.calendar_id, row.uid, row.theirs, row.text, foreign=True)


def requeue(ctx: Context, row: UploadRow) -> None:
    """Queue an approved write again, to replace only the version that the user was shown."""
    from deskhand_tools.calendar.caldav import content

    if row.theirs is None:
        ctx.db.execute(delete(RemoteRow).filter_by(calendar_id=row.calendar_id, uid=row.uid))
    elif base := ctx.db.get(RemoteRow, (row.calendar_id, row.uid)):
        base.etag, base.digest = "", content.digest(row.theirs)
    edit = overwriting(row)
    ctx.db.delete(row)
    uploads.add(ctx, [edit])


def _keep_theirs(ctx: Context, row: UploadRow, conflict: Conflict) -> Result:
    from deskhand_tools.calendar.caldav import content, reconcile

    base = ctx.db.get(RemoteRow, (row.calendar_id, row.uid))
    theirs = content.Resource(base.href if base else "", "", row.theirs) if row.theirs else None
    edits = reconcile.adopt(ctx, row.calendar_id, {row.uid: content.readable(theirs)})
    ctx.db.delete(row)
    card = Card("Undone", (conflict.mine,))
    back = Batch(tuple(edit.reversed() for edit in edits), card, "Put your version back?", "Undo")
    return Result(Card("The server's version kept", (conflict.theirs,)), undo=back.proposal())


def _conflict(ctx: Context, row: UploadRow) -> Conflict:
    calendar = ctx.db.get_one(CalendarRow, row.calendar_id)
    return Conflict(
        id=row.id,
        title=row.label,
        calendar=calendar.name,
        account=ctx.db.get_one(AccountRow, calendar.account_id).name,
        reason=row.reason,
        mine=_shown(ctx, row.text) if row.text else Item("Deleted"),
        theirs=_shown(ctx, row.theirs) if row.theirs else Item("Not on the server"),
        mine_text=row.text,
        theirs_text=row.theirs,
    )


def _shown(ctx: Context, text: str) -> Item:
    """The event and all its exceptions, since the difference may lie in any of them."""
    try:
        columns = writes.derive(text)
    except ToolError as error:
        return Item("A version that cannot be read", str(error), untrusted=True)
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
