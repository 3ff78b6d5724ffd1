"""What the forms that connect an account have in common."""

from collections.abc import Callable
from typing import ClassVar
from urllib.parse import urlsplit

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from deskhand.ui.accounts.issue import Issue
from deskhand.ui.accounts.password import SecretField
from deskhand.ui.kit.controls import Button, Choice, LineEdit
from deskhand.ui.kit.dialogs import form
from deskhand.ui.kit.layout import column, divider, row
from deskhand.ui.kit.panels import Banner
from deskhand.ui.kit.text import Label
from deskhand.ui.shell import Shell
from deskhand_tools.accounts import presets
from deskhand_tools.accounts.store import Account
from deskhand_tools.connections import is_loopback
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace

Connection = Callable[[Workspace], Card]
OTHER, NEEDS_OAUTH = "", "oauth"


class Agreement(QWidget):
    """The `box` by which the user agrees to fetching, over what that means."""

    def __init__(self, meaning: str) -> None:
        super().__init__()
        self.box = QCheckBox("Let Deskhand fetch from this account in the background")
        explained = row(26, Label(meaning, "caption", wrap=True), spacing=0)
        self.setLayout(column(divider(), 8, self.box, explained, spacing=4))


class AccountForm(QWidget):
    """The fields for one kind of account.

    Attributes:
        changed: Fields came or went, or `is_complete` may have another answer.
        title: Of its dialog.
        purpose: Shown under the kind's name in the list of accounts to add, beside the `button`.
        agreement: What the user agrees to by connecting.
        alternative: The kind to offer instead when `is_possible` is false.
    """

    changed = Signal()
    kind: ClassVar[str]
    title: ClassVar[str]
    purpose: ClassVar[str]
    agreement: ClassVar[str]
    button: ClassVar[str] = "Connect"
    alternative: ClassVar[str] = ""

    @staticmethod
    def issues(ctx: Context) -> list[Issue]:
        """What the syncs of this kind have left for the user to settle."""
        return []

    @staticmethod
    def next_step(shell: Shell, account: Account) -> tuple[str, Button] | None:
        """What an account that works still lacks, and the button for that."""
        return None

    def connection(self) -> Connection:
        """What tests the connection and stores the account. It waits on the network."""
        raise NotImplementedError

    def is_complete(self) -> bool:
        raise NotImplementedError

    def is_possible(self) -> bool:
        return True

    def needs_browser(self) -> bool:
        """Whether the chosen provider is connected from an address, with OAuth."""
        return False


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

    def needs_browser(self) -> bool:
        return not self.is_possible()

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
        self._help.setText(
            presets.get(key).password_help if key and possible else presets.ANY_PASSWORD
        )
        self._notice.setVisible(not possible)
        self.changed.emit()


def on_this_computer(server: str) -> bool:
    try:
        return is_loopback(urlsplit("//" + server.strip().rpartition("//")[2]).hostname or "")
    except ValueError:
        return False
