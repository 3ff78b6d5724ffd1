"""The card that lists tasks."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from deskhand_tools import when
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context
from deskhand_tools.tasks import finding, lists, queries, rows
from deskhand_tools.tasks.task import Task
from deskhand_tools.text import matching
from deskhand_tools.text.phrasing import count
from deskhand_tools.text.plain import clipped

MAX_LISTED = 25
MAX_READ = 1000
MAX_NOTES = 2000
DAY = timedelta(days=1)


def card(ctx: Context, query: str, phrase: str, status: str) -> Card:
    said = set(matching.words(f"{query} {phrase}"))
    if said and said <= {"overdue", *finding.GENERIC} and "overdue" in said:
        query, phrase, status = "", "", "overdue"
    within = lists.find(ctx, query)
    is_named = not within and bool(matching.keywords(query, finding.GENERIC))
    days = _days(ctx, phrase, status == "done") if phrase else None
    found = _named(ctx, query, status == "done") if is_named else _pool(ctx, within, days, status)
    is_cut = len(found) >= MAX_READ
    found = [one for one in found if _fits(ctx, one, within, days, "" if is_named else status)]
    place = f" in {within.name}" if within else ""
    state = {"done": "finished task", "overdue": "overdue task"}.get(status, "task")
    if not found:
        ending = " match" if is_named else " are due then" if days and not status else ""
        return Card(f"No {state}s{place}{ending}")
    items = tuple(one.item(ctx) for one in found[:MAX_LISTED])
    if len(found) == 1:
        items = (replace(items[0], body=clipped(found[0].notes, MAX_NOTES)),)
    late = sum(one.is_overdue(ctx.now) for one in found) if not (status or is_cut) else 0
    total = count(len(found), "task" if is_named else state)
    headline = f"{'At least ' * is_cut}{total}{place}{f', {late:,} overdue' if late else ''}"
    notes = ("Give a list, a day or a name to see the rest.",) if len(found) > MAX_LISTED else ()
    return Card(headline, items, notes)


def _named(ctx: Context, query: str, done: bool) -> list[Task]:
    """Asked about one task, the answer has it whether it is done or not."""
    if rows.REF.fullmatch(query.lower()):
        return [rows.get(ctx, query)]
    return finding.matches(ctx, query, done) or finding.matches(ctx, query, not done)


def _pool(
    ctx: Context, within: lists.TaskList | None, days: tuple[date, date] | None, status: str
) -> list[Task]:
    today = ctx.now.date()
    if status == "done":
        return queries.finished(ctx, MAX_READ)
    if within:
        return queries.in_list(ctx, within.id, MAX_READ)
    if days and days[0] > today:
        return queries.due_between(ctx, *days, MAX_READ)
    if days or status:
        return queries.due_by(ctx, days[1] - DAY if days else today, MAX_READ)
    return queries.unfinished(ctx, MAX_READ)


def _fits(
    ctx: Context,
    task: Task,
    within: lists.TaskList | None,
    days: tuple[date, date] | None,
    status: str,
) -> bool:
    """What is overdue counts as due in any period that includes today."""
    is_late = task.is_overdue(ctx.now)
    if (within and task.list_id != within.id) or (status == "overdue" and not is_late):
        return False
    day = task.completed.date() if task.completed else task.day
    if days is None or (is_late and days[0] <= ctx.now.date() < days[1]):
        return True
    return day is not None and days[0] <= day < days[1]


def _days(ctx: Context, phrase: str, is_past: bool) -> tuple[date, date]:
    """The first day that a phrase names, and the day after its last."""
    setting = ctx.setting
    read = (
        when.read(phrase, setting, when.Lean.PAST) if is_past else when.read_period(phrase, setting)
    )
    start = read.start or ctx.now
    first = start.date() if isinstance(start, datetime) else start
    end = read.end or (start + read.length if read.length else None)
    if isinstance(end, datetime):
        end = (end - timedelta(seconds=1)).date() + DAY
    return first, max(end or first, first + DAY)
