"""Searching for free time: the user's alone, or that which other people have too."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from deskhand_tools import when as phrases
from deskhand_tools.accounts import store
from deskhand_tools.calendar import CALDAV
from deskhand_tools.calendar.identity import account_addresses
from deskhand_tools.calendar.queries import caveats, free, periods
from deskhand_tools.calendar.queries.periods import Period
from deskhand_tools.calendar.recurrence.rule import DAY
from deskhand_tools.core.result import Card, Result
from deskhand_tools.core.workspace import Context, Service, Workspace
from deskhand_tools.errors import ToolError

MAX_PEOPLE = 50
MAX_DAYS = 92
ONESELF = re.compile(r"(?i)(?:^|[,;&]|\sand\s)\s*(?:i|me|myself)(?=\s*(?:$|[,;&])|\sand\s)")
NO_SERVER = "No connected calendar server gives other people's times."


# The busy times of those who can be seen, and why a server could not be asked.
BusyTimes = tuple[dict[str, list[free.Gap]], list[str]]
Fetch = Callable[[Sequence[store.Account], Sequence[str], free.Gap], BusyTimes]


def _from_servers(workspace: Workspace) -> Fetch:
    from deskhand_tools.calendar.scheduling import busy_times  # Its libraries are slow to load.

    return partial(busy_times.fetch, workspace)


BUSY_TIMES: Service[Fetch] = Service(_from_servers)


def servers(ctx: Context) -> list[store.Account]:
    """The accounts whose server has said that it gives busy times."""
    return [one for one in store.list_all(ctx, CALDAV) if one.config.get("free_busy")]


def find(ctx: Context, when: str, length: str, people: str = "") -> Result:
    period = periods.read(ctx, when) if when else periods.coming(ctx)
    # In "an hour on Friday" the length is what is sought; in "the next three days" it is not.
    within = period.said.length if period.end - period.start != period.said.length else None
    wanted = phrases.read_length(length) if length else within
    alone = _answer(ctx, period, wanted, free.NOBODY)  # It refuses a period before anyone is asked.
    if not (addresses := _addresses(ctx, people)):
        return Result(alone)
    if max(period.end - period.start, wanted or DAY) > MAX_DAYS * DAY:
        raise ToolError(f"Other people's times can be seen for {MAX_DAYS} days. Name fewer.")
    return Result(alone, then=partial(_together, period=period, wanted=wanted, addresses=addresses))


def _together(
    workspace: Workspace, period: Period, wanted: timedelta | None, addresses: list[str]
) -> Card:
    with workspace.reading() as ctx:
        accounts, span = servers(ctx), free.reach(ctx, period, wanted)
    busy, problems = BUSY_TIMES.of(workspace)(accounts, addresses, span)
    unseen = tuple(address for address in addresses if address not in busy)
    notes = [f"The times of {', '.join(busy)} were counted."] if busy else []
    if unseen:
        notes.append(f"The times of {', '.join(unseen)} could not be seen, so they may be busy.")
        notes += problems if accounts else [NO_SERVER]
    with workspace.reading() as ctx:
        card = _answer(ctx, period, wanted, free.Others(busy, unseen))
    return replace(card, notes=(*notes, *card.notes))


def _answer(ctx: Context, period: Period, wanted: timedelta | None, others: free.Others) -> Card:
    card = free.answer(ctx, period, wanted, others)
    end = max(period.end, period.start + wanted) if wanted else period.end
    return caveats.added_to(ctx, card, period.start, end)


def _addresses(ctx: Context, words: str) -> list[str]:
    """Those of the people named, in lower case and without the user's own."""
    if not (words := ONESELF.sub("", words)):
        return []
    from deskhand_tools.mail.search import people

    named, own = people.recipients(ctx, words, "people"), account_addresses(ctx)
    found = [one for one in dict.fromkeys(it.address.lower() for it in named) if one not in own]
    if len(found) > MAX_PEOPLE:
        raise ToolError(f"The times of {MAX_PEOPLE} people can be seen at once. Name fewer.")
    return found
