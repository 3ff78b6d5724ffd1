"""The alarms, timers and reminders that some words may mean, for the assistant."""

from deskhand_tools.alarms import finding, rows, store
from deskhand_tools.core.finder import Finder, Match
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context


def _search(ctx: Context, words: str) -> list[Match]:
    if rows.REF.fullmatch(words):
        found = [store.get(ctx, words)]
    else:
        pool = store.list_all(ctx)
        found = finding.matches(ctx, pool, finding.describe(ctx, pool, words))
    return [
        Match(one.item(ctx, with_kind=True), one.time, one.time, bool(one.repeat)) for one in found
    ]


FINDERS = (Finder(Kind.ALARM, _search),)
