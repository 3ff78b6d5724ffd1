"""Cutting an article down to what a small model can use: its opening, and what was asked."""

import re

from deskhand_tools.text import matching
from deskhand_tools.wikipedia import query as queries
from deskhand_tools.wikipedia.articles import Article

MAX_CHARACTERS = 700
MAX_SENTENCE = 340
MAX_ANSWERS = 2
BESIDE_ANSWERS = 3  # More of the opening would bury them.
MAX_SENTENCES = 2000
GAP = "[…]"
SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Dr|St|Mt|No)\.)(?<!\bc\.)\s+(?![a-z(])"
)
# How articles word what questions ask.
WORDINGS = [
    set(group.split())
    for group in (
        "tall high height elevation",
        "long length",
        "deep depth",
        "big large size area",
        "far distance",
        "heavy weigh weighs weight mass",
        "hot cold temperature",
        "people population inhabitants residents",
        "born birth birthday",
        "die died death",
        "build built constructed completed",
        "founded founder established",
        "invented inventor patented",
        "wrote write written author",
        "eat eats diet feed feeds",
    )
]


def extract(article: Article, query: str) -> str:
    """The article's own sentences in their order, with a mark where some are left out."""
    every = (part for text in article.paragraphs for part in SENTENCE_END.split(text))
    sentences = [_shortened(sentence) for sentence in every][:MAX_SENTENCES]
    prose = len(sentences)
    sentences += map(_shortened, article.details)
    asked = _asked(query, article.title)
    scores = [_score(sentence, asked) for sentence in sentences]
    answers = sorted((n for n, score in enumerate(scores) if score), key=lambda n: -scores[n])
    opening = range(min(prose, BESIDE_ANSWERS) if answers else prose)
    chosen: list[int] = []
    room = MAX_CHARACTERS
    for place in dict.fromkeys((0, *answers[:MAX_ANSWERS], *opening)):
        room -= len(f" {GAP} {sentences[place]}")
        if room < 0:
            break
        chosen.append(place)
    return " ".join(
        f"{GAP} {sentences[n]}" if n >= prose or (n and n - 1 not in chosen) else sentences[n]
        for n in sorted(chosen)
    )


def _asked(query: str, title: str) -> list[set[str]]:
    """Each thing that the query asks beyond the title, with its other wordings."""
    frame = queries.ASKING | (queries.LINKING - {"people"}) | {"many", "much"}
    bare = queries.COMMAND.sub("", queries.SIGN_OFF.sub("", " ".join(queries.tokens(query))))
    words = matching.keywords(bare, frame | set(matching.words(title)))
    return [next((group for group in WORDINGS if word in group), {word}) for word in words]


def _score(sentence: str, asked: list[set[str]]) -> int:
    words = set(matching.words(sentence)) if asked else set()
    return sum(bool(group & words) for group in asked)


def _shortened(sentence: str) -> str:
    if len(sentence) <= MAX_SENTENCE:
        return sentence
    return sentence[: MAX_SENTENCE - 1].rsplit(" ", 1)[0] + "…"
