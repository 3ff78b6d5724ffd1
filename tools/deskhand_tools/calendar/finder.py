"""The events that some words may mean, for the assistant."""

from deskhand_tools.calendar import cards, rows
from deskhand_tools.calendar.queries import agenda, finding
from deskhand_tools.core.finder import Finder, Match
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context


def _search(ctx: Context, words: str) -> list[Match]:
    if rows.REF.fullmatch(words):
        found = [agenda.get(ctx, words)]
    else:
        found = finding.candidates(ctx, *finding.split(ctx, words))
    return [Match(cards.item(ctx, one), one.start, one.end, one.repeats) for one in found]


FINDERS = (Finder(Kind.EVENT, _search),)
