"""One HTTP exchange that can be stopped at any moment.

A thread does the waiting, since neither a name look-up nor a read can be interrupted. Shutting
the socket then ends that thread, and tells the server to stop generating.
"""

import socket
import time
from collections.abc import Generator
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from typing import Any

import httpx2

from deskhand_models.errors import ModelError, ServerError, StoppedError
from deskhand_models.server.address import Address
from deskhand_models.server.failures import Failures

CONNECT_SECONDS = 4.0
POLL_SECONDS = 0.05
MAX_MEGABYTES = 16
MAX_ERROR_BYTES = 65_536


class StatusError(Exception):
    """The server answered, but not with success."""

    def __init__(self, status: int, body: bytes) -> None:
        super().__init__(status)
        self.status, self.body = status, body


class Transport:
    """Sends requests. It follows no redirect, so neither they nor the key reach another host."""

    def __init__(self, address: Address, key: str) -> None:
        if not (key.isascii() and key.isprintable()):
            raise ServerError("The model server's key holds a character that no key can have.")
        self.failures = Failures(address, key)
        self._address = address
        self._headers = {"Accept-Encoding": "identity", "User-Agent": "Deskhand"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"

    def exchange(
        self, url: str, body: dict[str, Any] | None, stop: Event, silence: float, total: float
    ) -> Generator[bytes, None, None]:
        """The answer in pieces as they come. With no body it is a GET. The limits are seconds."""
        if stop.is_set():
            raise StoppedError
        shared, deadline = _Exchange(), time.monotonic() + total
        Thread(target=self._run, args=(shared, url, body, silence), daemon=True).start()
        try:
            while not stop.is_set():
                if time.monotonic() > deadline:
                    raise self.failures.timed_out()
                try:
                    piece = shared.pieces.get(timeout=POLL_SECONDS)
                except Empty:
                    continue
                if piece is None:
                    return
                if isinstance(piece, Exception):
                    raise piece
                yield piece
            raise StoppedError
        finally:
            shared.hang_up()

    def _run(
        self, shared: "_Exchange", url: str, body: dict[str, Any] | None, silence: float
    ) -> None:
        answering = False
        try:
            with (
                self._client(silence) as client,
                client.stream(
                    "GET" if body is None else "POST",
                    url,
                    json=body,
                    extensions={"trace": shared.trace},
                ) as response,
            ):
                answering = True
                self._relay(response, shared)
        except (StatusError, ModelError) as error:
            shared.pieces.put(error)
        except Exception as error:  # Whatever it is, the other thread must hear of it.
            shared.pieces.put(self.failures.of_connection(error, answering))
        else:
            shared.pieces.put(None)

    def _client(self, silence: float) -> httpx2.Client:
        return httpx2.Client(
            headers=self._headers,
            timeout=httpx2.Timeout(silence, connect=min(CONNECT_SECONDS, silence)),
            verify=httpx2.create_ssl_context(),
            trust_env=not self._address.is_nearby,
            follow_redirects=False,
        )

    def _relay(self, response: httpx2.Response, shared: "_Exchange") -> None:
        if not response.is_success:
            start = next(iter(response.iter_bytes(MAX_ERROR_BYTES)), b"")
            raise StatusError(response.status_code, start)
        size = 0
        for piece in response.iter_bytes():
            size += len(piece)
            if size > MAX_MEGABYTES * 1_000_000:
                subject = self.failures.subject
                raise ServerError(f"{subject} sent more than the limit of {MAX_MEGABYTES} MB.")
            shared.pieces.put(piece)


class _Exchange:
    """What the two threads share. `pieces` ends with None, or with an error."""

    def __init__(self) -> None:
        self.pieces: SimpleQueue[bytes | Exception | None] = SimpleQueue()
        self._lock = Lock()
        self._socket: socket.socket | None = None
        self._over = False

    def trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            with self._lock:
                # A duplicate, because starting TLS makes the original unusable.
                self._socket = details["return_value"].get_extra_info("socket").dup()
            if self._over:
                self.hang_up()

    def hang_up(self) -> None:
        with self._lock:
            self._over = True
            connection, self._socket = self._socket, None
        if connection:
            with connection, suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
