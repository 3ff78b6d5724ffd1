"""X11 is real here. The portal is a stand-in on a real bus; Windows and macOS are stand-ins."""

import ctypes
import plistlib
import subprocess
import threading
from contextlib import suppress
from ctypes import wintypes
from unittest.mock import Mock

import pytest
from PySide6.QtCore import QProcessEnvironment

from deskhand.desktop.hotkey.base import Chord, Hotkey, ShortcutError
from deskhand.desktop.hotkey.macos import MacHotkey
from deskhand.desktop.hotkey.windows import WM_HOTKEY, WindowsHotkey
from deskhand.desktop.hotkey.x11 import X11Hotkey
from deskhand.settings import default_shortcut

PATIENCE_MS = 20_000


def test_a_shortcut_is_read_in_any_order_and_case():
    assert Chord.parse("alt + ctrl + space") == Chord(("Ctrl", "Alt"), "Space")
    assert Chord.parse("F9") == Chord((), "F9")


@pytest.mark.parametrize("text", ["K", "F", "Shift+K", "Ctrl+", "Ctrl++", "Hyper+K", "Ctrl+F13"])
def test_a_shortcut_that_cannot_work_is_refused(text):
    with pytest.raises(ShortcutError):
        Chord.parse(text)


def test_with_no_backend_the_command_is_offered(qapp):
    hotkey = Hotkey()
    hotkey.bind("Ctrl+Alt+Space")
    assert "deskhand quick" in hotkey.problem
    hotkey.bind("")
    assert hotkey.problem == ""


def test_x11_hears_the_keys_and_tells_when_they_are_taken(display, qtbot):
    first, second = X11Hotkey(), X11Hotkey()
    try:
        first.bind("Ctrl+Alt+K")
        second.bind("Ctrl+Alt+K")
        assert first.problem == ""
        assert "Ctrl+Alt+K is taken" in second.problem
        for keys in (["ctrl+alt+k"], ["Num_Lock", "ctrl+alt+k"]):
            with qtbot.waitSignal(first.pressed, timeout=PATIENCE_MS):
                subprocess.run(["xdotool", "key", *keys], check=True)
        first.bind("Meta+F5")
        second.bind("Ctrl+Alt+K")
        assert second.problem == ""
    finally:
        first.release()
        second.release()


class Portal(threading.Thread):
    """Answers as the GlobalShortcuts interface is documented to, then presses the shortcut."""

    def __init__(self, response):
        from jeepney.bus_messages import message_bus
        from jeepney.io.blocking import open_dbus_connection

        super().__init__(daemon=True)
        self.response, self.calls, self.stop = response, {}, threading.Event()
        self.connection = open_dbus_connection()
        self.connection.send_and_get_reply(
            message_bus.RequestName("org.freedesktop.portal.Desktop")
        )
        self.start()

    def run(self):
        with self.connection:
            while not self.stop.is_set():
                with suppress(TimeoutError):
                    self.answer(self.connection.receive(timeout=0.05))

    def answer(self, message):
        from jeepney import DBusAddress, HeaderFields, MessageType, new_method_return, new_signal

        if message.header.message_type != MessageType.method_call:
            return
        root, send = "/org/freedesktop/portal/desktop", self.connection.send
        method = message.header.fields[HeaderFields.member]
        self.calls[method] = message.body
        request = DBusAddress(f"{root}/request/1", interface="org.freedesktop.portal.Request")
        send(new_method_return(message, "o", (request.object_path,)))
        if method == "CreateSession":
            results = {"session_handle": ("s", f"{root}/session/1")}
            send(new_signal(request, "Response", "ua{sv}", (0, results)))
        elif method == "BindShortcuts":
            session, shortcuts = message.body[:2]
            results = {"shortcuts": ("a(sa{sv})", shortcuts)}
            send(new_signal(request, "Response", "ua{sv}", (self.response, results)))
            source = DBusAddress(root, interface="org.freedesktop.portal.GlobalShortcuts")
            press = session, shortcuts[0][0], 0, {"activation_token": ("s", "leave-1")}
            send(new_signal(source, "Activated", "osta{sv}", press))


@pytest.fixture
def portal_hotkey(session_bus, qapp):
    from deskhand.desktop.hotkey.portal import PortalHotkey

    hotkey = PortalHotkey()
    yield hotkey
    hotkey.release()


@pytest.fixture
def portal(session_bus, request):
    portal = Portal(request.param)
    yield portal
    portal.stop.set()
    portal.join()


