"""Downloading messages from the selected mailbox into the local copy. Nothing is marked as read."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from imapclient import IMAPClient
from sqlalchemy import ColumnElement, select

from deskhand_tools.core.workspace import Context
from deskhand_tools.mail import calendar_parts, messages
from deskhand_tools.mail.imap import protocol
from deskhand_tools.mail.mime import parsing, structure
from deskhand_tools.mail.mime.parsing import Parsed
from deskhand_tools.mail.mime.structure import UnreadableError
from deskhand_tools.storage.tables.mail import MAX_SOURCE_BYTES, Folder, MessageRow

BATCH = 50
BATCH_BYTES = 5_000_000
START_BYTES = 200_000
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


@dataclass(frozen=True)
class Download:
    parsed: Parsed
    content: bytes
    size: int


def download(client: IMAPClient, uids: Sequence[int]) -> Iterator[dict[int, Download]]:
    """Yield the messages by UID, in groups that bound memory and a transaction's length.

    A message that the server no longer has, or gives no content for, is left out.
    """
    facts = client.fetch(uids, ["FLAGS", "RFC822.SIZE", "INTERNALDATE"])
    sizes = {uid: facts[uid].get(b"RFC822.SIZE") or 0 for uid in uids if uid in facts}
    for group in _groups(sizes):
        whole = sizes[group[0]] <= structure.MAX_BYTES
        answers = client.fetch(group, ["BODY.PEEK[]" + ("" if whole else f"<0.{START_BYTES}>")])
        yield {
            uid: Download(_parsed(content, facts[uid]), content, sizes[uid] or len(content))
            for uid in sorted(answers)
            for key, content in answers[uid].items()
            if key.startswith(b"BODY[]") and content is not None
        }


def keep(ctx: Context, place: Place, downloads: Mapping[int, Download]) -> int:
    """Store downloaded messages, and return how many are new.

    Mail that Deskhand moved here is not: it has a row that waits for its new UID.
    """
    here = select(MessageRow.uid).where(place.rows(), MessageRow.uid.in_(downloads))
    known = set(ctx.db.scalars(here.filter_by(uid_validity=place.validity)))
    moved = list(ctx.db.scalars(select(MessageRow).filter_by(uid=None).where(place.rows())))
    new = 0
    for uid, one in downloads.items():
        if uid in known:
            continue
        fingerprint = one.parsed.fingerprint if moved else ""
        if row := next((row for row in moved if row.fingerprint == fingerprint), None):
            row.uid, row.uid_validity = uid, place.validity
            moved.remove(row)
            continue
        # An invitation is read again whenever it is shown, so its mail is kept whole.
        limit = structure.MAX_BYTES if one.parsed.calendars else MAX_SOURCE_BYTES
        row = messages.store(
            ctx,
            one.parsed,
            one.content if one.size <= limit else None,
            size=one.size,
            folder=place.folder,
            account_id=place.account_id,
            mailbox=place.mailbox,
            uid_validity=place.validity,
            uid=uid,
            seen=not one.parsed.unread,
        )
        calendar_parts.announce(ctx, row, one.parsed)
        new += 1
    return new


def _groups(sizes: Mapping[int, int]) -> Iterator[list[int]]:
    group: list[int] = []
    total = 0
    for uid, size in sizes.items():
        if group and (total + size > BATCH_BYTES or len(group) == BATCH):
            yield group
            group, total = [], 0
        group.append(uid)
        total += size
    if group:
        yield group


def _parsed(content: bytes, fact: Mapping[bytes, Any]) -> Parsed:
    try:
        parsed = parsing.parse(content)
    except UnreadableError:
        parsed = parsing.parse(UNREADABLE)
    date, arrived = parsed.date, fact.get(b"INTERNALDATE")
    if date is None and isinstance(arrived, datetime):
        with suppress(OverflowError, OSError, ValueError):
            date = arrived.astimezone(UTC)
    return replace(parsed, date=date, unread=protocol.SEEN not in fact.get(b"FLAGS", ()))
