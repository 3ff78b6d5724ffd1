"""whisper.cpp in a child process, which keeps its crashes and its memory from the app.

A request is a line of JSON and then the samples; a reply is a line of JSON. Both go through
pipes, so no sound reaches the disk.
"""

import json
import os
import platform
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import numpy as np
from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

from deskhand.dictation.audio import Samples
from deskhand_models.cores import usable_cores
from deskhand_models.errors import ModelError

OLD_PROCESSOR = (
    "Dictation is off: it needs a processor with AVX2 (most from 2015 on), and this one lacks it."
)
_NEEDED = ("AVX2", "FMA3", "F16C")
_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)  # The second is Windows'.
_MOST_THREADS = 4


def require_processor() -> None:
    """Refuse a processor that whisper.cpp was not built for, before anything is downloaded."""
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    if is_x86 and not all(__cpu_features__[name] for name in _NEEDED):
        raise ModelError(OLD_PROCESSOR)


class Recogniser:
    """The child process. It loads the model at once, while its owner gets the sound."""

    def __init__(self, model: Path) -> None:
        module = [] if getattr(sys, "frozen", False) else ["-P", "-m", "deskhand"]
        self._process = subprocess.Popen(
            [sys.executable, *module, "transcribe", "--serve", str(model)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Threads that spin while they wait would starve each other on a busy computer.
            env={"GOMP_SPINCOUNT": "1000", "OPENBLAS_NUM_THREADS": "1", **os.environ},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def transcribe(self, samples: Samples, prompt: str = "") -> tuple[str, float]:
        """As `Whisper.transcribe`. Raises `ModelError` if the process has ended."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        with suppress(OSError):  # It may have said why it ended.
            requests.write(json.dumps([prompt, samples.nbytes]).encode() + b"\n")
            requests.write(samples.tobytes())
            requests.flush()
        if not (line := replies.readline()).endswith(b"\n"):
            if (status := self._process.wait()) in _ILLEGAL_INSTRUCTION:
                raise ModelError(OLD_PROCESSOR)
            raise ModelError(
                f"Speech recognition ended unexpectedly (status {status})."
                " Try again, or run 'deskhand doctor'."
            )
        reply = json.loads(line)
        if "error" in reply:
            raise ModelError(reply["error"])
        return reply["text"], reply["confidence"]

    def interrupt(self) -> None:
        """End the process, from any thread."""
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process:  # Leaving it closes the pipes, and waits.
            self.interrupt()


def serve(model: Path) -> NoReturn:
    """Be the child: answer requests until the parent closes the pipe, or is gone."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would hold the sound.
    try:
        from deskhand_models.whisper import Whisper

        whisper = Whisper(model, _threads())
        while line := sys.stdin.buffer.readline():
            prompt, size = json.loads(line)
            samples = np.frombuffer(sys.stdin.buffer.read(size), np.float32)
            text, confidence = whisper.transcribe(samples, prompt)
            print(json.dumps({"text": text, "confidence": confidence}), flush=True)
    except ImportError as error:
        print(json.dumps({"error": f"whisper.cpp cannot be loaded: {error}."}), flush=True)
    except ModelError as error:
        print(json.dumps({"error": str(error)}), flush=True)
    os._exit(0)


def _threads() -> int:
    chosen = os.environ.get("DESKHAND_THREADS", "")
    cores = usable_cores()
    return min(int(chosen), cores) or 1 if chosen.isdecimal() else min(cores, _MOST_THREADS)
