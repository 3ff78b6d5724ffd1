"""Works the interface as a person would: by what is visible, and by accessible names."""

import time

from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from deskhand.ui.approval import ApprovalDialog

PATIENCE_MS = 20_000
CONTROLS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
)


class Driver:
    """What a `User` needs of pytest-qt's bot, for scripts that run without pytest."""

    mouseClick = QTest.mouseClick  # noqa: N815

    def waitUntil(self, condition, timeout):  # noqa: N802
        deadline = time.monotonic() + timeout / 1000
        while not condition():
            assert time.monotonic() < deadline, "Waited in vain"
            pause(5)


def pause(milliseconds):
    """Unlike QTest.qWait, it lets other Python threads run."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def discard_windows():
    for widget in QApplication.topLevelWidgets():
        if widget.parent() is None:
            widget.hide()
            widget.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class User:
    def __init__(self, qtbot, shell, window):
        self.qtbot, self.shell, self.window = qtbot, shell, window

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Wait until every change has been noticed and every job has answered."""

        def quiet():
            was_idle = self.shell.jobs.is_idle()
            QApplication.processEvents()  # What the last answer added is shown only now.
            self.shell.poll()
            return was_idle and self.shell.jobs.is_idle()

        self.wait(quiet)

    def visit(self, key, ref=""):
        self.shell.go(key, ref)
        self.settle()
        return self.window.page(key)

    def dialog(self, kind=QDialog):
        """The open dialog of that kind, or None."""
        shown = [w for w in QApplication.topLevelWidgets() if isinstance(w, kind) and w.isVisible()]
        modal = QApplication.activeModalWidget()
        return modal if modal in shown else next(iter(shown), None)

    def find_all(self, name, within=None, kind=QWidget):
        widgets = (within or self.dialog() or self.window).findChildren(kind)
        named = (w for w in widgets if w.isVisible() and _name(w) == name)
        return [w for w in named if not isinstance(w.parent(), QComboBox)]

    def find(self, name, within=None, kind=QWidget):
        """The last visible control with that name, in the open dialog or else the window."""
        found = self.find_all(name, within, kind)
        assert found, f"Nothing visible is named {name!r}"
        return found[-1]

    def click(self, name, within=None, settle=True):
        button = self.find(name, within, QAbstractButton)
        assert button.isEnabled(), f"{name!r} is disabled"
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        if settle:
            self.settle()

    def fill(self, name, text, within=None):
        field = self.find(name, within)
        field.selectAll()
        (field.insert if isinstance(field, QLineEdit) else field.insertPlainText)(text)
        return field

    def pick(self, path):
        """Answer the open file dialog."""
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.settle()

    def reads(self, within=None):
        """The text of every visible label."""
        labels = (within or self.dialog() or self.window).findChildren(QLabel)
        return "\n".join(label.text() for label in labels if label.isVisible())

    def approval(self):
        self.wait(lambda: self.dialog(ApprovalDialog))
        return self.dialog(ApprovalDialog)

    def approve(self):
        dialog = self.approval()
        self.wait(dialog.approve.isEnabled)
        self.click(dialog.pending.preview.verb, dialog)

    def decline(self):
        self.click("Cancel", self.approval())

    def unnamed(self, within=None):
        """The visible controls that a screen reader could not name."""
        return [
            widget
            for widget in (within or self.dialog() or self.window).findChildren(QWidget)
            if isinstance(widget, CONTROLS)
            and widget.isVisible()
            and not isinstance(widget.parent(), CONTROLS)
            and not _name(widget)
        ]


def _name(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return widget.accessibleName() or text
