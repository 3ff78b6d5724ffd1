"""Finding the stored thing that some words name."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import TypeVar

from rapidfuzz.distance import DamerauLevenshtein

T = TypeVar("T")

FILLER = frozenset(
    """a about all an and any are at be by called every for from had has have her him his i in is
    it me my named of on one ones our please regarding s set that the their them these this those
    titled to was with""".split()
)
ENDINGS = ("ing", "ies", "es", "ed", "s", "y", "e")
SHORT_FORMS = {"appt": "appointment", "bday": "birthday", "dr": "doctor", "mtg": "meeting"}


def words(text: str) -> list[str]:
    """Lower-case words without accents, so that "José" is found as "jose"."""
    plain = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(letter for letter in plain if not unicodedata.category(letter).startswith("M"))
    return [SHORT_FORMS.get(word, word) for word in re.findall(r"[^\W_]+", plain)]


def keywords(text: str, generic: Collection[str] = ()) -> list[str]:
    """The words that tell one thing from another. None at all in "it" or "that one"."""
    return [word for word in words(text) if word not in FILLER and word not in generic]


def best(query: str, candidates: Iterable[tuple[T, str]], generic: Collection[str] = ()) -> list[T]:
    """The candidates whose text fits the query best, in their given order; several on a tie.

    At least half of the query's keywords must be found. `generic` words, such as "meeting",
    only break ties, unless the query has no others.
    """
    weak = [word for word in keywords(query) if word in generic]
    strong = keywords(query, generic) or weak or words(query)
    scored = []
    for candidate, text in candidates:
        have = words(text)
        hits = [_likeness(word, have) for word in strong]
        if any(hits) and 2 * sum(map(bool, hits)) >= len(strong):
            score = sum(hits) + 0.1 * sum(_likeness(word, have) for word in weak)
            scored.append((round(score, 3), candidate))
    top = max((score for score, _ in scored), default=0)
    return [candidate for score, candidate in scored if score == top]


def _likeness(word: str, have: list[str]) -> float:
    if word in have:
        return 1.0
    return max((_word_likeness(word, other) for other in have), default=0.0)


def _word_likeness(word: str, other: str) -> float:
    if not word.isascii() and len(word) > 1 and word in other:
        return 0.9  # Some scripts put no spaces between words.
    shorter = min(len(word), len(other))
    if shorter < 3 or word.isdigit() or other.isdigit():
        return 0.0
    if _stem(word) == _stem(other):
        return 0.95
    if shorter >= 4 and (other.startswith(word) or word.startswith(other)):
        return 0.7
    # Short names differ by one letter ("Mark", "Mary"), so only longer words may have a typo.
    typos = 2 if shorter >= 8 else 1 if shorter >= 5 else 0
    return 0.8 if DamerauLevenshtein.distance(word, other, score_cutoff=typos) <= typos else 0.0


def _stem(word: str) -> str:
    for ending in ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word.removesuffix(ending)
    return word
