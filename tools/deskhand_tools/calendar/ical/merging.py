"""Joining two versions of an item, in whichever order they arrive (RFC 5546, 2.1.5)."""

from datetime import datetime

from deskhand_tools.calendar.fields import like
from deskhand_tools.calendar.ical import component, date_times, entries, to_index
from deskhand_tools.calendar.ical.component import Component
from deskhand_tools.calendar.ical.date_times import Zones
from deskhand_tools.calendar.ical.to_index import Parsed, revision
from deskhand_tools.calendar.recurrence.plan import Plan
from deskhand_tools.calendar.recurrence.zones import zone_of

CANCELLING_LINES = ("STATUS", "SEQUENCE", "DTSTAMP", "LAST-MODIFIED")


def merge(stored: Component, new: Component, is_message: bool) -> Component:
    """The later master, with the latest of each override that it has not made obsolete.

    Args:
        is_message: `new` is an invitation or update, which need not repeat earlier exceptions.
    """
    zones = list((Zones(stored).defined | Zones(new).defined).values())
    ours, theirs = _master(stored), _master(new)
    new_leads = theirs is not None and (ours is None or revision(theirs) >= revision(ours))
    master = _completed(theirs, ours) if new_leads else _completed(ours, theirs)
    old, fresh = (_under(master, side, zones) for side in (stored, new))
    leading = fresh if new_leads else old
    overrides = dict(leading.overrides) if leading else {}
    if other := old if new_leads else fresh:
        for slot, event in other.overrides.items():
            if rival := overrides.get(slot):
                later = revision(event) > revision(rival)
                stands = later or (not new_leads and revision(event) == revision(rival))
            else:
                stands = master is None or _stands(event, slot, master, other.plan, is_message)
            if stands:
                overrides[slot] = event
    unread = {
        slot or event.text("RECURRENCE-ID"): event
        for side in filter(None, (None if new_leads else old, fresh))
        for slot, event in side.unread
    }
    events = [*([master] if master else []), *overrides.values(), *unread.values()]
    merged = component.wrap([*zones, *events])
    if master and leading:
        _list_added(master, leading.plan, sorted(overrides.keys() - leading.overrides.keys()))
    return merged


def _master(calendar: Component) -> Component | None:
    masters = [one for one in calendar.named("VEVENT") if not one.first("RECURRENCE-ID")]
    return max(reversed(masters), key=revision, default=None)


def _completed(later: Component | None, earlier: Component | None) -> Component | None:
    """A copy of the later master. A cancellation without a time keeps the earlier details."""
    if not (later and earlier and entries.is_cancelled(later)) or later.first("DTSTART"):
        return later.copy() if later else None
    whole = earlier.copy()
    whole.drop(*CANCELLING_LINES)
    whole.lines += [one for one in later.lines if one.name in CANCELLING_LINES]
    return whole


def _under(master: Component | None, side: Component, zones: list[Component]) -> Parsed | None:
    """One side's overrides, by the slots that they have in the master that stays."""
    events = [one for one in side.named("VEVENT") if one.first("RECURRENCE-ID")]
    events += [master] if master else []
    return to_index.read(component.wrap([*zones, *events])) if events else None


def _stands(
    event: Component, slot: datetime, master: Component, plan: Plan, is_message: bool
) -> bool:
    """Whether an override outlasts a master that came without it."""
    (sequence, stamp, _), (reached, written, _) = revision(event), revision(master)
    if not plan.has_slot(slot):
        return (is_message and sequence > reached) or (sequence >= reached and stamp >= written)
    if sequence == reached:
        return is_message or stamp >= written
    return sequence > reached or (is_message and stamp > written > "")


def _list_added(master: Component, plan: Plan, slots: list[datetime]) -> None:
    """Add an RDATE for each override without a slot, or other programs would not show it."""
    assert plan.master
    start = plan.master.start
    zone = zone_of(plan.master.zone) if plan.master.zone else None
    model = start.date() if plan.master.all_day else start.replace(tzinfo=zone)
    extra = (slot for slot in slots if not plan.has_slot(slot))
    master.lines += [date_times.write("RDATE", like(model, slot)) for slot in extra]
