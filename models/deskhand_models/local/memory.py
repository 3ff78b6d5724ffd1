"""Giving freed memory back to the system."""

import ctypes
import sys
from contextlib import suppress


def release_memory() -> None:
    """Return freed memory to the system. glibc keeps many small blocks unless asked."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # Other C libraries have no such call.
            ctypes.CDLL(None).malloc_trim(0)
