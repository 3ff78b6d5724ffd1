"""The dialog that connects all that an email address has.

The network libraries are slow to load, so they are imported on the threads that use them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from shiboken6 import isValid

from deskhand.ui.accounts.browser import BrowserWait
from deskhand.ui.accounts.client import ClientDialog
from deskhand.ui.accounts.found import FoundPanel
from deskhand.ui.kit.controls import LineEdit
from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.kit.layout import STRETCH, clear, column, frame, row
from deskhand.ui.kit.panels import Spinner
from deskhand.ui.kit.text import Label, announce
from deskhand.ui.shell import Shell

if TYPE_CHECKING:
    from deskhand_tools.connect.connecting import Outcome
    from deskhand_tools.connect.discovery import Found

PURPOSE = "Deskhand finds the mail, calendars, tasks and contacts of your email address."


class AddressDialog(Dialog):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.dialog_parent(), "Connect an account", 600)
        self.shell = shell
        self._panel: FoundPanel | None = None
        self._address = LineEdit("Email address", placeholder="you@example.org")
        self._results, self._wait = column(), BrowserWait(shell, self)
        parts = Label(PURPOSE, "muted", wrap=True), self._address, self._results, self._wait
        self.body.addLayout(column(*parts, STRETCH, spacing=12))
        self._doing = Label(role="muted")
        self._busy = frame(row(Spinner(), self._doing))
        self.buttons.insertWidget(0, self._busy)
        self._own = self.add_button("Use your own client…", self._set_up, "flat", left=True)
        self._plain = self.add_button("Use an app password", self._use_password, "flat", left=True)
        self._cancel = self.add_button("Cancel", self.reject)
        self._submit = self.add_button("Continue", self._go_on, "primary", default=True)
        self._address.textChanged.connect(lambda: self._show(None))
        self._show(None)
        self._address.setFocus()

    def fit(self) -> None:
        """Fit the height to what was found. It shrinks too."""
        if layout := self.layout():
            layout.activate()
            self.resize(self.width(), layout.totalHeightForWidth(self.width()))

    def _show(self, found: Found | None) -> None:
        clear(self._results)
        self._panel = panel = FoundPanel(found) if found else None
        self.error.hide()
        if panel:
            self._results.addWidget(panel)
            panel.show()
            panel.changed.connect(self._update)
        self._set_busy("")
        if panel and found:
            panel.focus_first_field()
            announce(self, f"Found {', '.join(offer.title for offer in found.offers)}")

    def _set_busy(self, doing: str) -> None:
        self._doing.setText(doing)
        self._busy.setVisible(bool(doing))
        self._wait.hide()
        for part in filter(None, (self._address, self._panel)):
            part.setEnabled(not doing)
        if doing:
            self.error.hide()
            announce(self, doing)
        self._update()

    def _update(self) -> None:
        panel, idle = self._panel, not self._doing.text()
        issuer = panel.found.issuer if panel else None
        if not panel:
            verb, ready = "Continue", bool(self._address.text().strip())
        elif issuer and not issuer.client_id:
            verb, ready = "Set up sign-in…", True
        else:
            verb, ready = (
                f"Sign in with {issuer.name}" if issuer else "Connect",
                panel.is_complete(),
            )
        self._submit.set_label(verb)
        self._submit.setEnabled(ready and idle)
        # A password's test cannot be called back.
        self._cancel.set_label("Hide" if panel and not (idle or issuer) else "Cancel")
        self._plain.setVisible(bool(idle and issuer and panel and panel.found.preset))
        self._own.setVisible(bool(idle and issuer and issuer.client_id and self.error.isVisible()))
        self.fit()

    def _go_on(self) -> None:
        if not self._panel:
            self._find()
        elif (issuer := self._panel.found.issuer) and not issuer.client_id:
            self._set_up()
        else:
            self._connect(self._panel)

    def _find(self) -> None:
        workspace, address = self.shell.services.workspace, self._address.text()

        def work() -> Found:
            from deskhand_tools.connect.discovery import find

            return find(workspace, address)

        self._set_busy("Looking…")
        self.shell.run(work, self._show, self._failed)

    def _set_up(self) -> None:
        if self._panel and self._panel.found.issuer:
            dialog = ClientDialog(self.shell, self, self._panel.found.issuer)
            dialog.accepted.connect(self._find)
            dialog.open()

    def _use_password(self) -> None:
        if self._panel:
            self._show(self._panel.found.with_password())

    def _connect(self, panel: FoundPanel) -> None:
        shell, wait, workspace = self.shell, self._wait, self.shell.services.workspace
        found, password = panel.found, panel.password.text()
        chosen = panel.kinds(), panel.name.text(), panel.user.text()

        def work() -> Outcome:
            from deskhand_tools.connect import connecting

            request = connecting.Request(found, *chosen)
            if found.issuer:
                return connecting.with_browser(workspace, request, wait.browser())
            return connecting.with_password(workspace, request, password)

        def connected(outcome: Outcome) -> None:
            shell.poll()
            shell.sync_requested.emit()
            done = ", ".join(item.title for item in outcome.card.items)
            if outcome.failures:
                failed(" ".join((f"Connected: {done}.", *outcome.failures)))
                return
            if isValid(self):
                self.accept()
            shell.toast(" ".join((f"{outcome.card.headline}.", *outcome.card.notes)))

        def failed(message: str) -> None:
            from deskhand_tools.accounts.oauth.redirect import CANCELLED

            if not wait.cancelled.is_set():
                self._failed(message)
            elif message != CANCELLED:
                shell.fail(f"{found.address}: {message}")

        self._set_busy("Connecting…")
        shell.run(work, connected, failed)

    def _failed(self, message: str) -> None:
        self.error.show_text(message)
        self._set_busy("")
        (self._submit if self._panel else self._address).setFocus()
