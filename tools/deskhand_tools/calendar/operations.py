"""Calendar changes that wait for approval. These alone queue anything for a server."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from deskhand_tools.calendar.caldav import conflicts, uploads
from deskhand_tools.calendar.changes import writes
from deskhand_tools.calendar.changes.writes import Batch, Edit
from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Card, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError

UNDONE = "Undone"
WILL_EMAIL = "The server may send an invitation, update, reply or cancellation to these people."
LEAVES = "It is deleted from its account. If you organise it, that cancels it for the others."


def preview(ctx: Context, payload: Payload) -> Preview:
    batch = Batch.of(payload)
    writes.check(ctx, batch)
    uploads.require_settled(ctx, batch.edits)
    return _preview(ctx, batch, [Field("Event", item.line()) for item in batch.card.items])


def apply(ctx: Context, payload: Payload) -> Result:
    batch = Batch.of(payload)
    result = writes.apply(ctx, batch)
    if not (edits := uploads.outgoing(ctx, batch.edits)):
        return result
    uploads.add(ctx, edits)
    send = partial(_send, edits=edits, card=result.card)
    return Result(result.card, _undoing(batch), send)


def preview_keeping_mine(ctx: Context, payload: Payload) -> Preview:
    batch = Batch.of(payload)
    if batch.edits != (conflicts.overwriting(conflicts.held(ctx, payload["conflict"])),):
        raise ToolError("The server's version has changed again. Look at the conflict once more.")
    writes.calendars_of(ctx, batch.edits)
    mine = Field("Yours", batch.card.items[0].line())
    return _preview(ctx, batch, [mine, Field("The server's", payload["theirs"])])


def keep_mine(ctx: Context, payload: Payload) -> Result:
    batch = Batch.of(payload)
    conflicts.requeue(ctx, conflicts.held(ctx, payload["conflict"]))
    send = partial(_send, edits=batch.edits, card=batch.card)
    return Result(batch.card, _undoing(batch), send)


def _send(workspace: Workspace, edits: Sequence[Edit], card: Card) -> Card:
    from deskhand_tools.calendar.caldav import receipts  # The network libraries are slow to load.

    return receipts.send_now(workspace, edits, card)


def _preview(ctx: Context, batch: Batch, fields: list[Field]) -> Preview:
    accounts = ", ".join(account.name for account in uploads.accounts(ctx, batch.edits))
    warnings = batch.card.notes
    if accounts and (people := uploads.recipients(ctx, batch.edits)):
        fields.append(Field("May be emailed", ", ".join(people)))
        warnings += (WILL_EMAIL,)
        if uploads.leaves_account(ctx, batch.edits):
            warnings += (LEAVES,)
    return Preview(batch.question, batch.verb, accounts, tuple(fields), warnings)


def _undoing(batch: Batch) -> Proposal:
    """The proposal that takes a batch back. It changes the account again, so it asks too."""
    items = tuple(replace(one, body="", ref="") for one in batch.card.items)
    edits = tuple(edit.reversed() for edit in reversed(batch.edits))
    if batch.card.headline == UNDONE:
        return Batch(edits, Card("Redone", items), "Redo what was undone?", "Redo").proposal()
    question = f"Undo this: {batch.card.headline.lower()}?"
    return Batch(edits, Card(UNDONE, items), question, "Undo").proposal()


OPERATIONS = (
    Operation(writes.OPERATION, preview, apply),
    Operation(conflicts.KEEP_MINE, preview_keeping_mine, keep_mine),
)
