"""The real app on sway, with waybar's tray and the real accessibility bus."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

from deskhand.desktop.launcher import APP_ID
from tests.support import wayland
from tests.support.wayland import wait_for
from tests.support.xserver import running

PYATSPI = Path("/usr/lib/python3/dist-packages/pyatspi")
WATCHER, ITEM, MENU = (
    "org.kde.StatusNotifierWatcher",
    "org.kde.StatusNotifierItem",
    "com.canonical.dbusmenu",
)


@pytest.fixture
def desktop():
    if missing := wayland.missing_programs():
        pytest.skip(f"needs {', '.join(missing)}")
    with wayland.wayland_desktop() as desktop:
        yield desktop


class TrayIcon:
    """The one icon in the tray, worked with the calls that waybar makes for a click."""

    def __init__(self, desktop):
        listed = f"{WATCHER}.RegisteredStatusNotifierItems"
        (item,) = wait_for(lambda: desktop.read(WATCHER, "/StatusNotifierWatcher", listed))
        name, _, path = item.partition("/")
        self.click = partial(desktop.call, name, f"/{path}", f"{ITEM}.Activate", "ii", 0, 0)
        self._menu = partial(desktop.call, name, desktop.read(name, f"/{path}", f"{ITEM}.Menu"))

    def entries(self):
        _, (_, _, children) = self._menu(f"{MENU}.GetLayout", "iias", 0, -1, [])
        shown = (child for _, child in children if child[1].get("visible", ("b", True))[1])
        return {keys["label"][1]: number for number, keys, _ in shown if "label" in keys}

    def choose(self, label):
        self._menu(f"{MENU}.Event", "isvu", self.entries()[label], "clicked", ("s", ""), 0)


def colours(desktop, x, y, width, height):
    """How many colours that part of the screen has."""
    picture = QImage.fromData(
        desktop.run("grim", "-t", "ppm", "-g", f"{x},{y} {width}x{height}", "-")
    )
    return len({picture.pixel(x, y) for x in range(width) for y in range(height)})


def test_the_window_and_the_tray(desktop, services, pytestconfig):
    def wait_for_focus(title):
        wait_for(lambda: desktop.focused() == title)

    script = json.dumps([["set_timer", {"length": "5 minutes", "label": "Tea"}]])
    command = [sys.executable, "-m", "tests.support.scripted_app", script]
    environment = desktop.environment | {"DESKHAND_NOW": "2026-10-19T09:00", "TZ": "Europe/Berlin"}
    options = {"env": environment, "cwd": pytestconfig.rootpath, "stdout": subprocess.PIPE}
    bar = 0, 0, 64, wayland.BAR_HEIGHT
    with desktop.tray():
        wait_for(lambda: colours(desktop, *bar) == 1)
        with running(command, text=True, **options) as app:
            assert app.stdout.readline() == "started\n"
            wait_for_focus("Deskhand")
            window = desktop.windows()["Deskhand"]
            assert window["app_id"] == APP_ID
            assert (desktop.folder / f"applications/{APP_ID}.desktop").exists()
            wait_for(
                lambda: colours(desktop, window["rect"]["x"], window["rect"]["y"], 80, 200) > 20
            )
            icon = TrayIcon(desktop)
            wait_for(lambda: colours(desktop, *bar) > 5)

            desktop.run("swaymsg", "kill")  # Which asks the focused window to close.
            wait_for(lambda: not desktop.windows())
            icon.click()
            wait_for_focus("Deskhand quick box")
            desktop.run("wtype", "-s", "500", "Tea timer for 5 minutes", "-k", "Return")
            wait_for(lambda: "Tea  ·  5:00 left" in icon.entries())

            icon.choose("Open Deskhand")
            wait_for_focus("Deskhand")
            icon.choose("Quit")
            wait_for_focus("Quit Deskhand?")
            desktop.run("wtype", "-s", "500", "-k", "Tab", "-k", "space")
            assert app.wait(wayland.PATIENCE) == 0
    assert not services.paths.log.exists() or "ERROR" not in services.paths.log.read_text()


def test_every_screen_suits_a_screen_reader_and_the_keyboard(desktop, tmp_path, pytestconfig):
    if not PYATSPI.exists():  # One that is there but does not load is a failure.
        pytest.skip("needs python3-pyatspi")
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.accessibility.audit", tmp_path],
        env=desktop.environment | {"QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1"},
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    report = json.loads(done.stdout)
    assert not report["faults"], "\n".join(report["faults"])
    assert not report["not shown"], f"Add a scene to scripts/scenes.py for {report['not shown']}"
    assert report["activated"] == {
        "page": "SettingsPage",
        "twelve_hour": True,
        "week_numbers": True,
    }
