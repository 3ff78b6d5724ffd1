"""Reading an event's reminders (VALARM)."""

import re
from contextlib import suppress
from datetime import timedelta

from deskhand_tools.calendar.ical.component import Component, Line
from deskhand_tools.calendar.ical.date_times import MAX_LENGTH, database_name, read_stamp
from deskhand_tools.calendar.recurrence.plan import Alarm
from deskhand_tools.calendar.recurrence.zones import UTC_EPOCH, instant, seconds, zone_of
from deskhand_tools.errors import ToolError

MAX_ALARMS = 50
UNITS = {"W": 7 * 86400, "D": 86400, "H": 3600, "M": 60, "S": 1}
# Wider than RFC 5545, 3.3.6: programs misplace the T and the sign, and mix weeks with days.
# "P1M" stays unread, as it may be a month.
DURATION = re.compile(r"(?![+-]?P[1-4]M$)(?:[+-]?P?|PT?-)(?:T?\d{1,10}(?:\.\d+)?[WDHMS])+T?")


def alarms_of(event: Component, faults: list[str]) -> tuple[Alarm, ...]:
    """Each ring of its reminders. One that cannot be read is named in `faults`."""
    found: dict[Alarm, None] = {}
    for component in event.named("VALARM"):
        try:
            found |= dict.fromkeys(_read(component))
        except ToolError as error:
            faults.append(f"{error} That reminder will not ring.")
    if len(found) > MAX_ALARMS:
        faults.append(f"Only {MAX_ALARMS} of its reminders will ring, which is the limit.")
    return tuple(found)[:MAX_ALARMS]


def rings_of(component: Component) -> list[Alarm]:
    """The rings of one VALARM; none if it is unreadable or not this computer's to ring."""
    with suppress(ToolError):
        return _read(component)
    return []


def _read(component: Component) -> list[Alarm]:
    trigger = component.first("TRIGGER")
    if trigger is None or component.text("ACTION").upper() not in ("DISPLAY", "AUDIO", ""):
        return []
    first, repeats = _first(trigger), component.text("REPEAT")
    step = _seconds(component.text("DURATION")) or 0
    more = min(int(repeats[:9]), MAX_ALARMS) if repeats.isdecimal() and step > 0 else 0
    later = (number * step for number in range(more + 1))
    return [
        first._replace(seconds=first.seconds + delay)
        for delay in later
        if delay <= timedelta(days=366).total_seconds()
    ]


def _first(trigger: Line) -> Alarm:
    if (offset := _seconds(trigger.value)) is not None:
        from_end = trigger.params.get("RELATED", "").upper() == "END"
        return Alarm(offset, "end" if from_end else "start")
    stamp = read_stamp(trigger.value, "TRIGGER")
    # RFC 5545 wants UTC here. A time without its Z is on the clock of its TZID, or of the event.
    zone = stamp.zone or database_name(trigger.params.get("TZID", ""))
    if not zone:
        return Alarm(seconds(stamp.wall), "wall")
    return Alarm(int((instant(stamp.wall, zone_of(zone)) - UTC_EPOCH).total_seconds()), "epoch")


def _seconds(value: str) -> int | None:
    text = "".join(value.split()).upper()
    if not DURATION.fullmatch(text):
        return None
    total = sum(float(n) * UNITS[unit] for n, unit in re.findall(r"([\d.]+)([WDHMS])", text))
    return round(-total if "-" in text else total) if total <= MAX_LENGTH.total_seconds() else None
