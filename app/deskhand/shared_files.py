"""Reading and replacing a small file that another Deskhand process may have open."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

RETRIES, RETRY_SECONDS = 5, 0.02

T = TypeVar("T")


def retrying(access: Callable[[], T]) -> T:
    """Windows refuses a file to its reader or to its replacer while the other one has it."""
    for _ in range(RETRIES):
        with suppress(PermissionError):
            return access()
        time.sleep(RETRY_SECONDS)
    return access()
