"""What every source gives: titles that match some words, and an article as plain text."""

import unicodedata
from dataclasses import dataclass
from typing import Protocol

MAX_TITLE = 120


@dataclass(frozen=True)
class Hit:
    """An article that a search found.

    Attributes:
        key: What the source needs to read it.
        has_words: The article holds every word of the search, and not only a similar title.
    """

    title: str
    key: str
    has_words: bool = True


@dataclass(frozen=True)
class Article:
    """A page's text. `details` are rows like "Height: 300 m"; `ambiguous` ones list meanings."""

    title: str
    link: str
    paragraphs: tuple[str, ...]
    details: tuple[str, ...] = ()
    ambiguous: bool = False


class Encyclopedia(Protocol):
    def search(self, words: str) -> list[Hit]:
        """The articles that match, the best first."""

    def read(self, hit: Hit) -> Article | None:
        """The article, or None if it has gone."""


def plain(text: str) -> str:
    """One line, without characters that hide text or turn it round."""
    line = " ".join(text.split())
    if line.isprintable():
        return line
    joiners = "\u200c\u200d"  # Some scripts are spelt with them.
    return "".join(c for c in line if c in joiners or not unicodedata.category(c).startswith("C"))


def heading(text: str) -> str:
    return plain(text)[:MAX_TITLE]
