"""The request field of the Assistant page, with its buttons and the reading of the time."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from deskhand.ui.chat.chat import Chat
from deskhand.ui.chat.request_edit import RequestEdit
from deskhand.ui.chat.time_hint import TimeHint
from deskhand.ui.dictation.voice_input import VoiceInput
from deskhand.ui.kit.controls import IconButton
from deskhand.ui.kit.layout import column, frame, row
from deskhand.ui.kit.text import set_role
from deskhand.ui.shell import Shell


class Composer(QWidget):
    def __init__(self, shell: Shell, chat: Chat, page: QWidget) -> None:
        super().__init__()
        self._chat = chat
        self.edit = RequestEdit(chat, "Ask about your calendar, tasks or mail")
        self.voice = VoiceInput(shell, self.edit, page, margins=(0, 0, 0, 6))
        self._hint = TimeHint(shell)
        self._hint.setFixedHeight(24)
        self._ask = IconButton("arrow-up-bold", "Ask", self.edit.submit, "on_accent")
        self._stop = IconButton("stop-fill", "Stop", chat.stop, "on_accent")
        line = row((self.edit, 1), margins=(14, 8, 8, 8))
        line.addWidget(self.voice.button, 0, Qt.AlignmentFlag.AlignBottom)
        for button in (self._ask, self._stop):
            button.setProperty("role", "primary")
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            line.addWidget(button, 0, Qt.AlignmentFlag.AlignBottom)
        box = frame(line)
        box.setObjectName("composer")
        self.setLayout(column(self.voice, box, row(self._hint, margins=(14, 0, 8, 0)), spacing=2))
        self.setFocusProxy(self.edit)
        self.edit.focus_changed.connect(lambda active: set_role(box, active, "active"))
        self.edit.textChanged.connect(self._typed)
        chat.busy_changed.connect(self._show)
        self._show()

    def _typed(self) -> None:
        self._hint.follow(self.edit.toPlainText())
        self._show()

    def _show(self) -> None:
        self._ask.setEnabled(not self.edit.document().isEmpty())
        self._ask.setVisible(not self._chat.busy or self._ask.isEnabled())
        self._stop.setVisible(self._chat.busy)
