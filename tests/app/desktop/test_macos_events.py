"""The Dock and the system's Quit, as the events that Qt makes of them. The rest is the real app."""

import json
import os
import subprocess
import sys

# A process has one QApplication, and that of the tests is not ours.
APP = """
import json, sys
from functools import partial
from unittest.mock import Mock

from deskhand.ui import launch
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from deskhand.bootstrap import Services
from deskhand_tools.network.simulated import SimulatedNetwork
from tests.support.user import Driver, User

QSystemTrayIcon.isSystemTrayAvailable = lambda: True
launch.DesktopApp = partial(launch.DesktopApp, "darwin")
manager = Mock()
sys.modules["Foundation"] = Mock(**{"NSAppleEventManager.sharedAppleEventManager": lambda: manager})
seen = {}


def system_quit(reason):
    described = {int.from_bytes(b"why?"): reason}.get
    manager.currentAppleEvent().attributeDescriptorForKeyword_ = described
    manager.currentAppleEvent().paramDescriptorForKeyword_ = lambda _: None
    event = QEvent(QEvent.Type.Quit)
    QApplication.sendEvent(QApplication.instance(), event)
    return event.isAccepted()


def play(app):
    user, state = User(Driver(), app.shell, app.window), Qt.ApplicationState
    user.settle()
    tell = QApplication.instance().applicationStateChanged.emit
    tell(state.ApplicationInactive)
    tell(state.ApplicationActive)
    seen["shown when activated"] = app.window.isVisible()
    tell(state.ApplicationActive)
    seen["shown from the Dock"] = app.window.isVisible()
    seen["quit accepted"] = system_quit(None)
    seen["warned"] = "Tea" in user.reads(user.dialog())
    user.click("Cancel")
    seen["log-out accepted"] = system_quit("rlgo")


def begin(app):
    sys.excepthook = lambda *fault: (sys.__excepthook__(*fault), QApplication.exit())
    app.started.connect(lambda: QTimer.singleShot(0, lambda: play(app)))


services = Services()
SimulatedNetwork().install(services.workspace)
launch.launch(services, "hidden", begin)
print(json.dumps(seen))
"""


def test_the_dock_reopens_and_quit_warns_but_a_log_out_goes_through(
    call, services, tmp_path, pytestconfig
):
    call("set_timer", length="5 minutes", label="Tea")
    services.settings.update(shortcut="", welcomed=True)
    no_bus = f"unix:path={tmp_path / 'no-bus'}"
    environment = os.environ | {"DESKHAND_NOW": "2026-10-19T09:00", "TZ": "Europe/Berlin"}
    environment |= {"DBUS_SYSTEM_BUS_ADDRESS": no_bus, "DBUS_SESSION_BUS_ADDRESS": no_bus}
    done = subprocess.run(
        [sys.executable, "-c", APP],
        env=environment,
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert json.loads(done.stdout or "null") == {
        "shown when activated": False,
        "shown from the Dock": True,
        "quit accepted": False,
        "warned": True,
        "log-out accepted": True,
    }, done.stderr
