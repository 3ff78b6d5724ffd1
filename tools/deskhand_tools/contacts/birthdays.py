"""When contacts have their birthdays, and the card that answers whose is next."""

import calendar
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from deskhand_tools import when
from deskhand_tools.contacts import store
from deskhand_tools.contacts.contact import BIRTHDAY, Contact
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.text import matching
from deskhand_tools.text.phrasing import count

UPCOMING = 5
MAX_LISTED = 20
NO_YEAR = ("-", "0000", "1604")  # Apple writes 1604 for a year that is not known.
NO_PERIOD = frozenset(matching.words("coming next soon up upcoming"))
NONE_STORED = "Add one to a contact, or import contacts that have them."


@dataclass(frozen=True)
class Birthday:
    """`age` is what the contact turns on that day, if the year of birth is known."""

    contact: Contact
    day: date
    age: int | None


def between(ctx: Context, start: date, end: date) -> list[Birthday]:
    """The birthdays from `start` to before `end`, in order. 29 February may fall on the 28th."""
    return _between(store.list_all(ctx), start, end)


def answer(ctx: Context, contacts: list[Contact], phrase: str, is_named: bool) -> Card:
    """The next birthdays of those contacts, or theirs in the period that the phrase names."""
    today = ctx.now.date()
    coming = _between(contacts, today, today + timedelta(days=366))
    if not coming and is_named:
        return Card("No birthday is saved", tuple(it.item(False) for it in contacts[:MAX_LISTED]))
    if not coming:
        return Card("None of your contacts has a birthday saved", notes=(NONE_STORED,))
    if not is_named and (period := _period(ctx, phrase)):
        return _of_period(ctx, _between(contacts, *period), ctx.phrasing.span(*period), coming[0])
    first = {it.contact.id: it for it in reversed(coming)}
    coming = [it for it in coming if first[it.contact.id] is it]
    days = (coming[0].day - today).days
    wait = {0: "today", 1: "tomorrow"}.get(days, f"in {count(days, 'day')}")
    same_day = sum(it.day == coming[0].day for it in coming)
    listed = coming[: min(max(UPCOMING, same_day), MAX_LISTED)]
    return Card(
        f"The next birthday is {wait}", tuple(item(ctx, it) for it in listed), is_answer=True
    )


def _of_period(ctx: Context, found: list[Birthday], span: str, following: Birthday) -> Card:
    span = f"{'from' if ' to ' in span else 'on'} {span}"
    if not found:
        note = f"The next one is on {ctx.phrasing.day(following.day)}."
        return Card(f"No birthdays {span}", notes=(note,), is_answer=True)
    more = (f"These are the first {MAX_LISTED}.",) if len(found) > MAX_LISTED else ()
    items = tuple(item(ctx, birthday) for birthday in found[:MAX_LISTED])
    return Card(f"{count(len(found), 'birthday')} {span}", items, more, is_answer=True)


def _period(ctx: Context, phrase: str) -> tuple[date, date] | None:
    """The days that the phrase names. "Coming up" names none."""
    if not matching.keywords(phrase, NO_PERIOD):
        return None
    read = when.read(phrase, ctx.setting)
    start = read.start or ctx.now
    end = read.end or (start + read.length if read.length else None)
    first = start.date() if isinstance(start, datetime) else start
    if isinstance(end, datetime):
        end = (end - timedelta(seconds=1)).date() + timedelta(days=1)
    return first, max(end or first, first + timedelta(days=1))


def _between(contacts: Iterable[Contact], start: date, end: date) -> list[Birthday]:
    found = []
    for contact in contacts:
        if not (match := BIRTHDAY.fullmatch(contact.birthday)):
            continue
        born, month, day = match[1], int(match[2]), int(match[3])
        for year in range(start.year, end.year + 1):
            on = date(year, month, min(day, calendar.monthrange(year, month)[1]))
            age = None if born in NO_YEAR else year - int(born)
            if start <= on < end and (age is None or age > 0):
                found.append(Birthday(contact, on, age))
    return sorted(found, key=lambda birthday: birthday.day)


def item(ctx: Context, birthday: Birthday) -> Item:
    contact, verb = birthday.contact, "turned" if birthday.day < ctx.now.date() else "turns"
    age = f", {verb} {birthday.age}" if birthday.age else ""
    return Item(
        contact.name, ctx.phrasing.day(birthday.day) + age, "", contact.ref, contact.foreign
    )
