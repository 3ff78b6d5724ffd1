"""What the desktop asks of the app: to open files, and on macOS to reopen or to quit."""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

GATHER_MS = 200
QUIT_REASON = int.from_bytes(b"why?")  # kAEQuitReason


class Arrivals(QObject):
    """Keeps files until there is a window. Those that come one by one are passed on together."""

    def __init__(self) -> None:
        super().__init__()
        self._files: list[Path] = []
        self._receiver: Callable[[list[Path]], object] | None = None
        self._timer = QTimer(self, singleShot=True, interval=GATHER_MS)
        self._timer.timeout.connect(self._deliver)

    def add(self, files: Sequence[Path]) -> None:
        self._files += files
        self._timer.start()

    def deliver_to(self, receiver: Callable[[list[Path]], object]) -> None:
        self._receiver = receiver
        self._timer.start()

    def _deliver(self) -> None:
        if self._receiver and self._files:
            files, self._files = list(dict.fromkeys(self._files)), []
            self._receiver(files)


class DesktopApp(QApplication):
    """Takes the events that macOS sends to the app itself. A filter would slow all others.

    Signals:
        reopened: The icon in the Dock was clicked.

    Attributes:
        on_quit: Called in place of quitting, for the Quit of the menu bar and the Dock.
    """

    reopened = Signal()

    def __init__(self, platform: str = sys.platform) -> None:
        # Cocoa reports the process's arguments as files too. Qt drops those that it was given.
        super().__init__(["deskhand", *(sys.orig_argv[1:] if platform == "darwin" else ())])
        self.arrivals = Arrivals()
        self.on_quit: Callable[[], object] | None = None
        self._is_mac, self._is_active = platform == "darwin", False
        self.applicationStateChanged.connect(self._follow_state)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.url().isLocalFile():
            self.arrivals.add([Path(event.url().toLocalFile())])
            return True
        is_quit = event.type() == QEvent.Type.Quit
        if is_quit and self._is_mac and self.on_quit and not _is_logging_out():
            event.ignore()
            self.on_quit()
            return True
        return super().event(event)

    def _follow_state(self, state: Qt.ApplicationState) -> None:
        """Qt tells of a click in the Dock by saying "active" again. The quick box says it once."""
        was_active, self._is_active = (
            self._is_active,
            state == Qt.ApplicationState.ApplicationActive,
        )
        if self._is_mac and was_active and self._is_active:
            self.reopened.emit()


def _is_logging_out() -> bool:
    """Whether macOS gives a reason for its Quit, as it does to log out, restart or shut down.

    Qt's `isSavingSession` cannot tell: on macOS it is the same for every Quit.
    """
    manager = import_module("Foundation").NSAppleEventManager.sharedAppleEventManager()
    event = manager.currentAppleEvent()
    return event is not None and (
        event.attributeDescriptorForKeyword_(QUIT_REASON) is not None
        or event.paramDescriptorForKeyword_(QUIT_REASON) is not None
    )
