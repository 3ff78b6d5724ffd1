import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from types import SimpleNamespace

import pytest

from deskhand.bootstrap import Services
from deskhand.cli.main import run
from deskhand.doctor.storage import check_database
from deskhand.settings import SettingsFile
from deskhand_tools.contacts import store
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import StorageError, ToolError
from deskhand_tools.network.simulated import SimulatedNetwork
from deskhand_tools.storage import scratch
from deskhand_tools.transfer import backup
from tests.support.homes import prepare

# The process ends, with no cleaning up, as the first finished file is put in its place.
DIES = """
import os, pathlib, sys
from deskhand.cli.main import run
pathlib.Path.replace = lambda *paths: os._exit(9)
run(sys.argv[1:])
"""


@pytest.fixture(autouse=True)
def migrated(services):
    prepare(services.paths)


def mend(path):
    return SettingsFile(path).mend()


def names(workspace):
    with workspace.reading() as ctx:
        return [contact.name for contact in store.list_all(ctx)]


@pytest.fixture
def saved(services, call, tmp_path):
    """A backup with Ada and the dark theme, after which Bo and the light theme came."""
    call("add_contact", name="Ada", phone="111")
    services.settings.update(theme="dark")
    backup.create(services.paths.database, services.paths.settings, tmp_path / "saved.zip")
    call("add_contact", name="Bo", phone="222")
    services.settings.update(theme="light")
    return tmp_path / "saved.zip"


@pytest.fixture
def restore(services):
    def run(source, in_use=False):
        paths, now = services.paths, services.clock.now()
        return backup.restore(source, paths.database, paths.settings, now, mend, in_use).kept

    return run


def test_running_app_sees_the_restore_which_can_itself_be_reversed(saved, restore, services, call):
    version = services.workspace.database.version()
    kept = restore(saved, in_use=True)
    assert (names(services.workspace), services.settings.load().theme) == (["Ada"], "dark")
    assert services.workspace.database.version() != version
    assert call("add_contact", name="Cy", phone="333").card.items[0].ref == "c3"
    restore(kept)
    assert (names(services.workspace), services.settings.load().theme) == (["Ada", "Bo"], "light")


@pytest.mark.parametrize("start", [0, 4096])
def test_damaged_database_is_replaced_and_kept(saved, restore, services, start):
    services.close()
    database = services.paths.database
    damaged = database.read_bytes()[:start].ljust(database.stat().st_size, b"x")
    database.write_bytes(damaged)
    with pytest.raises(ToolError, match="Quit Deskhand"):
        restore(saved, in_use=True)
    assert (restore(saved) / database.name).read_bytes() == damaged
    with closing(Services(services.paths)) as reopened:
        assert names(reopened.workspace) == ["Ada"]


def test_restore_on_a_new_computer(saved, tmp_path, clock):
    database = tmp_path / "new/deskhand.db"
    assert backup.restore(saved, database, tmp_path / "new/s.json", clock.now(), mend).kept is None
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("SELECT count(*) FROM contacts").fetchone() == (1,)
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def altered(saved, sql="", settings="{}"):
    with zipfile.ZipFile(saved) as zipped:
        database = zipped.extract("deskhand.db", saved.parent)
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(sql)
    with zipfile.ZipFile(saved, "w") as zipped:
        zipped.write(database, "deskhand.db")
        zipped.writestr("settings.json", settings)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-200]), "damaged"),
        (lambda path: path.write_bytes(b""), "not a Deskhand backup"),
        (lambda path: altered(path, "DROP TABLE alarms"), "damaged"),
        (lambda path: altered(path, "UPDATE alembic_version SET version_num = '9999'"), "newer"),
    ],
)
def test_bad_backup_changes_nothing(saved, restore, services, spoil, cause):
    spoil(saved)
    with pytest.raises(ToolError, match=cause):
        restore(saved)
    assert (names(services.workspace), services.settings.load().theme) == (["Ada", "Bo"], "light")


def test_locked_database_is_left_alone(saved, restore, workspace, monkeypatch):
    monkeypatch.setattr(backup, "WAIT_SECONDS", 0)
    with workspace.writing(), pytest.raises(StorageError, match="locked"):
        restore(saved)
    assert names(workspace) == ["Ada", "Bo"]


def test_approval_cannot_be_used_again_after_a_restore(services, restore, call, toolbox, tmp_path):
    SimulatedNetwork().install(services.workspace)
    pending = call("set_wifi", on=False)
    backup.create(services.paths.database, services.paths.settings, tmp_path / "waiting.zip")
    toolbox.approve(pending.id, Origin("window"))
    restore(tmp_path / "waiting.zip")
    assert toolbox.pending() == []


def test_backup_never_overwrites(saved, services):
    with pytest.raises(ToolError, match="exists already"):
        backup.create(services.paths.database, services.paths.settings, saved)


@pytest.mark.parametrize(
    ("settings", "reset", "theme"),
    [
        ('{"theme": "dark", "sync_minutes": "often"}', ["sync_minutes"], "dark"),
        ('{"theme": "dark", "preferences": {"work_end": 99999}}', ["preferences.work_end"], "dark"),
        ('{"theme": "dark", "preferences": {"week_start": 9}}', ["preferences"], "dark"),
        ('{"theme": "dark",', ["all"], "system"),
    ],
)
def test_bad_setting_costs_only_itself(saved, services, settings, reset, theme):
    altered(saved, settings=settings)
    paths, now = services.paths, services.clock.now()
    assert backup.restore(saved, paths.database, paths.settings, now, mend).reset == reset
    assert (names(services.workspace), services.settings.load().theme) == (["Ada"], theme)


@pytest.mark.parametrize("size", [0, 1, 100])
def test_emptied_database_is_damage_until_it_is_restored(saved, restore, services, capsys, size):
    services.close()
    os.truncate(services.paths.database, size)
    for command in (["call", "list_events"], ["backup", str(saved.with_name("b.zip"))]):
        assert run(command) == 1
        assert "is damaged" in capsys.readouterr().err
    assert "is damaged" in check_database(SimpleNamespace(paths=services.paths)).detail
    assert services.paths.database.stat().st_size == size
    restore(saved)
    with closing(Services(services.paths)) as reopened:
        assert names(reopened.workspace) == ["Ada"]


@pytest.mark.parametrize("command", ["backup out/b.zip", "restore saved.zip", "export out"])
def test_what_a_killed_command_leaves_is_swept(saved, services, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    assert subprocess.run([sys.executable, "-c", DIES, *command.split()]).returncode == 9
    assert [path for path in tmp_path.rglob(".deskhand-*/*") if path.stat().st_size]
    assert run(["call", "list_alarms"]) == 0
    assert list(tmp_path.rglob(".deskhand-*")) == []
    assert run(command.split()) == 0


def test_folder_in_use_is_not_swept(tmp_path):
    with scratch.folder(tmp_path) as folder:
        scratch.sweep(tmp_path)
        assert folder.exists()
    assert list(tmp_path.glob(".deskhand-*")) == []
