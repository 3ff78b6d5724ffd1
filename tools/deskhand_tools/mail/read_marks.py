"""Marking mail as read or unread on its server. Reading it here marks only the local copy."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import ColumnElement, select

from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Card, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.mail import account, archive_delete, copies, messages
from deskhand_tools.mail.archive_delete import AT_THE_LIMIT, MAX_AT_ONCE
from deskhand_tools.mail.search import finding
from deskhand_tools.storage.tables.mail import Folder, MessageRow
from deskhand_tools.text import matching
from deskhand_tools.text.phrasing import count
from deskhand_tools.text.plain import clipped

EVERYTHING = frozenset({"all", "every", "everything", "inbox"})
LISTED = 6
READ_HERE = MessageRow.seen.is_(False) & MessageRow.unread.is_(False)


def named(ctx: Context, words: str, read: bool) -> list[int]:
    """The ids of the messages meant. "All" is the inbox, with what was read only here."""
    said = set(matching.words(words))
    is_sweep = said & EVERYTHING and not said & archive_delete.PLURAL_PRONOUNS
    if not (read and is_sweep) or matching.keywords(words, finding.GENERIC | EVERYTHING):
        return archive_delete.named(ctx, words)
    unread = MessageRow.unread.is_(True) & (MessageRow.folder == Folder.INBOX) & copies.LISTED
    if ids := _newest(ctx, unread | READ_HERE):
        return ids
    raise NotFoundError("There is no unread mail in the inbox.")


def read_only_here(ctx: Context) -> list[int]:
    """The ids of mail that was read on this computer, and that its server has as unread."""
    return _newest(ctx, READ_HERE)


def tell_server(ctx: Context) -> Result | Proposal:
    return mark(ctx, read_only_here(ctx), True)


def mark(ctx: Context, ids: Sequence[int], read: bool) -> Result | Proposal:
    """Mark mail: after approval if a server's flag would change, else at once."""
    rows = [messages.row_of(ctx, message_id) for message_id in dict.fromkeys(ids)]
    differing = [row for row in rows if row.unread == read or _differs_on_server(row, read)]
    if not differing:
        raise ToolError(f"That mail is marked as {_word(read)} already.")
    payload = {"messages": [row.id for row in differing], "read": read}
    if any(_differs_on_server(row, read) for row in differing):
        return Proposal("mail.mark", payload)
    for row in differing:
        row.unread = not read
    return Result(_card(ctx, payload))


def _newest(ctx: Context, condition: ColumnElement[bool]) -> list[int]:
    query = select(MessageRow.id).where(condition).order_by(MessageRow.date.desc())
    return list(ctx.db.scalars(query.limit(MAX_AT_ONCE)))


def _differs_on_server(row: MessageRow, read: bool) -> bool:
    return row.account_id is not None and row.seen != read


def _word(read: bool) -> str:
    return "read" if read else "unread"


def _card(ctx: Context, payload: Payload) -> Card:
    ids, read = payload["messages"], payload["read"]
    shown = (replace(messages.get(ctx, one), unread=not read) for one in ids[:LISTED])
    notes = {
        f"And {len(ids) - LISTED:,} more.": len(ids) > LISTED,
        AT_THE_LIMIT: len(ids) == MAX_AT_ONCE,
    }
    items = tuple(message.item(ctx) for message in shown)
    return Card(f"Marked as {_word(read)}", items, tuple(filter(notes.get, notes)))


def _preview(ctx: Context, payload: Payload) -> Preview:
    rows = [messages.row_of(ctx, message_id) for message_id in payload["messages"]]
    owners = sorted({row.account_id for row in rows if row.account_id})
    lines = (f"{clipped(it.title, 150)}, from {it.sender}" for it in map(messages.from_row, rows))
    word = _word(payload["read"])
    return Preview(
        title=f"Mark {count(len(rows), 'message')} as {word} on the server?",
        verb=f"Mark as {word}",
        account=", ".join(account.get(ctx, owner).address for owner in owners),
        fields=(Field("Mail", "\n".join(lines), long=True),),
        basis=str([(row.mailbox, row.uid_validity, row.uid) for row in rows]),
    )


def _apply(ctx: Context, payload: Payload) -> Result:
    card = _card(ctx, payload)
    back = Proposal("mail.mark", {"messages": payload["messages"], "read": not payload["read"]})
    waiting = replace(card, headline=f"Approved marking as {_word(payload['read'])}")
    return Result(waiting, back, partial(_on_server, payload, card))


def _on_server(payload: Payload, card: Card, workspace: Workspace) -> Card:
    from deskhand_tools.mail.imap import changing

    changing.mark(workspace, payload["messages"], payload["read"])
    return card


MARK = Operation("mail.mark", _preview, _apply)
