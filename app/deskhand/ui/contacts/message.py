"""The dialog that writes a Matrix message to a contact."""

from functools import partial

from shiboken6 import isValid

from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.kit.text import Label, shorten
from deskhand.ui.kit.toast import Notice
from deskhand.ui.listing.editor import TextBox
from deskhand.ui.mail.lists import OUTBOX_MARK
from deskhand.ui.shell import Shell
from deskhand_tools.matrix import sending
from deskhand_tools.outbox import entries as outbox
from deskhand_tools.outbox.channel import Entry


class MessageDialog(Dialog):
    """Writes a Matrix message. With no draft to keep, it stays open until that is queued."""

    def __init__(self, shell: Shell, name: str, matrix_id: str) -> None:
        super().__init__(shell.dialog_parent(), f"Message to {shorten(name, 40)}", 480)
        self.shell, self._to = shell, matrix_id
        self._text = TextBox("Message")
        self._text.setMinimumHeight(120)
        self.body.addWidget(Label(matrix_id, "muted", wrap=True))
        self.body.addWidget(self._text, 1)
        self.add_button("Cancel", self.reject)
        self._submit = self.add_button("Send…", self._send, "primary", default=True)
        self._text.textChanged.connect(self._ready)
        self._text.setFocus()
        self._ready()

    def _ready(self) -> None:
        self._submit.setEnabled(bool(self._text.toPlainText().strip()))

    def _send(self) -> None:
        shell, to, text = self.shell, self._to, self._text.toPlainText().strip()
        asked = shell.now()

        def failed(message: str, entries: list[Entry]) -> None:
            ours = (one for one in entries if one.problem and one.message.to[0].address == to)
            tried = (one for one in ours if one.approved >= asked or one.message.body == text)
            if entry := next(tried, None):
                key = f"{OUTBOX_MARK}{entry.id}"
                show = partial(shell.go, "mail", key)
                shell.noticed.emit(Notice(message, "Show", show, failed=True))
                self._close()
            elif isValid(self):
                self.show_error(message)
                self._ready()

        self._submit.setEnabled(False)
        shell.perform(
            "send_message",
            lambda ctx: sending.propose(ctx, to, text),
            lambda _: self._close(),
            lambda message: shell.read(outbox.list_all, partial(failed, message)),
            lambda: self._ready() if isValid(self) else None,
        )

    def _close(self) -> None:
        if isValid(self):
            self.accept()
