"""The mail tools."""

import re
from dataclasses import replace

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
from deskhand_tools.mail import account, drafts, messages, sending
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.messages import Folder
from deskhand_tools.mail.search import coverage, finding, people, searching
from deskhand_tools.mail.search.searching import Filter
from deskhand_tools.text import matching
from deskhand_tools.text.addresses import joined
from deskhand_tools.text.phrasing import count
from deskhand_tools.text.plain import clipped

EXAMPLES = examples.beside(__name__)
UNREAD = {True: "unread,new,unopened,unseen,fresh,not read,t read,t opened,t seen,miss,missed"}
FOR_GOOD = {True: "for good,forever,for ever,permanently,completely,space,room,empty,purge"}
LISTED = 6
READ_LENGTH = 2000
SUBJECT_WORDS = 8
GREETING = re.compile(r"(?i)(?:hi|hello|hey|dear)\b[^\n,.!]{0,30}[\n,.!]\s*")
NO_MAIL = "There is no mail here yet. Connect a mail account, or import an .mbox or .eml file."


@tool(Effect.READ, Verb.READ, icon="envelope-simple", examples=EXAMPLES, cues={"unread": UNREAD})
def search_mail(
    ctx: Context, query: MessageRef = "", sender: Person = "", when: Time = "", unread: bool = False
) -> Result:
    """List or search the user's email.

    Args:
        query: Words to look for.
        sender: Who it is from.
        when: When it came, such as "yesterday".
        unread: Only unread mail.
    """
    if matching.keywords(query, finding.GENERIC) in (["draft"], ["drafts"]):
        saved = drafts.list_all(ctx)
        items = tuple(draft.item(messages.SNIPPET) for draft in saved[:LISTED])
        return Result(Card(count(len(saved), "draft"), items, _more(len(saved))))
    named = matching.keywords(sender, finding.GENERIC | {"everyone", "anybody"})
    senders = people.senders(ctx, sender) if named or sender.lower() in ("him", "her") else None
    start, end = finding.period(ctx, when)
    wanted = Filter((), senders, start, end, unread)
    found, exact = finding.search(ctx, query, wanted, LISTED)
    unlisted = finding.unsearched(ctx, query, wanted)
    if not found.total:
        stored = searching.page(ctx, Filter(folders=tuple(Folder)), 0).total
        if not (stored or account.connected(ctx)):
            return Result(Card("No mail found", notes=(NO_MAIL,)))
        return Result(Card("No mail found", notes=(*unlisted, *coverage.unsearched(ctx))))
    headline = count(found.total, "unread message" if unread else "message")
    near = () if exact else ("No mail has all of those words; this is the nearest.",)
    unknown = coverage.notes(ctx) if exact else coverage.unsearched(ctx)
    items = tuple(message.item(ctx, message.snippet) for message in found.messages)
    return Result(Card(headline, items, (*near, *_more(found.total), *unlisted, *unknown)))


@tool(Effect.READ, Verb.READ, icon="envelope-simple", examples=EXAMPLES)
def read_mail(ctx: Context, message: MessageRef = "") -> Result:
    """Read one email in full.

    Args:
        message: Its sender or subject.
    """
    if drafts.REF.fullmatch(message) or "draft" in matching.keywords(message, finding.GENERIC)[:1]:
        draft = drafts.get(ctx, finding.draft_ref(ctx, message))
        return Result(Card("Draft", (draft.item(READ_LENGTH),)))
    (found, *_), exact = finding.matches(ctx, message)
    body = clipped(found.body, READ_LENGTH)
    if found.attachments:
        body += f"\nAttached: {clipped(', '.join(found.attachments), 300)}"
    notes = {
        "No mail has all of those words; this is the nearest.": not exact,
        "It is longer; the Mail view shows all of it.": len(found.body) > READ_LENGTH,
    }
    item = found.item(ctx, body.strip(), whole=True)
    unknown = () if messages.REF.fullmatch(message) else coverage.notes(ctx)
    said = (note for note, holds in notes.items() if holds)
    return Result(Card("Message", (item,), (*said, *unknown)))


