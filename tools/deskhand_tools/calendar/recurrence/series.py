"""Editing one item: skipping, overriding, cutting and moving its occurrences."""

import heapq
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from uuid import uuid4
from zoneinfo import ZoneInfo

from deskhand_tools.calendar.fields import EventFields, form_of, like, wall_clock
from deskhand_tools.calendar.ical import component, date_times, to_index, write_fields
from deskhand_tools.calendar.ical.component import Component, Line, line
from deskhand_tools.calendar.ical.date_times import Stamp
from deskhand_tools.calendar.recurrence import parse_rules, rule, rule_sets
from deskhand_tools.calendar.recurrence.plan import EARLIEST, HORIZON, LATEST, SECOND, Entry
from deskhand_tools.calendar.recurrence.shifting import Shift
from deskhand_tools.calendar.recurrence.zones import zone_of
from deskhand_tools.errors import ToolError

SERIES_LINES = ("RRULE", "EXRULE", "RDATE", "EXDATE")
RULE_UNREAD = (
    "Its repeat rule cannot be read, so this change would lose it."
    " Give it a new repeat, or delete the whole series."
)


class Series:
    """An item's components, with a plan that is read again after each step.

    A single event is a series of one.

    Attributes:
        invited: It is someone else's meeting. Only they may raise its SEQUENCE, or their next
            update would look older than this copy.
    """

    def __init__(self, calendar: Component, local: ZoneInfo, invited: bool = False) -> None:
        self._calendar, self._local, self.invited = calendar, local, invited
        self._untouched = {event.dump() for event in self._events}
        self._rescheduled = False
        self._read()

    @classmethod
    def new(cls, fields: EventFields, local: ZoneInfo) -> "Series":
        event = Component("VEVENT", [line("UID", str(uuid4()))])
        write_fields.set_times(event, fields.start, fields.end)
        write_fields.set_rule(event, fields.rrule, fields.start)
        series = cls(component.wrap([event]), local)
        series._untouched.clear()
        series.set_fields({name: getattr(fields, name) for name in write_fields.PLAIN_FIELDS})
        return series

    @property
    def uid(self) -> str:
        return self._events[0].text("UID")

    def text(self, now: datetime) -> str | None:
        """The text to store; None if no occurrence is left."""
        if not self._events or not any(self.plan.instances(self._local)):
            return None
        calendar = self._calendar.copy()
        for event in calendar.named("VEVENT"):
            if event.dump() not in self._untouched:
                write_fields.touch(event, now, self._rescheduled and not self.invited)
        return calendar.dump()

    def set_fields(self, values: dict[str, Any], slot: datetime | None = None) -> None:
        """Change the whole series, but for what occurrences other than `slot` have of their own."""
        plan, local = self.plan, self._local
        targets = [(event, plan.overrides[at], at) for at, event in self._overrides.items()]
        own = plan.source(slot) if slot else None
        for name, value in values.items():
            usual = None
            if self._master and plan.master:
                usual = write_fields.value_of(self._master, plan.master, name, local)
                write_fields.set_field(self._master, plan.master, name, value, local)
            for event, entry, at in targets:
                if at == own or usual in (None, write_fields.value_of(event, entry, name, local)):
                    write_fields.set_field(event, entry, name, value, local)
        self._read()

    def change_one(
        self, slot: datetime, values: dict[str, Any], times: tuple[date, date] | None
    ) -> None:
        event = self._override(slot)
        entry = self.plan.overrides[slot]
        for name, value in values.items():
            write_fields.set_field(event, entry, name, value, self._local)
        if times:
            self._place(event, entry, *times)
        self._read()

    def skip(self, slots: Iterable[datetime]) -> None:
        self._require_rules()
        for slot in slots:
            self._end_range_at(slot)
            self._drop_unread(slot, slot + SECOND)
            self._remove(self._overrides.get(slot))
            if self._master:
                self._master.lines.append(date_times.write("EXDATE", self._moment(slot)))
        self._rescheduled = True
        self._read()

    def keep_only(self, slot: datetime) -> None:
        """Turn one occurrence into a single event, and drop the others."""
        kept = self._override(slot)
        for event in self._events:
            if event is not kept:
                self._remove(event)
        kept.drop("RECURRENCE-ID")
        self._read()

    def keep(self, low: datetime = EARLIEST, high: datetime = LATEST) -> None:
        """Drop every slot before `low` and from `high` on."""
        if self.plan.master and high > self.plan.master.start:
            self._require_rules()
        self._own_periods()
        self._continue_range(low)
        self._drop_unread(EARLIEST, low)
        self._drop_unread(high, LATEST)
        plan, master = self.plan, self._master
        for slot, event in self._overrides.items():
            if not low <= slot < high:
                self._remove(event)
        if master and plan.master:
            added = {slot for slot in plan.added if low <= slot < high}
            skipped = {slot for slot in plan.skipped if low <= slot < high}
            first = next(plan.ruled(low, high - SECOND), None)
            if first and rule_sets.is_compound(plan):
                if high < LATEST:
                    rule_sets.end_before(master, plan, self._moment(first), high)
                skipped.update(plan.ruled(high=low - SECOND))
                first = plan.master.start
            else:
                self._cut_rule(master, first, high)
            first = first or min(added, default=None)
            if first is None:
                self._remove(master)
            else:
                if first != plan.master.start:
                    self._place(master, plan.master, *_times(plan.master, first))
                self._set_dates(master, self._moment(first), added, skipped)
        self._rescheduled = True
        self._read()

    def detach(self) -> None:
        """Give it a UID of its own, as the second half of a split series."""
        uid = line("UID", str(uuid4()))
        for event in self._events:
            event.put(uid)

    def reschedule(self, slot: datetime, old: EventFields, new: EventFields) -> datetime:
        """Move every occurrence as the one in `slot` moves, and return its new slot."""
        self._own_periods()
        plan, master = self.plan, self._master
        if master is None or plan.master is None:
            raise ToolError("Only single occurrences of this series are here. Change each alone.")
        if not plan.repeats:
            self._place(master, plan.master, new.start, new.end)
            write_fields.set_rule(master, new.rrule, new.start)
            self._read()
            return wall_clock(new.start)
        model, shift = self._shift(plan.master, slot, old.start, new.start)
        length = plan.master.length if new.length == old.length else new.length
        if new.rrule == old.rrule:
            self._require_rules()
            start, moved = self._shift_rule(master, plan.master, model, shift)
        else:
            start, moved = self._replace_rule(master, plan.master, model, shift, new.rrule)
        self._place(master, plan.master, like(model, start), like(model, start + length))
        for at, event in self._overrides.items():
            if at in plan.ranges:
                there = moved(at) or first_time(
                    new.rrule, datetime.combine(at.date(), start.time())
                )
                self._carry_range(event, at, like(model, there), old, new)
                continue
            self._carry(event, at, moved(at), model, length)
            if at == slot and (old.start, old.end) != (new.start, new.end):
                self._place(event, plan.overrides[at], new.start, new.end)
        added = {shift.slot(at) for at in plan.added}
        self._set_dates(master, model, added, set(filter(None, map(moved, plan.skipped))))
        self._read()
        return moved(slot) or max(start, shift.slot(slot))

    @property
    def _events(self) -> list[Component]:
        return self._calendar.named("VEVENT")

    def _read(self) -> None:
        if self._events:
            parsed = to_index.read(self._calendar)
            self.plan, self._master, self._overrides = parsed.plan, parsed.master, parsed.overrides
            self._unread = parsed.unread

    def _require_rules(self) -> None:
        if self.plan.lacks_rule:
            raise ToolError(RULE_UNREAD)

    def _drop_unread(self, low: datetime, high: datetime) -> None:
        for slot, event in self._unread:
            if slot and low <= slot < high:
                self._remove(event)

    def _remove(self, event: Component | None) -> None:
        self._calendar.children = [one for one in self._calendar.children if one is not event]

    def _moment(self, slot: datetime) -> date:
        assert self.plan.master
        return _times(self.plan.master, slot)[0]

    def _place(self, event: Component, entry: Entry, start: date, end: date) -> None:
        write_fields.prepare_move(event, entry, start, self._local)
        write_fields.set_times(event, start, end)
        self._rescheduled = True

    def _override(self, slot: datetime) -> Component:
        """The component of this occurrence alone, which is made if there is none."""
        self._end_range_at(slot)
        if slot not in self._overrides:
            self._spell_out(slot, date_times.write("RECURRENCE-ID", self._moment(slot)))
        return self._overrides[slot]

    def _spell_out(self, slot: datetime, name: Line) -> None:
        """Add an override that says what fills the slot now."""
        assert self._master
        source = self.plan.source(slot)
        entry, wall = self.plan.filling(slot)
        is_own = source is not None and source in self._overrides
        event = (self._overrides[source] if source and is_own else self._master).copy()
        event.drop(*SERIES_LINES)
        write_fields.drop_unread(event, *SERIES_LINES)
        event.put(name)
        times = _times(entry, wall)
        write_fields.prepare_move(
            event, entry if is_own else self.plan.entries()[0], times[0], self._local
        )
        write_fields.set_times(event, *times)
        self._drop_unread(slot, slot + SECOND)
        self._calendar.children.append(event)
        self._read()

    def _continue_range(self, low: datetime) -> None:
        """Restate a range that began before `low` at its first free slot from there on."""
        plan = self.plan
        if not plan.ranges or plan.ranges[0] >= low:
            return
        high = next((at for at in plan.ranges if at >= low), LATEST) - SECOND
        slots = heapq.merge(
            plan.ruled(low, high), sorted(at for at in plan.added if low <= at <= high)
        )
        free = (at for at in slots if at not in plan.overrides and at not in plan.skipped)
        if slot := next(free, None):
            self._spell_out(slot, _onward(self._moment(slot)))

    def _end_range_at(self, slot: datetime) -> None:
        """If a range begins at the slot, let it begin at the next, and this one stand alone."""
        if slot in self.plan.ranges:
            self._continue_range(slot + SECOND)
            self._overrides[slot].put(date_times.write("RECURRENCE-ID", self._moment(slot)))
            self._read()

    def _own_periods(self) -> None:
        """An RDATE with a length of its own becomes an override, which can be carried along."""
        for slot in self.plan.overrides.keys() - self._overrides.keys():
            self._override(slot)

    def _cut_rule(self, master: Component, first: datetime | None, high: datetime) -> None:
        plan, parts = self.plan, rule.parts_of(self.plan.rrule)
        if first is None or not parts:
            master.drop("RRULE", "EXRULE")
        elif "COUNT" in parts:
            parts.pop("UNTIL", None)
            parts["COUNT"] = str(sum(1 for _ in plan.ruled(first, high - SECOND)))
            write_fields.set_rule(master, rule.joined(parts), self._moment(first))
        elif high < LATEST and high <= plan.until:
            last = max(plan.ruled(first, high - SECOND))
            write_fields.set_rule(master, plan.rrule, self._moment(first), last)

    def _set_dates(
        self, master: Component, model: date, added: set[datetime], skipped: set[datetime]
    ) -> None:
        master.drop("RDATE", "EXDATE")
        for name, slots in (("RDATE", added), ("EXDATE", skipped)):
            master.lines += [date_times.write(name, like(model, slot)) for slot in sorted(slots)]

    def _shift(self, master: Entry, slot: datetime, old: date, new: date) -> tuple[date, Shift]:
        """A value in the form that the series is to have, and its move.

        An occurrence that was moved on its own passes on only what changes now.
        """
        same_form = type(old) is type(new) and _zone(old) == _zone(new)
        shown, wanted = wall_clock(old), wall_clock(new)
        if same_form and master.zone and _zone(new) and not master.all_day:
            shown, wanted = (_on_clock(edge, master.zone) for edge in (old, new))
        keeps_clock = same_form and shown.time() == wanted.time()
        keeps_form = keeps_clock or (same_form and master.zone and _zone(new))
        base = slot if any(self.plan.ruled(slot, slot)) else master.start
        day = base.date() + (wanted.date() - shown.date())
        target = datetime.combine(day, base.time() if keeps_clock else wanted.time())
        return self._moment(slot) if keeps_form else new, Shift(self.plan.rrule, base, target)

    def _shift_rule(
        self, master: Component, entry: Entry, model: date, shift: Shift
    ) -> tuple[datetime, Callable[[datetime], datetime | None]]:
        if rule_sets.is_compound(self.plan):
            step = shift.new - shift.old
            rule_sets.shift(master, self.plan, model, step)
            return entry.start + step, lambda slot: slot + step
        text, start, until = shift.moved_rule(), shift.slot(entry.start), None
        if "UNTIL" in rule.parts_of(text) and self.plan.until < LATEST:
            # It keeps its number of occurrences, and its stated end if that allows.
            last = shift.slot(max(self.plan.ruled(), default=entry.start))
            until = self.plan.until
            if until < last or any(rule.parse(text).times(start, last + SECOND, until)):
                until = last
        write_fields.set_rule(master, text, model, until)
        return start, shift.slot

    def _replace_rule(
        self, master: Component, entry: Entry, model: date, shift: Shift, text: str
    ) -> tuple[datetime, Callable[[datetime], datetime | None]]:
        """Exceptions belong to their days, so those on days that the new rule keeps stay."""
        first = entry.start
        if rule_sets.is_compound(self.plan):  # After a cut, its DTSTART lies before its first day.
            first = next((at for at in self.plan.ruled() if at not in self.plan.skipped), first)
        start = first_time(text, first + (shift.new - shift.old))
        write_fields.set_rule(master, text, model)
        plan = parse_rules.ruled_by(entry._replace(start=start, all_day=False), text)

        def moved(slot: datetime) -> datetime | None:
            if slot in self.plan.added:
                return shift.slot(slot)
            same_day = plan.slots_on(slot.date())
            return min(same_day, key=lambda one: abs(one - slot), default=None)

        return start, moved

    def _carry(
        self, event: Component, old: datetime, new: datetime | None, model: date, length: timedelta
    ) -> None:
        """An override follows its slot, unless it had been given a time of its own."""
        entry, master = self.plan.overrides[old], self.plan.master
        if new is None or master is None:
            self._remove(event)
            return
        event.put(date_times.write("RECURRENCE-ID", like(model, new)))
        in_place = Stamp(entry.start, entry.zone).on_clock(master.zone) == old
        if in_place and entry.all_day == master.all_day:
            own = length if entry.length == master.length else entry.length
            self._place(event, entry, like(model, new), like(model, new + own))

    def _carry_range(
        self, event: Component, at: datetime, there: date, old: EventFields, new: EventFields
    ) -> None:
        """A range moves with its slot, and takes the series' new time of day or length, if any."""
        entry, slot = self.plan.overrides[at], wall_clock(there)
        clocks = {(form_of(one.start), wall_clock(one.start).time()) for one in (old, new)}
        days = entry.start.date() - at.date() if new.rrule == old.rrule else timedelta()
        model = there if len(clocks) > 1 else _times(entry, entry.start)[0]
        start = datetime.combine(slot.date() + days, wall_clock(model).time())
        length = entry.length if new.length == old.length else new.length
        event.put(_onward(there))
        self._place(event, entry, like(model, start), like(model, start + length))


