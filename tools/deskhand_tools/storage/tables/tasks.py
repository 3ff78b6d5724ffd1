"""Task lists, and their tasks as iCalendar text."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from deskhand_tools.storage.tables.base import Undoable


class TaskListRow(Undoable):
    """A named list. One with an `account_id` is a copy of that at `url`. The Inbox has no row."""

    __tablename__ = "task_lists"

    name: Mapped[str]
    colour: Mapped[str]
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"))
    url: Mapped[str | None]
    read_only: Mapped[bool] = mapped_column(default=False)


class TaskRow(Undoable):
    """Everything with one UID. The columns from `title` to `notes` are derived from `text`.

    Times are ISO text, which sorts by time. One that ends in "+00:00" is a fixed moment. Any other
    is read on the user's clock, so no column depends on the user's zone.

    Attributes:
        words: The title, folded for searching.
        due: A date, a time, or `UNDATED`.
        priority: From 0 for none to 3 for high.
        rings: The times of its reminders, the earliest first. A finished task has none.
        first_ring: The first of those, for the index.
        last_ring: The last of them.
    """

    __tablename__ = "tasks"
    __table_args__: Any = (
        Index("ix_tasks_uid", "uid", "list_id", unique=True),
        Index("ix_tasks_due", "done", "due"),
        Index("ix_tasks_list", "list_id", "done", "due"),
        Index("ix_tasks_completed", "done", "completed"),
        Index("ix_tasks_rings", "last_ring", "first_ring"),
        {"sqlite_autoincrement": True},
    )

    list_id: Mapped[int | None] = mapped_column(ForeignKey("task_lists.id"))
    uid: Mapped[str]
    foreign: Mapped[bool]
    title: Mapped[str]
    words: Mapped[str]
    done: Mapped[bool]
    completed: Mapped[datetime | None]
    due: Mapped[str]
    repeat: Mapped[str | None]
    priority: Mapped[int]
    rings: Mapped[list[str]]
    first_ring: Mapped[str | None]
    last_ring: Mapped[str | None]
    notes: Mapped[str]
    text: Mapped[str]  # Last, so that SQLite reads the other columns without passing over it.


UNDATED = "none"  # Sorts after every date.
