"""HTTP to the one host that the user connected. No message quotes what that host sent."""

import socket
import ssl
import time
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Self

import httpx2

from deskhand_tools.accounts.server import UnreachableError, is_loopback, tls_context
from deskhand_tools.errors import ToolError
from deskhand_tools.wikipedia.rate_limit import RateLimit, advice
from deskhand_tools.wikipedia.source import Source, is_home

WAIT_SECONDS = 10.0
TOTAL_SECONDS = 30.0
MAX_MEGABYTES = 8  # Wikipedia's longest articles are about 3 MB as HTML.
MAX_REDIRECTS = 5


class MissingError(ToolError):
    """The server has nothing at that address."""


class Site:
    """The requests of one look-up, which share a time limit.

    Requests to Wikipedia are counted in the folder `home`.
    """

    def __init__(self, source: Source, home: Path | None = None) -> None:
        self._advice = advice(source)
        self._limit = RateLimit(source, home) if home and source.kind == "wikipedia" else None
        self.url, self.host = source.url, source.host
        self._deadline = time.monotonic() + TOTAL_SECONDS
        try:
            self._origin = httpx2.URL(source.url)
            self._address = self._origin.host if source.online else self._home_address()
            self._client = httpx2.Client(
                headers={"User-Agent": user_agent(source.contact), "Accept-Encoding": "gzip"},
                verify=tls_context() if self._origin.scheme == "https" else True,
                # A proxy would carry a query for the home network out of it.
                trust_env=source.online and not is_loopback(self._origin.host),
            )
        except (ValueError, ImportError, httpx2.InvalidURL):
            raise ToolError(f"The address {self.host} or the proxy setting is not valid.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def get(self, path: str, parameters: Mapping[str, str | int] | None = None) -> bytes:
        try:
            url = httpx2.URL(self.url + path, params=parameters)
            for _ in range(MAX_REDIRECTS + 1):
                body, location = self._fetch(url)
                if not location:
                    return body
                url = self._redirected(url.join(location))
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            raise self._failure(error) from None
        raise ToolError(f"{self.host} redirects without end. Check its address.")

    def unreadable(self) -> ToolError:
        return ToolError(f"The answer from {self.host} cannot be read. Check its address.")

    def busy(self, wait: str = "") -> ToolError:
        when = f"in {int(wait)} seconds" if wait.isdecimal() and len(wait) < 6 else "later"
        text = f"{self.host} is getting too many requests. Try again {when}. {self._advice}"
        return ToolError(text.strip())

    def _home_address(self) -> str:
        """Connecting to the address that was checked, a name cannot lead anywhere else."""
        try:
            found = socket.getaddrinfo(self._origin.host, None, type=socket.SOCK_STREAM)
        except OSError:
            raise self._not_found() from None
        addresses = sorted((str(entry[4][0]) for entry in found), key=lambda one: ":" in one)
        if address := next(filter(is_home, addresses), ""):
            return address
        raise ToolError(
            f"{self.host} is not on your home network now, so nothing was sent."
            " To use it over the internet, connect it by its full name."
        )

    def _fetch(self, url: httpx2.URL) -> tuple[bytes, str]:
        """The body, or else where it has moved to."""
        if self._limit:
            self._limit.count_request()
        is_pinned = self._address != url.host
        with self._client.stream(
            "GET",
            url.copy_with(host=self._address),
            headers={"Host": url.netloc.decode()},
            extensions={"sni_hostname": url.host} if is_pinned else {},
            timeout=min(WAIT_SECONDS, self._time_left()),
        ) as response:
            if response.has_redirect_location:
                return b"", response.headers["Location"]
            self._check(response)
            body = bytearray()
            for piece in response.iter_bytes():
                body += piece
                self._time_left()
                if len(body) > MAX_MEGABYTES * 1_000_000:
                    raise ToolError(f"The answer from {self.host} is over {MAX_MEGABYTES} MB.")
        return bytes(body), ""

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
        # Packed twice, a small answer could fill the memory before it is measured.
        if response.headers.get("Content-Encoding", "gzip").lower() not in ("gzip", "identity"):
            raise self.unreadable()

    def _redirected(self, url: httpx2.URL) -> httpx2.URL:
        origin = self._origin
        if (url.scheme, url.host, url.port) != (origin.scheme, origin.host, origin.port):
            raise ToolError(
                f"{self.host} redirects to another address, which was not followed."
                " If it has moved, connect it again."
            )
        return url

    def _time_left(self) -> float:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise self._too_slow()
        return left

    def _too_slow(self) -> ToolError:
        return UnreachableError(f"{self.host} did not answer in time. Try again later.")

    def _not_found(self) -> ToolError:
        return UnreachableError(f"{self.host} cannot be found. Check its name and the network.")

    def _failure(self, error: Exception) -> ToolError:
        if isinstance(error, httpx2.TimeoutException):
            return self._too_slow()
        if not isinstance(error, httpx2.TransportError):
            return self.unreadable()
        cause: BaseException | None = error
        while cause and not isinstance(cause, OSError):
            cause = cause.__cause__ or cause.__context__
        if isinstance(cause, ssl.SSLCertVerificationError):
            return ToolError(f"The certificate of {self.host} is not valid, so nothing was sent.")
        if isinstance(cause, socket.gaierror):
            return self._not_found()
        if not isinstance(error, httpx2.ConnectError):
            return UnreachableError(f"The connection to {self.host} dropped. Try again.")
        if isinstance(cause, ssl.SSLError):
            return ToolError(f"{self.host} did not start an encrypted connection. Check its port.")
        return UnreachableError(
            f"Nothing answers at {self.host}. Check the server and the network."
        )


def user_agent(contact: str) -> str:
    """In the form of Wikimedia's User-Agent policy: client, contact, library."""
    about = "; ".join(filter(None, (contact, "desktop assistant, asks only at its user's request")))
    return f"Deskhand/{version('deskhand')} ({about}) httpx2/{httpx2.__version__}"
