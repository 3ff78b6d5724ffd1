"""The calendar's part of a briefing."""

from datetime import date

from deskhand_tools.calendar import cards
from deskhand_tools.calendar.queries import agenda, answers, caveats, periods
from deskhand_tools.core.briefing import Part
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context
from deskhand_tools.text import distances
from deskhand_tools.text.phrasing import count


def events(ctx: Context, day: date) -> Part:
    period = periods.of_day(ctx, day)
    found = [one for one in agenda.between(ctx, period.start, period.end) if period.holds(one)]
    found = [one for one in found if not one.declined]
    summary, title = count(len(found), "event"), "Events"
    if pairs := {frozenset((ref, other.ref)) for ref, other in agenda.clashing(found).items()}:
        summary += " with clashes" if len(pairs) > 1 else " with a clash"
    if total := answers.booked(found, period):
        title += f", {distances.hours(total)} booked"
    notes = caveats.added_to(ctx, Card(""), period.start, period.end).notes
    items = cards.listed(ctx, found)
    return Part(title, summary, items, len(found) - len(items), notes)


BRIEFERS = (events,)
