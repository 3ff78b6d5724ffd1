"""Reading tasks, by an index and up to a limit, so that many tasks cost no more than few."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from sqlalchemy import ColumnElement, false, func, select, true

from deskhand_tools.core.feature import declared
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.tasks import UNDATED, TaskRow
from deskhand_tools.tasks import lists, rows
from deskhand_tools.tasks.task import Task
from deskhand_tools.text import matching

DAY = timedelta(days=1)
OPEN, DONE = TaskRow.done == false(), TaskRow.done == true()
SOONEST_FIRST = (TaskRow.due, TaskRow.id)
IS_FIXED = TaskRow.due.endswith("+00:00")


@dataclass(frozen=True)
class Counts:
    """The numbers of open tasks. `today` includes the overdue ones and `missed` reminders."""

    today: int
    upcoming: int
    by_list: dict[int | None, int]
    missed: int = 0


def due_by(ctx: Context, day: date, limit: int = 50) -> list[Task]:
    """What is overdue or due up to and on that day, soonest first, with missed reminders."""
    own = _open(ctx, _before(ctx, day + DAY), limit)
    return _sorted(ctx, (*own, *missed(ctx)))[:limit]


def due_between(ctx: Context, first: date, end: date, limit: int = 500) -> list[Task]:
    """The open tasks due from the first day until before `end`, soonest first."""
    return _open(ctx, _from(ctx, first) & _before(ctx, end), limit)


def upcoming(ctx: Context, limit: int) -> list[Task]:
    return _open(ctx, _upcoming(ctx), limit)


def in_list(ctx: Context, list_id: int | None, limit: int) -> list[Task]:
    return _open(ctx, TaskRow.list_id == list_id, limit)


def unfinished(ctx: Context, limit: int) -> list[Task]:
    return _sorted(ctx, (*_open(ctx, true(), limit), *missed(ctx)))[:limit]


def finished(ctx: Context, limit: int) -> list[Task]:
    """The latest first."""
    latest = TaskRow.completed.desc(), TaskRow.id.desc()
    return rows.load(ctx, rows.EVERY.where(DONE).order_by(*latest).limit(limit))


def search(ctx: Context, text: str, limit: int) -> list[Task]:
    """The tasks whose title has all the words, or whose notes have the text. Open ones first."""
    query = rows.EVERY.order_by(TaskRow.done, *SOONEST_FIRST).limit(limit)
    words = [TaskRow.words.contains(word, autoescape=True) for word in matching.tokens(text)]
    in_title = true() if words else TaskRow.title.contains(text, autoescape=True)
    for has_word in words:
        in_title &= has_word
    return rows.load(ctx, query.where(in_title | TaskRow.notes.contains(text, autoescape=True)))


def counts(ctx: Context) -> Counts:
    # One count for each list reads only that list's part of the index, and needs no sorting.
    by_list = {one.id: count(ctx, OPEN & (TaskRow.list_id == one.id)) for one in lists.every(ctx)}
    today = count(ctx, OPEN & _before(ctx, ctx.now.date() + DAY))
    dated, reminders = count(ctx, OPEN & (TaskRow.due < UNDATED)), len(missed(ctx))
    return Counts(today + reminders, dated - today, by_list, reminders)


def count(ctx: Context, condition: ColumnElement[bool]) -> int:
    return ctx.db.scalar(select(func.count()).select_from(TaskRow).where(condition)) or 0


def ringing_between(
    ctx: Context, after: datetime, until: datetime | None
) -> list[tuple[datetime, Task]]:
    """The reminders of open tasks that ring after one moment and up to another, in order."""
    after = after.astimezone(UTC)
    query = rows.EVERY.where(TaskRow.last_ring > rows.written(after - DAY))
    if until:
        query = query.where(TaskRow.first_ring < rows.written(until + DAY))
    rings = ((at, task) for task in rows.load(ctx, query) for at in task.reminders)
    found = (
        ring
        for ring in rings
        if after < ring[0] and not (until and ring[0] > until.astimezone(UTC))
    )
    return sorted(found, key=lambda ring: ring[0].timestamp())


def others(ctx: Context) -> list[Task]:
    """What other features offer to tick off, such as reminders."""
    return [
        Task(
            ref=match.item.ref,
            title=match.item.title,
            due=match.start,
            list_name=source.group,
            colour=lists.INBOX.colour,
            foreign=match.item.untrusted,
        )
        for source in declared(ctx.workspace.features, "completables")
        for match in source.unfinished(ctx)
    ]


def missed(ctx: Context) -> list[Task]:
    return [one for one in others(ctx) if one.is_overdue(ctx.now)]


def _open(ctx: Context, condition: ColumnElement[bool], limit: int) -> list[Task]:
    query = rows.EVERY.where(OPEN, condition).order_by(*SOONEST_FIRST).limit(limit)
    return _sorted(ctx, rows.load(ctx, query))


def _sorted(ctx: Context, tasks: Iterable[Task]) -> list[Task]:
    return sorted(tasks, key=lambda task: (not task.is_overdue(ctx.now), task.order()))


def _upcoming(ctx: Context) -> ColumnElement[bool]:
    return _from(ctx, ctx.now.date() + DAY) & (TaskRow.due < UNDATED)


def _edges(ctx: Context, day: date) -> tuple[str, str]:
    """Where a day begins among the times on the user's clock, and among the fixed ones."""
    return day.isoformat(), rows.written(datetime.combine(day, time(), ctx.zone))


def _before(ctx: Context, day: date) -> ColumnElement[bool]:
    local, fixed = _edges(ctx, day)
    return (TaskRow.due < max(local, fixed)) & (TaskRow.due < func.iif(IS_FIXED, fixed, local))


def _from(ctx: Context, day: date) -> ColumnElement[bool]:
    local, fixed = _edges(ctx, day)
    return (TaskRow.due >= min(local, fixed)) & (TaskRow.due >= func.iif(IS_FIXED, fixed, local))
