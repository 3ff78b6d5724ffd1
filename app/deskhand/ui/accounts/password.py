"""Asks for an account's password again: it has changed, or no keyring holds it."""

from functools import partial

from deskhand.ui.kit.controls import LineEdit
from deskhand.ui.kit.dialogs import Dialog, form
from deskhand.ui.kit.text import Label
from deskhand.ui.shell import Shell
from deskhand_tools.accounts.provider import provider_of
from deskhand_tools.accounts.secrets import SECRETS
from deskhand_tools.accounts.store import Account


class SecretField(LineEdit):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setEchoMode(LineEdit.EchoMode.Password)


class PasswordDialog(Dialog):
    def __init__(self, shell: Shell, account: Account) -> None:
        provider = provider_of(shell.services.workspace, account.kind)
        name = provider.secret_name
        super().__init__(shell.dialog_parent(), f"{name} for {account.name}", 460)
        self.shell, self._account = shell, account
        self._secret = SecretField(name)
        self.body.addWidget(Label(provider.secret_help, "muted", wrap=True))
        self.body.addLayout(form((name, self._secret)))
        self.add_button("Cancel", self.reject)
        submit = self.add_button("Save and sync", self._save, "primary", default=True)
        submit.setEnabled(False)
        self._secret.textChanged.connect(lambda text: submit.setEnabled(bool(text)))
        self._secret.setFocus()

    def _save(self) -> None:
        shell = self.shell
        secrets = SECRETS.of(shell.services.workspace)
        store = partial(secrets.store, self._account.secret_key, self._secret.text())
        shell.run(store, lambda _: shell.sync_requested.emit())
        self.accept()
