"""Notifications on Linux, by the freedesktop.org specification."""

import html
import logging
import os
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from queue import Queue
from typing import Any

from jeepney import DBusAddress, HeaderFields, MatchRule, new_method_call
from jeepney.bus_messages import message_bus
from jeepney.io.threading import open_dbus_router
from jeepney.wrappers import unwrap_msg
from PySide6.QtCore import QObject, Qt, Signal

from deskhand.desktop.launcher import APP_ID
from deskhand.desktop.notifications.base import Action, Notification, sendable

NAME, PATH = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
TOKEN = "XDG_ACTIVATION_TOKEN"
CLICK = "default"
WAIT_SECONDS = 5

log = logging.getLogger(__name__)


class BusNotifier(QObject):
    """Keeps one connection, since GNOME removes a notification whose sender leaves the bus."""

    _invoked = Signal(object, str)

    def __init__(self, icon: Path) -> None:
        super().__init__()
        self._invoked.connect(self._act, Qt.ConnectionType.QueuedConnection)
        self._client = _Client(icon, self._invoked.emit)
        self._thread = threading.Thread(target=self._client.serve, daemon=True)
        self._thread.start()

    def show(self, notification: Notification) -> None:
        self._client.inbox.put(partial(self._client.show, notification))

    def withdraw(self, notification: Notification) -> None:
        self._client.inbox.put(partial(self._client.withdraw, notification))

    def close(self) -> None:
        self._client.inbox.put(None)
        self._thread.join(1)

    def _act(self, action: Action, token: str) -> None:
        """On Wayland the token lets a window take the focus: ours, or that of a browser."""
        if token:
            os.putenv(TOKEN, token)  # Qt reads and clears it behind os.environ's back.
        try:
            action()
        finally:
            os.unsetenv(TOKEN)


class _Client:
    """The thread's side. `inbox` brings it work, the server's signals, and None to end."""

    def __init__(self, icon: Path, invoke: Callable[[Action, str], object]) -> None:
        self.inbox: Queue[Any] = Queue()
        self._icon, self._invoke = icon, invoke
        self._connection = ExitStack()
        self._router: Any = None
        # By the server's own name and its id, since a server that starts again counts from 1.
        self._shown: dict[tuple[str, int], Notification] = {}
        self._token: tuple[Notification, str] | None = None

    def serve(self) -> None:
        with self._connection:
            while (item := self.inbox.get()) is not None:
                self._attempt(item if callable(item) else partial(self._hear, item))
            for notification in list(self._shown.values()):
                self._attempt(partial(self.withdraw, notification))

    def show(self, notification: Notification) -> None:
        abilities = self._call("GetCapabilities").body[0]
        title, text = sendable(notification.title), sendable(notification.text)
        if "body-markup" in abilities:  # A title is never read as markup.
            text = html.escape(text, quote=False)
        actions = _actions(notification) if "actions" in abilities else {}
        labels = [word for key, (label, _) in actions.items() for word in (key, label)]
        # Our own window plays the sound.
        hints = {"suppress-sound": ("b", True), "desktop-entry": ("s", APP_ID)}
        expiry = 0 if notification.buttons else -1  # It stays until it is withdrawn.
        arguments = "Deskhand", 0, str(self._icon), title, text, labels, hints, expiry
        reply = self._call("Notify", "susssasa{sv}i", *arguments)
        if _actions(notification):
            self._shown[reply.header.fields[HeaderFields.sender], reply.body[0]] = notification

    def withdraw(self, notification: Notification) -> None:
        for server, number in [key for key, one in self._shown.items() if one is notification]:
            del self._shown[server, number]
            address = DBusAddress(PATH, server, NAME)
            self._router.send(new_method_call(address, "CloseNotification", "u", (number,)))

    def _hear(self, signal: Any) -> None:
        number, value = signal.body
        fields = signal.header.fields
        key, member = (fields[HeaderFields.sender], number), fields[HeaderFields.member]
        if not (notification := self._shown.get(key)):
            return
        if member == "ActivationToken":
            self._token = notification, value
        elif member == "NotificationClosed":
            del self._shown[key]
        elif member == "ActionInvoked" and (action := _actions(notification).get(value)):
            token = self._token[1] if self._token and self._token[0] is notification else ""
            self._token = None
            self._invoke(action[1], token)

    def _call(self, method: str, signature: str | None = None, *arguments: object) -> Any:
        if not self._router:
            self._router = self._connection.enter_context(open_dbus_router())
            rule = MatchRule(type="signal", interface=NAME, path=PATH)
            self._router.filter(rule, queue=self.inbox)
            self._router.send(message_bus.AddMatch(rule))
        call = new_method_call(DBusAddress(PATH, NAME, NAME), method, signature, arguments)
        reply = self._router.send_and_get_reply(call, timeout=WAIT_SECONDS)
        unwrap_msg(reply)
        return reply

    def _attempt(self, work: Action) -> None:
        try:
            work()
        except Exception:  # Whatever the bus or its server does, the next one gets its turn.
            log.warning("A notification failed", exc_info=True)


def _actions(notification: Notification) -> dict[str, tuple[str, Action]]:
    """Each action's label and work, by the key that the server reports."""
    click = {CLICK: ("Show", notification.on_click)} if notification.on_click else {}
    return click | {str(key): button for key, button in enumerate(notification.buttons.items())}
