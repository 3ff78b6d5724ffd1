"""What the alarm editor's fields mean, and storing that. It runs off the UI thread."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from deskhand.ui.alarms.lines import countdown, time_left
from deskhand_tools import when
from deskhand_tools.alarms import ring_times, schedule, store, task_reminders
from deskhand_tools.alarms.alarm import Alarm, AlarmKind
from deskhand_tools.calendar.recurrence import month_ends
from deskhand_tools.calendar.recurrence.rule import parts_of
from deskhand_tools.core.result import Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.text import phrasing
from deskhand_tools.text.phrasing import Phrasing

# Here a bare "6:30" for an alarm is in the morning, as on an alarm clock, whatever its label.
WAKING = "wake up"


class ParsedTime(NamedTuple):
    """The typed time as it was read. A repeat named in the words wins over the one chosen."""

    text: str
    repeat: str | None


@dataclass(frozen=True)
class Typed:
    """The editor's fields. `first` holds the words that it opened with for a stored `alarm`."""

    kind: AlarmKind
    alarm: Alarm | None
    first: str
    words: str
    repeat: str | None
    label: str

    @property
    def is_task(self) -> bool:
        """Whether it is a new reminder with a text but no time."""
        is_new = self.kind is AlarmKind.REMINDER and self.alarm is None
        return is_new and bool(self.label.strip()) and not (self.words or self.repeat)

    def read(self, ctx: Context) -> ParsedTime:
        if self.alarm and self._keeps_its_time():
            still = "It is paused." if self.alarm.paused else "It is overdue." * self.alarm.overdue
            return ParsedTime(still or _describe(ctx, self.alarm.rings_at), self.repeat)
        if self.kind is AlarmKind.TIMER:
            return ParsedTime(_describe(ctx, store.end_of(ctx, self._length())), None)
        found = self._timing(ctx)
        zone = found.zone or ctx.zone
        start = found.at.astimezone(zone).replace(tzinfo=None)
        plan = schedule.checked(start, zone, found.repeat)
        turn = next(plan.after(ctx.now), None)
        if turn is None:
            raise ToolError(f"{ctx.phrasing.moment(found.at)} has passed.")
        return ParsedTime(
            f"{_describe(ctx, plan.instant(turn))}\n{found.note}".strip(), found.repeat
        )

    def save(self, ctx: Context) -> Result:
        timer = self.kind is AlarmKind.TIMER
        if self.is_task:
            return task_reminders.add(ctx, self.label)
        if self.alarm is None:
            if timer:
                return store.start_timer(ctx, self._length(), self.label)
            new = self._timing(ctx)
            return store.create(ctx, self.kind, new.at, self.label, new.repeat, new.zone)
        if timer and not self._keeps_its_time():
            store.restart_timer(ctx, self.alarm.id, self._length())
        elif not self._keeps_its_time():
            new = self._timing(ctx)
            store.reschedule(ctx, self.alarm.id, new.at, new.repeat, new.zone)
        return store.rename(ctx, self.alarm.id, self.label)

    def _keeps_its_time(self) -> bool:
        """Whether the time is unchanged: a new label must not restart a timer or an alarm."""
        return self.alarm is not None and (self.words, self.repeat) == (
            self.first,
            self.alarm.repeat,
        )

    def _length(self) -> timedelta:
        return when.read_length(f"{self.words} minutes" if self.words.isdigit() else self.words)

    def _timing(self, ctx: Context) -> ring_times.Timing:
        if self.alarm and self.alarm.next and self.words == self.first:
            found = ring_times.Timing(self.alarm.time, zone=self.alarm.zone)
        else:
            purpose = WAKING if self.kind is AlarmKind.ALARM else self.label
            found = ring_times.resolve(ctx, self.words, self.kind, purpose)
        if found.repeat or not self.repeat:
            return found
        # A repeat keeps to the clock, even if it began as "in 20 minutes".
        zone = None if found.zone == store.ELAPSED else found.zone
        repeat = month_ends.clamped(self.repeat, found.at.astimezone(zone or ctx.zone))
        note = found.note if repeat == self.repeat else month_ends.NOTE
        return replace(found, repeat=repeat, zone=zone, note=note)


def words_for(alarm: Alarm, say: Phrasing) -> str:
    """Its time as someone would type it. The day is left out where a repeat gives it."""
    if alarm.length:
        return phrasing.length(alarm.length)
    rule = parts_of(alarm.repeat) if alarm.repeat else {}
    by_clock = "INTERVAL" not in rule and ("BYDAY" in rule or rule.get("FREQ") == "DAILY")
    return say.time(alarm.time) if by_clock or not alarm.next else say.moment(alarm.time)


def _describe(ctx: Context, ring: datetime | None) -> str:
    if ring is None:
        return "It is switched off. A new time switches it on."
    return f"Rings {ctx.phrasing.moment(ring)}, {countdown(time_left(ring, ctx.now))}"
