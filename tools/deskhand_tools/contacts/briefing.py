"""The contacts' part of a briefing."""

from dataclasses import replace
from datetime import date, timedelta

from deskhand_tools.contacts import birthdays
from deskhand_tools.core.briefing import MAX_ROWS, Part
from deskhand_tools.core.result import Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.text.phrasing import count

AHEAD = timedelta(days=7)  # Time enough to find a present.


def coming_birthdays(ctx: Context, day: date) -> Part:
    found = birthdays.between(ctx, day, day + AHEAD)
    on_the_day = sum(birthday.day == day for birthday in found)
    summary = count(on_the_day, "birthday")
    if not on_the_day:
        summary = f"{count(len(found), 'birthday')} coming up"
    items = tuple(_row(ctx, birthday) for birthday in found[:MAX_ROWS])
    return Part("Birthdays", summary, items, len(found) - len(items))


def _row(ctx: Context, birthday: birthdays.Birthday) -> Item:
    age = f"Turns {birthday.age}" if birthday.age else ""
    return replace(birthdays.item(ctx, birthday), time=ctx.phrasing.day(birthday.day), caption=age)


BRIEFERS = (coming_birthdays,)
