"""Sending writes as soon as they are approved, and telling the user how it went."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.dav import syncing, uploads
from deskhand_tools.dav.items import Write
from deskhand_tools.dav.kind import Copy, ItemKind
from deskhand_tools.dav.moves import NOT_MOVED
from deskhand_tools.dav.uploads import HELD, SETTLE, SETTLE_HINT
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.sync import UploadRow

BUSY_SECONDS = 20.0


def send_now(workspace: Workspace, kind: ItemKind, writes: Sequence[Write], card: Card) -> Card:
    """Try to deliver writes that were just approved, and say on their receipt how it went."""
    with workspace.reading() as ctx:
        targets = uploads.accounts(ctx, kind, writes)
    problem = ""
    for account in targets:
        try:
            syncing.sync(workspace, account, uploads.copies(kind, writes), BUSY_SECONDS)
        except ToolError as error:
            problem = str(error)
    with workspace.reading() as ctx:
        names = ", ".join(account.name for account in targets)
        return _receipt(ctx, kind, writes, card, names, problem)


def _receipt(
    ctx: Context, kind: ItemKind, writes: Sequence[Write], card: Card, names: str, problem: str
) -> Card:
    keys = {(write.collection_id, write.uid) for write in writes}
    queue = ctx.db.scalars(select(UploadRow).filter_by(kind=kind.name))
    left = [row for row in queue if (row.collection_id, row.uid) in keys]
    if held := [row.reason for row in left if row.state in HELD]:
        notes = (*card.notes, *dict.fromkeys(held), SETTLE)
        return Card(
            f"{card.headline} on this computer only", card.items, notes, command_hint=SETTLE_HINT
        )
    if left:
        note = f"It goes to {names} at the next sync. {problem}".strip()
        return Card(f"{card.headline}, waiting to be synced", card.items, (*card.notes, note))
    back = [write for write in writes if write.after is None and _is_stored(ctx, kind, write)]
    if back and uploads.is_move(writes) and not _is_stored(ctx, kind, writes[-1]):
        return Card("Not moved", notes=(NOT_MOVED,))
    if back:
        one = f"{'An' if kind.name[0] in 'aeiou' else 'A'} {kind.name}"
        note = f"{one} was changed on the server in the meantime, so it was not deleted there."
        headline = "Not deleted" if len(back) == len(writes) else f"{card.headline}, in part"
        return Card(headline, card.items, (note,))
    return replace(card, notes=(*card.notes, f"Saved to {names}."))


def _is_stored(ctx: Context, kind: ItemKind, write: Write) -> bool:
    return bool(Copy(kind, write.collection_id).texts(ctx, [write.uid]))
