"""HTTP to the one host that the user connected. No message quotes what that host sent."""

import socket
import time
from collections.abc import Mapping
from pathlib import Path

import httpx2

from deskhand_tools import connections, http
from deskhand_tools.errors import ToolError
from deskhand_tools.wikipedia.rate_limit import RateLimit, too_many
from deskhand_tools.wikipedia.source import Source, is_home

# Wikipedia's longest articles are about 3 MB as HTML.
LIMITS = http.Limits(megabytes=8, silence=10.0, total=30.0)


class MissingError(ToolError):
    """The server has nothing at that address."""


class Site(http.Client):
    """The requests of one look-up, which share a time limit.

    Requests to Wikipedia are counted in the folder `home`.
    """

    def __init__(self, source: Source, home: Path | None = None) -> None:
        self._source = source
        self._limit = RateLimit(source, home) if home and source.kind == "wikipedia" else None
        self.url, self.host = source.url, source.host
        self._deadline = time.monotonic() + LIMITS.total
        address = "" if source.online else _home_address(source)
        super().__init__(LIMITS, user_agent(source.contact), address)

    def get(self, path: str, parameters: Mapping[str, str | int] | None = None) -> bytes:
        url = http.with_query(self.url + path, parameters)
        response = http.follow(url, self._counted, _on_same_server)
        self._check(response)
        return response.content

    def unreadable(self) -> ToolError:
        return ToolError(f"The answer from {self.host} cannot be read. Check its address.")

    def busy(self, wait: str = "") -> ToolError:
        when = f"in {int(wait)} seconds" if wait.isdecimal() and len(wait) < 6 else "later"
        return too_many(
            self._source, f"{self.host} is getting too many requests. Try again {when}."
        )

    def _counted(self, url: str) -> httpx2.Response:
        if self._limit:
            self._limit.count_request()
        return self.request("GET", url, deadline=self._deadline)

    def _check(self, response: httpx2.Response) -> None:
        status = response.status_code
        if status == 429:
            raise self.busy(response.headers.get("Retry-After", ""))
        if status in (400, 404):
            raise MissingError(f"{self.host} has nothing there ({status}). Check its address.")
        if status >= 500:
            raise ToolError(f"{self.host} has a fault of its own ({status}). Try again later.")
        if status != 200:
            raise ToolError(f"{self.host} refused the request ({status}).")


def _home_address(source: Source) -> str:
    """The source's address on the home network. Pinned to it, its name cannot lead elsewhere."""
    try:
        found = socket.getaddrinfo(source.name, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise connections.failure(error, source.host, source.name, has_password=False) from None
    addresses = sorted((str(entry[4][0]) for entry in found), key=lambda one: ":" in one)
    if address := next(filter(is_home, addresses), ""):
        return address
    raise ToolError(
        f"{source.host} is not on your home network now, so nothing was sent."
        " To use it over the internet, connect it by its full name."
    )


def _on_same_server(url: str, target: str) -> str:
    if httpx2.URL(url).origin != httpx2.URL(target).origin:
        raise ToolError(
            f"{http.server(url)} redirects to another address, which was not followed."
            " If it has moved, connect it again."
        )
    return target


def user_agent(contact: str) -> str:
    """The User-Agent in the form of Wikimedia's policy: client, contact, library."""
    about = "; ".join(filter(None, (contact, "desktop assistant, asks only at its user's request")))
    return f"{http.user_agent()} ({about}) httpx2/{httpx2.__version__}"