@pytest.mark.parametrize("portal", [0], indirect=True)
def test_the_portal_is_asked_for_the_keys_and_heard(portal, portal_hotkey, qtbot, monkeypatch):
    monkeypatch.setenv("XDG_ACTIVATION_TOKEN", "")  # So that it is taken out again.
    tokens = []
    qt_sees = QProcessEnvironment.systemEnvironment
    portal_hotkey.pressed.connect(lambda: tokens.append(qt_sees().value("XDG_ACTIVATION_TOKEN")))
    with qtbot.waitSignal(portal_hotkey.pressed, timeout=PATIENCE_MS):
        portal_hotkey.bind("Meta+Alt+Space")
    assert tokens == ["leave-1"]
    assert portal.calls["Register"][0] == "app.deskhand.Deskhand"
    assert portal.calls["CreateSession"][0]["session_handle_token"][1].isidentifier()
    assert portal.calls["BindShortcuts"][1][0][1]["preferred_trigger"] == ("s", "ALT+LOGO+space")


@pytest.mark.parametrize("portal", [1], indirect=True)
def test_a_refusal_by_the_portal_is_reported(portal, portal_hotkey, qtbot):
    portal_hotkey.bind("Ctrl+Alt+Space")
    qtbot.waitUntil(lambda: "did not grant" in portal_hotkey.problem, timeout=PATIENCE_MS)


def test_with_no_portal_the_command_is_offered(portal_hotkey, qtbot):
    portal_hotkey.bind("Ctrl+Alt+Space")
    qtbot.waitUntil(lambda: "no global shortcuts" in portal_hotkey.problem, timeout=PATIENCE_MS)


def test_windows_registers_the_keys_and_hears_their_message(qtbot):
    user32 = Mock()
    hotkey = WindowsHotkey(user32)
    hotkey.bind("Ctrl+Shift+F2")
    user32.RegisterHotKey.assert_called_once_with(None, 1, 0x4006, 0x71)
    message = wintypes.MSG(message=WM_HOTKEY, wParam=1)
    with qtbot.waitSignal(hotkey.pressed):
        hotkey.messages.nativeEventFilter(b"windows_dispatcher_MSG", ctypes.addressof(message))
    user32.RegisterHotKey.return_value = 0
    hotkey.bind("Alt+Space")
    assert "taken" in hotkey.problem


def mac(*system_shortcuts):
    """Carbon and Core Foundation, with the system's shortcuts as (code, modifiers, enabled)."""
    keys = [f"kHISymbolicHotKey{name}" for name in ("Code", "Modifiers", "Enabled")]
    listed = plistlib.dumps([dict(zip(keys, one, strict=True)) for one in system_shortcuts])
    carbon, core = Mock(), Mock(memory=ctypes.create_string_buffer(listed))
    carbon.GetApplicationEventTarget.return_value = core.CFPropertyListCreateData.return_value = 1
    carbon.InstallEventHandler.return_value = carbon.RegisterEventHotKey.return_value = 0
    carbon.CopySymbolicHotKeys.return_value = 0
    core.CFDataGetBytePtr.return_value = ctypes.addressof(core.memory)
    core.CFDataGetLength.return_value = len(listed)
    return carbon, core


@pytest.mark.parametrize(
    ("shortcut", "taken"),
    [
        ("Ctrl+Alt+Space", "Command+Option+Space"),
        ("Meta+F2", "Control+F2"),
        ("Meta+F", ""),  # The system's needs the Fn key too.
        ("Ctrl+Alt+D", ""),  # The system's is switched off.
        (default_shortcut("darwin"), ""),
    ],
)
def test_macos_keeps_its_own_shortcuts(qapp, shortcut, taken):
    spaces = [(49, modifiers, True) for modifiers in (0x100, 0x900, 0x1000, 0x1100, 0x1800)]
    carbon, core = mac(*spaces, (120, 0x21000, True), (3, 0x21000, True), (2, 0x900, False))
    hotkey = MacHotkey(carbon, core)
    hotkey.bind(shortcut)
    assert hotkey.problem.partition(" is taken by macOS")[0] == taken
    assert carbon.RegisterEventHotKey.called == (not taken)
    assert core.CFRelease.call_count == 2


@pytest.mark.parametrize(("key", "code"), [("A", 0), ("K", 40), ("M", 46), ("0", 29), ("F5", 96)])
def test_macos_registers_the_keys_and_hears_their_event(qtbot, key, code):
    carbon, core = mac()
    hotkey = MacHotkey(carbon, core)
    hotkey.bind(f"Ctrl+Alt+{key}")
    assert carbon.RegisterEventHotKey.call_args.args[:2] == (code, 0x900)
    with qtbot.waitSignal(hotkey.pressed):
        carbon.InstallEventHandler.call_args.args[1](None, None, None)
    carbon.RegisterEventHotKey.return_value = -9878
    hotkey.bind("Ctrl+Space")
    assert "taken" in hotkey.problem
