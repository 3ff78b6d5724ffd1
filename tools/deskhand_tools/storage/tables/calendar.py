"""Calendars, and their events as iCalendar text."""

from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from deskhand_tools.storage.tables.base import Undoable


class CalendarRow(Undoable):
    """A calendar with an `account_id` is a copy of the one at `url`."""

    __tablename__ = "calendars"

    name: Mapped[str]
    colour: Mapped[str]
    shown: Mapped[bool] = mapped_column(default=True)
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"))
    url: Mapped[str | None]
    read_only: Mapped[bool] = mapped_column(default=False)


class EventRow(Undoable):
    """Everything with one UID: an event, or a series with its changed occurrences.

    The columns from `first` to `extras` are derived from `text`. They live in this row so that
    undo keeps them right, and none of them depends on the user's zone.

    Attributes:
        first: Seconds since the epoch before which nothing happens or rings, in any zone.
        last: Likewise, after which nothing does.
        lasting: Whether those bounds are too far apart to find the row by `first` alone.
        words: The titles, places and people, folded for searching, and on a second line the notes.
        plan: When it happens, as `calendar.plan.Plan` in JSON.
        extras: Notes and attendees in JSON, which an agenda does not need to load.
    """

    __tablename__ = "events"
    __table_args__: Any = (
        UniqueConstraint("uid", "calendar_id"),
        Index("ix_events_range", "lasting", "first", "last", "rings"),
        {"sqlite_autoincrement": True},
    )

    calendar_id: Mapped[int] = mapped_column(ForeignKey("calendars.id"), index=True)
    uid: Mapped[str]
    foreign: Mapped[bool]
    first: Mapped[int] = mapped_column(BigInteger)
    last: Mapped[int] = mapped_column(BigInteger)
    lasting: Mapped[bool]
    rings: Mapped[bool]
    words: Mapped[str]
    plan: Mapped[str]
    extras: Mapped[str]
    text: Mapped[str]  # Last, so that SQLite reads the other columns without passing over it.
