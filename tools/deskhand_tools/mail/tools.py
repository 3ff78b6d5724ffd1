"""The mail tools."""

from typing import Literal

from deskhand_tools.core import examples
from deskhand_tools.core.result import Card, Proposal, Result
from deskhand_tools.core.tool import (
    DraftRef,
    Effect,
    MessageRef,
    Person,
    Prose,
    Time,
    Title,
    Verb,
    tool,
)
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.mail import account, drafts, messages, sending, signature, writing
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.messages import Folder
from deskhand_tools.mail.search import coverage, finding, people, searching
from deskhand_tools.mail.search.searching import Filter
from deskhand_tools.text import matching
from deskhand_tools.text.phrasing import count
from deskhand_tools.text.plain import clipped

EXAMPLES = examples.beside(__name__)
UNREAD = {True: "unread,new,unopened,unseen,fresh,not read,t read,t opened,t seen,miss,missed"}
FOR_GOOD = {True: "for good,forever,for ever,permanently,completely,space,room,empty,purge"}
ATTACHED = {True: "attachment,attachments,attached,attach,attachement,file,files,pdf,pdfs,enclosed"}
COPIED = {"": "cc,ccing,ccd,copy,copying,copied,copies,loop,looping,looped"}
EVERYONE = {True: "all,everyone,everybody,whole,group,others,both,rest"}
ADDING = {True: "add,adding,also,too,as well,append,ps,p s,include,mention,tack,plus,end"}
MARKS = {
    "read": "read,seen,opened",
    "unread": "unread,unseen,unopened,new,not read",
    "junk": "junk,spam,phishing,scam",
    "inbox": "inbox,not junk,not spam,t junk,t spam,back,restore,recover,undelete,unarchive,out of",
}
WHERE = {
    Folder.INBOX: "In your inbox",
    Folder.SENT: "Sent by you",
    Folder.ARCHIVE: "In your archive",
    Folder.JUNK: "In your junk",
    Folder.TRASH: "In your trash",
}
LISTED = 6
READ_LENGTH = 2000
NO_MAIL = "There is no mail here yet. Connect a mail account, or import an .mbox or .eml file."


@tool(
    Effect.READ,
    Verb.READ,
    icon="envelope-simple",
    examples=EXAMPLES,
    cues={"unread": UNREAD, "attachments": ATTACHED},
)
def search_mail(
    ctx: Context,
    query: MessageRef = "",
    sender: Person = "",
    when: Time = "",
    unread: bool = False,
    attachments: bool = False,
) -> Result:
    """List or search the user's email.

    Args:
        query: Words to look for.
        sender: Who it is from.
        when: When it came, such as "yesterday".
        unread: Only unread mail.
        attachments: Only mail with attachments.
    """
    if matching.keywords(query, finding.GENERIC) in (["draft"], ["drafts"]):
        saved = drafts.list_all(ctx)
        items = tuple(draft.item(messages.SNIPPET) for draft in saved[:LISTED])
        return Result(Card(count(len(saved), "draft"), items, _more(len(saved))))
    named = matching.keywords(sender, finding.GENERIC | {"everyone", "anybody"})
    senders = people.senders(ctx, sender) if named or sender.lower() in ("him", "her") else None
    start, end = finding.period(ctx, when)
    wanted = Filter((), senders, start, end, unread, attachments=attachments)
    query = finding.without_file_words(query) if attachments else query
    found, exact = finding.search(ctx, query, wanted, LISTED)
    unlisted = finding.unsearched(ctx, query, wanted)
    having = " with attachments" if attachments else ""
    if not found.total:
        stored = searching.page(ctx, Filter(folders=tuple(Folder)), 0).total
        if not (stored or account.connected(ctx)):
            return Result(Card("No mail found", notes=(NO_MAIL,)))
        return Result(Card(f"No mail{having} found", notes=(*unlisted, *coverage.unsearched(ctx))))
    headline = count(found.total, "unread message" if unread else "message") + having
    near = () if exact else ("No mail has all of those words; this is the nearest.",)
    unknown = coverage.notes(ctx) if exact else coverage.unsearched(ctx)
    items = tuple(
        message.item(ctx, message.attached if attachments else message.snippet)
        for message in found.messages
    )
    return Result(
        Card(
            headline,
            items,
            (*near, *_more(found.total), *unlisted, *unknown),
            is_answer=attachments,
        )
    )


