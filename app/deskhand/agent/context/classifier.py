"""Which example phrases a request is like, and which tools it could be about.

The classifier is kernel ridge regression over two views of a phrase: its sentence embedding,
which knows synonyms, and its words and word pairs, which know "turn on" from "turn off".
"""

import hashlib
import os
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from deskhand.agent.context.examples import Phrase, extended, optional
from deskhand_tools.core.tool import Tool
from deskhand_tools.text.matching import words

Matrix = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Matrix]

BUCKETS = 1 << 15
RIDGE = 0.1
WORDS_WEIGHT = 0.15
USUAL_COUNT, BALANCE = 250, 0.1  # A label with fewer phrases than usual gets a small lift.
NOISE = 0.2  # A score below this tells nothing.
MOST_DESCRIBED = 2000
VERSION = "3"  # Raise it when the learning changes, so that no stored result is used.


class WordIndex:
    """Finds the phrases that are like a request by their words alone, and so needs no model."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self.phrases = phrases
        self._terms = [_terms(phrase.text) for phrase in phrases]
        self._flat = np.concatenate(self._terms)
        counts = np.bincount(self._flat, minlength=BUCKETS)
        self._rarity = np.log((1 + len(phrases)) / (1 + counts)).astype(np.float32)
        self._owner = np.repeat(np.arange(len(phrases)), [len(terms) for terms in self._terms])
        self._norms = np.sqrt(np.bincount(self._owner, self._rarity[self._flat] ** 2))

    def nearest(self, text: str) -> list[Phrase]:
        return [self.phrases[index] for index in np.argsort(-self._likeness(text))]

    def _likeness(self, text: str) -> Matrix:
        return self._by_words(_terms(text))

    def _by_words(self, terms: NDArray[np.int64]) -> Matrix:
        weights = np.zeros(BUCKETS, np.float32)
        weights[terms] = self._rarity[terms] ** 2
        shared = np.bincount(self._owner, weights[self._flat]) / self._norms
        return np.asarray(shared / (np.sqrt(weights.sum()) or 1), np.float32)


class Classifier(WordIndex):
    """`cache` keeps what was learnt, which depends on the shipped phrases alone."""

    def __init__(self, phrases: Sequence[Phrase], embed: Embed, cache: Path | None) -> None:
        super().__init__(phrases)
        self.labels = sorted({phrase.label for phrase in phrases})
        self.arguments = sorted({(it.label, name) for it in phrases for name in it.arguments})
        self._embed = embed
        self._cache = cache
        self._extensions: dict[tuple[str, ...], Classifier] = {}
        self._seen: dict[str, Matrix] = {}
        self._described: dict[str, Matrix] = {}
        lessons = [(phrase.label, phrase.text, *phrase.arguments) for phrase in phrases]
        key = hashlib.sha256(repr((lessons, VERSION)).encode()).hexdigest()
        stored = _stored(cache, key) if cache else None
        vectors = stored[0] if stored else embed([_plain(phrase.text) for phrase in phrases])
        self._embedded = vectors
        # All embeddings lean one way; what tells them apart is how they differ from the mean.
        self._centre = vectors.mean(axis=0)
        self._vectors = self._centred(vectors)
        self._weights = stored[1] if stored else self._solved()
        if cache and not stored:
            _store(cache, key, vectors, self._weights)

    def for_tools(self, offered: Collection[Tool]) -> "Classifier":
        """Optional tools get a classifier of their own, so that this one never knows of them."""
        tools = optional(offered)
        names = tuple(tool.name for tool in tools)
        if names and names not in self._extensions:
            cache = self._cache and self._cache.with_suffix(f".{'.'.join(names)}.npz")
            self._extensions[names] = Classifier(
                extended(self.phrases, tools), self._reusing, cache
            )
        return self._extensions.get(names, self)

    def _reusing(self, texts: Sequence[str]) -> Matrix:
        """Embedding is the slow part of learning, so only new texts go through it."""
        if len(texts) == 1:
            return self._embed(texts)
        known = dict(zip((_plain(p.text) for p in self.phrases), self._embedded, strict=True))
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, self._embed(new), strict=True))
        return np.array([known[text] for text in texts])

    def scores(self, text: str) -> dict[str, float]:
        """Near 1 for a label that fits, near 0 for one that does not."""
        return dict(zip(self.labels, self._outputs(text), strict=False))

    def share(self, text: str, arguments: Collection[tuple[str, str]]) -> float:
        """How likely it is to have one of these arguments, if it has one of their labels."""
        scores = dict(zip((*self.labels, *self.arguments), self._outputs(text), strict=True))
        whole = sum(max(scores.get(label, 0), 0) for label in {label for label, _ in arguments})
        return sum(scores.get(argument, 0) for argument in arguments) / max(whole, NOISE)

    def closeness(self, text: str, others: Sequence[str]) -> list[float]:
        """How near in meaning it is to each of some texts that are no examples, up to 1."""
        if len(self._described) > MOST_DESCRIBED:
            self._described.clear()
        text = _plain(text)
        new = [it for it in dict.fromkeys((text, *others)) if it not in self._described]
        for it in new:  # One at a time, which spares a classifier with optional tools its look-up.
            self._described[it] = self._centred(self._embed([it]))[0]
        return [float(self._described[it] @ self._described[text]) for it in others]

    def _outputs(self, text: str) -> list[float]:
        return list((self._likeness(text) @ self._weights).tolist())

    def _likeness(self, text: str) -> Matrix:
        if text not in self._seen:
            self._seen = dict(list(self._seen.items())[-32:])
            vector = self._centred(self._embed([_plain(text)]))[0]
            self._seen[text] = self._kernel(vector, _terms(text))
        return self._seen[text]

    def _kernel(self, vector: Matrix, terms: NDArray[np.int64]) -> Matrix:
        by_meaning = np.exp(self._vectors @ vector - 1)
        return np.asarray(by_meaning + WORDS_WEIGHT * self._by_words(terms), np.float32)

    def _centred(self, vectors: Matrix) -> Matrix:
        apart = vectors - self._centre
        return np.asarray(apart / np.linalg.norm(apart, axis=1, keepdims=True), np.float32)

    def _solved(self) -> Matrix:
        kernel = self._vectors @ self._vectors.T
        kernel -= 1  # In place: it is some 250 MB.
        np.exp(kernel, out=kernel)
        for row, terms in zip(kernel, self._terms, strict=True):
            row += WORDS_WEIGHT * self._by_words(terms)
        kernel[np.diag_indices_from(kernel)] += RIDGE
        wanted = [
            [it.label == label for label in self.labels]
            + [it.label == label and name in it.arguments for label, name in self.arguments]
            for it in self.phrases
        ]
        counts = Counter(it.label for it in self.phrases)
        worth = [[(USUAL_COUNT / counts[it.label]) ** BALANCE] for it in self.phrases]
        return np.linalg.solve(kernel, np.multiply(wanted, worth, dtype=np.float32))


@lru_cache(maxsize=2)
def word_index(phrases: tuple[Phrase, ...]) -> WordIndex:
    return WordIndex(phrases)


def _stored(cache: Path, key: str) -> tuple[Matrix, Matrix] | None:
    unreadable = suppress(OSError, ValueError, KeyError, EOFError, BadZipFile)
    with unreadable, cache.open("rb") as file, np.load(file) as stored:
        if stored["key"] == key:
            return stored["vectors"], stored["weights"]
    return None


def _store(cache: Path, key: str, vectors: Matrix, weights: Matrix) -> None:
    draft = cache.with_suffix(f".{os.getpid()}.npz")
    try:
        cache.parent.mkdir(parents=True, exist_ok=True)
        np.savez(draft, key=key, vectors=vectors, weights=weights)
        draft.replace(cache)
    except OSError:  # It is only a cache: a full disk makes the next start slower, no more.
        with suppress(OSError):
            draft.unlink()


def _plain(text: str) -> str:
    """A Matrix id would look like a contact's details, and not like a person."""
    masks = ("Kim" if word[0] == "@" and ":" in word else word for word in text[:300].split())
    return " ".join("name@example.com" if "@" in word[1:-1] else word for word in masks)


def _terms(text: str) -> NDArray[np.int64]:
    tokens = ["^", *("0" if word[0].isdigit() else word[:6] for word in words(_plain(text))), "$"]
    terms = [*tokens, *map(" ".join, pairwise(tokens))]
    return np.unique([zlib.crc32(term.encode()) % BUCKETS for term in terms])
