"""Mail: the local copy and drafts. Triggers keep the full-text index of messages."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from deskhand_tools.storage.tables.base import Base, Undoable

MAX_SOURCE_BYTES = 5_000_000  # Of mail on a server.


class Folder(StrEnum):
    """What a folder is for, whatever the server calls it. The user's own count as archive."""

    INBOX = "inbox"
    SENT = "sent"
    ARCHIVE = "archive"
    JUNK = "junk"
    TRASH = "trash"


class MessageRow(Undoable):
    """An imported message has no account. A fetched one is (mailbox, uid_validity, uid) there.

    `people` holds the lists "to", "cc" and "reply_to" of [name, address]. `keywords` is what the
    index holds besides subject and body. `seen` is the server's flag when it was last read.
    """

    __tablename__ = "messages"
    __table_args__ = (
        Index("ix_messages_place", "account_id", "mailbox", "uid"),
        {"sqlite_autoincrement": True},
    )

    fingerprint: Mapped[str] = mapped_column(index=True)
    message_id: Mapped[str] = mapped_column(index=True)
    thread: Mapped[list[str]]
    sender_name: Mapped[str]
    sender_address: Mapped[str] = mapped_column(index=True)
    people: Mapped[dict[str, Any]]
    subject: Mapped[str]
    date: Mapped[datetime | None] = mapped_column(index=True)
    attachments: Mapped[list[str]]
    unread: Mapped[bool]
    size: Mapped[int]
    folder: Mapped[str]
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"), index=True)
    mailbox: Mapped[str | None]
    uid_validity: Mapped[int | None]
    uid: Mapped[int | None]
    seen: Mapped[bool | None]
    keywords: Mapped[str]
    body: Mapped[str]


class SourceRow(Undoable):
    """A message's original bytes, under its id. A very large one on a server has none."""

    __tablename__ = "message_sources"

    content: Mapped[bytes]


class DraftRow(Undoable):
    """`people` holds "to", "cc" and "bcc". `thread` ends with the Message-ID that it answers."""

    __tablename__ = "drafts"

    people: Mapped[dict[str, Any]]
    subject: Mapped[str]
    body: Mapped[str]
    thread: Mapped[list[str]]
    foreign: Mapped[bool]
    account_id: Mapped[int | None]
    updated: Mapped[datetime]
    attachments: Mapped[list[Any]] = mapped_column(JSON, server_default="[]")
    calendar: Mapped[str] = mapped_column(server_default="")


class AttachmentContentRow(Base):
    """The bytes of a file that drafts list in `attachments`, under their SHA-256."""

    __tablename__ = "attachment_contents"

    digest: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]
