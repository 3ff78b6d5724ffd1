"""The requests that are sent to a CalDAV server.

Only the caldav library's client is used. Its event objects rewrite text, and save and delete
without a condition, so every write here names the version that it may replace.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, Self
from urllib.parse import urljoin, urlsplit
from xml.sax.saxutils import escape

from caldav.davclient import DAVClient
from caldav.lib import error as errors
from niquests.auth import HTTPBasicAuth, HTTPDigestAuth

from deskhand_tools.accounts.server import UnreachableError
from deskhand_tools.calendar.caldav import web
from deskhand_tools.calendar.caldav.content import Resource, path_of
from deskhand_tools.errors import ToolError
from deskhand_tools.text.decoding import decode_declared

NAMESPACES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav", "a": "http://apple.com/ns/ical/"}
DECLARED = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
XML = {"Content-Type": "application/xml; charset=utf-8"}
BATCH = 100
GONE = (404, 410)
# Providers whose calendars live on another of their hosts than the one that is signed in to.
FAMILIES = ((".icloud.com", ".icloud.com.cn"), (".fastmail.com",))


class SignInError(ToolError):
    """The server does not accept the user name and password."""


class StrangerError(ToolError):
    """The server pointed to a host that must not get the password."""


class StaleError(ToolError):
    """The server no longer has the version that a write was to replace."""


class AnswerError(ToolError):
    """The server answered, but not as was asked."""

    def __init__(self, host: str, status: int) -> None:
        known = {one.value: f"{one.value} {one.phrase}" for one in HTTPStatus}
        what = known.get(status, status) if status >= 300 else "something that is not CalDAV"
        super().__init__(f"{host} answered with {what}.")
        self.status = status

    @property
    def final(self) -> bool:
        """Whether asking again would not help."""
        return 400 <= self.status < 500 and self.status not in (408, 423, 425)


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
        self.url, self.host = url, web.host(url)
        self._digest = HTTPDigestAuth(user, password)
        self._session = web.Session()
        self._client = DAVClient(url, enable_rfc6764=False, rate_limit_handle=False)
        self._client.session.close()
        self._client.session = self._session
        self._client.auth = HTTPBasicAuth(user.encode(), password.encode())
        self._client.huge_tree = True  # An attachment can pass lxml's limit; ours is on the whole.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def properties(self, url: str, names: Iterable[str], depth: int = 0) -> list[Entry]:
        wanted = "".join(f"<{name}/>" for name in names)
        body = f"<d:propfind {DECLARED}><d:prop>{wanted}</d:prop></d:propfind>"
        return self._entries("PROPFIND", url, body, depth)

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
        """What cannot be had is left out, so that one bad event does not hold up the others."""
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
        # A proxy that compresses the answer changes its ETag too.
        headers = {"Accept-Encoding": "identity", "Cache-Control": "no-cache"}
        _, response = self._request("GET", href, "", headers, (200, *GONE))
        if response.status in GONE:
            return None
        text, etag = decode_declared(self._session.body, "utf-8"), response.headers.get("ETag")
        if not etag:
            etag = "".join(one.text("d:getetag") for one in self.properties(href, ["d:getetag"]))
        return Resource(href, str(etag), text)

    def write(
        self, href: str, text: str | None, current: Resource | None, reply: bool = True
    ) -> str:
        """Replace exactly `current`, or with no text delete it. Returns the new ETag, if given.

        Args:
            reply: Whether deleting an invitation declines it (RFC 6638, 8.1).
        """
        headers = self._condition(current) | ({} if reply else {"Schedule-Reply": "F"})
        headers["Content-Type"] = "text/calendar; charset=utf-8"
        method, fine = ("PUT", (200, 201, 204, 412)) if text else ("DELETE", (200, 204, 412, *GONE))
        _, response = self._request(method, href, text or "", headers, fine)
        if response.status == 412:
            raise StaleError(f"{self.host} keeps saying that the event has changed.")
        return str(response.headers.get("ETag", ""))

    def move(self, current: Resource, href: str) -> None:
        """Move exactly `current` to a free URL. A server mails nobody about that."""
        self._require_trusted(href)
        headers = self._condition(current) | {"Destination": href, "Overwrite": "F"}
        self._request("MOVE", current.href, "", headers, (200, 201, 204))

    def _condition(self, current: Resource | None) -> dict[str, str]:
        if current and not current.etag:
            raise ToolError(f"{self.host} gives no ETag, so a write could overwrite other changes.")
        return {"If-Match": current.etag} if current else {"If-None-Match": "*"}

    def _several(self, url: str, hrefs: list[str]) -> dict[str, Resource]:
        named = "".join(f"<d:href>{escape(urlsplit(href).path)}</d:href>" for href in hrefs)
        wanted = "<d:prop><d:getetag/><c:calendar-data/></d:prop>"
        body = f"<c:calendar-multiget {DECLARED}>{wanted}{named}</c:calendar-multiget>"
        try:
            entries = self._entries("REPORT", url, body, 1)
        except AnswerError:  # One control character in one event spoils the XML of all.
            return {}
        found = (Resource(e.url, e.text("d:getetag"), e.text("c:calendar-data")) for e in entries)
        return {path_of(resource.href): resource for resource in found if resource.text}

    def _entries(self, method: str, url: str, body: str, depth: int) -> list[Entry]:
        body = f'<?xml version="1.0" encoding="utf-8"?>{body}'
        url, response = self._request(method, url, body, XML | {"Depth": str(depth)}, (207,))
        if response.tree is None or response.tree.tag != "{DAV:}multistatus":
            raise AnswerError(self.host, response.status)
        return [
            Entry(urljoin(url, element.findtext("d:href", "", NAMESPACES).strip()), element)
            for element in response.tree.iterfind("d:response", NAMESPACES)
        ]

    def _request(
        self, method: str, url: str, body: str, headers: dict[str, str], fine: tuple[int, ...]
    ) -> tuple[str, Any]:
        """The answer, and the URL that gave it."""
        for _ in range(web.MAX_REDIRECTS):
            self._require_trusted(url)
            response = self._send(method, url, body, headers)
            url = str(response.redirected_to or url)
            location = response.headers.get("Location")
            if response.status in fine:
                return url, response
            # After a write, 303 means that it was done, so it must not be repeated elsewhere.
            done = response.status == 303 and method in ("PUT", "DELETE", "MOVE")
            if response.status not in web.REDIRECTS or not location or done:
                break
            url = urljoin(url, location)
            # A server behind a proxy often takes itself for plain HTTP.
            if self.url.startswith("https:") and url.startswith(f"http://{self.host}/"):
                url = urljoin(self.url, url.removeprefix(f"http://{self.host}"))
        raise AnswerError(self.host, response.status)

    def _send(self, method: str, url: str, body: str, headers: dict[str, str]) -> Any:
        try:
            return self._client.request(url, method, body, headers)
        except errors.RateLimitError:
            raise UnreachableError(f"{self.host} is busy or down. Try again later.") from None
        except errors.AuthorizationError as error:
            if error.status != 401:
                raise AnswerError(self.host, 403) from None
        except SyntaxError:  # lxml's error for broken XML.
            raise AnswerError(self.host, 200) from None
        if "digest" in self._session.challenge.lower() and self._client.auth is not self._digest:
            self._client.auth = self._digest
            return self._send(method, url, body, headers)
        raise SignInError(
            f"{self.host} refused the user name or password. Most providers need an app password,"
            " not the one for their website. Connect the account again with it."
        )

    def _require_trusted(self, url: str) -> None:
        ours, theirs, name = urlsplit(self.url), urlsplit(url), web.host(url)
        related = f".{name}".endswith(f".{self.host}") or any(
            name.endswith(family) and self.host.endswith(family) for family in FAMILIES
        )
        if (ours.scheme, ours.netloc) == (theirs.scheme, theirs.netloc):
            return
        if not (related and theirs.scheme == "https"):
            place = f"{theirs.scheme}://{theirs.netloc.rpartition('@')[2]}"[:100]
            raise StrangerError(
                f"{self.host} points to {place}, so the password was not sent there."
                " If you trust that server, connect with its address."
            )
