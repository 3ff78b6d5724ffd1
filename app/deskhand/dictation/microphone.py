"""Recording from the system's default microphone, into memory alone."""

import sys
import time
from collections.abc import Callable, Generator
from typing import Any

import miniaudio
import numpy as np

from deskhand.dictation.audio import RATE, Samples, find_speech, loudness
from deskhand.dictation.controls import Controls
from deskhand_models.errors import StoppedError
from deskhand_tools.errors import ToolError

MOST_SECONDS = 60
# With no key held, recording ends by itself after this much quiet.
PAUSE_SECONDS, WAIT_SECONDS = 1.6, 8
_BLOCK_MS = 50
_BLOCKS_BUFFERED = 20  # Each waits for Python's lock, which a busy window can hold for long.
_TICK_SECONDS = 0.1
_TAIL_SECONDS = 0.2  # People let go during their last syllable.
_STALL_SECONDS = 5
# The null backend is left out: it would stand in for a missing microphone, and record silence.
_BACKENDS = [it for it in miniaudio.Backend if it.name not in ("NULL", "CUSTOM")]
ALLOW = {
    "darwin": "allow Deskhand in System Settings › Privacy & Security › Microphone",
    "win32": "allow desktop apps in Settings › Privacy & security › Microphone",
}.get(sys.platform, "choose it in the system's sound settings")


def names() -> list[str]:
    """The microphones that the system lists. None is opened."""
    try:
        return [it["name"] for it in miniaudio.Devices(_BACKENDS).get_captures()]
    except miniaudio.MiniaudioError:
        return []


def record(controls: Controls, on_level: Callable[[float], object]) -> Samples:
    """Record until told, or until the time limit. The microphone is closed on any way out.

    Raises:
        StoppedError: It was cancelled.
        ToolError: There is no microphone, or it is muted or forbidden.
    """
    blocks: list[bytes] = []
    receiver = _receiver(blocks)
    next(receiver)
    try:
        with miniaudio.CaptureDevice(
            miniaudio.SampleFormat.FLOAT32,
            nchannels=1,
            sample_rate=RATE,
            buffersize_msec=_BLOCK_MS,
            callback_periods=_BLOCKS_BUFFERED,
            backends=_BACKENDS,
            app_name="Deskhand",
        ) as device:
            if not controls.cancel.is_set():
                device.start(receiver)
                _listen(blocks, controls, on_level)
    except miniaudio.MiniaudioError as error:
        raise ToolError(f"No microphone could be opened. Connect one, and {ALLOW}.") from error
    if controls.cancel.is_set():
        raise StoppedError
    samples = _joined(blocks)
    # A real one always hisses. macOS gives zeros to a program that it has refused.
    if not (samples.any() or controls.left.is_set()):
        raise ToolError(f"The microphone gave no sound at all. Unmute it, and {ALLOW}.")
    return samples


def _listen(blocks: list[bytes], controls: Controls, on_level: Callable[[float], object]) -> None:
    start = last_heard = time.monotonic()
    seen = 0
    while not (controls.cancel.wait(_TICK_SECONDS) or controls.left.is_set()):
        now, fresh = time.monotonic(), blocks[seen:]
        if fresh:
            seen, last_heard = seen + len(fresh), now
            on_level(loudness(_joined(fresh)))
        is_unplugged = now - last_heard > _STALL_SECONDS
        if controls.finish.is_set() or now - start > MOST_SECONDS or is_unplugged:
            controls.cancel.wait(_TAIL_SECONDS)
            return
        if controls.hands_free.is_set() and _has_paused(_joined(blocks)):
            return


def _has_paused(samples: Samples) -> bool:
    if speech := find_speech(samples):
        return bool(len(samples) - speech.stop > PAUSE_SECONDS * RATE)
    return len(samples) > WAIT_SECONDS * RATE


def _receiver(blocks: list[bytes]) -> Generator[None, Any, None]:
    while True:
        blocks.append(bytes((yield)))


def _joined(blocks: list[bytes]) -> Samples:
    return np.frombuffer(b"".join(blocks[:]), np.float32)
