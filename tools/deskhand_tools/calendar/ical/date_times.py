"""Reading and writing the dates, times and zones of iCalendar lines."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from icalendar.prop import vDuration, vUTCOffset
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from deskhand_tools.calendar.ical.component import UNREAD, Component, Line, line
from deskhand_tools.calendar.recurrence import rule
from deskhand_tools.calendar.recurrence.plan import EARLIEST, LATEST
from deskhand_tools.calendar.recurrence.zones import (
    Observance,
    custom_key,
    instant,
    wall_of,
    zone_of,
)
from deskhand_tools.errors import ToolError

STAMP = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:T(\d\d):?(\d\d)(?::?(\d\d)(?:\.\d+)?)?(Z)?)?")
OFFSET_NAME = re.compile(r"(?:utc|gmt) ?([+-])(\d\d?):?([0-5]\d)?")
MAX_LENGTH = timedelta(days=200 * 366)
MAX_OBSERVANCES = 250


class Stamp(NamedTuple):
    """A date or time as written. `zone` is a key for `zone_of`, or empty if it has none."""

    wall: datetime
    zone: str = ""
    is_date: bool = False

    def on_clock(self, zone: str) -> datetime:
        if not (zone and self.zone) or zone == self.zone:
            return self.wall
        return wall_of(instant(self.wall, zone_of(self.zone)), zone_of(zone))


class Zones:
    """Resolves the TZIDs of one calendar object. Nothing carries over to another's."""

    def __init__(self, calendar: Component) -> None:
        self.defined = {zone.text("TZID"): zone for zone in calendar.named("VTIMEZONE")}
        self._keys: dict[str, str] = {}

    def key(self, tzid: str) -> str:
        if tzid not in self._keys:
            self._keys[tzid] = self._resolve(tzid)
        return self._keys[tzid]

    def read(self, source: Line, value: str | None = None) -> Stamp:
        stamp = read_stamp(source.value if value is None else value, source.name)
        tzid = source.params.get("TZID", "").strip()
        return (
            stamp if stamp.zone or stamp.is_date or not tzid else Stamp(stamp.wall, self.key(tzid))
        )

    def _resolve(self, tzid: str) -> str:
        named = database_name(tzid)
        # "EST" is a fixed offset in the database, but a file may define it with summer time.
        if named and ("/" in named or tzid not in self.defined):
            return named
        if tzid in self.defined:
            return _custom(tzid, self.defined[tzid])
        if guessed := _guess(tzid):
            return guessed
        raise ToolError(f"Its time zone {tzid[:60]!r} is unknown, and the file does not define it.")


