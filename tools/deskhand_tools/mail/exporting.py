"""Exporting mail as .eml files."""

import re
from collections.abc import Iterator

from sqlalchemy import select

from deskhand_tools.errors import ToolError
from deskhand_tools.mail import composing, drafts, messages
from deskhand_tools.result import Kind
from deskhand_tools.storage.tables.mail import MessageRow, SourceRow
from deskhand_tools.workspace import Context


def eml_files(ctx: Context) -> Iterator[tuple[str, bytes]]:
    """A file name and content for every draft, and every message that is here whole."""
    query = select(MessageRow.id, MessageRow.subject).join(SourceRow, SourceRow.id == MessageRow.id)
    for message_id, subject in ctx.db.execute(query.order_by(MessageRow.id)).all():
        yield _file_name(f"{message_id:06}", subject), messages.source(ctx, message_id) or b""
    for draft in reversed(drafts.list_all(ctx)):
        yield _file_name(f"draft-{draft.id:06}", draft.subject), eml(ctx, draft.ref)


def eml(ctx: Context, ref: str) -> bytes:
    """One draft, or one message exactly as it came."""
    if ref.startswith(Kind.DRAFT):
        draft = drafts.get(ctx, ref)
        return composing.unsent(draft, (draft.updated or ctx.now).astimezone(ctx.zone))
    content = messages.source(ctx, messages.get(ctx, ref).id)
    if content is None:
        raise ToolError("That message was too large to fetch whole. Save it from your webmail.")
    return content


def _file_name(number: str, subject: str) -> str:
    """Only letters and digits of the subject, so that it can never name another folder."""
    words = re.findall(r"[^\W_]+", subject[:50])
    return "-".join((number, *words)) + ".eml"
