"""The strip along the foot of the window: the model, the network and the last sync."""

from datetime import datetime, timedelta

from PySide6.QtCore import QTimer

from deskhand.ui.kit import icons
from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.layout import STRETCH, row
from deskhand.ui.kit.text import Label, shorten, tooltip
from deskhand.ui.models.manager import ModelStatus
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell
from deskhand_tools.accounts.store import Account, list_all
from deskhand_tools.core.workspace import Context
from deskhand_tools.network.backend import State, Status
from deskhand_tools.network.system import NETWORK

NETWORK_MS = 15_000


class StatusStrip(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.setObjectName("status")
        self._accounts: list[Account] = []
        self._problems: list[str] = []
        self._syncing = self._asking = self._stopped = False
        self._fetched = (0, 0)  # Of a large mailbox: the messages that are here, and all.
        self.model = Button("", lambda: shell.go("settings", "models"), "quiet", "cpu")
        self.sync = Button("", self._sync, "quiet", "arrows-clockwise")
        self.stop = Button("Stop", self._stop, "quiet")
        self.stop.setAccessibleName("Stop fetching older mail")
        self._signal = icons.Glyph("wifi-high", size=16)
        self.network = Label(role="caption")
        parts = self.model, STRETCH, self._signal, self.network, 8, self.sync, self.stop
        self.setLayout(row(*parts, spacing=4, margins=(8, 2, 8, 2)))
        shell.models.changed.connect(self._show_model)
        shell.worker.activity_changed.connect(self._show_model)
        shell.syncing.connect(self._set_syncing)
        shell.fetching.connect(self._set_fetched)
        shell.sync_requested.connect(self._resume)
        shell.minute_passed.connect(self._show_sync)
        timer = QTimer(self, interval=NETWORK_MS)
        timer.timeout.connect(self._ask_network)
        timer.start()
        self._show_model()
        self._show_sync()

    def refresh(self) -> None:
        self.shell.read(_read_accounts, self._set_accounts)
        self._ask_network()

    def _set_model(self, text: str, icon: str, tone: str, hint: str) -> None:
        _set_button(self.model, text, icon, tone, hint)
        self.model.setAccessibleName(f"Choose a model: {text}")

    def _show_model(self) -> None:
        models, tone = self.shell.models, "muted"
        if models.download:
            text = models.download.describe()
        elif models.status is None:
            text = "Model"
        elif models.status.server or models.status.server_problem:
            self._show_server(models.status)
            return
        elif models.status.current and models.status.ready:
            text = self.shell.worker.activity or models.status.current.title
            tone = "warning" if models.problem else "muted"
        else:
            text, tone = "No model", "warning"
        self._set_model(text, "cpu", tone, models.problem or "Choose a model")

    def _show_server(self, status: ModelStatus) -> None:
        """Show the server, host first, so that no long name can push that out of sight."""
        server = status.server
        if server is None:
            self._set_model(
                "Model server needs a look", "warning", "warning", status.server_problem
            )
        elif server.trouble:
            text = self.shell.worker.activity or f"{server.address} did not answer"
            hint = f"{server.trouble} {status.fallback_note}"
            self._set_model(text, "warning", "warning", hint)
        else:
            text = "  ·  ".join(filter(None, (str(server.address), server.name)))
            self._set_model(text, "hard-drives", "muted", server.address.disclosure())

    def _ask_network(self) -> None:
        if self.isVisible() and not self._asking:
            self._asking = True
            workspace = self.shell.services.workspace
            self.shell.run(lambda: NETWORK.of(workspace).status(), self._show_network)

    def _show_network(self, status: Status) -> None:
        self._asking = False
        known = status.state is not State.UNKNOWN
        name = f", {shorten(status.name, 24)}" if status.name and not status.offline else ""
        self.network.setText(status.headline() + name if known else "Network unknown")
        self.network.setToolTip(tooltip(f"Wi-Fi: {status.wifi()}. {status.advice()}".strip()))
        if status.offline:
            self._signal.set_icon("wifi-slash", "warning")
        else:
            self._signal.set_icon("wifi-high" if status.joined else "globe-simple")

    def _set_accounts(self, found: tuple[list[Account], list[str]]) -> None:
        accounts, self._problems = found
        if len(accounts) < len(self._accounts):  # The one being fetched may be gone.
            self._fetched = (0, 0)
        self._accounts = accounts
        self._show_sync()

    def _set_syncing(self, syncing: bool) -> None:
        self._syncing = syncing
        self._show_sync()

    def _set_fetched(self, done: int, total: int) -> None:
        self._fetched = done, total
        self._show_sync()

    def _stop(self) -> None:
        self._stopped = True
        self.shell.sync_stop_requested.emit()
        self._show_sync()

    def _resume(self) -> None:
        self._stopped = False
        self._show_sync()

    def _show_sync(self) -> None:
        problems = "\n".join(self._problems)
        times = [one.last_sync for one in self._accounts if one.last_sync]
        done, total = self._fetched
        behind, share = done < total, f"{done:,} of {total:,}"
        self.stop.setVisible(behind and self._syncing and not self._stopped)
        if not self._accounts:
            _set_button(self.sync, "No accounts", "cloud-slash", "muted", "Connect an account")
        elif behind and self._stopped and not problems:
            hint = "New mail still arrives. Older mail waits until you resume."
            _set_button(
                self.sync, f"Resume fetching mail ({share})", "arrows-clockwise", "muted", hint
            )
        elif self._syncing:
            text = f"Fetching mail: {share}" if behind and not self._stopped else "Syncing…"
            _set_button(self.sync, text, "arrows-clockwise", "accent_text", "")
        elif problems:
            _set_button(self.sync, "Sync needs a look", "warning", "warning", problems)
        else:
            whole = len(times) == len(self._accounts)
            text = f"Synced {self._age(min(times))}" if whole else "Not synced yet"
            _set_button(self.sync, text, "arrows-clockwise", "muted", "Sync now")

    def _age(self, moment: datetime) -> str:
        minutes = (self.shell.now() - moment) // timedelta(minutes=1)
        if minutes < 60:
            return f"{minutes} min ago" if minutes > 0 else "just now"
        return self.shell.phrasing.moment(moment)

    def _sync(self) -> None:
        if self._accounts and not self._problems:
            self.shell.sync_requested.emit()
        else:
            self.shell.go("settings", "accounts")


def _read_accounts(ctx: Context) -> tuple[list[Account], list[str]]:
    """The accounts, and their problems: failed syncs, and conflicts that the user must settle."""
    if not (accounts := list_all(ctx)):
        return [], []
    from deskhand.ui.accounts.forms.calendar import CalendarForm

    failed = [f"{one.name}: {one.problem}" for one in accounts if one.problem]
    return accounts, failed + [issue.text for issue in CalendarForm.issues(ctx)]


def _set_button(button: Button, text: str, icon: str, tone: str, hint: str) -> None:
    button.setIcon(icons.icon(icon, tone))
    button.set_label(shorten(text, 64))
    button.setToolTip(tooltip(hint))
