"""The stretches of a request that could be a title or a name."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from deskhand.agent import phrases
from deskhand.agent.evidence import COMMAND_WORDS
from deskhand_tools import matching
from deskhand_tools.when import Span

MAX_WORDS = 10
MAX_SPANS = 200
WORD = re.compile(r"[^\s,;!?\"“”()]*[^\s,;:.!?\"“”()']")
LOOSE_ENDS = (matching.FILLER - {"set", "her", "him", "it", "one"}) | {"but", "or", "so", "m", "if"}
FRAME_SHARE = 0.8


def runs(text: str, times: Sequence[Span]) -> list[list[re.Match[str]]]:
    """The words of the text, broken wherever a time or a sentence ends them."""
    found: list[list[re.Match[str]]] = [[]]
    for word in WORD.finditer(text):
        is_time = any(span.start < word.end() and word.start() < span.end for span in times)
        if is_time or (
            found[-1] and re.search(r"[.;!?]", text[found[-1][-1].end() : word.start()])
        ):
            found.append([])
        if not is_time:
            found[-1].append(word)
    return [run for run in found if run]


def candidates(text: str, times: Sequence[Span], longest: int = MAX_WORDS) -> list[str]:
    spans = (span for run in runs(text, times) for span in _stretches(text, run, longest))
    return list(dict.fromkeys(span for span in spans if content_words(span)))[:MAX_SPANS]


def content_words(text: str) -> list[str]:
    """The words that are not part of how requests are put."""
    return [word for word in matching.keywords(text) if word not in _frame_words()]


def _stretches(text: str, run: list[re.Match[str]], longest: int) -> Iterator[str]:
    for start, first in enumerate(run):
        if _is_loose(first[0]):
            continue
        for last in run[start : start + longest]:
            if not _is_loose(last[0]):
                stretch = text[first.start() : last.end()]
                yield re.sub(r"['’]s$", "", stretch) if longest < MAX_WORDS else stretch


def _is_loose(word: str) -> bool:
    return all(piece in LOOSE_ENDS for piece in matching.words(word))


@cache
def _frame_words() -> frozenset[str]:
    """Words that the example phrases nearly always use outside their values."""
    seen: Counter[str] = Counter()
    as_value: Counter[str] = Counter()
    for phrase in phrases.load():
        values = {name: value for name, value in phrase.arguments.items() if name != "when"}
        if phrase.label not in ("none", "chat") and "body" not in values:
            timing = set(matching.words(phrase.arguments.get("when", "")))
            seen.update(set(matching.words(phrase.text)) - timing)
            as_value.update(set(matching.words(" ".join(values.values()))))
    learnt = (w for w, n in seen.items() if n >= 2 and as_value[w] <= n * (1 - FRAME_SHARE))
    return frozenset(learnt) | COMMAND_WORDS
