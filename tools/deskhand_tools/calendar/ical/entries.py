"""Reading one VEVENT as an `Entry`."""

from contextlib import suppress
from datetime import time, timedelta

from deskhand_tools.calendar.ical.component import UNREAD, Component, Line
from deskhand_tools.calendar.ical.date_times import (
    MAX_LENGTH,
    Stamp,
    Zones,
    read_duration,
    read_stamp,
)
from deskhand_tools.calendar.ical.valarms import alarms_of
from deskhand_tools.calendar.identity import OWN_ANSWER
from deskhand_tools.calendar.recurrence.plan import ANY_OFFSET, EARLIEST, LATEST, Entry, Flaw
from deskhand_tools.calendar.recurrence.rule import parts_of
from deskhand_tools.calendar.recurrence.zones import EPOCH, instant, seconds, zone_of
from deskhand_tools.calendar.rows import ME, Attendee
from deskhand_tools.errors import ToolError

UNTITLED = "(No title)"
BUSY_STATUS = "X-MICROSOFT-CDO-BUSYSTATUS"
DATE_LINES = ("DTSTART", "DTEND", "RECURRENCE-ID", "RDATE")
TIMING_LINES = (*DATE_LINES, "DURATION", "EXDATE", "RRULE", "EXRULE", "STATUS")
ALL_TIME = (seconds(EARLIEST), seconds(LATEST))


def read(event: Component, zones: Zones, flaws: list[Flaw], master: Entry | None = None) -> Entry:
    """The entry for a VEVENT. A bad start raises `ToolError`; other bad lines go to `flaws`."""
    if event.fault:
        raise ToolError(event.fault)
    cancelled = is_cancelled(event)
    start = _start(event, zones, cancelled)
    try:
        nominal, exact = _length(event, start, zones)
    except ToolError as error:
        nominal = exact = 0
        flaws.append(Flaw(str(error), *reach(event)))
    for raw in unread_lines(event):
        if raw.upper().startswith(TIMING_LINES):
            in_rule = raw.upper().startswith(("RRULE", "EXRULE"))
            flaws.append(Flaw(f"The line {raw[:40]!r} cannot be read.", *reach(event), in_rule))
    if master and not (event.first("DTEND") or event.first("DURATION") or start.is_date):
        nominal, exact = master.nominal, master.exact
    # Outlook writes an all-day event as midnight to midnight in the sender's zone.
    flagged = event.text("X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE"
    all_day = start.is_date or (flagged and start.wall.time() == time())
    if all_day:
        nominal, exact = max(1, -(-(nominal + exact) // 86400)) * 86400, 0
    faults: list[str] = []
    alarms = alarms_of(event, faults)
    flaws += (Flaw(fault, seconds(start.wall), seconds(start.wall)) for fault in faults)
    return Entry(
        start=start.wall,
        zone="" if all_day else start.zone,
        all_day=all_day,
        nominal=nominal,
        exact=exact,
        title=event.text("SUMMARY") or (master.title if master else UNTITLED),
        location=event.text("LOCATION"),
        busy=_is_busy(event, all_day),
        cancelled=cancelled,
        alarms=alarms,
        declined_by=_declined_by(event),
    )


def is_cancelled(event: Component) -> bool:
    return event.text("STATUS").upper() == "CANCELLED"


def unread_lines(event: Component) -> list[str]:
    return [source.text for source in event.all(UNREAD)]


def reach(event: Component) -> tuple[int, int]:
    """The epoch seconds between which it may happen, as far as a damaged event can tell."""
    lines = (one for one in event.lines if one.name in DATE_LINES)
    values = [value.partition("/")[0] for one in lines for value in one.value.split(",")]
    ends = [parts_of(one.value).get("UNTIL", "") for one in event.all("RRULE")]
    unread = (raw.upper() for raw in unread_lines(event))
    endless = any(raw.startswith(("RRULE", "RDATE")) for raw in unread) or any(
        "RANGE" in one.head.upper() for one in event.all("RECURRENCE-ID")
    )
    times, length = [], timedelta()
    for value in (*values, *ends):
        try:
            times.append(seconds(read_stamp(value, "date").wall))
        except ToolError:
            endless = endless or value in ends
    if not times:
        return ALL_TIME
    with suppress(ToolError):
        length = abs(read_duration(event.text("DURATION"), "DURATION"))
    margin = int(ANY_OFFSET.total_seconds())
    last = max(times) + int(length.total_seconds()) + 2 * margin
    return min(times) - margin, ALL_TIME[1] if endless else last


def attendee(source: Line) -> Attendee:
    scheme, _, address = source.value.strip().rpartition(":")
    return Attendee(
        source.params.get("CN", ""), address if scheme.lower() in ("mailto", "") else ""
    )


def attendees(event: Component) -> list[Attendee]:
    return [attendee(source) for source in event.all("ATTENDEE")]


def address_of(source: Line) -> str:
    """A person's email address. iCloud puts it in a parameter, beside an internal URL."""
    address = attendee(source).address
    return address if "@" in address else source.params.get("EMAIL", "")


def _declined_by(event: Component) -> tuple[str, ...]:
    lines = (one for one in event.all("ATTENDEE") if "DECLINED" in one.head.upper())
    found = {
        address_of(one) for one in lines if one.params.get("PARTSTAT", "").upper() == "DECLINED"
    }
    own = [ME] if event.text(OWN_ANSWER) == "DECLINED" else []
    return (*sorted(address.lower() for address in found if address), *own)


def _is_busy(event: Component, all_day: bool) -> bool:
    if (transparency := event.text("TRANSP").upper()) in ("OPAQUE", "TRANSPARENT"):
        return transparency == "OPAQUE"
    if status := event.text(BUSY_STATUS).upper():
        return status not in ("FREE", "WORKINGELSEWHERE")
    return not all_day


def _start(event: Component, zones: Zones, cancelled: bool) -> Stamp:
    source = event.first("DTSTART") or event.first("RECURRENCE-ID")
    if source is None and cancelled:  # A cancellation need not say when (RFC 5546, 3.2.5).
        return Stamp(EPOCH)
    if source is None:
        raise ToolError("It has no start (DTSTART).")
    if len({line.value for line in event.all("DTSTART")}) > 1:
        raise ToolError("It has more than one start (DTSTART).")
    return zones.read(source)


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
