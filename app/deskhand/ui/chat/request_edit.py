"""The field that requests are typed in."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QSizePolicy, QTextEdit

from deskhand.agent import events as e
from deskhand.ui.chat.chat import Chat

MAX_LINES = 5
UNDO_KEYS = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo


class RequestEdit(QTextEdit):
    """The request field. Enter asks, Shift+Enter breaks the line, Up recalls, Esc stops."""

    focus_changed = Signal(bool)

    def __init__(
        self, chat: Chat, placeholder: str, take: Callable[[str], bool] | None = None
    ) -> None:
        """`take` gets the text in place of the chat, and tells whether to clear it."""
        super().__init__()
        self._chat, self._take = chat, take or chat.ask
        self._history: list[str] = []
        self._place = 0
        self.setProperty("role", "bare")
        self.setAccessibleName("Request")
        self.setPlaceholderText(placeholder)
        self.setAcceptRichText(False)
        self.setAcceptDrops(False)  # A dropped file is for the window, which imports it.
        self.setTabChangesFocus(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(2)
        self.document().clearUndoRedoStacks()
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        self.textChanged.connect(self.expect)
        chat.busy_changed.connect(self.expect)
        chat.happened.connect(self._remember)
        chat.replaced.connect(self._remember_saved)
        chat.returned.connect(self._take_back)
        chat.forgotten.connect(self._forget)

    def submit(self) -> None:
        if self._take(self.toPlainText()):
            self.clear()

    def expect(self) -> None:
        self._chat.expect(self.toPlainText())

    def set_text(self, text: str) -> None:
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().lineSpacing()
        height = min(max(round(self.document().size().height()), line + 4), MAX_LINES * line + 4)
        return QSize(200, height + 1)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.focus_changed.emit(event.type() == QEvent.Type.FocusIn)
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            # With nothing typed, Undo means the last change, which the window takes back.
            untouched = self.document().isEmpty() and not self.document().isUndoAvailable()
            if untouched and any(map(event.matches, UNDO_KEYS)):
                event.ignore()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, shift = event.key(), event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not shift:
            self.submit()
        elif key == Qt.Key.Key_Escape and self._chat.busy:
            self._chat.stop()
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.toPlainText() == self._recalled():
            step = -1 if key == Qt.Key.Key_Up else 1
            self._place = min(max(self._place + step, 0), len(self._history))
            self.set_text(self._recalled())
        else:
            super().keyPressEvent(event)
            if self.document().isEmpty():
                self._place = len(self._history)

    def _recalled(self) -> str:
        return self._history[self._place] if self._place < len(self._history) else ""

    def _remember(self, event: e.Event) -> None:
        if isinstance(event, e.Asked):
            self._history = [*(text for text in self._history if text != event.text), event.text]
            self._place = len(self._history)

    def _remember_saved(self) -> None:
        for text in self._chat.conversation.requests():
            self._remember(e.Asked(text))

    def _take_back(self, text: str) -> None:
        self.set_text("\n".join(filter(None, (text, self.toPlainText()))))

    def _forget(self) -> None:
        self._history, self._place = [], 0
