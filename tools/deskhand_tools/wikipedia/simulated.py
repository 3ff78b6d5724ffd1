"""A source in memory, for scenarios. Put one in `WikipediaPreferences.facts`."""

from dataclasses import dataclass, field
from urllib.parse import quote

from deskhand_tools.text import matching
from deskhand_tools.wikipedia.articles import Article, Encyclopedia, Hit
from deskhand_tools.wikipedia.pages import MEANINGS_LINE
from deskhand_tools.wikipedia.source import Source


@dataclass(frozen=True)
class SimulatedSource(Source):
    """`texts` holds the articles by title, and `look_ups` the searches of each look-up."""

    texts: dict[str, str] = field(default_factory=dict)
    look_ups: list[list[str]] = field(default_factory=list)

    def open(self) -> Encyclopedia:
        self.look_ups.append([])
        return self

    def search(self, words: str) -> list[Hit]:
        self.look_ups[-1].append(words)
        wanted = set(matching.keywords(words))
        return [
            Hit(title, title)
            for title, text in self.texts.items()
            if wanted <= set(matching.words(f"{title} {text}"))
        ]

    def read(self, hit: Hit) -> Article:
        paragraphs = tuple(filter(None, self.texts[hit.key].splitlines()))
        link = f"{self.url}/wiki/{quote(hit.key.replace(' ', '_'))}"
        ambiguous = any(map(MEANINGS_LINE.search, paragraphs[:1]))
        return Article(hit.title, link, paragraphs, ambiguous=ambiguous)