@tool(Effect.LOCAL, Verb.CREATE, icon="note-pencil", examples=EXAMPLES)
def draft_email(
    ctx: Context, to: Person, subject: Title = "", body: Prose = "", *, draft: DraftRef = ""
) -> Result:
    """Write an email and save it as a draft, without sending it.

    Args:
        to: Names or addresses.
        subject: The subject.
        body: The text of the email.
        draft: A draft to change instead.
    """
    earlier = drafts.get(ctx, finding.draft_ref(ctx, draft)) if draft else Draft()
    return drafts.save(ctx, _written(ctx, earlier, to, subject, body))


@tool(Effect.ACCOUNT, Verb.SEND, icon="envelope-simple", examples=EXAMPLES)
def reply_email(ctx: Context, message: MessageRef, body: Prose) -> Result | Proposal:
    """Reply to an email.

    Args:
        message: Its sender or subject.
        body: The text of the reply.
    """
    original = finding.to_answer(ctx, message)
    if not body:
        raise QuestionError("What should the reply say?", "body")
    reply = drafts.reply_to(original, body, people.own_addresses(ctx))
    if not reply.to:
        raise ToolError(
            "That message has no address to answer.", retry="Call draft_email with one."
        )
    saved, notes = drafts.put(ctx, reply), sending.reply_warnings(ctx, reply)
    if account.connected(ctx):
        return sending.propose(ctx, saved.id)
    return Result(Card("Reply saved as a draft", (saved.item(),), (*notes, sending.NO_ACCOUNT)))


@tool(Effect.ACCOUNT, Verb.SEND, icon="envelope-simple", examples=EXAMPLES)
def send_email(
    ctx: Context, to: Person = "", subject: Title = "", body: Prose = "", draft: DraftRef = ""
) -> Result | Proposal:
    """Send a new email, or a saved draft.

    Args:
        to: Names or addresses.
        subject: The subject.
        body: The text of the email.
        draft: Only to send a saved draft: which one.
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
    return sending.propose(ctx, drafts.put(ctx, _written(ctx, earlier, to, subject, body)).id)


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


TOOLS = (
    search_mail,
    read_mail,
    draft_email,
    reply_email,
    send_email,
    mailbox_usage,
    archive_mail,
    delete_mail,
)


def _just_written(ctx: Context, to: str) -> str:
    """The ref of the draft just shown, if it goes to these people, as in "send it to Ines"."""
    shown = (draft for draft in drafts.list_all(ctx) if draft.ref in ctx.recent[:1])
    return next((draft.ref for draft in shown if draft.to == people.recipients(ctx, to)), "")


def _written(ctx: Context, earlier: Draft, to: str, subject: str, body: str) -> Draft:
    """The earlier draft, with whatever is given in place of its own."""
    recipients = earlier.to if to in ("", joined(earlier.to)) else people.recipients(ctx, to)
    draft = replace(
        earlier, to=recipients, subject=subject or earlier.subject, body=body or earlier.body
    )
    if not draft.recipients:
        raise QuestionError("Who is it for?", "to")
    if not (draft.subject or draft.body):
        raise QuestionError("What should the email say?", "body")
    return draft if draft.subject or earlier.id else replace(draft, subject=_subject(draft.body))


def _subject(body: str) -> str:
    """The start of the first sentence after the greeting."""
    greeting = GREETING.match(body)
    text = (body[greeting.end() :] if greeting else "") or body
    words = re.split(r"\n|(?<=\w{3})\.\s|(?<=[!?])\s", text, maxsplit=1)[0].split()
    subject = " ".join(words[:SUBJECT_WORDS]).rstrip(".,;:") + "…" * (len(words) > SUBJECT_WORDS)
    return clipped(subject[:1].upper() + subject[1:], 80)


def _more(total: int) -> tuple[str, ...]:
    return (f"These are the newest {LISTED}.",) if total > LISTED else ()
