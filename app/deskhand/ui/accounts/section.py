"""The Accounts section of Settings: what is connected, how its sync went, and what needs a look."""

from functools import partial

from PySide6.QtWidgets import QWidget

from deskhand.ui.accounts.address import AddressDialog
from deskhand.ui.accounts.attention import issues, needs_password, needs_sign_in, why_password
from deskhand.ui.accounts.connect import ConnectDialog
from deskhand.ui.accounts.forms import FORMS
from deskhand.ui.accounts.issue import Cause, Issue
from deskhand.ui.accounts.password import PasswordDialog
from deskhand.ui.accounts.sign_in import SignInDialog
from deskhand.ui.kit.controls import Button, IconButton
from deskhand.ui.kit.dialogs import confirm
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, clear, column, frame, row
from deskhand.ui.kit.panels import Banner, Spinner, group, setting
from deskhand.ui.kit.text import ElidedLabel, Label
from deskhand.ui.settings.general import minutes
from deskhand.ui.settings.section import Section
from deskhand.ui.shell import Shell
from deskhand_tools.accounts import removal, store
from deskhand_tools.accounts.provider import AccountProvider, provider_of
from deskhand_tools.accounts.secrets import SIGN_IN_AGAIN
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context

ISSUES_SHOWN = 5


class AccountsSection(Section):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shown: object = None
        self._error = Banner("", "danger", Button("Try again", self.refresh, "flat"))
        self._issues, self._accounts = column(), column()
        self._listing = frame(column(self._issues, self._accounts, spacing=16))
        self._sync = Button("Sync now", shell.sync_requested.emit, icon="arrows-clockwise")
        self._spinner = Spinner()
        every = self.choice("Fetch every", "sync_minutes", [1, 5, 15, 30, 60], minutes)
        detail = "Also at the start, and when the network returns."
        fetch = setting("Fetch every", detail, self._spinner, every, self._sync)
        self._fetching = group("Sync", fetch)
        adding = group("Add an account", self._offer_address(), *map(self._offer, FORMS))
        self.setLayout(column(self._error, self._listing, self._fetching, adding, spacing=24))
        for part in (self._listing, self._fetching, self._spinner):
            part.hide()
        shell.syncing.connect(self._show_syncing)

    def refresh(self) -> None:
        super().refresh()
        self.shell.read(_gather, self._show, self._error.show_text)

    def _provider(self, kind: str) -> AccountProvider:
        return provider_of(self.shell.services.workspace, kind)

    def _offer_address(self) -> QWidget:
        button = Button("Connect", lambda: AddressDialog(self.shell).open(), "primary")
        button.setAccessibleName("Connect an email address")
        button.setMinimumWidth(104)
        purpose = Label("Google, Microsoft and most others", "caption")
        return _line("at", [Label("Everything at your email address"), purpose], [button])

    def _offer(self, kind: str) -> QWidget:
        provider, form = self._provider(kind), FORMS[kind]
        button = Button(form.button, lambda: ConnectDialog(self.shell, kind).open())
        button.setAccessibleName(f"Add {provider.title.lower()}")
        button.setMinimumWidth(104)
        return _line(
            provider.icon, [Label(provider.title), Label(form.purpose, "caption")], [button]
        )

    def _show(self, found: tuple[list[Account], list[Issue]]) -> None:
        accounts, open_issues = found
        self._error.hide()
        if self._shown == (found, self.shell.settings):  # Rebuilding would lose the focus.
            return
        self._shown = found, self.shell.settings
        clear(self._issues)
        clear(self._accounts)
        banners = [issue for issue in open_issues if issue.cause is not Cause.PASSWORD]
        for issue in banners[:ISSUES_SHOWN]:
            button = Button(issue.button, partial(issue.settle, self.shell))
            button.setAccessibleDescription(issue.text)
            self._issues.addWidget(Banner(issue.text, "warning", button))
        if rest := len(banners[ISSUES_SHOWN:]):
            self._issues.addWidget(Label(f"{rest:,} more will follow these.", "caption"))
        self._accounts.addWidget(group("Connected", *map(self._account, accounts)))
        self._listing.setVisible(bool(accounts))
        self._fetching.setVisible(bool(accounts))

    def _account(self, account: Account) -> QWidget:
        provider, last = self._provider(account.kind), account.last_sync
        synced = f"synced {self.shell.phrasing.moment(last)}" if last else "not synced yet"
        words = [
            ElidedLabel(account.name, "strong"),
            Label(f"{provider.title} · {synced}", "caption"),
        ]
        ask = partial(self._ask_credential, account)
        controls: list[QWidget] = []
        if needs_password(account):
            words.append(_problem(why_password(account)))
            controls.append(Button("Enter password", ask, "primary"))
        elif needs_sign_in(account):
            words.append(_problem(account.problem.replace(SIGN_IN_AGAIN, "").strip()))
            controls.append(Button("Sign in again", ask, "primary"))
        elif account.problem:
            words.append(_problem(account.problem))
        elif account.kind in FORMS and (step := FORMS[account.kind].next_step(self.shell, account)):
            words.append(_problem(step[0]))
            controls.append(step[1])
        if account.secret_key and not controls and (provider.keeps_secret or account.problem):
            what = "New sign-in" if account.issuer else "New password"
            controls.append(IconButton("key", f"{what} for {account.name}", ask))
        controls.append(
            IconButton("trash", f"Remove {account.name}", partial(self._ask_removal, account))
        )
        return _line(provider.icon, words, controls)

    def _show_syncing(self, syncing: bool) -> None:
        self._spinner.setVisible(syncing)
        self._sync.set_label("Syncing…" if syncing else "Sync now")

    def _ask_credential(self, account: Account) -> None:
        (SignInDialog if account.issuer else PasswordDialog)(self.shell, account).open()

    def _ask_removal(self, account: Account) -> None:
        shell = self.shell

        def removed(card: Card) -> None:
            shell.poll()
            shell.toast(f"{account.name} was removed. {card.notes[0]}")

        def remove() -> None:
            shell.toast(f"Removing {account.name}…")  # It waits for a sync that is under way.
            # A turn that has just read the account would save that text after it was erased.
            work = partial(removal.remove, shell.services.workspace, account.id)
            shell.worker.between_turns(work, removed, shell.fail)

        meaning = self._provider(account.kind).removal_warning
        confirm(self, f"Remove {account.name}?", meaning, "Remove", remove)


def _gather(ctx: Context) -> tuple[list[Account], list[Issue]]:
    return store.list_all(ctx), issues(ctx)


def _problem(text: str) -> Label:
    return Label(text, "warning", wrap=True, selectable=True)


def _line(icon: str, words: list[Label], controls: list[QWidget]) -> QWidget:
    tile = Glyph(icon, "accent_text", 36, "accent_soft")
    text = column(STRETCH, *words, STRETCH, spacing=0)
    return frame(
        row(tile, (text, 1), row(*controls, spacing=4), spacing=12, margins=(16, 10, 16, 10))
    )
