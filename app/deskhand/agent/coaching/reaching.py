"""Coaching for the tools that are off until they are connected: facts and chat messages."""

import re

from deskhand.agent.checks import people
from deskhand.agent.coaching.analysis import Reading
from deskhand.agent.conversation import Conversation
from deskhand.agent.events import ToolFinished
from deskhand_tools.contacts import store
from deskhand_tools.core.workspace import Context
from deskhand_tools.wikipedia import query as queries
from deskhand_tools.wikipedia.source import source_in

CHATS = ("send_message", "read_messages")
TOOLS = frozenset({"look_up", *CHATS})
SAME_SUBJECT = re.compile(r"(?i)\b(?:it|he|she|they|there|(its|his|her|their))\b")
ENCYCLOPEDIA = re.compile(r"(?i)\b(?:wikipedia|kiwix|encyclopa?edia)\b")
OWN_AFFAIRS = re.compile(r"(?i)\b(?:my|our)\b")
CHANNEL = re.compile(r"(?i)mail|@|\b(?:matrix|element|chat|text|dm)\b")


def weigh(
    ctx: Context, text: str, conversation: Conversation, scores: dict[str, float], nudge: float
) -> None:
    """The address book tells a friend from a famous name, and which way a friend is reached."""
    named = people.named_in(ctx, text)
    if "look_up" in scores and not ENCYCLOPEDIA.search(text):
        if named:
            _prefer(scores, "find_contact", ("look_up",), nudge)
        elif OWN_AFFAIRS.search(text):
            scores["look_up"] -= nudge
        elif (source := source_in(ctx.preferences)) and source.online:
            scores["look_up"] -= nudge / 2  # A wrong guess would send the words out.
    if "send_message" not in scores:
        return
    done = (entry for entry in reversed(conversation.entries) if isinstance(entry, ToolFinished))
    if next((entry.call.name for entry in done), "") in CHATS and "mail" not in text.lower():
        _prefer(scores, "send_message", ("reply_email", "send_email"), nudge)
    meant = store.find(ctx, named[0]) if named else []
    if meant and not CHANNEL.search(text):
        if not any(contact.matrix_ids for contact in meant):
            _prefer(scores, "send_email", ("send_message",), nudge)
        elif not any(contact.emails for contact in meant):
            _prefer(scores, "send_message", ("send_email",), nudge)


def query(reading: Reading) -> str:
    """The request as it is. After an article, "it" stands for that article's title."""
    latest = reading.evidence.latest
    is_article = len(latest) == 1 and bool(latest[0].body) and "://" in latest[0].detail
    subject = queries.subject(reading.text)
    if is_article and SAME_SUBJECT.match(subject):
        title = latest[0].title
        return SAME_SUBJECT.sub(lambda it: f"{title}'s" if it[1] else title, reading.text, count=1)
    return reading.text


def _prefer(scores: dict[str, float], name: str, rivals: tuple[str, ...], nudge: float) -> None:
    scores[name] = max(scores[one] for one in (name, *rivals))
    for rival in rivals:
        scores[rival] -= nudge