@tool(Effect.READ, Verb.READ, icon="envelope-simple", examples=EXAMPLES)
def read_mail(ctx: Context, message: MessageRef = "") -> Result:
    """Read one email in full.

    Args:
        message: Its sender or subject.
    """
    if drafts.REF.fullmatch(message) or "draft" in matching.keywords(message, finding.GENERIC)[:1]:
        draft = drafts.get(ctx, finding.draft_ref(ctx, message))
        return Result(Card("In your drafts", (draft.item(READ_LENGTH),)))
    (found, *_), exact = finding.matches(ctx, message)
    body = f"{clipped(found.body, READ_LENGTH)}\n{found.attached}"
    notes = {
        "No mail has all of those words; this is the nearest.": not exact,
        "It is longer; the Mail view shows all of it.": len(found.body) > READ_LENGTH,
    }
    item = found.item(ctx, body.strip(), whole=True)
    unknown = () if messages.REF.fullmatch(message) else coverage.notes(ctx)
    said = (note for note, holds in notes.items() if holds)
    return Result(Card(WHERE[found.folder], (item,), (*said, *unknown)))


@tool(Effect.LOCAL, Verb.CREATE, icon="note-pencil", examples=EXAMPLES, cues={"cc": COPIED})
def draft_email(
    ctx: Context,
    to: Person,
    subject: Title = "",
    body: Prose = "",
    cc: Person = "",
    *,
    draft: DraftRef = "",
) -> Result:
    """Write an email and save it as a draft, without sending it.

    Args:
        to: Names or addresses.
        subject: The subject.
        body: The text of the email.
        cc: Who gets a copy.
        draft: A draft to change instead.
    """
    earlier = drafts.get(ctx, finding.draft_ref(ctx, draft)) if draft else Draft()
    return drafts.save(ctx, writing.written(ctx, earlier, to, subject, body, cc))


@tool(
    Effect.LOCAL,
    Verb.UPDATE,
    icon="note-pencil",
    examples=EXAMPLES,
    cues={"cc": COPIED, "add": ADDING},
)
def change_draft(
    ctx: Context,
    draft: DraftRef = "",
    to: Person = "",
    subject: Title = "",
    body: Prose = "",
    cc: Person = "",
    add: bool = False,
) -> Result:
    """Change a saved email draft.

    Args:
        draft: Which one.
        to: New recipients.
        subject: A new subject.
        body: The new text.
        cc: Who gets a copy.
        add: Keep the old text and recipients too.
    """
    earlier = drafts.get(ctx, finding.draft_ref(ctx, draft))
    return drafts.save(ctx, writing.changed(ctx, earlier, to, subject, body, cc, add))


@tool(
    Effect.ACCOUNT,
    Verb.SEND,
    icon="envelope-simple",
    examples=EXAMPLES,
    cues={"cc": COPIED, "everyone": EVERYONE},
)
def reply_email(
    ctx: Context, message: MessageRef, body: Prose, everyone: bool = False, cc: Person = ""
) -> Result | Proposal:
    """Reply to an email.

    Args:
        message: Its sender or subject.
        body: The text of the reply.
        everyone: Reply to all.
        cc: Who else gets a copy.
    """
    original = finding.to_answer(ctx, message)
    if not body:
        raise QuestionError("What should the reply say?", "body")
    body = signature.signed(ctx.preferences, body)
    reply = drafts.reply_to(original, body, people.own_addresses(ctx), everyone)
    if not reply.to:
        raise ToolError(
            "That message has no address to answer.", retry="Call draft_email with one."
        )
    reply = writing.addressed(ctx, reply, "", cc)
    saved, notes = drafts.put(ctx, reply), sending.reply_warnings(ctx, reply)
    if account.connected(ctx):
        return sending.propose(ctx, saved.id)
    return Result(Card("Reply saved as a draft", (saved.item(),), (*notes, sending.NO_ACCOUNT)))


@tool(Effect.ACCOUNT, Verb.SEND, icon="envelope-simple", examples=EXAMPLES, cues={"cc": COPIED})
def forward_email(
    ctx: Context, message: MessageRef, to: Person, body: Prose = "", cc: Person = ""
) -> Result | Proposal:
    """Forward an email, with its attachments.

    Args:
        message: Its sender or subject.
        to: Names or addresses.
        body: A note to put above it.
        cc: Who gets a copy.
    """
    from deskhand_tools.mail import forwarding

    original = finding.to_answer(ctx, message)
    draft = writing.addressed(ctx, forwarding.text_of(ctx, original, body), to, cc)
    if not draft.to:
        raise QuestionError("Who is it for?", "to")
    return forwarding.propose(ctx, original, draft)


