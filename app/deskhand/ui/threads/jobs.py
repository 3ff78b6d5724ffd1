"""Running work off the UI thread, and hearing back on it."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Literal, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from deskhand_models.errors import ModelError, StoppedError
from deskhand_tools.errors import StorageError, ToolError

T = TypeVar("T")
OnError = Callable[[str], object]

# All but "slow" run their jobs one at a time, so that answers come in the order asked.
Lane = Literal["read", "write", "model", "ring", "slow"]
THREADS: dict[Lane, int] = {"read": 1, "write": 1, "model": 1, "ring": 1, "slow": 6}

log = logging.getLogger(__name__)


def explain(error: BaseException) -> str:
    """One line for the user. Anything unexpected is logged."""
    if isinstance(error, ToolError | StorageError | ModelError):
        return str(error)
    if isinstance(error, StoppedError):
        return "Stopped."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    log.error("Unexpected failure", exc_info=error)
    return f"Something went wrong ({type(error).__name__}). The log file says where."


class Jobs(QObject):
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pools = {lane: ThreadPoolExecutor(size, lane) for lane, size in THREADS.items()}
        self._running = 0
        self._closed = False
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        lane: Lane,
        work: Callable[[], T],
        on_done: Callable[[T], object] | None,
        on_error: OnError,
        owner: QObject | None = None,
    ) -> None:
        """Run work in a lane. No callback comes once `owner`, or its own Qt object, has gone."""

        def finish(callback: Callable[[Any], object] | None, value: object) -> None:
            self._running -= 1
            if callback and is_alive(callback, owner):
                callback(value)

        def job() -> None:
            try:
                value = work()
            except Exception as error:
                self.post(partial(finish, on_error, explain(error)))
            else:
                self.post(partial(finish, on_done, value))

        if not self._closed:
            self._running += 1
            self._pools[lane].submit(job)

    def post(self, action: Callable[[], object]) -> None:
        """From any thread: do this on the UI thread."""
        if not self._closed:
            self._posted.emit(action)

    def is_idle(self) -> bool:
        return self._running == 0

    def close(self) -> None:
        """Waits for what is running, and for every change that was asked for."""
        self._closed = True
        for lane, pool in self._pools.items():
            pool.shutdown(cancel_futures=lane != "write")

    def _deliver(self, action: Callable[[], object]) -> None:
        if not self._closed:
            action()


def is_alive(callback: object, owner: QObject | None = None) -> bool:
    holders = owner, getattr(callback, "__self__", None)
    return all(isValid(holder) for holder in holders if isinstance(holder, QObject))
