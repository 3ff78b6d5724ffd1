"""Editing one item: skipping, overriding and cutting its occurrences."""

import heapq
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Any
from uuid import uuid4
from zoneinfo import ZoneInfo

from deskhand_tools.calendar.fields import EventFields, like
from deskhand_tools.calendar.ical import component, date_times, to_index, write_fields
from deskhand_tools.calendar.ical.component import Component, Line, line
from deskhand_tools.calendar.recurrence import rule, rule_sets
from deskhand_tools.calendar.recurrence.plan import EARLIEST, LATEST, SECOND, Entry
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
        self.reread()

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
        targets = [(event, plan.overrides[at], at) for at, event in self.overrides.items()]
        own = plan.source(slot) if slot else None
        for name, value in values.items():
            usual = None
            if self.master and plan.master:
                usual = write_fields.value_of(self.master, plan.master, name, local)
                write_fields.set_field(self.master, plan.master, name, value, local)
            for event, entry, at in targets:
                if at == own or usual in (None, write_fields.value_of(event, entry, name, local)):
                    write_fields.set_field(event, entry, name, value, local)
        self.reread()

    def change_one(
        self, slot: datetime, values: dict[str, Any], times: tuple[date, date] | None
    ) -> None:
        event = self._override(slot)
        entry = self.plan.overrides[slot]
        for name, value in values.items():
            write_fields.set_field(event, entry, name, value, self._local)
        if times:
            self.place(event, entry, *times)
        self.reread()

    def skip(self, slots: Iterable[datetime]) -> None:
        self.require_rules()
        for slot in slots:
            self._end_range_at(slot)
            self._drop_unread(slot, slot + SECOND)
            self.remove(self.overrides.get(slot))
            if self.master:
                self.master.lines.append(date_times.write("EXDATE", self.moment(slot)))
        self._rescheduled = True
        self.reread()

    def keep_only(self, slot: datetime) -> None:
        """Turn one occurrence into a single event, and drop the others."""
        kept = self._override(slot)
        for event in self._events:
            if event is not kept:
                self.remove(event)
        kept.drop("RECURRENCE-ID")
        self.reread()

    def keep(self, low: datetime = EARLIEST, high: datetime = LATEST) -> None:
        """Drop every slot before `low` and from `high` on."""
        if self.plan.master and high > self.plan.master.start:
            self.require_rules()
        self.periods_to_overrides()
        self._continue_range(low)
        self._drop_unread(EARLIEST, low)
        self._drop_unread(high, LATEST)
        plan, master = self.plan, self.master
        for slot, event in self.overrides.items():
            if not low <= slot < high:
                self.remove(event)
        if master and plan.master:
            added = {slot for slot in plan.added if low <= slot < high}
            skipped = {slot for slot in plan.skipped if low <= slot < high}
            first = next(plan.ruled(low, high - SECOND), None)
            if first and rule_sets.is_compound(plan):
                if high < LATEST:
                    rule_sets.end_before(master, plan, self.moment(first), high)
                skipped.update(plan.ruled(high=low - SECOND))
                first = plan.master.start
            else:
                self._cut_rule(master, first, high)
            first = first or min(added, default=None)
            if first is None:
                self.remove(master)
            else:
                if first != plan.master.start:
                    self.place(master, plan.master, *times_at(plan.master, first))
                self.set_dates(master, self.moment(first), added, skipped)
        self._rescheduled = True
        self.reread()

    def detach(self) -> None:
        """Give it a UID of its own, as the second half of a split series."""
        uid = line("UID", str(uuid4()))
        for event in self._events:
            event.put(uid)

    @property
    def _events(self) -> list[Component]:
        return self._calendar.named("VEVENT")

    def reread(self) -> None:
        if self._events:
            parsed = to_index.read(self._calendar)
            self.plan, self.master, self.overrides = parsed.plan, parsed.master, parsed.overrides
            self._unread = parsed.unread

    def require_rules(self) -> None:
        if self.plan.lacks_rule:
            raise ToolError(RULE_UNREAD)

    def _drop_unread(self, low: datetime, high: datetime) -> None:
        for slot, event in self._unread:
            if slot and low <= slot < high:
                self.remove(event)

    def remove(self, event: Component | None) -> None:
        self._calendar.children = [one for one in self._calendar.children if one is not event]

    def moment(self, slot: datetime) -> date:
        assert self.plan.master
        return times_at(self.plan.master, slot)[0]

    def place(self, event: Component, entry: Entry, start: date, end: date) -> None:
        write_fields.prepare_move(event, entry, start, self._local)
        write_fields.set_times(event, start, end)
        self._rescheduled = True

    def _override(self, slot: datetime) -> Component:
        """The component of this occurrence alone, which is made if there is none."""
        self._end_range_at(slot)
        if slot not in self.overrides:
            self._spell_out(slot, date_times.write("RECURRENCE-ID", self.moment(slot)))
        return self.overrides[slot]

    def _spell_out(self, slot: datetime, name: Line) -> None:
        """Add an override that says what fills the slot now."""
        assert self.master
        source = self.plan.source(slot)
        entry, wall = self.plan.filling(slot)
        is_own = source is not None and source in self.overrides
        event = (self.overrides[source] if source and is_own else self.master).copy()
        event.drop(*SERIES_LINES)
        write_fields.drop_unread(event, *SERIES_LINES)
        event.put(name)
        times = times_at(entry, wall)
        write_fields.prepare_move(
            event, entry if is_own else self.plan.entries()[0], times[0], self._local
        )
        write_fields.set_times(event, *times)
        self._drop_unread(slot, slot + SECOND)
        self._calendar.children.append(event)
        self.reread()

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
            self._spell_out(slot, onward_id(self.moment(slot)))

    def _end_range_at(self, slot: datetime) -> None:
        """If a range begins at the slot, let it begin at the next, and this one stand alone."""
        if slot in self.plan.ranges:
            self._continue_range(slot + SECOND)
            self.overrides[slot].put(date_times.write("RECURRENCE-ID", self.moment(slot)))
            self.reread()

    def periods_to_overrides(self) -> None:
        """Turn each RDATE with a length of its own into an override, which can be moved."""
        for slot in self.plan.overrides.keys() - self.overrides.keys():
            self._override(slot)

    def _cut_rule(self, master: Component, first: datetime | None, high: datetime) -> None:
        plan, parts = self.plan, rule.parts_of(self.plan.rrule)
        if first is None or not parts:
            master.drop("RRULE", "EXRULE")
        elif "COUNT" in parts:
            parts.pop("UNTIL", None)
            parts["COUNT"] = str(sum(1 for _ in plan.ruled(first, high - SECOND)))
            write_fields.set_rule(master, rule.joined(parts), self.moment(first))
        elif high < LATEST and high <= plan.until:
            last = max(plan.ruled(first, high - SECOND))
            write_fields.set_rule(master, plan.rrule, self.moment(first), last)

    def set_dates(
        self, master: Component, model: date, added: set[datetime], skipped: set[datetime]
    ) -> None:
        """Write RDATE and EXDATE anew, in the form and zone of `model`."""
        master.drop("RDATE", "EXDATE")
        for name, slots in (("RDATE", added), ("EXDATE", skipped)):
            master.lines += [date_times.write(name, like(model, slot)) for slot in sorted(slots)]


def onward_id(moment: date) -> Line:
    plain = date_times.write("RECURRENCE-ID", moment)
    return plain._replace(head=f"{plain.head};RANGE={to_index.ONWARD}")


def times_at(entry: Entry, wall: datetime) -> tuple[date, date]:
    if entry.all_day:
        return wall.date(), (wall + entry.length).date()
    if not entry.zone:
        return wall, wall + entry.length
    zone = zone_of(entry.zone)
    end = (wall + timedelta(seconds=entry.nominal)).replace(tzinfo=zone)
    if entry.exact:
        end = (end.astimezone(UTC) + timedelta(seconds=entry.exact)).astimezone(zone)
    return wall.replace(tzinfo=zone), end
