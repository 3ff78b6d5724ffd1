"""The reminders' part of a briefing."""

from dataclasses import replace
from datetime import date, timedelta

from deskhand_tools.alarms import finding, store
from deskhand_tools.alarms.alarm import AlarmKind
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.core.briefing import MAX_ROWS, Part
from deskhand_tools.core.workspace import Context
from deskhand_tools.text.phrasing import count


def reminders(ctx: Context, day: date) -> Part:
    """Those that will ring on the day, each at its first ring."""
    window = max(ctx.now, agenda.moment_of(ctx, day)), agenda.moment_of(ctx, day + timedelta(1))
    found = [
        replace(one, time=at, next=at)
        for one in store.list_all(ctx)
        if one.kind is AlarmKind.REMINDER and one.next
        for at in finding.rings_within(ctx, one, window)[:1]
    ]
    found.sort(key=lambda one: one.time.timestamp())
    items = tuple(one.item(ctx) for one in found[:MAX_ROWS])
    return Part("Reminders", count(len(found), "reminder"), items, len(found) - len(items))


BRIEFERS = (reminders,)
