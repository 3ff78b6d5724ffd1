"""What the example requests teach about words, so that no list of them is kept by hand."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from rapidfuzz.distance import DamerauLevenshtein

from deskhand.agent.context import examples
from deskhand.agent.context.examples import Phrase
from deskhand_tools.text import matching

FRAME_SHARE = 0.7
COMMON, COMMON_SHARE = 40, 0.45  # A word such as "cancel" is in many reminders and mails too.
ODDS = 8
TYPICAL_SHARE = 0.8
OFTEN = 5
FEW_TOOLS = 4
SHORTEST_TYPO = 5
ARTICLES = ("the", "my", "a", "an", "that", "this")
COURTESIES = frozenset("also can could hey just now ok please pls would you".split())


def content_words(text: str) -> list[str]:
    """The words that name something, as against those that put the request."""
    frame = frame_words()
    return [word for word in matching.keywords(text, frame) if word.removesuffix("s") not in frame]


@cache
def frame_words(tool: str = "") -> frozenset[str]:
    """The words that a tool's examples, or all, nearly always have outside their values."""
    seen: Counter[str] = Counter()
    framing: Counter[str] = Counter()
    usual = (phrase for phrase in examples.load() if phrase.label != examples.NO_TOOL)
    for phrase in _of(tool) if tool else usual:
        seen.update(set(matching.words(phrase.untimed)))
        framing.update(phrase.frame)
    least = 1 if tool else 2
    return frozenset(
        word
        for word, count in framing.items()
        if count >= max(least, (COMMON_SHARE if count >= COMMON else FRAME_SHARE) * seen[word])
    )


def asks_for_a_tool(word: str) -> bool:
    """Whether the word is typical of a few tools' requests, as "wake" is and "please" not."""
    return word in _feature_words()


@cache
def openers(tool: str = "") -> frozenset[str]:
    """The words that a tool's examples, or those of any tool, often begin with."""
    phrases = (it for it in examples.of_all_tools() if not tool or tool in it.label.split())
    firsts = Counter(first for it in phrases if (first := opener(it.text)) in it.frame)
    return frozenset(word for word, count in firsts.items() if count > 1)


@cache
def kind_nouns(tool: str = "") -> frozenset[str]:
    """The words, such as "alarm", that follow "the" or "my" in examples and name no one thing."""
    outlines = (it.outline.lower().split() for it in (_of(tool) if tool else examples.load()))
    found = Counter(word for it in outlines for first, word in pairwise(it) if first in ARTICLES)
    least = OFTEN if tool else 3 * OFTEN
    return frozenset(matching.words(" ".join(word for word, n in found.items() if n >= least)))


def opener(text: str) -> str:
    """The first word that is no mere courtesy."""
    return next((word for word in matching.words(text) if word not in COURTESIES), "")


def respelled(word: str) -> str:
    """The word that asks for a tool of which this one is a slip of the fingers, or else itself."""
    if len(word) < SHORTEST_TYPO or knows(word):
        return word
    near = (it for it in sorted(_feature_words()) if it[0] == word[0] and len(it) >= SHORTEST_TYPO)
    return next((it for it in near if DamerauLevenshtein.distance(word, it) == 1), word)


def knows(word: str) -> bool:
    """Whether any example has the word."""
    return word in _all_words()


@cache
def against(tool: str, other: str) -> frozenset[str]:
    """The words that ask for one tool rather than another."""
    here, there = _counts(_of(tool)), _counts(_of(other))
    odds = ODDS * len(_of(tool)) / len(_of(other))
    telling = (word for word, count in here.items() if count >= max(3, odds * there[word]))
    return frozenset(filter(asks_for_a_tool, telling))


def _counts(phrases: Iterable[Phrase]) -> Counter[str]:
    return Counter(term for phrase in phrases for term in phrase.frame)


def _of(tool: str) -> list[Phrase]:
    return [phrase for phrase in examples.of_all_tools() if phrase.label == tool]


@cache
def _feature_words() -> frozenset[str]:
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for phrase in examples.of_all_tools():
        for word in frame_words().intersection(phrase.frame):
            labels[word][phrase.label] += 1
    return frozenset(
        word
        for word, seen in labels.items()
        if seen.total() >= OFTEN
        and sum(count for _, count in seen.most_common(FEW_TOOLS)) >= TYPICAL_SHARE * seen.total()
    )


@cache
def _all_words() -> frozenset[str]:
    phrases = (*examples.load(), *examples.of_all_tools())
    return frozenset(matching.words(" ".join(phrase.text for phrase in phrases)))
