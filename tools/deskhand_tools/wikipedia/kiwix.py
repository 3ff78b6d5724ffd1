"""A kiwix-serve server. Only what versions from 3.3 on have in common is used."""

import html
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from lxml import etree
from pydantic import BaseModel, TypeAdapter, ValidationError

from deskhand_tools.errors import ToolError
from deskhand_tools.wikipedia import pages
from deskhand_tools.wikipedia.articles import Article, Hit, heading
from deskhand_tools.wikipedia.site import MissingError, Site

HITS = 10
BARE_AMPERSAND = re.compile(rb"&(?!#?\w+;)")


@dataclass(frozen=True)
class Book:
    """`name` is how the server's addresses name the ZIM file."""

    name: str
    title: str
    language: str
    articles: int
    is_wikipedia: bool


class _Suggestion(BaseModel):
    value: str
    path: str = ""


@dataclass(frozen=True)
class Kiwix:
    site: Site
    book: str

    def search(self, words: str) -> list[Hit]:
        """Hits by text, then by title: titles include redirects, and some books index no text."""
        titled = self._by_title(words)
        with suppress(MissingError):
            return self._by_text(words.lower()) + titled  # In capitals, "OR" is an operator.
        return titled

    def read(self, hit: Hit) -> Article | None:
        book, path = quote(self.book, safe=""), quote(hit.key, safe="/:(),")
        if ".." in hit.key.split("/"):
            return None
        try:
            content = self.site.get(f"/raw/{book}/content/{path}")
        except MissingError:
            return None
        # Newer servers redirect this form of link to their own.
        return pages.read(content, hit.title, f"{self.site.url}/{book}/{path}")

    def _by_title(self, words: str) -> list[Hit]:
        try:
            answer = self.site.get("/suggest", {"content": self.book, "term": words, "count": HITS})
            found = TypeAdapter(list[_Suggestion]).validate_json(answer)
        except MissingError:
            raise ToolError(
                f"{self.site.host} no longer has the book that was connected. Connect it again."
            ) from None
        except ValidationError:
            raise self.site.unreadable() from None
        return [
            Hit(heading(html.unescape(one.value)), html.unescape(one.path), has_words=False)
            for one in found
            if one.path
        ]

    def _by_text(self, words: str) -> list[Hit]:
        asked = {
            "books.name": self.book,
            "pattern": words,
            "format": "xml",
            "pageLength": f"{HITS}",
        }
        feed = _parsed(self.site, self.site.get("/search", asked), "rss")
        hits = []
        for item in feed.iterfind("channel/item"):
            # Only the path within the book is taken, so a link cannot lead to another host.
            path = unquote(item.findtext("link", "")).partition(f"/{self.book}/")[2]
            hits += [Hit(heading(item.findtext("title", "")), path)] if path else []
        return hits


def books(site: Site) -> list[Book]:
    """The books in the server's OPDS catalogue."""
    try:
        feed = _parsed(site, site.get("/catalog/v2/entries", {"count": -1}), "feed")
    except MissingError:
        raise ToolError(
            f"There is no Kiwix library at {site.url}. Give the address of its front page."
        ) from None
    return [book for entry in feed.iterfind("{*}entry") if (book := _book(entry)).name]


def _book(entry: etree._Element) -> Book:
    link = entry.find("{*}link[@type='text/html']")
    address = "" if link is None else link.get("href", "")
    name = unquote(urlsplit(address).path.rstrip("/").rpartition("/")[2])
    count = entry.findtext("{*}articleCount", "")
    origin = f"{entry.findtext('{*}name', '')} {entry.findtext('{*}author/{*}name', '')}"
    return Book(
        name,
        heading(entry.findtext("{*}title", "")) or heading(name),
        entry.findtext("{*}language", ""),
        int(count) if count.isdecimal() and len(count) < 12 else 0,
        "wikipedia" in origin.lower(),
    )


def _parsed(site: Site, content: bytes, root: str) -> etree._Element:
    """The XML, read leniently: the server leaves "&" unescaped, and cuts snippets within a tag."""
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    with suppress(etree.XMLSyntaxError):
        feed = etree.fromstring(BARE_AMPERSAND.sub(b"&amp;", content), parser)
        if feed is not None and feed.tag.rpartition("}")[2] == root:
            return feed
    raise site.unreadable()
