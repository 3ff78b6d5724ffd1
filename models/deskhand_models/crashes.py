"""Remembering that loading a model ended the process, so that the next start does not."""

import faulthandler
import hashlib
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TextIO

import psutil

# A load may be cut off once by a shutdown. Twice running, the system is killing it for its size.
_MOST_UNEXPLAINED = 2
# On Windows, faulthandler also notes exceptions that are then handled, such as COM's. Those that
# end a process have a name, or a code that starts with 0xc.
_CRASH = re.compile(r"^(?:Fatal Python error|Windows fatal exception): (?!code 0x[^c])(.+)", re.M)
_HANDLED = "Windows fatal exception: "
_traces: list[TextIO] = []


def cause_in(trace: str) -> str:
    """The crash that a trace tells of, in faulthandler's words. Nothing if it tells of none."""
    return found[1] if (found := _CRASH.search(trace)) else ""


@contextmanager
def tracing(file: TextIO) -> Iterator[None]:
    """Have a crash write its trace to `file`. Afterwards it goes where it went before."""
    usual = sys.__stderr__ if faulthandler.is_enabled() else None
    _traces.append(file)
    faulthandler.enable(file, all_threads=False)
    try:
        yield
    finally:
        _traces.remove(file)
        faulthandler.disable()
        if before := _traces[-1] if _traces else usual:
            faulthandler.enable(before)


class CrashGuard:
    """Notices loads that crash. A marker file stands for each load, and gets its trace.

    A crash on the GPU is kept apart, since the CPU may still run the file. A changed file starts
    with a clean record.
    """

    def __init__(self, folder: Path, model_path: Path, gpu: bool = False) -> None:
        self._folder = folder
        self._file = _fingerprint(model_path)
        self._stem = f"{self._file}-{'gpu' if gpu else 'cpu'}"

    def has_crashed(self) -> bool:
        traces = []
        for marker in self._abandoned():
            with suppress(OSError):
                traces.append(marker.read_text("utf-8", "replace"))
        unexplained = sum(not trace or trace.startswith(_HANDLED) for trace in traces)
        return any(map(cause_in, traces)) or unexplained >= _MOST_UNEXPLAINED

    def forget(self) -> None:
        """Give the file another try, on the GPU too."""
        _remove(list(self._folder.glob(f"{self._file}-*.loading")))

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Mark a load as under way. If the cache cannot be written, it goes on unwatched."""
        marker = self._folder / f"{self._stem}-{_mark(os.getpid())}.loading"
        with ExitStack() as undo:
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                undo.callback(_remove, [marker])
                trace = undo.enter_context(marker.open("w"))
                undo.enter_context(tracing(trace))
                if sys.platform != "win32":
                    # Being asked to end leaves a trace of another kind, which explains it.
                    for number in (signal.SIGTERM, signal.SIGHUP):
                        faulthandler.register(number, trace, all_threads=False, chain=True)
                        undo.callback(faulthandler.unregister, number)
            yield
        _remove(self._abandoned())

    def _abandoned(self) -> list[Path]:
        markers = self._folder.glob(f"{self._stem}-*.loading")
        return [marker for marker in markers if not _is_running(marker.stem.split("-")[-1])]


def _fingerprint(path: Path) -> str:
    facts: tuple[object, ...] = (path.resolve(),)
    with suppress(OSError):
        status = path.stat()
        facts += (status.st_size, status.st_mtime_ns)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def _mark(pid: int) -> str:
    """This process's mark. It holds the start time, since a process id is used again."""
    return f"{pid}_{psutil.Process(pid).create_time():.0f}"


def _is_running(mark: str) -> bool:
    try:
        return _mark(int(mark.partition("_")[0])) == mark
    except (psutil.Error, ValueError):
        return False


def _remove(markers: list[Path]) -> None:
    for marker in markers:
        with suppress(OSError):
            marker.unlink()
