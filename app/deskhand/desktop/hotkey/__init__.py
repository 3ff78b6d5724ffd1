"""The global shortcut, with a backend for each kind of desktop."""

import os

from PySide6.QtGui import QGuiApplication

from deskhand.desktop.hotkey.base import Hotkey


def system_hotkey() -> Hotkey:
    platform = QGuiApplication.platformName()
    # Under XWayland a key grab hears only other X programs.
    under_wayland = platform == "xcb" and os.environ.get("XDG_SESSION_TYPE") == "wayland"
    if platform.startswith("wayland") or under_wayland:
        from deskhand.desktop.hotkey.portal import PortalHotkey

        return PortalHotkey()
    if platform == "xcb":
        from deskhand.desktop.hotkey.x11 import X11Hotkey

        return X11Hotkey()
    if platform == "windows":
        from deskhand.desktop.hotkey.windows import WindowsHotkey

        return WindowsHotkey()
    if platform == "cocoa":
        from deskhand.desktop.hotkey.macos import MacHotkey

        return MacHotkey()
    return Hotkey()
