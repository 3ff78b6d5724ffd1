"""Talking to the model hub: each file's checksum, and its bytes.

`hf_hub_download` is not used because it cannot be cancelled and checks no checksum.
"""

import math
import os
import re
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from urllib.parse import urlsplit

import httpx2
from huggingface_hub import HfFileMetadata, constants, get_hf_file_metadata, get_session, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from deskhand_models.errors import HubRefusedError, HubUnreachableError, ModelError

# Left on, the client describes this computer's software in every request.
constants.HF_HUB_DISABLE_TELEMETRY = True

_REFUSALS = {401, 403, 404, 410, 451}
_BUSY = {408, 429}
_CHECKSUM = re.compile(r"[0-9a-f]{64}|[0-9a-f]{40}")


@dataclass(frozen=True)
class RemoteFile:
    """A file on the hub. `checksum` is a SHA-256, or for a small file its Git blob id."""

    name: str
    url: str
    size: int
    checksum: str


class HubBusyError(HubUnreachableError):
    """The hub asks for a pause: of `seconds`, if it says how long."""

    def __init__(self, message: str, seconds: float | None) -> None:
        super().__init__(message)
        self.seconds = seconds


class Hub:
    """One repository of the model called `title`, at `HF_ENDPOINT` if that is set."""

    def __init__(self, repo: str, title: str) -> None:
        self._repo = repo
        self._title = title
        self._endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
        self._timeout = max(30, constants.HF_HUB_DOWNLOAD_TIMEOUT)
        self._token: bool | None = None  # The user's, if there is one.

    def describe(self, name: str) -> RemoteFile:
        url = hf_hub_url(self._repo, name, endpoint=self._endpoint)
        with self._explained():
            found = self._metadata(url)
        if found.size is None or not _CHECKSUM.fullmatch(found.etag or ""):
            raise HubUnreachableError(
                f"{self._host()} gave no checksum for {name}. A proxy or a network's sign-in "
                "page may be in the way."
            )
        return RemoteFile(name, url, found.size, str(found.etag))

    def read(self, file: RemoteFile, start: int) -> Generator[bytes, None, None]:
        """The file's bytes from `start` on."""
        headers = build_hf_headers(token=self._token) | {"Accept-Encoding": "identity"}
        if start:
            headers["Range"] = f"bytes={start}-"
        with (
            self._explained(),
            get_session().stream("GET", file.url, headers=headers, timeout=self._timeout) as reply,
        ):
            reply.raise_for_status()
            # A server that knows no ranges sends the file from its beginning.
            skip = 0 if reply.status_code == HTTPStatus.PARTIAL_CONTENT else start
            for chunk in reply.iter_bytes():
                if skip < len(chunk):
                    yield chunk[skip:]
                skip = max(0, skip - len(chunk))

    def broke_off(self) -> HubUnreachableError:
        return HubUnreachableError(
            f"The download of {self._title} broke off. Try again: it goes on where it was."
        )

    def _metadata(self, url: str) -> HfFileMetadata:
        """A file's metadata. A stale token is dropped: the hub refuses it for public files too."""
        try:
            return get_hf_file_metadata(
                url, token=self._token, timeout=self._timeout, endpoint=self._endpoint
            )
        except HfHubHTTPError as error:
            sent = "authorization" in error.response.request.headers
            if not (sent and error.response.status_code == HTTPStatus.UNAUTHORIZED):
                raise
        self._token = False
        return self._metadata(url)

    def _host(self) -> str:
        return urlsplit(self._endpoint).hostname or self._endpoint

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (HfHubHTTPError, httpx2.HTTPStatusError) as error:
            raise self._answered(error.response) from error
        except OfflineModeIsEnabled as error:
            raise HubUnreachableError("HF_HUB_OFFLINE forbids downloading a model.") from error
        except (httpx2.ReadError, httpx2.RemoteProtocolError) as error:
            raise self.broke_off() from error
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ImportError) as error:
            cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
            raise HubUnreachableError(
                f"Cannot reach {self._host()} to download {self._title}: {cause}."
            ) from error
        except (ValueError, KeyError, TypeError) as error:
            raise HubUnreachableError(f"{self._host()} did not answer as a model hub.") from error

    def _answered(self, response: httpx2.Response) -> ModelError:
        status = response.status_code
        if status in _REFUSALS:
            return HubRefusedError(f"{self._host()} refused {self._title} (HTTP {status}).")
        seconds = _retry_after(response.headers.get("Retry-After", ""))
        when = f"in {math.ceil(seconds / 60)} min" if seconds else "later"
        text = f"{self._host()} cannot serve {self._title} now (HTTP {status}). Try again {when}."
        if status in _BUSY or response.is_server_error:
            return HubBusyError(text, seconds)
        return HubUnreachableError(text)


def _retry_after(value: str) -> float | None:
    """The seconds that the header asks for, as a number or a date (RFC 9110 10.2.3)."""
    if value.isdecimal():
        return int(value)
    date = parsedate_tz(value)
    return max(0, mktime_tz(date) - time.time()) if date else None
