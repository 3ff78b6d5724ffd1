"""Requests to a homeserver, and finding it. No message repeats a server's own words."""

import json
import re
import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from urllib.parse import quote, urlsplit

from deskhand_tools import http
from deskhand_tools.connections import HandshakeError, UnreachableError, is_loopback
from deskhand_tools.errors import ToolError
from deskhand_tools.matrix.client.link import LaterError, RefusedError, RevokedError
from deskhand_tools.matrix.events import Event, number, part, text
from deskhand_tools.text.phrasing import length

SHORT_WAIT = timedelta(seconds=3)
LONGEST_WAIT = timedelta(hours=24)
SHORT_WAITS = 2
REASONS = {
    "M_FORBIDDEN": "does not allow that",
    "M_TOO_LARGE": "finds the message too large",
    "M_USER_DEACTIVATED": "says that the account is deactivated",
    "M_USER_LOCKED": "has locked the account",
    "M_USER_SUSPENDED": "has suspended the account",
    "M_CONSENT_NOT_GIVEN": "wants you to agree to its terms in your Matrix app",
    "M_RESOURCE_LIMIT_EXCEEDED": "is over a limit that its owner has set",
}
ADVICE = "Give the homeserver's address too."


class Homeserver(http.Client):
    """A connection to the client-server API. It follows no redirect."""

    def __init__(self, url: str, token: str = "") -> None:
        self.url, self.token, self.host = private_address(url), token, http.host(url)
        super().__init__()

    def call(
        self, method: str, *path: str, body: object = None, query: Mapping[str, str] | None = None
    ) -> Any:
        """The answer as JSON. Each piece of the path is escaped, and a brief pause waited out."""
        url = "/".join((self.url, "_matrix/client/v3", *(quote(one, safe="") for one in path)))
        for _ in range(SHORT_WAITS):
            try:
                return self._request(method, url, body, query)
            except LaterError as error:
                if not timedelta() < error.wait <= SHORT_WAIT:
                    raise
                time.sleep(error.wait.total_seconds())
        return self._request(method, url, body, query)

    def account_data(self, user: str, kind: str) -> Event:
        """What the user's apps keep on the server under that type; empty if nothing."""
        try:
            return part(self.call("GET", "user", user, "account_data", kind))
        except RefusedError as error:
            if error.code != "M_NOT_FOUND":
                raise
            return {}

    def _request(self, method: str, url: str, body: object, query: Mapping[str, str] | None) -> Any:
        headers = {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        data = None if body is None else json.dumps(body).encode()
        url = http.with_query(url, query)
        response = self.request(method, url, content=data, headers=headers)
        status, answer = response.status_code, _parsed(response.content)
        if status == 200 and answer is not None:
            return answer
        raise self._failure(status, answer, response.headers.get("Retry-After", ""))

    def _failure(self, status: int, answer: Any, retry_after: str) -> ToolError:
        code = text(answer, "errcode")
        if status == 429:
            seconds = int(retry_after) if re.fullmatch("[0-9]{1,9}", retry_after) else 0
            seconds_asked = number(answer, "retry_after_ms") / 1000 or seconds
            wait = timedelta(seconds=min(seconds_asked, LONGEST_WAIT.total_seconds()))
            pause = f"a pause of {length(wait)}" if wait >= SHORT_WAIT else "a pause"
            return LaterError(f"{self.host} has had too many requests, and asks for {pause}.", wait)
        if code == "M_UNKNOWN_TOKEN":
            expired = answer.get("soft_logout") is True
            return RevokedError(f"{self.host} has signed Deskhand out.", expired)
        # A gateway's error says nothing of what the server behind it has done.
        if status >= 500 or status == 408:
            return UnreachableError(f"{self.host} is in trouble (HTTP {status}). Try again later.")
        if not code:
            return UnreachableError(f"{self.host} did not answer as a Matrix server does.")
        shown = code if re.fullmatch("M_[A-Z_]{1,40}", code) else f"HTTP {status}"
        return RefusedError(f"{self.host} {REASONS.get(code, 'refused that')} ({shown}).", code)


def private_address(typed: str) -> str:
    url = http.address(typed).rstrip("/")
    parts = urlsplit(url)
    if not http.is_private(url):
        raise ToolError(
            f"Without TLS the password would travel to {http.host(url)} in the clear."
            " Use an https address; http is only for a server on this computer."
        )
    if parts.username is not None or parts.query:
        raise ToolError("Give the homeserver's address alone, such as https://matrix.example.org.")
    return url


def discover(matrix_id: str) -> str:
    """The homeserver that the id's domain names in .well-known, or else that domain itself."""
    own = http.address(matrix_id.partition(":")[2]).rstrip("/")
    try:
        named = _well_known(own)
    except HandshakeError:
        raise ToolError(f"{http.host(own)} does not answer over https. {ADVICE}") from None
    except UnreachableError as error:
        raise ToolError(f"No homeserver was found for that id. {error} {ADVICE}") from None
    if named and is_loopback(http.host(http.address(named))) and not is_loopback(http.host(own)):
        raise ToolError(f"{http.host(own)} names this computer as its homeserver. {ADVICE}")
    return private_address(named or own)


def _well_known(domain: str) -> str:
    url = f"{domain}/.well-known/matrix/client"
    with http.Client() as client:
        response = http.follow(url, lambda one: client.request("GET", one), _with_tls)
    found = _parsed(response.content) if response.status_code == 200 else None
    return text(found, "m.homeserver", "base_url")


def _with_tls(url: str, target: str) -> str:
    """The target, if it has TLS. Whoever could change the answer would get the password."""
    if urlsplit(target).scheme != "https":
        raise UnreachableError(f"{http.host(url)} redirects to an address without TLS.")
    return target


def _parsed(body: bytes) -> Any:
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        return None
    return answer if isinstance(answer, dict | list) else None
