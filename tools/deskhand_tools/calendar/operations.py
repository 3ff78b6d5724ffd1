"""Calendar changes that wait for approval. These alone queue anything for a server."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from deskhand_tools.calendar.caldav.conflicts import KEEP_MINE, overwriting
from deskhand_tools.calendar.caldav.events import EVENTS
from deskhand_tools.calendar.caldav.uploads import as_writes
from deskhand_tools.calendar.changes import writes
from deskhand_tools.calendar.changes.writes import Batch
from deskhand_tools.calendar.scheduling import announcing, mailing, server_side
from deskhand_tools.calendar.scheduling.mailing import Letter
from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Card, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.dav import conflicts, uploads
from deskhand_tools.dav.items import Write
from deskhand_tools.errors import ToolError
from deskhand_tools.text.addresses import Party, joined, split_list

NOBODY = "Nobody will be told."
LEAVES = "It is deleted from its account. If you organise it, that cancels it for the others."


def preview(ctx: Context, payload: Payload) -> Preview:
    batch, letters = _planned(ctx, Batch.of(payload))
    uploads.require_settled(ctx, EVENTS, as_writes(batch.edits))
    shown = _preview(ctx, batch, [Field("Event", item.line()) for item in batch.card.items])
    return _with_letters(shown, letters) if batch.mailed else shown


def apply(ctx: Context, payload: Payload) -> Result:
    batch, letters = _planned(ctx, Batch.of(payload))
    result = writes.apply(ctx, batch)
    edits = uploads.outgoing(ctx, EVENTS, as_writes(batch.edits))
    if not (edits or letters):
        return result
    uploads.add(ctx, EVENTS, edits)
    queued = [(mailing.enqueue(ctx, letter), letter) for letter in letters]
    send = partial(_send, edits=edits, card=result.card, queued=queued)
    return Result(result.card, _undoing(batch), send)


def revise(ctx: Context, payload: Payload, edits: Mapping[str, str]) -> Payload:
    """Take people off the mails. The change itself stays as it is."""
    if "to" not in edits or not payload.get("mailed"):
        raise ToolError("This action cannot be edited. Reject it and ask again.")
    batch = replace(Batch.of(payload), untold=())
    due = {one.address.lower() for one in _recipients(_planned(ctx, batch)[1])}
    kept = {one.address.lower() for one in split_list(edits["to"])}
    if not kept <= due:
        raise ToolError("You can only remove people here. To add one, invite them to the event.")
    return replace(batch, untold=tuple(sorted(due - kept))).proposal().payload


def preview_keeping_mine(ctx: Context, payload: Payload) -> Preview:
    batch = Batch.of(payload)
    if batch.edits != (overwriting(conflicts.held(ctx, payload["conflict"])),):
        raise ToolError(conflicts.CHANGED_AGAIN)
    writes.calendars_of(ctx, batch.edits)
    mine = Field("Yours", batch.card.items[0].line())
    return _preview(ctx, batch, [mine, Field("The server's", payload["theirs"])])


def keep_mine(ctx: Context, payload: Payload) -> Result:
    batch = Batch.of(payload)
    conflicts.requeue(ctx, conflicts.held(ctx, payload["conflict"]))
    send = partial(_send, edits=as_writes(batch.edits), card=batch.card)
    return Result(batch.card, _undoing(batch), send)


def _planned(ctx: Context, batch: Batch) -> tuple[Batch, list[Letter]]:
    writes.calendars_of(ctx, batch.edits)
    batch = announcing.rebased(ctx, batch)
    writes.check(ctx, batch)
    return mailing.planned(ctx, batch)


def _send(
    workspace: Workspace,
    edits: Sequence[Write],
    card: Card,
    queued: Sequence[tuple[int, Letter]] = (),
) -> Card:
    if edits:
        from deskhand_tools.dav import receipts  # Its libraries are slow to load.

        card = receipts.send_now(workspace, EVENTS, edits, card)
        with workspace.reading() as ctx:
            card = replace(card, notes=(*card.notes, *server_side.failures(ctx, edits)))
    return replace(card, notes=(*card.notes, *mailing.deliver(workspace, queued)))


def _recipients(letters: list[Letter]) -> list[Party]:
    return list(dict.fromkeys(one for letter in letters for one in letter.message.to))


def _with_letters(shown: Preview, letters: list[Letter]) -> Preview:
    fields = [*shown.fields, Field("Tell", joined(_recipients(letters)), "to")]
    if not letters:
        return replace(shown, fields=tuple(fields), warnings=(*shown.warnings, NOBODY))
    messages = [letter.message for letter in letters]
    if len(messages) == 1:
        fields.append(Field("Subject", messages[0].subject))
        text = messages[0].body
    else:
        text = "\n\n".join(f"{one.subject}, {one.addressed()}\n{one.body}" for one in messages)
    accounts = (shown.account, *(str(letter.sender.sender) for letter in letters))
    return replace(
        shown,
        verb=f"{shown.verb} and send",
        account=", ".join(dict.fromkeys(filter(None, accounts))),
        fields=(*fields, Field("Message", text, long=True)),
        basis=repr([(letter.notice.text, str(letter.sender.smtp)) for letter in letters]),
    )


def _preview(ctx: Context, batch: Batch, fields: list[Field]) -> Preview:
    accounts = ", ".join(
        account.name for account in uploads.accounts(ctx, EVENTS, as_writes(batch.edits))
    )
    warnings = batch.card.notes
    unmailed = [edit for edit in batch.edits if edit.uid not in batch.mailed]
    if accounts and (people := uploads.recipients(ctx, EVENTS, as_writes(unmailed))):
        fields.append(Field("May be emailed", ", ".join(people)))
        warnings += (uploads.WILL_EMAIL,)
        if uploads.leaves_account(ctx, EVENTS, as_writes(batch.edits)):
            warnings += (LEAVES,)
    return Preview(batch.question, batch.verb, accounts, tuple(fields), warnings)


def _undoing(batch: Batch) -> Proposal:
    """The proposal that takes a batch back. It changes the account again, so it asks too."""
    items = tuple(replace(one, body="", ref="") for one in batch.card.items)
    edits = tuple(edit.reversed() for edit in reversed(batch.edits))
    card, question, verb = Card("Redone", items), "Redo what was undone?", "Redo"
    if not batch.takes_back:
        card, question = Card(writes.UNDONE, items), f"Undo this: {batch.card.headline.lower()}?"
        verb = "Undo"
    return Batch(edits, card, question, verb, None, batch.mailed, batch.untold).proposal()


OPERATIONS = (
    Operation(writes.OPERATION, preview, apply, revise),
    Operation(KEEP_MINE, preview_keeping_mine, keep_mine),
)
