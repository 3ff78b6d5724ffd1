"""The checks that need no display, each on real files."""

import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import keyring
import pytest

from deskhand.doctor.finding import Installation, State
from deskhand.doctor.model import check_cpu, check_model
from deskhand.doctor.passwords import check_keyring
from deskhand.doctor.sound import check_sound
from deskhand.doctor.storage import check_database
from deskhand.paths import Paths
from tests.support import homes
from tests.support.tiny_model import write_tiny_model

posix = pytest.mark.skipif(sys.platform == "win32", reason="uses modes and shell scripts")


@pytest.fixture
def installation():
    return Installation(Paths.from_environment())


@pytest.fixture
def database(installation):
    homes.prepare(installation.paths)
    installation.paths.database.chmod(0o600)
    return installation.paths.database


@pytest.fixture
def model(tmp_path):
    return write_tiny_model(tmp_path / "tiny.gguf")


def stamp(database, revision):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = ?", (revision,))


def test_an_old_database_is_neither_upgraded_nor_given_side_files(installation, database):
    stamp(database, "0005")
    before = database.read_bytes()
    finding = check_database(installation)
    assert finding.state == State.OK
    assert "up to date" in finding.detail
    assert list(database.parent.iterdir()) == [database]
    assert database.read_bytes() == before


def test_a_newer_database_asks_for_an_update(installation, database):
    stamp(database, "9999")
    finding = check_database(installation)
    assert (finding.state, finding.remedy) == (State.FAULT, "Update Deskhand.")


def test_a_database_in_use_is_read_with_its_latest_changes(installation, workspace):
    with workspace.writing():
        finding = check_database(installation)
    assert finding.state == State.OK
    assert "up to date" not in finding.detail


def test_damage_deep_in_the_database_is_found(installation, database):
    with closing(sqlite3.connect(database)) as connection:
        size = connection.execute("PRAGMA page_size").fetchone()[0]
        last = "SELECT max(rootpage) FROM sqlite_master"
        page = connection.execute(last).fetchone()[0]
    with database.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    finding = check_database(installation)
    assert finding.state == State.FAULT
    assert "restore" in finding.remedy


@posix
def test_a_database_that_others_can_read_is_a_warning(installation, database):
    database.chmod(0o644)
    database.parent.chmod(0o755)
    assert "chmod 600" in check_database(installation).remedy


def test_a_file_in_place_of_the_data_folder_is_a_fault(installation):
    installation.paths.home.touch()
    assert check_database(installation).state == State.FAULT


def test_a_whole_model_loads_and_one_cut_short_does_not(installation, model):
    chosen = Installation(installation.paths, str(model))
    assert check_model(chosen).state == State.OK
    model.write_bytes(model.read_bytes()[:-5000])
    finding = check_model(chosen)
    assert finding.state == State.FAULT
    assert "damaged" in finding.detail


def test_a_model_that_crashed_is_reported_and_not_forgiven(installation, model):
    code = """if True:
        import faulthandler, sys
        from pathlib import Path
        from deskhand_models.crashes import CrashGuard
        with CrashGuard(Path(sys.argv[1]), Path(sys.argv[2])).watching():
            faulthandler._sigsegv()
    """
    subprocess.run([sys.executable, "-c", code, installation.paths.snapshots, model], check=False)
    for _ in range(2):
        finding = check_model(Installation(installation.paths, str(model)))
        assert finding.state == State.FAULT
        assert "deskhand model use" in finding.remedy


def test_with_a_server_no_local_model_is_demanded(installation, services):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
        named = check_model(Installation(installation.paths, server=address))
        services.settings.update(server=f"http://{address}/v1")
        assert check_model(installation) == named
        server.setblocking(False)
        with pytest.raises(BlockingIOError):  # Nobody has called.
            server.accept()
    assert (named.state, named.remedy) == (State.OK, "")
    assert address in named.detail


def test_a_server_address_with_a_password_is_refused_and_not_quoted(installation):
    finding = check_model(Installation(installation.paths, server="http://me:hunter2@localhost/v1"))
    assert finding.state == State.FAULT
    assert "hunter2" not in finding.detail


def test_a_build_without_avx2_is_a_warning_on_x86_alone(installation, monkeypatch):
    from deskhand_models.local import backends

    monkeypatch.setattr(backends, "cpu_features", lambda: ("SSE3",))
    monkeypatch.setattr(backends, "gpus", tuple)
    for machine, state in (("x86_64", State.WARNING), ("arm64", State.OK)):
        monkeypatch.setattr("platform.machine", lambda machine=machine: machine)
        assert check_cpu(installation).state == state


@pytest.mark.parametrize(("rank", "state"), [(5, "ok"), (0.5, "warning"), (-1, "warning")])
def test_a_keyring_is_judged_without_being_opened(installation, monkeypatch, rank, state):
    with_no_methods = SimpleNamespace(priority=rank, name="Vault")
    monkeypatch.setattr(keyring, "get_keyring", lambda: with_no_methods)
    assert check_keyring(installation).state == state


@posix
def test_players_are_tried_in_turn_on_silence(installation, tmp_path, monkeypatch):
    def install(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    install("pw-play", "exit 1")
    assert check_sound(installation).state == State.WARNING
    install("aplay", f'/bin/cp "$1" "{tmp_path}/played.wav"')
    assert check_sound(installation).detail == "Alarms play through aplay."
    assert set((tmp_path / "played.wav").read_bytes()[44:]) == {0}
