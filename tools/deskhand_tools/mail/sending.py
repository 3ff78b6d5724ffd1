"""Proposing to send a draft, and what approval does: it puts exactly that mail in the outbox."""

from collections.abc import Mapping
from dataclasses import replace
from email.utils import make_msgid

from sqlalchemy import select, update

from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Card, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.mail import account, drafts
from deskhand_tools.mail.account import MailAccount
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.mime import composing
from deskhand_tools.mail.search import people
from deskhand_tools.outbox import entries, queue
from deskhand_tools.storage.tables.mail import Folder, MessageRow
from deskhand_tools.storage.tables.outbox import Delivery, OutboxRow
from deskhand_tools.text.addresses import joined

NO_ACCOUNT = "It was not sent, because no mail account is connected. Connect one in Settings."
ADD_ACCOUNT = "Or use 'deskhand account add mail'."
OTHER_ADDRESS = "This reply goes to another address than the one that the message came from."
ALSO_WAITING = "Another mail to the same people waits in the outbox, and will be sent too."
EARLIER = {
    Delivery.SENT: "The same mail has already been sent once.",
    Delivery.UNKNOWN: queue.MAY_ARRIVE_TWICE,
}


def propose(ctx: Context, draft_id: int) -> Result | Proposal:
    """Ask to send a draft. One that is approved already is tried again, with no new approval."""
    draft = drafts.get(ctx, draft_id)
    if not draft.recipients:
        raise QuestionError("Who is it for?", "to")
    if not account.connected(ctx):
        return Result(Card("Draft saved", (draft.item(),), (NO_ACCOUNT,), command_hint=ADD_ACCOUNT))
    if resumed := queue.resume(ctx, entries.latest_for(ctx, draft.id)):
        return resumed
    payload = {"draft": draft.id, "account": sender_of(ctx, draft).id}
    return Proposal("mail.send", payload, Card("Draft saved", (draft.item(),)))


def enqueue(ctx: Context, draft: Draft) -> Result:
    """Put a mail in the outbox. Only an operation's `apply` may, whose preview showed that mail.

    The draft need not be saved. The result's `then` tries it at once, and else the next sync does.
    """
    draft, own = drafts.cleaned(draft), sender_of(ctx, draft)
    message_id = make_msgid(domain=composing.wire_address(own.address).rpartition("@")[2])
    files = drafts.files(ctx, draft)
    return queue.add(
        ctx,
        own.id,
        draft.outgoing(),
        message_id=message_id,
        details=draft.details(),
        draft_id=draft.id,
        fingerprint=draft.fingerprint(),
        content=composing.outgoing(draft, own.sender, ctx.now, message_id, files),
    )


def sender_of(ctx: Context, draft: Draft) -> MailAccount:
    """The draft's own account, or else the first."""
    if not (accounts := account.list_all(ctx)):
        raise ToolError(NO_ACCOUNT, command_hint=ADD_ACCOUNT)
    return next((own for own in accounts if own.id == draft.account_id), accounts[0])


def already_sent(ctx: Context, ref: str) -> Result | None:
    """The answer for a draft that is gone because it went out, perhaps in the background."""
    entry = entries.latest_for(ctx, int(ref[1:]))
    if entry is None or entry.state != Delivery.SENT or drafts.exists(ctx, entry.draft_id):
        return None
    return Result(Card("Already sent", (replace(entry.item(), ref=""),)))


def reply_warnings(ctx: Context, draft: Draft) -> tuple[str, ...]:
    """A warning if a reply does not go to the sender: anyone can steer one with Reply-To."""
    answered = select(MessageRow.sender_address).where(
        MessageRow.message_id.in_(draft.thread[-1:]), MessageRow.folder != Folder.SENT
    )
    sender = ctx.db.scalar(answered.limit(1)) if draft.thread else None
    others = sender and {party.address.casefold() for party in draft.to} - {sender.casefold()}
    return (OTHER_ADDRESS,) if others else ()


def _preview(ctx: Context, payload: Payload) -> Preview:
    draft, own = drafts.get(ctx, payload["draft"]), account.get(ctx, payload["account"])
    if not draft.recipients:
        raise QuestionError("Who is it for?", "to")
    latest = entries.latest_for(ctx, draft.id)
    if latest and latest.state in entries.UNDER_WAY:
        raise ToolError("That mail is approved already, and is in the outbox.")
    waiting = OutboxRow.state == Delivery.WAITING
    same = entries.where(ctx, OutboxRow.fingerprint == draft.fingerprint())
    earlier = [text for state, text in EARLIER.items() if any(e.state == state for e in same)]
    if any(entry.message.to == draft.to for entry in entries.where(ctx, waiting)):
        earlier.append(ALSO_WAITING)
    copies = (Field("Cc", joined(draft.cc), "cc"), Field("Bcc", joined(draft.bcc), "bcc"))
    return Preview(
        title="Send this reply?" if draft.thread else "Send this email?",
        verb="Send email",
        account=str(own.sender),
        fields=(
            Field("To", joined(draft.to), "to"),
            *(field for field in copies if field.value),
            Field("Subject", draft.subject, "subject"),
            *_parts(draft),
            Field("Message", draft.body, "body", long=True),
        ),
        warnings=(*reply_warnings(ctx, draft), *earlier),
        # With the latest attempt in it, no action from before that attempt can be approved.
        basis=f"{draft.fingerprint()} {own.smtp} {latest.id if latest else 0}",
    )


def _apply(ctx: Context, payload: Payload) -> Result:
    draft, own = drafts.get(ctx, payload["draft"]), account.get(ctx, payload["account"])
    failed = update(OutboxRow).filter_by(draft_id=draft.id, state=Delivery.NOT_SENT)
    ctx.db.execute(failed.values(state=Delivery.CLOSED, content=None))
    return enqueue(ctx, replace(draft, account_id=own.id))


def _revise(ctx: Context, payload: Payload, edits: Mapping[str, str]) -> Payload:
    draft = drafts.get(ctx, payload["draft"])
    to, cc, bcc = (
        people.recipients(ctx, edits[key], key)
        if edits.get(key, joined(old)) != joined(old)
        else old
        for key, old in (("to", draft.to), ("cc", draft.cc), ("bcc", draft.bcc))
    )
    subject, body = edits.get("subject", draft.subject), edits.get("body", draft.body)
    drafts.put(ctx, replace(draft, to=to, cc=cc, bcc=bcc, subject=subject, body=body))
    return payload


def _parts(draft: Draft) -> list[Field]:
    """What goes with the text."""
    fields = [Field("Attached", "\n".join(map(str, draft.attachments)))]
    if draft.calendar:
        from deskhand_tools.mail.mime.invitation import describe

        fields.append(Field("Calendar", describe(draft.calendar) or draft.calendar))
    return [field for field in fields if field.value]


SEND = Operation("mail.send", _preview, _apply, _revise)
