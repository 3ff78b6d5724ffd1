"""Connecting a model server, and its part of Settings."""

import threading
from functools import partial

from PySide6.QtWidgets import QWidget

from deskhand.inference.remote import Connected, Server
from deskhand.ui.accounts.password import SecretField
from deskhand.ui.kit.controls import Button, LineEdit
from deskhand.ui.kit.dialogs import Dialog, confirm, form
from deskhand.ui.kit.layout import clear, column
from deskhand.ui.kit.panels import Banner, group, setting
from deskhand.ui.kit.text import Label, shorten
from deskhand.ui.models.manager import ModelStatus
from deskhand.ui.shell import Shell
from deskhand_models.errors import ServerError
from deskhand_models.server.address import Address
from deskhand_tools.accounts.provider import WHERE_KEPT

KINDS = "Another computer can run the model, with llama-server, vLLM or Ollama."
UNTYPED = "Your requests and the results of tools, such as events and mail, go to that computer."
UNKEPT = " No keyring took the key, so it lasts until you quit."


class ServerPanel(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._rows = column(spacing=16)
        self.setLayout(self._rows)

    def show_status(self, status: ModelStatus) -> None:
        clear(self._rows)
        server = status.server
        edit = Button("Change…" if server else "Connect a server…", partial(self._edit, server))
        leave = partial(Button, "Disconnect", self._disconnect)
        if server:
            address = server.address
            detail = " ".join(
                filter(None, (address.disclosure(), address.exposure(), status.fallback_note))
            )
            detail += "" if server.saved else " It is set for this run only."
            line = setting(shorten(server.title, 80), detail, edit, leave())
        elif status.server_problem:
            line = setting("The address cannot be used", status.server_problem, edit, leave())
        else:
            line = setting("The model runs on this computer", KINDS, edit)
        if server and server.trouble:
            self._rows.addWidget(Banner(server.trouble, "warning"))
        self._rows.addWidget(group("Model server", line))

    def _edit(self, server: Server | None) -> None:
        ServerDialog(self._shell, server).open()

    def _disconnect(self) -> None:
        text = "Its address and key are forgotten, and the model runs on this computer."
        confirm(self, "Disconnect the server?", text, "Disconnect", self._shell.models.leave_server)


class ServerDialog(Dialog):
    """Connects a server. Nothing is sent before Connect, or kept unless it answers."""

    def __init__(self, shell: Shell, server: Server | None = None) -> None:
        super().__init__(shell.dialog_parent(), "Connect a model server", 540)
        self._shell = shell
        self._stop = _Stop(shell.closing)
        url, name = (server.address.url, shell.settings.server_model) if server else ("", "")
        self._address = LineEdit("Address", url, "http://192.168.1.20:8080/v1")
        self._key = SecretField("API key")
        has_key = server and server.saved and shell.settings.server_has_key
        self._key.setPlaceholderText("As before, for the same host" if has_key else "If it has one")
        self._name = LineEdit("Model", name, "As the server lists it")
        self._fields = {"Address": self._address, "API key": self._key, "Model": self._name}
        self._disclosure, self._exposure = Banner(), Banner(role="warning")
        self.body.addWidget(Label(KINDS, "muted", wrap=True))
        self.body.addLayout(form(*self._fields.items()))
        self.body.addWidget(Label(WHERE_KEPT.replace("It is", "The key is"), "caption", wrap=True))
        self.body.addLayout(column(self._disclosure, self._exposure, None))
        self.add_button("Cancel", self.reject)
        self._submit = self.add_button("Connect", self._connect, "primary", default=True)
        self._address.textChanged.connect(self._typed)
        self._address.setFocus()
        self._typed()

    def done(self, result: int) -> None:
        self._stop.set()
        super().done(result)

    def _typed(self) -> None:
        try:
            address = Address.parse(self._address.text())
        except ServerError:
            address = None
        self._disclosure.show_text(address.disclosure() if address else UNTYPED)
        self._exposure.show_text(address.exposure() if address else "")
        self._submit.setEnabled(bool(self._address.text().strip()))
        if self.isVisible():
            self.show_error("")

    def _connect(self) -> None:
        remote, stop = self._shell.services.models.remote, self._stop
        url, key, name = (field.text() for field in self._fields.values())
        self._set_busy(True)
        self.show_error("")
        self._shell.run(
            lambda: remote.connect(Address.parse(url), key, name, stop),
            self._connected,
            self._failed,
        )

    def _connected(self, connected: Connected) -> None:
        title = shorten(connected.server.title, 80)
        self._shell.toast(f"Connected: {title}.{'' if connected.key_kept else UNKEPT}")
        self.accept()
        self._shell.models.joined_server()

    def _failed(self, problem: str) -> None:
        self._set_busy(False)
        self.show_error(problem)
        self._address.setFocus()

    def _set_busy(self, busy: bool) -> None:
        self._submit.set_label("Connecting…" if busy else "Connect")
        for control in (self._submit, *self._fields.values()):
            control.setEnabled(not busy)


class _Stop(threading.Event):
    """A stop flag that quitting also sets, so that the app need not wait for a silent server."""

    def __init__(self, closing: threading.Event) -> None:
        super().__init__()
        self._closing = closing

    def is_set(self) -> bool:
        return super().is_set() or self._closing.is_set()
