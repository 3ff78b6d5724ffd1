"""The outbox of every channel. A row's channel follows from the kind of its account."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from deskhand_tools.storage.tables.base import Base


class Delivery(StrEnum):
    WAITING = "waiting"  # Approved, and certainly not yet with the server.
    SENDING = "sending"
    SENT = "sent"
    NOT_SENT = "not sent"
    UNKNOWN = "unknown"
    CLOSED = "closed"  # Cancelled, dismissed, or replaced by a newer approval.


class OutboxRow(Base):
    """One approval to send. It is outside the undo journal, so no undo can send it again.

    `letter` is the message as approved, with the keys that its channel added. `content` holds a
    mail's bytes until they are filed in Sent. On a channel with no drafts, `draft_id` is zero.
    """

    __tablename__ = "outbox"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id"))
    draft_id: Mapped[int] = mapped_column(index=True)
    message_id: Mapped[str]
    state: Mapped[str] = mapped_column(index=True)
    problem: Mapped[str]
    refused: Mapped[list[str]]
    approved: Mapped[datetime]
    attempts: Mapped[int]
    not_before: Mapped[datetime | None]
    fingerprint: Mapped[str] = mapped_column(index=True)
    letter: Mapped[dict[str, Any]]
    content: Mapped[bytes | None]
