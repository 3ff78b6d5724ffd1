"""Files that the desktop hands to the app: at launch, from a later launch, or from the Finder."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

GATHER_MS = 200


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
    """Takes the events in which macOS names files to open. A filter would slow all others."""

    def __init__(self) -> None:
        # Cocoa reports the process's arguments as files too. Qt drops those that it was given.
        super().__init__(["deskhand", *(sys.orig_argv[1:] if sys.platform == "darwin" else ())])
        self.arrivals = Arrivals()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.url().isLocalFile():
            self.arrivals.add([Path(event.url().toLocalFile())])
            return True
        return super().event(event)
