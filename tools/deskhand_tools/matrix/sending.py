"""Proposing a message, and what approval does: it puts exactly that message in the outbox."""

import json
import uuid
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial

from deskhand_tools.accounts import store
from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Card, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.matrix import people, rooms
from deskhand_tools.outbox import entries
from deskhand_tools.outbox.entries import Delivery, Entry, Route
from deskhand_tools.storage.tables.accounts import AccountKind
from deskhand_tools.storage.tables.mail import OutboxRow
from deskhand_tools.text.addresses import Party

# An event holds 65,536 bytes, and encryption adds a third to the text as JSON writes it.
MAX_BYTES = 40_000
NO_ACCOUNT = "No Matrix account is connected. Connect one in Settings."
ENCRYPTED = "End to end, to all their devices. Deskhand has not verified those."
PLAIN = "Your chat with them is not encrypted, so your server and theirs can read this."
STRANGER = "This Matrix id is not in your contacts."
ACCEPTS = "Sending also accepts their invitation to a chat."
EARLIER = {
    Delivery.SENT: "Your last message to them said the same.",
    Delivery.UNKNOWN: "An earlier attempt may have been delivered, so this could arrive twice.",
}


def propose(ctx: Context, to: str, text: str) -> Result | Proposal:
    accounts = store.list_all(ctx, AccountKind.MATRIX)
    if not accounts:
        raise ToolError(NO_ACCOUNT, command_hint="Or use 'deskhand account add matrix'.")
    matrix_id = people.recipient(ctx, to).matrix_id
    chats = rooms.direct(ctx, matrix_id)
    account_id = chats[0].account_id if chats else accounts[0].id
    return _propose(ctx, {"account": account_id, "to": matrix_id, "text": text})


def retry(ctx: Context, entry: Entry) -> Result | Proposal:
    if entry.state == Delivery.SENT:
        return Result(Card("Already sent", (entry.item(),)))
    to, text = entry.letter.to[0].address, entry.letter.body
    return _propose(ctx, {"account": entry.account_id, "to": to, "text": text})


def _propose(ctx: Context, payload: Payload) -> Result | Proposal:
    """One that is approved already is tried again, with no new approval."""
    earlier = _earlier(ctx, payload)
    if earlier and earlier.state in entries.UNDER_WAY:
        if earlier.state == Delivery.SENDING or ctx.now - earlier.approved <= entries.LONGEST_WAIT:
            return _on_its_way(earlier)
        row = entries.row_of(ctx, earlier.id)
        row.state = Delivery.UNKNOWN if earlier.in_doubt else Delivery.NOT_SENT
        row.problem = entries.TOO_LONG
    return Proposal("messages.send", payload)


def _preview(ctx: Context, payload: Payload) -> Preview:
    own, to = store.get(ctx, payload["account"]), people.known_as(ctx, payload["to"])
    if to.matrix_id == own.user:
        raise QuestionError("That is your own Matrix id. Who is it for?", "to")
    if not payload["text"].strip():
        raise QuestionError("What should the message say?", "text")
    if len(json.dumps(payload["text"])) > MAX_BYTES:
        raise ToolError("That is too long for one Matrix message. Shorten it, or send an email.")
    route, earlier = _route(ctx, payload), _earlier(ctx, payload)
    if earlier and earlier.state in entries.UNDER_WAY:
        raise ToolError("That message is approved already, and is in the outbox.")
    warnings = {PLAIN: not route.encrypted, STRANGER: not to.name, ACCEPTS: route.accepts}
    repeated = earlier and (earlier.in_doubt or earlier == _sent_to(ctx, payload)[0])
    again = (EARLIER[earlier.state],) if earlier and repeated and earlier.state in EARLIER else ()
    return Preview(
        title="Send this message?",
        verb="Send message",
        account=own.name,
        fields=(
            Field("To", str(to), "to"),
            Field("Message", payload["text"], "text", long=True),
            Field("Encryption", ENCRYPTED if route.encrypted else "None"),
        ),
        warnings=(*(warning for warning, holds in warnings.items() if holds), *again),
        # With the latest attempt in it, no action from before that attempt can be approved.
        basis=f"{own.config['homeserver']} {route.accepts} {earlier.id if earlier else 0}",
    )


def _apply(ctx: Context, payload: Payload) -> Result:
    to, earlier = people.known_as(ctx, payload["to"]), _earlier(ctx, payload)
    letter = Draft((Party(to.name, to.matrix_id),), body=payload["text"], foreign=to.foreign)
    if earlier and earlier.state in (Delivery.NOT_SENT, Delivery.UNKNOWN):
        entries.cancel(ctx, earlier.id)
    # Under its old id, a server that has the earlier attempt can still tell that it is the same.
    doubted = earlier.message_id if earlier and earlier.in_doubt else ""
    route = replace(_route(ctx, payload), repeats=bool(doubted))
    row = OutboxRow(
        account_id=payload["account"],
        draft_id=0,
        message_id=doubted or uuid.uuid4().hex,
        state=Delivery.WAITING,
        problem="",
        refused=[],
        approved=ctx.now,
        attempts=0,
        fingerprint=letter.fingerprint(),
        letter=letter.columns() | {"route": asdict(route)},
    )
    ctx.db.add(row)
    ctx.db.flush()
    return _on_its_way(entries.get(ctx, row.id))


def _revise(ctx: Context, payload: Payload, edits: Mapping[str, str]) -> Payload:
    to = people.recipient(ctx, edits["to"]).matrix_id if "to" in edits else payload["to"]
    return {**payload, "to": to, "text": edits.get("text", payload["text"]).strip()}


def _route(ctx: Context, payload: Payload) -> Route:
    """With no direct room, an encrypted one is made."""
    for room in rooms.direct(ctx, payload["to"], payload["account"]):
        return Route(room.encrypted, room.room_id if room.inviter else "")
    return Route(encrypted=True)


def _sent_to(ctx: Context, payload: Payload) -> list[Entry]:
    """The newest first."""
    to = OutboxRow.letter[("people", "to", 0, 1)].as_string() == payload["to"]
    return entries.entries(ctx, OutboxRow.account_id == payload["account"], to)


def _earlier(ctx: Context, payload: Payload) -> Entry | None:
    return next((one for one in _sent_to(ctx, payload) if one.letter.body == payload["text"]), None)


def _on_its_way(entry: Entry) -> Result:
    card = Card("Approved for sending", (entry.item(),))
    return Result(card, undo=False, then=partial(_deliver, entry.id))


def _deliver(entry_id: int, workspace: Workspace) -> Card:
    from deskhand_tools.matrix import delivery

    return delivery.deliver(workspace, entry_id)


SEND = Operation("messages.send", _preview, _apply, _revise)
