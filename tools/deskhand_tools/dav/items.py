"""An item on its way from and to a server."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit


@dataclass(frozen=True)
class Resource:
    """What a server has at one URL."""

    href: str
    etag: str
    text: str


@dataclass(frozen=True)
class Version:
    """An item from a server, ready to be stored. `columns` are those derived from `text`."""

    href: str
    etag: str
    uid: str
    text: str
    digest: str
    columns: dict[str, Any]


@dataclass(frozen=True)
class Skipped:
    """An item that is not stored: which one and why, and any epoch seconds that it may touch."""

    reason: str
    reach: tuple[int, int] | None = None


@dataclass(frozen=True)
class Write:
    """One item's whole text. `before` is None for a new item, and `after` for a deleted one."""

    collection_id: int
    uid: str
    before: str | None
    after: str | None


def path_of(url: str) -> str:
    """A URL's unescaped path. A server may escape it in one answer and not in the next."""
    return unquote(urlsplit(url).path).rstrip("/")
