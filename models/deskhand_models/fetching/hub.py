"""Talking to the model hub: what a repository holds, each file's checksum, and its bytes.

`hf_hub_download` is not used because it cannot be cancelled and checks no checksum.
"""

import os
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import urlsplit

import httpx2
from huggingface_hub import constants, get_hf_file_metadata, get_session, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from deskhand_models.catalog import Model
from deskhand_models.errors import HubRefusedError, HubUnreachableError, ModelError

# Left on, the client describes this computer's software in every request.
constants.HF_HUB_DISABLE_TELEMETRY = True

_REFUSALS = {401, 403, 404, 410, 451}
_CHECKSUM = re.compile(r"[0-9a-f]{64}|[0-9a-f]{40}")


@dataclass(frozen=True)
class RemoteFile:
    """`checksum` is a SHA-256, or for a small file its Git blob id."""

    name: str
    url: str
    size: int
    checksum: str


class Hub:
    """One model's repository, at `HF_ENDPOINT` if that is set."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
        self._timeout = max(30, constants.HF_HUB_DOWNLOAD_TIMEOUT)

    def gguf_name(self) -> str:
        """The file of the model's variant, from the listing unless the catalog knows it."""
        if self._model.file:
            return self._model.file
        with self._explained():
            response = get_session().get(
                f"{self._endpoint}/api/models/{self._model.repo}/tree/main?recursive=true",
                headers=build_hf_headers(),
                timeout=self._timeout,
            )
            paths = [str(entry["path"]) for entry in response.raise_for_status().json()]
        ending = re.compile(rf"[-._]{self._model.variant}\.gguf$", re.IGNORECASE)
        # A vision projector shares its model's suffix.
        names = [path for path in paths if ending.search(path) and "mmproj" not in path.lower()]
        if not names:
            raise HubRefusedError(f"{self._model.repo} has no file for {self._model.title}.")
        return min(names, key=len)

    def describe(self, name: str) -> RemoteFile:
        url = hf_hub_url(self._model.repo, name, endpoint=self._endpoint)
        with self._explained():
            found = get_hf_file_metadata(url, timeout=self._timeout, endpoint=self._endpoint)
        if found.size is None or not _CHECKSUM.fullmatch(found.etag or ""):
            raise HubUnreachableError(
                f"{self._host()} gave no checksum for {name}. A proxy or a network's sign-in "
                "page may be in the way."
            )
        return RemoteFile(name, url, found.size, str(found.etag))

    def read(self, file: RemoteFile, start: int) -> Generator[bytes, None, None]:
        """The file's bytes from `start` on."""
        headers = build_hf_headers() | {"Accept-Encoding": "identity"}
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
            f"The download of {self._model.title} broke off. Try again: it goes on where it was."
        )

    def _host(self) -> str:
        return urlsplit(self._endpoint).hostname or self._endpoint

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (HfHubHTTPError, httpx2.HTTPStatusError) as error:
            raise self._answered(error.response.status_code) from error
        except OfflineModeIsEnabled as error:
            raise HubUnreachableError("HF_HUB_OFFLINE forbids downloading a model.") from error
        except (httpx2.ReadError, httpx2.RemoteProtocolError) as error:
            raise self.broke_off() from error
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ImportError) as error:
            cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
            raise HubUnreachableError(
                f"Cannot reach {self._host()} to download {self._model.title}: {cause}."
            ) from error
        except (ValueError, KeyError, TypeError) as error:
            raise HubUnreachableError(f"{self._host()} did not answer as a model hub.") from error

    def _answered(self, status: int) -> ModelError:
        if status in _REFUSALS:
            return HubRefusedError(f"{self._host()} refused {self._model.title} (HTTP {status}).")
        return HubUnreachableError(
            f"{self._host()} cannot serve {self._model.title} now (HTTP {status}). Try again later."
        )
