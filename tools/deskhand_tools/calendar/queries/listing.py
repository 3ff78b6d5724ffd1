"""Answering "what is on?" and "when is it?"."""

from dataclasses import replace

from deskhand_tools.calendar import cards, rows
from deskhand_tools.calendar.queries import agenda, caveats, finding, periods
from deskhand_tools.calendar.queries.agenda import GENERIC, Occurrence
from deskhand_tools.calendar.queries.periods import Period
from deskhand_tools.calendar.recurrence.plan import DUSK
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.text import matching
from deskhand_tools.text.phrasing import count

ANYTHING = GENERIC | {"agenda", "anything", "everything", "plans"}


def answer(ctx: Context, when: str, query: str) -> Card:
    if rows.REF.fullmatch(query):
        one = finding.find_one(ctx, query, when)
        return caveats.added_to(ctx, _single(ctx, "Event", one), one.begins, one.ends)
    name, period = finding.split(ctx, query, when)
    if matching.keywords(name, ANYTHING):
        start, end = (period.start, period.end) if period else (ctx.now, DUSK)
        return caveats.added_to(ctx, _matching(ctx, name.strip(), period), start, end)
    if period:
        return caveats.added_to(ctx, _period(ctx, period), period.start, period.end)
    return caveats.added_to(ctx, _ahead(ctx, name), ctx.now)


def _ahead(ctx: Context, name: str) -> Card:
    pointed = finding.recent(ctx) if matching.words(name) in (["it"], ["that"]) else None
    if pointed:
        return _single(ctx, "Event", pointed)
    if "next" in matching.words(name) and (found := finding.candidates(ctx, "next", None)):
        return _single(ctx, "Next event", found[0])
    card = _period(ctx, periods.coming(ctx))
    if not card.items and (later := finding.next_ones(ctx)):
        return _single(ctx, "Nothing in the coming week. Next event", later[0])
    return card


def _period(ctx: Context, period: Period) -> Card:
    found, during = period.occurrences(ctx), period.during(ctx)
    if not found:
        return Card(f"No events {during}")
    return _listed(ctx, f"{count(len(found), 'event')} {during}", found)


def _matching(ctx: Context, name: str, period: Period | None) -> Card:
    found = finding.in_period(ctx, name, period, notes=True) if period else []
    headline = ""
    if not found:
        found = agenda.look_up(ctx, name)
        found = [one for one in found if not agenda.is_over(ctx, one)] or found
        if found and period:
            headline = f"None {period.during(ctx)}. Other matches"
    if not found:
        return Card(f"No event matches {cards.brief(name)!r}")
    if len(found) == 1:
        past = agenda.is_over(ctx, found[0])
        return _single(ctx, headline or ("Past event" if past else "Event"), found[0])
    return _listed(ctx, headline or count(len(found), "matching event"), found)


def _single(ctx: Context, headline: str, one: Occurrence) -> Card:
    others = agenda.between(ctx, one.begins, one.ends, hidden=True)
    clashes = cards.clashes(one, (other for other in others if other.ref != one.ref))
    mark = "clashes with another event" if clashes else ""
    return Card(headline, (cards.full_item(ctx, agenda.details(ctx, one.ref), mark, body=True),))


def _listed(ctx: Context, headline: str, found: list[Occurrence]) -> Card:
    clashes = agenda.clashing(found)
    items = tuple(_item(ctx, one, clashes.get(one.ref)) for one in found[: cards.MAX_ITEMS])
    return Card(headline, items, cards.more(len(found), "Name a shorter period to see them."))


def _item(ctx: Context, one: Occurrence, clash: Occurrence | None) -> Item:
    if clash is None:
        return cards.item(ctx, one)
    item = cards.item(ctx, one, f"clashes with {cards.brief(clash.title)}")
    return replace(item, untrusted=one.foreign or clash.foreign)
