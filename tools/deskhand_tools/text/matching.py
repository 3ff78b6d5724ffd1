"""Finding the stored thing that some words name."""

from collections.abc import Collection, Iterable
from typing import TypeVar

from rapidfuzz.distance import DamerauLevenshtein

from deskhand_tools.text import folding

T = TypeVar("T")

FILLER = frozenset(
    """a about all an and any are at be by called every for from had has have her him his i in is
    it me my named of on one ones our please regarding s set that the their them these this those
    titled to was with""".split()
)
ENDINGS = ("ing", "ies", "es", "ed", "s", "y", "e")
SHORT_FORMS = {"appt": "appointment", "bday": "birthday", "dr": "doctor", "mtg": "meeting"}


def tokens(text: str) -> list[str]:
    """Folded words and emoji, with short forms written out."""
    return [SHORT_FORMS.get(word, word) for word in folding.words(text)]


def words(text: str) -> list[str]:
    """Folded words, so that "José" is found as "jose". Emoji count only if there is no other."""
    return _undecorated(tokens(text))


def keywords(text: str, generic: Collection[str] = ()) -> list[str]:
    """The words that tell one thing from another. None at all in "it" or "that one"."""
    return _undecorated([one for one in tokens(text) if one not in FILLER and one not in generic])


def has_all(wanted: Iterable[str], have: Collection[str]) -> bool:
    """Whether each word is there, give or take its ending. Long texts have too many near misses."""
    return all(any(_is_form_of(word, other) for other in have) for word in wanted)


def best(query: str, candidates: Iterable[tuple[T, str]], generic: Collection[str] = ()) -> list[T]:
    """The candidates whose text fits the query best, in their given order; several on a tie.

    At least half of the query's keywords must be found, or all if they are emoji. `generic` words,
    such as "meeting", and emoji only break ties, unless the query has no others.
    """
    weak = [word for word in keywords(query) if word in generic]
    strong = keywords(query, generic) or weak or words(query)
    weak += filter(folding.is_emoji, tokens(query))
    needed = len(strong) if all(map(folding.is_emoji, strong)) else len(strong) / 2
    scored = []
    for candidate, text in candidates:
        have = tokens(text)
        hits = [_likeness(word, have) for word in strong]
        if any(hits) and sum(map(bool, hits)) >= needed:
            score = sum(hits) + 0.1 * sum(_likeness(word, have) for word in weak)
            scored.append((round(score, 3), candidate))
    top = max((score for score, _ in scored), default=0)
    return [candidate for score, candidate in scored if score == top]


def _undecorated(found: list[str]) -> list[str]:
    return [word for word in found if not folding.is_emoji(word)] or found


def _is_form_of(word: str, other: str) -> bool:
    return word == other or _is_inside(word, other) or stem(word) == stem(other)


def _is_inside(word: str, other: str) -> bool:
    """Whether a word is inside another, as in scripts without spaces or with joined articles."""
    return not word.isascii() and word in other and (len(word) > 1 or folding.is_unspaced(word))


def _likeness(word: str, have: list[str]) -> float:
    if word in have:
        return 1.0
    return max((_word_likeness(word, other) for other in have), default=0.0)


def _word_likeness(word: str, other: str) -> float:
    if _is_inside(word, other):
        return 0.9
    if folding.is_unspaced(word):  # One letter is a syllable or a word, so there are no typos.
        is_half = len(other) > 1 and 2 * len(other) >= len(word)
        return 0.7 if is_half and (word.startswith(other) or word.endswith(other)) else 0.0
    shorter = min(len(word), len(other))
    if shorter < 3 or word.isdigit() or other.isdigit():
        return 0.0
    if stem(word) == stem(other):
        return 0.95
    if shorter >= 4 and (other.startswith(word) or word.startswith(other)):
        return 0.7
    # Short names differ by one letter ("Mark", "Mary"), so only longer words may have a typo.
    typos = 2 if shorter >= 8 else 1 if shorter >= 5 else 0
    return 0.8 if DamerauLevenshtein.distance(word, other, score_cutoff=typos) <= typos else 0.0


def stem(word: str) -> str:
    """The word without an English ending."""
    for ending in ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word.removesuffix(ending)
    return word
