"""Telling the user about a crash in native code, which ends the process with no exception."""

import ctypes
import faulthandler
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

_HEADING = "Fatal Python error: "  # As faulthandler words it, and with its names for the signals.
_CAUSES = {
    "SIGILL": "Illegal instruction",
    "SIGSEGV": "Segmentation fault",
    "SIGBUS": "Bus error",
    "SIGFPE": "Floating-point exception",
    "SIGABRT": "Aborted",
}
# Windows has exceptions for these. Each code is also the status of the process that it ends.
_EXCEPTIONS = {
    0xC000001D: _CAUSES["SIGILL"],
    0xC0000005: _CAUSES["SIGSEGV"],
    0xC0000006: _CAUSES["SIGBUS"],
    0xC0000094: _CAUSES["SIGFPE"],
}
_REBUILD = (
    "llama.cpp was probably built for another processor. Install Deskhand again on this computer"
    " (in a checkout, delete .venv), or connect a model server."
)
_EXAMINE = "Run 'deskhand doctor', which tries the model and names what fails."

_Handler = ctypes.CFUNCTYPE(None, ctypes.c_int)
_installed: list[object] = []  # C holds no reference to a handler.


def cause_of(number: int) -> str:
    """The name of a crash, by its signal or Windows exception. Nothing for any other number."""
    signals = {getattr(signal, name): it for name, it in _CAUSES.items() if hasattr(signal, name)}
    return (signals | _EXCEPTIONS).get(number, "")


def cause_of_exit(status: int) -> str:
    """The name of the crash that ended a child process, or nothing."""
    return _EXCEPTIONS.get(status, "") if status >= 0 else cause_of(-status)


def remedy(cause: str) -> str:
    return _REBUILD if "illegal instruction" in cause.lower() else ""


def install(record: Path) -> None:
    """From now on, a crash is explained on standard error and noted in `record`.

    Python's own handlers run only once the C code returns, which after a crash it never does.
    """
    libc = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)

    def report(cause: str) -> None:
        with suppress(OSError):
            record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with record.open("a", encoding="utf-8") as file:
                print(_HEADING + cause, file=file, flush=True)
                faulthandler.dump_traceback(file)
        with suppress(OSError):
            os.write(2, f"\ndeskhand: Crashed ({cause}). {_advice(cause, record)}\n".encode())

    def on_signal(number: int) -> None:
        report(cause_of(number))
        libc.signal(number, None)
        getattr(libc, "raise")(number)

    _installed.append(handler := _Handler(on_signal))
    for name in _CAUSES:
        if number := getattr(signal, name, 0):
            libc.signal(number, handler)
    if sys.platform == "win32":
        # There a fault is a signal only on this thread, and llama.cpp works on threads of its own.
        @ctypes.WINFUNCTYPE(ctypes.c_long, ctypes.POINTER(ctypes.POINTER(ctypes.c_uint32)))
        def on_exception(pointers: Any) -> int:
            code = pointers[0][0]  # The first field of EXCEPTION_POINTERS' record.
            report(cause_of(code) or f"Code {code:#x}")
            return 0  # Windows goes on to end the process.

        _installed.append(on_exception)
        ctypes.windll.kernel32.SetUnhandledExceptionFilter(on_exception)


@contextmanager
def last_crash(record: Path) -> Iterator[str]:
    """What to tell the user about a crash since the window last started, if there was one.

    Meanwhile faulthandler writes to `record` too, which works where Python code no longer runs.
    """
    from deskhand_models.crashes import cause_in, tracing

    told = ""
    with ExitStack() as stack:
        with suppress(OSError):
            if record.exists() and (cause := cause_in(record.read_text("utf-8", "replace"))):
                cause = {f"code {code:#x}": it for code, it in _EXCEPTIONS.items()}.get(
                    cause, cause
                )
                kept = record.replace(record.with_stem("last-crash"))
                told = f"{cause.capitalize()}. {_advice(cause, kept)}"
            stack.callback(record.unlink, missing_ok=True)
            stack.enter_context(tracing(stack.enter_context(record.open("a", encoding="utf-8"))))
        yield told


def _advice(cause: str, record: Path) -> str:
    return f"What was saved is safe. {remedy(cause) or _EXAMINE} The trace is in {record}."
