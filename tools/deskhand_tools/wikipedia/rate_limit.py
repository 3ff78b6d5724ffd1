"""Keeping within the number of requests a minute that Wikimedia allows.

https://www.mediawiki.org/wiki/Wikimedia_APIs/Rate_limits
"""

import math
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from deskhand_tools.errors import ToolError
from deskhand_tools.wikipedia.source import Source

FILE = "wikipedia-requests.txt"
MINUTE = 60
WITHOUT_CONTACT = 10
WITH_CONTACT = 200
HOW_TO_RAISE = "To raise the limit, give Wikipedia a contact address in Settings, under Facts."
HINT = "Or use 'deskhand facts connect wikipedia --contact ADDRESS'."


@dataclass(frozen=True)
class RateLimit:
    """Counts the last minute's requests in a file, which every process shares."""

    source: Source
    folder: Path

    def count_request(self) -> None:
        """Count one request, or raise `ToolError` if it would go over the limit."""
        limit = WITH_CONTACT if self.source.contact else WITHOUT_CONTACT
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.folder / f"{FILE}.lock"):
            now = time.time()
            recent = sorted(at for at in self._times() if now - MINUTE < at <= now)
            if len(recent) >= limit:
                # A look-up is a search and a read, so it needs room for two.
                wait = math.ceil(recent[1 - limit] + MINUTE - now)
                allowed = f"{self.source.host} allows {limit} requests a minute."
                raise too_many(self.source, f"{allowed} Try again in {wait} seconds.")
            (self.folder / FILE).write_text("\n".join(map(str, (*recent, now))), "ascii")

    def _times(self) -> list[float]:
        with suppress(FileNotFoundError, ValueError):
            return list(map(float, (self.folder / FILE).read_bytes().split()))
        return []


def too_many(source: Source, message: str) -> ToolError:
    """An error with the message, and how to be allowed more requests if there is a way."""
    if source.kind == "wikipedia" and not source.contact:
        return ToolError(f"{message} {HOW_TO_RAISE}", command_hint=HINT)
    return ToolError(message)
