"""Reading the one event in a booking: a pasted confirmation, or a mail.

What a mail says for programs goes first: a calendar part, or schema.org's reservations.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import chain
from typing import Any

from deskhand_tools import when
from deskhand_tools.calendar.cards import brief
from deskhand_tools.calendar.fields import EventFields
from deskhand_tools.calendar.ical import component, to_index
from deskhand_tools.calendar.recurrence.rule import DAY
from deskhand_tools.calendar.recurrence.series import times_at
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import calendar_parts, messages
from deskhand_tools.mail.mime import structure

MAX_TEXT = 20_000
MAX_LINES = 150
MAX_LINE = 300
MAX_READ = 12  # Sentences searched for a time, which is slow, and done for each mail shown.
MAX_NOTES = 4000
MAX_TITLE = 80
LABELLED = re.compile(r"([^\W\d][\w &/-]{1,24}?)\s*(?::\s+|:$|\t+)(.*)")
LABELS = {
    "title": "event|what|title|show|film|movie|service|treatment|class|course|tour|activity",
    "start": "date|when|day|time|start|starts|start time|date and time|date & time|date/time"
    "|appointment|check-in|check in|checkin|departure|departs|depart|pick-up|pickup",
    "end": "end|ends|end time|until|finish|finishes|check-out|check out|checkout|arrival|arrives"
    "|arrive|drop-off|duration|length",
    "venue": "where|location|venue|place|hotel|restaurant|clinic|property|cinema",
    "address": "address",
}
ROLES = {label: role for role, labels in LABELS.items() for label in labels.split("|")}
START_LABEL = re.compile(rf"(?i)\b(?:{LABELS['start']}):\s*$")
# Dates that are about the booking, not of it.
ASIDE = re.compile(r"(?i)^sent\b|\b(?:booked on|order(?:ed)?|issued|paid|cancel\w*|refund\w*)\b")
CONFIRMING = re.compile(
    r"(?i)^(?:(?:re|fwd?|subject|reminder|confirmed):\s*)+"
    r"|\b(?:(?:booking|reservation|appointment|order) )?confirm(?:ation|ed)(?: of| for)?\b"
    r"|\b(?:is|are|has been) (?:now )?(?:confirmed|booked)\b.*|\byour\b|#\s*\w+"
)
GREETING = re.compile(r"(?i)(?:hi|hello|dear|thanks?)\b")
NAMED_PLACE = re.compile(
    r"\bat ((?:the )?[A-Z][\w'’&-]*(?: (?:[A-Z][\w'’&-]*|of|de|&))*(?:, \d+\w? [A-Z][\w' ]+\w)?)"
)
JSON_LD = re.compile(r"(?is)<script[^>]{0,200}ld\+json[^>]{0,200}>([^<]{1,100000})<")
STARTS = ("startDate", "startTime", "departureTime", "checkinTime", "checkinDate", "pickupTime")
ENDS = ("endDate", "endTime", "arrivalTime", "checkoutTime", "checkoutDate", "dropoffTime")
NO_TIME = "No date was found in that text. Give the event's day and time yourself."


@dataclass(frozen=True)
class Booking:
    """What a text says of its event. `end` is exclusive, and None if it is not said."""

    title: str
    start: date
    end: date | None = None
    location: str = ""
    notes: str = ""

    def fields(self, ctx: Context) -> EventFields:
        is_timed = isinstance(self.start, datetime)
        usual = timedelta(minutes=ctx.preferences.event_minutes) if is_timed else DAY
        title = brief(self.title or self.location, MAX_TITLE) or "Booking"
        end = self.end or self.start + usual
        return EventFields(title, self.start, end, brief(self.location), self.notes[:MAX_NOTES])


def read(ctx: Context, source: str) -> Booking:
    """The booking in a text, or in the message with that ref."""
    if messages.REF.fullmatch(source):
        found = _in_mail(ctx, messages.get(ctx, source))
    elif len(source) > MAX_TEXT:
        raise ToolError(f"A booking can have {MAX_TEXT:,} characters at most. Paste less of it.")
    else:
        found = _in_text(source, "", ctx.setting)
    if found is None:
        raise ToolError(NO_TIME)
    return found


def _in_mail(ctx: Context, message: messages.Message) -> Booking | None:
    for found in _for_programs(ctx, message.id):
        return replace(found, notes=found.notes or message.body)
    written = message.date.astimezone(ctx.zone) if message.date else ctx.now
    return _in_text(message.body[:MAX_TEXT], message.subject, replace(ctx.setting, now=written))


def _for_programs(ctx: Context, message_id: int) -> Iterator[Booking]:
    for text in calendar_parts.of(ctx, message_id):
        with suppress(ToolError):
            entry = to_index.read(component.parse(text)).plan.entries()[0]
            start, end = times_at(entry, entry.start)
            yield Booking(entry.title, _local(ctx, start), _local(ctx, end), entry.location)
    for script in _scripts(messages.source(ctx, message_id) or b""):
        with suppress(ValueError, TypeError, LookupError, AttributeError, RecursionError):
            yield _reservation(ctx, json.loads(script))


def _scripts(content: bytes) -> Iterator[str]:
    with suppress(ToolError):
        for part, _ in structure.walk(structure.read(content)):
            if part.get_content_type() == "text/html":
                html = structure.text(structure.payload(part), structure.parameter(part, "charset"))
                yield from JSON_LD.findall(html)


def _reservation(ctx: Context, data: Any) -> Booking:
    data = data[0] if isinstance(data, list) else data
    thing = data.get("reservationFor", {})
    facts = data | thing
    start, end = (next((facts[k] for k in keys if k in facts), "") for keys in (STARTS, ENDS))
    place = facts.get("location") or facts.get("departureAirport") or facts.get("departureStation")
    target = facts.get("arrivalAirport") or facts.get("arrivalStation")
    kind = "Flight" if "arrivalAirport" in facts else "Train"
    title = f"{kind} to {target['name']}" if target else facts.get("name", "")
    begins = _stamp(ctx, start)
    ends = _after(begins, _stamp(ctx, end)) if end else None
    return Booking(str(title), begins, ends, _postal(place or thing))


def _postal(place: Any) -> str:
    if not isinstance(place, dict):
        return str(place)
    address = place.get("address", "")
    keys = ("streetAddress", "addressLocality")
    parts = map(address.get, keys) if isinstance(address, dict) else [address]
    return ", ".join(map(str, filter(None, (place.get("name"), *parts))))


def _stamp(ctx: Context, text: str) -> date:
    if not 1900 < int(text[:4]) < 3000:
        raise ValueError(text)
    return _local(ctx, datetime.fromisoformat(text)) if "T" in text else date.fromisoformat(text)


def _local(ctx: Context, moment: date) -> date:
    if not isinstance(moment, datetime):
        return moment
    return moment.astimezone(ctx.zone) if moment.tzinfo else moment.replace(tzinfo=ctx.zone)


def _in_text(text: str, subject: str, setting: when.ParseContext) -> Booking | None:
    lines = [line.strip(" >*•")[:MAX_LINE] for line in text.splitlines()]
    lines = list(filter(None, lines))[:MAX_LINES]
    said: dict[str, list[str]] = {role: [] for role in LABELS}
    prose = []
    for line, following in zip(lines, (*lines[1:], ""), strict=False):
        found = LABELLED.fullmatch(line)
        if found and (role := ROLES.get(found[1].lower())):
            said[role].append(found[2] or following)
        else:
            prose.append(line)
    sentences = (one for line in (*prose, subject) for one in re.split(r"(?<=[a-z]{3}[.!]) ", line))
    dated = [one for one in sentences if re.search(r"\d", one) and not ASIDE.search(one)]
    start = _time([*said["start"], *dated][:MAX_READ], setting)
    if start is None or start.start is None:
        return None
    named = (found[1] for line in (*prose[:40], subject) if (found := _named_place(line, setting)))
    venue, address = next(chain(said["venue"], named), ""), next(iter(said["address"]), "")
    place = address if venue in address else ", ".join(filter(None, (venue, address)))
    headings = (subject, *(line for line in prose[:3] if not GREETING.match(line)))
    titles = (*said["title"], *(_title(one, setting) for one in headings))
    title = next(filter(None, titles), place.partition(",")[0])
    return Booking(
        title, start.start, _end(start, said["end"][:MAX_READ], setting), place, text.strip()
    )


def _phrases(lines: list[str], setting: when.ParseContext) -> Iterator[tuple[str, when.When]]:
    for line in lines:
        for span in when.find(line, setting):
            if said := when.try_read(span.text, setting):
                yield span.text, said


def _time(lines: list[str], setting: when.ParseContext) -> when.When | None:
    """The first day that is named, with the first clock time if it has none of its own."""
    found = list(_phrases(lines, setting))
    days = (pair for pair in found if pair[1].has_day and not pair[1].repeat)
    words, day = next(days, ("", None))
    clocks = (text for text, said in found if said.has_time and not said.has_day)
    if day and not day.has_time and (clock := next(clocks, "")):
        return when.try_read(f"{words} {clock}", setting) or day
    return day


def _end(start: when.When, lines: list[str], setting: when.ParseContext) -> date | None:
    begins = start.start
    assert begins
    if isinstance(begins, datetime):
        setting = replace(setting, now=begins)
    found = [said for _, said in _phrases(lines, setting)]
    if (last := _time(lines, setting) or next(iter(found), None)) is None:
        return None if start.vague else start.end
    return _after(begins, last.start) if last.start else begins + (last.length or DAY)


def _after(start: date, last: date) -> date | None:
    """The exclusive end for a last day or time, in the form of the start."""
    if not isinstance(start, datetime):
        last = (last.date() if isinstance(last, datetime) else last) + DAY
    elif not isinstance(last, datetime):
        last = datetime.combine(last, start.timetz())
    return last if last > start else None


def _named_place(line: str, setting: when.ParseContext) -> re.Match[str] | None:
    return next((one for one in NAMED_PLACE.finditer(line) if not when.find(one[1], setting)), None)


def _title(heading: str, setting: when.ParseContext) -> str:
    """A heading without the words that every confirmation has, and cut off at its time."""
    for span in when.find(heading, setting)[:1]:
        heading = START_LABEL.sub("", heading[: span.start])
    words = " ".join(CONFIRMING.sub(" ", heading).split()).strip(" -–—:|,.!")
    words = re.sub(r"(?i)(?:\s+(?:is|on|for|at|from))+$", "", words)
    is_bare = words.lower() in ("booking", "reservation", "add this", "")
    return "" if is_bare or len(words) > MAX_TITLE else words[0].upper() + words[1:]
