"""Locks between processes. The system frees one when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager

from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError

WAIT_SECONDS = 120.0


class BusyError(ToolError):
    """Another thread or process holds the lock."""


@contextmanager
def holding(workspace: Workspace, name: str, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """Hold the named lock. It is not re-entrant.

    Take "sync" first, then "outbox", then a feature's own, and "tokens" last.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(workspace.database.path.with_name(f"{name}.lock"), mode=0o600)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise BusyError("Deskhand is still busy with your accounts. Try again shortly.") from None
    try:
        yield
    finally:
        lock.release()
