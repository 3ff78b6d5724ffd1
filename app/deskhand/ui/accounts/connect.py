"""The dialog that connects one account by hand. Nothing is stored until that has worked."""

from functools import partial

from shiboken6 import isValid

from deskhand.ui.accounts.address import AddressDialog
from deskhand.ui.accounts.forms import FORMS
from deskhand.ui.accounts.forms.base import Agreement
from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.kit.layout import STRETCH, column, frame, row
from deskhand.ui.kit.panels import Spinner
from deskhand.ui.kit.text import Label, announce
from deskhand.ui.shell import Shell
from deskhand_tools.core.result import Card

TESTING = "Testing the connection…"


class ConnectDialog(Dialog):
    def __init__(self, shell: Shell, kind: str) -> None:
        super().__init__(shell.dialog_parent(), FORMS[kind].title, 580)
        self.shell = shell
        self.form = FORMS[kind]()
        self._agreement = Agreement(self.form.agreement)
        self._agree = self._agreement.box
        self.body.addLayout(column(self.form, self._agreement, STRETCH, spacing=12))
        self._busy = frame(row(Spinner(), Label(TESTING, "muted")))
        self.buttons.insertWidget(0, self._busy)
        self._cancel = self.add_button("Cancel", self.reject)
        other = FORMS.get(self.form.alternative, self.form)
        self._instead = self.add_button(f"{other.button} instead", self._switch)
        self._by_address = self.add_button("Enter your address", self._ask_address, "primary")
        self._submit = self.add_button("Connect", self._connect, "primary", default=True)
        self.form.changed.connect(self._update)
        self._agree.toggled.connect(self._update)
        self._set_busy(False)

    def fit(self) -> None:
        """Fit the height to the fields. It shrinks too, since providers differ in their fields."""
        if (layout := self.layout()) and (inner := self.form.layout()):
            inner.activate()
            layout.activate()
            self.resize(self.width(), layout.totalHeightForWidth(self.width()))

    def _update(self) -> None:
        possible, idle = self.form.is_possible(), self.form.isEnabled()
        self._agreement.setVisible(possible)
        self._instead.setVisible(not possible and bool(self.form.alternative))
        self._by_address.setVisible(self.form.needs_browser())
        self._submit.setVisible(possible)
        ready = possible and self._agree.isChecked() and self.form.is_complete()
        self._submit.setEnabled(ready and idle)
        self.fit()

    def _set_busy(self, busy: bool) -> None:
        self.form.setEnabled(not busy)
        self._agree.setEnabled(not busy)
        self._busy.setVisible(busy)
        self._cancel.set_label("Hide" if busy else "Cancel")  # A test cannot be called back.
        self._update()

    def _switch(self) -> None:
        self.reject()
        ConnectDialog(self.shell, self.form.alternative).open()

    def _ask_address(self) -> None:
        self.reject()
        AddressDialog(self.shell).open()

    def _connect(self) -> None:
        shell, focus = self.shell, self.focusWidget()

        def connected(card: Card) -> None:
            if isValid(self):
                self.accept()
            shell.poll()
            notes = card.notes[1:]  # The first is the agreement, which the dialog has shown.
            shell.toast(" ".join((f"{card.headline}.", *notes)))
            shell.sync_requested.emit()

        def failed(message: str) -> None:
            if not (isValid(self) and self.isVisible()):
                shell.fail(f"The account was not connected. {message}")
                return
            self._set_busy(False)
            self.show_error(message)
            (focus or self._submit).setFocus()

        work = partial(self.form.connection(), shell.services.workspace)
        self.error.hide()
        self._set_busy(True)
        announce(self, TESTING)
        shell.run(work, connected, failed)
