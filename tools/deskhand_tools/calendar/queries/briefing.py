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
    total, clashing = answers.booked(found, period), len(agenda.clashing(found))
    asides = (distances.hours(total) if total else "", f"{clashing} clash" if clashing else "")
    aside = ", ".join(filter(None, asides))
    summary = count(len(found), "event") + (f" ({aside})" if aside else "")
    notes = caveats.added_to(ctx, Card(""), period.start, period.end).notes
    items = cards.listed(ctx, found)
    return Part("Events", summary, items, len(found) - len(items), notes)


BRIEFERS = (events,)
