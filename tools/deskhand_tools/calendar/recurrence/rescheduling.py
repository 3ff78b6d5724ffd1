"""Giving a whole series a new time or rule, with its exceptions carried along."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta

from deskhand_tools.calendar.fields import EventFields, form_of, like, wall_clock
from deskhand_tools.calendar.ical import date_times, write_fields
from deskhand_tools.calendar.ical.component import Component
from deskhand_tools.calendar.ical.date_times import Stamp
from deskhand_tools.calendar.recurrence import parse_rules, rule, rule_sets
from deskhand_tools.calendar.recurrence.plan import HORIZON, LATEST, SECOND, Entry
from deskhand_tools.calendar.recurrence.series import Series, onward_id, times_at
from deskhand_tools.calendar.recurrence.shifting import Shift
from deskhand_tools.calendar.recurrence.zones import zone_of
from deskhand_tools.errors import ToolError


def reschedule(series: Series, slot: datetime, old: EventFields, new: EventFields) -> datetime:
    """Move every occurrence as the one in `slot` moves, and return its new slot."""
    series.periods_to_overrides()
    plan, master = series.plan, series.master
    if master is None or plan.master is None:
        raise ToolError("Only single occurrences of this series are here. Change each alone.")
    if not plan.repeats:
        series.place(master, plan.master, new.start, new.end)
        write_fields.set_rule(master, new.rrule, new.start)
        series.reread()
        return wall_clock(new.start)
    model, shift = _shift(series, plan.master, slot, old.start, new.start)
    length = plan.master.length if new.length == old.length else new.length
    if new.rrule == old.rrule:
        series.require_rules()
        start, moved = _shift_rule(series, master, plan.master, model, shift)
    else:
        start, moved = _replace_rule(series, master, plan.master, model, shift, new.rrule)
    series.place(master, plan.master, like(model, start), like(model, start + length))
    for at, event in series.overrides.items():
        if at in plan.ranges:
            there = moved(at) or first_time(new.rrule, datetime.combine(at.date(), start.time()))
            _carry_range(series, event, at, like(model, there), old, new)
            continue
        _carry(series, event, at, moved(at), model, length)
        if at == slot and (old.start, old.end) != (new.start, new.end):
            series.place(event, plan.overrides[at], new.start, new.end)
    added = {shift.slot(at) for at in plan.added}
    series.set_dates(master, model, added, set(filter(None, map(moved, plan.skipped))))
    series.reread()
    return moved(slot) or max(start, shift.slot(slot))


def _shift(
    series: Series, master: Entry, slot: datetime, old: date, new: date
) -> tuple[date, Shift]:
    """A value in the form that the series is to have, and its move.

    An occurrence that was moved on its own passes on only what changes now.
    """
    zone = getattr(new, "tzinfo", None)
    same_form = type(old) is type(new) and zone == getattr(old, "tzinfo", None)
    shown, wanted = wall_clock(old), wall_clock(new)
    if same_form and master.zone and zone and not master.all_day:
        shown, wanted = (_on_clock(edge, master.zone) for edge in (old, new))
    keeps_clock = same_form and shown.time() == wanted.time()
    keeps_form = keeps_clock or (same_form and master.zone and zone)
    base = slot if any(series.plan.ruled(slot, slot)) else master.start
    day = base.date() + (wanted.date() - shown.date())
    target = datetime.combine(day, base.time() if keeps_clock else wanted.time())
    return series.moment(slot) if keeps_form else new, Shift(series.plan.rrule, base, target)


def _shift_rule(
    series: Series, master: Component, entry: Entry, model: date, shift: Shift
) -> tuple[datetime, Callable[[datetime], datetime | None]]:
    if rule_sets.is_compound(series.plan):
        step = shift.new - shift.old
        rule_sets.shift(master, series.plan, model, step)
        return entry.start + step, lambda slot: slot + step
    text, start, until = shift.moved_rule(), shift.slot(entry.start), None
    if "UNTIL" in rule.parts_of(text) and series.plan.until < LATEST:
        # It keeps its number of occurrences, and its stated end if that allows.
        last = shift.slot(max(series.plan.ruled(), default=entry.start))
        until = series.plan.until
        if until < last or any(rule.parse(text).times(start, last + SECOND, until)):
            until = last
    write_fields.set_rule(master, text, model, until)
    return start, shift.slot


def _replace_rule(
    series: Series, master: Component, entry: Entry, model: date, shift: Shift, text: str
) -> tuple[datetime, Callable[[datetime], datetime | None]]:
    """Write a new rule. Returns its start and each slot's new one, if it keeps that day."""
    first = entry.start
    if rule_sets.is_compound(series.plan):  # After a cut, its DTSTART lies before its first day.
        first = next((at for at in series.plan.ruled() if at not in series.plan.skipped), first)
    start = first_time(text, first + (shift.new - shift.old))
    write_fields.set_rule(master, text, model)
    plan = parse_rules.ruled_by(entry._replace(start=start, all_day=False), text)

    def moved(slot: datetime) -> datetime | None:
        if slot in series.plan.added:
            return shift.slot(slot)
        same_day = plan.slots_on(slot.date())
        return min(same_day, key=lambda one: abs(one - slot), default=None)

    return start, moved


def _carry(
    series: Series,
    event: Component,
    old: datetime,
    new: datetime | None,
    model: date,
    length: timedelta,
) -> None:
    """Move an override with its slot, unless it had been given a time of its own."""
    entry, master = series.plan.overrides[old], series.plan.master
    if new is None or master is None:
        series.remove(event)
        return
    event.put(date_times.write("RECURRENCE-ID", like(model, new)))
    in_place = Stamp(entry.start, entry.zone).on_clock(master.zone) == old
    if in_place and entry.all_day == master.all_day:
        own = length if entry.length == master.length else entry.length
        series.place(event, entry, like(model, new), like(model, new + own))


def _carry_range(
    series: Series, event: Component, at: datetime, there: date, old: EventFields, new: EventFields
) -> None:
    """Move a range with its slot, and give it the series' new time of day or length, if any."""
    entry, slot = series.plan.overrides[at], wall_clock(there)
    clocks = {(form_of(one.start), wall_clock(one.start).time()) for one in (old, new)}
    days = entry.start.date() - at.date() if new.rrule == old.rrule else timedelta()
    model = there if len(clocks) > 1 else times_at(entry, entry.start)[0]
    start = datetime.combine(slot.date() + days, wall_clock(model).time())
    length = entry.length if new.length == old.length else new.length
    event.put(onward_id(there))
    series.place(event, entry, like(model, start), like(model, start + length))


def first_time(text: str, start: datetime) -> datetime:
    """The first time that a rule gives from `start` on."""
    horizon = min(start + HORIZON, LATEST)
    first = next(rule.parse(text).times(start, start, horizon), None)
    if first is None:
        raise ToolError("That repeat never gives a day. Choose another.")
    return first


def _on_clock(moment: date, zone: str) -> datetime:
    aware = moment if isinstance(moment, datetime) else datetime.combine(moment, time(), UTC)
    return wall_clock(aware.astimezone(zone_of(zone)))
