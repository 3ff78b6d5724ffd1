"""The user's names and titles, and those of them that sound like what was heard.

Whisper takes a few dozen words as a hint, and an address book has thousands. A hint that fits
nothing can also turn up in the text, so only those near the words of a first hearing are given.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from difflib import SequenceMatcher

import numpy as np
from rapidfuzz import fuzz, process

from deskhand.bootstrap import Services
from deskhand_tools.text.folding import fold
from deskhand_tools.when.parser.vocabulary import NUMBER_WORDS, SMALL_ORDINALS, WEEKDAYS

BEFORE, AHEAD = timedelta(days=7), timedelta(days=60)
MOST_HINTS = 5
_LONGEST_TERM = 60
_SLACK = 8  # A name that Whisper has itself chosen need not be quite as alike as a hint.
_MARKS = ".,;:?!"
_WORDS_IN_A_NAME = 4  # One unknown name is often heard as several common words.
_WORD = re.compile(r"[^\W\d_]+")
_FACTS = {*NUMBER_WORDS, *SMALL_ORDINALS, *WEEKDAYS, "noon", "today", "tonight", "tomorrow"}
# Letters that English says alike, replaced in this order.
_SOUNDS = (
    ("ph|v", "f"),
    ("c(?=[eiy])|z", "s"),
    ("ck|[cqg]", "k"),
    ("x", "ks"),
    ("(?<=.)h", ""),
    ("d", "t"),
    ("b", "p"),
    ("[eiy]", "i"),
    ("[ouw]", "o"),
    (r"(.)\1+", r"\1"),
)


class Spellings:
    def __init__(self, terms: Iterable[str]) -> None:
        # People are called by one of their names, and events by one of their words.
        self._terms: dict[str, str] = {}
        for term in dict.fromkeys(terms):
            term = " ".join(filter(str.isprintable, term.split()))
            words = _WORD.findall(term.casefold()) if len(term) <= _LONGEST_TERM else []
            for part in (*words, "".join(words)):
                if len(part) > 2:
                    self._terms.setdefault(part, term)
        self._parts = list(self._terms)
        self._sounds = _sounds(self._parts)
        self._needed = np.array(list(map(_likeness_needed, self._sounds)))

    def like(self, heard: str) -> list[str]:
        """The terms that may have been misheard as some of these words, the likeliest first."""
        words = _WORD.findall(heard.casefold())
        runs = [
            "".join(words[start : start + length])
            for length in range(1, _WORDS_IN_A_NAME + 1)
            for start in range(len(words) - length + 1)
        ]
        if not (runs and self._parts):
            return []
        likeness = process.cdist(self._sounds, _sounds(runs), scorer=fuzz.ratio).max(axis=1)
        lead = likeness - self._needed
        parts = (self._parts[at] for at in np.argsort(-lead, kind="stable")[: (lead >= 0).sum()])
        terms = dict.fromkeys(self._terms[part] for part in parts if part not in runs)
        return list(terms)[:MOST_HINTS]


def with_names(plain: str, hinted: str, hints: Sequence[str]) -> str:
    """The first hearing, with the names that the second found. Its numbers and days always stand.

    Hints disturb the words around a name too, so nothing else is taken from the second.
    """
    names = {_bare(word) for hint in hints for word in hint.split()}
    before, after = plain.split(), hinted.split()
    matcher = SequenceMatcher(None, list(map(_bare, before)), list(map(_bare, after)), False)
    words: list[str] = []
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        old, new = before[start:end], after[new_start:new_end]
        has_name = any(_bare(word) in names and len(word) > 2 for word in new)
        heard, named = _sounds(["".join(map(_bare, it)) for it in (old, new)])
        is_alike = fuzz.ratio(heard, named) >= _likeness_needed(named) - _SLACK
        if kind == "replace" and has_name and is_alike and _facts(old) == _facts(new):
            ending = old[-1][len(old[-1].rstrip(_MARKS)) :]
            old = [word.rstrip(_MARKS) for word in new]
            old[-1] += ending
        words += old
    return " ".join(words)


def of_user(services: Services) -> Spellings:
    """The contacts' names and nicknames, and the titles of the events around today."""
    if not services.paths.database.exists():
        return Spellings(())
    from deskhand_tools.calendar.queries import agenda
    from deskhand_tools.contacts import store

    with services.workspace.reading() as ctx:
        names = [name for it in store.list_all(ctx) for name in (it.name, *it.nicknames)]
        titles = [it.title for it in agenda.between(ctx, ctx.now - BEFORE, ctx.now + AHEAD)]
    return Spellings((*names, *titles))


def _likeness_needed(sound: str) -> float:
    """Of 100. Short words are alike by chance: three sounds must all agree, and ten in 68%."""
    return 55 + 130 / max(len(sound), 3)


def _bare(word: str) -> str:
    return word.casefold().strip(_MARKS).removesuffix("'s")


def _facts(words: Sequence[str]) -> list[str]:
    """The numbers and days among the words, in digits or in letters."""
    parts = re.findall(r"\d+|[^\W\d]+", " ".join(words).casefold())
    return [it for it in parts if it.isdecimal() or it in _FACTS]


def _sounds(words: Sequence[str]) -> list[str]:
    """A rough spelling by sound of each word. One pass over them all is much quicker."""
    text = "\n".join(map(fold, words))
    for letters, sound in _SOUNDS:
        text = re.sub(letters, sound, text)
    return text.split("\n")
