"""The dialog that adds an MCP server."""

import shlex
import sys
from threading import Event

from PySide6.QtWidgets import QLineEdit

from deskhand.ui.kit.controls import Button, LineEdit
from deskhand.ui.kit.dialogs import Dialog, form
from deskhand.ui.kit.layout import STRETCH, column, frame, row
from deskhand.ui.kit.panels import Spinner
from deskhand.ui.kit.text import Label
from deskhand.ui.shell import Shell
from deskhand.visible import reveal
from deskhand_tools.core.stopping import stopped_by
from deskhand_tools.mcp import connecting

TRUST = (
    "The program runs with your rights, and can read your files. Add only one that you trust."
    " It is started now, to list its tools, and afterwards when one of them is called."
)
KEPT = "For a key or a token that the server needs. The values go to the system keyring."


def split(command: str, windows: bool = sys.platform == "win32") -> list[str]:
    """The words of a command line, with no shell. On Windows a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape, words.quotes = "", '"'
    return list(map(connecting.with_home, words))


class AddServerDialog(Dialog):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.dialog_parent(), "Add an MCP server", 560)
        self._shell, self._stop = shell, Event()
        self._name = LineEdit("Name", placeholder="time")
        self._command = LineEdit("Command", placeholder="uvx mcp-server-time")
        self._variables: list[tuple[LineEdit, LineEdit]] = []
        self._rows = column()
        more = Button("Add a variable", self._add_variable, "flat", "plus")
        variables = column(
            self._rows, row(more, STRETCH), Label(KEPT, "caption", wrap=True), spacing=4
        )
        fields = form(("Name", self._name), ("Command", self._command), ("Variables", variables))
        fields.setContentsMargins(0, 0, 0, 0)
        self._form = frame(fields)
        self.body.addWidget(Label(TRUST, "muted", wrap=True))
        self.body.addWidget(self._form)
        self._busy = frame(row(Spinner(), Label("Starting it…", "caption")))
        self.buttons.insertWidget(0, self._busy)
        self.add_button("Cancel", self.reject)
        self._add = self.add_button("Add", self._submit, "primary", default=True)
        self._busy.hide()
        self.finished.connect(lambda: self._stop.set())

    def _add_variable(self) -> None:
        number = len(self._variables) + 1
        name = LineEdit(f"Name of variable {number}", placeholder="API_KEY")
        value = LineEdit(f"Value of variable {number}", placeholder="Its value")
        value.setEchoMode(QLineEdit.EchoMode.Password)
        before = self._variables[-1][1] if self._variables else self._command
        self._variables.append((name, value))
        self._rows.addLayout(row((name, 2), (value, 3)))
        self.setTabOrder(before, name)
        self.setTabOrder(name, value)
        name.show()
        value.show()
        name.setFocus()
        self.fit()

    def _submit(self) -> None:
        try:
            command = split(self._command.text())
        except ValueError:
            self.show_error("The command has a quotation mark that is not closed.")
            return
        name, workspace = self._name.text().strip(), self._shell.services.workspace
        pairs = ((key.text().strip(), value.text()) for key, value in self._variables)
        variables = {key: value for key, value in pairs if key or value}
        stops = self._stop, self._shell.closing

        def add() -> str:
            with stopped_by(*stops):
                return connecting.add(workspace, name, command, variables)

        self._set_busy(True)
        self._shell.run(add, self._added, self._failed)

    def _added(self, note: str) -> None:
        self._shell.toast(f"Added {self._name.text().strip()}. {note}".strip())
        self.accept()

    def _failed(self, message: str) -> None:
        self._set_busy(False)
        self.show_error(reveal(message))
        self._command.setFocus()

    def _set_busy(self, busy: bool) -> None:
        self.show_error("")
        self._busy.setVisible(busy)
        self._form.setEnabled(not busy)
        self._add.setEnabled(not busy)
