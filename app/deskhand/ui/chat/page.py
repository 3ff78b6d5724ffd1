"""The Assistant page: saved conversations, the current one, and today beside it."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget

from deskhand.ui.chat.chat import Chat
from deskhand.ui.chat.composer import Composer
from deskhand.ui.chat.history import History
from deskhand.ui.chat.opening import Opening
from deskhand.ui.chat.today import Today
from deskhand.ui.chat.transcript import Tail, Transcript
from deskhand.ui.kit.controls import Button, IconButton
from deskhand.ui.kit.layout import GUTTER, STRETCH, centred, column, divider, frame, row, scrolled
from deskhand.ui.kit.panels import PageHeader
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell

READING_WIDTH = 720
# Narrower than this, there is room for one side bar only.
WIDE = 1080


class AssistantPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.chat = Chat(shell, self)
        self.history, self.today = History(shell, self.chat), Today(shell)
        self.transcript = Transcript(shell, self.chat)
        self.composer = Composer(shell, self.chat, self)
        self._toggle = IconButton("chats-circle", "Show conversations", self._arrange)
        self._toggle.setCheckable(True)
        self._wide: bool | None = None
        new = Button("New conversation", self.create_new, icon="plus")
        reading = centred(self.transcript, READING_WIDTH, (GUTTER, 0, GUTTER, 16))
        area = scrolled(column(reading, STRETCH))
        Tail(area, self.transcript)
        self._stack = QStackedWidget()
        self._stack.addWidget(Opening(shell, self._suggest))
        self._stack.addWidget(area)
        asking = centred(self.composer, READING_WIDTH, (GUTTER, 4, GUTTER, 4))
        brief = Button("Brief me", self.chat.brief, icon="sun")
        header = PageHeader("Assistant", self._toggle, brief, new)
        middle = column(header, (self._stack, 1), asking, spacing=0)
        self._left = frame(row(self.history, divider(True), spacing=0))
        self._right = frame(row(divider(True), self.today, spacing=0))
        self.setLayout(row(self._left, (middle, 1), self._right, spacing=0))
        self._left.hide()
        self.setFocusProxy(self.composer)
        self.chat.busy_changed.connect(self._show_conversation)

    def open(self, ref: str) -> None:
        """Show the saved conversation with this id."""
        self.chat.open_saved(int(ref))

    def create_new(self) -> None:
        self.chat.switch_to()
        self.setFocus()

    def focus_search(self) -> None:
        self.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide = self.width() >= WIDE
        if wide != self._wide:
            self._wide = wide
            self._toggle.setChecked(wide)
            self._arrange()

    def _arrange(self) -> None:
        self._left.setVisible(self._toggle.isChecked())
        self._right.setVisible(self._wide or not self._toggle.isChecked())

    def _show_conversation(self) -> None:
        self._stack.setCurrentIndex(0 if self.transcript.is_empty() else 1)

    def _suggest(self, text: str) -> None:
        """Fill in a suggestion without sending it, so that trying one changes nothing."""
        self.composer.edit.set_text(text)
        self.setFocus()
