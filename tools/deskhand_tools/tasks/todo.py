"""Reading and editing one stored to-do (VTODO). An edit leaves all other lines as they are."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from uuid import uuid4
from zoneinfo import ZoneInfo

from icalendar.prop import vDuration

from deskhand_tools.calendar.ical import component, date_times, to_index, valarms, write_fields
from deskhand_tools.calendar.ical.component import Component, line
from deskhand_tools.calendar.ical.date_times import Stamp, Zones
from deskhand_tools.calendar.recurrence import rule
from deskhand_tools.calendar.recurrence.plan import Alarm
from deskhand_tools.calendar.recurrence.zones import EPOCH, UTC_EPOCH, zone_of
from deskhand_tools.errors import ToolError
from deskhand_tools.tasks.task import Priority

FINISHED = ("COMPLETED", "CANCELLED")
PRIORITIES = {Priority.HIGH: "1", Priority.MEDIUM: "5", Priority.LOW: "9"}  # RFC 5545, 3.8.1.9.
WANTS_REMINDER = "X-DESKHAND-WANTS-REMINDER"
# Longer than the gap between leap days, so a rule with no turn in it has none at all.
HORIZON = timedelta(days=366 * 12)
MAX_TURNS = 500_000


class Todo:
    """A calendar object with the to-dos of one UID. Times are dates, naive (floating) or aware.

    Attributes:
        faults: A sentence on each part that could not be read, and so is left out.
    """

    def __init__(self, calendar: Component) -> None:
        self.calendar, self._zones = calendar, Zones(calendar)
        todos = calendar.named("VTODO")
        self.main = next((one for one in todos if not one.first("RECURRENCE-ID")), todos[0])
        self.faults: list[str] = []

    @classmethod
    def parse(cls, text: str) -> "Todo":
        return cls(component.parse(text))

    @classmethod
    def new(cls, now: datetime) -> "Todo":
        created = date_times.write("CREATED", now.astimezone(UTC))
        lines = [line("UID", str(uuid4())), created, line("STATUS", "NEEDS-ACTION")]
        return cls(component.wrap([Component("VTODO", lines)]))

    @property
    def done(self) -> bool:
        return _is_finished(self.main) or (bool(self.repeat) and self._turn() is None)

    @property
    def completed(self) -> datetime | None:
        stamp = self._stamp("COMPLETED")
        return stamp.wall.replace(tzinfo=zone_of(stamp.zone or "UTC")) if stamp else None

    @property
    def priority(self) -> Priority:
        number = self.main.text("PRIORITY")
        if number not in tuple("123456789"):
            return Priority.NONE
        return Priority.HIGH if number < "5" else Priority.LOW if number > "5" else Priority.MEDIUM

    @property
    def repeat(self) -> str | None:
        parts = rule.parts_of(self.main.text("RRULE"))
        if not parts or not (anchor := self._anchor()):
            return None
        try:
            rule.parse(rule.joined(parts))
            _until(parts, anchor)
            if abs((self._due() or anchor).wall - anchor.wall) > date_times.MAX_LENGTH:
                raise ToolError("It is due centuries away from its start.")
        except ToolError as error:
            self.faults.append(f"{error} It will not repeat.")
            return None
        return rule.joined(parts)

    @property
    def due(self) -> date | None:
        """For a repeat, that of the first turn that is still to do."""
        stamp = self._due()
        return _value(stamp._replace(wall=stamp.wall + self._shift())) if stamp else None

    def rings(self) -> list[datetime]:
        """The times of its reminders. A trigger counts from the other end if its own is missing."""
        start, due, shift = self._stamp("DTSTART"), self._due(), self._shift()
        found = []
        for alarm in valarms.alarms_of(self.main, self.faults):
            base = (due or start) if alarm.after == "end" else (start or due)
            if at := _ring(alarm, base._replace(wall=base.wall + shift) if base else None):
                found.append(at)
        return found

    def set_schedule(self, due: date | None, repeat: str | None) -> None:
        """Give it a due date and a rule that starts there. A start stays only if it is earlier."""
        start = self._stamp("DTSTART")
        self.main.drop("DUE", "DURATION", "RDATE", "RECURRENCE-ID")
        self.calendar.children = [
            one for one in self.calendar.children if one is self.main or one.name != "VTODO"
        ]
        write_fields.set_rule(self.main, (repeat or "") if due else "", due or date.min)
        if due is None or not repeat:
            self.main.drop("EXDATE")
        if due is not None:
            self.main.put(date_times.write("DUE", due))
        if due is not None and repeat:  # RFC 5545 counts a rule from DTSTART.
            self.main.put(date_times.write("DTSTART", due))
        elif start and not (due and _is_before(start, due)):
            self.main.drop("DTSTART")

    def set_reminders(self, times: tuple[datetime, ...], zone: ZoneInfo) -> None:
        """Replace the reminders that ring here. They count from the due date if there is one."""
        self.main.children = [
            one
            for one in self.main.children
            if not (one.name == "VALARM" and valarms.rings_of(one))
        ]
        self.main.drop(WANTS_REMINDER)
        due = self.due
        for at in times:
            if due is None:
                utc = date_times.write("TRIGGER", at.astimezone(UTC)).value
                trigger = line("TRIGGER", utc, VALUE="DATE-TIME")
            else:
                offset = vDuration(_offset(due, at, zone)).to_ical().decode()  # type: ignore[no-untyped-call]
                trigger = line("TRIGGER", offset, RELATED="END")
            lines = [line("ACTION", "DISPLAY"), line("DESCRIPTION", "Reminder"), trigger]
            self.main.children.append(Component("VALARM", lines))

    def set_priority(self, priority: Priority) -> None:
        self.main.put_text("PRIORITY", PRIORITIES.get(priority, ""))

    def finish(self, now: datetime) -> None:
        """Mark it as done. A repeat moves on to its first turn after now, if it has one."""
        if not self._advance(now):
            self.main.put(line("STATUS", "COMPLETED"))
            self.main.put(date_times.write("COMPLETED", now.astimezone(UTC)))
            self.main.put(line("PERCENT-COMPLETE", "100"))

    def reopen(self) -> None:
        self.main.put(line("STATUS", "NEEDS-ACTION"))
        self.main.drop("COMPLETED", "PERCENT-COMPLETE")
        if self.done:  # Its rule has run out.
            self.set_schedule(self.due, None)

    def touch(self, now: datetime) -> None:
        write_fields.touch(self.main, now, rescheduled=bool(self.main.first("DTSTAMP")))

    def revision(self) -> tuple[int, str, str]:
        return to_index.revision(self.main)

    def _advance(self, now: datetime) -> bool:
        anchor, due, current = self._anchor(), self._due(), self._turn()
        if not (anchor and due and current):
            return False
        clock = now.astimezone(zone_of(due.zone)) if due.zone else now
        reached = clock.replace(tzinfo=None) - (due.wall - anchor.wall)
        found = next((one for one in self._turns() if one[1] > max(current, reached)), None)
        if found is None:
            return False
        passed, shift = found[0], found[1] - anchor.wall
        for one in (*self.main.all("DTSTART"), *self.main.all("DUE")):
            if stamp := self._stamp(one.name):
                wall = stamp.wall + shift
                digits = date_times.digits(wall.date() if stamp.is_date else wall)
                self.main.put(one._replace(value=digits + "Z" * one.value.upper().endswith("Z")))
        parts = rule.parts_of(self.repeat or "")
        if "COUNT" in parts:
            parts["COUNT"] = str(int(parts["COUNT"]) - passed)
            self.main.put(line("RRULE", rule.joined(parts)))
        self._shift_fixed_reminders(shift)
        self.main.drop("PERCENT-COMPLETE")
        return True

    def _shift_fixed_reminders(self, shift: timedelta) -> None:
        """Apple Reminders gives even a repeat's reminder as a set time."""
        for alarm in self.main.named("VALARM"):
            trigger, rings = alarm.first("TRIGGER"), valarms.rings_of(alarm)
            if trigger and rings and rings[0].is_fixed:
                stamp, anchor = date_times.read_stamp(trigger.value, "TRIGGER"), self._anchor()
                zone = anchor.zone if anchor and stamp.zone else ""
                moved = Stamp(stamp.on_clock(zone) + shift, zone).on_clock(stamp.zone)
                alarm.put(trigger._replace(value=date_times.digits(moved) + "Z" * bool(stamp.zone)))

    def _turns(self) -> Iterator[tuple[int, datetime]]:
        """The turns still to do, on the anchor's clock, each with the number before it."""
        anchor, repeat = self._anchor(), self.repeat
        if not (anchor and repeat):
            return
        parts, start, excluded = rule.parts_of(repeat), anchor.wall, self._excluded(anchor)
        until = _until(parts, anchor)
        most = min(int(parts.get("COUNT", MAX_TURNS)), MAX_TURNS)
        for number, turn in enumerate(islice(_occurrences(repeat, start, until), most)):
            if turn not in excluded:
                yield number, turn

    def _turn(self) -> datetime | None:
        return next((turn for _, turn in self._turns()), None)

    def _shift(self) -> timedelta:
        anchor, turn = self._anchor(), self._turn()
        return turn - anchor.wall if anchor and turn else timedelta()

    def _excluded(self, anchor: Stamp) -> set[datetime]:
        """With the turns that Thunderbird and others mark as done in a to-do of their own."""
        others = (one for one in self.calendar.named("VTODO") if _is_finished(one))
        lines = [
            *self.main.all("EXDATE"),
            *(it for one in others for it in one.all("RECURRENCE-ID")),
        ]
        found = set()
        for one, value in ((it, value) for it in lines for value in it.value.split(",")):
            with suppress(ToolError):
                stamp = self._zones.read(one, value)
                on_day = datetime.combine(stamp.wall, anchor.wall.time())
                found.add(on_day if stamp.is_date else stamp.on_clock(anchor.zone))
        return found

    def _anchor(self) -> Stamp | None:
        return self._stamp("DTSTART") or self._stamp("DUE")

    def _due(self) -> Stamp | None:
        due, start = self._stamp("DUE"), self._stamp("DTSTART")
        if due or not start:
            return due
        with suppress(ToolError):
            length = date_times.read_duration(self.main.text("DURATION"), "DURATION")
            return start._replace(wall=start.wall + length)
        return start if self.main.first("RRULE") else None

    def _stamp(self, name: str) -> Stamp | None:
        try:
            return self._zones.read(found) if (found := self.main.first(name)) else None
        except ToolError as error:
            self.faults.append(str(error))
            return None