@tool(Effect.ACCOUNT, Verb.SEND, icon="envelope-simple", examples=EXAMPLES, cues={"cc": COPIED})
def send_email(
    ctx: Context,
    to: Person = "",
    subject: Title = "",
    body: Prose = "",
    draft: DraftRef = "",
    cc: Person = "",
) -> Result | Proposal:
    """Send a new email, or a saved draft.

    Args:
        to: Names or addresses.
        subject: The subject.
        body: The text of the email.
        draft: Only to send a saved draft: which one.
        cc: Who gets a copy.
    """
    if not (to or subject or body or draft or drafts.list_all(ctx) or ctx.recent):
        raise QuestionError("Who is it for?", "to")
    earlier = Draft()
    # A small model fills every parameter: a whole mail changes only a draft that it was shown.
    whole = to and (subject or body) and draft not in ctx.recent
    if to and not (subject or body or draft):
        draft = _just_written(ctx, to)
    if not whole and (draft or not (to or subject or body)):
        ref = finding.draft_ref(ctx, draft)
        if done := sending.already_sent(ctx, ref):
            return done
        earlier = drafts.get(ctx, ref)
    written = writing.written(ctx, earlier, to, subject, body, cc)
    return sending.propose(ctx, drafts.put(ctx, written).id)


@tool(
    Effect.READ, Verb.READ, icon="envelope-simple", examples=EXAMPLES, available=account.connected
)
def mailbox_usage(ctx: Context) -> Result:
    """Show how full the mailbox is and what could be cleared."""
    from deskhand_tools.mail import archive_delete

    return Result(archive_delete.usage(ctx))


@tool(
    Effect.ACCOUNT,
    Verb.UPDATE,
    icon="envelope-simple",
    examples=EXAMPLES,
    available=account.connected,
)
def archive_mail(ctx: Context, message: MessageRef) -> Result | Proposal:
    """Move email to the archive.

    Args:
        message: Its sender or subject.
    """
    from deskhand_tools.mail import archive_delete

    return archive_delete.archive(ctx, archive_delete.named(ctx, message))


@tool(
    Effect.ACCOUNT,
    Verb.DELETE,
    icon="envelope-simple",
    examples=EXAMPLES,
    available=account.connected,
    cues={"forever": FOR_GOOD},
)
def delete_mail(ctx: Context, message: MessageRef, forever: bool = False) -> Result | Proposal:
    """Delete email.

    Args:
        message: Its sender or subject, or "trash" or "junk" to empty that.
        forever: Skip the trash, to free space.
    """
    from deskhand_tools.mail import archive_delete

    if drafts.REF.fullmatch(message) or "draft" in matching.keywords(message, finding.GENERIC)[:1]:
        return drafts.delete(ctx, finding.draft_ref(ctx, message))
    return archive_delete.delete(ctx, archive_delete.named(ctx, message), forever)


@tool(
    Effect.ACCOUNT,
    Verb.UPDATE,
    icon="envelope-simple",
    examples=EXAMPLES,
    available=account.connected,
    cues={"mark": MARKS},
)
def mark_mail(
    ctx: Context, message: MessageRef, mark: Literal["read", "unread", "junk", "inbox"]
) -> Result | Proposal:
    """Mark email as read, unread or junk, or put it back in the inbox.

    Args:
        message: Its sender or subject, or "all".
        mark: What it becomes.
    """
    from deskhand_tools.mail import archive_delete, read_marks

    if mark in ("read", "unread"):
        return read_marks.mark(ctx, read_marks.named(ctx, message, mark == "read"), mark == "read")
    within = archive_delete.PUT_AWAY if mark == "inbox" else searching.KEPT
    return archive_delete.move(ctx, archive_delete.named(ctx, message, within), Folder(mark))


TOOLS = (
    search_mail,
    read_mail,
    draft_email,
    change_draft,
    reply_email,
    forward_email,
    send_email,
    mailbox_usage,
    archive_mail,
    delete_mail,
    mark_mail,
)


def _just_written(ctx: Context, to: str) -> str:
    """The ref of the draft just shown, if it goes to these people, as in "send it to Ines"."""
    shown = (draft for draft in drafts.list_all(ctx) if draft.ref in ctx.recent[:1])
    return next((draft.ref for draft in shown if draft.to == people.recipients(ctx, to)), "")


def _more(total: int) -> tuple[str, ...]:
    return (f"These are the newest {LISTED}.",) if total > LISTED else ()
