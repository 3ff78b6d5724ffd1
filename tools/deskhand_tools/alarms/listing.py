"""The card that lists alarms, timers, reminders and those of events and tasks."""

from dataclasses import replace
from datetime import datetime

from deskhand_tools.alarms import events, finding, rows, store, task_reminders
from deskhand_tools.alarms.alarm import Alarm, AlarmKind
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.tasks.task import Task
from deskhand_tools.text import matching
from deskhand_tools.text.phrasing import count, length

MAX_LISTED = 25


def card(ctx: Context, query: str, phrase: str) -> Card:
    pool = store.list_all(ctx)
    is_now = set(matching.words(phrase)) <= {"right", "now"}  # What is set, not what is ringing.
    wanted = finding.describe(ctx, pool, query, "" if is_now else phrase)
    if rows.REF.fullmatch(query.lower()):
        own, rings, due = [store.get(ctx, query.lower())], [], []
    else:
        own, rings = finding.matches(ctx, pool, wanted), events.matching_rings(ctx, wanted)
        due = task_reminders.matching_rings(ctx, wanted)
    kinds = {alarm.kind for alarm in own} | ({AlarmKind.REMINDER} if rings or due else set())
    entries = [_entry(ctx, alarm, wanted, len(kinds) > 1) for alarm in own]
    entries += [(at, events.item(ctx, at, event)) for at, event in rings]
    entries += [(at, _task_row(ctx, at, task)) for at, task in due]
    entries.sort(key=lambda entry: (entry[0] is None, entry[0] and entry[0].timestamp()))
    if not entries and wanted.label and (task := task_reminders.named(ctx, wanted)):
        return Card("On your to-do list", (task.item(ctx),))
    if not entries:
        what = f"{wanted.kind}s" if wanted.kind else "alarms, timers or reminders"
        narrowed = wanted.label or wanted.timed
        others = (f"You have {len(pool):,} at other times or by other names.",) if pool else ()
        return Card(f"No {what} {'match' if narrowed else 'are set'}", notes=others)
    total, more = len(entries), len(entries) - MAX_LISTED
    headline = count(total, kinds.pop()) if len(kinds) == 1 else f"{total:,} alarms and reminders"
    left = _time_left(ctx, own, total)
    notes = (f"And {more:,} more. Give a day or a name to narrow it down.",) if more > 0 else ()
    items = tuple(item for _, item in entries[:MAX_LISTED])
    if left and total == 1:  # The headline has the time left.
        items = (items[0].with_facts(*own[0].facts(ctx)[1:]),)
    return Card(left or headline, items, notes, is_answer=bool(left))


def _task_row(ctx: Context, at: datetime, task: Task) -> Item:
    """With no heading for its day, under which the alarms after it would seem to ring."""
    return replace(task.item(ctx), day="", caption=f"Task · {ctx.phrasing.moment(at)}")


def _time_left(ctx: Context, alarms: list[Alarm], total: int) -> str:
    """The headline for a list with timers: what is left on the one that ends first."""
    timers = [one for one in alarms if one.kind is AlarmKind.TIMER and (one.next or one.paused)]
    if not timers:
        return ""
    first = min(timers, key=lambda one: (bool(one.paused), one.left(ctx.now)))
    left = f"{length(first.left(ctx.now))} left"
    if total == 1:
        return left
    which = "paused" if first.paused else "next" if len(timers) > 1 else ""
    return " ".join(filter(None, (left, "on the", which, f"timer, and {total - 1:,} more set")))


def _entry(
    ctx: Context, alarm: Alarm, wanted: finding.Wanted, with_kind: bool
) -> tuple[datetime | None, Item]:
    """An alarm's next ring and row. Asked about a day, a repeat shows its ring on that day."""
    if wanted.window and alarm.next and alarm.repeat:
        at = next(iter(finding.rings_within(ctx, alarm, wanted.window)), alarm.next)
        alarm = replace(alarm, time=at, next=at)
    return alarm.time if alarm.overdue else alarm.rings_at, alarm.item(ctx, with_kind)
