"""The local copy of Matrix rooms and messages. It is fetched, so it is outside the undo journal."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from deskhand_tools.storage.tables.base import Base


class RoomRow(Base):
    """A room that the account is in or is invited to. `facts` are the fields of a `Room`."""

    __tablename__ = "chat_rooms"
    __table_args__ = (UniqueConstraint("account_id", "room_id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id"))
    room_id: Mapped[str]
    facts: Mapped[dict[str, Any]]


class ChatRow(Base):
    """A message, or an edit of the one that `replaces` names.

    `sealed` is the event as it came, kept until its key arrives.
    """

    __tablename__ = "chat_posts"
    __table_args__ = (UniqueConstraint("room", "event_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    room: Mapped[int] = mapped_column(ForeignKey("chat_rooms.id", ondelete="CASCADE"))
    event_id: Mapped[str]
    sender: Mapped[str] = mapped_column(index=True)
    sender_name: Mapped[str]
    date: Mapped[datetime] = mapped_column(index=True)
    body: Mapped[str]
    replaces: Mapped[str]
    encrypted: Mapped[bool]
    deleted: Mapped[bool]
    sealed: Mapped[dict[str, Any] | None]
