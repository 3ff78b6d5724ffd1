"""A dialog that saves one thing, and keeps what was typed if that fails."""

from PySide6.QtWidgets import QPlainTextEdit

from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.shell import Shell
from deskhand_tools.core.result import Result
from deskhand_tools.core.toolbox import Work


class TextBox(QPlainTextEdit):
    """Several lines of plain text. Tab moves on, as it does in every other field."""

    def __init__(self, name: str, text: str = "", placeholder: str = "") -> None:
        super().__init__(text)
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(2)


class Editor(Dialog):
    """The base of editors. A subclass fills `body` and gives `work`; `ref` names what is saved."""

    def __init__(self, shell: Shell, title: str, activity: str, width: int = 480) -> None:
        super().__init__(shell.dialog_parent(), title, width)
        self.shell = shell
        self.ref = ""
        self._activity = activity
        self.add_button("Cancel", self.reject)
        self.submit = self.add_button("Save", self.save, "primary", default=True)

    def work(self) -> Work:
        """The change that the fields describe now."""
        raise NotImplementedError

    def save(self) -> None:
        self._perform(self._activity, self.work())

    def _perform(self, name: str, work: Work) -> None:
        self.submit.setEnabled(False)
        self.shell.perform(name, work, self._saved, self._failed, self._allow_saving)

    def _allow_saving(self) -> None:
        self.submit.setEnabled(True)

    def _saved(self, result: Result) -> None:
        self.ref = next((item.ref for item in result.card.items), "")
        self.accept()

    def _failed(self, message: str) -> None:
        self._allow_saving()
        self.show_error(message)
