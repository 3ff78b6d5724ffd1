"""Wayland's GlobalShortcuts portal. The desktop may ask the user, and may pick other keys."""

import os
import threading
from collections import deque
from contextlib import suppress
from typing import Any

from jeepney import (
    DBusAddress,
    DBusErrorResponse,
    HeaderFields,
    MatchRule,
    Properties,
    new_method_call,
)
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg
from PySide6.QtCore import Qt, Signal

from deskhand.desktop.hotkey.base import UNAVAILABLE, Chord, Hotkey, ShortcutError
from deskhand.desktop.launcher import APP_ID

PATH, BUS = "/org/freedesktop/portal/desktop", "org.freedesktop.portal.Desktop"
SHORTCUTS = DBusAddress(PATH, BUS, "org.freedesktop.portal.GlobalShortcuts")
REGISTRY = DBusAddress(PATH, BUS, "org.freedesktop.host.portal.Registry")
NAMES = {"Ctrl": "CTRL", "Alt": "ALT", "Shift": "SHIFT", "Meta": "LOGO"}
REFUSED = "The desktop did not grant the shortcut. Choose another, or bind “deskhand quick”."
TOKEN = "XDG_ACTIVATION_TOKEN"
WAIT_SECONDS = 10


class PortalHotkey(Hotkey):
    _activated = Signal(str)
    _failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._stop = threading.Event()
        self._activated.connect(self._press, Qt.ConnectionType.QueuedConnection)
        self._failed.connect(self.report, Qt.ConnectionType.QueuedConnection)

    def grab(self, chord: Chord) -> None:
        self._stop = threading.Event()
        threading.Thread(target=self._listen, args=(chord, self._stop), daemon=True).start()

    def check(self, chord: Chord) -> None:
        """Only look for the portal, since binding would bring up the desktop's dialog."""
        try:
            with open_dbus_connection() as connection:
                question = Properties(SHORTCUTS).get("version")
                unwrap_msg(connection.send_and_get_reply(question, timeout=WAIT_SECONDS))
        except (DBusErrorResponse, OSError, KeyError, ValueError, RuntimeError):
            raise ShortcutError(UNAVAILABLE) from None

    def release(self) -> None:
        self._stop.set()  # The session ends with its connection.

    def _press(self, token: str) -> None:
        """Pass on the compositor's leave to take the focus, which Qt reads from the environment."""
        if token:
            os.putenv(TOKEN, token)
        self.pressed.emit()

    def _listen(self, chord: Chord, stop: threading.Event) -> None:
        try:
            with open_dbus_connection() as connection:
                session = _Session(connection, stop)
                session.bind(chord)
                while press := session.wait_for("Activated"):
                    self._activated.emit(press[3].get("activation_token", ("s", ""))[1])
        except (ShortcutError, DBusErrorResponse, OSError, KeyError, RuntimeError) as error:
            if not stop.is_set():
                self._failed.emit(str(error) if isinstance(error, ShortcutError) else UNAVAILABLE)


class _Session:
    def __init__(self, connection: Any, stop: threading.Event) -> None:
        self._connection, self._stop = connection, stop
        self._signals: deque[Any] = deque(maxlen=64)
        connection.filter(MatchRule(type="signal"), queue=self._signals)
        self._send(message_bus.AddMatch(MatchRule(type="signal", sender=BUS, path_namespace=PATH)))

    def bind(self, chord: Chord) -> None:
        # The registry is optional, and refuses sandboxed apps. Its documentation asks for this:
        # https://flatpak.github.io/xdg-desktop-portal/docs/api-reference
        with suppress(DBusErrorResponse):
            self._send(new_method_call(REGISTRY, "Register", "sa{sv}", (APP_ID, {})))
        # A token becomes part of an object path, where the dots of the app's id are not allowed.
        options = {"handle_token": ("s", "create"), "session_handle_token": ("s", "deskhand")}
        session = self._request("CreateSession", "a{sv}", options)["session_handle"][1]
        trigger = "+".join((*(NAMES[name] for name in chord.modifiers), chord.keysym()))
        details = {"description": ("s", "Open the quick box"), "preferred_trigger": ("s", trigger)}
        # A desktop remembers the keys of an id that it has seen, and would ignore new ones.
        shortcuts = [(f"quick-box-{trigger}", details)]
        options = {"handle_token": ("s", "bind")}
        bound = self._request("BindShortcuts", "oa(sa{sv})sa{sv}", session, shortcuts, "", options)
        if not bound.get("shortcuts", ("", []))[1]:
            raise ShortcutError(REFUSED)

    def wait_for(self, member: str) -> Any:
        """The body of the next such signal, or None once released."""
        while not self._stop.is_set():
            with suppress(TimeoutError):
                signal = self._connection.recv_until_filtered(self._signals, timeout=0.5)
                if signal.header.fields[HeaderFields.member] == member and not self._stop.is_set():
                    return signal.body
        return None

    def _request(self, method: str, signature: str, *arguments: object) -> Any:
        self._send(new_method_call(SHORTCUTS, method, signature, arguments))
        response = self.wait_for("Response")
        if response is None or response[0] != 0:
            raise ShortcutError(REFUSED)
        return response[1]

    def _send(self, message: Any) -> Any:
        return unwrap_msg(self._connection.send_and_get_reply(message, timeout=WAIT_SECONDS))
