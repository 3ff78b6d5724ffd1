"""RegisterHotKey, whose message arrives in the UI thread's queue."""

import ctypes
from ctypes import wintypes
from typing import Any

from PySide6.QtCore import QAbstractNativeEventFilter, QCoreApplication

from deskhand.desktop.hotkey.base import Chord, Hotkey

BITS = {"Alt": 1, "Ctrl": 2, "Shift": 4, "Meta": 8}
NO_REPEAT, WM_HOTKEY, NUMBER = 0x4000, 0x0312, 1
KEYS = {"Space": 0x20, "Return": 0x0D} | {f"F{n}": 0x6F + n for n in range(1, 13)}


class WindowsHotkey(Hotkey):
    def __init__(self, user32: Any = None) -> None:
        super().__init__()
        self._user32 = user32 or vars(ctypes)["windll"].user32
        self.messages = _Messages(self)

    def grab(self, chord: Chord) -> None:
        key = KEYS.get(chord.key) or ord(chord.key)
        if not self._user32.RegisterHotKey(None, NUMBER, chord.mask(BITS) | NO_REPEAT, key):
            raise chord.taken()
        if app := QCoreApplication.instance():
            app.installNativeEventFilter(self.messages)

    def release(self) -> None:
        self._user32.UnregisterHotKey(None, NUMBER)
        if app := QCoreApplication.instance():
            app.removeNativeEventFilter(self.messages)


class _Messages(QAbstractNativeEventFilter):
    def __init__(self, hotkey: Hotkey) -> None:
        super().__init__()
        self._hotkey = hotkey

    def nativeEventFilter(self, kind: Any, address: int) -> tuple[bool, int]:
        message = wintypes.MSG.from_address(int(address))
        ours = message.message == WM_HOTKEY and message.wParam == NUMBER
        if ours:
            self._hotkey.pressed.emit()
        return ours, 0
