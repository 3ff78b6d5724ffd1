"""What an answer about the calendar does not know: how old the copy is, and what was not read."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import select

from deskhand_tools.calendar import CALDAV, SUBSCRIPTION, cards, rows
from deskhand_tools.calendar.recurrence.plan import DAWN, DUSK, FLAWS_KEY
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.storage.tables.sync import UnreadRow
from deskhand_tools.text.phrasing import count, length


@dataclass(frozen=True)
class Unread:
    """An event that is missing from the agenda or, `in_part`, may be wrong there.

    Attributes:
        reason: Which event, and why. Someone else may have written it.
    """

    calendar_id: int
    reason: str
    in_part: bool


def added_to(ctx: Context, card: Card, start: datetime = DAWN, end: datetime = DUSK) -> Card:
    """The answer about a range, with its caveats."""
    notes = (*filter(None, [summary(unread(ctx, start, end))]), *_age(ctx))
    return replace(card, notes=card.notes + notes)


def unread(ctx: Context, start: datetime = DAWN, end: datetime = DUSK) -> list[Unread]:
    """The events that may touch the range, and of which all or some could not be read."""
    start, end = rows.in_utc(start), rows.in_utc(end)
    near = (UnreadRow.first <= end.timestamp()) & (UnreadRow.last >= start.timestamp())
    query = select(UnreadRow.calendar_id, UnreadRow.reason).where(near).order_by(UnreadRow.id)
    found = [Unread(number, reason, False) for number, reason in ctx.db.execute(query)]
    for item in rows.stored(ctx, rows.near(start, end), EventRow.plan.contains(f'"{FLAWS_KEY}":')):
        first = item.plan.entries()[0]
        is_off = first is item.plan.master and first.cancelled
        if not is_off and (flaws := item.plan.flaws_in(start, end)):
            reason = f"{cards.brief(first.title, 60)!r}: {flaws[0].reason}"
            found.append(Unread(item.calendar_id, reason, True))
    return found


def summary(found: list[Unread]) -> str:
    """One sentence, which quotes nobody's text. Empty if everything was read."""
    kinds = Counter(one.in_part for one in found)
    said = [
        f"{count(kinds[in_part], 'event')} {words}"
        for in_part, words in ((False, "could not be read"), (True, "could not be fully read"))
        if kinds[in_part]
    ]
    return f"{' and '.join(said)}, so something may be missing here." if said else ""


def _age(ctx: Context) -> tuple[str, ...]:
    kinds = (CALDAV, SUBSCRIPTION)
    times = list(ctx.db.scalars(select(AccountRow.last_sync).where(AccountRow.kind.in_(kinds))))
    if not times:
        return ()
    if None in times:
        return ("A connected calendar has not been synced yet.",)
    age = ctx.now - min(filter(None, times))
    units = (timedelta(days=1), timedelta(hours=1), timedelta(minutes=1))
    rounded = next((age // unit * unit for unit in units if age >= unit), None)
    return (f"Last synced {length(rounded)} ago." if rounded else "Synced just now.",)
