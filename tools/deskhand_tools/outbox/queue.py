"""Putting what was approved in the outbox, and trying it again."""

import uuid
from collections.abc import Mapping
from functools import partial
from typing import Any

from deskhand_tools.core.result import Card, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.outbox import delivery, entries
from deskhand_tools.outbox.channel import Entry, Outgoing
from deskhand_tools.storage.tables.outbox import Delivery, OutboxRow

MAY_ARRIVE_TWICE = "An earlier attempt may have been delivered, so this could arrive twice."


def add(
    ctx: Context,
    account_id: int,
    message: Outgoing,
    *,
    message_id: str = "",
    details: Mapping[str, Any] | None = None,
    draft_id: int = 0,
    fingerprint: str = "",
    content: bytes | None = None,
) -> Result:
    """Queue a message. Return the result from an operation's `apply`, and it is tried at once.

    Args:
        message_id: What the server will know it by; by default a random one.
        details: JSON that the channel needs in order to send it.
        fingerprint: For the channel to find entries that say the same.
        content: The exact bytes to send.
    """
    row = OutboxRow(
        account_id=account_id,
        draft_id=draft_id,
        message_id=message_id or uuid.uuid4().hex,
        state=Delivery.WAITING,
        problem="",
        refused=[],
        approved=ctx.now,
        attempts=0,
        fingerprint=fingerprint,
        letter={**message.stored(), **(details or {})},
        content=content,
    )
    ctx.db.add(row)
    ctx.db.flush()
    return _on_its_way(entries.get(ctx, row.id))


def resume(ctx: Context, earlier: Entry | None) -> Result | None:
    """Try an entry again if its approval still holds. None means that a new one is needed."""
    if earlier is None or earlier.state not in entries.UNDER_WAY:
        return None
    if earlier.state == Delivery.SENDING or ctx.now - earlier.approved <= entries.LONGEST_WAIT:
        return _on_its_way(earlier)
    entries.mark_unsent(ctx, earlier.id, Delivery.NOT_SENT, entries.TOO_LONG)
    return None


def retry(ctx: Context, entry_id: int) -> Result | Proposal:
    """Try a waiting entry now, or ask for a new approval of one that failed."""
    entry = entries.get(ctx, entry_id)
    if entry.state == Delivery.SENT:
        return entry.channel.already_sent(entry)
    return resume(ctx, entry) or entry.channel.propose_again(ctx, entry)


def _on_its_way(entry: Entry) -> Result:
    card = Card("Approved for sending", (entry.item(),))
    return Result(card, undo=False, then=partial(delivery.deliver, entry_id=entry.id))
