"""The tasks' part of a briefing."""

from datetime import date

from deskhand_tools.core.briefing import MAX_ROWS, Part
from deskhand_tools.core.workspace import Context
from deskhand_tools.tasks import listing, queries
from deskhand_tools.text.phrasing import count


def due(ctx: Context, day: date) -> Part:
    """What is due on the day. Today's briefing has what is overdue too."""
    if day == ctx.now.date():
        found = queries.due_by(ctx, day, listing.MAX_READ)
    else:
        found = queries.due_between(ctx, day, day + queries.DAY, listing.MAX_READ)
    late = sum(one.is_overdue(ctx.now) for one in found)
    summary = f"{count(len(found), 'task')} due" + (f" ({late:,} overdue)" if late else "")
    items = tuple(one.item(ctx) for one in found[:MAX_ROWS])
    return Part("Tasks", summary, items, len(found) - len(items))


BRIEFERS = (due,)
