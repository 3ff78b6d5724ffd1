"""What a removed account leaves outside its own tables: undo records and quotes."""

from sqlalchemy import delete, func, select, update

from deskhand_tools.core.workspace import Context
from deskhand_tools.dav import collections
from deskhand_tools.dav.kind import ItemKind, kinds
from deskhand_tools.storage import erasure
from deskhand_tools.storage.redaction import ERASED, headline_only
from deskhand_tools.storage.tables.core import ChangeRow, ChangeState, ImageRow


def before_removal(ctx: Context, account_id: int) -> None:
    """Erase the undo records of the account's items, and note how other texts name them."""
    copies = collections.of_account(ctx, account_id)
    for kind in dict.fromkeys(copy.kind for copy in copies):
        _forget_items(ctx, kind, [copy.id for copy in copies if copy.kind is kind])
    if copies:
        _forget_sync_notes(ctx, account_id)


def _forget_items(ctx: Context, kind: ItemKind, collection_ids: list[int]) -> None:
    tables = kind.tables
    theirs = tables.within.in_(collection_ids)
    for item_id, text in ctx.db.execute(select(tables.items.id, tables.text).where(theirs)).all():
        erasure.request(ctx.db, f"{kind.ref}{item_id}", f"{kind.title(text)}, ")
    of_items = ImageRow.table_name == tables.items.__tablename__
    was_theirs = func.json_extract(ImageRow.image, f"$.{tables.within.key}").in_(collection_ids)
    is_theirs = ImageRow.row_id.in_(select(tables.items.id).where(theirs))
    images = ctx.db.execute(
        delete(ImageRow)
        .where(of_items, was_theirs | is_theirs)
        .returning(ImageRow.change_id, func.json_extract(ImageRow.image, f"$.{tables.text.key}"))
    ).all()
    for text in {text for _, text in images if text}:
        erasure.request(ctx.db, quote=f"{kind.title(text)}, ")
    for change_id in {change_id for change_id, _ in images}:
        line = ctx.db.get_one(ChangeRow, change_id)
        line.summary = headline_only(line.summary)
        if line.inverse:
            line.inverse, line.state = None, ChangeState.NOTE


def _forget_sync_notes(ctx: Context, account_id: int) -> None:
    """Blank the log's sync notes with the last account, since they do not say whose they are."""
    tables = (kind.tables.collections for kind in kinds(ctx.workspace))
    if not any(ctx.db.scalar(select(one.id).where(one.account_id != account_id)) for one in tables):
        notes = update(ChangeRow).where(ChangeRow.who == "sync")
        ctx.db.execute(notes.values(summary=f"Synced: {ERASED}"))
