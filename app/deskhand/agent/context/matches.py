"""The stored things that a request may mean."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from deskhand.agent.context import vocabulary
from deskhand.agent.context.wording import Wording, has
from deskhand_tools.core.feature import declared
from deskhand_tools.core.finder import Finder, Match
from deskhand_tools.core.result import Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.text import matching

REF = re.compile(r"[a-z]\d[\w:.@-]*")
MOST_WORDS = 12
MOST_ROWS = 4


@dataclass(frozen=True)
class Mentioned:
    """A text that the request seems to be about, and the tool that reads it.

    It `is_sure` with several of the request's words, or a thing of the request in its heading.
    """

    item: Item
    reader: str
    is_sure: bool


def finders(ctx: Context) -> dict[str, Finder]:
    return {finder.kind: finder for finder in declared(ctx.workspace.features, "finders")}


def search(ctx: Context, kind: str, words: str) -> list[Match]:
    """What a tool would take the words or the ref to mean. Nothing for a kind with no finder."""
    finder = finders(ctx).get(kind)
    try:
        return finder.search(ctx, words) if finder and words else []
    except ToolError:
        return []


def named_in(ctx: Context, wording: Wording) -> list[Item]:
    """The things whose titles have the request's words. One that another outdoes is left out."""
    words = [word for word in wording.names() if not word.isdigit()][:MOST_WORDS]
    hits: dict[Item, set[str]] = {}
    for kind in finders(ctx):
        for word in words:
            for match in search(ctx, kind, word)[: 2 * MOST_ROWS]:
                title = " ".join(matching.keywords(match.item.title))
                hits[match.item] = {one for one in words if has(title, one)}
    best = [
        item
        for item, own in hits.items()
        if _is_telling(wording, own)
        and not _is_another(wording, item, own)
        and not any(own < hits[other] for other in hits if other.kind == item.kind)
    ]
    return sorted(best, key=lambda item: -len(hits[item]))[:MOST_ROWS]


def mentioned_in(ctx: Context, wording: Wording) -> Mentioned | None:
    """The one text that has most of the request's words."""
    words = [word for word in wording.names() if word not in vocabulary.openers()][:MOST_WORDS]
    for source in declared(ctx.workspace.features, "mentions"):
        hits = Counter(item for word in words for item in source.search(ctx, word))
        (item, count), *rivals = hits.most_common(2) or [(None, 0)]
        is_clear = item and not (rivals and rivals[0][1] == count)
        if item and is_clear:
            is_headed = any(has(item.title, word) for word in wording.things())
            return Mentioned(item, source.reader, count > 1 or is_headed)
    return None


def _is_telling(wording: Wording, words: set[str]) -> bool:
    """A lone word that often opens a request, as "take" does, is a verb unless "the" precedes."""
    is_verb = all(
        word in vocabulary.openers() or (len(word) < 3 and word.isascii()) for word in words
    )
    return len(words) > 1 or not is_verb or bool(words & set(wording.things()))


def _is_another(wording: Wording, item: Item, words: set[str]) -> bool:
    """Whether a word before the one that fits makes it another thing: a spin class, not pottery."""
    title, names = matching.keywords(item.title), wording.names()
    if len(words) != 1 or not title[1:] or not words & set(title[-1:]):
        return False
    pairs = pairwise(matching.words(wording.untimed()))
    before = [first for first, word in pairs if word in words]
    is_pair = matching.words(item.title)[-2:] == title[-2:]
    return is_pair and all(it in names and it not in vocabulary.openers() for it in before or [""])


def series(ref: str) -> str:
    """What the refs of a repeating thing's occurrences have in common."""
    return ref.partition("-")[0]
