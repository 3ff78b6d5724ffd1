"""Results on disk that are slow to compute and can always be computed again."""

import hashlib
import logging
import os
import tempfile
import time
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from deskhand_models.local.context import State

log = logging.getLogger(__name__)

MOST_BYTES = 2_000_000_000
# Changes with the layout of the files, and with settings that change the layout of a state.
_FORMAT = 1
_HEADER = 64
_BLOCK = 4096
_ABANDONED_SECONDS = 3600


class Store:
    """Snapshots on disk, with nothing personal. Past `most_bytes`, the least recently used go."""

    def __init__(self, folder: Path, identity: str, most_bytes: int = MOST_BYTES) -> None:
        self._folder = folder
        self._identity = identity
        self._most_bytes = most_bytes

    def load(self, key: str) -> State | None:
        """A snapshot, mapped and not copied. None if it is missing or damaged."""
        path = self._path(key)
        try:
            mapped = np.asarray(np.memmap(path, np.uint8, mode="r"))
        except (OSError, ValueError):
            return None
        if mapped[:_HEADER].tobytes() != _header(path, mapped[_HEADER:]):
            log.warning("A damaged snapshot is being rebuilt")
            return None
        with suppress(OSError):
            os.utime(path)
        return mapped[_HEADER:]

    def save(self, key: str, data: State) -> bool:
        """Write a snapshot. A full or read-only disk costs time at the next start, and no more."""
        if data.size + _HEADER > self._most_bytes:
            return False
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._shrink_to(self._most_bytes - data.size - _HEADER)
            self._write(self._path(key), data)
        except OSError as error:
            log.warning("A snapshot was not saved: %s", error.strerror)
            return False
        return True

    def _write(self, path: Path, data: State) -> None:
        descriptor, name = tempfile.mkstemp(".partial", dir=self._folder)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(_header(path, data))
                file.write(data.data)
            Path(name).replace(path)
        finally:
            Path(name).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        digest = hashlib.sha256(ascii((_FORMAT, self._identity, key)).encode()).hexdigest()
        return self._folder / f"{digest[:32]}.snapshot"

    def _shrink_to(self, room: int) -> None:
        files = []
        for path in self._folder.iterdir():
            with suppress(OSError):  # Another process may be using or removing it.
                status = path.stat()
                if path.suffix == ".snapshot":
                    files.append((status.st_mtime_ns, status.st_size, path))
                elif (
                    path.suffix == ".partial" and status.st_mtime < time.time() - _ABANDONED_SECONDS
                ):
                    path.unlink()
        for _, size, path in sorted(files, reverse=True):
            room -= size
            if room < 0:
                with suppress(OSError):
                    path.unlink()


def _header(path: Path, data: State) -> bytes:
    """A CRC over the sums of blocks. One over every byte would take longer than restoring does."""
    whole = data.size - data.size % _BLOCK
    sums = data[:whole].view(np.uint64).reshape(-1, _BLOCK // 8).sum(axis=1)
    checksum = zlib.crc32(sums.tobytes() + data[whole:].tobytes())
    return f"{path.stem} {data.size} {checksum}".encode().ljust(_HEADER)
