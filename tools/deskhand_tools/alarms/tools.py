"""The tools for alarms, timers and reminders."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from deskhand_tools import when
from deskhand_tools.alarms import (
    completing,
    events,
    finding,
    listing,
    moving,
    ring_times,
    rows,
    store,
    task_reminders,
)
from deskhand_tools.alarms.alarm import Alarm, AlarmKind
from deskhand_tools.alarms.operations import DELETE
from deskhand_tools.core import examples
from deskhand_tools.core.result import Card, Kind, Proposal, Result
from deskhand_tools.core.tool import AlarmRef, Effect, Length, Time, Title, Verb, tool
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.tasks.task import Task
from deskhand_tools.text import matching

EXAMPLES = examples.beside(__name__)
MOST_WITHOUT_ASKING = 3
ACTIONS = {
    "on": "turn on,switch on,back on,alarm on,it on,enable,activate,reactivate,active",
    "off": "off,disable,deactivate,mute,silence",
    "snooze": "snooze,doze,more minutes,again in",
    "skip": "skip,miss,once,just,only,day off,not ring,t ring,t wake",
    "pause": "pause,hold,freeze,suspend,halt,hang on,for a sec,for a moment",
    "resume": "resume,unpause,continue,carry on,keep going,going again,running again,left off",
    "done": "done,finished,complete,completed,tick,did it,did that",
}
CLEARING = {"": "alarms,timers,reminders,clear"}


def _waking(words: str) -> dict[str, str]:
    """With this label, the tool reads "at 6" as the morning."""
    return {"label": "Wake up"} if ring_times.WAKING.search(words) else {}


@tool(Effect.LOCAL, Verb.CREATE, icon="alarm", examples=EXAMPLES, kind=Kind.ALARM, implied=_waking)
def set_alarm(ctx: Context, when: Time, label: Title = "") -> Result:
    """Set an alarm for a time of day.

    Args:
        when: The time and any repeat, in the user's words.
        label: What it is for.
    """
    if anchor := events.anchor(ctx, when, label):
        return events.ring_near(ctx, anchor, AlarmKind.ALARM, label)
    return _create(ctx, AlarmKind.ALARM, when, label)


@tool(Effect.LOCAL, Verb.CREATE, icon="timer", examples=EXAMPLES, kind=Kind.ALARM)
def set_timer(ctx: Context, length: Length, label: Title = "") -> Result:
    """Start a countdown timer.

    Args:
        length: How long, in the user's words.
        label: What it is for.
    """
    span = ring_times.length_in(when.as_minutes(length), stopwatch=True)
    if span is None and not length.isdigit() and (read := when.try_read(length, ctx.setting)):
        end = read.end if read.has_time and read.end else read.start  # "Until half past".
        if read.has_time and isinstance(end, datetime) and not (read.repeat or read.length):
            span = end.astimezone(UTC) - ctx.now.astimezone(UTC)
    if span is None:
        raise QuestionError("How long should the timer run? For example, 10 minutes.", "length")
    return store.start_timer(ctx, span, label)


@tool(Effect.LOCAL, Verb.CREATE, icon="bell", examples=EXAMPLES, kind=Kind.ALARM)
def set_reminder(ctx: Context, text: Title, when: Time = "") -> Result | Proposal:
    """Remind the user of something.

    Args:
        text: What to remind them of.
        when: The time and any repeat, in the user's words, if any.
    """
    if anchor := events.anchor(ctx, when, text):
        return events.remind(ctx, anchor, text)
    if not text:
        raise QuestionError("What should the reminder say?", "text")
    if not when:
        return task_reminders.add(ctx, text)
    task_reminders.drop_untimed(ctx, text)  # It has a time now, so it need not be listed twice.
    if task := task_reminders.titled(ctx, text):
        first, *others = ring_times.resolve_each(ctx, when, AlarmKind.REMINDER, text)
        if not (others or first.repeat or task.repeat):
            return task_reminders.ring_also(ctx, task, first)
    return _create(ctx, AlarmKind.REMINDER, when, text)


@tool(Effect.READ, Verb.READ, icon="alarm", examples=EXAMPLES)
def list_alarms(ctx: Context, query: AlarmRef = "", when: Time = "") -> Result:
    """List alarms, timers and reminders.

    Args:
        query: Which ones, if not all.
        when: The day or time to look at.
    """
    return Result(listing.card(ctx, query, when))


@tool(Effect.LOCAL, Verb.UPDATE, icon="alarm", examples=EXAMPLES, cues={"action": ACTIONS})
def change_alarm(
    ctx: Context,
    alarm: AlarmRef,
    when: Time = "",
    label: Title = "",
    action: Literal["", "on", "off", "snooze", "skip", "pause", "resume", "done"] = "",
    *,
    enabled: bool = True,
    skip_next: bool = False,
) -> Result | Proposal:
    """Change an existing alarm, timer or reminder.

    Args:
        alarm: Which one.
        when: The new time, in the user's words.
        label: The new name.
        action: What to do with it, if not move it.
        enabled: False switches it off; with nothing else to change, true switches it on.
        skip_next: Skip its next ring.
    """
    action = action or ("skip" if skip_next else "" if enabled else "off")
    if action == "snooze":
        return _snooze(ctx, alarm, when)
    pool = _pool(ctx, alarm)
    if action in ("pause", "resume", "done"):
        return _act(ctx, pool, alarm, action)
    # To these actions a time says which ring is meant, not where it goes.
    picks = action in ("off", "skip")
    wanted = finding.describe(ctx, pool, alarm, when if picks else "")
    if not action and when and (event := events.with_reminder(ctx, pool, wanted)):
        return events.move_reminder(ctx, event, when)
    if not action and when and (task := _task(ctx, pool, wanted)):
        at = ring_times.resolve(ctx, when, AlarmKind.REMINDER, "").at
        return task_reminders.move(ctx, task, at)
    found = finding.pick(ctx, pool, wanted, off_first=action == "on" and not wanted.several)
    results = []
    for one in found:
        steps = [store.rename(ctx, one.id, label)] if label else []
        if when and not picks:
            steps.append(_move(ctx, store.get(ctx, one.id), when, wanted))
        elif picks and (action == "skip" or wanted.window):
            steps.append(store.skip(ctx, one.id, wanted.window))
        elif action or not (label or one.next):
            steps.append(store.switch(ctx, one.id, action != "off"))
        if not steps:
            raise QuestionError(f"When should the {one.kind} ring instead?", "when")
        results.append(steps[-1])
    return _together(results)


@tool(Effect.LOCAL, Verb.DELETE, icon="alarm", examples=EXAMPLES, cues={"alarm": CLEARING})
def cancel_alarm(ctx: Context, alarm: AlarmRef = "", when: Time = "") -> Result | Proposal:
    """Cancel alarms, timers or reminders.

    Args:
        alarm: Which one, or all of a kind.
        when: The day or time that it rings.
    """
    pool = _pool(ctx, alarm)
    wanted = finding.describe(ctx, pool, alarm, when)
    if event := events.with_reminder(ctx, pool, wanted):
        return events.cancel_reminder(ctx, event, wanted)
    if task := _task(ctx, pool, wanted):
        return task_reminders.cancel(ctx, task)
    found = finding.pick(ctx, pool, wanted)
    skipped = [one for one in found if one.repeat and one.next and wanted.window]
    results = [store.skip(ctx, one.id, wanted.window) for one in skipped]
    refs = [one.ref for one in found if one not in skipped]
    if len(refs) > MOST_WITHOUT_ASKING:
        return Proposal(DELETE, {"refs": refs}, _together(results).card if results else None)
    return _together([*results, store.delete(ctx, refs)] if refs else results)


def _create(ctx: Context, kind: AlarmKind, phrase: str, label: str) -> Result:
    each = ring_times.resolve_each(ctx, phrase, kind, label)
    made = [store.create(ctx, kind, one.at, label, one.repeat, one.zone) for one in each]
    notes = tuple(dict.fromkeys(one.note for one in each if one.note))
    return Result(replace(_together(made).card, notes=notes))


def _act(ctx: Context, pool: list[Alarm], words: str, action: str) -> Result | Proposal:
    """Pause, resume or finish. Of several that fit, those that the action suits are meant."""
    suits = {
        "pause": [one for one in pool if one.kind is AlarmKind.TIMER and one.next],
        "resume": [one for one in pool if one.paused],
        "done": [one for one in pool if one.kind is AlarmKind.REMINDER],
    }[action]
    wanted = finding.describe(ctx, pool, words)
    if action == "done" and (task := _task(ctx, pool, wanted)):
        return task_reminders.complete(ctx, task)
    pool = suits if finding.matches(ctx, suits, wanted) else pool
    found = finding.pick(ctx, pool, wanted, off_first=action == "resume")
    if action == "pause":
        return _together([store.pause(ctx, one.id) for one in found])
    if action == "resume":
        return _together([store.switch(ctx, one.id, True) for one in found])
    if any(one.kind is not AlarmKind.REMINDER for one in found):
        raise ToolError("Only a reminder can be marked as done.", retry="Use cancel_alarm.")
    return _together([completing.complete(ctx, one.ref) for one in found])


def _task(ctx: Context, pool: list[Alarm], wanted: finding.Wanted) -> Task | None:
    """The task that the words mean, if they name no alarm. "It" may be a task just shown."""
    is_alarm = rows.REF.fullmatch(wanted.words.lower())
    is_alarm_named = wanted.label and finding.matches(ctx, pool, wanted)
    return None if is_alarm or is_alarm_named else task_reminders.named(ctx, wanted)


def _pool(ctx: Context, words: str) -> list[Alarm]:
    """What is listed, and a timer or reminder that has only just rung unless all are meant."""
    listed = store.list_all(ctx)
    if (finding.EVERY | finding.PLURALS) & set(matching.words(words)):
        return listed
    return listed + [alarm for alarm in store.just_rang(ctx) if alarm not in listed]


def _move(ctx: Context, alarm: Alarm, phrase: str, wanted: finding.Wanted) -> Result:
    if anchor := events.anchor(ctx, phrase, "", named_only=True):
        return store.reschedule(ctx, alarm.id, anchor.at, None, anchor.zone)
    return moving.move(ctx, alarm, phrase, wanted.window)


def _snooze(ctx: Context, words: str, phrase: str) -> Result:
    """One that has not rung yet is put off instead."""
    usual = timedelta(minutes=ctx.preferences.snooze_minutes)
    length = moving.amount_in(when.as_minutes(phrase)) if phrase else usual
    if length is None:
        until = ring_times.resolve(ctx, phrase, AlarmKind.REMINDER, "").at
    rang, pool = store.just_rang(ctx), _pool(ctx, words)
    wanted = finding.describe(ctx, pool, words)
    by_ref = rows.REF.fullmatch(words.lower())
    found = [] if by_ref else finding.matches(ctx, rang, wanted)
    alarm = (found or finding.pick(ctx, pool, wanted))[0]
    if alarm in rang:
        return store.snooze(ctx, alarm.id, length or until.astimezone(UTC) - ctx.now)
    if alarm.next is None:
        raise ToolError("That alarm is off, so it cannot be snoozed. Switch it on first.")
    new = alarm.next.astimezone(UTC) + length if length else until
    if alarm.repeat:
        return moving.one_ring(ctx, alarm, alarm.next, new)
    return store.reschedule(ctx, alarm.id, new, None, alarm.zone)


def _together(results: list[Result]) -> Result:
    if len(results) == 1:
        return results[0]
    cards = [result.card for result in results]
    headline = "; ".join(dict.fromkeys(card.headline for card in cards))
    items = tuple(item for card in cards for item in card.items)
    return Result(Card(headline, items, tuple(note for card in cards for note in card.notes)))


TOOLS = (set_alarm, set_timer, set_reminder, list_alarms, change_alarm, cancel_alarm)
