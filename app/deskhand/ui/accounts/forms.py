"""The fields for each kind of account, and the connection that they describe.

The network libraries are slow to load, so each is imported on the thread that connects.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from deskhand.ui.accounts.password import SecretField
from deskhand.ui.kit.controls import Choice, LineEdit
from deskhand.ui.kit.dialogs import form
from deskhand.ui.kit.layout import column, row
from deskhand.ui.kit.panels import Banner
from deskhand.ui.kit.text import Label
from deskhand_tools.accounts import presets
from deskhand_tools.accounts.server import is_loopback
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.matrix.client import link

Connection = Callable[[Workspace], Card]
OTHER, NEEDS_OAUTH = "", "oauth"
ANY_PASSWORD = "Many providers want an app password, not the one for their website."
NEW_DEVICE = (
    "Deskhand signs in as a new device. It cannot read earlier encrypted messages. It verifies"
    " no devices, and other apps show it as unverified."
)


class AccountForm(QWidget):
    """`changed` says that fields came or went, or that `is_complete` may have another answer."""

    changed = Signal()
    agreement = ""

    def connection(self) -> Connection:
        """What tests the connection and stores the account. It waits on the network."""
        raise NotImplementedError

    def is_complete(self) -> bool:
        raise NotImplementedError

    def is_possible(self) -> bool:
        return True


class SignInForm(AccountForm):
    """A provider, a password, and whatever else that provider needs."""

    def __init__(self, providers: dict[str, str], notice: str) -> None:
        super().__init__()
        self.provider = Choice("Provider", providers)
        self.password = SecretField("Password")
        self._help = Label(role="caption", wrap=True)
        self._secret = column(self.password, self._help, spacing=4)
        self._plain = QCheckBox("It runs on this computer, without encryption")
        self._notice = Banner(notice)

    def is_possible(self) -> bool:
        return bool(self.provider.value() != NEEDS_OAUTH)

    def _arrange(self, *rows: tuple[str, QWidget | QLayout]) -> None:
        self._form = form(("Provider", self.provider), *rows, ("", self._plain))
        self.setLayout(column(self._form, self._notice, spacing=12))
        self.provider.currentIndexChanged.connect(self._update)
        for field in self.findChildren(LineEdit):
            field.textChanged.connect(self._update)
        self._update()

    def _hidden(self) -> list[QWidget | QLayout]:
        """The fields that the chosen provider has no need of."""
        raise NotImplementedError

    def _is_local(self) -> bool:
        raise NotImplementedError

    def _allows_plain(self) -> bool:
        return self._plain.isChecked() and self._is_local()

    def _update(self) -> None:
        key, possible = self.provider.value(), self.is_possible()
        hidden = [*self._hidden(), *([] if self._is_local() else [self._plain])]
        for number in range(1, self._form.rowCount()):
            item = self._form.itemAt(number, self._form.ItemRole.FieldRole)
            field = item and (item.widget() or item.layout())
            self._form.setRowVisible(number, possible and field not in hidden)
        self._help.setText(presets.get(key).password_help if key and possible else ANY_PASSWORD)
        self._notice.setVisible(not possible)
        self.changed.emit()


class CalendarForm(SignInForm):
    agreement = (
        "Its calendars are copied to this computer and kept up to date."
        " Nothing on the server is changed without your approval."
    )

    def __init__(self) -> None:
        known = {preset.key: preset.name for preset in presets.PRESETS if preset.caldav}
        others = {NEEDS_OAUTH: "Google or Outlook", OTHER: "Another CalDAV server"}
        super().__init__(known | others, presets.OAUTH_NOTICE)
        self._server = LineEdit("Server", placeholder="cloud.example.org")
        self._user = LineEdit("User name", placeholder="Often your email address")
        self._arrange(
            ("Server", self._server), ("User name", self._user), ("Password", self._secret)
        )

    def is_complete(self) -> bool:
        server = self._hidden() or self._server.text().strip()
        return bool(server and self._user.text().strip() and self.password.text())

    def connection(self) -> Connection:
        server, key = self._server.text().strip(), self.provider.value()
        server = "" if self._hidden() else server
        user, password, plain = (
            self._user.text().strip(),
            self.password.text(),
            self._allows_plain(),
        )

        def connect(workspace: Workspace) -> Card:
            from deskhand_tools.calendar.caldav import api

            url = presets.caldav_url(server, key)
            return api.connect_caldav(workspace, url, user, password, allow_plain=plain)

        return connect

    def _hidden(self) -> list[QWidget | QLayout]:
        key = self.provider.value()
        fixed = key not in (OTHER, NEEDS_OAUTH) and "{host}" not in presets.get(key).caldav
        return [self._server] if fixed else []

    def _is_local(self) -> bool:
        return self.provider.value() == OTHER and _on_this_computer(self._server.text())


class MailForm(SignInForm):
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
        return self.provider.value() == OTHER and all(map(_on_this_computer, servers))


class SubscriptionForm(AccountForm):
    agreement = "The calendar is copied to this computer and kept up to date. It is read-only."

    def __init__(self) -> None:
        super().__init__()
        self._address = LineEdit("Address", placeholder="https://… or webcal://…")
        self._name = LineEdit("Name", placeholder="Optional")
        fields = form(("Address", self._address), ("Name", self._name))
        self.setLayout(column(Banner(presets.OAUTH_NOTICE), fields, spacing=12))
        self._address.textChanged.connect(self.changed)

    def is_complete(self) -> bool:
        return bool(self._address.text().strip())

    def connection(self) -> Connection:
        address, name = self._address.text().strip(), self._name.text().strip()

        def connect(workspace: Workspace) -> Card:
            from deskhand_tools.calendar.caldav import api

            return api.subscribe(workspace, address, name)

        return connect


class MatrixForm(AccountForm):
    agreement = (
        "Recent messages are copied to this computer, decrypted, without being marked as read."
        " Nothing is sent, and no invitation is accepted, without your approval."
    )

    def __init__(self) -> None:
        super().__init__()
        self._user = LineEdit("Matrix id", placeholder="@you:example.org")
        self._password = SecretField("Password")
        self._server = LineEdit("Homeserver", placeholder="Found if empty")
        fields = form(
            ("Matrix id", self._user), ("Password", self._password), ("Homeserver", self._server)
        )
        about = Banner(NEW_DEVICE) if link.is_installed() else Banner(link.NOT_INSTALLED, "warning")
        self.setLayout(column(fields, about, spacing=12))
        for field in (self._user, self._password):
            field.textChanged.connect(self.changed)

    def is_complete(self) -> bool:
        return bool(self._user.text().strip() and self._password.text())

    def is_possible(self) -> bool:
        return link.is_installed()

    def connection(self) -> Connection:
        given = self._user.text(), self._password.text(), self._server.text()

        def connect(workspace: Workspace) -> Card:
            from deskhand_tools.matrix.connecting import UNVERIFIED, connect_matrix

            card = connect_matrix(workspace, *given)
            return replace(card, notes=tuple(note for note in card.notes if note != UNVERIFIED))

        return connect


def _connect_mail(workspace: Workspace, **given: Any) -> Card:
    from deskhand_tools.mail.connecting import connect_mail

    return connect_mail(workspace, **given)


def _on_this_computer(server: str) -> bool:
    try:
        return is_loopback(urlsplit("//" + server.strip().rpartition("//")[2]).hostname or "")
    except ValueError:
        return False
