"""Invitations to rooms. Joining shows the account to a room's members, so it needs approval."""

from functools import partial

from deskhand_tools.accounts import store
from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Card, Item, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import NotFoundError
from deskhand_tools.matrix import people, rooms
from deskhand_tools.matrix.link import CHAT_LINK
from deskhand_tools.matrix.people import Recipient
from deskhand_tools.matrix.rooms import Room
from deskhand_tools.text.phrasing import count

NAME = "accept_invitation"
GONE = "That invitation no longer waits."
HOW = "Accept it in Settings, Accounts."
HOW_HINT = "Or see 'deskhand account accept'."


def waiting(ctx: Context, account_id: int | None = None) -> list[tuple[Room, Recipient]]:
    """The open invitations, each with who sent it; those of contacts first."""
    invited = [room for room in rooms.list_all(ctx, account_id) if room.inviter]
    contacts = people.contacts_by_id(ctx) if invited else {}
    names = {matrix_id: contact.name for matrix_id, contact in contacts.items()}
    found = [(room, Recipient(names.get(room.inviter, ""), room.inviter)) for room in invited]
    return sorted(found, key=lambda pair: not pair[1].name)


def item(room: Room, who: Recipient) -> Item:
    return Item(str(who), f"invites you to {room.name or 'a chat'}", untrusted=True)


def propose_from(ctx: Context, words: str) -> Proposal:
    """Ask to accept a person's invitation; of several, the one to a direct chat."""
    matrix_id = people.recipient(ctx, words).matrix_id
    theirs = [room for room, who in waiting(ctx) if who.matrix_id == matrix_id]
    if not theirs:
        raise NotFoundError(
            f"No invitation from {matrix_id} waits.",
            command_hint="'deskhand sync' fetches new ones.",
        )
    return propose(ctx, min(theirs, key=lambda room: not room.direct_with).id)


def propose(ctx: Context, row_id: int) -> Proposal:
    for room in rooms.list_all(ctx):
        if room.id == row_id:
            return Proposal("messages.join", {"account": room.account_id, "room": room.room_id})
    raise NotFoundError(GONE)


def _preview(ctx: Context, payload: Payload) -> Preview:
    own, room = (
        store.get(ctx, payload["account"]),
        rooms.get(ctx, payload["account"], payload["room"]),
    )
    if not room.inviter:
        raise NotFoundError(GONE)
    who = people.known_as(ctx, room.inviter)
    fields = (
        Field("From", str(who)),
        Field("Room", room.name or ("A direct chat" if room.direct_with else "A group")),
        Field("Effect", "Its members see that you have joined, and its messages are fetched."),
    )
    warnings = () if who.name else ("This Matrix id is not in your contacts.",)
    return Preview("Accept this invitation?", "Join the chat", own.name, fields, warnings)


def _apply(ctx: Context, payload: Payload) -> Result:
    room = rooms.get(ctx, payload["account"], payload["room"])
    who = Item(str(people.known_as(ctx, room.inviter)), room.name, untrusted=True)
    join = partial(_join, store.get(ctx, room.account_id), room.room_id, who)
    return Result(Card("Accepting an invitation", (who,)), undo=False, then=join)


def _join(account: store.Account, room_id: str, who: Item, workspace: Workspace) -> Card:
    with CHAT_LINK.of(workspace).open(account) as server:
        server.join(room_id)
        new = server.fetch()
    return Card("Invitation accepted", (who,), (f"{count(new, 'new message')}.",))


JOIN = Operation("messages.join", _preview, _apply)
