"""Sending edits as soon as they are approved, and telling the user how it went."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from deskhand_tools.calendar.caldav import syncing
from deskhand_tools.calendar.caldav.moves import NOT_MOVED
from deskhand_tools.calendar.caldav.uploads import HELD, SETTLE, SETTLE_HINT, accounts, is_move
from deskhand_tools.calendar.changes.writes import Edit
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.storage.tables.sync import UploadRow

BUSY_SECONDS = 20.0


def send_now(workspace: Workspace, edits: Sequence[Edit], card: Card) -> Card:
    """Try to deliver edits that were just approved, and say on their receipt how it went."""
    with workspace.reading() as ctx:
        targets = accounts(ctx, edits)
    problem = ""
    for account in targets:
        try:
            syncing.sync(workspace, account, {edit.calendar_id for edit in edits}, BUSY_SECONDS)
        except ToolError as error:
            problem = str(error)
    with workspace.reading() as ctx:
        names = ", ".join(account.name for account in targets)
        return _receipt(ctx, edits, card, names, problem)


def _receipt(ctx: Context, edits: Sequence[Edit], card: Card, names: str, problem: str) -> Card:
    keys = {(edit.calendar_id, edit.uid) for edit in edits}
    left = [row for row in ctx.db.scalars(select(UploadRow)) if (row.calendar_id, row.uid) in keys]
    if held := [row.reason for row in left if row.state in HELD]:
        notes = (*card.notes, *dict.fromkeys(held), SETTLE)
        return Card(
            f"{card.headline} on this computer only", card.items, notes, command_hint=SETTLE_HINT
        )
    if left:
        note = f"It goes to {names} at the next sync. {problem}".strip()
        return Card(f"{card.headline}, waiting to be synced", card.items, (*card.notes, note))
    back = [edit for edit in edits if edit.after is None and _is_stored(ctx, edit)]
    if back and is_move(edits) and not _is_stored(ctx, edits[-1]):
        return Card("Not moved", notes=(NOT_MOVED,))
    if back:
        note = "An event was changed on the server in the meantime, so it was not deleted there."
        headline = "Not deleted" if len(back) == len(edits) else f"{card.headline}, in part"
        return Card(headline, card.items, (note,))
    return replace(card, notes=(*card.notes, f"Saved to {names}."))


def _is_stored(ctx: Context, edit: Edit) -> bool:
    query = select(EventRow.id).filter_by(calendar_id=edit.calendar_id, uid=edit.uid)
    return ctx.db.scalar(query) is not None
