"""The guided page on which users register an OAuth client of their own."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLayout, QWidget

from deskhand.ui.accounts.password import SecretField
from deskhand.ui.kit.controls import LineEdit
from deskhand.ui.kit.dialogs import Dialog, form
from deskhand.ui.kit.layout import column, frame, row
from deskhand.ui.kit.text import Label
from deskhand.ui.shell import Shell
from deskhand_tools.accounts.oauth import guides

if TYPE_CHECKING:
    from deskhand_tools.accounts.oauth.issuers import Issuer


class ClientDialog(Dialog):
    """It is accepted once the client is saved."""

    def __init__(self, shell: Shell, parent: QWidget, issuer: Issuer) -> None:
        super().__init__(parent, f"Set up sign-in with {issuer.name}", 620)
        self.shell, self._issuer = shell, issuer
        guide = guides.of(issuer.key)
        self._id, self._secret = LineEdit("Client ID"), SecretField("Client secret")
        fields = [("Client ID", self._id)]
        fields += [("Client secret", self._secret)] if issuer.needs_secret else []
        steps = (_step(number, text) for number, text in enumerate(guide.steps, 1))
        self.body.addWidget(Label(guides.WHY.format(name=issuer.name), "muted", wrap=True))
        self.body.addWidget(frame(column(*steps, margins=16), "card"))
        self.body.addLayout(form(*fields))
        if guide.url:
            page = QUrl(guide.url)
            name = f"Open {issuer.name}’s page"
            self.add_button(name, lambda: QDesktopServices.openUrl(page), left=True)
        self.add_button("Cancel", self.reject)
        save = self.add_button("Save", self._save, "primary", default=True)
        save.setEnabled(False)
        self._id.textChanged.connect(lambda text: save.setEnabled(bool(text.strip())))
        self._id.setFocus()

    def _save(self) -> None:
        from deskhand_tools.accounts.oauth.issuers import set_client

        given = self.shell.services.workspace, self._issuer.key, self._id.text()
        secret = self._secret.text()
        self.shell.run(lambda: set_client(*given, secret), self._saved, self.show_error)

    def _saved(self, _: object) -> None:
        self.accept()


def _step(number: int, text: str) -> QLayout:
    mark = Label(str(number), "accent")
    mark.setFixedWidth(16)
    mark.setAlignment(Qt.AlignmentFlag.AlignTop)
    return row(mark, (Label(text, wrap=True, selectable=True), 1))
