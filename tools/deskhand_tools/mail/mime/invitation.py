"""A calendar part of a message, as a few lines for its reader. It changes no calendar."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from deskhand_tools.text import content_lines
from deskhand_tools.text.phrasing import MONTHS
from deskhand_tools.text.plain import one_line

MAX_LENGTH = 200_000
HEADINGS = {"REQUEST": "Invitation", "CANCEL": "Cancelled", "REPLY": "Reply to an invitation"}
LABELS = {"DTSTART": "Starts", "DTEND": "Ends", "DUE": "Due", "LOCATION": "Where"}
ITEMS = ("VEVENT", "VTODO")


def describe(calendar: str) -> str:
    """Read line by line, so that a bad line costs only itself."""
    method, inside, lines = "", [""], []
    unfolded = content_lines.read(calendar[:MAX_LENGTH].encode(), [])
    for line in filter(None, (content_lines.parse(text) for _, text in unfolded)):
        name, value = line.name, line.text
        if name == "BEGIN":
            inside.append(value.upper())
            if inside[-1] in ITEMS:
                lines.append(f"\n--- {HEADINGS.get(method, 'Event')} ---")
        elif name == "END":
            inside = inside[:-1] or [""]
        elif name == "METHOD":
            method = value.upper()
        elif inside[-1] in ITEMS:
            lines += filter(None, [_line(name, line.params, value, method)])
    return "\n".join(lines).strip()


def _line(name: str, parameters: Mapping[str, str], value: str, method: str) -> str:
    if name in ("SUMMARY", "DESCRIPTION"):
        return value.strip() if name == "DESCRIPTION" else f"What: {one_line(value)}"
    if name in LABELS and value:
        text = value if name == "LOCATION" else _time(name, value, parameters.get("TZID", ""))
        return f"{LABELS[name]}: {one_line(text)}"
    if name == "RRULE":
        return "It repeats."
    person = parameters.get("CN") or re.sub(r"(?i)^mailto:", "", value)
    if name == "ATTENDEE" and method == "REPLY":
        return f"{person}: {parameters.get('PARTSTAT', 'no answer').lower()}"
    return f"Organiser: {person}" if name == "ORGANIZER" else ""


def _time(name: str, value: str, zone: str) -> str:
    """The time in words, in the sender's zone: the text is stored, and the reader may travel."""
    with suppress(ValueError, OverflowError):
        moment, timed = datetime.fromisoformat(value), "T" in value
        if name == "DTEND" and not timed:
            moment -= timedelta(days=1)  # The end of a whole day is written as the next day.
        day = f"{moment.day} {MONTHS[moment.month - 1]} {moment.year}"
        return f"{day}, {moment:%H:%M} {moment.tzname() or zone}" if timed else day
    return value
