"""Marking a reminder as done, which makes it one of the things that the tasks can tick off."""

from dataclasses import replace

from deskhand_tools.alarms import rows, store
from deskhand_tools.alarms.alarm import AlarmKind
from deskhand_tools.core.completable import Completable
from deskhand_tools.core.finder import Match
from deskhand_tools.core.result import Card, Item, Kind, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.alarms import RingState

OPEN = (RingState.RINGING, RingState.SNOOZED)


def complete(ctx: Context, ref: str) -> Result:
    """A single reminder goes. A repeat is done for today: it rang, or its ring today is skipped."""
    stored = rows.one(ctx, ref)
    alarm = stored.alarm()
    if not (stored.row.repeat and alarm.next):
        ctx.db.delete(stored.row)
        return Result(Card("Reminder done", (Item(alarm.title, untrusted=alarm.foreign),)))
    waiting = [claim for claim in stored.own_claims() if claim.state in OPEN]
    for claim in waiting:
        claim.state = RingState.DISMISSED
    has_rung = waiting or (alarm.rang and alarm.rang.date() == ctx.now.date())
    if not has_rung and alarm.next.date() == ctx.now.date():
        return Result(replace(store.skip(ctx, ref).card, headline="Done for this time"))
    return Result(Card("Done for this time", (store.get(ctx, ref).item(ctx),)))


def _unfinished(ctx: Context) -> list[Match]:
    return [
        Match(one.item(ctx), one.time, one.time, bool(one.repeat))
        for one in store.list_all(ctx)
        if one.kind is AlarmKind.REMINDER and one.enabled
    ]


COMPLETABLES = (Completable(Kind.ALARM, "Reminders", _unfinished, complete),)
