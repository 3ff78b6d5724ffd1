"""Adding, changing, ticking off and deleting tasks, for the tools and the window alike.

A task in an account is changed only under `asking`, which turns the change into a proposal.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime

from deskhand_tools.calendar.ical import valarms
from deskhand_tools.calendar.ical.component import line
from deskhand_tools.core.feature import declared
from deskhand_tools.core.result import Card, Item, Kind, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav import edits
from deskhand_tools.dav.kind import Copy
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.storage.tables.tasks import TaskListRow, TaskRow
from deskhand_tools.tasks import due_dates, lists, queries, rows
from deskhand_tools.tasks.synced import TASKS
from deskhand_tools.tasks.task import Fields
from deskhand_tools.tasks.todo import WANTS_REMINDER, Todo
from deskhand_tools.text.phrasing import count
from deskhand_tools.text.plain import one_line

MAX_NOTES = 100_000
MAX_AT_ONCE = 1000
MAX_SHOWN = 25
TICK_OFF = "Tick off"
YEARS = range(1900, 3000)


def asking(ctx: Context, work: Callable[[], Result], verb: str = "") -> Result | Proposal:
    """Do the work, or propose it if it changes a task in an account."""
    before, added = {one.id for one in lists.every(ctx)}, list[lists.TaskList]()

    def noting_lists() -> Result:
        result = work()
        added.extend(one for one in lists.every(ctx) if one.id not in before)
        return result

    outcome = edits.commit(ctx, TASKS, noting_lists, verb)
    if isinstance(outcome, Result) or not added:
        return outcome
    # A new list that tasks are to move to is on this computer, so it need not wait.
    ctx.db.add_all(TaskListRow(id=one.id, name=one.name, colour=one.colour) for one in added)
    ctx.db.flush()
    return replace(outcome, card=Card("List added", tuple(Item(one.name) for one in added)))


def tick_off(ctx: Context, ref: str) -> Result | Proposal:
    return asking(ctx, lambda: complete(ctx, ref), TICK_OFF)


def add(ctx: Context, fields: Fields, wants_reminder: bool = False) -> Result:
    """Add a task, unless the very same one is open already.

    One that `wants_reminder` gets it as soon as it is given a day or a time.
    """
    todo = Todo.new(ctx.now)
    _write(ctx, todo, Fields(""), fields)
    if wants_reminder:
        todo.main.put(line(WANTS_REMINDER, "TRUE"))
    new = rows.columns(todo)
    same = {name: new[name] for name in ("due", "title", "repeat", "notes", "priority")}
    twins = ctx.db.scalars(rows.EVERY.filter_by(list_id=fields.list_id, **same).where(queries.OPEN))
    if twin := next((row for row in twins if row.rings == new["rings"]), None):
        return _result(ctx, twin, "Already on your list")
    return _save(ctx, TaskRow(foreign=False), todo, fields.list_id, "Task added")


def change(ctx: Context, ref: str, fields: Fields) -> Result:
    """Write the fields that differ from the task's."""
    row, before = rows.one(ctx, ref), rows.get(ctx, ref)
    todo = Todo.parse(row.text)
    stored = todo.calendar.dump()
    _write(ctx, todo, before, fields)
    if todo.calendar.dump() == stored and row.list_id == fields.list_id:
        return _result(ctx, row, "Nothing to change")
    target = fields.list_id
    if target and target != row.list_id and Copy(TASKS, target).texts(ctx, [row.uid]):
        raise ToolError("That list has this task already. Change it there, and delete this one.")
    return _save(ctx, row, todo, target, "Task changed")


def wants_reminder(ctx: Context, ref: str) -> bool:
    return bool(Todo.parse(rows.one(ctx, ref).text).main.first(WANTS_REMINDER))


def complete(ctx: Context, ref: str) -> Result:
    """Tick off a task, or another feature's `Completable`."""
    if not ref.lower().startswith(Kind.TASK):
        for source in declared(ctx.workspace.features, "completables"):
            if ref.startswith(source.kind):
                outcome: Result = source.complete(ctx, ref)
                return outcome
    row = rows.one(ctx, ref)
    if row.done:
        return _result(ctx, row, "Already done")
    todo = Todo.parse(row.text)
    todo.finish(ctx.now)
    return _save(ctx, row, todo, row.list_id, "Task done" if todo.done else "Done for this time")


