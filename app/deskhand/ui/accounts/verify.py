"""Asks for the recovery key that verifies Deskhand's Matrix device."""

from functools import partial

from shiboken6 import isValid

from deskhand.ui.accounts.password import SecretField
from deskhand.ui.kit.dialogs import Dialog, form
from deskhand.ui.kit.layout import frame, row
from deskhand.ui.kit.panels import Spinner
from deskhand.ui.kit.text import Label
from deskhand.ui.shell import Shell
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.result import Card
from deskhand_tools.matrix.verifying import verify_device

WHY = (
    "Give the recovery key that your Matrix app made for {name}, or your security phrase."
    " Deskhand signs its device with it, so that Element and other apps show its messages as yours."
)
PRIVACY = "It is used once on this computer, and is neither kept nor sent."


class VerifyDialog(Dialog):
    def __init__(self, shell: Shell, account: Account) -> None:
        super().__init__(shell.dialog_parent(), "Verify this device", 520)
        self.shell, self._account = shell, account
        self._key = SecretField("Recovery key")
        self.body.addWidget(Label(WHY.format(name=account.name), "muted", wrap=True))
        self.body.addLayout(form(("Recovery key", self._key)))
        self.body.addWidget(Label(PRIVACY, "caption", wrap=True))
        self._busy = frame(row(Spinner(), Label("Verifying…", "muted")))
        self.buttons.insertWidget(0, self._busy)
        self._cancel = self.add_button("Cancel", self.reject)
        self._submit = self.add_button("Verify", self._verify, "primary", default=True)
        self._key.textChanged.connect(lambda: self._set_busy(False))
        self._set_busy(False)

    def _set_busy(self, busy: bool) -> None:
        self._key.setEnabled(not busy)
        self._busy.setVisible(busy)
        self._cancel.set_label("Hide" if busy else "Cancel")
        self._submit.setEnabled(not busy and bool(self._key.text().strip()))
        self._key.setFocus()

    def _verify(self) -> None:
        shell = self.shell

        def verified(card: Card) -> None:
            if isValid(self):
                self.accept()
            shell.poll()
            shell.toast(" ".join((f"{card.headline}.", *card.notes)))

        def failed(message: str) -> None:
            if isValid(self) and self.isVisible():
                self._set_busy(False)
                self._key.selectAll()
                self.show_error(message)
            else:
                shell.fail(f"The device was not verified. {message}")

        work = partial(verify_device, shell.services.workspace, self._account, self._key.text())
        self.error.hide()
        self._set_busy(True)
        shell.run(work, verified, failed)
