"""An article's HTML as plain paragraphs. Nothing in it is loaded or run."""

import re
from collections.abc import Iterator

from lxml import etree

from deskhand_tools.text.html_text import HIDDEN_STYLE
from deskhand_tools.wikipedia.articles import Article, heading, plain

UNSEEN_TAGS = frozenset("figure footer math nav noscript script style template".split())
UNSEEN_CLASSES = frozenset(
    "hatnote mw-editsection mw-ref navbox noexcerpt noprint reference references reflist".split()
)
# Wikipedia's box on a page of meanings. Abridged books cut it, and keep the opening line.
MEANINGS_BOX = "//*[@id='disambigbox' or @property='mw:PageProp/disambiguation']"
MEANINGS_LINE = re.compile(r"(?i)\b(?:may|can|commonly|often|usually)(?: also)? refers? to:?$")
MAX_DETAILS = 80


def read(content: bytes, title: str, link: str) -> Article | None:
    """The article, under `title` if it has none. The parser stops at 256 levels of nesting."""
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
    try:
        # On Windows, libxml2 lets bytes through that are not UTF-8.
        page = etree.fromstring(content.decode(errors="replace").encode(), parser)
    except etree.XMLSyntaxError:
        return None
    if page is None:
        return None
    has_box = bool(page.xpath(MEANINGS_BOX))
    for element in list(page.iter(etree.Element)):
        if _is_unseen(element):
            element.clear(keep_tail=True)
        elif element.tag in ("br", "li", "div"):
            element.tail = f" {element.tail or ''}"
    paragraphs = tuple(filter(None, map(_text, page.xpath("//p[not(ancestor::table)]"))))
    ambiguous = has_box or any(map(MEANINGS_LINE.search, paragraphs[:1]))
    name = heading(page.findtext("head/title", "")) or title
    return Article(name, link, paragraphs, tuple(_details(page)), ambiguous)


def _is_unseen(element: etree._Element) -> bool:
    return (
        element.tag in UNSEEN_TAGS
        or "hidden" in element.attrib
        or bool(HIDDEN_STYLE.search(element.get("style", "")))
        or not UNSEEN_CLASSES.isdisjoint(element.get("class", "").split())
    )


def _details(page: etree._Element) -> Iterator[str]:
    """The rows of the box of figures beside the opening."""
    for row in page.xpath("//table[contains(@class, 'infobox')]//tr[th and td]")[:MAX_DETAILS]:
        name, value = _text(row.find("th")), _text(row.find("td"))
        if name and value:
            yield f"{name}: {value}"


def _text(element: etree._Element) -> str:
    return plain("".join(element.itertext()))
