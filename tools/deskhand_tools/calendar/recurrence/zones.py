"""The zone of an event, from the key that its plan holds.

A key is a name in the zone database or, for a zone that only its file defines, JSON: the TZID and
the observances of its VTIMEZONE.
"""

import json
import struct
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from io import BytesIO
from zoneinfo import ZoneInfo

from deskhand_tools.calendar.recurrence import rule

EPOCH = datetime(1970, 1, 1)
UTC_EPOCH = EPOCH.replace(tzinfo=UTC)
NO_OFFSET = timedelta()
LAST_CHANGE = datetime(2200, 1, 1)

# The first onset, the offsets before and after it, a rule, its last onset, and further onsets.
Observance = tuple[str, int, int, str, str, list[str]]


def custom_key(name: str, observances: list[Observance]) -> str:
    return json.dumps([name, observances], separators=(",", ":"))


@lru_cache(maxsize=1024)
def zone_of(key: str) -> ZoneInfo:
    if not key.startswith("["):
        return ZoneInfo(key)
    name, observances = json.loads(key)
    changes = sorted(change for observance in observances for change in _changes(*observance))
    first_offset = min(observances)[1]
    return ZoneInfo.from_file(BytesIO(_tzif(first_offset, changes)), key=name)


def instant(wall: datetime, zone: ZoneInfo) -> datetime:
    """A wall time in UTC. A skipped or doubled one has the offset from before the change."""
    # Several times quicker than `replace` and `astimezone`, and an agenda calls it most.
    return UTC_EPOCH + (wall - EPOCH - (zone.utcoffset(wall) or NO_OFFSET))


def wall_of(moment: datetime, zone: ZoneInfo) -> datetime:
    return EPOCH + (moment - UTC_EPOCH) + (moment.astimezone(zone).utcoffset() or NO_OFFSET)


def seconds(wall: datetime) -> int:
    return int((wall - EPOCH).total_seconds())


def _changes(
    first: str, before: int, after: int, pattern: str, last: str, more: list[str]
) -> list[tuple[int, int]]:
    start = datetime.fromisoformat(first)
    onsets = {start, *map(datetime.fromisoformat, more)}
    if pattern:
        end = min(datetime.fromisoformat(last), LAST_CHANGE) if last else LAST_CHANGE
        # Outlook starts its rules in 1601; no clocks changed for the summer before 1900.
        onsets.update(rule.parse(pattern).times(start, max(start, datetime(1900, 1, 1)), end))
    return [(seconds(onset) - before, after) for onset in onsets]


def _tzif(first_offset: int, changes: list[tuple[int, int]]) -> bytes:
    """The zone as a version 2 file of RFC 8536, so that `ZoneInfo` does the arithmetic."""
    offsets = list(dict.fromkeys([first_offset, *(offset for _, offset in changes)]))

    def header(*counts: int) -> bytes:
        return b"TZif2" + bytes(15) + struct.pack(">6l", 0, 0, 0, *counts)

    times = b"".join(struct.pack(">q", at) for at, _ in changes)
    kinds = bytes(offsets.index(offset) for _, offset in changes)
    table = b"".join(struct.pack(">lbb", offset, 0, 0) for offset in offsets)
    body = times + kinds + table + b"\0"
    return header(0, 0, 0) + header(len(changes), len(offsets), 1) + body + b"\n\n"
