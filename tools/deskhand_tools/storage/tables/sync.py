"""What is known of calendars on servers, and the approved writes that are on their way there.

None of it is undoable: it records facts about a server, which undo cannot change.
"""

from enum import StrEnum

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from deskhand_tools.storage.tables.base import Base

CALENDAR = "calendars.id"


class RemoteRow(Base):
    """The server's version of an event that the local copy was last in step with."""

    __tablename__ = "remote_events"

    calendar_id: Mapped[int] = mapped_column(ForeignKey(CALENDAR), primary_key=True)
    uid: Mapped[str] = mapped_column(primary_key=True)
    href: Mapped[str]
    etag: Mapped[str]
    digest: Mapped[str]


class UploadState(StrEnum):
    """Only a waiting upload is ever sent. A doubted one came out of a backup."""

    WAITING = "waiting"
    DOUBTED = "doubted"
    CONFLICT = "conflict"
    REFUSED = "refused"


class UploadRow(Base):
    """An approved write. Its row goes once the server has it.

    Attributes:
        text: None for a deletion.
        reason: Why it is held back, if it is.
        theirs: What the server had when it was last looked at; None if it had nothing.
    """

    __tablename__ = "uploads"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    calendar_id: Mapped[int] = mapped_column(ForeignKey(CALENDAR))
    uid: Mapped[str] = mapped_column(index=True)
    label: Mapped[str]
    text: Mapped[str | None]
    state: Mapped[str] = mapped_column(default=UploadState.WAITING)
    reason: Mapped[str] = mapped_column(default="")
    theirs: Mapped[str | None]


class UnreadRow(Base):
    """An event that the server had at the last sync, and that could not be read.

    Attributes:
        first: Seconds since the epoch before which it does not happen, as far as can be told.
        last: Likewise, after which it does not.
    """

    __tablename__ = "unread_events"

    id: Mapped[int] = mapped_column(primary_key=True)
    calendar_id: Mapped[int] = mapped_column(ForeignKey(CALENDAR))
    reason: Mapped[str]
    first: Mapped[int] = mapped_column(BigInteger)
    last: Mapped[int] = mapped_column(BigInteger)


class StopRow(Base):
    """A calendar that is not synced, because its events, or it itself, left the server at once."""

    __tablename__ = "stopped_calendars"

    calendar_id: Mapped[int] = mapped_column(ForeignKey(CALENDAR), primary_key=True)
    missing: Mapped[bool]
