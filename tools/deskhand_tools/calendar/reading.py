"""Deriving an item's plan and index from its iCalendar text. A fault raises `ToolError`."""

import json
import quopri
from collections import deque
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import islice
from typing import Any

from deskhand_tools.calendar import rule, searching
from deskhand_tools.calendar.component import Component, Line
from deskhand_tools.calendar.plan import ANY_OFFSET, LATEST, Alarm, Entry, Plan
from deskhand_tools.calendar.rows import BRIEF_SECONDS, Attendee, extras_key
from deskhand_tools.calendar.stamps import MAX_LENGTH, Stamp, Zones, read_duration, read_stamp
from deskhand_tools.calendar.zones import instant, seconds, zone_of
from deskhand_tools.errors import ToolError

MAX_COUNT = 100_000
MAX_ALARMS = 50
HORIZON = timedelta(days=150 * 366)
UNTITLED = "(No title)"


@dataclass(frozen=True)
class Parsed:
    """An item's components beside their plan."""

    plan: Plan
    master: Component | None
    overrides: dict[datetime, Component]


def read(calendar: Component, zones: Zones | None = None) -> Parsed:
    zones = zones or Zones(calendar)
    events = sorted(calendar.named("VEVENT"), key=revision)
    if not events:
        raise ToolError("It holds no event.")
    masters = [event for event in events if not event.first("RECURRENCE-ID")]
    plan = _series(masters[-1], zones) if masters else Plan(None)
    overrides, entries = {}, dict(plan.overrides)
    for event in events:
        if source := event.first("RECURRENCE-ID"):
            if source.params.get("RANGE"):
                raise ToolError(
                    "It changes a range of occurrences (RANGE), which is not supported."
                )
            slot = _slots(plan, zones.read(source))[0]
            overrides[slot], entries[slot] = event, _entry(event, zones, plan.master)
    return Parsed(replace(plan, overrides=entries), masters[-1] if masters else None, overrides)


def revision(event: Component) -> tuple[int, str]:
    """Greater for a later version of the same entry."""
    sequence = event.text("SEQUENCE")
    return int(sequence[:9]) if sequence.isdecimal() else 0, event.text("LAST-MODIFIED")


def columns(parsed: Parsed) -> dict[str, Any]:
    """The derived columns of the item's row."""
    plan = parsed.plan
    first, last = _bounds(plan)
    events = [(None, parsed.master)] if parsed.master else []
    extras = {
        extras_key(slot): (prose(event, "DESCRIPTION"), attendees(event))
        for slot, event in (*events, *parsed.overrides.items())
    }
    texts = [f"{entry.title} {entry.location}" for entry in plan.entries()]
    texts += [" ".join(person) for _, people in extras.values() for person in people]
    return {
        "first": first,
        "last": last,
        "lasting": last - first > BRIEF_SECONDS,
        "rings": any(entry.alarms for entry in plan.entries()),
        "words": searching.index(texts, (notes for notes, _ in extras.values())),
        "plan": plan.dump(),
        "extras": json.dumps(extras, ensure_ascii=False),
    }


def prose(event: Component, name: str) -> str:
    source = event.first(name)
    if source and "QUOTED-PRINTABLE" in source.head.upper():
        data = quopri.decodestring(source.text.encode())
        try:
            return data.decode(source.params.get("CHARSET", "utf-8")).strip()
        except (LookupError, ValueError):
            return data.decode("cp1252", "replace").strip()
    return event.text(name)


def attendee(source: Line) -> Attendee:
    try:
        name = source.params.get("CN", "")
    except ToolError:
        name = ""
    scheme, _, address = source.value.strip().rpartition(":")
    return Attendee(name, address if scheme.lower() in ("mailto", "") else "")


def attendees(event: Component) -> list[Attendee]:
    return [attendee(source) for source in event.all("ATTENDEE")]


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


