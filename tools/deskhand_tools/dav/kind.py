"""What a feature declares for each kind of item that it syncs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, delete, func, insert, select, update
from sqlalchemy.orm import QueryableAttribute

from deskhand_tools.core.feature import declared
from deskhand_tools.core.result import Card, Item, Proposal
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.dav.items import Resource, Skipped, Version, Write
from deskhand_tools.dav.protocols import Protocol
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow
from deskhand_tools.storage.tables.contacts import AddressBookRow, ContactRow
from deskhand_tools.storage.tables.sync import SyncState, UploadRow
from deskhand_tools.storage.tables.tasks import TaskListRow, TaskRow
from deskhand_tools.text.addresses import Party

CollectionRow = CalendarRow | TaskListRow | AddressBookRow
SQL_BATCH = 10_000


class Tables:
    """Where a kind is stored. The rest are columns of `items`, which also has a `uid`."""

    def __init__(
        self,
        collections: type[CollectionRow],
        items: type[EventRow | TaskRow | ContactRow],
        within: QueryableAttribute[Any],
        text: QueryableAttribute[str],
        foreign: QueryableAttribute[bool],
    ) -> None:
        self.collections, self.items = collections, items
        self.within, self.text, self.foreign = within, text, foreign


class ItemKind(ABC):
    """Events, tasks or contacts. Every command may load one, so it imports its parser late.

    Attributes:
        name: What one is called. It is stored with the sync's state, so it never changes.
        collection: What holds them, such as "task list".
        ref: The first letter of their refs.
        component: What a CalDAV collection must support to hold them.
        is_known_by_url: Servers may change or leave out the UID, so one is known by its URL.
    """

    name: str
    collection: str
    ref: str
    protocol: Protocol
    tables: Tables
    component: str = ""
    is_known_by_url: bool = False

    @abstractmethod
    def read(self, resource: Resource) -> Version | None:
        """The item in a resource, or None for another kind. An unusable one raises `ToolError`."""

    @abstractmethod
    def derive(self, text: str) -> dict[str, Any]:
        """The columns that are read from an item's text."""

    @abstractmethod
    def digest(self, text: str) -> str:
        """A hash that ignores order, folding, quoting and bookkeeping."""

    @abstractmethod
    def look_alike(self, one: str, other: str) -> bool:
        """Whether they agree in all that can be seen or edited here."""

    @abstractmethod
    def for_server(self, text: str, replaced: Resource | None) -> str:
        """The text to upload."""

    @abstractmethod
    def title(self, text: str | None) -> str:
        """Its name, on one short line."""

    @abstractmethod
    def shown(self, ctx: Context, text: str) -> Item:
        """All that the user can see of a version, to compare it with another."""

    @abstractmethod
    def add_collection(self, ctx: Context, name: str, colour: str = "") -> CollectionRow:
        """Add one under a name that is not among `collection_names`."""

    @abstractmethod
    def keeping_mine(self, ctx: Context, upload: UploadRow, mine: Item, theirs: Item) -> Proposal:
        """The proposal to send an upload that is held, over the server's version."""

    @abstractmethod
    def putting_back(self, ctx: Context, adopted: Sequence[Write], card: Card) -> Proposal:
        """The proposal that takes back what was just adopted from the server."""

    def collection_names(self, ctx: Context) -> list[str]:
        return list(ctx.db.scalars(select(self.tables.collections.name)))

    def refuge(self, ctx: Context, name: str) -> CollectionRow | None:
        """Where to keep items that lose their account. None if they need no collection."""
        return self.add_collection(ctx, name)

    def people(self, text: str | None) -> Sequence[Party]:
        """Those whom a server may mail about a write to it."""
        return ()

    def rebased(self, ctx: Context, write: Write, theirs: str) -> Write:
        """The write with what the server keeps up by itself, such as guests' answers, from theirs.

        If nothing else has changed there, its `before` becomes `theirs`.
        """
        return write

    def has_news(self, approved: str, stored: str) -> bool:
        """Whether the server has added such things to a write, so that the copy is to get them."""
        return False

    def skipped(self, text: str, why: object) -> Skipped:
        return Skipped(f"{self.title(text)!r}: {why}")

    def keep_skipped(self, ctx: Context, collection_id: int, skipped: Sequence[Skipped]) -> None:
        """Replace what is remembered of the items that a collection's last sync could not read."""
        return

    def readable(self, resource: Resource | None) -> Version | None:
        with suppress(ToolError):
            return self.read(resource) if resource else None
        return None


@dataclass(frozen=True)
class Copy:
    """One collection's items on this computer."""

    kind: ItemKind
    id: int

    @classmethod
    def of(cls, ctx: Context, state: SyncState) -> "Copy":
        return cls(kind_named(ctx.workspace, state.kind), state.collection_id)

    @property
    def key(self) -> dict[str, Any]:
        """What picks its rows out of the tables of sync state."""
        return {"kind": self.kind.name, "collection_id": self.id}

    @property
    def holds(self) -> ColumnElement[bool]:
        return self.kind.tables.within == self.id

    def row(self, ctx: Context) -> CollectionRow | None:
        return ctx.db.get(self.kind.tables.collections, self.id)  # type: ignore[return-value]

    def existing(self, ctx: Context) -> CollectionRow:
        if row := self.row(ctx):
            return row
        raise ToolError(f"That {self.kind.collection} no longer exists. Choose another.")

    def size(self, ctx: Context) -> int:
        return ctx.db.scalar(select(func.count()).where(self.holds)) or 0

    def texts(self, ctx: Context, uids: Sequence[str]) -> dict[str, str]:
        tables = self.kind.tables
        query = select(tables.items.uid, tables.text).where(self.holds)
        batches = (uids[start : start + SQL_BATCH] for start in range(0, len(uids), SQL_BATCH))
        found = (ctx.db.execute(query.where(tables.items.uid.in_(batch))) for batch in batches)
        return {uid: text for rows in found for uid, text in rows if uid}

    def store(
        self, ctx: Context, writes: Sequence[Write], derived: Mapping[str, dict[str, Any]]
    ) -> None:
        """Write what came from the server. `derived` has the columns of each text, by UID."""
        ctx.db.flush()
        tables, connection, new = self.kind.tables, ctx.db.connection(), []
        for write in writes:
            own = self.holds & (tables.items.uid == write.uid)
            if write.after is None:
                connection.execute(delete(tables.items).where(own))
                continue
            values = derived[write.uid] | {tables.text.key: write.after, tables.foreign.key: True}
            if write.before is None:
                new.append(values | {tables.within.key: self.id, "uid": write.uid})
            else:
                connection.execute(update(tables.items).where(own).values(values))
        if new:
            connection.execute(insert(tables.items), new)


def kinds(workspace: Workspace, account_kind: str | None = None) -> list[ItemKind]:
    """Every kind, or those that one kind of account holds."""
    every: list[ItemKind] = list(declared(workspace.features, "dav_kinds"))
    return [kind for kind in every if account_kind in (None, kind.protocol.name)]


def kind_named(workspace: Workspace, name: str) -> ItemKind:
    return next(kind for kind in kinds(workspace) if kind.name == name)
