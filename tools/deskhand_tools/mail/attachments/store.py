"""The files of drafts. A draft lists them, and each content is stored once, under its hash.

Contents are outside the undo journal, which would copy them at each change. They stay for as long
as a draft, its undo record or an unsent mail lists them.
"""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import select, text
from sqlalchemy.dialects.sqlite import insert

from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.mail.attachments.file import File, size_text
from deskhand_tools.storage.tables.mail import AttachmentContentRow
from deskhand_tools.text.files import MEGABYTE

MAX_MEGABYTES = 25
MAX_FILES = 100
UNLISTED = """
    DELETE FROM attachment_contents WHERE digest NOT IN (
        SELECT json_extract(value, '$[3]') FROM (
            SELECT attachments AS listed FROM drafts
            UNION ALL SELECT json_extract(letter, '$.attachments') FROM outbox
            WHERE state NOT IN ('sent', 'closed')
            UNION ALL SELECT json_extract(image, '$.attachments') FROM images
            WHERE table_name = 'drafts' AND (row_id IN (SELECT id FROM drafts)
            OR row_id NOT IN (SELECT draft_id FROM outbox WHERE state = 'sent'))
        ), json_each(listed)
    )
"""


class Attachment(NamedTuple):
    """A file as a draft lists it. It is stored as a JSON list, in this order."""

    name: str
    type: str
    size: int
    digest: str

    def __str__(self) -> str:
        return f"{self.name} ({size_text(self.size)})"


def check_limits(sizes: Sequence[int]) -> None:
    """Refuse more than one mail can carry."""
    if len(sizes) > MAX_FILES:
        raise ToolError(f"A mail can carry {MAX_FILES} files at most. Put them in a zip file.")
    if sum(sizes) > MAX_MEGABYTES * MEGABYTE:
        raise ToolError(
            f"That makes {size_text(sum(sizes))} of attachments, and a mail can carry"
            f" {MAX_MEGABYTES} MB. Send fewer files, or a link to them."
        )


def describe(file: File) -> Attachment:
    digest = hashlib.sha256(file.content).hexdigest()
    return Attachment(file.name, file.type, len(file.content), digest)


def keep(ctx: Context, files: Iterable[File]) -> tuple[Attachment, ...]:
    """Store the contents. A draft must list them by the end of the transaction."""
    kept = []
    for file in files:
        kept.append(describe(file))
        row = insert(AttachmentContentRow).values(digest=kept[-1].digest, content=file.content)
        ctx.db.execute(row.on_conflict_do_nothing())
    return tuple(kept)


def load(ctx: Context, attachment: Attachment) -> File:
    query = select(AttachmentContentRow.content).filter_by(digest=attachment.digest)
    if (content := ctx.db.scalar(query)) is None:
        raise ToolError("An attachment is no longer kept here. Remove it, and attach it again.")
    return File(attachment.name, attachment.type, content)


def release(ctx: Context) -> None:
    """Delete the contents that nothing lists any more."""
    ctx.db.flush()
    if ctx.db.scalar(select(AttachmentContentRow.digest).limit(1)):
        ctx.db.execute(text(UNLISTED))
