"""Reading an event's reminders (VALARM)."""

from deskhand_tools.calendar.component import Component
from deskhand_tools.calendar.plan import Alarm
from deskhand_tools.calendar.stamps import read_duration, read_stamp
from deskhand_tools.calendar.zones import seconds
from deskhand_tools.errors import ToolError

MAX_ALARMS = 50


def alarms_of(event: Component) -> tuple[Alarm, ...]:
    alarms = dict.fromkeys(filter(None, map(alarm_of, event.named("VALARM"))))
    if len(alarms) > MAX_ALARMS:
        raise ToolError(f"It has more than {MAX_ALARMS} reminders, which is the limit.")
    return tuple(alarms)


def alarm_of(component: Component) -> Alarm | None:
    """None for an alarm that is not this computer's to ring, or that cannot be read."""
    trigger = component.first("TRIGGER")
    if trigger is None or component.text("ACTION").upper() not in ("DISPLAY", "AUDIO", ""):
        return None
    try:
        if "P" not in trigger.value.upper():
            return Alarm(seconds(read_stamp(trigger.value, "TRIGGER").wall), "epoch")
        offset = int(read_duration(trigger.value, "TRIGGER").total_seconds())
        from_end = trigger.params.get("RELATED", "").upper() == "END"
    except ToolError:
        return None
    return Alarm(offset, "end" if from_end else "start")
