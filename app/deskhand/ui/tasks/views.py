"""What the Tasks page shows for each view. It is gathered on the reading thread."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum
from itertools import groupby

from deskhand_tools import when
from deskhand_tools.calendar.cards import day_heading
from deskhand_tools.core.workspace import Context
from deskhand_tools.tasks import lists, queries
from deskhand_tools.tasks.lists import TaskList
from deskhand_tools.tasks.task import Task
from deskhand_tools.text.distances import NEAR_DAYS
from deskhand_tools.text.plain import clipped, one_line

OVERDUE = "Overdue"
LONGEST_NOTE = 200


class Smart(Enum):
    """The views that gather tasks from every list."""

    TODAY = "Today"
    UPCOMING = "Upcoming"
    ALL = "All"
    DONE = "Completed"


View = Smart | TaskList


@dataclass(frozen=True)
class Line:
    """A task's row, or with no task a heading."""

    title: str
    task: Task | None = None
    due: str = ""
    is_late: bool = False
    repeat: str = ""
    reminder: str = ""
    note: str = ""
    list_name: str = ""

    def spoken(self) -> str:
        task = self.task
        state = "done" if task and task.done else "overdue" if task and self.is_late else ""
        priority = f"{task.priority.name.lower()} priority" if task and task.priority else ""
        reminder = f"reminder {self.reminder}" if self.reminder else ""
        parts = self.title, state, self.due, self.repeat, reminder, priority, self.list_name
        return ", ".join(filter(None, parts))


@dataclass(frozen=True)
class Shown:
    """`view` is the one asked for, or the Inbox if that list has gone."""

    view: View
    lines: list[Line]
    has_more: bool
    lists: list[TaskList]
    counts: queries.Counts


def gather(ctx: Context, view: View, search: str, limit: int) -> Shown:
    known = lists.every(ctx)
    if isinstance(view, TaskList):
        view = next((one for one in known if one.id == view.id), lists.INBOX)
    found = queries.search(ctx, search, limit) if search else _tasks(ctx, view, limit)
    heading = _by_state if search else _by_day if view is Smart.UPCOMING else _by_urgency
    with_list = bool(search) or isinstance(view, Smart)
    lines = _grouped(ctx, found, heading, with_list)
    return Shown(view, lines, len(found) >= limit, known, queries.counts(ctx))


def line_of(ctx: Context, task: Task, with_list: bool = True) -> Line:
    ring = next((at for at in task.reminders if at > ctx.now), None)
    return Line(
        task.title,
        task,
        near(ctx, task.due) if task.due else "",
        task.is_overdue(ctx.now),
        when.describe_repeat(task.repeat, ctx.zone) if task.repeat else "",
        near(ctx, ring) if ring else "",
        clipped(one_line(task.notes[: 2 * LONGEST_NOTE]), LONGEST_NOTE),
        task.list_name if with_list else "",
    )


def near(ctx: Context, moment: date) -> str:
    """Such as "Today, 17:00", "Tomorrow" or "Fri 12 Mar"."""
    days = moment.toordinal() - ctx.now.toordinal()
    day = NEAR_DAYS.get(days, "").capitalize() or ctx.phrasing.day(moment)
    return f"{day}, {ctx.phrasing.time(moment)}" if isinstance(moment, datetime) else day


def _tasks(ctx: Context, view: View, limit: int) -> list[Task]:
    match view:
        case TaskList():
            return queries.in_list(ctx, view.id, limit)
        case Smart.TODAY:
            return queries.due_by(ctx, ctx.now.date(), limit)
        case Smart.UPCOMING:
            return queries.upcoming(ctx, limit)
        case Smart.ALL:
            return queries.unfinished(ctx, limit)
        case Smart.DONE:
            return queries.finished(ctx, limit)


def _grouped(
    ctx: Context, found: list[Task], heading: Callable[[Context, Task], str], with_list: bool
) -> list[Line]:
    groups = [(name, list(tasks)) for name, tasks in groupby(found, lambda it: heading(ctx, it))]
    lines = []
    for name, tasks in groups:
        if len(groups) > 1 or name == OVERDUE or heading is _by_day or tasks[0].done:
            lines.append(Line(name, is_late=name == OVERDUE))
        lines += (line_of(ctx, task, with_list) for task in tasks)
    return lines


def _by_state(ctx: Context, task: Task) -> str:
    return "Completed" if task.done else "To do"


def _by_day(ctx: Context, task: Task) -> str:
    return day_heading(ctx, task.day) if task.day else ""


def _by_urgency(ctx: Context, task: Task) -> str:
    if task.done:
        return day_heading(ctx, task.completed) if task.completed else "Earlier"
    if task.day is None:
        return "No date"
    if task.is_overdue(ctx.now):
        return OVERDUE
    return "Today" if task.day == ctx.now.date() else "Upcoming"
