"""Moving an item between two collections of one account.

A move is queued as a deletion and an addition. Sent like that, it would decline or cancel a
meeting (RFC 6638, 3.2.3), so the deletion is delivered as a MOVE. The addition then finds the
item in its place, and writes only if it was also edited.
"""

from hashlib import sha256

from sqlalchemy import Select, delete, select, update

from deskhand_tools.core import activity
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav import reconcile
from deskhand_tools.dav.collections import ORIGIN
from deskhand_tools.dav.items import Resource
from deskhand_tools.dav.kind import Copy
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.sync import RemoteRow, UploadRow, UploadState

NOT_MOVED = (
    "The server would not move it. It stays where it is, since deleting it there would"
    " decline or cancel it."
)
# Besides a final refusal, the answers of servers that cannot move, or not to that place.
CANNOT_MOVE = (501, 502)


def new_href(ctx: Context, row: UploadRow) -> str:
    """The URL at which an upload creates its item: the same at each attempt, and nobody else's.

    Google ignores If-None-Match, so only a URL that no other client would pick is surely free.
    """
    copy = Copy.of(ctx, row)
    collection = copy.existing(ctx)
    ours = ctx.db.get_one(AccountRow, collection.account_id).secret_key
    name = sha256(f"{ours} {row.id} {row.uid}".encode()).hexdigest()[:32]
    return f"{collection.url}{name}{copy.kind.protocol.suffix}"


def arrival(ctx: Context, row: UploadRow) -> UploadRow | None:
    """The addition that, with this deletion, makes a move."""
    one = ctx.db.scalars(_in_account(ctx, row).where(UploadRow.id > row.id)).first()
    if row.text is not None or one is None or one.collection_id == row.collection_id:
        return None
    return one if one.text and one.state == UploadState.WAITING else None


def must_wait(ctx: Context, row: UploadRow) -> bool:
    """Whether an earlier write to the item is still to be sent, in another collection."""
    earlier = _in_account(ctx, row).where(
        UploadRow.id < row.id, UploadRow.state == UploadState.WAITING
    )
    return any(one.collection_id != row.collection_id for one in ctx.db.scalars(earlier))


def is_kept_elsewhere(ctx: Context, row: UploadRow) -> bool:
    tables = Copy.of(ctx, row).kind.tables
    other = (tables.items.uid == row.uid) & tables.within.is_distinct_from(row.collection_id)
    return ctx.db.scalar(select(tables.items.id).where(other)) is not None


def record(ctx: Context, row: UploadRow, target: UploadRow, moved: Resource) -> None:
    """Record a move. The base follows the item, so an edit made meanwhile is still noticed."""
    copy, old = Copy.of(ctx, target), reconcile.base_of(ctx, row)
    kind, digest = copy.kind, old.digest if old else ""
    ctx.db.execute(delete(RemoteRow).filter_by(**row.key))
    ctx.db.merge(RemoteRow(**target.key, href=moved.href, etag="", digest=digest))
    ctx.db.delete(row)
    ctx.db.flush()
    later = select(UploadRow.id).filter_by(kind=row.kind, uid=row.uid)
    is_last = not ctx.db.scalar(later.where(UploadRow.id > target.id))
    only_moved = is_last and kind.digest(target.text or "") == digest
    if only_moved and kind.digest(moved.text) != digest and (theirs := kind.readable(moved)):
        reconcile.adopt(ctx, copy, {target.uid: theirs})
        ctx.db.delete(target)


def take_back(ctx: Context, row: UploadRow) -> None:
    """Leave the item where the server has it. Any edits that came with the move still go."""
    later = list(ctx.db.scalars(_in_account(ctx, row).where(UploadRow.id > row.id)))
    copy = Copy.of(ctx, later[-1])
    tables = copy.kind.tables
    here = update(tables.items).where(copy.holds, tables.items.uid == row.uid)
    ctx.db.execute(here.values({tables.within.key: row.collection_id}))
    row.text = later[-1].text
    for one in later:
        ctx.db.delete(one)
    activity.note(ctx, ORIGIN, f"Not moved: {row.label}. {NOT_MOVED}")


def _in_account(ctx: Context, row: UploadRow) -> Select[UploadRow]:
    """The uploads of the item to any collection of its account, in their order."""
    copy = Copy.of(ctx, row)
    table = copy.kind.tables.collections
    siblings = select(table.id).filter_by(account_id=copy.existing(ctx).account_id)
    query = select(UploadRow).filter_by(kind=row.kind, uid=row.uid).order_by(UploadRow.id)
    return query.where(UploadRow.collection_id.in_(siblings))
