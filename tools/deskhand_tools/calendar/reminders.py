"""When events' own reminders ring. Those of hidden calendars ring too."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from deskhand_tools.calendar import rows
from deskhand_tools.calendar.recurrence.plan import (
    CLOCK_CHANGE,
    DUSK,
    Alarm,
    Entry,
    Instance,
    Plan,
    place,
)
from deskhand_tools.calendar.recurrence.zones import EPOCH, UTC_EPOCH, instant
from deskhand_tools.calendar.rows import Occurrence, in_utc
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.calendar import EventRow

Ring = tuple[datetime, Occurrence]


def ringing_between(ctx: Context, start: datetime, end: datetime) -> list[Ring]:
    """The rings after `start`, up to and including `end`, in order and in the user's zone."""
    start, end = in_utc(start), in_utc(end)
    found = {
        (at, item.occurrence(instance, ctx.zone))
        for item in rows.stored(ctx, rows.near(start, end), EventRow.rings.is_(True))
        for alarm in _alarms(item.plan)
        for at, instance in _rings(item.plan, alarm, start, end, ctx.zone)
    }
    return _in_order(ctx, found)


def upcoming(ctx: Context) -> list[Ring]:
    """The next ring of each reminder, soonest first."""
    now, found = in_utc(ctx.now), set()
    for item in rows.stored(ctx, rows.near(now, DUSK), EventRow.rings.is_(True)):
        for alarm in _alarms(item.plan):
            if ring := next(_rings(item.plan, alarm, now, DUSK, ctx.zone), None):
                found.add((ring[0], item.occurrence(ring[1], ctx.zone)))
    return _in_order(ctx, found)


def lead_of(alarm: Alarm, entry: Entry, local: ZoneInfo) -> timedelta:
    """How long before the entry's start the alarm rings."""
    offset = timedelta(seconds=alarm.seconds)
    if alarm.is_fixed:
        return instant(entry.start, entry.clock(local)) - _set_time(alarm, entry, local)
    return -offset - (entry.length if alarm.after == "end" else timedelta())


def lead_before(start: date, at: datetime) -> timedelta:
    """The lead with which an event's reminder rings at `at`, which is in the user's zone."""
    if not isinstance(start, datetime):
        return datetime.combine(start, time()) - at.replace(tzinfo=None)
    on_clock = start.astimezone(at.tzinfo) - at
    return on_clock if on_clock and not on_clock.seconds else start.astimezone(UTC) - at


def ring_before(start: date, lead: timedelta) -> datetime:
    """When a lead rings: the reverse of `lead_before`. For an all-day event it has no zone."""
    if not isinstance(start, datetime):
        return datetime.combine(start, time()) - lead
    return (start.astimezone(UTC) if lead.seconds else start) - lead


def _in_order(ctx: Context, rings: set[Ring]) -> list[Ring]:
    ordered = sorted(rings, key=lambda ring: (ring[0], ring[1].ref))
    return [
        (at.astimezone(ctx.zone), occurrence)
        for at, occurrence in ordered
        if not occurrence.declined
    ]


def _alarms(plan: Plan) -> set[Alarm]:
    return {alarm for entry in plan.entries() for alarm in entry.alarms}


def _rings(
    plan: Plan, alarm: Alarm, start: datetime, end: datetime, local: ZoneInfo
) -> Iterator[tuple[datetime, Instance]]:
    for instance in _candidates(plan, alarm, start, end, local):
        if alarm in instance.entry.alarms and start < (at := _time(alarm, instance, local)) <= end:
            yield at, instance


def _candidates(
    plan: Plan, alarm: Alarm, start: datetime, end: datetime, local: ZoneInfo
) -> Iterator[Instance]:
    master = plan.master
    if not alarm.is_fixed and any(alarm in entry.alarms for entry in plan.recurring()):
        offset = timedelta(seconds=alarm.seconds)
        low, high = start - offset - CLOCK_CHANGE, end - offset + CLOCK_CHANGE
        return plan.instances(local, in_utc(low), in_utc(high), lambda one: alarm in one.alarms)
    # A set time rings once, and one occurrence's own reminder needs no walk along the series.
    slots = [*([master.start] if master else []), *plan.overrides]
    found = filter(None, (plan.at(slot, local) for slot in slots))
    return iter(sorted(found, key=lambda instance: instance.begins))


def _time(alarm: Alarm, instance: Instance, local: ZoneInfo) -> datetime:
    offset, entry = timedelta(seconds=alarm.seconds), instance.entry
    if alarm.is_fixed:
        return _set_time(alarm, entry, local)
    if alarm.after == "end":
        return instance.ends + offset
    if entry.all_day or not offset.seconds:  # "A day before" keeps the time across a clock change.
        return place(entry, instance.slot, instance.wall + offset, local).begins
    return instance.begins + offset


def _set_time(alarm: Alarm, entry: Entry, local: ZoneInfo) -> datetime:
    offset = timedelta(seconds=alarm.seconds)
    if alarm.after == "epoch":
        return UTC_EPOCH + offset
    return instant(EPOCH + offset, entry.clock(local))