def _is_finished(todo: Component) -> bool:
    status = todo.text("STATUS").upper()
    is_whole = todo.first("COMPLETED") or todo.text("PERCENT-COMPLETE") == "100"
    return status in FINISHED or bool(not status and is_whole)


def _value(stamp: Stamp) -> date:
    if stamp.is_date:
        return stamp.wall.date()
    return stamp.wall.replace(tzinfo=zone_of(stamp.zone)) if stamp.zone else stamp.wall


def _is_before(start: Stamp, due: date) -> bool:
    """Whether it may stay as the start: RFC 5545 wants an earlier one, of the same type."""
    if not isinstance(due, datetime):
        return start.is_date and start.wall.date() < due
    first = _value(start)
    return isinstance(first, datetime) and bool(first.tzinfo) == bool(due.tzinfo) and first < due


def _until(parts: dict[str, str], anchor: Stamp) -> datetime:
    stamp = date_times.read_stamp(parts.get("UNTIL", "89991231"), "UNTIL", clamp=True)
    return datetime.combine(stamp.wall, time.max) if stamp.is_date else stamp.on_clock(anchor.zone)


def _occurrences(repeat: str, start: datetime, until: datetime) -> Iterator[datetime]:
    """The start, which always counts (RFC 5545, 3.3.10), and then the rule's times."""
    yield start
    floor = start
    while floor < until:
        before, ceiling = floor, min(until, floor + HORIZON)
        for turn in rule.parse(repeat).times(start, floor, ceiling):
            if before < turn <= until:
                floor = turn
                yield turn
        if floor == before:
            return


def _ring(alarm: Alarm, base: Stamp | None) -> datetime | None:
    """Whole days count on the clock and the rest as elapsed time, as RFC 5545, 3.3.6 has it."""
    offset = timedelta(seconds=alarm.seconds)
    if alarm.is_fixed:
        return (UTC_EPOCH if alarm.after == "epoch" else EPOCH) + offset
    if base is None or not base.zone:
        return base.wall + offset if base else None
    days = timedelta(days=int(offset / rule.DAY))
    return (base.wall + days).replace(tzinfo=zone_of(base.zone)).astimezone(UTC) + (offset - days)


def _offset(due: date, at: datetime, zone: ZoneInfo) -> timedelta:
    """The trigger that `_ring` turns into `at`."""
    if not (isinstance(due, datetime) and due.tzinfo):
        wall = due if isinstance(due, datetime) else datetime.combine(due, time())
        return at.astimezone(zone).replace(tzinfo=None) - wall
    days = timedelta(days=int((at.astimezone(due.tzinfo) - due) / rule.DAY))
    return days + (at.astimezone(UTC) - (due + days).astimezone(UTC))
