"""One file that holds the database and the settings, and putting it back."""

import os
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from deskhand_tools.core import approval
from deskhand_tools.core.feature import declared
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import StorageError, ToolError
from deskhand_tools.features import FEATURES
from deskhand_tools.outbox import entries
from deskhand_tools.storage import scratch, upgrade
from deskhand_tools.storage.database import WAIT_SECONDS, Database, connect
from deskhand_tools.storage.failures import LOCKED, explained, is_emptied, require_content
from deskhand_tools.storage.tables.base import Base

DATABASE, SETTINGS = "deskhand.db", "settings.json"
MAX_BYTES = {DATABASE: 50_000_000_000, SETTINGS: 1_000_000}
SIDE_FILES = ("", "-wal", "-shm")
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError)


@dataclass(frozen=True)
class Restored:
    """The outcome: `kept` holds what was replaced, and `reset` names unusable settings."""

    kept: Path | None
    reset: list[str]


def create(database: Path, settings: Path, target: Path) -> None:
    """Write a backup, safely even while the app writes. It appears only once it is whole."""
    if target.exists():
        raise ToolError(f"{target} exists already. Choose another name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    require_content(database)
    home = database.parent
    with scratch.folder(home) as private, scratch.folder(home, target.parent) as beside:
        copy, archive = private / DATABASE, beside / "backup"
        with explained(database), closing(_connect(database)) as source:
            upgrade.copy(source, copy)
            _require_sound(copy)
            with closing(_connect(copy)) as connection:
                if upgrade.revision_of(connection) in upgrade.revisions():
                    upgrade.drop_erased(connection)
        archive.touch(mode=0o600)
        with archive.open("r+b") as file:
            with zipfile.ZipFile(
                file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
            ) as zipped:
                zipped.write(copy, DATABASE)
                if settings.exists():
                    zipped.write(settings, SETTINGS)
            file.flush()
            os.fsync(file.fileno())
        archive.replace(target)


def restore(
    source: Path,
    database: Path,
    settings: Path,
    now: datetime,
    mend_settings: Callable[[Path], list[str]],
    in_use: bool = False,
) -> Restored:
    """Replace all data with a backup's.

    Args:
        mend_settings: Makes a settings file readable, and names what it took out of it.
        in_use: The app is running, so the database's files must stay where they are.
    """
    database.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with scratch.folder(database.parent) as folder:
        new, new_settings = folder / DATABASE, folder / SETTINGS
        _unpack(source, folder)
        _prepare(source, new)
        reset = mend_settings(new_settings)
        kept = _replace(new, database, settings, now, in_use)
        if new_settings.exists():
            new_settings.replace(settings)
        elif kept and zipfile.is_zipfile(source):
            settings.unlink(missing_ok=True)
    return Restored(kept, reset)


def _unpack(source: Path, folder: Path) -> None:
    """Unpack a backup, or copy a bare database such as the one kept before an upgrade."""
    (folder / DATABASE).touch(mode=0o600)
    with source.open("rb") as file:
        if file.read(16) == b"SQLite format 3\0":
            for suffix in SIDE_FILES[:2]:
                with suppress(FileNotFoundError):
                    shutil.copyfile(f"{source}{suffix}", folder / f"{DATABASE}{suffix}")
            return
    try:
        with zipfile.ZipFile(source) as zipped:
            for name in {DATABASE} | ({SETTINGS} & set(zipped.namelist())):
                if zipped.getinfo(name).file_size > MAX_BYTES[name]:
                    raise ToolError(f"{name} in {source} is over {MAX_BYTES[name]:,} bytes.")
                Path(zipped.extract(name, folder)).chmod(0o600)
    except BAD_ARCHIVE:
        raise _unusable(source) from None


def _prepare(source: Path, new: Path) -> None:
    try:
        _require_sound(new)
        with closing(_connect(new)) as connection:
            revision = upgrade.revision_of(connection)
        if revision is None:
            raise _unusable(source)
        if revision not in upgrade.revisions():
            raise ToolError(f"{source} is from a newer Deskhand. Update the app first.")
        upgrade.upgrade(new, _connect, keep_copy=False)
        with closing(_connect(new)) as connection:
            for table in Base.metadata.tables.values():
                columns = ", ".join(f'{table.name}."{column.name}"' for column in table.columns)
                connection.execute(f"SELECT {columns} FROM {table.name} LIMIT 0")
        _disarm(new)
    except sqlite3.Error:
        raise _unusable(source) from None


def _disarm(new: Path) -> None:
    """Stop what was waiting at the time of the backup, as it may have been carried out since."""
    with closing(Database(new)) as staged, Workspace(staged, FEATURES).writing() as ctx:
        approval.lapse_waiting(ctx)
        entries.distrust_waiting(ctx)
        for provider in declared(FEATURES, "account_providers"):
            provider.after_restore(ctx)


def _replace(new: Path, database: Path, settings: Path, now: datetime, in_use: bool) -> Path | None:
    if not database.exists():
        upgrade.install(new, database)
        return None
    kept = _free_name(database.parent, f"before-restore-{now:%Y%m%d-%H%M%S}")
    if _is_sound(database):
        kept = kept.with_suffix(".zip")
        create(database, settings, kept)
        _overwrite(new, database)
        return kept
    if in_use:
        raise ToolError("The database is damaged, and Deskhand has it open. Quit Deskhand first.")
    kept.mkdir(mode=0o700)
    if settings.exists():
        shutil.copy(settings, kept)
    for suffix in SIDE_FILES:
        with suppress(FileNotFoundError):
            Path(f"{database}{suffix}").replace(kept / f"{database.name}{suffix}")
    new.replace(database)
    return kept


def _overwrite(new: Path, database: Path) -> None:
    """Copy over the live database in one transaction, which a running app sees as any other."""

    def give_up_if_locked(status: int, remaining: int, total: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise StorageError(LOCKED.format(database))

    with explained(database), closing(_connect(new)) as source, closing(_connect(database)) as live:
        # Ids go on counting, so that a ref or a dialog on the screen cannot name a different row.
        if upgrade.revision_of(live):
            for name, last in live.execute("SELECT name, seq FROM sqlite_sequence").fetchall():
                known = "DELETE FROM sqlite_sequence WHERE name = ? RETURNING seq"
                highest = max([(last,), *source.execute(known, (name,)).fetchall()])
                source.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, *highest))
        source.backup(live, progress=give_up_if_locked)
        upgrade.empty_wal(live)


def _is_sound(database: Path) -> bool:
    if is_emptied(database):
        return False
    with explained(database):
        try:
            _require_sound(database)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in DAMAGE:
                raise
            return False
        with closing(_connect(database)) as connection:
            return upgrade.revision_of(connection) is not None


def _require_sound(database: Path) -> None:
    with closing(_connect(database)) as connection:
        if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
            error = sqlite3.DatabaseError("The integrity check failed")
            error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise error


def _free_name(folder: Path, stem: str) -> Path:
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(folder / name for name in names if not any(folder.glob(f"{name}*")))


def _connect(path: Path) -> sqlite3.Connection:
    return connect(path, WAIT_SECONDS)


def _unusable(source: Path) -> ToolError:
    return ToolError(f"{source} is damaged or is not a Deskhand backup. Nothing was changed.")
