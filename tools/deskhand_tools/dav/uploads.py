"""The queue of approved writes. Only the operations behind the approval gate add to it."""

from collections.abc import Iterable, Sequence

from sqlalchemy import delete, func, select, update

from deskhand_tools.accounts import store
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav import collections
from deskhand_tools.dav.items import Write
from deskhand_tools.dav.kind import Copy, ItemKind
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.sync import UploadRow, UploadState

HELD = (UploadState.CONFLICT, UploadState.REFUSED)
UNSETTLED = (UploadState.CONFLICT, UploadState.DOUBTED)
SETTLE = "Choose which version to keep under Settings, Accounts."
SETTLE_HINT = "Or see 'deskhand conflicts'."
WILL_EMAIL = "The server may send an invitation, update, reply or cancellation to these people."


def account_of(ctx: Context, copy: Copy) -> store.Account | None:
    row = copy.row(ctx)
    return store.get(ctx, row.account_id) if row and row.account_id else None


def outgoing(ctx: Context, kind: ItemKind, writes: Sequence[Write]) -> list[Write]:
    """Those of the writes that a server is to get."""
    remote = {copy.id for copy in copies(kind, writes) if account_of(ctx, copy)}
    return [write for write in writes if write.collection_id in remote]


def copies(kind: ItemKind, writes: Sequence[Write]) -> list[Copy]:
    return [Copy(kind, number) for number in sorted({write.collection_id for write in writes})]


def accounts(ctx: Context, kind: ItemKind, writes: Sequence[Write]) -> list[store.Account]:
    found = (account_of(ctx, copy) for copy in copies(kind, writes))
    return list({account.id: account for account in found if account}.values())


def is_move(writes: Sequence[Write]) -> bool:
    """Whether they take one item out of a collection and put it into another."""
    return len(writes) == 2 and writes[0].uid == writes[1].uid and writes[0].after is None


def leaves_account(ctx: Context, kind: ItemKind, writes: Sequence[Write]) -> bool:
    """Whether they move an item out of an account, which has to delete it there."""
    if not is_move(writes):
        return False
    source, target = (account_of(ctx, Copy(kind, write.collection_id)) for write in writes)
    return source is not None and source != target


def recipients(ctx: Context, kind: ItemKind, writes: Sequence[Write]) -> list[str]:
    """Everyone whom a server may email about the writes: also those whom they take off an item."""
    found: dict[str, str] = {}
    for write in writes:
        if account := account_of(ctx, Copy(kind, write.collection_id)):
            own = account.config.get("addresses", ())
            for person in (*kind.people(write.after), *kind.people(write.before)):
                if person.address.lower() not in own:
                    found.setdefault(person.address.lower() or person.name, str(person))
    return sorted(found.values(), key=str.casefold)


def require_settled(ctx: Context, kind: ItemKind, writes: Iterable[Write]) -> None:
    query = select(UploadRow.collection_id, UploadRow.uid).filter_by(kind=kind.name)
    unsettled = set(map(tuple, ctx.db.execute(query.where(UploadRow.state.in_(UNSETTLED)))))
    if any((write.collection_id, write.uid) in unsettled for write in writes):
        raise ToolError(
            f"That {kind.name} has two versions, one here and one on the server. {SETTLE}",
            command_hint=SETTLE_HINT,
        )


def add(ctx: Context, kind: ItemKind, writes: Iterable[Write]) -> None:
    """Queue them in the transaction that uses up their approval."""
    for write in writes:
        key = Copy(kind, write.collection_id).key | {"uid": write.uid}
        ctx.db.execute(delete(UploadRow).filter_by(**key, state=UploadState.REFUSED))
        label = kind.title(write.after or write.before)
        ctx.db.add(UploadRow(**key, label=label, text=write.after, before=write.before))


def unsent(ctx: Context, account_id: int, states: Iterable[str] = tuple(UploadState)) -> int:
    """How many approved writes the account's server does not have."""
    query = select(func.count()).select_from(UploadRow).where(UploadRow.state.in_(states))
    found = collections.of_account(ctx, account_id)
    return sum(ctx.db.scalar(query.filter_by(**copy.key)) or 0 for copy in found)


def distrust_waiting(ctx: Context) -> None:
    """Put a restored backup's waiting writes in doubt: they may have been sent and undone."""
    waiting = update(UploadRow).filter_by(state=UploadState.WAITING)
    ctx.db.execute(waiting.values(state=UploadState.DOUBTED))
