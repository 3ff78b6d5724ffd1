"""HTTP with the limits that calendars need. No message quotes a URL: its path may be a secret."""

import os
import socket
import ssl
import time
from typing import Any
from urllib.parse import urlsplit, urlunsplit
from urllib.request import getproxies, proxy_bypass

import niquests

from deskhand_tools.accounts.server import (
    TIMEOUT_SECONDS,
    CertificateError,
    Server,
    UnreachableError,
    is_loopback,
)
from deskhand_tools.errors import ToolError

MAX_MEGABYTES = 100
MAX_SECONDS = 300.0
MAX_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)
NOT_AN_ADDRESS = "That is not a web address. Write it like https://cloud.example.org/calendar."


class Session(niquests.Session):
    """Verifies TLS, reads no .netrc, follows no redirect by itself, and bounds each answer.

    Attributes:
        challenge: How the server last asked for a sign-in.
        body: The last answer as it came, which the caldav library would tidy.
    """

    def __init__(self) -> None:
        # A revocation check would tell the certificate's issuer whom the user talks to.
        super().__init__(disable_http3=True, revocation_configuration=None)
        self.trust_env = False
        self.challenge, self.body = "", b""

    def request(self, method: str, url: str, *args: Any, **options: Any) -> niquests.Response:
        options |= {
            "allow_redirects": False,
            "stream": True,
            "timeout": TIMEOUT_SECONDS,
            "verify": os.environ.get("SSL_CERT_FILE") or True,
            "proxies": _proxies(url),
        }
        try:
            response: niquests.Response = super().request(method, url, *args, **options)
            with response:
                response._content = self.body = _body(response, host(url))
        except (OSError, ValueError) as error:
            raise _failure(url, error) from None
        self.challenge = str(response.headers.get("WWW-Authenticate", ""))
        return response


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


def host(url: str) -> str:
    return urlsplit(url).hostname or ""


def is_private(url: str) -> bool:
    """Whether what is sent there cannot be read on the way."""
    scheme = urlsplit(url).scheme
    return scheme == "https" or (scheme == "http" and is_loopback(host(url)))


def _proxies(url: str) -> dict[str, str]:
    return {} if is_loopback(host(url)) or proxy_bypass(host(url)) else getproxies()


def _body(response: niquests.Response, name: str) -> bytes:
    body, deadline = bytearray(), time.monotonic() + MAX_SECONDS
    for piece in response.iter_content(65536):
        body += piece
        if len(body) > MAX_MEGABYTES * 1_000_000:
            raise ToolError(f"The answer from {name} is over the limit of {MAX_MEGABYTES} MB.")
        if time.monotonic() > deadline:
            raise UnreachableError(f"{name} answers too slowly. Try again later.")
    return bytes(body)


def _failure(url: str, error: Exception) -> ToolError:
    parts = urlsplit(url)
    server = Server(host(url), parts.port or (443 if parts.scheme == "https" else 80))
    causes = _causes(error)
    for cause in causes:
        if isinstance(cause, ssl.SSLError | socket.gaierror | ConnectionRefusedError):
            return server.failure(cause)
    if any("CertificateError" in type(cause).__name__ for cause in causes):
        return CertificateError(
            f"The certificate of {server} is for another name, so the password was not sent."
            " Check the server's name."
        )
    if any(isinstance(cause, TimeoutError | niquests.Timeout) for cause in causes):
        return UnreachableError(f"{server} did not answer in time. Try again later.")
    return server.failure(OSError())


def _causes(error: BaseException) -> list[BaseException]:
    """The library wraps the system's error several times, and in several ways."""
    found = [error]
    for one in found:
        inner = (one.__cause__, one.__context__, getattr(one, "reason", None), *one.args)
        found += [it for it in inner if isinstance(it, BaseException) and it not in found]
    return found