def reopen(ctx: Context, ref: str) -> Result:
    row = rows.one(ctx, ref)
    if not row.done:
        return _result(ctx, row, "Still to do")
    todo = Todo.parse(row.text)
    todo.reopen()
    return _save(ctx, row, todo, row.list_id, "Task reopened")


def move_overdue_to_today(ctx: Context) -> Result:
    """Move the tasks of earlier days, the oldest first. Each keeps its time of day."""
    today = ctx.now.date()
    fixed = {one.id for one in lists.every(ctx) if one.read_only}
    late = queries.due_between(ctx, date(1, 1, 2), today, MAX_AT_ONCE)
    late = [one for one in late if one.list_id not in fixed]
    results = [change(ctx, one.ref, due_dates.with_due(ctx, one, "today")) for one in late]
    return together(results, "moved to today")


def delete(ctx: Context, refs: Sequence[str]) -> Result:
    found = [rows.one(ctx, ref) for ref in dict.fromkeys(refs)]
    items = tuple(replace(one.item(ctx), ref="") for one in rows.tasks(ctx, found[:MAX_SHOWN]))
    for row in found:
        with edits.changing(ctx, TASKS, row):
            ctx.db.delete(row)
    what = "Task" if len(found) == 1 else count(len(found), "task")
    return Result(Card(f"{what} deleted", items))


def together(results: Sequence[Result], verb: str) -> Result:
    """One card for the same change to several tasks."""
    if len(results) == 1:
        return results[0]
    items: list[Item] = [item for result in results[:MAX_SHOWN] for item in result.card.items]
    return Result(Card(f"{count(len(results), 'task')} {verb}", tuple(items)))


def _write(ctx: Context, todo: Todo, old: Fields, new: Fields) -> None:
    _check(ctx, old, new)
    if new.title != old.title:
        todo.main.put_text("SUMMARY", one_line(new.title))
    if new.notes != old.notes:
        todo.main.drop("X-ALT-DESC")  # Other programs would show it in place of the new notes.
        todo.main.put_text("DESCRIPTION", new.notes.strip())
    if new.priority != old.priority:
        todo.set_priority(new.priority)
    is_moved = (new.due, new.repeat) != (old.due, old.repeat)
    if is_moved:
        todo.set_schedule(_to_the_second(new.due), new.repeat)
    if new.reminders != old.reminders or (is_moved and new.reminders):
        todo.set_reminders(tuple(at.replace(microsecond=0) for at in new.reminders), ctx.zone)
    if not todo.main.first("DTSTAMP"):
        todo.touch(ctx.now)


def _to_the_second(due: date | None) -> date | None:
    return due.replace(microsecond=0) if isinstance(due, datetime) else due


def _check(ctx: Context, old: Fields, new: Fields) -> None:
    if not one_line(new.title):
        raise QuestionError("What is the task?", "title")
    if len(new.title) > rows.MAX_TITLE:
        raise ToolError(f"The title is over {rows.MAX_TITLE:,} characters. Put the rest in notes.")
    if len(new.notes) > MAX_NOTES and new.notes != old.notes:
        raise ToolError(f"The notes are over {MAX_NOTES:,} characters. Shorten them.")
    if len(new.reminders) > valarms.MAX_ALARMS:
        raise ToolError(f"A task has up to {valarms.MAX_ALARMS} reminders.")
    if new.due and new.due != old.due and new.due.year not in YEARS:
        raise ToolError(f"A task cannot be due in the year {new.due.year}. Give a nearer day.")
    if new.repeat and not new.due:
        raise ToolError("A task needs a due date to repeat from.")
    lists.check(ctx, new.list_id)


def _save(ctx: Context, row: TaskRow, todo: Todo, list_id: int | None, headline: str) -> Result:
    if row.id:
        todo.touch(ctx.now)
    with edits.changing(ctx, TASKS, row):
        for name, value in (rows.columns(todo) | {"list_id": list_id}).items():
            setattr(row, name, value)
        ctx.db.add(row)
    return _result(ctx, row, headline)


def _result(ctx: Context, row: TaskRow, headline: str) -> Result:
    return Result(Card(headline, (rows.tasks(ctx, [row])[0].item(ctx),)))
