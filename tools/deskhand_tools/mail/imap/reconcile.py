"""Comparing one mailbox with its local copy: deletions, read flags, and what is missing here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

from imapclient import IMAPClient
from sqlalchemy import ColumnElement, select, update

from deskhand_tools.core.workspace import Workspace
from deskhand_tools.mail import copies, messages
from deskhand_tools.mail.imap import protocol
from deskhand_tools.mail.imap.downloading import BATCH, Place
from deskhand_tools.storage.tables.mail import Folder, MessageRow

ROWS_AT_ONCE = 200
UIDS_AT_ONCE = 50_000  # A SEARCH is answered on one line, and imaplib reads none over 1 MB.
RECENT = timedelta(days=30)
ONLY_ARCHIVED = ("X-GM-RAW", "-in:inbox -in:sent -in:drafts")


@dataclass(frozen=True)
class Difference:
    """The UIDs that are `missing` here, the newest first, and the `highest` that is here."""

    place: Place
    total: int
    missing: list[int]
    highest: int


def compare(
    workspace: Workspace, client: IMAPClient, account_id: int, folder: Folder, mailbox: str
) -> Difference:
    """Take over a mailbox's deletions and read flags. The caller holds the "mailbox" lock."""
    state = client.select_folder(mailbox, readonly=True)
    place = Place(account_id, folder, mailbox, state[b"UIDVALIDITY"])
    spans = _spans(client, state[b"EXISTS"])
    only = ONLY_ARCHIVED if folder == Folder.ARCHIVE and protocol.is_gmail(client) else ()
    present = _search(client, spans, "UNDELETED", *only)
    known = _take_over(workspace, place, present, _search(client, spans, "UNSEEN"))
    missing, recent = present - known, set()
    if len(missing) > BATCH:  # UIDs follow the order of filing, which a migration upsets.
        recent = _search(client, spans, "SINCE", (workspace.clock.now() - RECENT).date())
    if not missing:  # So mail that still waits for its new UID has gone from there.
        forget(workspace, place.rows(), MessageRow.uid.is_(None))
    newest = sorted(missing, key=lambda uid: (uid in recent, uid), reverse=True)
    return Difference(place, len(present), newest, max(known, default=0))


def forget(workspace: Workspace, *conditions: ColumnElement[bool]) -> None:
    """Remove fetched messages from the local copy, in short transactions."""
    with workspace.reading() as ctx:
        ids = list(ctx.db.scalars(select(MessageRow.id).where(*conditions)))
    _forget(workspace, ids)


def _forget(workspace: Workspace, ids: Sequence[int]) -> None:
    """Remove fetched rows. An imported copy is listed again, and takes over the read flag."""
    for some in _chunks(ids):
        with workspace.writing() as ctx:
            for own, fetched in copies.imported(ctx, some).items():
                messages.row_of(ctx, own).unread = messages.row_of(ctx, fetched).unread
            messages.discard(ctx, MessageRow.id.in_(some))


def _take_over(workspace: Workspace, place: Place, present: set[int], unseen: set[int]) -> set[int]:
    """Apply the server's state to the rows, and return the UIDs that remain here."""
    columns = (MessageRow.uid, MessageRow.uid_validity, MessageRow.seen, MessageRow.folder)
    with workspace.reading() as ctx:
        query = select(MessageRow.id, *columns).where(place.rows(), MessageRow.uid.is_not(None))
        rows = ctx.db.execute(query).all()
    kept = {r.id: r for r in rows if r.uid in present and r.uid_validity == place.validity}
    _forget(workspace, [row.id for row in rows if row.id not in kept])
    # Only a change of the server's flag counts, so that one set on this computer stays.
    flipped = [row for row in kept.values() if row.seen != (row.uid not in unseen)]
    for seen in (True, False):
        ids = [row.id for row in flipped if (row.uid not in unseen) == seen]
        _update(workspace, ids, seen=seen, unread=not seen)
    refiled = [row.id for row in kept.values() if row.folder != place.folder]
    _update(workspace, refiled, folder=place.folder)
    return {row.uid for row in kept.values()}


def _update(workspace: Workspace, ids: Sequence[int], **values: object) -> None:
    for some in _chunks(ids):
        with workspace.writing() as ctx:
            ctx.db.execute(update(MessageRow).where(MessageRow.id.in_(some)).values(**values))


def _chunks(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + ROWS_AT_ONCE] for start in range(0, len(ids), ROWS_AT_ONCE))


def _spans(client: IMAPClient, size: int) -> list[list[str]]:
    """Criteria that together cover the mailbox. They name UIDs, which no deletion shifts."""
    if size <= UIDS_AT_ONCE:
        return [[]] if size else []
    marks = ",".join(map(str, range(UIDS_AT_ONCE, size, UIDS_AT_ONCE)))
    edges = (1, *sorted(client.search([marks])), "*")
    return [["UID", f"{first}:{last}"] for first, last in pairwise(edges)]


def _search(client: IMAPClient, spans: list[list[str]], *criteria: object) -> set[int]:
    return {uid for span in spans for uid in client.search([*span, *criteria])}
