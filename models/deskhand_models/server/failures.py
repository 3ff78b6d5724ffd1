"""Saying in one line why a server gave no reply."""

import json
import re
import socket
import ssl
from typing import Any

import httpx2

from deskhand_models.errors import (
    ContextFullError,
    ModelError,
    ServerError,
    ServerKeyError,
    ServerTimeoutError,
    ServerUnavailableError,
)
from deskhand_models.server.address import Address

MAX_QUOTE = 240
_OVERFLOW = re.compile(r"(?i)context[ _](?:size|length|window)|maximum model length|too long")
_COUNTS_REPLY = re.compile(r"max_tokens|in the completion|output tokens")


class NoRoomForReplyError(ContextFullError):
    """vLLM refuses a prompt that fits, if the longest reply allowed would not fit behind it."""


class Failures:
    """Makes the errors of one server. It has the key only to keep it out of what it quotes."""

    def __init__(self, address: Address, key: str) -> None:
        self.subject = f"The model server at {address}"
        self._key = key

    def broke_off(self) -> ServerError:
        return ServerUnavailableError(f"{self.subject} broke off in the middle of its reply.")

    def timed_out(self) -> ServerError:
        return ServerTimeoutError(f"{self.subject} did not answer in time.")

    def unreadable(self) -> ServerError:
        return ServerUnavailableError(
            f"{self.subject} sent something other than an OpenAI-compatible reply."
        )

    def of_connection(self, error: Exception, answering: bool) -> ServerError:
        if isinstance(error, httpx2.TimeoutException):
            return self.timed_out()
        if answering:
            return self.broke_off()
        return ServerUnavailableError(f"{self.subject} cannot be reached: {_cause(error)}.")

    def of_response(self, status: int, body: bytes) -> ModelError:
        try:
            return self.of_report(json.loads(body), status)
        except (ValueError, RecursionError):
            text = "" if b"<" in body else body.decode(errors="replace")  # A web page says little.
            return self.of_report(text, status)

    def of_report(self, report: Any, status: int = 0) -> ModelError:
        """The error for a server's report. One in a stream has no status, but often a `code`."""
        while isinstance(report, dict) and report.get("error"):
            report = report["error"]
        fields = report if isinstance(report, dict) else {"message": report}
        code = fields.get("code")
        status = status or (code if isinstance(code, int) and 400 <= code < 600 else 500)
        words = str(fields.get("message") or fields.get("detail") or "")
        if status in (401, 403):
            return self._key_refused(status)
        said = f"HTTP {status}{self._quoted(words)}"
        if status == 413 or (status in (400, 422, 500) and _OVERFLOW.search(f"{words} {code}")):
            kind = NoRoomForReplyError if _COUNTS_REPLY.search(words) else ContextFullError
            return kind(
                f"{self.subject} has no room for so much text ({said})."
                " Shorten the request, or start the server with a larger context."
            )
        return self._by_status(status, said)

    def _by_status(self, status: int, said: str) -> ServerError:
        if status < 400:
            return ServerError(
                f"{self.subject} redirects elsewhere (HTTP {status}), and nothing was sent there."
                " Connect to its final address."
            )
        if status == 404:
            return ServerError(
                f"{self.subject} has no such address or model ({said})."
                " Check the model's name and the address, which usually ends in /v1."
            )
        if status in (408, 429, 503):
            return ServerUnavailableError(f"{self.subject} is busy or not ready ({said}).")
        if status >= 500:
            return ServerUnavailableError(f"{self.subject} failed ({said}).")
        return ServerError(f"{self.subject} refused the request ({said}).")

    def _key_refused(self, status: int) -> ServerKeyError:
        """The error without the server's words, since some servers quote part of the key."""
        trouble = "refused the key" if self._key else "needs a key"
        return ServerKeyError(
            f"{self.subject} {trouble} (HTTP {status}). Connect it with the right key.",
            command_hint="Scripts can set DESKHAND_SERVER_KEY.",
        )

    def _quoted(self, words: str) -> str:
        words = words.replace(self._key, "…") if self._key else words
        words = "".join(filter(str.isprintable, " ".join(words.split())[:MAX_QUOTE]))
        return f": {words.rstrip('.')}" if words else ""


def _cause(error: BaseException) -> str:
    """The system's error in plain words. The library's own words may quote a header."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return "its certificate is not valid, so nothing was sent"
        if isinstance(cause, ssl.SSLError):
            return "it did not start an encrypted connection"
        if isinstance(cause, socket.gaierror):
            return "its name cannot be found"
        if isinstance(cause, ConnectionRefusedError):
            return "nothing answers there"
        if isinstance(cause, httpx2.ProxyError | ImportError | ValueError):
            return "the proxy cannot be used"
        cause = cause.__cause__ or cause.__context__
    return "the connection failed"
