"""The form for a mail account."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QLayout, QWidget

from deskhand.ui.accounts.forms.base import (
    NEEDS_OAUTH,
    OTHER,
    Connection,
    SignInForm,
    on_this_computer,
)
from deskhand.ui.kit.controls import LineEdit
from deskhand.ui.kit.layout import row
from deskhand_tools.accounts import presets
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.mail import MAIL


class MailForm(SignInForm):
    kind, title = MAIL, "Connect mail"
    purpose = "Gmail, iCloud, Fastmail or any IMAP server"
    agreement = (
        "Your mail is copied to this computer, without being marked as read."
        " Nothing is sent, moved or deleted without your approval."
    )

    def __init__(self) -> None:
        known = {preset.key: preset.name for preset in presets.PRESETS if preset.imap}
        others = {NEEDS_OAUTH: "Outlook or Microsoft 365", OTHER: "Another provider"}
        super().__init__(known | others, presets.MICROSOFT_NOTICE)
        self._name = LineEdit("Your name", placeholder="As people see it")
        self._address = LineEdit("Email address", placeholder="you@example.org")
        self._user = LineEdit("User name", placeholder="If it is not the address")
        self._imap = LineEdit("IMAP server", placeholder="IMAP, found if empty")
        self._smtp = LineEdit("SMTP server", placeholder="SMTP, found if empty")
        self._servers = row(self._imap, self._smtp)
        self._arrange(
            ("Your name", self._name),
            ("Address", self._address),
            ("Password", self._secret),
            ("User name", self._user),
            ("Servers", self._servers),
        )

    def is_complete(self) -> bool:
        return bool(self._address.text().strip() and self.password.text())

    def connection(self) -> Connection:
        own = (self._user, self._imap, self._smtp)
        user, imap, smtp = ("" if self._hidden() else field.text().strip() for field in own)
        return partial(
            _connect_mail,
            address=self._address.text(),
            password=self.password.text(),
            user=user,
            display_name=self._name.text(),
            imap=imap,
            smtp=smtp,
            preset=self.provider.value(),
            allow_plain=self._allows_plain(),
        )

    def _hidden(self) -> list[QWidget | QLayout]:
        return [] if self.provider.value() == OTHER else [self._user, self._servers]

    def _is_local(self) -> bool:
        servers = self._imap.text(), self._smtp.text()
        return self.provider.value() == OTHER and all(map(on_this_computer, servers))


def _connect_mail(workspace: Workspace, **given: Any) -> Card:
    from deskhand_tools.mail.connecting import connect_mail

    return connect_mail(workspace, **given)
