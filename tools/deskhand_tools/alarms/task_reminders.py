"""Where alarms meet tasks: tasks' own reminders, and reminders that have no time."""

from dataclasses import replace
from datetime import datetime

from deskhand_tools.alarms import finding
from deskhand_tools.alarms.alarm import AlarmKind
from deskhand_tools.core.result import Card, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.tasks import finding as task_finding
from deskhand_tools.tasks import queries, rows, store
from deskhand_tools.tasks.task import Fields, Task
from deskhand_tools.text import matching


def add(ctx: Context, text: str) -> Result:
    card = store.add(ctx, Fields(text), wants_reminder=True).card
    return Result(replace(card, notes=("It has no time, so it will not ring.",)))


def drop_untimed(ctx: Context, text: str) -> None:
    """Delete the task that `add` made of this text, unless the user has added to it since."""
    for task in task_finding.matches(ctx, text):
        is_same = matching.keywords(task.title) == matching.keywords(text)
        is_bare = not (task.due or task.notes or task.priority or task.list_id)
        if is_same and is_bare and store.wants_reminder(ctx, task.ref):
            store.delete(ctx, [task.ref])


def matching_rings(ctx: Context, wanted: finding.Wanted) -> list[tuple[datetime, Task]]:
    if wanted.kind not in (None, AlarmKind.REMINDER) or wanted.length or wanted.repeat:
        return []
    first, end = wanted.window or (ctx.now, None)
    rings = queries.ringing_between(ctx, ctx.now, end)
    rings = [ring for ring in rings if ring[0] >= first and wanted.at_this_hour(ring[0])]
    if wanted.label:
        return matching.best(wanted.label, ((ring, ring[1].title) for ring in rings))
    return rings


def named(ctx: Context, wanted: finding.Wanted) -> Task | None:
    """The one task that words for a reminder name. Only ask when they name no alarm."""
    if rows.REF.fullmatch(wanted.words):
        return rows.get(ctx, wanted.words)
    if wanted.kind not in (None, AlarmKind.REMINDER) or wanted.several:
        return None
    if wanted.label:
        found = task_finding.matches(ctx, wanted.label)
        found = [one for one in found if one.reminders or store.wants_reminder(ctx, one.ref)]
        return found[0] if len(found) == 1 else None
    latest = next(iter(ctx.recent), "")
    return rows.get(ctx, latest) if rows.REF.fullmatch(latest) and not wanted.timed else None


def complete(ctx: Context, task: Task) -> Result:
    return store.complete(ctx, task.ref)


def cancel(ctx: Context, task: Task) -> Result:
    """Silence a task. One that was only ever a reminder with no time is deleted."""
    if not task.reminders and store.wants_reminder(ctx, task.ref):
        return store.delete(ctx, [task.ref])
    changed = store.change(ctx, task.ref, replace(task, reminders=())).card
    return Result(Card("Reminder cancelled", changed.items, ("The task stays.",)))


def move(ctx: Context, task: Task, at: datetime) -> Result:
    """Have a task ring then. It is due then too, unless it is due later."""
    is_due_later = task.day and task.day >= at.date() and task.due not in task.reminders
    fields = replace(task, reminders=(at,), due=task.due if is_due_later else at)
    return Result(replace(store.change(ctx, task.ref, fields).card, headline="Reminder set"))
