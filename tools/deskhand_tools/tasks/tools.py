"""The tools for tasks."""

from dataclasses import replace
from typing import Literal

from deskhand_tools.core import examples
from deskhand_tools.core.result import Kind, Proposal, Result
from deskhand_tools.core.tool import Effect, Lead, Name, TaskRef, Time, Title, Verb, tool
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav import staleness
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.tasks import due_dates, finding, listing, lists, store
from deskhand_tools.tasks.operations import COMPLETE, DELETE
from deskhand_tools.tasks.synced import TASKS
from deskhand_tools.tasks.task import Fields, Priority, Task

EXAMPLES = examples.beside(__name__)
MOST_WITHOUT_ASKING = 3
STATUSES = {
    "overdue": "overdue,late,behind,past due,missed,miss,slipped,should have",
    "done": "completed,finished,finish,complete,ticked,checked,crossed,got done,get done,did i do,"
    "have i done,done tasks",
}
REOPENING = {
    True: "reopen,untick,uncheck,unmark,not done,undone,incomplete,t done,t finished,back on"
}
CLEARING = {"": "tasks,todos,list,clear"}
Level = Literal["", "none", "low", "medium", "high"]


@tool(Effect.LOCAL, Verb.CREATE, icon="check-circle", examples=EXAMPLES, kind=Kind.TASK)
def add_task(
    ctx: Context,
    title: Title,
    when: Time = "",
    list: Name = "",
    remind: Lead = "",
    *,
    notes: str = "",
    priority: Level = "",
) -> Result | Proposal:
    """Add a task to a to-do or shopping list.

    Args:
        title: What to do.
        when: When it is due, and any repeat.
        list: The list's name.
        remind: How long before to ring.
        notes: Any further text.
        priority: How much it matters.
    """
    fields = _edited(ctx, Fields(title), when, list, remind, notes, priority)
    return store.asking(ctx, lambda: store.add(ctx, fields))


@tool(Effect.READ, Verb.READ, icon="check-circle", examples=EXAMPLES, cues={"status": STATUSES})
def list_tasks(
    ctx: Context, query: TaskRef = "", when: Time = "", status: Literal["", "overdue", "done"] = ""
) -> Result:
    """List tasks and to-dos.

    Args:
        query: A task or list, if not all.
        when: When they are due.
        status: Only the overdue or done ones.
    """
    return Result(staleness.noted(ctx, TASKS, listing.card(ctx, query, when, status)))


@tool(Effect.LOCAL, Verb.UPDATE, icon="check-circle", examples=EXAMPLES)
def complete_task(ctx: Context, task: TaskRef) -> Result | Proposal:
    """Tick off a task that is done.

    Args:
        task: Which one.
    """
    found = finding.pick(ctx, task, with_others=True)
    if any(one.is_synced for one in found):
        return _complete_synced(ctx, found)
    if len(found) > MOST_WITHOUT_ASKING:
        return Proposal(COMPLETE, {"refs": [one.ref for one in found]})
    return _complete(ctx, found)


@tool(Effect.LOCAL, Verb.UPDATE, icon="check-circle", examples=EXAMPLES, cues={"reopen": REOPENING})
def change_task(
    ctx: Context,
    task: TaskRef,
    when: Time = "",
    title: Title = "",
    list: Name = "",
    remind: Lead = "",
    reopen: bool = False,
    *,
    notes: str = "",
    priority: Level = "",
) -> Result | Proposal:
    """Move or rename a task.

    Args:
        task: Which one.
        when: When it is now due.
        title: The new name.
        list: The list to move it to.
        remind: How long before to ring.
        reopen: Mark it as not done.
        notes: Its new notes.
        priority: How much it matters.
    """
    if not any((when, title, list, remind, reopen, notes, priority)):
        finding.pick(ctx, task)
        raise QuestionError("When should the task be due?", "when")

    def change(one: Task) -> Result:
        fields = _edited(
            ctx, replace(one, title=title or one.title), when, list, remind, notes, priority
        )
        result = store.change(ctx, one.ref, _reminded(ctx, one, fields))
        return store.reopen(ctx, one.ref) if reopen else result

    found = finding.pick(ctx, task, done=reopen)
    return store.asking(ctx, lambda: store.together([change(one) for one in found], "changed"))


@tool(Effect.LOCAL, Verb.DELETE, icon="check-circle", examples=EXAMPLES, cues={"task": CLEARING})
def delete_task(ctx: Context, task: TaskRef) -> Result | Proposal:
    """Delete a task that is not needed.

    Args:
        task: Which one, or a whole list.
    """
    found = finding.pick(ctx, task)
    refs = [one.ref for one in found]
    if len(refs) > MOST_WITHOUT_ASKING and not any(one.is_synced for one in found):
        return Proposal(DELETE, {"refs": refs})
    return store.asking(ctx, lambda: store.delete(ctx, refs))


def _complete(ctx: Context, found: list[Task]) -> Result:
    return store.together([store.complete(ctx, one.ref) for one in found], "done")


def _complete_synced(ctx: Context, found: list[Task]) -> Result | Proposal:
    """Propose the tasks. Any reminders among them are in no account, and are done at once."""
    own, others = [one for one in found if one.is_own], [one for one in found if not one.is_own]
    if len(others) > MOST_WITHOUT_ASKING:
        raise ToolError("Tick off the reminders and the tasks of an account separately.")
    done = _complete(ctx, others).card if others else None
    outcome = store.asking(ctx, lambda: _complete(ctx, own), store.TICK_OFF)
    return replace(outcome, card=done) if isinstance(outcome, Proposal) else outcome


def _edited(
    ctx: Context, fields: Fields, due: str, within: str, remind: str, notes: str, priority: str
) -> Fields:
    fields = due_dates.with_due(ctx, fields, due) if due else fields
    fields = due_dates.with_reminders(ctx, fields, remind) if remind else fields
    return replace(
        fields,
        list_id=lists.named(ctx, within).id if within else fields.list_id,
        notes=notes or fields.notes,
        priority=Priority[priority.upper()] if priority else fields.priority,
    )


def _reminded(ctx: Context, task: Task, fields: Fields) -> Fields:
    """A task that began as "remind me to…" rings once it has a day or a time."""
    if task.due or not fields.due or fields.reminders or not store.wants_reminder(ctx, task.ref):
        return fields
    return replace(fields, reminders=(due_dates.usual_reminder(ctx, fields.due),))


TOOLS = (add_task, list_tasks, complete_task, change_task, delete_task)
