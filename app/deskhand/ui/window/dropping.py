"""Dropping files on the window."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFrame, QWidget

from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, column, row
from deskhand.ui.kit.text import Label
from deskhand.ui.shell import Shell


class DropZone(QFrame):
    """Covers the window while files are held over it, and imports them when they are let go."""

    def __init__(self, window: QWidget, shell: Shell) -> None:
        super().__init__(window)
        self.setObjectName("drop")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._shell = shell
        parts = (
            Glyph("download-simple", "on_accent", 56, "accent"),
            Label("Drop to import", "title"),
            Label("Calendars, contacts, mail and alarms", "muted"),
        )
        self.setLayout(column(STRETCH, *(row(STRETCH, part, STRETCH) for part in parts), STRETCH))
        self.hide()
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.DragLeave, QEvent.Type.Drop):
            self.hide()
        if not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return False
        event.setDropAction(Qt.DropAction.CopyAction)  # A move would have the file deleted.
        event.accept()
        if event.type() == QEvent.Type.Drop:
            self._shell.import_files(paths)
        else:
            self.setGeometry(self.window().rect().adjusted(16, 16, -16, -16))
            self.show()
            self.raise_()
        return True
