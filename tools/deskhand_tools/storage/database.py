"""Opening the database, and its transactions."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import QueuePool, create_engine, select
from sqlalchemy.orm import Session

from deskhand_tools.errors import StorageError
from deskhand_tools.storage import erasure, journal, scratch, search_index, upgrade
from deskhand_tools.storage.failures import explained, require_content
from deskhand_tools.storage.tables.core import ErasureRow

WAIT_SECONDS = 10.0
READER_WAIT_SECONDS = 2.0


class Database:
    """The SQLite file. Safe to share between threads, and to open from several processes."""

    def __init__(self, path: Path, wait_seconds: float = WAIT_SECONDS) -> None:
        self.path = path
        self._wait_seconds = wait_seconds
        self._wal_may_hold_erased = True  # An earlier run may have been killed.
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            scratch.sweep(path.parent)
            if not path.exists():
                with explained(path):
                    upgrade.create(path, connect)
        except OSError as error:
            raise StorageError(f"The database {path} cannot be made: {error.strerror}.") from error
        require_content(path)
        with explained(path):
            upgrade.upgrade(path, connect)
            self._watcher = connect(path, wait_seconds)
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
        require_content(self.path)
        with explained(self.path), Session(self._engine) as db:
            db.connection().exec_driver_sql("BEGIN")
            yield db

    @contextmanager
    def writing(self, wait_seconds: float | None = None) -> Iterator[Session]:
        """A transaction that is all or nothing, and on disk when the block ends."""
        require_content(self.path)
        wait = self._wait_seconds if wait_seconds is None else wait_seconds
        with explained(self.path), Session(self._engine, expire_on_commit=False) as db:
            with _waiting(driver(db), wait, self._wait_seconds):
                db.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield db
            db.commit()

    def finish_erasures(self, asked_for: bool = True) -> None:
        """Remove every copy of what was deleted for good. Call it outside any transaction.

        What a busy database or a full disk prevents now is done at the next call.

        Args:
            asked_for: False after a sync, whose frequent deletions are not worth rewriting the
                whole file for.
        """
        try:
            with self.reading() as db:
                noted = db.scalar(select(ErasureRow.id).limit(1)) is not None
            self._wal_may_hold_erased |= noted
            if noted:
                self._scrub(asked_for)
            if self._wal_may_hold_erased:
                wait = READER_WAIT_SECONDS if noted else 0
                with explained(self.path), closing(connect(self.path, wait)) as connection:
                    self._wal_may_hold_erased = not upgrade.empty_wal(connection)
        except StorageError:
            logging.getLogger(__name__).exception("An erasure is put off")

    def version(self) -> int:
        """A number that differs after any commit, by this process or another. Cheap to poll."""
        with explained(self.path), self._watcher_lock:
            return int(self._watcher.execute("PRAGMA data_version").fetchone()[0])

    def close(self) -> None:
        self._engine.dispose()
        self._watcher.close()

    def _scrub(self, asked_for: bool) -> None:
        with self.writing() as db:
            requested = db.scalar(select(ErasureRow.id).filter_by(fingerprint=None).limit(1))
            erased = erasure.scrub(driver(db))
            if not (requested or (erased and asked_for)):
                return
            erasure.request(db)  # Until the file is rewritten, in case that is cut short.
        with explained(self.path), closing(connect(self.path, self._wait_seconds)) as connection:
            upgrade.vacuum(connection)
            connection.execute("DELETE FROM erasures WHERE id = 1 AND ref || text = ''")

    def _connect_journalled(self) -> sqlite3.Connection:
        connection = connect(self.path, self._wait_seconds)
        connection.execute("PRAGMA foreign_keys = ON")
        journal.install(connection)
        search_index.install(connection)
        erasure.install(connection)
        return connection


def connect(path: Path, wait_seconds: float = WAIT_SECONDS) -> sqlite3.Connection:
    """A plain connection, outside the undo journal."""
    connection = sqlite3.connect(
        path, timeout=wait_seconds, isolation_level=None, check_same_thread=False
    )
    try:
        connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON"
        )
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def driver(db: Session) -> sqlite3.Connection:
    """The connection under a session, in the same transaction."""
    connection = db.connection().connection.driver_connection
    assert isinstance(connection, sqlite3.Connection)
    return connection


@contextmanager
def _waiting(connection: sqlite3.Connection, seconds: float, usual: float) -> Iterator[None]:
    connection.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA busy_timeout = {usual * 1000:.0f}")
