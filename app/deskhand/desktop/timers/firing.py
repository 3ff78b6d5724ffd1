"""What the system timer runs: it starts the app if a ring is near, and then ends.

The app is not the job itself. Windows stays awake while a waking task runs, systemd does not arm
a timer while its service runs, and launchd ends a job that is loaded anew.
"""

import os
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from deskhand.desktop import launcher
from deskhand.desktop.timers.state import State, load
from deskhand_tools.core.clock import Clock
from deskhand_tools.errors import ToolError

LEAD = 10  # Seconds for the app to start in.
NEAR = LEAD + 65  # launchd starts a job on the minute.
PATIENCE = 30  # Seconds after a ring in which the app is expected to set the next.
FOLDERS = ("DESKHAND_CACHE", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")
DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY")
SESSION = (*DISPLAYS, "XAUTHORITY", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP")
ZONE = ("TZ",)
NOT_STARTED = "Deskhand did not start for its alarm. Is a desktop session open?"


def fire(home: Path) -> None:
    """See that the app runs until the next ring is dealt with, if that is near or past."""
    state = load(home)
    if state.ring is None:
        return
    os.environ.update(_some(state.environment, ZONE))  # For the clock here, and for the app.
    is_elsewhere = state.zone != Clock().zone().key
    if is_elsewhere and not _is_running(home):
        _start(home, state, "system-timer", "update")  # Apart, since that replaces this job.
    began, app = time.time(), None
    # It waits beside a running app too, which the user may quit just before the ring.
    while state.ring and state.ring - NEAR <= time.time() < max(state.ring, began) + PATIENCE:
        if app and app.poll():
            raise ToolError(NOT_STARTED)
        if not (app and app.returncode is None) and not _is_running(home):
            app = _start(home, state, "--hidden")
        time.sleep(1)
        state = load(home)


def to_remember(
    current: Mapping[str, str], earlier: Mapping[str, str], in_window: bool = False
) -> dict[str, str]:
    """The variables that a scheduler lacks.

    A command from cron or over SSH keeps the last display seen. Only the window's TZ counts,
    since a command's may be meant for that command alone.
    """
    named = _some(current, FOLDERS)
    folders = {name: str(Path(path).expanduser().absolute()) for name, path in named.items()}
    is_at_desk = _some(current, DISPLAYS) and "SSH_CONNECTION" not in current
    session = _some(current if is_at_desk else earlier, SESSION)
    return folders | session | _some(current if in_window else earlier, ZONE)


def environment_for(home: Path, state: State, given: Mapping[str, str]) -> dict[str, str]:
    """The app's variables. Most desktops tell systemd their display, and that one is the newer."""
    session = {} if _some(given, DISPLAYS) else _some(state.environment, SESSION)
    own = {"DESKHAND_HOME": str(home), "PYINSTALLER_RESET_ENVIRONMENT": "1"}
    # With an XDG_DATA_HOME of the scheduler's own, the usual data folder would not count as that.
    rest = {name: value for name, value in given.items() if name not in FOLDERS}
    return {**rest, **session, **_some(state.environment, FOLDERS), **own}


def _some(variables: Mapping[str, str], names: tuple[str, ...]) -> dict[str, str]:
    return {name: variables[name] for name in names if variables.get(name)}


def _is_running(home: Path) -> bool:
    from deskhand_tools.alarms.presence import is_held  # Most runs end before they need it.

    return is_held(home)


def _start(home: Path, state: State, *arguments: str) -> subprocess.Popen[bytes]:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        [*launcher.command(), *arguments],
        env=environment_for(home, state, os.environ),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )
