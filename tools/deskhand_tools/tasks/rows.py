"""Between a task's row and the task: the derived columns, and reading them back."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Any

from sqlalchemy import Select, select
from sqlalchemy.orm import defer

from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError
from deskhand_tools.storage.tables.tasks import UNDATED, TaskRow
from deskhand_tools.tasks import lists
from deskhand_tools.tasks.task import Priority, Task
from deskhand_tools.text import matching
from deskhand_tools.text.plain import clipped, one_line, storable

if TYPE_CHECKING:
    from deskhand_tools.tasks.todo import Todo

REF = re.compile(rf"{Kind.TASK}([0-9]{{1,15}})")
MAX_TITLE = 1000
UNTITLED = "(No title)"
EVERY = select(TaskRow).options(defer(TaskRow.text))


def columns(todo: Todo) -> dict[str, Any]:
    title = clipped(one_line(storable(todo.main.text("SUMMARY"))), MAX_TITLE) or UNTITLED
    done, due = todo.done, todo.due
    rings = [] if done else sorted(set(map(written, todo.rings())))
    return {
        "uid": todo.main.text("UID"),
        "title": title,
        "words": " ".join(matching.tokens(title)),
        "done": done,
        "completed": todo.completed if done else None,
        "due": written(due) if due else UNDATED,
        "repeat": todo.repeat,
        "priority": int(todo.priority),
        "rings": rings,
        "first_ring": rings[0] if rings else None,
        "last_ring": rings[-1] if rings else None,
        "notes": storable(todo.main.text("DESCRIPTION")),
        "text": storable(todo.calendar.dump()),
    }


def written(moment: date) -> str:
    """A day or time as the columns hold it."""
    if not isinstance(moment, datetime):
        return moment.isoformat()
    return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat(timespec="seconds")


def one(ctx: Context, ref: str) -> TaskRow:
    match = REF.fullmatch(ref.lower())
    if match and (row := ctx.db.get(TaskRow, int(match[1]))):
        return row
    raise NotFoundError("That task is no longer there.", retry="Call list_tasks to see what is.")


def get(ctx: Context, ref: str) -> Task:
    return tasks(ctx, [one(ctx, ref)])[0]


def load(ctx: Context, query: Select[Any]) -> list[Task]:
    return tasks(ctx, list(ctx.db.scalars(query)))


def tasks(ctx: Context, found: list[TaskRow]) -> list[Task]:
    known = {one.id: one for one in lists.every(ctx)} if found else {}
    return [_task(ctx, row, known[row.list_id]) for row in found]


def _task(ctx: Context, row: TaskRow, within: lists.TaskList) -> Task:
    return Task(
        ref=f"{Kind.TASK}{row.id}",
        title=row.title,
        due=_due(ctx, row.due),
        repeat=row.repeat,
        reminders=tuple(sorted(_time(ctx, ring) for ring in row.rings)),
        notes=row.notes,
        priority=Priority(row.priority),
        list_id=row.list_id,
        list_name=within.name,
        colour=within.colour,
        done=row.done,
        completed=row.completed.astimezone(ctx.zone) if row.completed else None,
        foreign=row.foreign,
        is_synced=bool(within.account_id),
    )


def _due(ctx: Context, text: str) -> date | None:
    if text == UNDATED:
        return None
    return _time(ctx, text) if "T" in text else date.fromisoformat(text)


def _time(ctx: Context, text: str) -> datetime:
    at = datetime.fromisoformat(text)
    return at.astimezone(ctx.zone) if at.tzinfo else at.replace(tzinfo=ctx.zone)
