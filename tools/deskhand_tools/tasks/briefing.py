"""The tasks' part of a briefing."""

from dataclasses import replace
from datetime import date, datetime

from deskhand_tools.core.briefing import MAX_ROWS, Part
from deskhand_tools.core.result import Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.tasks import listing, queries
from deskhand_tools.tasks.task import Task
from deskhand_tools.text.phrasing import count


def due(ctx: Context, day: date) -> Part:
    """What is due on the day. Today's briefing has what is overdue too."""
    if day == ctx.now.date():
        found = queries.due_by(ctx, day, listing.MAX_READ)
    else:
        found = queries.due_between(ctx, day, day + queries.DAY, listing.MAX_READ)
    late = sum(one.is_overdue(ctx.now) for one in found)
    summary = f"{count(len(found), 'task')} due" + (f" ({late:,} overdue)" if late else "")
    items = tuple(_row(ctx, one) for one in found[:MAX_ROWS])
    return Part("Tasks", summary, items, len(found) - len(items))


def _row(ctx: Context, task: Task) -> Item:
    time = ctx.phrasing.time(task.due) if isinstance(task.due, datetime) else "Any time"
    facts = task.list_name, f"{task.priority.name.lower()} priority" if task.priority else ""
    return replace(
        task.item(ctx),
        day=ctx.phrasing.day(task.day) if task.day else "",
        time=time,
        caption=" · ".join(filter(None, facts)),
    )


BRIEFERS = (due,)
