"""Drafts: mail that the user has written and not sent."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from urllib.parse import quote, urlencode

from sqlalchemy import select

from deskhand_tools.contacts.contact import is_email
from deskhand_tools.core.result import Card, Item, Kind, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError
from deskhand_tools.mail.attachments import store
from deskhand_tools.mail.attachments.file import File
from deskhand_tools.mail.attachments.store import Attachment
from deskhand_tools.mail.messages import Folder, Message
from deskhand_tools.outbox.channel import SHOWN_BODY, Entry, Outgoing
from deskhand_tools.storage.tables.mail import DraftRow
from deskhand_tools.storage.tables.outbox import Delivery, OutboxRow
from deskhand_tools.text.addresses import Party
from deskhand_tools.text.plain import clipped, one_line, storable

REF = re.compile(rf"{Kind.DRAFT}([0-9]{{1,15}})")
MAX_RECIPIENTS = 500
MAX_SUBJECT = 1000
MAX_THREAD = 20


@dataclass(frozen=True)
class Draft:
    """An unsent mail. Two drafts are equal if they would send the same mail.

    Attributes:
        thread: For a reply, the Message-IDs before it; the last is the one that it answers.
        calendar: An invitation or an answer to one, as iCalendar text with a METHOD.
        id: Zero until it is saved.
        foreign: Its subject or names came from someone else's mail, or from a file.
        account_id: The account to send from; by default the first.
    """

    to: tuple[Party, ...] = ()
    subject: str = ""
    body: str = ""
    cc: tuple[Party, ...] = ()
    bcc: tuple[Party, ...] = ()
    thread: tuple[str, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    calendar: str = ""
    id: int = field(default=0, compare=False)
    foreign: bool = field(default=False, compare=False)
    account_id: int | None = field(default=None, compare=False)
    updated: datetime | None = field(default=None, compare=False)

    @property
    def ref(self) -> str:
        return f"{Kind.DRAFT}{self.id}"

    @property
    def recipients(self) -> tuple[Party, ...]:
        return (*self.to, *self.cc, *self.bcc)

    def item(self, length: int = SHOWN_BODY) -> Item:
        title, body = self.subject or "(no subject)", clipped(self.body, length)
        if self.attachments and length:
            names = clipped(", ".join(attachment.name for attachment in self.attachments), 300)
            body = f"{body}\nAttached: {names}".strip()
        return Item(
            title, self.outgoing().addressed() or "no recipient yet", body, self.ref, self.foreign
        )

    def outgoing(self) -> Outgoing:
        return Outgoing(self.to, self.body, self.subject, self.cc, self.bcc, self.foreign)

    def details(self) -> dict[str, Any]:
        """What is stored of it besides `outgoing`, in its row and in the outbox."""
        listed = list(map(list, self.attachments))
        return {"thread": list(self.thread), "attachments": listed, "calendar": self.calendar}

    def fingerprint(self) -> str:
        content = (self.to, self.cc, self.bcc, self.subject, self.body, self.thread)
        parts = filter(None, (self.attachments, self.calendar))
        return hashlib.sha256(json.dumps((*content, *parts)).encode()).hexdigest()


def list_all(ctx: Context) -> list[Draft]:
    """The drafts, the latest first."""
    query = select(DraftRow).order_by(DraftRow.updated.desc(), DraftRow.id.desc())
    return [_draft(row) for row in ctx.db.scalars(query)]


def get(ctx: Context, draft: int | str) -> Draft:
    """The draft with that id or ref."""
    return _draft(_row(ctx, draft))


def files(ctx: Context, draft: Draft) -> list[File]:
    return [store.load(ctx, attachment) for attachment in draft.attachments]


def exists(ctx: Context, draft_id: int) -> bool:
    return ctx.db.get(DraftRow, draft_id) is not None


def save(ctx: Context, draft: Draft) -> Result:
    """Add a draft that has no id, or change the one that has. The card's item has its ref."""
    return Result(Card("Draft changed" if draft.id else "Draft saved", (put(ctx, draft).item(),)))


def put(ctx: Context, draft: Draft) -> Draft:
    """Store a draft. A new one that equals a stored one is that one, so a retry doubles nothing."""
    draft = cleaned(draft)
    if draft.id:
        row = _row(ctx, draft.id)
        if _draft(row) == draft and row.account_id == draft.account_id:
            return _draft(row)
        _refuse_if_on_its_way(ctx, row.id)
    elif twin := twin_of(ctx, draft):
        return twin
    else:
        row = DraftRow()
    changes = draft.outgoing().stored() | {
        **draft.details(),
        "account_id": draft.account_id,
        "updated": ctx.now,
    }
    for name, value in changes.items():
        setattr(row, name, value)
    ctx.db.add(row)
    ctx.db.flush()
    return _draft(row)


def attach(ctx: Context, ref: str, picked: Iterable[File]) -> Result:
    """Add files that the user picked. They are copied, so a later change on disk is not sent."""
    draft = get(ctx, ref)
    return save(ctx, replace(draft, attachments=(*draft.attachments, *store.keep(ctx, picked))))


def detach(ctx: Context, ref: str, name: str) -> Result:
    draft = get(ctx, ref)
    kept = tuple(attachment for attachment in draft.attachments if attachment.name != name)
    if kept == draft.attachments:
        raise NotFoundError(f"That draft has no attachment {name!r}.")
    return save(ctx, replace(draft, attachments=kept))


def twin_of(ctx: Context, draft: Draft) -> Draft | None:
    query = select(DraftRow).where(DraftRow.subject == draft.subject, DraftRow.body == draft.body)
    return next((twin for twin in map(_draft, ctx.db.scalars(query)) if twin == draft), None)


