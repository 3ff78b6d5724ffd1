"""Choosing the article that a subject means."""

import re
from collections.abc import Iterator

from deskhand_tools.errors import NotFoundError, QuestionError
from deskhand_tools.text import matching
from deskhand_tools.wikipedia.articles import Article, Encyclopedia, Hit

MAX_SEARCHES = 6
MAX_CHOICES = 5
MAX_READS = 3
QUALIFIER = re.compile(r"\s*\(.*\)$")


def find(source: Encyclopedia, subject: str, name: str) -> tuple[Article, bool]:
    """The article, and whether it was found with all the words. `name` is the source's host."""
    for words in list(dict.fromkeys(_searches(subject)))[:MAX_SEARCHES]:
        hits, is_whole = source.search(words), _stems(words) == _stems(subject)
        for hit in _ranked(hits, subject, is_whole)[:MAX_READS]:
            article = source.read(hit)
            if article and article.paragraphs and not article.ambiguous:
                return article, is_whole
            if article and article.ambiguous and _stems(hit.title) <= _stems(subject):
                raise _which(subject, hit, hits)
    raise NotFoundError(f"{name} has no article on “{subject}”. Try another name or spelling.")


def _searches(subject: str) -> Iterator[str]:
    """The subject and then its parts, since sources want every word to match."""
    yield subject
    words = subject.split()
    yield " ".join(word for word in words if matching.keywords(word)) or subject
    if names := _names(subject):
        yield " ".join(names)
    for length in range(len(words) - 1, 0, -1):
        for start in range(len(words) - length, -1, -1):
            run = words[start : start + length]
            has_firm_ends = matching.keywords(run[0]) and matching.keywords(run[-1])
            if has_firm_ends and set(names) <= set(run):
                yield " ".join(run)


def _names(subject: str) -> list[str]:
    return [word for word in subject.split() if word[0].isupper()]


def _ranked(hits: list[Hit], subject: str, is_whole: bool) -> list[Hit]:
    """The hits, first those whose title the subject spells out. A part of it finds only those."""
    wanted, names = _stems(subject), _stems(" ".join(_names(subject)))

    def is_named(hit: Hit) -> bool:
        title = _stems(QUALIFIER.sub("", hit.title))
        is_enough = names <= _stems(hit.title) if names else 2 * len(title) >= len(wanted)
        return bool(title) and title <= wanted and is_enough

    def fit(hit: Hit) -> tuple[int, int, bool]:
        title = _stems(hit.title)
        return len(title & wanted), -len(title - wanted), hit.title.lower() == subject.lower()

    named = sorted(filter(is_named, hits), key=fit, reverse=True)
    others = [hit for hit in hits if hit.has_words or wanted <= _stems(hit.title)]
    return list(dict.fromkeys(named + others if is_whole else named))


def _stems(text: str) -> set[str]:
    words = matching.keywords(text) or matching.words(text)
    return {re.sub(r"(?<=\w{3})(?:e?s|e)$", "", word) for word in words}


def _which(subject: str, page: Hit, hits: list[Hit]) -> QuestionError:
    """Ask which is meant. Titles are others' text, so they go in choices, which no model reads."""
    word = _stems(QUALIFIER.sub("", page.title))
    meanings = (hit.title for hit in hits if word < _stems(hit.title))
    titles = [title for title in dict.fromkeys(meanings) if "(disambiguation)" not in title]
    choices = ((title, title) for title in titles[:MAX_CHOICES])
    return QuestionError(f"“{subject}” has several meanings. Which do you mean?", "query", choices)
