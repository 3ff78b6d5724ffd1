"""The whole command, and the wall between it and its checks."""

import json
import sys

import pytest

from deskhand.cli.main import run
from deskhand.doctor import checks
from deskhand.doctor.checks import CHECKS, Check, isolated
from deskhand.doctor.finding import State
from deskhand.paths import Paths
from tests.support.crashing import KILL, status_after

CRASH = "from tests.support.crashing import crash; crash"
no_display = pytest.mark.skipif(sys.platform != "linux", reason="needs a machine with no display")


@pytest.fixture(autouse=True)
def bare_machine(monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))


@no_display
def test_a_new_installation_has_no_fault_and_stays_untouched(capsys, tmp_path):
    assert run(["doctor", "--json"]) == 0
    printed = capsys.readouterr()
    report = json.loads(printed.out)
    found = {check["name"]: check for check in report["checks"]}
    assert (report["ok"], printed.err, list(found)) == (True, "", list(CHECKS))
    assert "deskhand model get botpsy-q8" in found["model"]["remedy"]
    assert "llama-cpp-python" in found["cpu"]["detail"]
    assert found["tray"]["state"] == found["shortcut"]["state"] == "skipped"
    assert found["keyring"]["state"] == found["sound"]["state"] == "warning"
    assert all(check["remedy"] for check in found.values() if check["state"] != "ok")
    assert list(tmp_path.iterdir()) == []


@no_display
def test_damage_is_reported_in_full_with_one_line_of_error(capsys):
    paths = Paths.from_environment()
    paths.home.mkdir()
    damage = {paths.database: b"no database" * 50, paths.settings: b'{"theme": '}
    for path, content in damage.items():
        path.write_bytes(content)
    assert run(["--model", "gone.gguf", "doctor"]) == 1
    printed = capsys.readouterr()
    states = dict(line.split()[:2] for line in printed.out.splitlines()[2:] if line[0] != " ")
    assert list(states) == [check.title for check in CHECKS.values()]
    faults = [title for title, state in states.items() if state == "fault"]
    assert faults == ["Model", "Database", "Settings"]
    assert "deskhand restore" in printed.out
    assert printed.err.count("\n") == 1
    assert "is damaged" in printed.err
    assert {path: path.read_bytes() for path in paths.home.iterdir()} == damage


@pytest.mark.parametrize(
    ("code", "seconds", "detail"),
    [
        (f"{CRASH}({KILL})", 60, f"crashed (status {status_after(KILL)})"),
        (f"{CRASH}(11)", 60, "crashed (Segmentation fault)"),
        ("import time; time.sleep(60)", 0.2, "No answer"),
    ],
)
def test_a_check_that_dies_or_hangs_is_a_finding(code, seconds, detail, monkeypatch, request):
    monkeypatch.chdir(request.config.rootpath)
    finding = isolated(Check("Test", "", "Mend it.", seconds), [sys.executable, "-c", code])
    assert (finding.state, finding.remedy) == (State.FAULT, "Mend it.")
    assert detail in finding.detail


@no_display
def test_a_display_that_qt_cannot_open_is_a_fault(monkeypatch):
    monkeypatch.setenv("DISPLAY", "unused")
    monkeypatch.setenv("QT_QPA_PLATFORM", "no-such-plugin")
    finding = isolated(CHECKS["tray"], checks.command("tray", ""))
    assert finding.state == State.FAULT
    assert "libxcb-cursor0" in finding.remedy


def test_a_bundle_calls_its_own_executable(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert checks.command("cpu", "m") == [sys.executable, "--model=m", "doctor", "--probe", "cpu"]
