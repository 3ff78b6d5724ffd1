"""The health of the database and the settings. Neither is made, upgraded or written to."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from deskhand.doctor.finding import Finding, Installation, State
from deskhand.settings import SettingsFile
from deskhand_models.catalog import format_size
from deskhand_tools.errors import StorageError

LITTLE_SPACE = 100_000_000
RESTORE = "Run 'deskhand restore FILE' with a backup. With none, move the file away to start anew."
PERMISSIONS = "Give your user access to it, or point DESKHAND_HOME at another folder."


def check_settings(installation: Installation) -> Finding:
    path = installation.paths.settings
    try:
        SettingsFile(path).load()
    except StorageError as error:
        return Finding(State.FAULT, str(error), "Deleting the file brings back the defaults.")
    return Finding(State.OK, f"{path} is valid." if path.is_file() else "The defaults are in use.")


def check_database(installation: Installation) -> Finding:
    path = installation.paths.database
    folder = next(parent for parent in path.parents if os.path.lexists(parent))
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        return Finding(
            State.FAULT, f"{folder} is not a folder that can be written to.", PERMISSIONS
        )
    if not path.exists():
        finding = Finding(State.OK, f"There is none yet. The first use makes {path}.")
    elif not path.is_file() or not os.access(path, os.R_OK | os.W_OK):
        finding = Finding(State.FAULT, f"{path} cannot be read and written.", PERMISSIONS)
    else:
        finding = _contents(path)
    return (_surroundings(path, folder) or finding) if finding.state == State.OK else finding


def _contents(path: Path) -> Finding:
    changed = path.stat().st_mtime_ns
    finding = _read(path)
    # Without a lock, a write that came in between can look like damage.
    return finding if path.stat().st_mtime_ns == changed else _read(path)


def _read(path: Path) -> Finding:
    from deskhand_tools.storage.failures import is_emptied
    from deskhand_tools.storage.upgrade import revision_of, revisions

    # Even a read-only connection leaves side files behind, unless it takes the file as fixed.
    in_use = path.with_name(f"{path.name}-wal").exists()
    address = f"{path.as_uri()}?{'mode=ro' if in_use else 'immutable=1'}"
    damaged = Finding(State.FAULT, f"{path} is damaged.", RESTORE)
    if is_emptied(path):
        return damaged
    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            if connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                return damaged
            revision = revision_of(connection)
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return Finding(State.WARNING, f"{path} is locked.", "Close the program that holds it.")
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            return Finding(State.FAULT, f"{path} cannot be opened.", PERMISSIONS)
        return damaged
    if revision is None:
        return damaged
    if revision not in revisions():
        return Finding(State.FAULT, f"{path} is from a newer Deskhand.", "Update Deskhand.")
    upgrade = "" if revision == revisions()[-1] else " The next use brings it up to date."
    return Finding(State.OK, f"{path} is intact ({format_size(path.stat().st_size)}).{upgrade}")


def _surroundings(path: Path, folder: Path) -> Finding | None:
    if (free := shutil.disk_usage(folder).free) < LITTLE_SPACE:
        detail = f"The disk that holds {path} has only {free // 1_000_000} MB free."
        return Finding(State.WARNING, detail, "Free some space.")
    if sys.platform != "win32" and path.exists() and _others_can_read(path):
        return Finding(State.WARNING, f"Other users can read {path}.", "Run 'chmod 600' on it.")
    return None


def _others_can_read(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o044 and path.parent.stat().st_mode & 0o011)
