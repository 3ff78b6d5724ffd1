"""Turning SQLite's failures into one line that names the cause."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from deskhand_tools.errors import LockedError, StorageError

LOCKED = "The database {} is locked by another program. Nothing was changed; try again shortly."
DAMAGED = "The database {} is damaged, and was left as it is. Restore a backup."
RESTORE = "Use 'deskhand restore'."
SMALLEST_PAGE = 512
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
        kind = LockedError if CAUSES[primary_code] == LOCKED else StorageError
        hint = RESTORE if CAUSES[primary_code] == DAMAGED else ""
        raise kind(CAUSES[primary_code].format(path), command_hint=hint) from error


def is_emptied(path: Path) -> bool:
    """Whether the file is too short to be a database. SQLite would take it for a new one."""
    try:
        return path.is_file() and path.stat().st_size < SMALLEST_PAGE
    except OSError:
        return False


def require_content(path: Path) -> None:
    if is_emptied(path):
        raise StorageError(DAMAGED.format(path), command_hint=RESTORE)
