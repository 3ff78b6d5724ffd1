"""How many threads are worth starting. More than there are cores only wait for each other."""

import math
import os
from contextlib import suppress
from pathlib import Path

import psutil


def usable_cores() -> int:
    """The physical cores that this process may use."""
    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    with suppress(AttributeError):  # macOS has no affinity.
        limits.append(len(psutil.Process().cpu_affinity()))
    with suppress(OSError, ValueError):  # A container's share of the processor.
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        limits.append(math.ceil(quota / period))
    return min(limits)
