"""A request that is spread over several turns, because the assistant asked something back."""

import re
from collections.abc import Sequence

from deskhand.agent.events import Asked, Entry, Question, Said

ASSENT = re.compile(
    r"(?:(?:yes|yeah|yep|ok(?:ay)?|sure|please|go ahead|do it|do that|correct|right|sounds good"
    r"|thanks|thank you)\b\W*)+",
    re.IGNORECASE,
)
SHORT_ANSWER_WORDS = 4
MAX_TURNS = 4


def current(entries: Sequence[Entry]) -> tuple[str, ...]:
    """The user's turns that make up the latest request, the oldest first.

    A question that the user read and said yes to counts as their own words.
    """
    places = [place for place, entry in enumerate(entries) if isinstance(entry, Asked)]
    turns: list[str] = []
    for place in reversed(places[-MAX_TURNS:]):
        asked, before = entries[place], entries[place - 1] if place else None
        assert isinstance(asked, Asked)
        turns.append(asked.text)
        if not isinstance(before, Question | Said):
            break
        offer = before.text.splitlines()[-1].split(". ")[-1] if before.text.endswith("?") else ""
        if offer and ASSENT.fullmatch(asked.text):
            turns.append(offer)
        elif isinstance(before, Said) and not (offer and _is_short(asked.text)):
            break
    return tuple(reversed(turns))


def _is_short(text: str) -> bool:
    return len(text.split()) <= SHORT_ANSWER_WORDS
