"""The local copy of the user's mail: reading and storing messages."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, delete, select

from deskhand_tools.core.result import Card, Item, Kind, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError
from deskhand_tools.mail import copies
from deskhand_tools.mail.attachments.file import safe_name
from deskhand_tools.mail.mime.parsing import Parsed
from deskhand_tools.storage.tables.mail import Folder as Folder
from deskhand_tools.storage.tables.mail import MessageRow, SourceRow
from deskhand_tools.text.addresses import Party, joined, parties
from deskhand_tools.text.plain import clipped

REF = re.compile(rf"{Kind.MESSAGE}([0-9]{{1,15}})")
SNIPPET = 100


@dataclass(frozen=True)
class Message:
    """A stored mail, all of whose text is untrusted. An imported one has no `account_id`."""

    id: int
    sender: Party
    to: tuple[Party, ...]
    cc: tuple[Party, ...]
    reply_to: tuple[Party, ...]
    subject: str
    date: datetime | None
    body: str
    attachments: tuple[str, ...]
    unread: bool
    size: int
    folder: Folder
    account_id: int | None
    message_id: str
    thread: tuple[str, ...]

    @property
    def ref(self) -> str:
        return f"{Kind.MESSAGE}{self.id}"

    @property
    def title(self) -> str:
        return self.subject or "(no subject)"

    @property
    def snippet(self) -> str:
        own = (line for line in self.body[:2000].splitlines() if not line.startswith(">"))
        return clipped(" ".join(" ".join(own).split()), SNIPPET)

    @property
    def attached(self) -> str:
        """A line that names the attachments, if there are any."""
        names = ", ".join(map(safe_name, self.attachments))
        return f"Attached: {clipped(names, 300)}" if names else ""

    def item(self, ctx: Context, body: str = "", whole: bool = False) -> Item:
        sender = str(self.sender) if whole else self.sender.name or self.sender.address
        who = (
            f"to {clipped(joined(self.to), 100)}"
            if self.folder == Folder.SENT
            else f"from {clipped(sender, 150) or 'an unknown sender'}"
        )
        state, say = "unread" if self.unread else "", ctx.phrasing
        detail = ", ".join(filter(None, (who, say.moment(self.date) if self.date else "", state)))
        item = Item(clipped(self.title, 150), detail, body, self.ref, True)
        if not self.date:
            return item
        caption = " · ".join(filter(None, (who[0].upper() + who[1:], state.capitalize())))
        return replace(item, day=say.day(self.date), time=say.time(self.date), caption=caption)


def list_all(ctx: Context) -> list[Message]:
    """The mail of every folder, in the order in which it was stored."""
    query = select(MessageRow).where(copies.LISTED).order_by(MessageRow.id)
    return [from_row(row) for row in ctx.db.scalars(query)]


def get(ctx: Context, message: int | str) -> Message:
    """The message with that id or ref."""
    return from_row(row_of(ctx, message))


def source(ctx: Context, message_id: int) -> bytes | None:
    """The original bytes, unless the message was too large to keep and was never imported."""
    ids = (message_id, *copies.imported(ctx, [message_id]))
    found = (ctx.db.scalar(select(SourceRow.content).filter_by(id=one)) for one in ids)
    return next((content for content in found if content is not None), None)


def mark_read(ctx: Context, message: int | str, read: bool = True) -> Result:
    """Mark a message as read or unread, on this computer only."""
    row = row_of(ctx, message)
    row.unread = not read
    return Result(Card(f"Marked as {'read' if read else 'unread'}", (from_row(row).item(ctx),)))


def store(ctx: Context, parsed: Parsed, content: bytes | None, **columns: Any) -> MessageRow:
    """Add a message. `columns` give its folder and size, and where a server has it."""
    people = {name: parsed.people[name] for name in ("to", "cc", "reply_to")}
    names = (word for party in (parsed.sender, *people["to"], *people["cc"]) for word in party)
    row = MessageRow(
        fingerprint=parsed.fingerprint,
        message_id=parsed.message_id,
        thread=list(parsed.thread),
        sender_name=parsed.sender.name,
        sender_address=parsed.sender.address,
        people=people,
        subject=parsed.subject,
        date=parsed.date,
        attachments=list(parsed.attachments),
        unread=parsed.unread,
        keywords=" ".join((*names, *parsed.attachments)),
        body=parsed.body,
        **columns,
    )
    ctx.db.add(row)
    ctx.db.flush()
    if content is not None:
        ctx.db.add(SourceRow(id=row.id, content=content))
    return row


def discard(ctx: Context, *conditions: ColumnElement[bool]) -> None:
    """Remove messages from the local copy."""
    ids = select(MessageRow.id).where(*conditions)
    ctx.db.execute(delete(SourceRow).where(SourceRow.id.in_(ids)))
    ctx.db.execute(delete(MessageRow).where(*conditions))


def row_of(ctx: Context, message: int | str) -> MessageRow:
    match = REF.fullmatch(message if isinstance(message, str) else f"{Kind.MESSAGE}{message}")
    row = ctx.db.get(MessageRow, int(match[1])) if match else None
    if row is None:
        raise NotFoundError("That message is no longer there.", retry="Find it with search_mail.")
    return row


def from_row(row: MessageRow) -> Message:
    return Message(
        id=row.id,
        sender=Party(row.sender_name, row.sender_address),
        to=parties(row.people["to"]),
        cc=parties(row.people["cc"]),
        reply_to=parties(row.people["reply_to"]),
        subject=row.subject,
        date=row.date,
        body=row.body,
        attachments=tuple(row.attachments),
        unread=row.unread,
        size=row.size,
        folder=Folder(row.folder),
        account_id=row.account_id,
        message_id=row.message_id,
        thread=tuple(row.thread),
    )
