"""Bringing a database to the current schema, after a backup."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import NullPool, create_engine

from deskhand_tools.errors import StorageError

MIGRATIONS = Path(__file__).parent / "migrations"
WAL_ATTEMPTS = 50


def revisions() -> list[str]:
    """Read from the file names, because importing Alembic would slow every start."""
    return sorted(path.name[:4] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def upgrade(path: Path, connect: Callable[[], sqlite3.Connection]) -> None:
    with closing(connect()) as connection:
        current = revision_of(connection)
        if current == revisions()[-1]:
            return
        if current and current not in revisions():
            raise StorageError(f"The database {path} is from a newer Deskhand. Update the app.")
        if current:
            copy(connection, path.with_name(f"{path.stem}.before-upgrade-{current}{path.suffix}"))
        _use_wal(connection)
    migrate(connect)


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
        # One transaction: a second process waits here, then finds nothing left to do.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        command.upgrade(config, revision)
        connection.commit()


def _use_wal(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for this lock by itself, and two first launches can meet here."""
    for attempts_left in reversed(range(WAL_ATTEMPTS)):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not attempts_left:
                raise
            time.sleep(0.02)
