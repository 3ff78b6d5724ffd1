"""What each system is given, and what the timer's command does. Their programs are stand-ins."""

import os
import plistlib
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from unittest.mock import DEFAULT, Mock
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import psutil
import pytest

from deskhand.desktop import app_nap
from deskhand.desktop.timers import firing, launchd, state, systemd, task_scheduler
from deskhand.desktop.timers.scheduler import Job, SchedulerError, Waking
from deskhand_tools.alarms import presence
from deskhand_tools.core.clock import Clock
from tests.support.notification_server import NotificationServer

START = datetime(2036, 10, 20, 6, 59, 50, tzinfo=ZoneInfo("Europe/Berlin"))
ODD = 'O\'Neil & "Søn" 100%h $HOME <a>;\\'
linux = pytest.mark.skipif(sys.platform != "linux", reason="systemd")


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Puts programs that note their arguments before the system's, and gives the notes."""
    folder, log = tmp_path / "bin", tmp_path / "calls"
    folder.mkdir()
    for name in ("systemctl", "launchctl"):
        (folder / name).write_text(f'#!/bin/sh\necho "$*" >> "{log}"\n')
        (folder / name).chmod(0o700)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    return lambda: log.read_text().splitlines()


def verify(folder):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd")
    command = ["systemd-analyze", "--user", "verify", *folder.glob("deskhand-*")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, len(command)) == (0, 5), done.stderr
    assert "deskhand-" not in done.stderr  # It only warns of a line that it ignores.


@linux
@pytest.mark.parametrize("folder", ["plain", "Søn 100%h $HOME", ODD])
def test_the_units_pass_systemd_s_own_check_and_are_removed_whole(calls, tmp_path, folder):
    program = tmp_path / folder / "deskhand"
    program.parent.mkdir()
    program.touch(0o700)
    system = systemd.Systemd()
    job = Job("deskhand-alarm-1", (str(program), f"/{ODD}\n\udcff"), START)
    assert system.set(job) is Waking.NO
    verify(system.folder)
    text = (system.folder / "timers.target.wants/deskhand-alarm-1.timer").read_text()
    assert "OnCalendar=2036-10-20 04:59:50 UTC\n" in text
    assert f"ConditionFileIsExecutable={str(program).replace('%', '%%')}\n" in text
    assert calls()[-1] == "--user restart deskhand-alarm-1.timer"

    system.remove(*system.names())
    assert list(system.folder.rglob("deskhand-*")) == []
    assert not any(".service" in line for line in calls())  # The app runs on.


@linux
def test_a_timer_that_may_not_wake_is_set_without(calls, tmp_path, monkeypatch):
    system, job = systemd.Systemd(), Job("deskhand-alarm-1", (sys.executable,), START)
    monkeypatch.setattr(system, "_may_wake", lambda: True)
    assert system.set(job) is Waking.YES
    verify(system.folder)
    refusal = f"#!/bin/sh\n! grep -q WakeSystem=true '{system.file(job.name)}'\n"
    (tmp_path / "bin/systemctl").write_text(refusal)
    assert system.set(job) is Waking.NO


@linux
def test_without_systemd_nothing_is_written(calls, monkeypatch):
    monkeypatch.setenv("PATH", "")
    system = systemd.Systemd()
    with pytest.raises(SchedulerError, match="no systemd"):
        system.set(Job("deskhand-alarm-1", (sys.executable,), START))
    assert not system.folder.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
def test_a_launch_agent_is_loaded_anew_and_leaves_the_app_running(calls):
    system, job = launchd.Launchd(), Job("deskhand-alarm-1", (f"/{ODD}", "fire"), START)
    assert system.set(job) is Waking.NO
    agent = plistlib.loads(system.file(job.name).read_bytes())
    assert agent["ProgramArguments"] == [f"/{ODD}", "fire"]
    assert agent["StartCalendarInterval"][0] == {"Month": 10, "Day": 20, "Hour": 6, "Minute": 59}
    assert agent["AbandonProcessGroup"] is agent["RunAtLoad"] is True
    system.remove(job.name)
    assert [line.split()[0] for line in calls()] == ["bootout", "bootstrap", "bootout"]
    assert system.names() == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
def test_an_app_that_macos_runs_from_a_passing_path_promises_no_alarm(calls, monkeypatch):
    program = "/private/var/folders/x/T/AppTranslocation/1A/d/Deskhand.app/Contents/MacOS/deskhand"
    monkeypatch.setattr(sys, "executable", program)
    system = launchd.Launchd()
    for attempt in (system.check, lambda: system.set(Job("deskhand-alarm-1", (program,), START))):
        with pytest.raises(SchedulerError, match="to Applications"):
            attempt()
    assert system.names() == []


def test_the_state_is_saved_and_read_though_windows_refuses_at_first(tmp_path, monkeypatch):
    def refuse_once(method):
        refusal = Mock(wraps=getattr(Path, method), side_effect=[PermissionError, DEFAULT])
        monkeypatch.setattr(Path, method, lambda *arguments: refusal(*arguments))

    refuse_once("replace")
    state.save(tmp_path, state.State(ring=5.0))
    refuse_once("read_bytes")
    assert state.load(tmp_path).ring == 5.0


def test_a_windows_task_wakes_and_runs_on_battery():
    job = Job("deskhand-alarm-1", (r"C:\R&D\deskhandw.exe", "fire", r"C:\Søn <a>\data"), START)
    task = ElementTree.fromstring(task_scheduler.task(job, r"PC\R&D"))

    def texts(name):
        return [element.text for element in task.findall(f".//{{*}}{name}")]

    assert texts("StartBoundary") == ["2036-10-20T04:59:50Z", "2036-10-20T06:59:50"]
    assert texts("WakeToRun") + texts("DisallowStartIfOnBatteries") == ["true", "false"]
    assert texts("Command") == [r'"C:\R&D\deskhandw.exe"']
    assert texts("Arguments") == [r'fire "C:\Søn <a>\data"']
    assert set(texts("UserId")) == {r"PC\R&D"}


