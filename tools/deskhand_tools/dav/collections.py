"""An account's collections on this computer: adding them, stopping them and dropping them."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import count as numbers

from sqlalchemy import delete, insert, select

from deskhand_tools.accounts import store
from deskhand_tools.core import activity
from deskhand_tools.core.result import Card, Item, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav.items import path_of
from deskhand_tools.dav.kind import Copy, ItemKind, kinds
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.sync import IgnoredRow, RemoteRow, StopRow, UploadRow
from deskhand_tools.text.phrasing import count
from deskhand_tools.text.plain import one_line

ORIGIN = activity.Origin("sync")
NAME_LENGTH = 60


@dataclass(frozen=True)
class RemoteCollection:
    """A collection as its server describes it. A subscription's has no URL, which is secret.

    Attributes:
        components: Those that a calendar is limited to, if it is.
    """

    url: str | None
    name: str
    colour: str
    read_only: bool
    components: frozenset[str] = frozenset()

    def holds(self, component: str) -> bool:
        return not self.components or component in self.components


@dataclass(frozen=True)
class Stopped:
    """A collection that is not synced until `confirm_empty`, or until its items are back.

    Attributes:
        size: How many items are still in the copy here.
        missing: The collection itself is gone from the server, not only its items.
        kind: What it holds, such as "task".
    """

    id: int
    name: str
    account: str
    size: int
    missing: bool
    kind: str = "event"

    def text(self) -> str:
        what = "is gone from" if self.missing else f"has lost all its {self.kind}s on"
        kept = count(self.size, self.kind)
        return f"{self.name!r} {what} the server, so its sync has stopped, with {kept} kept here."


def of_account(ctx: Context, account_id: int, kind: ItemKind | None = None) -> list[Copy]:
    found: list[Copy] = []
    for one in [kind] if kind else kinds(ctx.workspace):
        table = one.tables.collections
        query = select(table.id).filter_by(account_id=account_id).order_by(table.id)
        found += (Copy(one, number) for number in ctx.db.scalars(query))
    return found


def add(ctx: Context, account: store.Account, kind: ItemKind, remote: RemoteCollection) -> Copy:
    """Add a collection under a name that is free, since they are asked for by name."""
    name = one_line(remote.name)[:NAME_LENGTH].strip() or kind.collection.capitalize()
    name = _free_name(ctx, kind, name, f"{name} ({account.config['host'][:30]})")
    row = kind.add_collection(ctx, name, remote.colour[:7].lower())
    row.account_id, row.url, row.read_only = account.id, remote.url, remote.read_only
    ctx.db.flush()
    return Copy(kind, row.id)


def align(ctx: Context, account_id: int, remotes: list[RemoteCollection]) -> list[Copy]:
    """Follow the server's list of collections, and return the copies of those that it has."""
    account, present = store.get(ctx, account_id), []
    for kind in kinds(ctx.workspace, account.kind):
        copies = of_account(ctx, account_id, kind)
        known = {path_of(copy.existing(ctx).url or ""): copy for copy in copies}
        for remote in (one for one in remotes if one.holds(kind.component)):
            copy = known.pop(path_of(remote.url or ""), None) or add(ctx, account, kind, remote)
            row = copy.existing(ctx)
            row.url, row.read_only = remote.url, remote.read_only
            present.append(copy)
        for copy in known.values():
            if copy.size(ctx):
                stop(ctx, copy, missing=True)
            else:
                what, name = kind.collection.capitalize(), copy.existing(ctx).name
                activity.note(ctx, ORIGIN, f"{what} deleted on the server: {name}")
                _drop(ctx, copy)
    return present


def stop(ctx: Context, copy: Copy, missing: bool) -> None:
    if row := ctx.db.scalar(select(StopRow).filter_by(**copy.key)):
        row.missing = missing
        return
    ctx.db.add(row := StopRow(**copy.key, missing=missing))
    ctx.db.flush()
    activity.note(ctx, ORIGIN, _stopped(ctx, row).text())


def resume(ctx: Context, copy: Copy) -> None:
    ctx.db.execute(delete(StopRow).filter_by(**copy.key))


def stopped(ctx: Context, account_id: int | None = None) -> list[Stopped]:
    return [
        _stopped(ctx, row)
        for row in ctx.db.scalars(select(StopRow).order_by(StopRow.id)).all()
        if account_id in (None, Copy.of(ctx, row).existing(ctx).account_id)
    ]


