"""The messages of the local copy, as the user reads them: edited, deleted or still encrypted."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from sqlalchemy import select

from deskhand_tools.contacts.contact import Contact
from deskhand_tools.core.result import Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.matrix import people, rooms
from deskhand_tools.matrix.rooms import Room
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.chat import ChatRow, RoomRow
from deskhand_tools.text.plain import clipped

# So that one busy group does not crowd out everybody else.
MOST_PER_GROUP = 3
LENGTH, NEWEST_LENGTH = 600, 2000
DELETED = "[This message was deleted.]"
SEALED = "[Encrypted, and Deskhand has no key for it. Read it in your Matrix app.]"


def latest(ctx: Context, senders: Collection[str] | None, limit: int) -> list[Item]:
    """What others wrote, the newest first. With no `senders`, from anyone."""
    contacts = people.contacts_by_id(ctx)
    items: list[Item] = []
    for message, room in _received(ctx, senders):
        items.append(_item(ctx, message, room, contacts, LENGTH if items else NEWEST_LENGTH))
        if len(items) == limit:
            break
    return items


def _received(ctx: Context, senders: Collection[str] | None) -> Iterator[tuple[ChatRow, Room]]:
    query = select(ChatRow, RoomRow).join(RoomRow, RoomRow.id == ChatRow.room).join(AccountRow)
    query = query.where(ChatRow.replaces == "", ChatRow.sender != AccountRow.user)
    if senders is not None:
        query = query.where(ChatRow.sender.in_(senders))
    shown: Counter[int] = Counter()
    newest = query.order_by(ChatRow.date.desc(), ChatRow.id.desc())
    with ctx.db.execute(newest, execution_options={"yield_per": 100}) as found:
        for message, row in found:
            shown[row.id] += 1
            room = rooms.of_row(row)
            if senders or room.joined <= 2 or shown[row.id] <= MOST_PER_GROUP:
                yield message, room


def _item(
    ctx: Context, message: ChatRow, room: Room, contacts: Mapping[str, Contact], length: int
) -> Item:
    """A message as a card's row. Anyone can take any name, so a stranger's id is shown too."""
    contact, edit = contacts.get(message.sender), _last_edit(ctx, message)
    stranger = (
        f"{message.sender} ({message.sender_name})" if message.sender_name else message.sender
    )
    shown = edit or message
    body = DELETED if message.deleted else SEALED if shown.sealed else clipped(shown.body, length)
    details = {
        ctx.phrasing.moment(message.date): True,
        f"in {room.name or 'a group'}": room.name or room.joined > 2,
        "edited": edit,
        "not encrypted": room.encrypted and not (message.encrypted or message.deleted),
    }
    detail = ", ".join(words for words, holds in details.items() if holds)
    title, ref = (contact.name, contact.ref) if contact else (stranger, "")
    return Item(title, detail, body, ref, untrusted=True, sender=message.sender)


def _last_edit(ctx: Context, message: ChatRow) -> ChatRow | None:
    """The latest edit that counts: by the sender, and encrypted if the message was."""
    edits = select(ChatRow).filter_by(
        room=message.room, replaces=message.event_id, sender=message.sender
    )
    edits = edits.filter_by(deleted=False).where(ChatRow.encrypted >= int(message.encrypted))
    newest = edits.order_by(ChatRow.date.desc(), ChatRow.id.desc()).limit(1)
    return None if message.deleted else ctx.db.scalar(newest)
