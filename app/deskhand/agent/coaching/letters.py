"""Who a request could be addressed to, and what its message could be."""

import re
from itertools import takewhile

from deskhand.agent.checks import people
from deskhand.agent.coaching import spans
from deskhand.agent.coaching.analysis import Reading

PHONE = re.compile(r"\+?\(?\d[\d ().-]{4,}\d")
MESSAGE_START = re.compile(
    r"(?i)\b(?:say(?:ing)?|that|tell(?:ing)?|ask(?:ing)?|know)\b(?! e?mail)|: "
)
REPORTED = re.compile(
    r"(?i)^(?:if|whether|to|about|for|wh\w+|how)\b|\b(?:he|she|they|him|her|them|his|their)\b"
)
PASSING_ON = re.compile(
    r"(?i)\b(?:the|those|these|some|two|three|few|\d) (?:new |free |available )?"
    r"(?:times?|date|details|options|slots|update|change)\W*$"
)
SAVED_DRAFT = re.compile(r"(?i)\b(?:the|my) (?:\S+ ){0,3}draft\b")
SHORT_ANSWER = re.compile(r"(?i)\b(?:yes|no|ok|thanks)\b")
NAME_WORDS = 3
MAX_SLOTS = 3


def persons(reading: Reading) -> list[str]:
    text, known = people.written_out(reading.text), reading.known_people
    if reading.tool.name == "add_contact":
        return spans.candidates(PHONE.sub(",", people.ADDRESS.sub(",", text)), (), NAME_WORDS)
    pronoun = people.PRONOUN.search(text.partition(known[0])[0] if known else text)
    if pronoun and not spans.content_words(text[: pronoun.start()]):
        return [pronoun[0]]
    if not known:
        return reading.spans(NAME_WORDS)
    one = "|".join(map(re.escape, known))
    return re.findall(rf"(?:{one})(?:(?:,? and |, | & )(?:{one}))*", text) or known


def addresses(reading: Reading, parameter: str) -> list[str]:
    pattern = people.ADDRESS if parameter == "email" else PHONE
    return pattern.findall(people.written_out(reading.text))


def sends_draft(reading: Reading) -> bool:
    """Whether the words name a saved draft, rather than give a new message."""
    return bool(SAVED_DRAFT.search(MESSAGE_START.split(reading.text)[0]))


def has_message(reading: Reading) -> bool:
    """Whether the words say anything besides who is to be written to."""
    rest = people.written_out(reading.text)
    if "".join(MESSAGE_START.split(rest)[1:]).strip():
        return True
    for name in reading.known_people or spans.names(rest, ())[:1]:
        rest = rest.replace(name, " ")
    is_answer = reading.tool.name == "reply_email" and SHORT_ANSWER.search(rest)
    return bool(is_answer or spans.content_words(rest))


def fixed_message(reading: Reading) -> str:
    """The text to send as it is, if there is one. A weak model adds to what it rewords."""
    return passed_on(reading) or _dictated(reading)


def _dictated(reading: Reading) -> str:
    """Only one short reported message ("ask if he is free") is left for the model to word."""
    tail = "".join(MESSAGE_START.split(reading.text, maxsplit=1)[1:])
    text = re.sub(r"(?i)^\W*(?:(?:him|her|them) )?(?:know )?(?:that )?", "", tail).strip()
    if not text or people.named_in(reading.ctx, text.split()[0]):
        return ""
    if REPORTED.search(text) and not re.search(r"[.?!] \w", text):
        return ""
    return text[0].upper() + text[1:].rstrip('"”')


def passed_on(reading: Reading) -> str:
    """For "mail her the details": the last card's own words."""
    source = reading.source
    if not (source and PASSING_ON.search(reading.text)):
        return ""
    if source.body and not source.ref:  # An article or a chat message.
        return source.line()
    if source.ref:
        return f"{source.title}: {source.detail}"
    slots = takewhile(lambda item: not item.ref, reading.evidence.items[:MAX_SLOTS])
    return "I am free at these times:\n" + "\n".join(slot.title for slot in slots)
