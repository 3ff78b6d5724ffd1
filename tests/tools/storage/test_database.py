import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from deskhand_tools.calendar.queries import agenda
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import StorageError
from deskhand_tools.storage import upgrade
from deskhand_tools.storage.database import Database
from deskhand_tools.storage.tables.base import Base

WRITER = """
import sys
from itertools import count
from deskhand.bootstrap import Services
from deskhand_tools.core.activity import Origin

toolbox = Services().toolbox
for number in count(int(sys.argv[1])):
    toolbox.call("create_event", {"title": f"n{number}", "when": "2031-05-20"}, Origin("test"))
    print(number, flush=True)
"""


def test_migrations_build_the_declared_tables(workspace):
    def is_ours(name, kind, parents):
        return kind != "table" or name in Base.metadata.tables

    with workspace.reading() as ctx:
        context = MigrationContext.configure(ctx.db.connection(), opts={"include_name": is_ours})
        assert compare_metadata(context, Base.metadata) == []


def test_an_older_database_is_backed_up_then_upgraded(tmp_path):
    path = tmp_path / "old.db"
    upgrade.migrate(lambda: sqlite3.connect(path, isolation_level=None), "0001")
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("INSERT INTO conversations VALUES (1, 'kept', '2030-01-01 00:00:00', '{}')")

    with closing(Database(path)) as database, database.reading() as db:
        assert db.scalar(text("SELECT title FROM conversations")) == "kept"
        assert db.scalar(text("SELECT version_num FROM alembic_version")) == upgrade.revisions()[-1]
    with closing(sqlite3.connect(tmp_path / "old.before-upgrade-0001.db")) as backup:
        assert upgrade.revision_of(backup) == "0001"


def test_a_database_from_a_newer_version_is_refused(workspace):
    with workspace.writing() as ctx:
        ctx.db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StorageError, match="newer Deskhand"):
        Database(workspace.database.path)


def test_a_damaged_database_is_named_and_left_alone(tmp_path):
    path = tmp_path / "bad.db"
    path.write_bytes(b"not a database, but somebody's data" * 200)
    with pytest.raises(StorageError, match="is damaged"):
        Database(path)
    assert path.read_bytes() == b"not a database, but somebody's data" * 200


def test_a_locked_database_is_named_and_still_readable(workspace):
    with closing(Database(workspace.database.path, wait_seconds=0)) as other, workspace.writing():
        with pytest.raises(StorageError, match="is locked"), other.writing():
            pass
        with other.reading() as db:
            assert db.scalar(text("SELECT count(*) FROM changes")) == 0


def test_a_full_disk_is_named_and_changes_nothing(toolbox, workspace):
    def fill(ctx):
        ctx.db.execute(text("PRAGMA max_page_count = 1"))
        toolbox.tool("create_event")(ctx, title="Big", when="noon", notes="x" * 90_000)

    with pytest.raises(StorageError, match="is full"):
        toolbox.perform("fill", fill, Origin("test"))
    with workspace.reading() as ctx:
        assert ctx.db.scalar(text("SELECT count(*) FROM events")) == 0


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_files_are_for_the_owner_alone(call, services):
    call("set_timer", length="5 min")
    services.settings.update(theme="dark")
    home = services.paths.home
    assert {path.stat().st_mode & 0o077 for path in (home, *home.iterdir())} == {0}


def test_another_connections_commit_is_noticed(workspace, call):
    before = workspace.database.version()
    call("list_alarms")
    assert workspace.database.version() == before
    call("set_timer", length="5 min")
    assert workspace.database.version() != before


def test_killing_a_writer_loses_nothing_acknowledged(services):
    acknowledged = set()
    for start, lines in ((0, 1), (1000, 7), (2000, 19)):
        command = [sys.executable, "-c", WRITER, str(start)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
            seen = [writer.stdout.readline() for _ in range(lines)]
            writer.kill()
            acknowledged |= {f"n{int(line)}" for line in seen + writer.stdout.readlines()}

    with services.workspace.reading() as ctx:
        day = datetime(2031, 5, 19, tzinfo=UTC), datetime(2031, 5, 22, tzinfo=UTC)
        titles = {event.title for event in agenda.between(ctx, *day)}
        assert acknowledged <= titles
        assert ctx.db.scalar(text("SELECT count(*) FROM changes")) == len(titles)
        assert ctx.db.scalar(text("PRAGMA integrity_check")) == "ok"
