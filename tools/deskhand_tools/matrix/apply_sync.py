"""Writing a server's answer to /sync into the local copy."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from sqlalchemy import delete, select, update

from deskhand_tools.accounts.store import Account
from deskhand_tools.core.workspace import Context
from deskhand_tools.matrix import events, rooms
from deskhand_tools.matrix.events import ENCRYPTED, Event, label, listed, number, part, text
from deskhand_tools.matrix.rooms import Room
from deskhand_tools.outbox.entries import Delivery
from deskhand_tools.storage.tables.chat import ChatRow, RoomRow
from deskhand_tools.storage.tables.outbox import OutboxRow

KEPT_PER_ROOM = 200
RETRIED = 1000
MEMBER, REDACTION = "m.room.member", "m.room.redaction"
ENCRYPTION = "m.room.encryption"
# The field of a room that each kind of state sets, and the key that it is under.
SETTINGS = {
    "m.room.name": ("name", "name"),
    "m.room.join_rules": ("join_rule", "join_rule"),
    "m.room.history_visibility": ("history", "history_visibility"),
    "m.room.tombstone": ("successor", "replacement_room"),
}

# Takes a room's id and an encrypted event. Gives the plain event, or None without its key.
Decrypt = Callable[[str, Event], Event | None]


def store(ctx: Context, account: Account, answer: Event, decrypt: Decrypt) -> int:
    """Store a sync's answer, and count the new messages from others. It is safe to repeat."""
    new = 0
    for room_id in part(answer, "rooms", "leave"):
        rooms.discard(ctx, account_id=account.id, room_id=room_id)
    for room_id, news in part(answer, "rooms", "invite").items():
        state = listed(news, "invite_state", "events")
        _invited(ctx, account, rooms.get(ctx, account.id, room_id), state)
    for room_id, news in part(answer, "rooms", "join").items():
        new += _joined(ctx, account, rooms.get(ctx, account.id, room_id), news, decrypt)
    for event in listed(answer, "account_data", "events"):
        if text(event, "type") == "m.direct":
            _mark_direct(ctx, account, part(event, "content"))
    return new


def unseal(ctx: Context, account: Account, decrypt: Decrypt) -> None:
    """Decrypt the stored messages whose key has come since."""
    sealed = select(ChatRow, RoomRow.room_id).join(RoomRow).where(ChatRow.sealed.is_not(None))
    latest = sealed.where(RoomRow.account_id == account.id).order_by(ChatRow.date.desc())
    for row, room_id in ctx.db.execute(latest.limit(RETRIED)).all():
        if not _fill(row, room_id, row.sealed or {}, decrypt):
            ctx.db.delete(row)


def take_state(room: Room, state: Iterable[Event]) -> None:
    """Apply state events to a room. No later word from the server turns encryption off."""
    for event in state:
        kind = text(event, "type")
        if part(event).get("state_key") != "":
            continue
        if kind in SETTINGS:
            name, key = SETTINGS[kind]
            setattr(room, name, label(event, "content", key))
        room.encrypted |= kind == ENCRYPTION


def _invited(ctx: Context, account: Account, room: Room, state: list[Event]) -> None:
    take_state(room, state)
    for event in state:
        if text(event, "type") == MEMBER and text(event, "state_key") == account.user:
            room.inviter = text(event, "sender")
            room.direct_with = room.inviter if part(event, "content").get("is_direct") else ""
    if room.inviter:
        rooms.put(ctx, room)


