"""The activity log with its undo images, actions that wait for approval, and conversations."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from deskhand_tools.storage.tables.base import Base


class ChangeState(StrEnum):
    DONE = "done"
    FINAL = "final"  # Cannot be undone.
    UNDONE = "undone"
    DROPPED = "dropped"  # Undone, and can no longer be redone.
    NOTE = "note"  # Undo passes over it: a server's change, or itself an undo.


class ActionState(StrEnum):
    WAITING = "waiting"
    APPROVED = "approved"
    REJECTED = "rejected"
    LAPSED = "lapsed"


class ChangeRow(Base):
    __tablename__ = "changes"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    summary: Mapped[str]
    who: Mapped[str]
    request: Mapped[str]
    state: Mapped[str] = mapped_column(index=True)
    undone_order: Mapped[int | None]
    inverse: Mapped[dict[str, Any] | None]


class ImageRow(Base):
    """A row as it is on the other side of a change, in JSON; null if it does not exist there."""

    __tablename__ = "images"
    __table_args__ = (Index("ix_images_row", "table_name", "row_id"),)

    change_id: Mapped[int] = mapped_column(ForeignKey("changes.id"), primary_key=True)
    table_name: Mapped[str] = mapped_column(primary_key=True)
    row_id: Mapped[int] = mapped_column(primary_key=True)
    image: Mapped[str | None]


class ActionRow(Base):
    __tablename__ = "actions"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    tool: Mapped[str]
    operation: Mapped[str]
    payload: Mapped[dict[str, Any]]
    preview: Mapped[dict[str, Any]]
    digest: Mapped[str]
    created: Mapped[datetime]
    state: Mapped[str] = mapped_column(index=True)
    undoes: Mapped[int | None]


class ConversationRow(Base):
    __tablename__ = "conversations"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str]
    updated: Mapped[datetime]
    content: Mapped[str]


class ErasureRow(Base):
    """Something deleted whose copies are still to be removed; see `storage.erasure`.

    `text` is the subject of mail, which has a `fingerprint`, or else how a quote begins.
    """

    __tablename__ = "erasures"

    id: Mapped[int] = mapped_column(primary_key=True)
    ref: Mapped[str]
    text: Mapped[str]
    fingerprint: Mapped[str | None]
