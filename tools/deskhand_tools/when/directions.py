"""Which way a bare length or hour moves a thing, where only the sentence's verb tells."""

import re

from deskhand_tools.when.parse import read_length
from deskhand_tools.when.values import PhraseError

_VERBS = {
    "shorter": r"shorten|shorter|cut|trim|reduce|knock",
    "longer": r"extend|lengthen|longer|add|more|extra",
    "earlier": r"earlier|sooner|forward|up",
    "later": r"later|back|delay\w*|postpone\w*|push\w*",
}


def with_direction(phrase: str, clause: str) -> str:
    """Such as "10 minutes shorter" for the length in "trim it by 10 minutes"."""
    if re.search(rf"(?i)\b(?:ends?|finish(?:es)?) (?:at )?{re.escape(phrase)}", clause):
        return f"until {re.sub(r'(?i)^(?:at|by) ', '', phrase)}"
    length = re.sub(r"(?i)^(?:by|for|another)\s+", "", phrase)
    try:
        read_length(length)
    except PhraseError:
        return phrase
    if re.search(rf"(?i)\bto {re.escape(length.removeprefix('to '))}", clause):
        return phrase
    ways = (way for way, verbs in _VERBS.items() if re.search(rf"(?i)\b(?:{verbs})\b", clause))
    return next((f"{length} {way}" for way in ways), phrase)
