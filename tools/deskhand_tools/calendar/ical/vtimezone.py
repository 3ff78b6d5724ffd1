"""Writing a zone of the zone database as a VTIMEZONE (RFC 5545, 3.6.5).

icalendar's own writer gives each onset on the new clock, and lists years in place of rules.
"""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from icalendar.prop import vUTCOffset

from deskhand_tools.calendar.ical.component import Component, line, text_line
from deskhand_tools.calendar.ical.date_times import digits
from deskhand_tools.calendar.recurrence.rule import DAY_NAMES

FIRST, LAST = datetime(1970, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)
STEP = timedelta(days=6)  # No zone has changed its clocks and changed them back sooner.
SHORTEST_RULE = 3
NONE = timedelta()


class Change(NamedTuple):
    """What the clocks do at an onset."""

    before: timedelta
    after: timedelta
    name: str
    is_summer: bool


@dataclass
class Run:
    """Onsets in consecutive years, on the old clock, and the rules that give them all."""

    change: Change
    onsets: list[datetime]
    rules: list[str]


def definition(tzid: str, zone: ZoneInfo) -> Component:
    start = FIRST.astimezone(zone)
    offset = start.utcoffset() or NONE
    opening = Change(offset, offset, start.tzname() or "", (start.dst() or NONE) > NONE)
    parts = [_observance(opening, FIRST.replace(tzinfo=None))]
    loose: dict[Change, list[datetime]] = {}
    for run in _runs(zone):
        if len(run.onsets) < SHORTEST_RULE:
            loose.setdefault(run.change, []).extend(run.onsets)
            continue
        first, last = run.onsets[0], run.onsets[-1]
        until = "" if last.year == LAST.year - 1 else f";UNTIL={digits(last - run.change.before)}Z"
        parts.append(_observance(run.change, first))
        parts[-1].put(line("RRULE", f"FREQ=YEARLY;BYMONTH={first.month};{run.rules[0]}{until}"))
    for change, onsets in loose.items():
        parts.append(_observance(change, onsets[0]))
        if len(onsets) > 1:  # With the first too, which some programs would otherwise pass over.
            parts[-1].lines += [line("RDATE", digits(onset)) for onset in onsets]
    parts.sort(key=lambda part: part.text("DTSTART"))
    return Component("VTIMEZONE", [text_line("TZID", tzid)], parts)


def _runs(zone: ZoneInfo) -> list[Run]:
    runs: list[Run] = []
    latest: dict[object, Run] = {}
    for onset, change in _changes(zone):
        key, rules = (change, onset.month, onset.time()), _rules(onset)
        run = latest.get(key)
        follows = run and run.onsets[-1].year == onset.year - 1
        if run and follows and (shared := [one for one in run.rules if one in rules]):
            run.rules = shared
            run.onsets.append(onset)
        else:
            latest[key] = Run(change, [onset], rules)
            runs.append(latest[key])
    return runs


def _rules(onset: datetime) -> list[str]:
    """The ways to name its day within its month, the most widely read first."""
    day, size = onset.day, monthrange(onset.year, onset.month)[1]
    weekday = DAY_NAMES[onset.weekday()]
    rules = [f"BYDAY=-1{weekday}"] if size - day < 7 else []
    rules += [f"BYDAY={(day + 6) // 7}{weekday}", f"BYMONTHDAY={day}"]
    weeks = (range(first, first + 7) for first in range(max(1, day - 6), min(day, size - 6) + 1))
    return rules + [f"BYDAY={weekday};BYMONTHDAY={','.join(map(str, week))}" for week in weeks]


def _changes(zone: ZoneInfo) -> Iterator[tuple[datetime, Change]]:
    low, old = FIRST, FIRST.astimezone(zone)
    while low < LAST:
        high = min(low + STEP, LAST)
        before = old.utcoffset() or NONE
        if high.astimezone(zone).utcoffset() != before:
            while (gap := int((high - low).total_seconds())) > 1:
                middle = low + timedelta(seconds=gap // 2)
                unchanged = middle.astimezone(zone).utcoffset() == before
                low, high = (middle, high) if unchanged else (low, middle)
            new = high.astimezone(zone)
            after = new.utcoffset() or NONE
            # Ireland counts its winter as a negative summer time.
            is_summer = (new.dst() or NONE) > NONE or (old.dst() or NONE) < NONE
            change = Change(before, after, new.tzname() or "", is_summer)
            yield (high + before).replace(tzinfo=None), change
            old = new
        low = high


def _observance(change: Change, onset: datetime) -> Component:
    lines = [
        line("DTSTART", digits(onset)),
        line("TZOFFSETFROM", vUTCOffset(change.before).to_ical()),
        line("TZOFFSETTO", vUTCOffset(change.after).to_ical()),
        text_line("TZNAME", change.name),
    ]
    return Component("DAYLIGHT" if change.is_summer else "STANDARD", lines)
