"""Where alarms meet tasks: tasks' own reminders, and reminders that have no time."""

from dataclasses import replace
from datetime import datetime

from deskhand_tools.alarms import finding
from deskhand_tools.alarms import store as alarms
from deskhand_tools.alarms.alarm import AlarmKind
from deskhand_tools.alarms.ring_times import Timing
from deskhand_tools.core.result import Card, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.tasks import finding as task_finding
from deskhand_tools.tasks import queries, rows, store
from deskhand_tools.tasks.task import Fields, Task
from deskhand_tools.text import matching

ARTICLES = frozenset({"a", "an", "the", "my"})


def add(ctx: Context, text: str) -> Result:
    """Make a task of a reminder with no time, unless it is a task or a reminder already."""
    if task := titled(ctx, text):
        return Result(Card("Already on your list", (task.item(ctx),)))
    for alarm in alarms.list_all(ctx):
        if alarm.kind is AlarmKind.REMINDER and alarm.next and _is_same(alarm.label, text):
            return Result(Card("Reminder already set", (alarm.item(ctx),)))
    card = store.add(ctx, Fields(text), wants_reminder=True).card
    return Result(replace(card, notes=("It has no time, so it will not ring.",)))


def titled(ctx: Context, text: str) -> Task | None:
    """The open task that says the same as the text."""
    return next((it for it in task_finding.matches(ctx, text) if _is_same(it.title, text)), None)


def ring_also(ctx: Context, task: Task, timing: Timing) -> Result | Proposal:
    """Give a task one more reminder, so that Done on it ticks the task off."""
    rings = sorted({timing.at, *(at for at in task.reminders if at > ctx.now)})
    times = " and ".join(map(ctx.phrasing.moment, rings))
    notes = (f"It rings on {times}." if rings[1:] else "", timing.note)
    return _change(ctx, replace(task, reminders=tuple(rings)), "Reminder set", *notes)


def drop_untimed(ctx: Context, text: str) -> None:
    """Delete the task that `add` made of this text, unless the user has added to it since."""
    for task in task_finding.matches(ctx, text):
        is_bare = not (task.due or task.notes or task.priority or task.list_id)
        if _is_same(task.title, text) and is_bare and store.wants_reminder(ctx, task.ref):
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


def complete(ctx: Context, task: Task) -> Result | Proposal:
    return store.tick_off(ctx, task.ref)


def cancel(ctx: Context, task: Task) -> Result | Proposal:
    """Silence a task. One that was only ever a reminder with no time is deleted."""
    if not task.reminders and store.wants_reminder(ctx, task.ref):
        return store.asking(ctx, lambda: store.delete(ctx, [task.ref]))
    return _change(ctx, replace(task, reminders=()), "Reminder cancelled", "The task stays.")


def move(ctx: Context, task: Task, at: datetime) -> Result | Proposal:
    """Have a task ring then. It is due then too, unless it is due later."""
    is_due_later = task.day and task.day >= at.date() and task.due not in task.reminders
    fields = replace(task, reminders=(at,), due=task.due if is_due_later else at)
    return _change(ctx, fields, "Reminder set")


def _change(ctx: Context, task: Task, headline: str, *notes: str) -> Result | Proposal:
    """Store the task as it is given. One in an account asks first."""

    def work() -> Result:
        items = store.change(ctx, task.ref, task).card.items
        return Result(Card(headline, items, tuple(filter(None, notes))))

    return store.asking(ctx, work)


def _is_same(title: str, text: str) -> bool:
    """Words such as "on" and "to" count: "turn on the heating" is not "turn off the heating"."""
    own, said = ([it for it in matching.words(one) if it not in ARTICLES] for one in (title, text))
    return own == said if own else title == text
