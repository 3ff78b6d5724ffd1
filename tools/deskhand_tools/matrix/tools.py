"""The tools for instant messages."""

from datetime import timedelta

from deskhand_tools.accounts import store
from deskhand_tools.core import examples
from deskhand_tools.core.result import Card, Proposal, Result
from deskhand_tools.core.tool import Effect, Person, Prose, Verb, tool
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.matrix import MATRIX, history, invitations, people, sending
from deskhand_tools.text.phrasing import count

EXAMPLES = examples.beside(__name__)
LISTED = 8
INVITATIONS_LISTED = 3
OLD = timedelta(hours=1)


def connected(ctx: Context) -> bool:
    return bool(store.list_all(ctx, MATRIX))


@tool(
    Effect.ACCOUNT,
    Verb.SEND,
    icon="chat-circle",
    examples=EXAMPLES,
    available=connected,
    instructions="Chat and text messages go by send_message and read_messages, not by mail.",
)
def send_message(ctx: Context, to: Person, text: Prose) -> Result | Proposal:
    """Send a chat message to one person. Not for email.

    Args:
        to: A name or Matrix id.
        text: What the message says.
    """
    return sending.propose(ctx, to, text)


@tool(Effect.READ, Verb.READ, icon="chat-circle", examples=EXAMPLES, available=connected)
def read_messages(ctx: Context, sender: Person = "") -> Result:
    """Read the latest chat messages. Not for email.

    Args:
        sender: Who they are from.
    """
    accounts = store.list_all(ctx, MATRIX)
    if not accounts:
        raise ToolError(sending.NO_ACCOUNT, command_hint="Or use 'deskhand account add matrix'.")
    senders = people.senders(ctx, sender)
    found = history.latest(ctx, senders, LISTED + 1)
    invited = [
        invitations.item(room, who)
        for room, who in invitations.waiting(ctx)
        if (who.name if senders is None else who.matrix_id in senders)
    ]
    synced = min((one.last_sync for one in accounts if one.last_sync), default=ctx.now)
    notes = {
        f"These are the newest {LISTED}.": len(found) > LISTED,
        f"An invitation hides its messages. {invitations.HOW}": invited,
        "The last sync failed, so there may be newer ones.": any(a.problem for a in accounts),
        f"Messages were last synced {ctx.phrasing.moment(synced)}.": ctx.now - synced > OLD,
        "Only each room's newer messages are kept here.": senders and not (found or invited),
    }
    headline = count(len(found[:LISTED]), "chat message") if found else "No chat messages"
    headline += f", but {count(len(invited), 'invitation')}" if invited and not found else ""
    items = (*found[:LISTED], *invited[:INVITATIONS_LISTED])
    return Result(
        Card(
            headline,
            items,
            tuple(note for note, holds in notes.items() if holds),
            command_hint=invitations.HOW_HINT if invited else "",
        )
    )


TOOLS = (send_message, read_messages)
