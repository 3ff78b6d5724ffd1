"""The HTTP client of every feature.

It verifies TLS, reads no .netrc, follows no redirect by itself, and bounds each answer. No error
quotes a path, which may be a secret, or anything that a server sent.
"""

import ssl
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import Self
from urllib.parse import urljoin, urlsplit, urlunsplit
from urllib.request import getproxies, proxy_bypass

import httpx2

from deskhand_tools import connections
from deskhand_tools.connections import UnreachableError, is_loopback
from deskhand_tools.errors import ToolError

MAX_REDIRECTS = 5
NOT_AN_ADDRESS = "That is not a web address. Write it like https://cloud.example.org/calendar."


class RedirectError(ToolError):
    """Redirects lead nowhere."""


@dataclass(frozen=True)
class Limits:
    """What one answer may take: megabytes once unpacked, seconds of silence, seconds in all."""

    megabytes: int = 100
    silence: float = 30.0
    total: float = 300.0


LIMITS = Limits()


class Client:
    """Keeps connections and cookies until it is closed. Failures are raised as `ToolError`.

    Args:
        agent: The User-Agent, if it must say more than the app's name.
        address: The IP address to connect to, whatever a URL's name leads to. No proxy is used.
    """

    def __init__(self, limits: Limits | None = None, agent: str = "", address: str = "") -> None:
        self._limits, self._address = limits or LIMITS, address
        self._headers = {"User-Agent": agent or user_agent(), "Accept-Encoding": "gzip"}
        self._pools: dict[tuple[str, str], httpx2.Client] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()

    def request(
        self,
        method: str,
        url: str,
        *,
        content: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        auth: httpx2.Auth | None = None,
        deadline: float | None = None,
    ) -> httpx2.Response:
        """The whole answer, whatever its status. `deadline` is a time of `time.monotonic`."""
        deadline = deadline or time.monotonic() + self._limits.total
        try:
            pool = self._pool(httpx2.URL(url))
            request = pool.build_request(method, url, content=content, headers=headers)
            # Left to the library, the answer that asks for a sign-in would be read without limit.
            steps = (auth or httpx2.Auth()).sync_auth_flow(request)
            response = self._send(pool, next(steps), deadline)
            with suppress(StopIteration):
                while True:
                    response = self._send(pool, steps.send(response), deadline)
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, NotImplementedError) as error:
            raise _failure(url, error, has_password=auth is not None) from None
        return response

    def _pool(self, url: httpx2.URL) -> httpx2.Client:
        proxy = "" if self._address else _proxy(url)
        if (url.scheme, proxy) not in self._pools:
            # Loading the authorities is slow, so plain HTTP gets a context that trusts none.
            has_tls = url.scheme == "https"
            trust = (
                connections.tls_context() if has_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            )
            try:
                self._pools[url.scheme, proxy] = httpx2.Client(
                    headers=self._headers,
                    verify=trust,
                    proxy=proxy or None,
                    trust_env=False,
                )
            except (ValueError, httpx2.InvalidURL):
                raise ToolError("The system's proxy setting is not valid.") from None
        return self._pools[url.scheme, proxy]

    def _send(
        self, pool: httpx2.Client, request: httpx2.Request, deadline: float
    ) -> httpx2.Response:
        url = request.url
        silence = min(self._limits.silence, _time_left(deadline))
        request.extensions["timeout"] = httpx2.Timeout(silence).as_dict()
        if self._address:
            request.url = url.copy_with(host=self._address)
            request.extensions["sni_hostname"] = url.raw_host.decode()
        with closing(pool.send(request, stream=True)) as response:
            body = self._body(response, server(str(url)), deadline)
        request.url, headers = url, response.headers.copy()
        for name in ("Content-Encoding", "Content-Length"):  # They were true of the packed body.
            headers.pop(name, None)
        return httpx2.Response(response.status_code, headers=headers, content=body, request=request)

    def _body(self, response: httpx2.Response, name: str, deadline: float) -> bytes:
        if "," in response.headers.get("Content-Encoding", ""):
            raise httpx2.DecodingError("Packed twice, it could take any time to unpack.")
        body, most = bytearray(), self._limits.megabytes
        for piece in response.iter_bytes():
            body += piece
            _time_left(deadline)
            if len(body) > most * 1_000_000:
                raise ToolError(f"The answer from {name} is over the limit of {most} MB.")
        return bytes(body)


def follow(
    url: str, send: Callable[[str], httpx2.Response], allow: Callable[[str, str], str]
) -> httpx2.Response:
    """The first answer that is no redirect, from at most `MAX_REDIRECTS` of them.

    Args:
        send: Makes the request to one URL.
        allow: Given a URL and where it redirects to, returns where to go, or raises `ToolError`.
    """
    name = server(url)
    for _ in range(MAX_REDIRECTS + 1):
        response = send(url)
        if not response.has_redirect_location:
            return response
        try:
            target = str(httpx2.URL(urljoin(url, response.headers["Location"])))
            server(target)  # Reads the port, which may be out of range.
        except (ValueError, httpx2.InvalidURL):
            raise RedirectError(f"{name} redirects to an address that is not valid.") from None
        url = allow(url, target)
    raise RedirectError(f"{name} redirects without end. Check its address.")


def user_agent() -> str:
    return f"Deskhand/{version('deskhand')}"


def address(text: str, scheme: str = "https") -> str:
    """A typed address as a URL. `scheme` is for one that has none."""
    text = text.strip()
    try:
        parts = urlsplit(text if "://" in text else f"{scheme}://{text}")
        name, _ = (parts.hostname or "").encode("idna"), parts.port
    except ValueError:
        raise ToolError(NOT_AN_ADDRESS) from None
    if not name or b" " in name or not text.isprintable():
        raise ToolError(NOT_AN_ADDRESS)
    return urlunsplit(parts._replace(path=parts.path or "/", fragment=""))


def with_query(url: str, parameters: Mapping[str, str | int] | None) -> str:
    return f"{url}?{httpx2.QueryParams(parameters)}" if parameters else url


def host(url: str) -> str:
    return urlsplit(url).hostname or ""


def server(url: str) -> str:
    """The host with its port, if the URL has one, as messages name it."""
    name, port = host(url), urlsplit(url).port
    return (f"[{name}]" if ":" in name else name) + (f":{port}" if port else "")


def is_private(url: str) -> bool:
    """Whether what is sent there cannot be read on the way."""
    scheme = urlsplit(url).scheme
    return scheme == "https" or (scheme == "http" and is_loopback(host(url)))


def _proxy(url: httpx2.URL) -> str:
    """The system's proxy for the URL. There is none for this computer."""
    if is_loopback(url.host) or proxy_bypass(url.host):
        return ""
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all", "")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _time_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise httpx2.ReadTimeout("The time for the whole answer is up.")
    return left


def _failure(url: str, error: Exception, has_password: bool) -> ToolError:
    try:
        name = server(url)
    except ValueError:
        return ToolError(NOT_AN_ADDRESS)
    if isinstance(error, httpx2.TimeoutException):
        return UnreachableError(f"{name} did not answer in time. Try again later.")
    if isinstance(error, httpx2.ConnectError | httpx2.ProxyError):
        cause: BaseException | None = error
        while cause and not isinstance(cause, OSError):
            cause = cause.__cause__ or cause.__context__
        return connections.failure(cause, name, host(url), has_password)
    if isinstance(error, httpx2.NetworkError | httpx2.RemoteProtocolError):
        return UnreachableError(f"The connection to {name} dropped. Try again.")
    return UnreachableError(f"The answer from {name} cannot be read. Check its address.")
