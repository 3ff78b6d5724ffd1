"""Bringing the local copy in line with the server. It only reads, and marks nothing as read."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from imapclient import IMAPClient
from sqlalchemy import ColumnElement, select, update

from deskhand_tools.accounts import book
from deskhand_tools.mail import imap, messages, parsing
from deskhand_tools.mail.parsing import Parsed, UnreadableError
from deskhand_tools.storage.tables.mail import Folder, MessageRow
from deskhand_tools.workspace import Context, Workspace

RECENT = 500
LARGEST = 20  # However old, so that a full mailbox can be cleared.
LARGE_BYTES = 1_000_000
WHOLE_BYTES = 5_000_000
START_BYTES = 200_000
BATCH_BYTES = 5_000_000
BATCH_UIDS = 500
UNREADABLE = b"Subject: (a message that cannot be shown)\r\n\r\nOpen it in your webmail."


@dataclass(frozen=True)
class Place:
    """A mailbox on the server. Its UIDs mean something only while `validity` stays the same."""

    account_id: int
    folder: Folder
    mailbox: str
    validity: int

    def rows(self) -> ColumnElement[bool]:
        return (MessageRow.account_id == self.account_id) & (MessageRow.mailbox == self.mailbox)


def fetch_all(workspace: Workspace, client: IMAPClient, account_id: int) -> int:
    """Returns how many messages are new. The caller holds the "mailbox" lock."""
    mailboxes, labels = imap.mailboxes(client), imap.is_gmail(client)
    with workspace.writing() as ctx:
        book.configure(ctx, account_id, mailboxes=mailboxes, labels=labels)
        elsewhere = MessageRow.mailbox.not_in(mailboxes.values())
        messages.discard(ctx, MessageRow.account_id == account_id, elsewhere)
    new = sum(fetch_folder(workspace, client, account_id, *entry) for entry in mailboxes.items())
    note_quota(workspace, client, account_id)
    return new


def fetch_folder(
    workspace: Workspace,
    client: IMAPClient,
    account_id: int,
    folder: Folder,
    mailbox: str,
    also: Sequence[int] = (),
) -> int:
    """`also` are UIDs to fetch whatever their age."""
    state = client.select_folder(mailbox, readonly=True)
    place, size = Place(account_id, folder, mailbox, state[b"UIDVALIDITY"]), state[b"EXISTS"]
    known = _refresh(workspace, client, place)
    all_mail = folder == Folder.ARCHIVE and imap.is_gmail(client)
    wanted = {*also, *(_worth_having(client, size) if size and not all_mail else ())} - known
    facts = _fetch(client, sorted(wanted), ["FLAGS", "RFC822.SIZE", "INTERNALDATE"])
    facts = {uid: fact for uid, fact in facts.items() if imap.DELETED not in fact[b"FLAGS"]}
    new = 0
    for contents in _download(client, {uid: fact[b"RFC822.SIZE"] for uid, fact in facts.items()}):
        read = {uid: _parsed(content, facts[uid]) for uid, content in contents.items()}
        with workspace.writing() as ctx:
            new += sum(_keep(ctx, place, uid, read[uid], contents[uid], facts[uid]) for uid in read)
    with workspace.writing() as ctx:
        messages.discard(ctx, place.rows(), MessageRow.uid.is_(None))
    return new


def note_quota(workspace: Workspace, client: IMAPClient, account_id: int) -> None:
    quota = imap.quota(client)
    with workspace.writing() as ctx:
        before = book.get(ctx, account_id).config.get("quota")
        cleared = {"full": False} if quota and before and quota[0] < before[0] else {}
        book.configure(ctx, account_id, None, quota=quota, **cleared)


def _refresh(workspace: Workspace, client: IMAPClient, place: Place) -> set[int]:
    """Take over deletions and read flags, and return the UIDs that remain here."""
    with workspace.writing() as ctx:
        messages.discard(ctx, place.rows(), MessageRow.uid_validity != place.validity)
        query = select(MessageRow.uid, MessageRow.id, MessageRow.seen).where(place.rows())
        known = {uid: (row_id, seen) for uid, row_id, seen in ctx.db.execute(query) if uid}
    flags = {uid: fact[b"FLAGS"] for uid, fact in _fetch(client, list(known), ["FLAGS"]).items()}
    remaining = {uid for uid in flags if imap.DELETED not in flags[uid]}
    with workspace.writing() as ctx:
        for uid, (row_id, seen) in known.items():
            if uid not in remaining:
                messages.discard(ctx, MessageRow.id == row_id)
            elif (now_seen := imap.SEEN in flags[uid]) != seen:
                # Only a change counts, so that a flag set on this computer stays.
                row = update(MessageRow).filter_by(id=row_id)
                ctx.db.execute(row.values(seen=now_seen, unread=not now_seen))
    return remaining


def _worth_having(client: IMAPClient, size: int) -> list[int]:
    recent = list(client.search([f"{max(1, size - RECENT + 1)}:*"]))
    if size <= RECENT:
        return recent
    sizes = _fetch(client, client.search(["LARGER", LARGE_BYTES]), ["RFC822.SIZE"])
    return recent + sorted(sizes, key=lambda uid: -sizes[uid][b"RFC822.SIZE"])[:LARGEST]


def _fetch(client: IMAPClient, uids: Sequence[int], items: list[str]) -> dict[int, Any]:
    """Without what the server volunteers about other messages."""
    found: dict[int, Any] = {}
    for start in range(0, len(uids), BATCH_UIDS):
        batch = uids[start : start + BATCH_UIDS]
        answers = client.fetch(batch, items)
        found |= {uid: answers[uid] for uid in batch if uid in answers}
    return found


def _download(client: IMAPClient, sizes: Mapping[int, int]) -> Iterator[dict[int, bytes]]:
    """The newest first, in batches that bound memory and the length of a transaction."""
    batch: list[int] = []
    for uid in sorted(sizes, reverse=True):
        if sizes[uid] > WHOLE_BYTES:
            yield _bodies(client, [uid], f"BODY.PEEK[]<0.{START_BYTES}>")
            continue
        batch.append(uid)
        if len(batch) >= 50 or sum(sizes[one] for one in batch) > BATCH_BYTES:
            yield _bodies(client, batch, "BODY.PEEK[]")
            batch = []
    yield _bodies(client, batch, "BODY.PEEK[]")


def _bodies(client: IMAPClient, uids: list[int], item: str) -> dict[int, bytes]:
    answers = sorted(_fetch(client, uids, [item]).items())
    return {
        uid: content
        for uid, answer in answers
        for key, content in answer.items()
        if key.startswith(b"BODY[]") and content is not None
    }


def _parsed(content: bytes, fact: Mapping[bytes, Any]) -> Parsed:
    try:
        parsed = parsing.parse(content)
    except UnreadableError:
        parsed = parsing.parse(UNREADABLE)
    date, arrived = parsed.date, fact.get(b"INTERNALDATE")
    if date is None and isinstance(arrived, datetime):
        with suppress(OverflowError, OSError, ValueError):
            date = arrived.astimezone(UTC)
    return replace(parsed, date=date, unread=imap.SEEN not in fact[b"FLAGS"])


def _keep(
    ctx: Context, place: Place, uid: int, parsed: Parsed, content: bytes, fact: Mapping[bytes, Any]
) -> bool:
    """Whether it is new. One that Deskhand moved here has a row that waits for its new UID."""
    moved = select(MessageRow).filter_by(uid=None, fingerprint=parsed.fingerprint())
    if row := ctx.db.scalar(moved.where(place.rows()).limit(1)):
        row.uid, row.uid_validity = uid, place.validity
        return False
    messages.store(
        ctx,
        parsed,
        content if fact[b"RFC822.SIZE"] <= WHOLE_BYTES else None,
        size=fact[b"RFC822.SIZE"],
        folder=place.folder,
        account_id=place.account_id,
        mailbox=place.mailbox,
        uid_validity=place.validity,
        uid=uid,
        seen=not parsed.unread,
    )
    return True
