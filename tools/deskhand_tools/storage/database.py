"""Opening the database, and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import QueuePool, create_engine
from sqlalchemy.orm import Session

from deskhand_tools.errors import StorageError
from deskhand_tools.storage import journal, search_index
from deskhand_tools.storage.failures import explained
from deskhand_tools.storage.upgrade import upgrade

WAIT_SECONDS = 10.0


class Database:
    """Safe to share between threads, and to open from several processes at once."""

    def __init__(self, path: Path, wait_seconds: float = WAIT_SECONDS) -> None:
        self.path = path
        self._wait_seconds = wait_seconds
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)  # SQLite gives its side files the same mode.
        except OSError as error:
            raise StorageError(f"The database {path} cannot be made: {error.strerror}.") from error
        with explained(path):
            upgrade(path, self._connect)
            self._watcher = self._connect()
        self._watcher_lock = threading.Lock()
        self._engine = create_engine(
            "sqlite://",
            creator=self._connect_journalled,
            poolclass=QueuePool,
            max_overflow=-1,
            hide_parameters=True,  # Errors are logged, and the log holds nothing personal.
        )

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """One consistent view, which never waits for a writer."""
        with explained(self.path), Session(self._engine) as db:
            db.connection().exec_driver_sql("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """All or nothing, and on disk when the block ends."""
        with explained(self.path), Session(self._engine, expire_on_commit=False) as db:
            db.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield db
            db.commit()

    def version(self) -> int:
        """A number that differs after any commit, by this process or another. Cheap to poll."""
        with explained(self.path), self._watcher_lock:
            return int(self._watcher.execute("PRAGMA data_version").fetchone()[0])

    def close(self) -> None:
        self._engine.dispose()
        self._watcher.close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=self._wait_seconds, isolation_level=None, check_same_thread=False
        )
        try:
            connection.executescript(
                "PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON"
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _connect_journalled(self) -> sqlite3.Connection:
        connection = self._connect()
        connection.execute("PRAGMA foreign_keys = ON")
        journal.install(connection)
        search_index.install(connection)
        return connection