def test_a_mac_stays_out_of_app_nap_but_may_sleep(monkeypatch):
    monkeypatch.setitem(sys.modules, "Foundation", foundation := Mock())
    begin = foundation.NSProcessInfo.processInfo().beginActivityWithOptions_reason_
    assert app_nap.prevent("darwin") is begin.return_value
    assert begin.call_args.args[0] is foundation.NSActivityUserInitiatedAllowingIdleSystemSleep


@pytest.mark.parametrize(
    ("ahead", "zone", "running", "started"),
    [
        (3600, "", False, []),
        (3600, "Pacific/Niue", False, [("system-timer", "update")]),
        (10, "", False, [("--hidden",)]),
        (-86_400, "", False, [("--hidden",)]),
        (10, "", True, []),
    ],
)
def test_the_command_starts_only_what_is_needed(
    tmp_path, monkeypatch, ahead, zone, running, started
):
    state.save(tmp_path, state.State(time.time() + ahead, zone or Clock().zone().key))
    monkeypatch.setattr(firing, "_start", start := Mock())
    monkeypatch.setattr(firing.time, "sleep", lambda _: state.save(tmp_path, state.State()))
    with presence.hold(tmp_path if running else tmp_path / "other"):
        firing.fire(tmp_path)
    assert [call.args[2:] for call in start.call_args_list] == started


def test_the_last_display_seen_serves_a_manager_that_has_none(tmp_path):
    seen = firing.to_remember({"WAYLAND_DISPLAY": "wayland-1", "DESKHAND_PASSWORD": "x"}, {})
    saved = state.State(environment=firing.to_remember({}, seen))  # A command from cron.
    assert saved.environment == {"WAYLAND_DISPLAY": "wayland-1"}
    assert firing.environment_for(tmp_path, saved, {})["WAYLAND_DISPLAY"] == "wayland-1"
    assert "WAYLAND_DISPLAY" not in firing.environment_for(tmp_path, saved, {"DISPLAY": ":1"})


def test_a_display_forwarded_over_ssh_is_not_the_desktop():
    remote = {"DISPLAY": "localhost:10.0", "SSH_CONNECTION": "192.0.2.1 50000 192.0.2.2 22"}
    assert firing.to_remember(remote, {"DISPLAY": ":0"}) == {"DISPLAY": ":0"}


def test_the_app_gets_the_user_s_folders_and_not_the_scheduler_s(tmp_path):
    given = {"XDG_DATA_HOME": "/theirs", "XDG_CACHE_HOME": "/theirs"}
    saved = state.State(environment={"XDG_CACHE_HOME": "/mine"})
    environment = firing.environment_for(tmp_path, saved, given)
    assert (environment.get("XDG_DATA_HOME"), environment["XDG_CACHE_HOME"]) == (None, "/mine")


def test_the_app_starts_in_the_zone_that_the_window_had(tmp_path, monkeypatch):
    seen = firing.to_remember({"TZ": "Asia/Tokyo"}, {}, in_window=True)
    seen = firing.to_remember({"TZ": "Pacific/Niue"}, seen)  # A command.
    state.save(tmp_path, state.State(time.time() + 10, "Asia/Tokyo", environment=seen))
    monkeypatch.setenv("TZ", "UTC")  # The scheduler's.
    monkeypatch.setattr(firing.subprocess, "Popen", start := Mock())
    monkeypatch.setattr(firing.time, "sleep", lambda _: state.save(tmp_path, state.State()))
    firing.fire(tmp_path)
    started = [(call.args[0][-1], call.kwargs["env"]["TZ"]) for call in start.call_args_list]
    assert started == [("--hidden", "Asia/Tokyo")]
    assert firing.to_remember({}, seen, in_window=True) == {}


@linux
def test_the_unit_s_command_rings_a_due_alarm_once(calls, session_bus, services, tmp_path):
    services.settings.update(ring_when_closed=True, alarm_sound="none", shortcut="")
    timer = "call", "set_timer", "length=1 second", "label=Tea"
    subprocess.run([sys.executable, "-m", "deskhand", *timer], check=True, capture_output=True)
    folder, home = systemd.Systemd().folder, services.paths.home
    verify(folder)
    unit = next(folder.glob("*.service")).read_text()
    command = shlex.split(unit.partition("ExecStart=:")[2].splitlines()[0])
    # As from systemd, with no word of the data folder.
    bare = {name: value for name, value in os.environ.items() if not name.startswith("DESKHAND")}
    bare |= {"XDG_DATA_HOME": str(tmp_path / "data")}

    def quit_the_app():
        with suppress(FileNotFoundError):
            app = psutil.Process(int((home / "window.lock").read_text().split()[0]))
            app.terminate()
            with suppress(psutil.NoSuchProcess):
                while app.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.05)

    with NotificationServer("actions") as server:
        try:
            subprocess.run(command, env=bare, check=True)
            assert presence.is_held(home)  # The app outlives the command.
            subprocess.run(command, env=bare, check=True)
        finally:
            quit_the_app()
        subprocess.run(command, env=bare, check=True)
        assert not presence.is_held(home)
    assert [one[3] for one in server.shown] == ["Tea"]
    assert list(folder.rglob("deskhand-*")) == []  # Nothing is left to ring.
