"""Writing fields into one VEVENT, and leaving the rest of it as it is."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from icalendar.prop import vDuration

from deskhand_tools.calendar.fields import form_of, like
from deskhand_tools.calendar.ical import date_times, entries, to_index, valarms
from deskhand_tools.calendar.ical.component import UNREAD, Component, Line, line
from deskhand_tools.calendar.recurrence import rule
from deskhand_tools.calendar.recurrence.plan import Entry
from deskhand_tools.calendar.reminders import lead_of
from deskhand_tools.calendar.rows import Attendee
from deskhand_tools.errors import ToolError
from deskhand_tools.text.content_lines import CONTROL

TEXTS = {"title": "SUMMARY", "location": "LOCATION", "notes": "DESCRIPTION"}
PLAIN_FIELDS = (*TEXTS, "attendees", "reminders")
# Other programs show these in preference, so they must not outlive the text that they repeat.
ECHOES = {"notes": ("X-ALT-DESC",), "location": ("GEO", "X-APPLE-STRUCTURED-LOCATION")}
ADDRESS = re.compile(r"[^\s@<>:;,\"]+@[^\s@<>:;,\"]+")


def value_of(event: Component, entry: Entry, name: str, local: ZoneInfo) -> Any:
    if name == "attendees":
        return tuple(entries.attendees(event))
    if name == "reminders":
        return {lead_of(alarm, entry, local) for alarm in entry.alarms}
    return event.text(TEXTS[name])


def set_field(event: Component, entry: Entry, name: str, value: Any, local: ZoneInfo) -> None:
    if name == "attendees":
        _set_attendees(event, value)
    elif name == "reminders":
        _set_reminders(event, entry, value, local)
    else:
        event.drop(*ECHOES.get(name, ()))
        event.put_text(TEXTS[name], value.strip() if name == "notes" else " ".join(value.split()))


def set_times(event: Component, start: date, end: date) -> None:
    if form_of(start) == "day":
        end = max(end, start + rule.DAY)
    event.drop("DURATION", "X-MICROSOFT-CDO-ALLDAYEVENT")
    drop_unread(event, "DT", "DURATION")
    event.put(date_times.write("DTSTART", start))
    event.put(date_times.write("DTEND", end))


def prepare_move(event: Component, entry: Entry, start: date, local: ZoneInfo) -> None:
    """Tie reminders that ring at a set time to the start, so that they move with it."""
    for component in event.named("VALARM"):
        rings = valarms.rings_of(component)
        if rings and rings[0].is_fixed:
            component.put(_trigger(lead_of(rings[0], entry, local)))
    if entry.all_day != (form_of(start) == "day"):
        event.drop("TRANSP", entries.BUSY_STATUS)


def set_rule(event: Component, text: str, start: date, until: datetime | None = None) -> None:
    """Make this its only rule; with no text, it has none."""
    event.drop("EXRULE")
    drop_unread(event, "RRULE", "EXRULE")
    if rule.parts_of(text):
        event.put(rule_line("RRULE", text, start, until))
    else:
        event.drop("RRULE")


def drop_unread(event: Component, *names: str) -> None:
    """Drop the damaged lines that begin with one of the names."""
    event.lines = [
        one for one in event.lines if one.name != UNREAD or not one.value.upper().startswith(names)
    ]


def rule_line(name: str, text: str, start: date, until: datetime | None = None) -> Line:
    """The line for a rule, with UNTIL in the form of `start`, on whose clock `until` is."""
    parts = rule.parts_of(text)
    if until is None and "UNTIL" in parts:
        until = _until(parts["UNTIL"], start)
    if until:
        last = like(start, until)
        if isinstance(last, datetime) and last.tzinfo:
            last = last.astimezone(UTC)
        parts["UNTIL"] = date_times.write("UNTIL", last).value
    rule.parse(rule.joined(parts))
    return line(name, rule.joined(parts))


def touch(event: Component, now: datetime, rescheduled: bool) -> None:
    for name in ("DTSTAMP", "LAST-MODIFIED"):
        event.put(date_times.write(name, now.astimezone(UTC)))
    if rescheduled:
        event.put(line("SEQUENCE", str(to_index.revision(event)[0] + 1)))


def _until(value: str, start: date) -> datetime:
    stamp = date_times.read_stamp(value, "UNTIL", clamp=True)
    if stamp.is_date:
        return stamp.wall + timedelta(days=1, seconds=-1)
    if stamp.zone and isinstance(start, datetime) and start.tzinfo:
        return stamp.wall.replace(tzinfo=UTC).astimezone(start.tzinfo).replace(tzinfo=None)
    return stamp.wall


def _set_attendees(event: Component, people: Iterable[Attendee]) -> None:
    """Write the attendees. Those who stay keep their line, with their answer."""
    kept = {entries.attendee(source): source for source in event.all("ATTENDEE")}
    event.drop("ATTENDEE")
    event.lines += [kept.get(person) or _attendee(person) for person in dict.fromkeys(people)]


def _attendee(person: Attendee) -> Line:
    if person.address and not (ADDRESS.fullmatch(person.address) and person.address.isprintable()):
        raise ToolError(f"{person.address[:60]!r} is not an email address. Correct or remove it.")
    name = " ".join(CONTROL.sub("", person.name).replace("\\", " ").split())
    # A value is required; this one is what Apple writes for a person with no address.
    value = f"mailto:{person.address}" if person.address else "invalid:nomail"
    return line("ATTENDEE", value, CN=name) if name else line("ATTENDEE", value)


def _set_reminders(
    event: Component, entry: Entry, leads: Iterable[timedelta], local: ZoneInfo
) -> None:
    missing, children = set(leads), []
    for child in event.children:
        rings = valarms.rings_of(child) if child.name == "VALARM" else []
        own = {lead_of(alarm, entry, local) for alarm in rings}
        if own <= missing:
            children.append(child)
            missing -= own
    lines = [line("ACTION", "DISPLAY"), line("DESCRIPTION", "Reminder")]
    new = [Component("VALARM", [*lines, _trigger(lead)]) for lead in sorted(missing)]
    event.children = children + new


def _trigger(lead: timedelta) -> Line:
    return line("TRIGGER", vDuration(-lead).to_ical().decode())  # type: ignore[no-untyped-call]