def _onward(moment: date) -> Line:
    plain = date_times.write("RECURRENCE-ID", moment)
    return plain._replace(head=f"{plain.head};RANGE={to_index.ONWARD}")


def first_time(text: str, start: datetime) -> datetime:
    """The first time that a rule gives from `start` on."""
    horizon = min(start + HORIZON, LATEST)
    first = next(rule.parse(text).times(start, start, horizon), None)
    if first is None:
        raise ToolError("That repeat never gives a day. Choose another.")
    return first


def _times(entry: Entry, wall: datetime) -> tuple[date, date]:
    if entry.all_day:
        return wall.date(), (wall + entry.length).date()
    if not entry.zone:
        return wall, wall + entry.length
    zone = zone_of(entry.zone)
    end = (wall + timedelta(seconds=entry.nominal)).replace(tzinfo=zone)
    if entry.exact:
        end = (end.astimezone(UTC) + timedelta(seconds=entry.exact)).astimezone(zone)
    return wall.replace(tzinfo=zone), end


def _zone(moment: date) -> object:
    return moment.tzinfo if isinstance(moment, datetime) else None


def _on_clock(moment: date, zone: str) -> datetime:
    aware = moment if isinstance(moment, datetime) else datetime.combine(moment, time(), UTC)
    return wall_clock(aware.astimezone(zone_of(zone)))
