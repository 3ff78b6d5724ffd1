"""Making a database, and bringing one to the current schema after a backup."""

import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from pathlib import Path

from sqlalchemy import NullPool, create_engine

from deskhand_tools.errors import StorageError
from deskhand_tools.storage import erasure, scratch
from deskhand_tools.storage.failures import DAMAGED, RESTORE

MIGRATIONS = Path(__file__).parent / "migrations"
NOTES_ERASURES = "0008"

Connect = Callable[[Path], sqlite3.Connection]


def revisions() -> list[str]:
    """Read from the file names, because importing Alembic would slow every start."""
    return sorted(path.name[:4] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def create(path: Path, connect: Connect) -> None:
    """Make a new database. It appears whole, so an empty file can only be a damaged one."""
    with _alone(path), scratch.folder(path.parent) as folder:
        if path.exists():
            return
        new = folder / path.name
        new.touch(mode=0o600)  # SQLite gives its side files the same mode.
        migrate(lambda: connect(new))
        with closing(connect(new)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
        install(new, path)


def install(new: Path, path: Path) -> None:
    """Move a closed database to where there is none. A log left there would damage it."""
    for suffix in ("-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    new.replace(path)


def upgrade(path: Path, connect: Connect, keep_copy: bool = True) -> None:
    with closing(connect(path)) as connection:
        if revision_of(connection) == revisions()[-1]:
            return
        with _alone(path):
            current = revision_of(connection)
            if current == revisions()[-1]:
                return
            if current is None:
                raise StorageError(DAMAGED.format(path), command_hint=RESTORE)
            if current not in revisions():
                raise StorageError(f"The database {path} is from a newer Deskhand. Update the app.")
            if keep_copy:
                _keep_copy(connection, path, current, connect)
            drop_erased(connection)
            connection.execute("PRAGMA journal_mode = WAL")
            migrate(lambda: connect(path))
            empty_wal(connection)


def drop_erased(connection: sqlite3.Connection) -> None:
    """Rewrite a database of any revision without the traces of what was erased from it."""
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        if (revision_of(connection) or "") < NOTES_ERASURES:
            erasure.scrub_unnoted(connection)
        else:
            erasure.scrub(connection)
    vacuum(connection)


def vacuum(connection: sqlite3.Connection) -> None:
    """Rebuild the file. Moving rows between pages leaves copies that no deletion overwrites."""
    connection.execute("PRAGMA temp_store = FILE")  # The database may not fit in memory.
    connection.execute("VACUUM")


def empty_wal(connection: sqlite3.Connection) -> bool:
    """Cut the write-ahead log to nothing. False if a reader or writer still needs it."""
    is_busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_busy


def revision_of(connection: sqlite3.Connection) -> str | None:
    if not connection.execute(
        "SELECT 1 FROM sqlite_master WHERE name='alembic_version'"
    ).fetchall():
        return None
    row = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    return str(row[0]) if row else None


def copy(source: sqlite3.Connection, target: Path) -> None:
    """A consistent copy, even while another process writes."""
    target.touch(mode=0o600)
    with closing(sqlite3.connect(target)) as destination:
        source.backup(destination)


def migrate(connect: Callable[[], sqlite3.Connection], revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with create_engine("sqlite://", creator=connect, poolclass=NullPool).connect() as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        command.upgrade(config, revision)
        connection.commit()


def _keep_copy(source: sqlite3.Connection, path: Path, revision: str, connect: Connect) -> None:
    with scratch.folder(path.parent) as folder:
        copy(source, folder / path.name)
        with closing(connect(folder / path.name)) as connection:
            drop_erased(connection)
        name = f"{path.stem}.before-upgrade-{revision}{path.suffix}"
        install(folder / path.name, path.with_name(name))


def _alone(path: Path) -> AbstractContextManager[object]:
    """The lock for creating or upgrading. A second launch waits, then finds nothing to do."""
    from filelock import FileLock

    return FileLock(path.with_name("upgrade.lock"), mode=0o600)
