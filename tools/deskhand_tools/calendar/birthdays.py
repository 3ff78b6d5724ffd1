"""Contacts' birthdays as a read-only calendar. It is worked out, so it is never out of step."""

from dataclasses import replace
from datetime import UTC, date, datetime, time

from sqlalchemy import select

from deskhand_tools.calendar import cards, preferences
from deskhand_tools.calendar.queries.agenda import order
from deskhand_tools.calendar.recurrence.rule import DAY
from deskhand_tools.calendar.rows import Occurrence
from deskhand_tools.contacts import birthdays
from deskhand_tools.core.result import Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.contacts import ContactRow
from deskhand_tools.text import matching

NAME, COLOUR, CALENDAR_ID = "Birthdays", "#c026d3", 0


def exist(ctx: Context) -> bool:
    query = select(ContactRow.id).where(ContactRow.details["birthday"].as_string() != "")
    return ctx.db.scalar(query.limit(1)) is not None


def added_to(ctx: Context, events: list[Occurrence], first: date, after: date) -> list[Occurrence]:
    """The events with those days' birthdays, unless they are hidden. A ref is the contact's."""
    is_shown = preferences.of(ctx.preferences).show_birthdays
    found = birthdays.between(ctx, first, after) if is_shown else []
    return (
        sorted((*events, *(_occurrence(ctx, one) for one in found)), key=order) if found else events
    )


def rows(ctx: Context, first: date, after: date, name: str = "") -> tuple[Item, ...]:
    """Those days' birthdays for a list of events. With no ref, "it" is never one of them."""
    found = added_to(ctx, [], first, after) if exist(ctx) else []
    if name:
        found = matching.best(name, ((one, one.title) for one in found))
    items = (cards.item(ctx, one) for one in found[: cards.MAX_ITEMS])
    return tuple(replace(item, ref="", day="", time="", caption=item.day) for item in items)


def _occurrence(ctx: Context, birthday: birthdays.Birthday) -> Occurrence:
    contact, day = birthday.contact, birthday.day
    begins, ends = (datetime.combine(one, time(), ctx.zone) for one in (day, day + DAY))
    return Occurrence(
        ref=contact.ref,
        title=f"{contact.name}'s birthday" + (f" ({birthday.age})" if birthday.age else ""),
        start=day,
        end=day + DAY,
        location="",
        repeats=True,
        calendar_id=CALENDAR_ID,
        calendar=NAME,
        colour=COLOUR,
        read_only=True,
        foreign=contact.foreign,
        busy=False,
        begins=begins.astimezone(UTC),
        ends=ends.astimezone(UTC),
    )
