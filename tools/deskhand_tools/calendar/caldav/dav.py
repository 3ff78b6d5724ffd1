"""Reading and writing calendars on a CalDAV server, through the caldav library.

Its client is used where its objects would lose something, as `test_library.py` shows: `save` the
condition of a weak ETag, `load` an event that is not UTF-8, and `propfind` a link's host.
`multiget` compares each event with a tidied copy, in time that grows with its length squared.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urljoin, urlsplit

from caldav.calendarobjectresource import Event
from caldav.davclient import DAVClient
from caldav.elements import cdav, dav
from caldav.lib.error import DAVError
from caldav.lib.url import URL

from deskhand_tools.calendar.caldav.content import Resource, path_of
from deskhand_tools.calendar.caldav.session import AnswerError, Session
from deskhand_tools.errors import ToolError
from deskhand_tools.text.decoding import decode_declared

NAMESPACES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav", "a": "http://apple.com/ns/ical/"}
DECLARED = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
PROLOGUE = '<?xml version="1.0" encoding="utf-8"?>'
CALENDAR = {"Content-Type": "text/calendar; charset=utf-8"}
XML = {"Content-Type": "application/xml; charset=utf-8"}
BATCH = 100
GONE = (404, 410)


class StaleError(ToolError):
    """The server no longer has the version that a write was to replace."""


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


class Dav:
    """A signed-in connection. `url` is the address that the user gave the password for."""

    def __init__(self, url: str, user: str, password: str) -> None:
        self._session = Session(url, user, password)
        self.url, self.host = url, self._session.host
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
        body = f"{PROLOGUE}<d:propfind {DECLARED}><d:prop>{wanted}</d:prop></d:propfind>"
        with self._reading():
            tree = self._client.request(url, "PROPFIND", body, {"Depth": str(depth)}).tree
        if tree is None or tree.tag != "{DAV:}multistatus":
            raise AnswerError(self.host, 207)
        url = str(self._session.answer.url)
        return [
            Entry(urljoin(url, element.findtext("d:href", "", NAMESPACES).strip()), element)
            for element in tree.iterfind("d:response", NAMESPACES)
        ]

    def listing(self, url: str) -> dict[str, str]:
        """The ETag of everything in a calendar that may be an event, by its URL."""
        entries = self.properties(url, ("d:getetag", "d:resourcetype", "d:getcontenttype"), 1)
        if any(" 507" in entry.status for entry in entries):
            raise ToolError(f"{self.host} lists only a part of the calendar, so it is not synced.")
        return {
            entry.url: entry.text("d:getetag")
            for entry in entries
            if path_of(entry.url) != path_of(url) and " 404" not in entry.status
            if not entry.find("d:resourcetype/d:collection")
            if not entry.text("d:getcontenttype").lower().endswith(("=vtodo", "=vjournal"))
        }

    def fetch(self, url: str, hrefs: list[str]) -> Iterator[Resource]:
        """The events that can be had. The rest are left out, so that they hold up no others."""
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
            with self._reading():
                etag = self._client.request(href, headers=headers).headers.get("ETag")
        except AnswerError as error:
            if error.status in GONE:
                return None
            raise
        text = decode_declared(self._session.answer.content, "utf-8")
        if not etag:
            etag = "".join(one.text("d:getetag") for one in self.properties(href, ["d:getetag"]))
        return Resource(href, etag, text)

    def write(
        self, href: str, text: str | None, current: Resource | None, reply: bool = True
    ) -> str:
        """Replace exactly `current`, or with no text delete it. Returns the new ETag, if given.

        Args:
            reply: Whether deleting an invitation declines it (RFC 6638, 8.1).
        """
        condition = self._condition(current)
        try:
            with self._reading():
                if text:
                    self._client.put(href, text, condition | CALENDAR)
                elif current:
                    self._delete(href, current.etag, reply)
        except AnswerError as error:
            if error.status == 412:
                raise StaleError(f"{self.host} keeps saying that the event has changed.") from None
            if text or error.status not in GONE:
                raise
        return self._session.answer.headers.get("ETag", "") if text else ""

    def move(self, current: Resource, href: str) -> None:
        """Move exactly `current` to a free URL. A server mails nobody about that."""
        self._session.require_trusted(href)
        headers = self._condition(current) | {"Destination": href, "Overwrite": "F"}
        with self._reading():
            self._client.request(current.href, "MOVE", headers=headers)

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
        """The events of one multiget, by path, with the text that the server sent."""
        wanted = dav.Prop() + dav.GetEtag() + cdav.CalendarData()
        named = [dav.Href(value=urlsplit(href).path) for href in hrefs]
        query = cdav.CalendarMultiGet() + wanted + named
        try:
            with self._reading():
                results = self._client.report(url, str(query), depth=1).parse_calendar_query()
        except AnswerError:  # One control character in one event spoils the XML of all.
            return {}
        return {
            one.href.strip(): Resource(one.href, (one.etag or "").strip(), text)
            for one in results
            if (text := (one.calendar_data or "").strip())
        }

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Turn the library's many ways to fail on a malformed answer into `AnswerError`."""
        try:
            yield
        except (DAVError, SyntaxError, AssertionError, AttributeError, TypeError, ValueError):
            raise AnswerError(self.host, 200) from None
