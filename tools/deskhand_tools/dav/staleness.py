"""Saying on an answer that it comes from a copy that may be behind."""

from dataclasses import replace
from datetime import timedelta

from sqlalchemy import select

from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav.kind import ItemKind
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.text.phrasing import length

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def noted(ctx: Context, kind: ItemKind, card: Card) -> Card:
    """The card, with a note if an account with items of that kind was not synced this hour."""
    holders = select(kind.tables.collections.account_id)
    times = list(ctx.db.scalars(select(AccountRow.last_sync).where(AccountRow.id.in_(holders))))
    age = ctx.now - min(filter(None, times), default=ctx.now)
    if None in times:
        note = f"A connected {kind.collection} has not been synced yet."
    elif age >= HOUR:
        unit = DAY if age >= DAY else HOUR
        note = f"Last synced {length(age // unit * unit)} ago."
    else:
        return card
    return replace(card, notes=(*card.notes, note))
