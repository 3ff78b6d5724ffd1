"""Reading a WAV file of any rate, depth and number of channels."""

import struct
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import miniaudio
import numpy as np

from deskhand.dictation.audio import RATE, Samples
from deskhand_tools.errors import ToolError

MOST_MINUTES = 30
MOST_BYTES = 1_000_000_000
_CONTAINERS = (b"RIFF", b"RIFX", b"RF64")
_BLOCK = 2**20
_MOST_CHUNKS = 1000
_PEAK = 2**15  # Some programs write floats on the scale of 16-bit numbers.
_CANCELLED = 3
_UNKNOWN_LENGTH = b"\xff" * 4


def read_wav(path: Path) -> Samples:
    """The sound in a file or a pipe. Raises `ToolError` for any other kind, or past the limits."""
    with path.open("rb") as file:
        head = file.read(12)
        if head[:4] not in _CONTAINERS or head[8:] != b"WAVE":
            what = "is not a WAV file. Save the recording as WAV first" if head else "is empty"
            raise ToolError(f"{path} {what}.")
        data = b"" if path.stat().st_size > MOST_BYTES else head + _rest_of(file)
    if not 0 < len(data) <= MOST_BYTES:
        raise ToolError(f"{path} is larger than {MOST_BYTES / 1e9:g} GB. Split it first.")
    sound = bytearray()
    try:
        for block in _blocks(_with_length(data)):
            sound += block.tobytes()
            if len(sound) > MOST_MINUTES * 60 * RATE * block.itemsize:
                raise ToolError(f"{path} is longer than {MOST_MINUTES} minutes. Split it first.")
    except miniaudio.DecodeError:
        sound.clear()
    if not sound:
        raise ToolError(
            f"{path} holds no sound that Deskhand can read: it is empty, damaged or compressed."
            " Save the recording as PCM, at up to 384 kHz."
        )
    return np.frombuffer(sound, np.float32)


def _blocks(data: bytes) -> Iterator[Samples]:
    """Each second, in mono. The sides of a balanced microphone are opposites, and would cancel."""
    channels = 2 if miniaudio.wav_get_info(data).nchannels == 2 else 1
    floats = miniaudio.SampleFormat.FLOAT32
    for block in miniaudio.stream_memory(data, floats, channels, RATE, RATE):
        samples = np.nan_to_num(np.frombuffer(block, np.float32), posinf=0, neginf=0)
        sides = samples.clip(-_PEAK, _PEAK).reshape(-1, channels)
        same, opposed = (sides[:, 0] + sides[:, -1]) / 2, (sides[:, 0] - sides[:, -1]) / 2
        yield opposed if opposed.std() > _CANCELLED * same.std() else same


def _rest_of(file: BinaryIO) -> bytes:
    """Read in blocks, to just past the limit. Windows sets aside all that one read asks for."""
    blocks = iter(lambda: file.read(_BLOCK), b"")
    return b"".join(islice(blocks, MOST_BYTES // _BLOCK + 1))


def _with_length(data: bytes) -> bytes:
    """Mark a length of 0 as unknown. A recorder that streams, or is cut off, leaves it so."""
    at = 12
    for _ in range(_MOST_CHUNKS):
        if data[:4] != b"RIFF" or at + 8 > len(data):
            break
        name, length = struct.unpack_from("<4sI", data, at)
        if name == b"data":
            return data if length else data[: at + 4] + _UNKNOWN_LENGTH + data[at + 8 :]
        at += 8 + length + length % 2
    return data
