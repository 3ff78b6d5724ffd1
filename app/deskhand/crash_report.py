"""Telling the user about a crash in native code, which ends the process with no exception."""

import ctypes
import faulthandler
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_HEADING = "Fatal Python error: "  # As faulthandler words it, and with its names for the signals.
_CAUSES = {
    "SIGILL": "Illegal instruction",
    "SIGSEGV": "Segmentation fault",
    "SIGBUS": "Bus error",
    "SIGFPE": "Floating-point exception",
    "SIGABRT": "Aborted",
}
_REBUILD = (
    "llama.cpp was probably built for another processor. Install Deskhand again on this computer"
    " (in a checkout, delete .venv), or connect a model server."
)
_EXAMINE = "Run 'deskhand doctor', which tries the model and names what fails."

_Handler = ctypes.CFUNCTYPE(None, ctypes.c_int)
_installed: list[object] = []  # C holds no reference to a handler.


def cause_of(number: int) -> str:
    """The name of a signal that a crash raises, or nothing for any other."""
    return next((it for name, it in _CAUSES.items() if getattr(signal, name, 0) == number), "")


def remedy(cause: str) -> str:
    return _REBUILD if "illegal instruction" in cause.lower() else ""


def install(record: Path) -> None:
    """From now on, a crash is explained on standard error and noted in `record`.

    Python's own handlers run only once the C code returns, which after a crash it never does.
    """
    libc = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)

    def report(number: int) -> None:
        cause = cause_of(number)
        with suppress(OSError):
            record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with record.open("a") as file:
                print(_HEADING + cause, file=file, flush=True)
                faulthandler.dump_traceback(file)
        with suppress(OSError):
            os.write(2, f"\ndeskhand: Crashed ({cause}). {_advice(cause, record)}\n".encode())
        libc.signal(number, None)
        getattr(libc, "raise")(number)

    _installed.append(handler := _Handler(report))
    for name in _CAUSES:
        if number := getattr(signal, name, 0):
            libc.signal(number, handler)


@contextmanager
def last_crash(record: Path) -> Iterator[str]:
    """What to tell the user about a crash since the window last started, if there was one.

    Meanwhile faulthandler writes to `record` too, which works where Python code no longer runs.
    """
    from deskhand_models.crashes import tracing

    told = ""
    with ExitStack() as stack:
        with suppress(OSError):
            if record.exists() and (heading := record.read_text(errors="replace").strip()):
                cause = heading.splitlines()[0].partition(": ")[2]
                kept = record.replace(record.with_stem("last-crash"))
                told = f"{cause.capitalize()}. {_advice(cause, kept)}"
            stack.callback(record.unlink, missing_ok=True)
            stack.enter_context(tracing(stack.enter_context(record.open("a"))))
        yield told


def _advice(cause: str, record: Path) -> str:
    return f"What was saved is safe. {remedy(cause) or _EXAMINE} The trace is in {record}."
