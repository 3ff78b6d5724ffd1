"""Reading, setting and changing alarms with typed values, for the tools and the window alike.

An alarm is named by its id or ref. A time is read on the user's clock and follows them across
zones, unless a `zone` is given for it to keep to; `ELAPSED` is the zone for "in 20 minutes".
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from deskhand_tools.alarms import rows, schedule
from deskhand_tools.alarms.alarm import Alarm, AlarmKind
from deskhand_tools.core.result import Card, Item, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.storage.tables.alarms import AlarmRow, RingState
from deskhand_tools.text import phrasing
from deskhand_tools.text.plain import storable

ELAPSED = ZoneInfo("UTC")
MAX_LABEL = 1000
MAX_LENGTH = timedelta(days=366)
MAX_SKIPPED = 5000
RECENTLY = timedelta(hours=1)


def list_all(ctx: Context) -> list[Alarm]:
    """The alarms, soonest first, then those that are off. What has rung goes, unless overdue."""
    alarms = [
        alarm
        for alarm in (stored.alarm() for stored in rows.current(ctx))
        if alarm.rings_at or alarm.overdue or not alarm.enabled or alarm.kind is AlarmKind.ALARM
    ]
    return sorted(
        alarms,
        key=lambda one: (not (one.rings_at or one.overdue), (one.rings_at or one.time).timestamp()),
    )


def just_rang(ctx: Context) -> list[Alarm]:
    """The alarms that rang in the last hour, the latest first."""
    alarms = (stored.alarm() for stored in rows.current(ctx))
    ago = [(ctx.now.timestamp() - one.rang.timestamp(), one) for one in alarms if one.rang]
    return [one for gap, one in sorted(ago, key=lambda p: p[0]) if gap < RECENTLY.total_seconds()]


def get(ctx: Context, alarm: int | str) -> Alarm:
    return rows.one(ctx, alarm).alarm()


def create(
    ctx: Context,
    kind: AlarmKind,
    at: datetime,
    label: str = "",
    repeat: str | None = None,
    zone: ZoneInfo | None = None,
    foreign: bool = False,
) -> Result:
    """Set an alarm or reminder, unless the very same one is set already."""
    row = new_row(ctx, kind, at, label, repeat, zone)
    row.imported = foreign
    for stored in rows.current(ctx):
        if _same(stored.row, row) and stored.alarm().next:
            return _result(ctx, stored.row, "already set")
    ctx.db.add(row)
    return _result(ctx, row, "set")


def start_timer(ctx: Context, length: timedelta, label: str = "") -> Result:
    row = new_row(ctx, AlarmKind.TIMER, end_of(ctx, length), label, None, ELAPSED)
    ctx.db.add(row)
    return _result(ctx, row, "started")


def reschedule(
    ctx: Context, alarm: int | str, at: datetime, repeat: str | None, zone: ZoneInfo | None = None
) -> Result:
    """Give it a new time and repeat, and switch it on. Days that were skipped stay skipped."""
    row = rows.one(ctx, alarm).row
    old_clock = row.start[10:]
    _place(ctx, row, at, repeat, zone)
    moved = (turn[:10] + row.start[10:] for turn in row.skipped if turn[10:] == old_clock)
    row.skipped = [turn for turn in moved if row.repeat and turn > row.start]
    return _result(ctx, row, "changed")


def restart_timer(ctx: Context, alarm: int | str, length: timedelta) -> Result:
    return reschedule(ctx, alarm, end_of(ctx, length), None, ELAPSED)


def extend_timer(ctx: Context, alarm: int | str, amount: timedelta) -> Result:
    """Add time, or take some off. One that has run out starts again with just that much."""
    before = get(ctx, alarm)
    restart_timer(ctx, alarm, before.left(ctx.now) + amount)
    if (before.next or before.paused) and before.length:
        rows.one(ctx, alarm).row.seconds = round((before.length + amount).total_seconds())
    if before.paused:
        pause(ctx, alarm)
    return _result(ctx, rows.one(ctx, alarm).row, "changed")


def pause(ctx: Context, alarm: int | str) -> Result:
    """Stop a timer and keep the time that it has left. Anything else is switched off."""
    stored = rows.one(ctx, alarm)
    before = stored.alarm()
    if before.kind is not AlarmKind.TIMER:
        return switch(ctx, alarm, False)
    if before.paused:
        return _result(ctx, stored.row, "already paused")
    if not before.next:
        raise ToolError("That timer is not running, so it cannot be paused.")
    stored.row.enabled = False
    stored.row.paused = max(1, round(before.left(ctx.now).total_seconds()))
    return _result(ctx, stored.row, "paused")


def rename(ctx: Context, alarm: int | str, label: str) -> Result:
    row = rows.one(ctx, alarm).row
    row.label = _label(label)
    return _result(ctx, row, "changed")


def switch(ctx: Context, alarm: int | str, on: bool) -> Result:
    """Switch it on or off. A time that has passed takes the next day.

    A timer goes on from where it was paused, or else starts again.
    """
    stored = rows.one(ctx, alarm)
    row, before = stored.row, stored.alarm()
    if bool(before.next) if on else not row.enabled:
        return _result(ctx, row, f"already {'on' if on else 'off'}")
    if on and before.paused:
        length = row.seconds
        restart_timer(ctx, alarm, before.paused)
        row.seconds = length
        return _result(ctx, row, "resumed")
    if not on:
        row.enabled = False
    elif before.length:
        restart_timer(ctx, alarm, before.length)
    elif next(stored.coming(), None):
        row.enabled, row.since = True, ctx.now
    else:
        daily = schedule.Schedule(before.time.replace(tzinfo=None), ctx.zone, "FREQ=DAILY")
        _place(ctx, row, next(daily.after(ctx.now)), None, None)
    return _result(ctx, row, f"switched {'on' if on else 'off'}")


def skip(ctx: Context, alarm: int | str, within: tuple[datetime, datetime] | None = None) -> Result:
    """Pass over the next ring of a repeat, or its rings in a range. A single ring goes off."""
    stored = rows.one(ctx, alarm)
    row, plan = stored.row, stored.schedule
    if not row.repeat:
        return switch(ctx, alarm, False)
    turns = turns_within(stored, *within) if within else list(islice(stored.coming(), 1))
    if not turns or not row.enabled:
        raise ToolError("That alarm has no such ring to skip.", retry="List the alarms.")
    recent = schedule.name(plan.reading(ctx.now) - timedelta(days=366))
    skipped = sorted({*(turn for turn in row.skipped if turn > recent), *map(schedule.name, turns)})
    if len(skipped) > MAX_SKIPPED:
        raise ToolError("That is too many rings to skip. Switch the alarm off instead.")
    row.skipped = skipped
    first, last = (ctx.phrasing.moment(plan.instant(turns[end])) for end in (0, -1))
    note = f"It will not ring {f'on {first}' if first == last else f'from {first} to {last}'}."
    return _result(ctx, row, "skipped", note)


def unskip(ctx: Context, alarm: int | str) -> Result:
    """Bring back the skipped rings that are still ahead."""
    stored = rows.one(ctx, alarm)
    now = schedule.name(stored.schedule.reading(ctx.now))
    stored.row.skipped = [turn for turn in stored.row.skipped if turn <= now]
    return _result(ctx, stored.row, "changed")


def snooze(ctx: Context, alarm: int | str, length: timedelta) -> Result:
    """Have one that has just rung ring again. Like ringing itself, this is not undone."""
    stored = rows.one(ctx, alarm)
    claims = stored.own_claims()
    if not claims:
        raise ToolError("That alarm has not rung, so it cannot be snoozed. Give it a new time.")
    claims[0].state, claims[0].at = RingState.SNOOZED, end_of(ctx, length)
    return _result(ctx, stored.row, "snoozed")


def delete(ctx: Context, alarms: Iterable[int | str]) -> Result:
    found = [rows.one(ctx, alarm) for alarm in dict.fromkeys(alarms)]
    gone = [stored.alarm() for stored in found]
    for stored in found:
        ctx.db.delete(stored.row)
    items = tuple(replace(_row(ctx, one), ref="") for one in gone)
    return Result(Card(f"{counted(gone)} cancelled".capitalize(), items))


def counted(alarms: Sequence[Alarm]) -> str:
    """The words for these alarms, such as "timer" or "3 reminders"."""
    kinds = {alarm.kind for alarm in alarms}
    noun = kinds.pop().value if len(kinds) == 1 else "alarm"
    return noun if len(alarms) == 1 else phrasing.count(len(alarms), noun)


def turns_within(stored: rows.Stored, start: datetime, end: datetime) -> list[datetime]:
    plan = stored.schedule
    start = max(start.astimezone(UTC) - timedelta(microseconds=1), stored.ctx.now.astimezone(UTC))
    return list(takewhile(lambda turn: plan.instant(turn) < end, plan.after(start)))


def new_row(
    ctx: Context,
    kind: AlarmKind,
    at: datetime,
    label: str,
    repeat: str | None,
    zone: ZoneInfo | None,
) -> AlarmRow:
    row = AlarmRow(kind=kind.value, label=_label(label), skipped=[], imported=False)
    _place(ctx, row, at, repeat, zone)
    return row


def _place(
    ctx: Context, row: AlarmRow, at: datetime, repeat: str | None, zone: ZoneInfo | None
) -> None:
    schedule.checked(at.replace(tzinfo=None), ctx.zone, None)
    at = at if at.tzinfo else at.replace(tzinfo=zone or ctx.zone)
    if row.kind == AlarmKind.TIMER and repeat:
        raise ToolError("A timer cannot repeat. Set a repeating reminder instead.")
    # The second pass of a doubled hour has no reading of its own.
    if row.kind == AlarmKind.TIMER or (at.astimezone(zone or ctx.zone).fold and not repeat):
        zone = ELAPSED
    reading = at.astimezone(zone or ctx.zone).replace(tzinfo=None, microsecond=0, fold=0)
    plan = schedule.checked(reading, zone or ctx.zone, repeat)
    if next(plan.after(ctx.now), None) is None:
        raise QuestionError(f"{ctx.phrasing.moment(at)} has passed. When should it ring?", "when")
    row.start, row.repeat, row.zone = (
        schedule.name(plan.start),
        plan.repeat,
        zone.key if zone else "",
    )
    row.enabled, row.since, row.paused = True, ctx.now, None
    if row.kind == AlarmKind.TIMER:
        row.seconds = max(1, round(at.timestamp() - ctx.now.timestamp()))


def end_of(ctx: Context, length: timedelta) -> datetime:
    if not timedelta(seconds=1) <= length <= MAX_LENGTH:
        raise ToolError("The length must be between a second and a year.")
    end = ctx.now.astimezone(UTC) + length + timedelta(milliseconds=499)
    return end.replace(microsecond=0)


def _label(label: str) -> str:
    if len(label) > MAX_LABEL:
        raise ToolError(f"The label is over {MAX_LABEL:,} characters. Shorten it.")
    return " ".join(storable(label).split())


def _same(one: AlarmRow, other: AlarmRow) -> bool:
    fields = ("kind", "label", "start", "zone", "repeat", "skipped")
    return all(getattr(one, field) == getattr(other, field) for field in fields)


def _result(ctx: Context, row: AlarmRow, verb: str, *notes: str) -> Result:
    ctx.db.flush()
    return Result(Card(f"{row.kind.capitalize()} {verb}", (_row(ctx, get(ctx, row.id)),), notes))


def _row(ctx: Context, alarm: Alarm) -> Item:
    """Its row under a headline that names the kind, so one with no label goes by its time."""
    item = alarm.item(ctx)
    if alarm.label:
        return item
    first, *rest = filter(None, alarm.facts(ctx))
    return replace(item, title=first[0].upper() + first[1:]).with_facts(*rest)
