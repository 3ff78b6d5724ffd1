"""Checking an address, and making the `Source` that the settings then keep."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from deskhand_tools.connections import ascii_host
from deskhand_tools.errors import ToolError
from deskhand_tools.wikipedia import kiwix
from deskhand_tools.wikipedia.kiwix import Book
from deskhand_tools.wikipedia.mediawiki import MediaWiki
from deskhand_tools.wikipedia.site import Site
from deskhand_tools.wikipedia.source import WIKIPEDIA, Source, is_home

NOT_AN_ADDRESS = "That is not a web address. Write it like http://192.168.1.20:8080."
# People paste the address of whatever page they have open.
PAGE = re.compile(r"/(?:viewer|search|(?:content|wiki)(?:/.*)?)$")
CONTACT = re.compile(r"(?:[!-'*-~]{3,200})?")
LISTED = 8


def to_wikipedia(home: Path, address: str = WIKIPEDIA, contact: str = "") -> Source:
    if not CONTACT.fullmatch(contact := contact.strip()):
        raise ToolError("Give the contact as one email or web address, in plain letters.")
    source = replace(_source("wikipedia", address), contact=contact)
    with Site(source, home) as site:
        MediaWiki(site).check()
    return source


def to_kiwix(address: str, name: str = "") -> tuple[Source, list[Book]]:
    """The source and its server's books, likeliest first: Wikipedia, in English, the largest."""
    source = _source("kiwix", address)
    with Site(source) as site:
        found = kiwix.books(site)
    if not found:
        raise ToolError(f"The Kiwix server at {source.host} has no books. Give it a ZIM file.")
    found.sort(key=lambda book: (not book.is_wikipedia, "eng" not in book.language, -book.articles))
    book = next((book for book in found if name in ("", book.name)), None)
    if book is None:
        names = ", ".join(book.name for book in found[:LISTED])
        more = f" and {len(found) - LISTED:,} more" if len(found) > LISTED else ""
        raise ToolError(f"{source.host} has no book {name!r}. It has {names}{more}.")
    return with_book(source, book), found


def with_book(source: Source, book: Book) -> Source:
    return replace(source, book=book.name, title=book.title, is_wikipedia=book.is_wikipedia)


def _source(kind: Literal["kiwix", "wikipedia"], address: str) -> Source:
    """The source at a typed address. With no scheme it is HTTP at home, and HTTPS elsewhere."""
    text = address.strip()
    if not text.isprintable() or " " in text:
        raise ToolError(NOT_AN_ADDRESS)
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        if "@" in parts.netloc:
            raise ToolError("An address with a user name or password is not supported.")
        scheme = parts.scheme or ("http" if is_home(parts.hostname or "") else "https")
        name, colon, port = parts.netloc.lower().partition(":")
        host = ascii_host(name) + colon + port
        return Source(kind, f"{scheme}://{host}{PAGE.sub('', parts.path).rstrip('/')}")
    except ValueError:
        raise ToolError(NOT_AN_ADDRESS) from None
