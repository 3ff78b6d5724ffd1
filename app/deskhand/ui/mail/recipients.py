"""A field of recipients that completes the one being typed from the address book."""

import re

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtWidgets import QCompleter, QStyledItemDelegate

from deskhand.ui.kit.controls import LineEdit
from deskhand.ui.shell import Shell
from deskhand_tools.contacts import completion
from deskhand_tools.core.workspace import Context
from deskhand_tools.text.addresses import Party

TYPING_MS = 60
# Up to the last comma that is not inside a quoted name.
FINISHED = re.compile(r'(?:(?:"(?:[^"\\]|\\.)*"|[^",;])*[,;]\s*)*')


class RecipientField(LineEdit):
    def __init__(self, shell: Shell, name: str, text: str) -> None:
        super().__init__(name, placeholder="Names or addresses")
        self.setMaxLength(1_000_000)  # Qt's own limit would cut a long list short.
        self.setText(text)
        self._shell, self._asked = shell, ""
        self.choices = QStringListModel(self)
        self._completer = QCompleter(self.choices, self)
        self._completer.setWidget(self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.activated.connect(self._take)
        popup = self._completer.popup()
        assert popup is not None
        self.popup = popup
        popup.setParent(self, Qt.WindowType.Popup)  # Qt leaves it a window of its own.
        popup.setProperty("role", "popup")
        popup.setAccessibleName("Suggested recipients")
        popup.setItemDelegate(QStyledItemDelegate(popup))  # The default ignores the style sheet.
        self._typing = QTimer(self, singleShot=True, interval=TYPING_MS)
        self._typing.timeout.connect(self._look_up)
        self.textEdited.connect(lambda: self._typing.start())

    def focusNextPrevChild(self, forward: bool) -> bool:  # noqa: N802
        """Tab takes the suggestion."""
        if not (forward and self.popup.isVisible()):
            return super().focusNextPrevChild(forward)
        self._take(self.popup.currentIndex().data())
        return True

    def _parts(self) -> tuple[str, str]:
        """The finished recipients, and the one being typed."""
        finished = FINISHED.match(self.text())
        assert finished is not None
        return finished[0], self.text()[finished.end() :]

    def _look_up(self) -> None:
        text, typed = self.text(), self._parts()[1]
        # A whole address must never be swapped for a longer one by a press of Tab.
        if not typed.strip() or "@" in typed:
            self.popup.hide()
            return

        def find(ctx: Context) -> list[tuple[str, str]]:
            """Look up suggestions, unless later typing has overtaken this request."""
            return completion.complete(ctx, typed) if text == self._asked else []

        def show(found: list[tuple[str, str]]) -> None:
            if text == self.text():
                self._suggest([str(Party(*pair)) for pair in found if pair[1] not in text])

        self._asked = text
        self._shell.read(find, show, owner=self)

    def _suggest(self, choices: list[str]) -> None:
        self.choices.setStringList(choices)
        if not (choices and self.isVisible() and self.window().focusWidget() is self):
            self.popup.hide()
            return
        self.popup.ensurePolished()
        self._completer.complete()
        self.popup.setFixedHeight(self.popup.sizeHintForRow(0) * len(choices) + 10)
        self.popup.setCurrentIndex(self._completer.completionModel().index(0, 0))

    def _take(self, choice: str) -> None:
        self.popup.hide()
        finished, typed = self._parts()
        if choice and "@" not in typed:
            self.setText(f"{finished}{choice}, ")
