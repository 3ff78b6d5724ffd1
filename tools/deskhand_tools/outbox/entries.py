"""Reading and changing the outbox's entries."""

from datetime import timedelta

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import defer

from deskhand_tools.core.feature import declared
from deskhand_tools.core.result import Card, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.outbox.channel import Channel, Entry, Outgoing
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.outbox import Delivery as Delivery
from deskhand_tools.storage.tables.outbox import OutboxRow

# After this long a message may no longer be true ("I am on my way"), so it is approved again.
LONGEST_WAIT = timedelta(hours=2)
UNDER_WAY = (Delivery.WAITING, Delivery.SENDING)
SENT_SHOWN_FOR = timedelta(days=7)
TOO_LONG = "It waited too long to go without asking again."


def list_all(ctx: Context) -> list[Entry]:
    """What is not settled, and what was sent in the past week; the newest first."""
    old = (OutboxRow.state == Delivery.SENT) & (OutboxRow.approved < ctx.now - SENT_SHOWN_FOR)
    return where(ctx, OutboxRow.state != Delivery.CLOSED, ~old)


def where(ctx: Context, *conditions: ColumnElement[bool]) -> list[Entry]:
    """The entries that meet the conditions, the newest first."""
    query = select(OutboxRow, AccountRow.kind).join(AccountRow).options(defer(OutboxRow.content))
    rows = ctx.db.execute(query.where(*conditions).order_by(OutboxRow.id.desc()))
    return [_entry(row, channel) for row, kind in rows if (channel := _channel(ctx, kind))]


def get(ctx: Context, entry_id: int) -> Entry:
    for entry in where(ctx, OutboxRow.id == entry_id) if 0 < entry_id < 2**63 else ():
        return entry
    raise NotFoundError(
        f"The outbox has no mail {entry_id}, and no such message.",
        command_hint="See 'deskhand outbox'.",
    )


def row_of(ctx: Context, entry_id: int) -> OutboxRow:
    return ctx.db.get_one(OutboxRow, get(ctx, entry_id).id)


def latest_for(ctx: Context, draft_id: int) -> Entry | None:
    return next(iter(where(ctx, OutboxRow.draft_id == draft_id)), None) if draft_id else None


def addressed_to(ctx: Context, account_id: int, address: str) -> list[Entry]:
    """The account's entries whose first recipient has that address, the newest first."""
    to = OutboxRow.letter[("people", "to", 0, 1)].as_string() == address
    return where(ctx, OutboxRow.account_id == account_id, to)


def latest_saying(ctx: Context, account_id: int, address: str, body: str) -> Entry | None:
    """The newest entry with that text for that address. It stands in for `latest_for` a draft."""
    same = (one for one in addressed_to(ctx, account_id, address) if one.message.body == body)
    return next(same, None)


def mark_sent(ctx: Context, entry_id: int) -> None:
    row = row_of(ctx, entry_id)
    if row.state != Delivery.SENT:
        row.state, row.problem = Delivery.SENT, ""
        entry = get(ctx, entry_id)
        entry.channel.on_sent(ctx, entry)


def mark_unsent(ctx: Context, entry_id: int, state: Delivery, problem: str) -> None:
    """Record why an entry under way has not gone. One that may have is never called "not sent"."""
    row, entry = row_of(ctx, entry_id), get(ctx, entry_id)
    if row.state in UNDER_WAY:
        unsure = state == Delivery.NOT_SENT and entry.channel.may_have_arrived(entry)
        row.state, row.problem = Delivery.UNKNOWN if unsure else state, problem


def cancel(ctx: Context, entry_id: int) -> Result:
    """Withdraw an approval, or dismiss a failure. A draft stays."""
    row, entry = row_of(ctx, entry_id), get(ctx, entry_id)
    if row.state in (Delivery.SENDING, Delivery.SENT):
        raise ToolError("That is already with the server, and cannot be taken back.")
    row.state, row.content = Delivery.CLOSED, None
    note = "It may have been delivered." if entry.in_doubt else "It was not sent."
    return Result(Card("Removed from the outbox", (entry.item(),), (note,)), undo=False)


def distrust_waiting(ctx: Context) -> None:
    """Mark what waits in a restored backup as unknown, since it may have gone out since."""
    waiting = update(OutboxRow).where(OutboxRow.state.in_(UNDER_WAY))
    problem = "It was waiting when the backup was made."
    ctx.db.execute(waiting.values(state=Delivery.UNKNOWN, problem=problem))


def _channel(ctx: Context, kind: str) -> Channel | None:
    channels = declared(ctx.workspace.features, "channels")
    return next((channel for channel in channels if channel.kind == kind), None)


def _entry(row: OutboxRow, channel: Channel) -> Entry:
    return Entry(
        id=row.id,
        account_id=row.account_id,
        channel=channel,
        message=Outgoing.from_stored(row.letter),
        details=row.letter,
        draft_id=row.draft_id,
        message_id=row.message_id,
        state=Delivery(row.state),
        problem=row.problem,
        refused=tuple(row.refused),
        approved=row.approved,
    )
