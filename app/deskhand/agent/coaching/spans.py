"""The stretches of a request that could be a title or a name."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from rapidfuzz import process
from rapidfuzz.distance import OSA

from deskhand.agent import examples
from deskhand.agent.checks.evidence import COMMAND_WORDS
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.text import matching
from deskhand_tools.when import Span

MAX_WORDS = 10
MAX_SPANS = 200
WORD = re.compile(r"[^\s,;!?\"“”()'‘][^\s,;!?\"“”()]*(?<![:.'’])")
QUOTED = re.compile(r"(?<!\w)[\"“'‘](.+?)[\"”'’](?!\w)")
CALENDAR_NAME = re.compile(r"(?i)(?<=\bmy )\w+(?= calend[ae]r)")
ASIDE = re.compile(r"(?i)(?:never ?mind|hang on|hold on|on second thoughts?|scratch that)\b")
# "Ada's party" loses its point without its owner.
OWNER = re.compile(r"^(?!(?i:it|that|what|there|let|he|she|here))[A-Z]\w+['’]s$")
LOOSE_ENDS = (matching.FILLER - {"set", "her", "him", "it", "one"}) | {"but", "or", "so", "m", "if"}
INSIDE_NAMES = {"&", "appointment", "meeting", "my", "of", "the", "with"}
FRAME_SHARE = 0.8


def runs(text: str, times: Sequence[Span]) -> list[list[re.Match[str]]]:
    """The words of the text, broken wherever a time or a sentence ends them."""
    found: list[list[re.Match[str]]] = [[]]
    aside = ASIDE.match(text)
    for word in WORD.finditer(text, aside.end() if aside else 0):
        is_time = any(span.start < word.end() and word.start() < span.end for span in times)
        if is_time or (
            found[-1] and re.search(r"[,.;:!?]", text[found[-1][-1].end() : word.start()])
        ):
            found.append([])
        if not is_time:
            found[-1].append(word)
    return [run for run in found if run]


def candidates(text: str, times: Sequence[Span], longest: int = MAX_WORDS) -> list[str]:
    if quoted := QUOTED.findall(text):
        return quoted
    spans = (span for run in runs(text, times) for span in _stretches(text, run, longest))
    return list(dict.fromkeys(span for span in spans if content_words(span)))[:MAX_SPANS]


def names(text: str, times: Sequence[Span]) -> list[str]:
    """The stretches between the words that put the request: "lunch with Ada", "room 4"."""
    found = QUOTED.findall(text)
    text = CALENDAR_NAME.sub(lambda name: "," * len(name[0]), text)
    for run in runs(text, times):
        for is_name, group in groupby(run, key=lambda word: _may_be_in_name(word[0])):
            words = list(group)
            ends = [word for word in words if matching.keywords(word[0])]
            if is_name and ends and naming_words(name := text[ends[0].start() : ends[-1].end()]):
                found.append(name)
    return list(dict.fromkeys(found))


def respelt(text: str) -> str:
    """With slips in the common words of requests put right, such as "remindr"."""

    def right(word: re.Match[str]) -> str:
        if examples.knows(word[0]):
            return word[0]
        near = process.extractOne(word[0], _long_words(), scorer=OSA.distance, score_cutoff=1)
        return near[0] if near else word[0]

    return re.sub(r"\b[a-z]{5,}\b", right, text)


@cache
def _long_words() -> list[str]:
    return sorted(word for word in COMMAND_WORDS | agenda.GENERIC if len(word) >= 5)


def naming_words(text: str) -> list[str]:
    return [word for word in content_words(text) if word not in agenda.GENERIC]


def _may_be_in_name(word: str) -> bool:
    return bool(content_words(word)) or word.casefold() in INSIDE_NAMES


def content_words(text: str) -> list[str]:
    """The words that are not part of how requests are put."""
    return [word for word in matching.keywords(text) if word not in _frame_words()]


def _stretches(text: str, run: list[re.Match[str]], longest: int) -> Iterator[str]:
    for start, first in enumerate(run):
        if _is_loose(first[0]) or (
            start and longest == MAX_WORDS and OWNER.search(run[start - 1][0])
        ):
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
    for phrase in examples.load():
        values = {name: value for name, value in phrase.arguments.items() if name != "when"}
        if phrase.label not in ("none", "chat"):
            timing = " ".join(phrase.arguments.get(name, "") for name in ("when", "body"))
            words = set(matching.words(phrase.text)) - set(matching.words(timing))
            seen.update(words)
            as_value.update(words & set(matching.words(" ".join(values.values()))))
    learnt = (w for w, n in seen.items() if n >= 2 and as_value[w] <= n * (1 - FRAME_SHARE))
    return frozenset(learnt) | COMMAND_WORDS
