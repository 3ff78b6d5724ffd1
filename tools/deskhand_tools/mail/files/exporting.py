"""Exporting mail as .eml files, and as JSON."""

import re
from collections.abc import Iterator
from datetime import date

from sqlalchemy import select

from deskhand_tools.core.exporter import Exporter, JsonList
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import account, copies, drafts, messages
from deskhand_tools.mail.mime import composing
from deskhand_tools.mail.search import coverage
from deskhand_tools.storage.tables.mail import MessageRow, SourceRow
from deskhand_tools.text.phrasing import count

_WHOLE = MessageRow.id.in_(select(SourceRow.id))


def eml_files(ctx: Context) -> Iterator[tuple[str, bytes]]:
    """A path and content for every draft, and for every message that is here whole.

    The path holds the folder and the read mark, so that the message's own bytes stay as they came.
    """
    query = select(MessageRow.id, MessageRow.subject, MessageRow.folder, MessageRow.unread)
    rows = ctx.db.execute(query.where(copies.LISTED).order_by(MessageRow.id)).all()
    for message_id, subject, folder, unread in rows:
        name = f"{_file_name(f'{message_id:06}', subject)}.{'unread' if unread else 'read'}"
        if (content := messages.source(ctx, message_id)) is not None:
            yield f"mail/{folder.title()}/{name}.eml", content
    for draft in reversed(drafts.list_all(ctx)):
        name = _file_name(f"draft-{draft.id:06}", draft.subject)
        yield f"mail/Drafts/{name}.eml", eml(ctx, draft.ref)


def left_out(ctx: Context) -> list[str]:
    """A sentence on each kind of mail that `eml_files` does not give."""
    ids = list(ctx.db.scalars(select(MessageRow.id).where(~_WHOLE)))
    large = len(ids) - len(set(copies.imported(ctx, ids).values()))
    sentence = f"Left out, as too large to keep here: {count(large, 'message')}."
    gaps = [gap for own in account.list_all(ctx) for gap in coverage.gaps(own.entry)]
    return [f"{sentence} Your mail server still has that mail.", *gaps] if large else gaps


def eml(ctx: Context, ref: str) -> bytes:
    """One draft, or one message exactly as it came."""
    if ref.startswith(Kind.DRAFT):
        draft = drafts.get(ctx, ref)
        written = (draft.updated or ctx.now).astimezone(ctx.zone)
        return composing.unsent(draft, written, drafts.files(ctx, draft))
    content = messages.source(ctx, messages.get(ctx, ref).id)
    if content is None:
        raise ToolError("That message was too large to keep here. Save it from your webmail.")
    return content


def _file_name(number: str, subject: str) -> str:
    """A name with only the subject's letters and digits, so that it names no other folder."""
    words = re.findall(r"[^\W_]+", subject[:50])
    return "-".join((number, *words))


def _drafts(ctx: Context, start: date, end: date) -> list[dict[str, object]]:
    return [
        {
            "to": [party.address for party in draft.to],
            "cc": [party.address for party in draft.cc],
            "subject": draft.subject,
            "body": draft.body,
            "attachments": [attachment.name for attachment in draft.attachments],
        }
        for draft in drafts.list_all(ctx)
    ]


def _messages(ctx: Context, start: date, end: date) -> list[dict[str, object]]:
    return [
        {"from": message.sender.address, "subject": message.subject, "body": message.body}
        for message in messages.list_all(ctx)
    ]


_JSON = (JsonList("drafts", 30, _drafts), JsonList("messages", 50, _messages))
EXPORTERS = (Exporter(eml_files, left_out, _JSON),)
