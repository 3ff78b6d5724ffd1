"""Goes through the screenshots' scenes with a screen reader's eyes, and prints a report as JSON.

It needs a desktop with an accessibility bus: `python -m tests.support.accessibility.audit FOLDER`.
"""

import faulthandler
import json
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QEventLoop, QProcess, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from deskhand import ui
from deskhand.ui.kit import theme
from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.page import Page
from deskhand.ui.window.main_window import MainWindow
from scripts import scenes
from scripts.screenshots import sample_shell
from tests.support import user
from tests.support.accessibility import rules
from tests.support.user import Driver, User
from tests.support.wayland import PATIENCE

SYSTEM_PYTHON = "/usr/bin/python3"


class Auditor(User):
    """A user who checks each screen where the scenes would take a picture of it."""

    def __init__(self, shell):
        super().__init__(Driver(), shell, MainWindow(shell))
        self.faults, self.screens, self.shown = {}, [], set()
        self._checked = set()
        self.reader = QProcess()
        self.reader.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedErrorChannel)
        self.reader.start(SYSTEM_PYTHON, ["-I", str(Path(__file__).with_name("reader.py"))])
        self.window.show()
        self.wait(lambda: self.nodes([self.window]))

    def nodes(self, widgets, activating=None):
        """Ask the reader. Qt answers its questions from this thread, so the event loop must run."""
        ancestors, level = set(), widgets
        while level := {widget.parentWidget() for widget in level} - {None}:
            ancestors |= level
        ids = [list(map(rules.node_id, some)) for some in (widgets, ancestors)]
        self.reader.write(json.dumps([*ids, activating]).encode() + b"\n")
        while not self.reader.canReadLine():
            loop = QEventLoop()
            self.reader.readyRead.connect(loop.quit)
            QTimer.singleShot(100, loop, loop.quit)
            loop.exec()
            assert self.reader.state() != QProcess.ProcessState.NotRunning
        return json.loads(self.reader.readLine().data())

    def activate(self, name, within=None):
        """Have the reader do a button's default action."""
        button = self.find(name, within or self.window, QAbstractButton)
        self.nodes([button], rules.node_id(button))
        user.pause(0)
        self.settle()

    def snap(self, name, widget=None):
        faulthandler.dump_traceback_later(PATIENCE, exit=True)  # Qt's Tab key can loop for ever.
        window = widget or self.window
        user.pause(0)
        states = {
            (rules.node_id(w), w.accessibleName(), w.isEnabled()): w for w in rules.controls(window)
        }
        new = [widget for state, widget in states.items() if state not in self._checked]
        self._checked |= states.keys()
        for fault in rules.faults(window, new, self.nodes([window, *new])):
            self.faults.setdefault(fault, name)
        self.screens.append(name)
        parts = (part for part in (window, *window.findChildren(QWidget)) if part.isVisible())
        self.shown |= {kind for part in parts for kind in type(part).__mro__}

    def shoot(self, name, widget=None):
        self.settle()
        self.snap(name, widget)

    def shoot_dialog(self, name):
        self.wait(self.dialog)
        self.shoot(name, self.dialog())
        self.dialog().reject()
        self.settle()


def activate_controls(auditor):
    """Work a page button, a segment and a switch through the bus. Gives what came of each."""
    usual = auditor.shell.settings.preferences
    auditor.visit("assistant")
    auditor.activate("Settings")
    page = auditor.window.current()
    auditor.activate("12 hours")
    auditor.activate("Calendar", page)
    auditor.activate("Week numbers")
    chosen = auditor.shell.settings.preferences
    auditor.shell.update_settings(preferences=usual)
    page = type(page).__name__
    return {"page": page, "twelve_hour": chosen.twelve_hour, "week_numbers": chosen.week_numbers}


def screen_classes():
    """Every page, section and dialog that the app defines."""
    for module in pkgutil.walk_packages(ui.__path__, "deskhand.ui."):
        import_module(module.name)
    kinds = [Page, Dialog]
    for kind in kinds:
        kinds += kind.__subclasses__()
    return set(kinds)


def main(scratch):
    app = QApplication([])
    app.setQuitOnLastWindowClosed(False)
    theme.apply("light")
    with sample_shell(scratch) as shell:
        auditor = Auditor(shell)
        activated = activate_controls(auditor)
        scenes.play(auditor, scratch, is_scripted=True)
        auditor.reader.closeWriteChannel()
        auditor.reader.waitForFinished()
    report = {
        "screens": auditor.screens,
        "faults": [f"{screen}: {fault}" for fault, screen in auditor.faults.items()],
        "activated": activated,
        "not shown": sorted(kind.__name__ for kind in screen_classes() - auditor.shown),
    }
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
