"""Proposing to send a draft, and what approval does: it puts exactly that mail in the outbox."""

from collections.abc import Mapping
from dataclasses import replace
from email.utils import make_msgid
from functools import partial

from sqlalchemy import select, update

from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Card, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.mail import account, drafts
from deskhand_tools.mail.account import MailAccount
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.mime import composing
from deskhand_tools.mail.search import people
from deskhand_tools.outbox import entries
from deskhand_tools.storage.tables.mail import Delivery, Folder, MessageRow, OutboxRow
from deskhand_tools.text.addresses import joined

NO_ACCOUNT = "It was not sent, because no mail account is connected. Connect one in Settings."
ADD_ACCOUNT = "Or use 'deskhand account add mail'."
OTHER_ADDRESS = "This reply goes to another address than the one that the message came from."
ALSO_WAITING = "Another mail to the same people waits in the outbox, and will be sent too."
EARLIER = {
    Delivery.SENT: "The same mail has already been sent once.",
    Delivery.UNKNOWN: "An earlier attempt may have been delivered, so this could arrive twice.",
}


def propose(ctx: Context, draft_id: int) -> Result | Proposal:
    """Ask to send a draft. One that is approved already is tried again, with no new approval."""
    draft = drafts.get(ctx, draft_id)
    if not draft.recipients:
        raise QuestionError("Who is it for?", "to")
    if not account.connected(ctx):
        return Result(Card("Draft saved", (draft.item(),), (NO_ACCOUNT,), command_hint=ADD_ACCOUNT))
    entry = entries.latest_for(ctx, draft.id)
    if entry and entry.state in entries.UNDER_WAY:
        if entry.state == Delivery.SENDING or ctx.now - entry.approved <= entries.LONGEST_WAIT:
            return _on_its_way(entry.id, draft)
        entries.cancel(ctx, entry.id)
    payload = {"draft": draft.id, "account": _sender(ctx, draft).id}
    return Proposal("mail.send", payload, Card("Draft saved", (draft.item(),)))


def retry(ctx: Context, entry_id: int) -> Result | Proposal:
    """Propose an outbox entry's mail again, as it now stands in the drafts."""
    entry = entries.get(ctx, entry_id)
    if entry.route:
        from deskhand_tools.matrix import sending

        return sending.retry(ctx, entry)
    if entry.state == Delivery.SENT:
        raise ToolError("That mail was sent. Write a new one to send it again.")
    if drafts.exists(ctx, entry.letter.id):
        return propose(ctx, entry.letter.id)
    if entry.state in entries.UNDER_WAY:
        return _on_its_way(entry.id, entry.letter)
    return propose(ctx, drafts.put(ctx, replace(entry.letter, id=0)).id)


def already_sent(ctx: Context, ref: str) -> Result | None:
    """For a draft that is gone because it went out, perhaps in the background."""
    entry = entries.latest_for(ctx, int(ref[1:]))
    if entry is None or entry.state != Delivery.SENT or drafts.exists(ctx, entry.letter.id):
        return None
    return Result(Card("Already sent", (replace(entry.letter.item(), ref=""),)))


def reply_warnings(ctx: Context, draft: Draft) -> tuple[str, ...]:
    """Anyone can set Reply-To, and so steer an answer to an address of their choice."""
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
    same = entries.entries(ctx, OutboxRow.fingerprint == draft.fingerprint())
    earlier = [text for state, text in EARLIER.items() if any(e.state == state for e in same)]
    if any(entry.letter.to == draft.to for entry in entries.entries(ctx, waiting)):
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
    message_id = make_msgid(domain=composing.wire_address(own.address).rpartition("@")[2])
    row = OutboxRow(
        account_id=own.id,
        draft_id=draft.id,
        message_id=message_id,
        state=Delivery.WAITING,
        problem="",
        refused=[],
        approved=ctx.now,
        attempts=0,
        fingerprint=draft.fingerprint(),
        letter=draft.columns(),
        content=composing.outgoing(draft, own.sender, ctx.now, message_id),
    )
    ctx.db.add(row)
    ctx.db.flush()
    return _on_its_way(row.id, draft)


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


def _sender(ctx: Context, draft: Draft) -> MailAccount:
    accounts = account.list_all(ctx)
    return next((own for own in accounts if own.id == draft.account_id), accounts[0])


def _on_its_way(entry_id: int, draft: Draft) -> Result:
    card = Card("Approved for sending", (draft.item(),))
    return Result(card, undo=False, then=partial(_deliver, entry_id))


def _deliver(entry_id: int, workspace: Workspace) -> Card:
    from deskhand_tools.mail import delivery

    return delivery.deliver(workspace, entry_id)


SEND = Operation("mail.send", _preview, _apply, _revise)
