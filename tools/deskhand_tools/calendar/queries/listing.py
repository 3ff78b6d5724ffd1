"""Answering "what is on?" and "when is it?". Each headline gives what can be worked out."""

import re
from dataclasses import replace
from datetime import timedelta
from itertools import islice

from deskhand_tools.calendar import birthdays, cards, rows
from deskhand_tools.calendar.queries import agenda, answers, caveats, finding, periods
from deskhand_tools.calendar.queries.agenda import GENERIC, Occurrence
from deskhand_tools.calendar.queries.periods import Period
from deskhand_tools.calendar.recurrence.plan import DAWN, DUSK
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.text import distances, matching
from deskhand_tools.text.phrasing import count

ANYTHING = GENERIC | {"agenda", "anything", "everything", "plans"}
LAST = re.compile(r"(?i)^(?:my |the |our )?(?:last|latest|previous|most recent)(?: time)?\b")
BIRTHDAY = re.compile(r"(?i)\b(?:birthday|b-?day)s?\b")
YEAR_DAYS = 365
FAR_DAYS = 7  # From here on, a weekday does not tell how far away a day is.


def answer(ctx: Context, when: str, query: str, last: bool = False) -> Card:
    """With `last`, only the latest match that is over, or the last one of the period."""
    return replace(_answer(ctx, when, query, last), is_answer=True)


def _answer(ctx: Context, when: str, query: str, last: bool) -> Card:
    if rows.REF.fullmatch(query):
        one = finding.find_one(ctx, query, when)
        if last and not when and not agenda.is_over(ctx, one):
            return _last(ctx, one.title, None)
        return caveats.added_to(ctx, _dated(ctx, one), one.begins, one.ends)
    if LAST.fullmatch(when):
        when, last = "", True
    name, period = finding.split(ctx, query, when)
    if LAST.match(name) and not finding.is_title(ctx, name):
        name, last = LAST.sub("", name), True
    if last and "last" not in matching.words(when):  # In "last week", it belongs to the period.
        return _last(ctx, name.strip(), period)
    if matching.keywords(name, ANYTHING):
        start, end = (period.start, period.end) if period else (ctx.now, DUSK)
        return caveats.added_to(ctx, _matching(ctx, name.strip(), period), start, end)
    if period:
        return caveats.added_to(ctx, _period(ctx, period), period.start, period.end)
    return caveats.added_to(ctx, _ahead(ctx, name), ctx.now)


def _ahead(ctx: Context, name: str) -> Card:
    pointed = finding.recent(ctx) if matching.words(name) in (["it"], ["that"]) else None
    if pointed:
        return _dated(ctx, pointed)
    if "next" in matching.words(name) and (found := finding.candidates(ctx, "next", None)):
        return _single(ctx, f"Next event {_distance(ctx, found[0])}", found[0])
    card = _period(ctx, periods.coming(ctx))
    if not any(item.ref for item in card.items) and (later := finding.next_ones(ctx)):
        headline = f"Nothing in the coming week. Next event {_distance(ctx, later[0])}"
        return _single(ctx, headline, later[0])
    return card


def _period(ctx: Context, period: Period) -> Card:
    found, during = period.occurrences(ctx), period.during(ctx)
    first, *others = period.days()
    if not others and abs((first - ctx.now.date()).days) >= FAR_DAYS:
        during += f" ({distances.from_now(first, ctx.now)})"
    born = _birthdays(ctx, period)
    also = f", and {count(len(born), 'birthday')}" if born else ""
    if not found:
        return Card(f"No events {during}{also.replace('and', 'but', 1)}", born)
    headline = f"{count(len(found), 'event')} {during}{_booked(found, period)}{also}"
    card = _listed(ctx, headline, found)
    return replace(card, items=(*card.items, *(replace(it, section=birthdays.NAME) for it in born)))


