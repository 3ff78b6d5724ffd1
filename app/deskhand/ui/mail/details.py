"""A message, a draft or an outbox entry, as the reader shows it and with what can be done to it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from deskhand.ui.mail.lists import OUTBOX_MARK, names, titled
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError
from deskhand_tools.mail import account, drafts, messages, signature
from deskhand_tools.mail.attachments import received
from deskhand_tools.mail.attachments.store import Attachment
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.messages import Folder, Message
from deskhand_tools.mail.search import people
from deskhand_tools.network.offline import WIFI_OFF
from deskhand_tools.outbox import entries
from deskhand_tools.outbox.channel import Entry, Outgoing
from deskhand_tools.outbox.entries import Delivery
from deskhand_tools.text.addresses import joined


class Verb(StrEnum):
    REPLY = "Reply"
    REPLY_ALL = "Reply to all"
    FORWARD = "Forward"
    SEND = "Send"
    RETRY = "Try again"
    RESEND = "Send again"
    WIFI = "Turn Wi-Fi on"
    EDIT = "Edit"
    HAND_OVER = "Open in my mail app"
    CANCEL = "Cancel sending"
    DISMISS = "Dismiss"
    MARK_READ = "Mark as read"
    MARK_UNREAD = "Mark as unread"
    ARCHIVE = "Archive"
    JUNK = "Move to junk"
    RESTORE = "Move to the inbox"
    DELETE = "Delete"
    SAVE = "Save the message"


MOVES = {
    Folder.INBOX: (Verb.ARCHIVE, Verb.JUNK),
    Folder.SENT: (),
    Folder.ARCHIVE: (Verb.RESTORE, Verb.JUNK),
    Folder.JUNK: (Verb.RESTORE,),
    Folder.TRASH: (Verb.RESTORE,),
}
# The kind of banner, what it says, and what the user can do.
OUTCOMES = {
    Delivery.WAITING: (
        "info",
        "Waiting to be sent.",
        (Verb.RETRY, Verb.CANCEL),
    ),
    Delivery.SENDING: ("info", "It is being handed to the server now.", ()),
    Delivery.SENT: ("info", "Sent. The server accepted it.", ()),
    Delivery.NOT_SENT: ("danger", "Not sent.", (Verb.RETRY, Verb.EDIT, Verb.DISMISS)),
    Delivery.UNKNOWN: (
        "warning",
        "It is not known whether this was sent, and Deskhand will not send it again by itself.",
        (Verb.RESEND, Verb.DISMISS),
    ),
}


@dataclass(frozen=True)
class MailDetail:
    """A message, draft or outbox entry as shown.

    Attributes:
        attachments: Each one's name, and its size if that is known.
        notice: The kind of a banner, and its text.
    """

    key: str
    subject: str
    who: str
    lines: tuple[str, ...]
    date: str
    body: str
    verbs: tuple[Verb, ...]
    attachments: tuple[tuple[str, int | None], ...] = ()
    notice: tuple[str, str] = ("", "")


def read(ctx: Context, key: str) -> MailDetail:
    if key.startswith(OUTBOX_MARK):
        return _of_entry(ctx, key)
    if not key.startswith(Kind.DRAFT):
        return _of_message(ctx, messages.get(ctx, key))
    draft = drafts.get(ctx, key)
    entry = entries.latest_for(ctx, draft.id)
    if entry and entry.state in entries.UNDER_WAY:
        raise NotFoundError("That draft is in the outbox.")
    send = (Verb.SEND,) if account.connected(ctx) else ()
    date = ctx.phrasing.moment(draft.updated) if draft.updated else ""
    shown = _of_draft(key, draft.outgoing(), date, (*send, Verb.EDIT, Verb.HAND_OVER, Verb.DELETE))
    shown = replace(shown, attachments=listed(draft.attachments))
    if entry and entry.state in (Delivery.NOT_SENT, Delivery.UNKNOWN):
        return replace(shown, notice=(OUTCOMES[entry.state][0], outcome(entry)))
    return shown


def locate(ctx: Context, ref: str) -> tuple[str, str]:
    """The list that holds the thing, and its key there. An approved draft is in the outbox."""
    if ref.startswith(OUTBOX_MARK):
        return "outbox", ref
    if not (match := drafts.REF.fullmatch(ref)):
        return messages.get(ctx, ref).folder, ref
    entry = entries.latest_for(ctx, int(match[1]))
    if entry and entry.state != Delivery.CLOSED:
        return "outbox", f"{OUTBOX_MARK}{entry.id}"
    return "drafts", drafts.get(ctx, ref).ref


def draft_of(ctx: Context, key: str) -> Draft:
    """The draft with that ref, or that of an outbox entry."""
    if not key.startswith(OUTBOX_MARK):
        return drafts.get(ctx, key)
    approved = drafts.as_approved(entries.get(ctx, int(key[1:])))
    stored = (draft for draft in drafts.list_all(ctx) if draft.id == approved.id)
    return next(stored, replace(approved, id=0))


def reply_to(ctx: Context, key: str, everyone: bool) -> Draft:
    """What the composer starts from for a reply."""
    message = messages.get(ctx, key)
    date = f"On {ctx.phrasing.moment(message.date)}, " if message.date else ""
    quoted = "\n".join(f"> {line}".rstrip() for line in message.body.splitlines() or [""])
    body = signature.signed(ctx.preferences, f"\n\n{date}{message.sender} wrote:\n{quoted}")
    return drafts.reply_to(message, body, people.own_addresses(ctx), everyone)


def listed(attachments: Iterable[Attachment]) -> tuple[tuple[str, int], ...]:
    return tuple((attachment.name, attachment.size) for attachment in attachments)


def outcome(entry: Entry) -> str:
    """What became of an approved mail, and why."""
    if entry.refused and entry.state == Delivery.SENT:
        return f"Sent, but the server refused {', '.join(entry.refused)}."
    if entry.in_doubt and entry.state == Delivery.WAITING:
        return f"Not confirmed yet. {entry.problem} It will arrive only once."
    return f"{OUTCOMES[entry.state][1]} {entry.problem}".strip()


def _of_message(ctx: Context, message: Message) -> MailDetail:
    lists = (("To", message.to), ("Cc", message.cc), ("Replies go to", message.reply_to))
    lines = (f"{label} {joined(people)}" for label, people in lists if people)
    verbs = [Verb.REPLY, Verb.FORWARD, Verb.MARK_READ if message.unread else Verb.MARK_UNREAD]
    verbs += [Verb.REPLY_ALL] if len(message.to + message.cc) > 1 else []
    verbs += [*MOVES[message.folder], Verb.SAVE, Verb.DELETE]
    return MailDetail(
        key=message.ref,
        subject=message.title,
        who=names([message.sender]) or "Unknown sender",
        lines=(*([message.sender.address] if all(message.sender) else []), *lines),
        date=ctx.phrasing.moment(message.date) if message.date else "",
        body=message.body,
        verbs=tuple(verbs),
        attachments=tuple((name, None) for name in received.names(message)),
    )


def _of_entry(ctx: Context, key: str) -> MailDetail:
    entry = entries.get(ctx, int(key[1:]))
    if entry.state == Delivery.CLOSED:
        raise NotFoundError("That mail has left the outbox.")
    role, _, verbs = OUTCOMES[entry.state]
    verbs += (Verb.WIFI,) if entry.problem == WIFI_OFF else ()
    shown = _of_draft(key, titled(entry), ctx.phrasing.moment(entry.approved), verbs)
    if entry.draft_id and entry.state != Delivery.SENT:  # A sent one's files are in Sent.
        shown = replace(shown, attachments=listed(draft_of(ctx, key).attachments))
    if not entry.draft_id:  # It has no draft to edit, but its approval can be edited.
        kept = tuple(verb for verb in verbs if verb is not Verb.EDIT)
        shown = replace(shown, verbs=kept)
    return replace(shown, notice=("warning" if entry.refused else role, outcome(entry)))


def _of_draft(key: str, draft: Outgoing, date: str, verbs: tuple[Verb, ...]) -> MailDetail:
    lists = (("To", draft.to), ("Cc", draft.cc), ("Bcc", draft.bcc))
    lines = tuple(f"{label} {joined(people)}" for label, people in lists if people)
    who = names(draft.recipients) or "No recipient"
    return MailDetail(key, draft.subject or "(no subject)", who, lines, date, draft.body, verbs)