def _entry(event: Component, zones: Zones, master: Entry | None = None) -> Entry:
    if event.fault:
        raise ToolError(event.fault)
    source = event.first("DTSTART") or event.first("RECURRENCE-ID")
    if source is None:
        raise ToolError("It has no start (DTSTART).")
    if len({line.value for line in event.all("DTSTART")}) > 1:
        raise ToolError("It has more than one start (DTSTART).")
    start = zones.read(source)
    nominal, exact = _length(event, start, zones)
    if master and not (event.first("DTEND") or event.first("DURATION") or start.is_date):
        nominal, exact = master.nominal, master.exact
    # Outlook writes an all-day event as midnight to midnight in the sender's zone.
    flagged = event.text("X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE"
    all_day = start.is_date or (flagged and start.wall.time() == time())
    if all_day:
        nominal, exact = max(1, -(-(nominal + exact) // 86400)) * 86400, 0
    alarms = dict.fromkeys(filter(None, map(alarm_of, event.named("VALARM"))))
    if len(alarms) > MAX_ALARMS:
        raise ToolError(f"It has more than {MAX_ALARMS} reminders, which is the limit.")
    transparency = event.text("TRANSP").upper()
    return Entry(
        start=start.wall,
        zone="" if all_day else start.zone,
        all_day=all_day,
        nominal=nominal,
        exact=exact,
        title=prose(event, "SUMMARY") or (master.title if master else UNTITLED),
        location=prose(event, "LOCATION"),
        busy=transparency == "OPAQUE" if all_day else transparency != "TRANSPARENT",
        cancelled=event.text("STATUS").upper() == "CANCELLED",
        alarms=tuple(alarms),
    )


def _length(event: Component, start: Stamp, zones: Zones) -> tuple[int, int]:
    nominal = exact = timedelta()
    if (end := event.first("DTEND")) and end.value.strip():
        nominal, exact = _between(start, zones.read(end))
    elif value := event.text("DURATION"):
        # Days follow the wall clock, but hours elapse, even 24 of them (RFC 5545, 3.3.6).
        days = value.upper().partition("T")[0]
        nominal = read_duration(days, "DURATION") if days[-1:] in ("D", "W") else nominal
        exact = read_duration(value, "DURATION") - nominal
    if nominal + exact < timedelta():
        raise ToolError("It ends before it starts.")
    if nominal + exact > MAX_LENGTH:
        raise ToolError("It lasts more than 200 years, which is the limit.")
    return int(nominal.total_seconds()), int(exact.total_seconds())


def _between(start: Stamp, end: Stamp) -> tuple[timedelta, timedelta]:
    if start.zone and end.zone and start.zone != end.zone:
        begins = instant(start.wall, zone_of(start.zone))
        return timedelta(), instant(end.wall, zone_of(end.zone)) - begins
    return end.wall - start.wall, timedelta()


def _series(event: Component, zones: Zones) -> Plan:
    master = _entry(event, zones)
    rules = {source.value.strip() for source in event.all("RRULE")} - {""}
    if len(rules) > 1 or event.text("EXRULE"):
        raise ToolError("It combines several repeat rules, which is not supported.")
    plan = ruled_by(master, rules.pop()) if rules else Plan(master)
    added, periods = set(), {}
    for source, value in _values(event, "RDATE"):
        value, _, end = value.partition("/")
        start = zones.read(source, value)
        slot = _slots(plan, start)[0]
        added.add(slot)
        if end:
            periods[slot] = _period(master, slot, start, end)
    plan = replace(plan, added=frozenset(added), overrides=periods)
    stamps = (zones.read(source, value) for source, value in _values(event, "EXDATE"))
    return replace(plan, skipped=frozenset(slot for one in stamps for slot in _slots(plan, one)))


def _period(master: Entry, slot: datetime, start: Stamp, end: str) -> Entry:
    is_length = "P" in end.upper()
    length = (
        read_duration(end, "RDATE") if is_length else read_stamp(end, "RDATE").wall - start.wall
    )
    if not timedelta() <= length <= MAX_LENGTH:
        raise ToolError("One of its dates (RDATE) has an impossible length.")
    return master._replace(start=slot, nominal=0, exact=int(length.total_seconds()))


def ruled_by(master: Entry, text: str) -> Plan:
    """The series that a rule makes of an entry."""
    pattern, parts = rule.parse(text), rule.parts_of(text)
    if master.all_day and (pattern.frequency in rule.STEP_SECONDS or "BYHOUR" in parts):
        raise ToolError("It lasts all day, yet repeats within a day.")
    horizon = min(master.start + HORIZON, LATEST)
    if not any(pattern.times(master.start, master.start, horizon)):
        raise ToolError(f"Its repeat rule {text[:80]!r} never gives a day.")
    plan = Plan(master, rule.joined(parts))
    if "UNTIL" in parts:
        until = read_stamp(parts["UNTIL"], "UNTIL", clamp=True)
        last_second = timedelta(days=1, seconds=-1) if until.is_date else timedelta()
        plan = replace(plan, until=min(until.on_clock(master.zone) + last_second, LATEST))
    if "COUNT" in parts:
        if (count := int(parts["COUNT"])) > MAX_COUNT:
            raise ToolError(f"It repeats more than {MAX_COUNT:,} times, which is the limit.")
        last = deque(islice(plan.ruled(high=horizon), count), maxlen=1)
        plan = replace(plan, until=last[0] if last else plan.until)
    return plan


def _values(event: Component, name: str) -> list[tuple[Line, str]]:
    lists = ((source, source.value.split(",")) for source in event.all(name))
    return [(source, value) for source, values in lists for value in values if value.strip()]


def _slots(plan: Plan, stamp: Stamp) -> list[datetime]:
    """The slots that a date or time names, whichever form it has. A date names its whole day."""
    master = plan.master
    if master is None:
        return [stamp.wall]
    if master.all_day:
        # A midnight east of Greenwich may have been written in UTC, as the evening before.
        nearest = stamp.wall + timedelta(hours=11) if stamp.zone == "UTC" else stamp.wall
        return [datetime.combine(nearest.date(), time())]
    if stamp.is_date:
        day = stamp.wall.date()
        return plan.slots_on(day) or [datetime.combine(day, master.start.time())]
    return [stamp.on_clock(master.zone)]


def _bounds(plan: Plan) -> tuple[int, int]:
    starts = [(entry, entry.start) for entry in plan.entries()]
    if plan.master:
        latest = [plan.until] if plan.rrule else []
        starts += [(plan.master, slot) for slot in (*plan.added, *latest)]
    times = []
    for entry, wall in starts:
        start = seconds(wall)
        origins = {"start": start, "end": start + entry.nominal + entry.exact, "epoch": 0}
        times += [
            start,
            origins["end"],
            *(origins[one.after] + one.seconds for one in entry.alarms),
        ]
    margin = int(ANY_OFFSET.total_seconds())
    return min(times) - margin, max(times) + margin
