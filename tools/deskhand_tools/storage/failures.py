"""Turning SQLite's failures into one line that names the cause."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from deskhand_tools.errors import StorageError

LOCKED = "The database {} is locked by another program. Nothing was changed; try again shortly."
DAMAGED = "The database {} is damaged, and was left as it is. Use 'deskhand restore' with a backup."
CAUSES = {
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_LOCKED: LOCKED,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_FULL: "The disk that holds {} is full. Nothing was changed; free some space.",
    sqlite3.SQLITE_IOERR: "The disk that holds {} is full or failing. Nothing was changed.",
    sqlite3.SQLITE_READONLY: "The database {} cannot be written to. Check its permissions.",
    sqlite3.SQLITE_CANTOPEN: "The database {} cannot be opened. Check its folder's permissions.",
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        primary_code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        if primary_code not in CAUSES:
            raise
        raise StorageError(CAUSES[primary_code].format(path)) from error
