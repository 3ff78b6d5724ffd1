"""Giving freed memory back to the system."""

import ctypes
import sys
from contextlib import suppress


def give_back() -> None:
    """glibc keeps the many small blocks of a vocabulary for itself unless it is asked."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # Other C libraries have no such call.
            ctypes.CDLL(None).malloc_trim(0)
