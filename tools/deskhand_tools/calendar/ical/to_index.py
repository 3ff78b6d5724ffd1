"""Deriving an item's plan and index from its iCalendar text.

A bad line or exception costs only itself, and is noted in the plan as a flaw. An item of which
nothing can be placed in time raises `ToolError`.
"""

import json
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from deskhand_tools.calendar.ical import entries
from deskhand_tools.calendar.ical.component import Component, Line
from deskhand_tools.calendar.ical.date_times import Stamp, Zones
from deskhand_tools.calendar.queries import searching
from deskhand_tools.calendar.recurrence import parse_rules
from deskhand_tools.calendar.recurrence.plan import ANY_OFFSET, LATEST, SECOND, Entry, Flaw, Plan
from deskhand_tools.calendar.recurrence.zones import seconds
from deskhand_tools.calendar.rows import BRIEF_SECONDS, extras_key
from deskhand_tools.errors import ToolError

ONWARD = "THISANDFUTURE"


@dataclass(frozen=True)
class Parsed:
    """An item's components beside their plan.

    Attributes:
        unread: The overrides that cannot be read, each after its slot if that is known.
    """

    plan: Plan
    master: Component | None
    overrides: dict[datetime, Component]
    unread: list[tuple[datetime | None, Component]] = field(default_factory=list)


def read(calendar: Component, zones: Zones | None = None) -> Parsed:
    zones = zones or Zones(calendar)
    events = sorted(calendar.named("VEVENT"), key=revision)
    if not events:
        raise ToolError("It holds no event.")
    master = next((one for one in reversed(events) if not one.first("RECURRENCE-ID")), None)
    flaws: list[Flaw] = []
    plan = Plan(None)
    if master:
        plan = parse_rules.read(master, entries.read(master, zones, flaws), zones, flaws)
    overrides, read_entries = {}, dict(plan.overrides)
    unread: list[tuple[datetime | None, Component]] = []
    reason = ""
    for event in events:
        if source := event.first("RECURRENCE-ID"):
            slot = None
            try:
                slot = parse_rules.slots(plan, zones.read(source))[0]
                read_entries[slot] = _override(event, source, plan.master, zones, flaws)
                overrides[slot] = event
            except ToolError as error:
                reason = str(error)
                unread.append((slot, event))
                said = f"A changed occurrence cannot be read. {reason}"
                flaws.append(Flaw(said, *entries.reach(event)))
    if not (master or overrides):
        raise ToolError(reason)
    plan = replace(plan, overrides=read_entries, flaws=tuple(flaws))
    return Parsed(_with_ranges(plan, overrides), master, overrides, unread)


def revision(event: Component) -> tuple[int, str, str]:
    """A key that is greater for a later version of the same entry (RFC 5546, 2.1.5).

    LAST-MODIFIED goes before DTSTAMP, which an export sets to the time of the export.
    """
    sequence, stamp = event.text("SEQUENCE"), event.text("DTSTAMP")
    number = int(sequence[:9]) if sequence.isdecimal() else 0
    return number, event.text("LAST-MODIFIED") or stamp, stamp


def columns(parsed: Parsed) -> dict[str, Any]:
    """The derived columns of the item's row."""
    plan = parsed.plan
    first, last = _bounds(plan)
    events = [(None, parsed.master)] if parsed.master else []
    extras = {
        extras_key(slot): (event.text("DESCRIPTION"), entries.attendees(event))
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


def _override(
    event: Component, source: Line, master: Entry | None, zones: Zones, flaws: list[Flaw]
) -> Entry:
    entry, extent = entries.read(event, zones, flaws, master), _extent(source)
    if extent and extent != ONWARD:
        said = f"A change to a range ({extent[:20]}) is applied to one occurrence only."
        flaws.append(Flaw(said, *entries.ALL_TIME))
    if extent == ONWARD and master and master.zone and entry.zone:
        # The later occurrences keep their distance from their slots on the series' own clock.
        start = Stamp(entry.start, entry.zone).on_clock(master.zone)
        return entry._replace(start=start, zone=master.zone)
    return entry


def _extent(source: Line) -> str:
    return source.params.get("RANGE", "").upper()


def _with_ranges(plan: Plan, overrides: dict[datetime, Component]) -> Plan:
    """The plan with its ranges. A cancelled one also cancels older overrides inside it."""
    ranges = sorted(
        slot
        for slot, event in overrides.items()
        if _extent(event.all("RECURRENCE-ID")[0]) == ONWARD
    )
    found = dict(plan.overrides)
    for first in (slot for slot in ranges if plan.overrides[slot].cancelled):
        for slot, entry in plan.overrides.items():
            own = overrides.get(slot, overrides[first])
            if slot > first and revision(own) <= revision(overrides[first]):
                found[slot] = entry._replace(cancelled=True)
    return replace(plan, overrides=found, ranges=tuple(ranges) if plan.master else ())


def _latest(plan: Plan, slot: datetime) -> tuple[Entry, datetime]:
    """As `Plan.filling`, but the end of an endless rule is not shifted out of the calendar."""
    return (plan.recurring()[-1], slot) if slot >= LATEST else plan.filling(slot)


def _bounds(plan: Plan) -> tuple[int, int]:
    starts = [(entry, entry.start) for entry in plan.entries()]
    if plan.master:
        ends = [repeat.until for repeat in plan.rules]
        lasts = (*plan.added, *ends, *(slot - SECOND for slot in plan.ranges))
        starts += [_latest(plan, slot) for slot in lasts] + [(plan.master, at) for at in ends]
    times = [edge for flaw in plan.flaws for edge in (flaw.first, flaw.last)]
    for entry, wall in starts:
        start = seconds(wall)
        origins = {
            "start": start,
            "end": start + entry.nominal + entry.exact,
            "epoch": 0,
            "wall": 0,
        }
        times += [
            start,
            origins["end"],
            *(origins[one.after] + one.seconds for one in entry.alarms),
        ]
    margin = int(ANY_OFFSET.total_seconds())
    return min(times) - margin, max(times) + margin
