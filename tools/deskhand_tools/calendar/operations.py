"""Calendar changes that wait for approval."""

from dataclasses import replace

from deskhand_tools.action import Field, Operation, Preview
from deskhand_tools.calendar import writes
from deskhand_tools.calendar.writes import Batch
from deskhand_tools.result import Card, Item, Payload, Result
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.workspace import Context


def preview(ctx: Context, payload: Payload) -> Preview:
    batch = Batch.of(payload)
    writes.check(ctx, batch)
    fields = tuple(Field("Event", item.line()) for item in batch.card.items)
    accounts = ", ".join(_accounts(ctx, batch))
    return Preview(batch.question, batch.verb, accounts, fields, batch.card.notes)


def apply(ctx: Context, payload: Payload) -> Result:
    batch = Batch.of(payload)
    result = writes.apply(ctx, batch)
    if not _accounts(ctx, batch):
        return result
    # Taking it back changes the account again, so that asks too.
    items = tuple(Item(one.title, one.detail, foreign=one.foreign) for one in batch.card.items)
    edits = tuple(edit.reversed() for edit in reversed(batch.edits))
    question = f"Undo this: {batch.card.headline.lower()}?"
    return replace(result, undo=Batch(edits, Card("Undone", items), question, "Undo").proposal())


def _accounts(ctx: Context, batch: Batch) -> list[str]:
    ids = {calendar.account_id for calendar in writes.calendars_of(ctx, batch.edits)}
    return sorted(ctx.db.get_one(AccountRow, number).name for number in ids if number)


OPERATIONS = (Operation(writes.OPERATION, preview, apply),)