def confirm_empty(ctx: Context, collection: int | str, keep_copy: bool = False) -> Result:
    """Agree that a stopped collection's items are gone. Work for `Toolbox.perform`.

    Args:
        collection: The `id` or the `name` of its `Stopped`.
        keep_copy: Keep its items on this computer, instead of deleting them.
    """
    one = _one_stopped(ctx, str(collection))
    copy = Copy.of(ctx, ctx.db.get_one(StopRow, one.id))
    items, unsent = copy.kind.tables.items, _unsent(ctx, copy)
    # An approved edit outlives a deletion: it is still sent, or kept if it has nowhere to go.
    notes = _rescue(ctx, copy, None if keep_copy else unsent if one.missing else ())
    if one.missing:
        _drop(ctx, copy)
    else:
        sent = items.uid.not_in(select(UploadRow.uid).filter_by(**copy.key))
        ctx.db.execute(delete(items).where(copy.holds, sent))
        ctx.db.execute(delete(RemoteRow).filter_by(**copy.key))
        resume(ctx, copy)
    headline = f"{copy.kind.collection.capitalize()} {'removed' if one.missing else 'emptied'}"
    return Result(Card(f"{headline}, as on the server", (Item(one.name),), notes), undo=False)


def forget_account(ctx: Context, account_id: int) -> None:
    """Drop its copy. Approved edits that its server never got are kept on this computer."""
    for copy in of_account(ctx, account_id):
        for line in _rescue(ctx, copy, _unsent(ctx, copy)):
            activity.note(ctx, store.ORIGIN, line)
        _drop(ctx, copy)


def _one_stopped(ctx: Context, words: str) -> Stopped:
    wanted, every = words.strip().casefold(), stopped(ctx)
    found = [one for one in every if wanted == str(one.id)]
    found = found or [one for one in every if wanted == one.name.casefold()]
    hint = "See 'deskhand conflicts'."
    if not found:
        raise NotFoundError(
            f"No calendar, task list or address book {words!r} is stopped.", command_hint=hint
        )
    if len(found) > 1:
        raise ToolError(
            "Several that are stopped have that name. Use its number.", command_hint=hint
        )
    return found[0]


def _unsent(ctx: Context, copy: Copy) -> set[str]:
    return set(ctx.db.scalars(select(UploadRow.uid).filter_by(**copy.key)))


def _rescue(ctx: Context, copy: Copy, uids: Collection[str] | None) -> tuple[str, ...]:
    """Copy those items, or with None all, to this computer alone."""
    kind, tables = copy.kind, copy.kind.tables
    columns = (column for column in tables.items.__table__.columns if column.name != "id")
    rows = ctx.db.execute(select(*columns).where(copy.holds)).mappings()
    items = [dict(row) for row in rows if uids is None or row["uid"] in uids]
    if not items:
        return ()
    name = f"{copy.existing(ctx).name[:NAME_LENGTH]} (kept)"
    target = kind.refuge(ctx, _free_name(ctx, kind, name))
    place = {tables.within.key: target.id if target else None}
    ctx.db.connection().execute(insert(tables.items), [item | place for item in items])
    where = f", in {target.name!r}" if target else ""
    return (f"Kept on this computer{where}: {count(len(items), kind.name)}.",)


def _drop(ctx: Context, copy: Copy) -> None:
    for table in (UploadRow, RemoteRow, StopRow, IgnoredRow):
        ctx.db.execute(delete(table).filter_by(**copy.key))
    copy.kind.keep_skipped(ctx, copy.id, ())
    ctx.db.execute(delete(copy.kind.tables.items).where(copy.holds))
    ctx.db.delete(copy.existing(ctx))
    ctx.db.flush()


def _free_name(ctx: Context, kind: ItemKind, *wishes: str) -> str:
    taken = {name.casefold() for name in kind.collection_names(ctx)}
    numbered = (f"{wishes[-1]} {number}" for number in numbers(2))
    return next(
        name for names in (wishes, numbered) for name in names if name.casefold() not in taken
    )


def _stopped(ctx: Context, row: StopRow) -> Stopped:
    copy = Copy.of(ctx, row)
    collection = copy.existing(ctx)
    account = ctx.db.get_one(AccountRow, collection.account_id)
    return Stopped(row.id, collection.name, account.name, copy.size(ctx), row.missing, row.kind)
