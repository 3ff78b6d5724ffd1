"""The contacts' part of a briefing."""

from datetime import date, timedelta

from deskhand_tools.contacts import birthdays
from deskhand_tools.core.briefing import MAX_ROWS, Part
from deskhand_tools.core.workspace import Context
from deskhand_tools.text.phrasing import count

AHEAD = timedelta(days=7)  # Time enough to find a present.


def coming_birthdays(ctx: Context, day: date) -> Part:
    found = birthdays.between(ctx, day, day + AHEAD)
    on_the_day = sum(birthday.day == day for birthday in found)
    summary = count(on_the_day, "birthday")
    if not on_the_day:
        summary = f"{count(len(found), 'birthday')} coming up"
    items = tuple(birthdays.item(ctx, birthday) for birthday in found[:MAX_ROWS])
    return Part("Birthdays", summary, items, len(found) - len(items))


BRIEFERS = (coming_birthdays,)