def _birthdays(ctx: Context, period: Period | None, name: str = "") -> tuple[Item, ...]:
    """Those of the period's first year, or else of the coming one."""
    days = list(islice(period.days(), YEAR_DAYS)) if period else []
    first = days[0] if days else ctx.now.date()
    return birthdays.rows(ctx, first, first + timedelta(days=len(days) or YEAR_DAYS), name)


def _matching(ctx: Context, name: str, period: Period | None) -> Card:
    found = finding.in_period(ctx, name, period, notes=True) if period else []
    if period and len(found) > 1:
        return _listed(ctx, count(len(found), "matching event") + _booked(found, period), found)
    if found:
        return _dated(ctx, found[0])
    found = agenda.look_up(ctx, name)
    found = [one for one in found if not agenda.is_over(ctx, one)] or found
    if not found and BIRTHDAY.search(name):
        whose = BIRTHDAY.sub("", name).strip()
        if born := _birthdays(ctx, period, whose if matching.keywords(whose, ANYTHING) else ""):
            return Card(count(len(born), "birthday"), born)
    if not found:
        return Card(f"No event matches {cards.brief(name)!r}")
    if period:
        headline = f"None {period.during(ctx)}. Other matches"
        return _listed(ctx, headline, found) if found[1:] else _single(ctx, headline, found[0])
    is_past = agenda.is_over(ctx, found[0])
    nearest = f"the {'last' if is_past else 'next'} {_distance(ctx, found[0])}"
    headline = f"{count(len(found), 'matching event')}, {nearest}"
    card = _listed(ctx, headline, found) if found[1:] else _dated(ctx, found[0])
    if not is_past and (before := answers.last_time(ctx, name)):
        note = f"The last one was {_distance(ctx, before)}, on {ctx.phrasing.day(before.start)}."
        return replace(card, notes=(*card.notes, note))
    return card


def _last(ctx: Context, name: str, period: Period | None) -> Card:
    if period:
        found = [one for one in finding.in_period(ctx, name, period) if not one.declined]
        found = [one for one in found if not one.all_day] or found
        card = Card(f"No such event {period.during(ctx)}")
        if found:
            card = _single(ctx, f"The last one {period.during(ctx)}", found[-1])
        return caveats.added_to(ctx, card, period.start, period.end)
    if one := answers.last_time(ctx, name):
        card = _single(ctx, f"The last time was {_distance(ctx, one)}", one)
    elif coming := agenda.search(ctx, name) if matching.keywords(name, ANYTHING) else []:
        card = _single(ctx, f"None so far. The first is {_distance(ctx, coming[0])}", coming[0])
    else:
        card = Card(f"No earlier event matches {cards.brief(name)!r}" if name else "No past events")
    return caveats.added_to(ctx, card, one.begins if one else DAWN, ctx.now)


def _booked(found: list[Occurrence], period: Period) -> str:
    total = answers.booked(found, period)
    return f", {distances.hours(total)} booked" if total else ""


def _distance(ctx: Context, one: Occurrence) -> str:
    is_running = one.begins < ctx.now < one.ends
    if is_running:
        return "today" if one.all_day else "on now"
    return distances.from_now(one.start, ctx.now)


def _dated(ctx: Context, one: Occurrence) -> Card:
    subject = "Past event," if agenda.is_over(ctx, one) else "Event"
    return _single(ctx, f"{subject} {_distance(ctx, one)}", one)


def _single(ctx: Context, headline: str, one: Occurrence) -> Card:
    others = agenda.between(ctx, one.begins, one.ends, hidden=True)
    clashes = cards.clashes(one, (other for other in others if other.ref != one.ref))
    mark = "clashes with another event" if clashes else ""
    item = cards.full_item(ctx, agenda.details(ctx, one.ref), body=True)
    return Card(headline, (cards.warned(item, mark),))


def _listed(ctx: Context, headline: str, found: list[Occurrence]) -> Card:
    more = cards.more(len(found), "Name a shorter period to see them.")
    return Card(headline, cards.listed(ctx, found), more)
