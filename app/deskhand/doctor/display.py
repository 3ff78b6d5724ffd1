"""The tray and the global shortcut, which both need Qt to reach a display."""

import os
import sys

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from deskhand.desktop import single_instance
from deskhand.desktop.hotkey import system_hotkey
from deskhand.desktop.hotkey.base import QUESTION, UNAVAILABLE, Chord, ShortcutError
from deskhand.doctor.checks import conclude
from deskhand.doctor.finding import Finding, Installation, State

NO_DISPLAY = Finding(
    State.SKIPPED, "There is no display.", "Run this in a desktop session to check it."
)
NO_WINDOW = Finding(
    State.FAULT,
    "The window cannot open: the display does not answer, or Qt lacks a system library.",
    "Run this in a desktop session. On X11, install libxcb-cursor0 (or xcb-util-cursor).",
)
NO_TRAY = Finding(
    State.WARNING,
    "This desktop has no tray, so Deskhand runs only while its window is open or minimised.",
    "On GNOME, switch on the AppIndicator extension. Elsewhere, add a tray to the panel.",
)
SCREENLESS = ("offscreen", "minimal")


def check_tray(_subject: Installation) -> Finding:
    if not _start_qt(on_failure=NO_WINDOW):
        return NO_DISPLAY
    if not QSystemTrayIcon.isSystemTrayAvailable():
        return NO_TRAY
    return Finding(State.OK, f"The desktop has a tray ({QApplication.platformName()}).")


def check_shortcut(installation: Installation) -> Finding:
    shortcut, home = installation.settings().shortcut, installation.paths.home
    if not shortcut:
        return Finding(State.OK, "Switched off in Settings.")
    try:
        chord = Chord.parse(shortcut)
    except ShortcutError as error:
        return _trouble(shortcut, str(error))
    if single_instance.is_running(home):  # It holds the keys, so only it can tell.
        problem = single_instance.ask(home, QUESTION)
        if problem is None:
            detail = "Deskhand is running, but does not say whether it has the keys."
            return Finding(State.SKIPPED, detail, "Quit it, and run this again.")
        held = Finding(State.OK, f"{shortcut} is held by the running Deskhand.")
        return _trouble(shortcut, problem) if problem else held
    if not _start_qt(on_failure=Finding(State.SKIPPED, "The window cannot open.")):
        return NO_DISPLAY
    try:
        system_hotkey().check(chord)
    except ShortcutError as error:
        return _trouble(shortcut, str(error))
    return Finding(State.OK, f"{shortcut} is available. It works while Deskhand runs.")


def _trouble(shortcut: str, problem: str) -> Finding:
    if problem == UNAVAILABLE:
        remedy = "In its keyboard settings, bind a key to the command 'deskhand quick'."
        return Finding(State.WARNING, "This desktop offers no global shortcuts.", remedy)
    detail = problem if shortcut in problem else f"{shortcut} does not work. {problem}"
    return Finding(State.WARNING, detail, "Change it in Settings, under General.")


def _start_qt(on_failure: Finding) -> bool:
    """Whether there is a screen. Qt cannot return from a failure, so that ends the probe."""
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if sys.platform == "linux" and not has_display:
        return False

    def hear(kind: QtMsgType, _context: QMessageLogContext, _text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            conclude(on_failure)

    qInstallMessageHandler(hear)
    return QApplication(["deskhand"]).platformName() not in SCREENLESS
