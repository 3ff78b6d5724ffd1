"""Which way a bare length or hour moves a thing, where only the sentence's verb tells."""

import re

from deskhand_tools.when.parse import read_length
from deskhand_tools.when.values import PhraseError

# The first that the clause has wins: "push it another hour" is later, not longer.
_VERBS = (
    ("shorter", r"shorten|shorter|cut|trim|reduce|knock|(?:chop|shave|take)\b.*\boff"),
    ("longer", r"extend\w*|lengthen|longer|add|overr[ua]n\w*|r[ua]n\w* over"),
    ("earlier", r"earlier|sooner|forward|fwd|up|prepone\w*"),
    ("later", r"later?|back|behind|delay\w*|defer\w*|postpone\w*|push\w*|put\b.*\boff"),
    ("longer", r"more|extra|another"),
)


def with_direction(phrase: str, clause: str) -> str:
    """Such as "10 minutes shorter" for the length in "trim it by 10 minutes"."""
    if re.search(rf"(?i)\b(?:ends?|finish(?:es)?) (?:at )?{re.escape(phrase)}", clause):
        return f"until {re.sub(r'(?i)^(?:at|by) ', '', phrase)}"
    is_brought = re.search(r"(?i)\b(?:bring|brought|pull\w*)\b", clause)
    leads = "by|for|forward|fwd" if is_brought else "by|for"
    length = re.sub(rf"(?i)^(?:(?:{leads})\s+)*(?:another\s+(?=\d))?", "", phrase)
    if length.isdecimal() and phrase.lower().startswith(("another", "forward", "fwd")):
        length += " minutes"
    try:
        read_length(length)
    except PhraseError:
        return phrase
    if re.search(rf"(?i)\bto {re.escape(length.removeprefix('to '))}", clause):
        return phrase
    ways = (way for way, verbs in _VERBS if re.search(rf"(?i)\b(?:{verbs})\b", clause))
    return next((f"{length} {way}" for way in ways), phrase)