def delete(ctx: Context, draft: int | str) -> Result:
    row = _row(ctx, draft)
    _refuse_if_on_its_way(ctx, row.id)
    ctx.db.delete(row)
    store.release(ctx)
    return Result(Card("Draft deleted", (replace(_draft(row).item(), body="", ref=""),)))


def reply_to(
    message: Message, body: str = "", own: Collection[str] = (), everyone: bool = False
) -> Draft:
    """An unsaved answer in the message's thread. `own` holds the user's addresses.

    One's own mail to others is followed up. One's own mail to oneself, as a contact form sends
    it, is answered like any other. With `everyone`, its other recipients get a copy.
    """
    sender = message.sender.address.casefold()
    others = tuple(party for party in message.to if party.address.casefold() != sender)
    is_own = message.folder == Folder.SENT or sender in own
    to_oneself = all(party.address.casefold() in own for party in others)
    to = message.reply_to or (message.sender,)
    if is_own and not (to_oneself and message.reply_to):
        to = others or message.cc or to
    subject = message.subject if re.match(r"(?i)re:", message.subject) else f"Re: {message.subject}"
    thread = (*message.thread, message.message_id) if message.message_id else ()
    taken = {*own, *(party.address.casefold() for party in to)}
    copied = (party for party in (*message.to, *message.cc) if everyone and is_email(party.address))
    return Draft(
        to=tuple(party for party in to if is_email(party.address)),
        cc=tuple(party for party in copied if party.address.casefold() not in taken),
        subject=subject[:MAX_SUBJECT],
        body=body,
        thread=thread[:1] + thread[1:][-MAX_THREAD:],
        foreign=True,
        account_id=message.account_id,
    )


def mailto_url(draft: Draft) -> str:
    """The URL that opens the draft in the user's own mail program (RFC 6068)."""

    def addresses(people: Iterable[Party]) -> str:
        return ",".join(party.address for party in people)

    fields = {
        "cc": addresses(draft.cc),
        "bcc": addresses(draft.bcc),
        "subject": one_line(draft.subject),
        "in-reply-to": "".join(draft.thread[-1:]),
        "body": draft.body.replace("\n", "\r\n"),
    }
    query = urlencode({key: value for key, value in fields.items() if value}, quote_via=quote)
    return f"mailto:{quote(addresses(draft.to), safe='@,')}?{query}".removesuffix("?")


def cleaned(draft: Draft) -> Draft:
    """The draft with no line break in a header, and each recipient named once."""
    if len(draft.recipients) > MAX_RECIPIENTS:
        raise ToolError(f"A mail can have {MAX_RECIPIENTS} recipients at most. Split the list.")
    if len(draft.subject) > MAX_SUBJECT:
        raise ToolError(f"The subject is over {MAX_SUBJECT:,} characters. Shorten it.")
    if not all(is_email(party.address) for party in draft.recipients):
        raise QuestionError("A recipient's email address is not whole. What is it?", "to")
    attachments = tuple(dict.fromkeys(draft.attachments))
    store.check_limits([attachment.size for attachment in attachments])
    seen: set[str] = set()

    def distinct(people: Iterable[Party]) -> tuple[Party, ...]:
        kept = []
        for name, address in people:
            if address.casefold() not in seen:
                seen.add(address.casefold())
                kept.append(Party(_header_text(name)[:200].strip(), address))
        return tuple(kept)

    return replace(
        draft,
        to=distinct(draft.to),
        cc=distinct(draft.cc),
        bcc=distinct(draft.bcc),
        attachments=attachments,
        subject=_header_text(draft.subject),
        body=re.sub(r"\r\n?", "\n", storable(draft.body)).strip("\n").rstrip(),
    )


def as_approved(entry: Entry) -> Draft:
    """The draft as it was when the outbox entry was made from it."""
    return _from_columns(entry.details, id=entry.draft_id, account_id=entry.account_id)


def _from_columns(columns: Mapping[str, Any], **more: Any) -> Draft:
    mail, thread = Outgoing.from_stored(columns), tuple(columns["thread"])
    return Draft(
        *(mail.to, mail.subject, mail.body, mail.cc, mail.bcc, thread),
        attachments=tuple(Attachment(*listed) for listed in columns.get("attachments", ())),
        calendar=columns.get("calendar", ""),
        foreign=mail.untrusted,
        **more,
    )


def _header_text(text: str) -> str:
    """One line with no encoded word, which would be decoded on sending, line breaks and all."""
    return one_line(storable(text)).replace("=?", "= ?")


def _refuse_if_on_its_way(ctx: Context, draft_id: int) -> None:
    under_way = OutboxRow.state.in_((Delivery.WAITING, Delivery.SENDING))
    if entry := ctx.db.scalar(select(OutboxRow.id).filter_by(draft_id=draft_id).where(under_way)):
        raise ToolError(
            "That draft is approved and waits in the outbox. Cancel it there first.",
            command_hint=f"Use 'deskhand outbox cancel {entry}'.",
        )


def _row(ctx: Context, draft: int | str) -> DraftRow:
    match = REF.fullmatch(draft if isinstance(draft, str) else f"{Kind.DRAFT}{draft}")
    row = ctx.db.get(DraftRow, int(match[1])) if match else None
    if row is None:
        raise NotFoundError("That draft is no longer there: it was sent or deleted.")
    return row


def _draft(row: DraftRow) -> Draft:
    columns = {column.key: getattr(row, column.key) for column in DraftRow.__table__.columns}
    return _from_columns(columns, id=row.id, account_id=row.account_id, updated=row.updated)
