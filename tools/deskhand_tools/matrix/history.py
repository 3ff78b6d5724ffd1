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
from deskhand_tools.storage.tables.chat import PostRow, RoomRow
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
    for post, room in _received(ctx, senders):
        items.append(_item(ctx, post, room, contacts, LENGTH if items else NEWEST_LENGTH))
        if len(items) == limit:
            break
    return items


def _received(ctx: Context, senders: Collection[str] | None) -> Iterator[tuple[PostRow, Room]]:
    query = select(PostRow, RoomRow).join(RoomRow, RoomRow.id == PostRow.room).join(AccountRow)
    query = query.where(PostRow.replaces == "", PostRow.sender != AccountRow.user)
    if senders is not None:
        query = query.where(PostRow.sender.in_(senders))
    shown: Counter[int] = Counter()
    newest = query.order_by(PostRow.date.desc(), PostRow.id.desc())
    with ctx.db.execute(newest, execution_options={"yield_per": 100}) as found:
        for post, row in found:
            shown[row.id] += 1
            room = rooms.of_row(row)
            if senders or room.joined <= 2 or shown[row.id] <= MOST_PER_GROUP:
                yield post, room


def _item(
    ctx: Context, post: PostRow, room: Room, contacts: Mapping[str, Contact], length: int
) -> Item:
    """Anyone can take any name on Matrix, so only a contact is shown without their id."""
    contact, edit = contacts.get(post.sender), _last_edit(ctx, post)
    stranger = f"{post.sender} ({post.sender_name})" if post.sender_name else post.sender
    shown = edit or post
    body = DELETED if post.deleted else SEALED if shown.sealed else clipped(shown.body, length)
    details = {
        ctx.phrasing.moment(post.date): True,
        f"in {room.name or 'a group'}": room.name or room.joined > 2,
        "edited": edit,
        "not encrypted": room.encrypted and not (post.encrypted or post.deleted),
    }
    detail = ", ".join(words for words, holds in details.items() if holds)
    title, ref = (contact.name, contact.ref) if contact else (stranger, "")
    return Item(title, detail, body, ref, untrusted=True, sender=post.sender)


def _last_edit(ctx: Context, post: PostRow) -> PostRow | None:
    """Only its sender can edit a message, and an encrypted one only under encryption."""
    edits = select(PostRow).filter_by(room=post.room, replaces=post.event_id, sender=post.sender)
    edits = edits.filter_by(deleted=False).where(PostRow.encrypted >= int(post.encrypted))
    newest = edits.order_by(PostRow.date.desc(), PostRow.id.desc()).limit(1)
    return None if post.deleted else ctx.db.scalar(newest)
