"""Downloading one file so that it can be cancelled, resumed and checked."""

import hashlib
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import TypeVar

from deskhand_models.errors import HubUnreachableError, ModelError, StoppedError
from deskhand_models.fetching.hub import Hub, HubBusyError, RemoteFile

T = TypeVar("T")

_ATTEMPTS = 3
PAUSES = (1.0, 2.0, 4.0, 8.0)  # Seconds between tries, where a busy hub names none.
_LONGEST_PAUSE = 300
_BLOCK = 1 << 20
_STOP_POLL_SECONDS = 0.1


def unless_stopped(work: Callable[[], T], stop: Event) -> T:
    """Wait for the network on a thread that can be abandoned, so that Cancel acts at once."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True, name="download").start()
    while not wait([future], _STOP_POLL_SECONDS).done:
        if stop.is_set():
            raise StoppedError
    return future.result()


def with_back_off(work: Callable[[], T], on_pause: Callable[[], None], stop: Event) -> T:
    """Try again while the hub is busy, after as long as it asks."""
    for usual in PAUSES:
        try:
            return work()
        except HubBusyError as busy:
            seconds = usual if busy.seconds is None else busy.seconds
            if seconds > _LONGEST_PAUSE:
                raise
        on_pause()
        if stop.wait(seconds):
            raise StoppedError
    return work()


def size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def download(
    hub: Hub, file: RemoteFile, path: Path, on_bytes: Callable[[int], None], stop: Event
) -> None:
    """Complete `path`. A connection that drops is taken up again while that brings more bytes."""
    if size_of(path) > file.size:
        path.unlink()
    path.touch()
    failures = 0
    while (before := size_of(path)) < file.size:
        try:
            _append(hub, file, path, on_bytes, stop)
        except HubBusyError:
            raise
        except HubUnreachableError:
            failures = 0 if size_of(path) - before >= _BLOCK else failures + 1
            if failures == _ATTEMPTS:
                raise


def _append(
    hub: Hub, file: RemoteFile, path: Path, on_bytes: Callable[[int], None], stop: Event
) -> None:
    done = size_of(path)
    on_bytes(done)
    chunks = hub.read(file, done)
    blocks = _blocks(chunks, min(_BLOCK, file.size // 100))
    try:
        with path.open("ab") as out:
            while done < file.size:
                block = unless_stopped(lambda: next(blocks, b""), stop)
                if not block:
                    raise hub.broke_off()
                done += out.write(block[: file.size - done])
                on_bytes(done)
            out.flush()
            os.fsync(out.fileno())
    finally:
        with suppress(ValueError):  # An abandoned thread is still reading; it ends by timeout.
            chunks.close()


def _blocks(chunks: Iterator[bytes], size: int) -> Iterator[bytes]:
    """Gather the network's small chunks, which would cost a thread and a report each."""
    block = bytearray()
    for chunk in chunks:
        block += chunk
        if len(block) >= size:
            yield bytes(block)
            block.clear()
    yield bytes(block)


def verify(file: RemoteFile, path: Path, on_bytes: Callable[[int], None]) -> None:
    """Compare with the hub's checksum, and discard the file if they differ."""
    is_blob_id = len(file.checksum) == 40
    digest = hashlib.sha1(b"blob %d\0" % file.size) if is_blob_id else hashlib.sha256()
    with path.open("rb") as source:
        while block := source.read(16 * _BLOCK):
            digest.update(block)
            on_bytes(source.tell())
    if digest.hexdigest() != file.checksum:
        path.unlink()
        raise ModelError(f"{file.name} does not match the hub's checksum. Download it again.")
