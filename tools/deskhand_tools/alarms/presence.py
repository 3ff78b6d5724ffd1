"""Whether a window is running that will ring the alarms.

The system drops a lock when its process dies, so a crash leaves no false sign of life.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

# Long enough to outwait `is_held`, which takes the lock for an instant.
WAIT_SECONDS = 1.0


@contextmanager
def hold(home: Path) -> Iterator[bool]:
    """Hold the lock that shows a running window. Gives False if another holds it already."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = _lock(home)
    with suppress(Timeout):
        lock.acquire(timeout=WAIT_SECONDS)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def is_held(home: Path) -> bool:
    if not home.is_dir():
        return False
    try:
        with _lock(home).acquire(timeout=0):
            return False
    except Timeout:
        return True


def _lock(home: Path) -> BaseFileLock:
    return FileLock(home / "ringing.lock", mode=0o600, thread_local=False)
