"""Forwarding a message, with its attachments."""

from collections.abc import Sequence
from dataclasses import replace
from email.utils import format_datetime
from functools import partial

from deskhand_tools.core.approval import Pending
from deskhand_tools.core.result import Card, Proposal, Result
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import drafts, messages, sending, signature
from deskhand_tools.mail.attachments import received, store
from deskhand_tools.mail.attachments.file import File
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.messages import Message
from deskhand_tools.outbox.delivery import ORIGIN
from deskhand_tools.text.addresses import joined
from deskhand_tools.text.files import MEGABYTE

# Base64 makes a file 1.37 times as large, so a larger mail is refused before it is fetched.
MAX_MAIL_BYTES = 1.5 * store.MAX_MEGABYTES * MEGABYTE
TOO_LARGE = f"Its attachments are over the {store.MAX_MEGABYTES} MB that a mail can carry."
WAITS = "Its attachments were fetched from the server. It waits for your approval."


def text_of(ctx: Context, message: Message, note: str = "") -> Draft:
    """An unsaved forward, so far with no recipient and no attachment."""
    headers = {
        "From": str(message.sender),
        "Date": format_datetime(ctx.phrasing.local(message.date)) if message.date else "",
        "Subject": message.subject,
        "To": joined(message.to),
        "Cc": joined(message.cc),
    }
    lines = (f"{name}: {value}" for name, value in headers.items() if value)
    body = "\n".join((note, "", signature.FORWARDED, *lines, "", message.body))
    again = message.subject.lower().startswith(("fwd:", "fw:"))
    return Draft(
        subject=(message.subject if again else f"Fwd: {message.subject}")[: drafts.MAX_SUBJECT],
        body=signature.signed(ctx.preferences, body),
        foreign=True,
        account_id=message.account_id,
    )


def check_size(message: Message) -> None:
    if message.attachments and message.size > MAX_MAIL_BYTES:
        raise ToolError(f"{TOO_LARGE} Save them, and send a link instead.")


def propose(ctx: Context, message: Message, draft: Draft) -> Result | Proposal:
    """Save the draft with the message's attachments, and ask to send it."""
    check_size(message)
    try:
        return _with_files(ctx, draft, received.files(ctx, message))
    except received.NotFetchedError:  # The database must not stay locked while it downloads.
        card = Card("Fetching the attachments", (message.item(ctx),))
        return Result(card, then=partial(_after_fetching, message.ref, draft))


def _with_files(ctx: Context, draft: Draft, files: Sequence[File]) -> Result | Proposal:
    store.check_limits([len(file.content) for file in files])
    saved = drafts.put(ctx, replace(draft, attachments=store.keep(ctx, files)))
    return sending.propose(ctx, saved.id)


def _after_fetching(ref: str, draft: Draft, workspace: Workspace) -> Card:
    files = received.fetched(workspace, ref)

    def save(ctx: Context) -> Result | Proposal:
        messages.get(ctx, ref)  # It may have been erased meanwhile.
        return _with_files(ctx, draft, files)

    outcome = Toolbox(workspace).perform("forward_email", save, ORIGIN)
    assert outcome.card
    if not isinstance(outcome, Pending):
        return outcome.card
    return replace(
        outcome.card,
        notes=(WAITS,),
        suggested_tools=("send_email",),
        advice=f"Now call send_email with draft {outcome.card.items[0].ref}.",
        command_hint=f"See 'deskhand pending', then 'deskhand approve {outcome.id}'.",
    )
