"""Signs an account in again with the browser: its grant was revoked, or no keyring holds it."""

from shiboken6 import isValid

from deskhand.ui.accounts.browser import BrowserWait
from deskhand.ui.accounts.client import ClientDialog
from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.kit.layout import STRETCH, column
from deskhand.ui.kit.text import Label
from deskhand.ui.shell import Shell
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.result import Card

KEPT = "Nothing is lost. What you approved goes out once you are signed in."


class SignInDialog(Dialog):
    def __init__(self, shell: Shell, account: Account) -> None:
        super().__init__(shell.dialog_parent(), f"Sign in as {account.user}", 580)
        self.shell, self._account = shell, account
        self._wait = BrowserWait(shell, self)
        self.body.addLayout(column(Label(KEPT, "muted", wrap=True), self._wait, STRETCH))
        self._client = self.add_button("Use your own client…", self._set_up, "flat", left=True)
        self.add_button("Cancel", self.reject)
        self._again = self.add_button("Try again", self._start, "primary", default=True)
        self._start()

    def _start(self) -> None:
        shell, account, wait = self.shell, self._account, self._wait

        def work() -> Card:
            from deskhand_tools.accounts.oauth.signing_in import sign_in_again

            return sign_in_again(shell.services.workspace, account, wait.browser())

        def done(card: Card) -> None:
            if isValid(self):
                self.accept()
            shell.toast(" ".join((f"{card.headline}.", *card.notes)))
            shell.sync_requested.emit()

        for part in (self.error, self._again, self._client):
            part.hide()
        shell.run(work, done, self._failed)

    def _failed(self, message: str) -> None:
        self._wait.hide()
        self._again.show()
        self._client.show()
        self._again.setFocus()
        self.show_error(message)

    def _set_up(self) -> None:
        from deskhand_tools.accounts.oauth import issuers

        def show(issuer: issuers.Issuer) -> None:
            if isValid(self):
                dialog = ClientDialog(self.shell, self, issuer)
                dialog.accepted.connect(self._start)
                dialog.open()

        workspace, key = self.shell.services.workspace, self._account.issuer
        self.shell.run(lambda: issuers.get(workspace, key), show, self.show_error)
