"""What is known of collections on servers, and the approved writes that are on their way there.

None of it is undoable: it records facts about a server, which undo cannot change.
"""

from enum import StrEnum
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, PrimaryKeyConstraint, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from deskhand_tools.storage.tables.base import Base


class SyncState(Base):
    """A row about one collection. `kind` says whether that is a calendar, a list or a book."""

    __abstract__ = True

    kind: Mapped[str] = mapped_column(sort_order=-1)
    collection_id: Mapped[int] = mapped_column(sort_order=-1)


class RemoteRow(SyncState):
    """The server's version of an item that the local copy was last in step with."""

    __tablename__ = "remote_items"
    __table_args__ = (PrimaryKeyConstraint("kind", "collection_id", "uid"),)

    uid: Mapped[str]
    href: Mapped[str]
    etag: Mapped[str]
    digest: Mapped[str]


class IgnoredRow(SyncState):
    """What a collection holds of another kind, such as a group among contacts."""

    __tablename__ = "ignored_items"
    __table_args__ = (PrimaryKeyConstraint("kind", "collection_id", "path"),)

    path: Mapped[str]
    etag: Mapped[str]


class UploadState(StrEnum):
    """Only a waiting upload is ever sent. A doubted one came out of a backup."""

    WAITING = "waiting"
    DOUBTED = "doubted"
    CONFLICT = "conflict"
    REFUSED = "refused"


class UploadRow(SyncState):
    """An approved write. Its row goes once the server has it.

    Attributes:
        text: None for a deletion.
        before: The text that the write was made from.
        reason: Why it is held back, if it is.
        theirs: What the server had when it was last looked at; None if it had nothing.
    """

    __tablename__ = "uploads"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-2)
    uid: Mapped[str] = mapped_column(index=True)
    label: Mapped[str]
    text: Mapped[str | None]
    state: Mapped[str] = mapped_column(default=UploadState.WAITING)
    reason: Mapped[str] = mapped_column(default="")
    theirs: Mapped[str | None]
    before: Mapped[str | None]

    @property
    def key(self) -> dict[str, Any]:
        """What picks out the rows about its item."""
        return {"kind": self.kind, "collection_id": self.collection_id, "uid": self.uid}


class UnreadRow(Base):
    """An event that the server had at the last sync, and that could not be read.

    Attributes:
        first: Seconds since the epoch before which it does not happen, as far as can be told.
        last: Likewise, after which it does not.
    """

    __tablename__ = "unread_events"

    id: Mapped[int] = mapped_column(primary_key=True)
    calendar_id: Mapped[int] = mapped_column(ForeignKey("calendars.id"))
    reason: Mapped[str]
    first: Mapped[int] = mapped_column(BigInteger)
    last: Mapped[int] = mapped_column(BigInteger)


class StopRow(SyncState):
    """A collection that is not synced, because its items, or it itself, left the server at once."""

    __tablename__ = "stopped_collections"
    __table_args__ = (UniqueConstraint("kind", "collection_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-2)
    missing: Mapped[bool]
