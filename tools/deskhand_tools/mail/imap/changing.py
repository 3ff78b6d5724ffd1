"""Moving, marking and erasing mail on its server, once approved. It is tried once, not queued."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from imapclient import IMAPClient
from sqlalchemy import select, update

from deskhand_tools.accounts import locks, store
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import account, copies, messages
from deskhand_tools.mail.account import FULL, FullError
from deskhand_tools.mail.imap import downloading, fetching, folders, protocol, save_sent
from deskhand_tools.mail.imap.downloading import Place
from deskhand_tools.mail.link import signed_in
from deskhand_tools.outbox import entries
from deskhand_tools.storage.tables.mail import Folder, MessageRow
from deskhand_tools.storage.tables.outbox import Delivery, OutboxRow

MOVED_ON = "That mail has changed on the server, so it was left alone. Sync, then ask again."


def carry_out(
    workspace: Workspace, ids: Sequence[int], to: Folder | None, card: Card, mailbox: str = ""
) -> Card:
    """Move the messages of one account, or with no `to` erase them. Returns the receipt.

    Their imported copies follow them. `mailbox` names a destination other than the main one.
    """
    with locks.holding(workspace, "mailbox"):
        with workspace.reading() as ctx:
            places = _places(ctx, ids)
            own = account.get(ctx, next(iter(places)).account_id)
        try:
            with signed_in(workspace, own) as client:
                _change(workspace, client, places, to, mailbox)
                fetching.note_quota(workspace, client, own.id)
        except FullError:
            with workspace.writing() as ctx:
                store.configure(ctx, own.id, full=True)
            raise ToolError(
                f"Nothing was moved. {FULL}",
                retry="Call delete_mail to free space.",
                suggested_tools=("delete_mail",),
            ) from None
    return card if to else _carry_on(workspace, own.id, card)


def mark(workspace: Workspace, ids: Sequence[int], read: bool) -> None:
    """Set or clear the read flag: here as soon as each mailbox has it, and in imported mail."""
    with locks.holding(workspace, "mailbox"):
        with workspace.reading() as ctx:
            fetched = [one for one in ids if messages.row_of(ctx, one).account_id]
            places = _places(ctx, fetched)
            owners = [account.get(ctx, one) for one in {place.account_id for place in places}]
        for own in owners:
            with signed_in(workspace, own) as client:
                for place in (place for place in places if place.account_id == own.id):
                    _mark(workspace, client, place, places[place], read)
    with workspace.writing() as ctx:
        ctx.db.execute(update(MessageRow).where(MessageRow.id.in_(ids)).values(unread=not read))


def _mark(
    workspace: Workspace, client: IMAPClient, place: Place, uids: list[int], read: bool
) -> None:
    _select(client, place, uids)
    (client.add_flags if read else client.remove_flags)(uids, [protocol.SEEN], silent=True)
    with workspace.writing() as ctx:
        rows = update(MessageRow).where(place.rows(), MessageRow.uid.in_(uids))
        ctx.db.execute(rows.values(seen=read, unread=not read))


def _places(ctx: Context, ids: Sequence[int]) -> dict[Place, list[int]]:
    places = defaultdict(list)
    for row in (messages.row_of(ctx, message_id) for message_id in ids):
        if not (row.account_id and row.mailbox and row.uid_validity and row.uid):
            raise ToolError(MOVED_ON)
        place = Place(row.account_id, Folder(row.folder), row.mailbox, row.uid_validity)
        places[place].append(row.uid)
    return places


def _change(
    workspace: Workspace,
    client: IMAPClient,
    places: dict[Place, list[int]],
    to: Folder | None,
    mailbox: str,
) -> None:
    for place, uids in places.items():
        _select(client, place, uids)  # Every one is checked before any is touched.
    for place, uids in places.items():
        if to:
            _move(workspace, client, place, uids, to, mailbox)
        else:
            _erase(workspace, client, place, uids)


def _select(client: IMAPClient, place: Place, uids: list[int]) -> None:
    """Select the mailbox, checking that the UIDs still name the same mail."""
    same = client.select_folder(place.mailbox)[b"UIDVALIDITY"] == place.validity
    if not same or not set(uids) <= set(client.fetch(uids, ["FLAGS"])):
        raise ToolError(MOVED_ON)


def _move(
    workspace: Workspace,
    client: IMAPClient,
    place: Place,
    uids: list[int],
    to: Folder,
    mailbox: str,
) -> None:
    """Move the messages. Their rows stay for refs and Undo, and get their new UIDs by a fetch."""
    destination = mailbox or folders.layout(client).main.get(to) or protocol.create(client, to)
    next_uid = client.select_folder(destination, readonly=True).get(b"UIDNEXT", 1)
    _select(client, place, uids)
    protocol.move(client, uids, destination)
    with workspace.writing() as ctx:
        ids = _ids(ctx, place, uids)
        imported = MessageRow.id.in_(copies.imported(ctx, ids))
        ctx.db.execute(update(MessageRow).where(imported).values(folder=to))
        rows = update(MessageRow).where(MessageRow.id.in_(ids))
        moved = rows.values(folder=to, mailbox=destination, uid=None, uid_validity=None)
        names = list(ctx.db.scalars(moved.returning(MessageRow.message_id)))
        if not mailbox:  # It may have been made just now.
            main = account.get(ctx, place.account_id).mailboxes | {to: destination}
            store.configure(ctx, place.account_id, mailboxes=main)
    validity = client.select_folder(destination, readonly=True)[b"UIDVALIDITY"]
    if to == Folder.ARCHIVE and protocol.is_gmail(client):  # They were there all along.
        arrived = [
            uid for name in names if name for uid in protocol.holding(client, destination, name)
        ]
    else:
        arrived = sorted(client.search(["UID", f"{next_uid}:*"]))[-len(uids) :]
    for downloads in downloading.download(client, arrived):
        with workspace.writing() as ctx:
            downloading.keep(ctx, Place(place.account_id, to, destination, validity), downloads)


def _ids(ctx: Context, place: Place, uids: list[int]) -> list[int]:
    return list(ctx.db.scalars(select(MessageRow.id).where(place.rows(), MessageRow.uid.in_(uids))))


def _erase(workspace: Workspace, client: IMAPClient, place: Place, uids: list[int]) -> None:
    _select(client, place, uids)
    protocol.erase(client, uids)
    with workspace.writing() as ctx:
        ids = _ids(ctx, place, uids)
        messages.discard(ctx, MessageRow.id.in_([*ids, *copies.imported(ctx, ids)]))
        store.configure(ctx, place.account_id, full=False)


def _carry_on(workspace: Workspace, account_id: int, card: Card) -> Card:
    """With space freed, file what waited for it, and point to the mail that it stopped."""
    with locks.holding(workspace, "outbox"):
        notes = save_sent.file_waiting(workspace, account_id)
    with workspace.reading() as ctx:
        stopped = (OutboxRow.state == Delivery.NOT_SENT, OutboxRow.problem == FULL)
        found = entries.where(ctx, OutboxRow.account_id == account_id, *stopped)
    card = replace(card, notes=(*card.notes, *notes))
    if not found:
        return card
    advice = f"Now call send_email with draft {found[0].item().ref}."
    return replace(card, suggested_tools=("send_email",), advice=advice)
