"""Reading and writing items on a CalDAV or CardDAV server, through the caldav library.

Its client is used where its objects would lose something, as `test_library.py` shows: `save` the
condition of a weak ETag, `load` an event that is not UTF-8, and `propfind` a link's host.
`multiget` compares each event with a tidied copy, in time that grows with its length squared.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from urllib.parse import urljoin, urlsplit
from xml.sax.saxutils import escape

from caldav.calendarobjectresource import Event
from caldav.davclient import DAVClient
from caldav.lib.error import DAVError
from caldav.lib.url import URL

from deskhand_tools.accounts.credentials import Credential
from deskhand_tools.dav.items import Resource, path_of
from deskhand_tools.dav.protocols import CALDAV, NAMESPACES, Protocol
from deskhand_tools.dav.session import AnswerError, Session
from deskhand_tools.errors import ToolError
from deskhand_tools.text.decoding import decode_declared

DECLARED = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
PROLOGUE = '<?xml version="1.0" encoding="utf-8"?>'
XML = {"Content-Type": "application/xml; charset=utf-8"}
COMPONENTS = ("VEVENT", "VTODO", "VJOURNAL")
BATCH = 100
GONE = (404, 410)


class StaleError(ToolError):
    """The server no longer has the version that a write was to replace."""

    def __init__(self, host: str) -> None:
        super().__init__(f"{host} keeps saying that the item has changed.")


@dataclass(frozen=True)
class Entry:
    """One resource in a server's answer, with the properties that it has."""

    url: str
    element: Any

    def find(self, path: str) -> list[Any]:
        found = "d:propstat[not(d:status) or contains(d:status, ' 200')]/d:prop"
        return list(self.element.xpath(f"{found}/{path}", namespaces=NAMESPACES))

    def text(self, path: str) -> str:
        return next((str(one.text or "").strip() for one in self.find(path)), "")

    def link(self, path: str) -> str:
        href = self.text(f"{path}/d:href")
        return urljoin(self.url, href) if href else ""

    @property
    def status(self) -> str:
        return str(self.element.findtext("d:status", "", NAMESPACES))


class Written(NamedTuple):
    """The answer to a write.

    Attributes:
        href: The item's URL, which for a new one the server may choose.
        etag: Empty if it is not given.
        displaced: It was to be new, but the server says that it replaced something.
    """

    href: str
    etag: str
    displaced: bool = False


