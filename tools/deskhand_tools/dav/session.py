"""The HTTP session that the caldav library is given in place of its own.

Its own has no limit of time or size, reads .netrc, and sends the password wherever a link leads.
"""

from collections.abc import Mapping
from http import HTTPStatus
from urllib.parse import urljoin, urlsplit

import httpx2

from deskhand_tools import http
from deskhand_tools.accounts.credentials import Credential
from deskhand_tools.connections import UnreachableError
from deskhand_tools.errors import ToolError

WRITES = ("PUT", "DELETE", "MOVE")
SUCCESS = {"GET": (200,), "POST": (200,), "PROPFIND": (207,), "REPORT": (207,)} | dict.fromkeys(
    WRITES, (200, 201, 204)
)
# Providers whose collections live on another of their hosts than the one that is signed in to.
FAMILIES = ((".icloud.com", ".icloud.com.cn"), (".fastmail.com",))


class SignInError(ToolError):
    """The server does not accept the user name and password."""


class StrangerError(ToolError):
    """The server pointed to a host that must not get the password."""


class AnswerError(ToolError):
    """The server answered, but not as was asked."""

    def __init__(self, host: str, status: int) -> None:
        known = {one.value: f"{one.value} {one.phrase}" for one in HTTPStatus}
        what = (
            known.get(status, status)
            if status >= 300
            else "something that is not CalDAV or CardDAV"
        )
        super().__init__(f"{host} answered with {what}.")
        self.status = status

    @property
    def final(self) -> bool:
        """Whether asking again would not help."""
        return 400 <= self.status < 500 and self.status not in (408, 423, 425)


class Session:
    """Signs requests in. `url` is the address that the user gave the password for.

    Attributes:
        answer: The last answer as it came, which the library would tidy.
    """

    answer: httpx2.Response

    def __init__(self, url: str, user: str, credential: Credential) -> None:
        self.url, self.host = url, http.host(url)
        self._client = http.Client()
        self._auth: httpx2.Auth
        self._digest: httpx2.Auth
        if isinstance(credential, str):
            self._auth = httpx2.BasicAuth(user, credential)
            self._digest = httpx2.DigestAuth(user, credential)
        else:
            self._auth = self._digest = credential

    def close(self) -> None:
        self._client.close()

    def request(
        self, method: str, url: str, data: bytes | None, headers: Mapping[str, str], **_: object
    ) -> httpx2.Response:
        """A successful answer, as the library asks for one. Any other raises `ToolError`."""
        try:
            http.follow(url, lambda one: self._send(method, one, data, headers), self._with_tls)
        except http.RedirectError:
            raise AnswerError(self.host, self.answer.status_code) from None
        status = self.answer.status_code
        if status == 401:
            raise SignInError(
                f"{self.host} refused the user name or password. Most providers need an app"
                " password, not the one for their website. Connect the account again with it."
            )
        if status == 429 or (status == 503 and "Retry-After" in self.answer.headers):
            raise UnreachableError(f"{self.host} is busy or down. Try again later.")
        if status not in SUCCESS[method]:
            raise AnswerError(self.host, status)
        return self.answer

    def require_trusted(self, url: str) -> None:
        """Raise `StrangerError` unless the password may go to the URL."""
        ours, theirs, name = urlsplit(self.url), urlsplit(url), http.host(url)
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

    def _send(
        self, method: str, url: str, data: bytes | None, headers: Mapping[str, str]
    ) -> httpx2.Response:
        self.require_trusted(url)
        self.answer = answer = self._client.request(
            method, url, content=data, headers=dict(headers), auth=self._auth
        )
        wants_digest = "digest" in answer.headers.get("WWW-Authenticate", "").lower()
        if answer.status_code == 401 and wants_digest and self._auth is not self._digest:
            self._auth = self._digest
            return self._send(method, url, data, headers)
        # After a write, 303 means that it was done, so it must not be repeated elsewhere.
        if answer.status_code == 303 and method in WRITES:
            raise AnswerError(self.host, 303)
        return answer

    def _with_tls(self, _url: str, target: str) -> str:
        """A redirect's target. A server behind a proxy often takes itself for plain HTTP."""
        if self.url.startswith("https:") and target.startswith(f"http://{self.host}/"):
            return urljoin(self.url, target.removeprefix(f"http://{self.host}"))
        return target
