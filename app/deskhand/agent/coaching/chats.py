"""Whom a chat message is for, and its text. Unlike mail, it often follows the name at once."""

import re

from deskhand.agent.checks import people
from deskhand.agent.coaching import spans
from deskhand.agent.coaching.analysis import Reading

CHANNEL = r"(?:on|over|via|in|through|using) (?:matrix|element|chat)\b"
A_MESSAGE = r"an? (?:\w+ ){0,2}?(?:message|text|dm)\b"
STRANGER = re.compile(
    r"\b(?i:text|message|msg|ping|dm|tell|ask|let|send|to|from|with|did|has) "
    r"((?!Matrix|Element|I\b)[A-Z][\w-]+)"
)
LEAD_IN = re.compile(
    rf"(?i)^(?:(?:{CHANNEL}|{A_MESSAGE}|(?:back|know)\b)\s*)*"
    r"(?:(?:(?:and|to) )?(?:say(?:ing)?|tell(?:ing)? (?:him|her|them))\b\s*)?"
    r"(?:that(?: says)?(?= |:))?[\s:,]*"
)
REPLY = re.compile(r"(?i)^.*?\b(?:reply|respond|answer|write back)(?: to (?:it|that))?(?: with)?")
BEFORE_NAME = re.compile(rf"(?i)\b(?:send|say) (?!{A_MESSAGE})(.+) to $")
REPORTED = re.compile(r"(?i)(?:(?:and|to) )?ask(?:ing)?\b|(?:if|whether|to|about)\b")


def addressees(reading: Reading) -> list[str]:
    """Names further on are part of the message."""
    if found := _addressee(reading):
        return [found[0]]
    is_reply = reading.tool.name == "send_message" and people.REPLYING.search(reading.text)
    return list(filter(None, [people.referent(reading.ctx, reading.evidence)])) if is_reply else []


def text(reading: Reading) -> str | None:
    """The words to send: empty if there are none, and None if the model has to word them."""
    found = _addressee(reading) or REPLY.match(reading.text)
    if not found:
        return ""
    before, after = reading.text[: found.start()], reading.text[found.end() :]
    rest = re.sub(rf"(?i)\s*{CHANNEL}\W*$", "", LEAD_IN.sub("", after.strip()))
    if REPORTED.match(rest) or re.search(r"(?i)\bask $", before):
        return None
    if not rest.strip(".?!"):
        rest = "".join(BEFORE_NAME.findall(before))
    quoted = spans.QUOTED.fullmatch(rest)
    return quoted[1] if quoted else rest[:1].upper() + rest[1:]


def _addressee(reading: Reading) -> re.Match[str] | None:
    words = re.split(r"(?i)\b(?:that|saying|and say)\b|: ", reading.text)[0]
    known = [*people.MATRIX_ID.findall(words), *reading.known_people, *STRANGER.findall(words)]
    one = "|".join((*map(re.escape, known), "him|her|them"))
    return re.search(rf"(?<!\w)(?:{one})(?:(?: and | & )(?:{one}))*(?!\w)", words)
