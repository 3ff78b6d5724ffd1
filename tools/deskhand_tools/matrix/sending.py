"""Proposing a message, and what approval does: it puts exactly that message in the outbox."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace

from deskhand_tools.accounts import store
from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Payload, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.matrix import MATRIX, people, rooms
from deskhand_tools.matrix.route import Route
from deskhand_tools.outbox import entries, queue
from deskhand_tools.outbox.channel import Entry, Outgoing
from deskhand_tools.outbox.entries import Delivery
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
    Delivery.UNKNOWN: queue.MAY_ARRIVE_TWICE,
}


def propose(ctx: Context, to: str, text: str) -> Result | Proposal:
    accounts = store.list_all(ctx, MATRIX)
    if not accounts:
        raise ToolError(NO_ACCOUNT, command_hint="Or use 'deskhand account add matrix'.")
    matrix_id = people.recipient(ctx, to).matrix_id
    chats = rooms.direct(ctx, matrix_id)
    account_id = chats[0].account_id if chats else accounts[0].id
    return propose_from(ctx, account_id, matrix_id, text)


def propose_from(ctx: Context, account_id: int, matrix_id: str, text: str) -> Result | Proposal:
    """Ask to send a message. One that is approved already is tried again, with no new approval."""
    payload = {"account": account_id, "to": matrix_id, "text": text}
    return queue.resume(ctx, _earlier(ctx, payload)) or Proposal("messages.send", payload)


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
    sent_to = entries.addressed_to(ctx, own.id, payload["to"])
    repeated = earlier and (earlier.in_doubt or earlier == sent_to[0])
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
    message = Outgoing((Party(to.name, to.matrix_id),), payload["text"], untrusted=to.foreign)
    if earlier and earlier.state in (Delivery.NOT_SENT, Delivery.UNKNOWN):
        entries.cancel(ctx, earlier.id)
    # Under its old id, a server that has the earlier attempt can still tell that it is the same.
    doubted = earlier.message_id if earlier and earlier.in_doubt else ""
    route = replace(_route(ctx, payload), repeats=bool(doubted))
    details = {"route": asdict(route)}
    return queue.add(ctx, payload["account"], message, message_id=doubted, details=details)


def _revise(ctx: Context, payload: Payload, edits: Mapping[str, str]) -> Payload:
    to = people.recipient(ctx, edits["to"]).matrix_id if "to" in edits else payload["to"]
    return {**payload, "to": to, "text": edits.get("text", payload["text"]).strip()}


def _route(ctx: Context, payload: Payload) -> Route:
    """The route through the direct room. With none, an encrypted one will be made."""
    for room in rooms.direct(ctx, payload["to"], payload["account"]):
        return Route(room.encrypted, room.room_id if room.inviter else "")
    return Route(encrypted=True)


def _earlier(ctx: Context, payload: Payload) -> Entry | None:
    return entries.latest_saying(ctx, payload["account"], payload["to"], payload["text"])


SEND = Operation("messages.send", _preview, _apply, _revise)