class Dav:
    """A signed-in connection. `url` is the address that the user gave the password for."""

    def __init__(
        self, url: str, user: str, credential: Credential, protocol: Protocol = CALDAV
    ) -> None:
        self._session = Session(url, user, credential)
        self.url, self.host, self.protocol = url, self._session.host, protocol
        # An attachment can pass lxml's limit on a text; ours is on the whole answer.
        client: Any = DAVClient(url, headers=XML, huge_tree=True, enable_rfc6764=False)
        client.session.close()
        client.session, self._client = self._session, client

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def properties(self, url: str, names: Iterable[str], depth: int = 0) -> list[Entry]:
        wanted = "".join(f"<{name}/>" for name in names)
        return self._ask(url, "PROPFIND", "d:propfind", f"<d:prop>{wanted}</d:prop>", depth)

    def listing(self, url: str, component: str = "") -> dict[str, str]:
        """The ETag of everything in a collection that may hold the component, by its URL."""
        entries = self.properties(url, ("d:getetag", "d:resourcetype", "d:getcontenttype"), 1)
        if any(" 507" in entry.status for entry in entries):
            raise ToolError(f"{self.host} lists only a part of its items, so they are not synced.")
        own, others = path_of(url), tuple(f"={one}" for one in COMPONENTS if one != component)
        return {
            entry.url: entry.text("d:getetag")
            for entry in entries
            if path_of(entry.url) != own and " 404" not in entry.status
            if not entry.find("d:resourcetype/d:collection")
            if not (component and entry.text("d:getcontenttype").upper().endswith(others))
        }

    def fetch(self, url: str, hrefs: list[str]) -> Iterator[Resource]:
        """The items that can be had. The rest are left out, so that they hold up no others."""
        for start in range(0, len(hrefs), BATCH):
            batch = hrefs[start : start + BATCH]
            found = self._several(url, batch)
            for href in batch:
                try:
                    resource = found.get(path_of(href)) or self.get(href)
                except AnswerError:
                    continue
                if resource:
                    yield Resource(href, resource.etag, resource.text)

    def get(self, href: str) -> Resource | None:
        """What the server has at the URL, if anything."""
        # A proxy that compresses the answer changes its ETag too.
        headers = {"Accept-Encoding": "identity", "Cache-Control": "no-cache"}
        try:
            answer = self._session.request("GET", href, None, headers)
        except AnswerError as error:
            if error.status in GONE:
                return None
            raise
        text, etag = decode_declared(answer.content, "utf-8"), answer.headers.get("ETag")
        if not etag:
            etag = "".join(one.text("d:getetag") for one in self.properties(href, ["d:getetag"]))
        return Resource(href, etag, text)

    def write(
        self, href: str, text: str | None, current: Resource | None, reply: bool = True
    ) -> Written:
        """Replace exactly `current`, or with no text delete it.

        Args:
            reply: Whether deleting an invitation declines it (RFC 6638, 8.1).
        """
        condition = self._condition(current)
        media = {"Content-Type": f"{self.protocol.media_type}; charset=utf-8"}
        try:
            with self._reading():
                if text:
                    self._client.put(href, text, condition | media)
                elif current:
                    self._delete(href, current.etag, reply)
        except AnswerError as error:
            if error.status == 412:
                raise StaleError(self.host) from None
            if text or error.status not in GONE:
                raise
        answer = self._session.answer
        etag = answer.headers.get("ETag", "") if text else ""
        if current or not text:
            return Written(href, etag)
        chosen = answer.headers.get("Location", "")
        return Written(_beside(href, chosen) if chosen else href, etag, answer.status_code != 201)

    def move(self, current: Resource, href: str) -> None:
        """Move exactly `current` to a free URL. A server mails nobody about that."""
        self._session.require_trusted(href)
        headers = self._condition(current) | {"Destination": href, "Overwrite": "F"}
        with self._reading():
            self._client.request(current.href, "MOVE", headers=headers)

    def post(self, outbox: str, text: str) -> Any:
        """The XML with which a scheduling outbox answers an iCalendar request."""
        media = {"Content-Type": "text/calendar; charset=utf-8"}
        with self._reading():
            tree = self._client.post(outbox, text, media).tree
        if tree is None:
            raise AnswerError(self.host, 200)
        return tree

    def _condition(self, current: Resource | None) -> dict[str, str]:
        if current and not current.etag:
            raise ToolError(f"{self.host} gives no ETag, so a write could overwrite other changes.")
        return {"If-Match": current.etag} if current else {"If-None-Match": "*"}

    def _delete(self, href: str, etag: str, reply: bool) -> None:
        event = Event(self._client)
        event.url = URL(href)  # The constructor would refuse another of the provider's hosts.
        if not reply:
            self._client.headers["Schedule-Reply"] = "F"
        try:
            event.delete(if_match=etag)
        finally:
            self._client.headers.pop("Schedule-Reply", None)

    def _several(self, url: str, hrefs: list[str]) -> dict[str, Resource]:
        """The items of one multiget, by path, with the text that the server sent."""
        data = self.protocol.data
        named = "".join(f"<d:href>{escape(urlsplit(href).path)}</d:href>" for href in hrefs)
        body = f"<d:prop><d:getetag/><{data}/></d:prop>{named}"
        try:
            entries = self._ask(url, "REPORT", self.protocol.multiget, body, depth=1)
        except AnswerError:  # One control character in one item spoils the XML of all.
            return {}
        return {
            path_of(entry.url): Resource(entry.url, entry.text("d:getetag"), text)
            for entry in entries
            if (text := entry.text(data))
        }

    def _ask(self, url: str, method: str, root: str, content: str, depth: int) -> list[Entry]:
        body = f"{PROLOGUE}<{root} {DECLARED}>{content}</{root}>"
        with self._reading():
            tree = self._client.request(url, method, body, {"Depth": str(depth)}).tree
        if tree is None or tree.tag != "{DAV:}multistatus":
            raise AnswerError(self.host, 207)
        url = str(self._session.answer.url)
        return [
            Entry(urljoin(url, element.findtext("d:href", "", NAMESPACES).strip()), element)
            for element in tree.iterfind("d:response", NAMESPACES)
        ]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Turn the library's many ways to fail on a malformed answer into `AnswerError`."""
        try:
            yield
        except (DAVError, SyntaxError, AssertionError, AttributeError, TypeError, ValueError):
            raise AnswerError(self.host, 200) from None


def _beside(href: str, location: str) -> str:
    """The URL in a Location header, unless it is outside the collection of `href`."""
    with suppress(ValueError):
        path = urlsplit(urljoin(href, location)).path
        if path_of(path).rpartition("/")[0] == path_of(href).rpartition("/")[0]:
            return urljoin(href, path)
    return href
