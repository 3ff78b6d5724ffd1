"""A key grab on the root window, over a connection of its own."""

import ctypes
from ctypes import c_char_p, c_int, c_long, c_ubyte, c_uint, c_ulong, c_void_p
from functools import cache

from PySide6.QtCore import QSocketNotifier

from deskhand.desktop.hotkey.base import UNAVAILABLE, Chord, Hotkey, ShortcutError

BITS = {"Shift": 1, "Ctrl": 4, "Alt": 8, "Meta": 64}
LOCKS = (0, 2, 16, 18)  # A grab is exact, so it is repeated for Caps Lock and Num Lock.
KEY_PRESS, KEY_RELEASE, ASYNC = 2, 3, 1
ErrorHandler = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)
SIGNATURES = {
    "XOpenDisplay": (c_void_p, [c_char_p]),
    "XCloseDisplay": (c_int, [c_void_p]),
    "XConnectionNumber": (c_int, [c_void_p]),
    "XDefaultRootWindow": (c_ulong, [c_void_p]),
    "XStringToKeysym": (c_ulong, [c_char_p]),
    "XKeysymToKeycode": (c_ubyte, [c_void_p, c_ulong]),
    "XGrabKey": (c_int, [c_void_p, c_int, c_uint, c_ulong, c_int, c_int, c_int]),
    "XSetErrorHandler": (c_void_p, [c_void_p]),
    "XSync": (c_int, [c_void_p, c_int]),
    "XPending": (c_int, [c_void_p]),
    "XNextEvent": (c_int, [c_void_p, c_void_p]),
    "XkbSetDetectableAutoRepeat": (c_int, [c_void_p, c_int, c_void_p]),
}


class X11Hotkey(Hotkey):
    def __init__(self) -> None:
        super().__init__()
        self._display: int | None = None
        self._notifier: QSocketNotifier | None = None
        self._held = False

    def grab(self, chord: Chord) -> None:
        x = _xlib()
        self._display = x.XOpenDisplay(None)
        if not self._display:
            raise ShortcutError(UNAVAILABLE)
        code = x.XKeysymToKeycode(self._display, x.XStringToKeysym(chord.keysym().encode()))
        if not code or not self._grab_key(code, chord.mask(BITS)):
            self.release()
            raise chord.taken() if code else ShortcutError(f"The keyboard has no {chord.key} key.")
        x.XkbSetDetectableAutoRepeat(self._display, True, None)
        descriptor = x.XConnectionNumber(self._display)
        self._notifier = QSocketNotifier(descriptor, QSocketNotifier.Type.Read)
        self._notifier.activated.connect(self._read)
        self._read()

    def release(self) -> None:
        if self._notifier:
            self._notifier.setEnabled(False)
        if self._display:
            _xlib().XCloseDisplay(self._display)
        self._display, self._notifier, self._held = None, None, False

    def _grab_key(self, code: int, mask: int) -> bool:
        """Grab the key, and catch the later refusal that would otherwise end the process."""
        x, refusals = _xlib(), []

        def refused(_display: int, error: int) -> int:
            refusals.append(error)
            return 0

        handler = ErrorHandler(refused)
        earlier = x.XSetErrorHandler(ctypes.cast(handler, c_void_p))
        root = x.XDefaultRootWindow(self._display)
        for lock in LOCKS:
            x.XGrabKey(self._display, code, mask | lock, root, False, ASYNC, ASYNC)
        x.XSync(self._display, False)
        x.XSetErrorHandler(earlier)
        return not refusals

    def _read(self) -> None:
        x, event = _xlib(), (c_long * 24)()
        while self._display and x.XPending(self._display):
            x.XNextEvent(self._display, event)
            kind = c_int.from_buffer(event).value
            if kind == KEY_RELEASE:
                self._held = False
            elif kind == KEY_PRESS and not self._held:  # Holding the keys counts once.
                self._held = True
                self.pressed.emit()


@cache
def _xlib() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libX11.so.6")
    except OSError:
        raise ShortcutError(UNAVAILABLE) from None
    for name, (result, arguments) in SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library