def read_stamp(value: str, name: str, clamp: bool = False) -> Stamp:
    found = STAMP.fullmatch(value.strip().upper())
    try:
        if found is None:
            raise ValueError(value)
        year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
        wall = datetime(year, month, day, hour % 24, minute, min(second, 59))
        if hour > 24 or second > 60 or (hour == 24 and (minute or second)):
            raise ValueError(value)
    except ValueError:
        raise ToolError(f"Its {name} {value[:40]!r} is not a date or time.") from None
    if not clamp and not EARLIEST <= wall < LATEST:
        raise ToolError(f"Its {name} is outside the years {EARLIEST.year} to {LATEST.year - 1}.")
    wall = min(max(wall, EARLIEST), LATEST) + timedelta(days=hour // 24)
    return Stamp(wall, "UTC" if found[7] else "", found[4] is None)


def read_duration(value: str, name: str) -> timedelta:
    try:
        length: timedelta = vDuration.from_ical(value.strip().upper())  # type: ignore[no-untyped-call]
        if abs(length) > MAX_LENGTH:
            raise ValueError(value)
    except (ValueError, OverflowError):
        raise ToolError(f"Its {name} {value[:40]!r} is not a usable length of time.") from None
    return length


def write(name: str, moment: date) -> Line:
    """The line for a date, which is all-day, or for a time, which floats if it is naive."""
    if not isinstance(moment, datetime):
        return line(name, digits(moment), VALUE="DATE")
    if moment.tzinfo is None:
        return line(name, digits(moment))
    key = moment.tzinfo.key if isinstance(moment.tzinfo, ZoneInfo) else None
    first_offset = moment.replace(fold=0).utcoffset()
    # A TZID cannot name the second of two doubled times.
    if key in (None, "UTC") or moment.utcoffset() != first_offset:
        return line(name, digits(moment.astimezone(UTC)) + "Z")
    return line(name, digits(moment), TZID=str(key))


def digits(moment: date) -> str:
    day = f"{moment.year:04}{moment.month:02}{moment.day:02}"
    return f"{day}T{moment:%H%M%S}" if isinstance(moment, datetime) else day


@lru_cache(maxsize=1024)
def database_name(tzid: str) -> str:
    """The zone database's name for an IANA or Windows name, also behind a vendor's prefix."""
    parts = tzid.casefold().split("/")
    tails = ("/".join(parts[start:]) for start in range(max(0, len(parts) - 3), len(parts)))
    return next((_names()[tail] for tail in tails if tail in _names()), "")


@cache
def _names() -> dict[str, str]:
    known = available_timezones() - {"localtime", "Factory"}
    windows = {name.casefold(): key for name, key in WINDOWS_TO_OLSON.items() if key in known}
    return windows | {key.casefold(): key for key in known} | {"z": "UTC"}


def _guess(tzid: str) -> str:
    """The zone key for a name like "GMT+0530" or "(UTC+01:00) Amsterdam, Berlin", or empty."""
    if (found := OFFSET_NAME.fullmatch(tzid.casefold())) and int(found[2]) < 15:
        offset = int(f"{found[1]}1") * (int(found[2]) * 3600 + int(found[3] or 0) * 60)
        return custom_key(tzid, [("1900-01-01", offset, offset, "", "", [])])
    places = sorted(key for key in set(_names().values()) if "/" in key)
    cities = {key.rpartition("/")[2].replace("_", " ").casefold(): key for key in places}
    named = (part.strip() for part in re.split(r"[,/):]", tzid.casefold()))
    return next((cities[city] for city in named if city in cities), "")


def _custom(tzid: str, zone: Component) -> str:
    parts = zone.named("STANDARD") + zone.named("DAYLIGHT")
    try:
        if zone.fault or not 0 < len(parts) <= MAX_OBSERVANCES:
            raise ValueError(tzid)
        key = custom_key(tzid, [_observance(part) for part in parts])
        zone_of(key)
    except (ValueError, ToolError):
        raise ToolError(f"The definition of its time zone {tzid[:60]!r} cannot be read.") from None
    return key


def _offset(value: str) -> int:
    offset: timedelta = vUTCOffset.from_ical(value.replace(":", ""))  # type: ignore[no-untyped-call]
    return int(offset.total_seconds())


def _observance(part: Component) -> Observance:
    before, after = _offset(part.text("TZOFFSETFROM")), _offset(part.text("TZOFFSETTO"))
    start = read_stamp(part.text("DTSTART"), "DTSTART", clamp=True).wall
    pattern, last = part.text("RRULE"), ""
    parts = rule.parts_of(pattern)
    if any(one.value.upper().startswith(("RRULE", "RDATE")) for one in part.all(UNREAD)):
        raise ValueError(UNREAD)
    if pattern and parts.get("FREQ") != "YEARLY":
        raise ValueError(pattern)
    if "UNTIL" in parts:
        last = (read_stamp(parts["UNTIL"], "UNTIL", clamp=True).wall + rule.DAY).isoformat()
    elif "COUNT" in parts:
        last = date(min(start.year + int(parts["COUNT"]) - 1, 9999), 12, 31).isoformat()
    values = (value for dates in part.all("RDATE") for value in dates.value.split(","))
    more = [read_stamp(value, "RDATE").wall.isoformat() for value in values]
    return start.isoformat(), before, after, pattern, last, more
