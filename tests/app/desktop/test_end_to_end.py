"""The real process on a real X server, worked by real key presses."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from deskhand_tools.alarms import presence, store
from tests.support.xserver import on_display, running, window_manager

ROOT = Path(__file__).parents[3]
PATIENCE = 45


def test_the_shortcut_opens_the_quick_box_and_a_request_is_stored(
    display, services, tmp_path, qtbot
):
    if not shutil.which("openbox"):
        pytest.skip("needs openbox")
    environment = on_display(dict(os.environ), display, tmp_path)
    environment |= {"DESKHAND_NOW": "2026-10-19T09:00", "TZ": "Europe/Berlin"}

    def run(*command):
        return subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=PATIENCE
        )

    def wait(condition):
        qtbot.waitUntil(condition, timeout=PATIENCE * 1000)

    def wait_for_focus(title):
        wait(lambda: run("xdotool", "getwindowfocus", "getwindowname").stdout.strip() == title)

    def alarms():
        with services.workspace.reading() as ctx:
            return [f"{alarm.next:%a %H:%M}" for alarm in store.list_all(ctx)]

    script = json.dumps([["set_alarm", {"when": "6:40 tomorrow"}]])
    command = [sys.executable, "-m", "tests.support.scripted_app", script]
    with (
        window_manager(environment),
        running(command, env=environment, cwd=ROOT, stdout=subprocess.PIPE, text=True) as app,
    ):
        assert app.stdout.readline() == "started\n"
        assert presence.is_held(services.paths.home)
        wait_for_focus("Deskhand")

        run("xdotool", "key", "ctrl+alt+space")
        wait_for_focus("Deskhand quick box")
        run("xdotool", "type", "wake me at 6:40 tomorrow")
        run("xdotool", "key", "Return")
        wait(lambda: alarms() == ["Tue 06:40"] and bool(services.conversations.headings()))
        assert services.conversations.headings()[0].title == "wake me at 6:40 tomorrow"

        assert run(sys.executable, "-m", "deskhand", "quick").returncode == 0
        wait_for_focus("Deskhand")
        run("xdotool", "getactivewindow", "windowminimize", "--sync")
        assert run(sys.executable, "-m", "deskhand").returncode == 0
        wait_for_focus("Deskhand")

    assert app.returncode == 0
    assert not presence.is_held(services.paths.home)
    assert not services.paths.log.exists() or "ERROR" not in services.paths.log.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_one_line_says_so():
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb", "DISPLAY": ""}
    done = subprocess.run(
        [sys.executable, "-m", "deskhand"], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "no display" in done.stderr
