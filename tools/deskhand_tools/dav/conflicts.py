"""Approved writes that the server did not get, and the user's choice of which version stays."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import delete, select

from deskhand_tools.core.result import Card, Item, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav import reconcile, uploads
from deskhand_tools.dav.items import Resource, Write
from deskhand_tools.dav.kind import Copy, ItemKind
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.sync import RemoteRow, UploadRow

KEPT, REPLACE, KEEP = "Your version kept", "Replace the server's version with yours?", "Keep mine"
PUT_BACK = "Put your version back?"
CHANGED_AGAIN = "The server's version has changed again. Look at the conflict once more."


@dataclass(frozen=True)
class Conflict:
    """An item with two versions.

    Attributes:
        reason: A sentence on how that came about.
        mine: The version here, for showing; `Item.line()` gives all of it.
        theirs: Likewise, the server's.
        mine_text: The version here as iCalendar or vCard; None if it is deleted.
        theirs_text: Likewise, the server's.
        kind: What it is, such as "task".
    """

    id: int
    title: str
    collection: str
    account: str
    reason: str
    mine: Item
    theirs: Item
    mine_text: str | None
    theirs_text: str | None
    kind: str = "event"


def conflicts(ctx: Context) -> list[Conflict]:
    query = select(UploadRow).where(UploadRow.state.in_(uploads.HELD)).order_by(UploadRow.id)
    return [_conflict(ctx, row) for row in ctx.db.scalars(query).all()]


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
    return Copy.of(ctx, row).kind.keeping_mine(ctx, row, conflict.mine, conflict.theirs)


def held(ctx: Context, conflict_id: int) -> UploadRow:
    row = ctx.db.get(UploadRow, conflict_id) if 0 < conflict_id < 2**63 else None
    if row is None or row.state not in uploads.HELD:
        raise NotFoundError(
            "There is no such conflict now.", command_hint="See 'deskhand conflicts'."
        )
    return row


def overwriting(row: UploadRow) -> Write:
    """What keeping mine does to the server."""
    return Write(row.collection_id, row.uid, row.theirs, row.text)


def requeue(ctx: Context, row: UploadRow) -> None:
    """Queue an approved write again, to replace only the version that the user was shown."""
    kind, write = Copy.of(ctx, row).kind, overwriting(row)
    if row.theirs is None:
        ctx.db.execute(delete(RemoteRow).filter_by(**row.key))
    elif base := reconcile.base_of(ctx, row):
        base.etag, base.digest = "", kind.digest(row.theirs)
    ctx.db.delete(row)
    uploads.add(ctx, kind, [write])


def _keep_theirs(ctx: Context, row: UploadRow, conflict: Conflict) -> Result:
    copy, base = Copy.of(ctx, row), reconcile.base_of(ctx, row)
    theirs = Resource(base.href if base else "", "", row.theirs) if row.theirs else None
    adopted = reconcile.adopt(ctx, copy, {row.uid: copy.kind.readable(theirs)})
    ctx.db.delete(row)
    back = copy.kind.putting_back(ctx, adopted, Card("Undone", (conflict.mine,)))
    return Result(Card("The server's version kept", (conflict.theirs,)), undo=back)


def _conflict(ctx: Context, row: UploadRow) -> Conflict:
    copy = Copy.of(ctx, row)
    kind, collection = copy.kind, copy.existing(ctx)
    return Conflict(
        id=row.id,
        title=row.label,
        collection=collection.name,
        account=ctx.db.get_one(AccountRow, collection.account_id).name,
        reason=row.reason,
        mine=_shown(ctx, kind, row.text) if row.text else Item("Deleted"),
        theirs=_shown(ctx, kind, row.theirs) if row.theirs else Item("Not on the server"),
        mine_text=row.text and kind.for_server(row.text, None),
        theirs_text=row.theirs,
        kind=kind.name,
    )


def _shown(ctx: Context, kind: ItemKind, text: str) -> Item:
    try:
        return kind.shown(ctx, text)
    except ToolError as error:
        return Item("A version that cannot be read", str(error), untrusted=True)