def _joined(ctx: Context, account: Account, room: Room, news: Event, decrypt: Decrypt) -> int:
    timeline = [part(event) for event in listed(news, "timeline", "events")]
    state = [*listed(news, "state", "events"), *timeline]
    take_state(room, state)
    _take_summary(room, part(news, "summary"))
    messages = [event for event in timeline if text(event, "type") in events.MESSAGES]
    room.active = max((room.active, *(number(event, "origin_server_ts") for event in messages)))
    room.inviter = ""
    key = rooms.put(ctx, room)
    members = (event for event in state if text(event, "type") == MEMBER)
    names = {text(one, "state_key"): label(one, "content", "displayname") for one in members}
    new = 0
    for event in messages:
        row = _add(ctx, key, room.room_id, event, decrypt)
        if text(event, "sender") == account.user:
            _confirm(ctx, account, text(event, "unsigned", "transaction_id"))
        if row:
            row.sender_name = names.get(row.sender, "")
            new += row.sender != account.user and not (row.replaces or row.deleted)
    for event in timeline:
        if text(event, "type") == REDACTION:
            _redact(ctx, key, text(event, "redacts") or text(event, "content", "redacts"))
    old = select(ChatRow.id).filter_by(room=key).order_by(ChatRow.date.desc(), ChatRow.id.desc())
    ctx.db.execute(delete(ChatRow).where(ChatRow.id.in_(old.offset(KEPT_PER_ROOM))))
    return new


def _take_summary(room: Room, summary: Event) -> None:
    """Apply a room's summary, which holds only what has changed."""
    if "m.heroes" in summary:
        room.heroes = [one for one in listed(summary, "m.heroes") if isinstance(one, str)]
    for name in ("joined", "invited"):
        if (key := f"m.{name}_member_count") in summary:
            setattr(room, name, number(summary, key))


def _add(ctx: Context, key: int, room_id: str, event: Event, decrypt: Decrypt) -> ChatRow | None:
    event_id, sender = text(event, "event_id"), text(event, "sender")
    known = ctx.db.scalar(select(ChatRow.id).filter_by(room=key, event_id=event_id))
    deleted = bool(part(event, "unsigned", "redacted_because"))
    if known and deleted:
        _redact(ctx, key, event_id)
    if known or not (event_id and sender) or events.relation(event, "m.annotation"):
        return None
    # Its date is the sender's claim, which must not pin it to the top of every list.
    seconds = min(number(event, "origin_server_ts") / 1000, ctx.now.timestamp())
    row = ChatRow(
        room=key,
        event_id=event_id,
        sender=sender,
        sender_name="",
        date=datetime.fromtimestamp(seconds, UTC),
        body="",
        replaces=events.relation(event, "m.replace"),
        encrypted=text(event, "type") == ENCRYPTED,
        deleted=deleted,
    )
    if not (deleted or _fill(row, room_id, event, decrypt)):
        return None
    ctx.db.add(row)
    return row


def _fill(row: ChatRow, room_id: str, event: Event, decrypt: Decrypt) -> bool:
    """Fill the row from its event. False if that turns out not to be a message."""
    plain = decrypt(room_id, event) if row.encrypted else event
    body = "" if plain is None else events.wording(plain)
    row.body, row.sealed = body or "", dict(event) if plain is None else None
    return body is not None


def _redact(ctx: Context, key: int, event_id: str) -> None:
    """Erase a deleted message's text from this computer, with that of its edits."""
    if event_id:
        ctx.db.execute(delete(ChatRow).filter_by(room=key, replaces=event_id))
        message = update(ChatRow).filter_by(room=key, event_id=event_id)
        ctx.db.execute(message.values(deleted=True, body="", sealed=None))


def _confirm(ctx: Context, account: Account, transaction: str) -> None:
    """Mark an outbox entry as sent once it shows in its room, in case its answer was lost."""
    ours = update(OutboxRow).filter_by(account_id=account.id, message_id=transaction)
    open_ended = ours.where(OutboxRow.state.in_((Delivery.WAITING, Delivery.UNKNOWN)))
    ctx.db.execute(open_ended.values(state=Delivery.SENT, problem=""))


def _mark_direct(ctx: Context, account: Account, chats: Event) -> None:
    partners = {str(room_id): who for who in chats for room_id in listed(chats, who)}
    for room in rooms.list_all(ctx, account.id):
        if not room.inviter and room.room_id in partners:
            room.direct_with = partners[room.room_id]
            rooms.put(ctx, room)
