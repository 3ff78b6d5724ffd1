"""Reading `attendees` and `invite`: the people that an event is to have."""

import re
from email.utils import getaddresses

from deskhand_tools.calendar.rows import Attendee
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.mail import account
from deskhand_tools.mail.search import people
from deskhand_tools.text import matching


def listed(text: str) -> tuple[Attendee, ...]:
    """The people as they are written. Nobody is looked up."""
    found = []
    for part in re.findall(r'(?:"[^"]*"|[^,;])+', text):
        name, address = getaddresses([part])[0] if "@" in part else (part.strip(), "")
        if "@" in part and not address:
            raise ToolError(f"{part.strip()[:60]!r} is not an email address. Correct or remove it.")
        if name or address:
            found.append(Attendee(name, address))
    return tuple(found)


def invited(ctx: Context, words: str) -> tuple[Attendee, ...]:
    """The people named, with their addresses. With no mail account, a bare name will do."""
    if not words:
        return ()
    try:
        return tuple(Attendee(*one) for one in people.recipients(ctx, words, "invite"))
    except QuestionError as question:
        if question.choices or account.connected(ctx) or len(words) > people.MAX_NAME:
            raise
        names = people.pieces(words)
        if len(names) > 1:
            return tuple(one for name in names for one in invited(ctx, name))
        if "@" in words or not matching.keywords(words):
            raise
        return (Attendee(names[0]),)


def joined(*groups: tuple[Attendee, ...]) -> tuple[Attendee, ...]:
    """Everyone once, as they were first named."""
    found: dict[str, Attendee] = {}
    for person in (one for group in groups for one in group):
        found.setdefault((person.address or person.name).lower(), person)
    return tuple(found.values())
