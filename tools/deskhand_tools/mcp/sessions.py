"""The running servers. Each starts when it is first called, and ends once it has been idle a while.

Keeping one spares the next call its start, and lets it remember what earlier calls did.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock, Timer
from typing import TYPE_CHECKING

from deskhand_tools.accounts.secrets import SECRETS
from deskhand_tools.core import stopping
from deskhand_tools.core.workspace import Service, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mcp.servers import Server

if TYPE_CHECKING:
    from deskhand_tools.mcp.client import Connection

IDLE_SECONDS = 300.0


class Sessions:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._locks: dict[str, Lock] = defaultdict(Lock)
        self._idle: dict[str, tuple[Connection, Timer]] = {}

    @contextmanager
    def use(self, server: Server) -> Iterator["Connection"]:
        """The running server, for this thread alone."""
        from deskhand_tools.mcp.client import POLL_SECONDS, Connection

        if server.folder and not Path(server.folder).is_dir():
            raise ToolError(
                f"The server “{server.name}” runs in {server.folder}, which is not there."
                " Restore that folder, or remove the server and add it again."
            )
        lock = self._locks[server.name]
        while not lock.acquire(timeout=POLL_SECONDS):
            if stopping.is_stopped():
                raise stopping.CallStoppedError("Stopped.")
        connection = self._take(server.name)
        try:
            if connection and not (
                connection.is_open() and connection.server.launch == server.launch
            ):
                connection.close()
                connection = None
            connection = connection or Connection(server, self._variables(server))
            yield connection
        finally:
            if connection:
                timer = Timer(IDLE_SECONDS, self.end, (server.name,))
                timer.daemon = True
                self._idle[server.name] = connection, timer
                timer.start()
            lock.release()

    def end(self, name: str) -> None:
        """End a server, after any call that it is in."""
        with self._locks[name]:
            if connection := self._take(name):
                connection.close()

    def close(self) -> None:
        for name in list(self._locks):
            self.end(name)

    def _take(self, name: str) -> "Connection | None":
        if name not in self._idle:
            return None
        connection, timer = self._idle.pop(name)
        timer.cancel()
        return connection

    def _variables(self, server: Server) -> dict[str, str]:
        """Their values from the keyring, or else from Deskhand's own environment."""
        if not server.variables:
            return {}
        kept = json.loads(SECRETS.of(self._workspace).get(server.secret_key) or "{}")
        values = {**os.environ, **kept}
        if missing := [name for name in server.variables if name not in values]:
            raise ToolError(
                f"The server “{server.name}” needs {', '.join(missing)}, which no keyring holds."
                " Unlock the keyring, or start Deskhand with that set."
            )
        return {name: values[name] for name in server.variables}


SESSIONS = Service(Sessions, Sessions.close)
