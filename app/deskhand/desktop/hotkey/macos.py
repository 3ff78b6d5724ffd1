"""A Carbon hot key, which needs no accessibility permission."""

import ctypes
import plistlib
from ctypes import byref, c_int32, c_long, c_uint32, c_ulong, c_void_p
from typing import Any

from deskhand.desktop.hotkey.base import UNAVAILABLE, Chord, Hotkey, ShortcutError

CARBON = "/System/Library/Frameworks/Carbon.framework/Carbon"
CORE_FOUNDATION = "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation"
NAMES = {"Ctrl": "Command", "Alt": "Option", "Meta": "Control"}
BITS = {"Ctrl": 0x100, "Shift": 0x200, "Alt": 0x800, "Meta": 0x1000}
# Key codes name places on the ANSI keyboard. A dot is a key that shortcuts do not use.
PLACES = "ASDFHGZXCV.BQWERYT123465.97.80.OU.IP.LJ.K....NM"
FUNCTION_KEYS = (122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111)
KEYS = (
    {key: code for code, key in enumerate(PLACES)}
    | {f"F{n}": code for n, code in enumerate(FUNCTION_KEYS, 1)}
    | {"Space": 49, "Return": 36}
)
HOT_KEY_PRESSED, EXCLUSIVE = 5, 1
FN_BIT, XML_FORMAT = 0x20000, 100
Handler = ctypes.CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)


class _Pair(ctypes.Structure):
    """Both EventTypeSpec and EventHotKeyID: a four-letter code and a number."""

    _fields_ = (("code", c_uint32), ("number", c_uint32))


class MacHotkey(Hotkey):
    def __init__(self, carbon: Any = None, core: Any = None) -> None:
        super().__init__()
        self._carbon = carbon or ctypes.CDLL(CARBON)
        self._core = core or ctypes.CDLL(CORE_FOUNDATION)
        self._core.CFPropertyListCreateData.restype = self._core.CFDataGetBytePtr.restype = c_void_p
        self._core.CFDataGetLength.restype = c_long
        self._carbon.GetApplicationEventTarget.restype = c_void_p
        self._target = c_void_p(self._carbon.GetApplicationEventTarget())
        self._key = c_void_p()
        self._handler = Handler(self._handle)
        kind = _Pair(int.from_bytes(b"keyb"), HOT_KEY_PRESSED)
        self._status = self._carbon.InstallEventHandler(
            self._target, self._handler, c_ulong(1), byref(kind), None, None
        )

    def grab(self, chord: Chord) -> None:
        if self._status:
            raise ShortcutError(UNAVAILABLE)
        if self._is_the_systems(chord):
            raise chord.taken("macOS", NAMES)
        name = _Pair(int.from_bytes(b"Dskh"), 1)
        if self._carbon.RegisterEventHotKey(
            KEYS[chord.key], chord.mask(BITS), name, self._target, EXCLUSIVE, byref(self._key)
        ):
            raise chord.taken(names=NAMES)

    def release(self) -> None:
        if self._key:
            self._carbon.UnregisterEventHotKey(self._key)
            self._key = c_void_p()

    def _is_the_systems(self, chord: Chord) -> bool:
        """Whether macOS uses these keys. Registering them would succeed, and never fire."""
        code = KEYS[chord.key]
        implied = FN_BIT if code in FUNCTION_KEYS else 0
        return any(
            entry.get("kHISymbolicHotKeyEnabled")
            and entry["kHISymbolicHotKeyCode"] == code
            and entry["kHISymbolicHotKeyModifiers"] & ~implied == chord.mask(BITS)
            for entry in self._system_shortcuts()
        )

    def _system_shortcuts(self) -> list[dict[str, int]]:
        """Those of System Settings › Keyboard, read as a property list."""
        core, entries = self._core, c_void_p()
        if self._carbon.CopySymbolicHotKeys(byref(entries)):
            return []
        data = c_void_p(
            core.CFPropertyListCreateData(None, entries, c_long(XML_FORMAT), c_ulong(0), None)
        )
        core.CFRelease(entries)
        if not data:
            return []
        text = ctypes.string_at(core.CFDataGetBytePtr(data), core.CFDataGetLength(data))
        core.CFRelease(data)
        return list(plistlib.loads(text))

    def _handle(self, _next: int, _event: int, _data: int) -> int:
        self.pressed.emit()
        return 0
