"""The tray icon: the next event and call, running timers, and the ways in and out."""

import sys
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from deskhand.ui.calendar.meetings import joining
from deskhand.ui.kit import theme
from deskhand.ui.kit.text import literal, shorten
from deskhand.ui.shell import Shell
from deskhand.ui.upcoming import Upcoming, look_ahead, ring_time, soon

MAX_TIMERS = 5
TITLE_LENGTH = 40


class Tray(QSystemTrayIcon):
    quick_requested = Signal()
    window_requested = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__(theme.app_icon(), shell)
        self.upcoming = Upcoming([], [], frozenset(), [])
        self._shell = shell
        self._refs: dict[QAction, str] = {}
        self.menu = QMenu()
        self._event = self._add_line()
        self._call = self.menu.addAction("")
        self._call.triggered.connect(self._join)
        self._timers = [self._add_line() for _ in range(MAX_TIMERS)]
        self.menu.addSeparator()
        self.menu.addAction("Quick box", self.quick_requested.emit)
        self.menu.addAction("Open Deskhand", self.window_requested.emit)
        self.menu.addSeparator()
        self.menu.addAction("Quit", shell.quit_requested.emit)
        self.setContextMenu(self.menu)
        self.setToolTip("Deskhand")
        self.activated.connect(self._clicked)
        shell.changed.connect(self._refresh)
        shell.minute_passed.connect(self._refresh)
        shell.ticked.connect(self._show)
        self._show()
        self._refresh()

    def _add_line(self) -> QAction:
        action = self.menu.addAction("")
        action.triggered.connect(partial(self._open, action))
        return action

    def _open(self, action: QAction, _checked: bool = False) -> None:
        self._shell.open(self._refs[action])

    def _join(self) -> None:
        if self.upcoming.call:
            joining.join(self._shell, self.upcoming.call[1])

    def _clicked(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS a click has opened the menu already.
        if reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self.quick_requested.emit()

    def _refresh(self) -> None:
        self._shell.read(look_ahead, self._set_upcoming)

    def _set_upcoming(self, upcoming: Upcoming) -> None:
        self.upcoming = upcoming
        self._show()

    def _show(self) -> None:
        say = self._shell.phrasing
        event = self.upcoming.next_event(say.now)
        self._event.setEnabled(event is not None)
        if event:
            self._set_line(self._event, event.title, soon(event.begins, say), event.ref)
        else:
            self._event.setText("No more events today")
        self._call.setVisible(self.upcoming.call is not None)
        if self.upcoming.call:
            meeting, link = self.upcoming.call
            title = literal(shorten(meeting.title, TITLE_LENGTH))
            self._call.setText(f"Join {title}  ·  {joining.host_of(link)}")
        timers = self.upcoming.timers()
        for place, action in enumerate(self._timers):
            action.setVisible(place < len(timers))
        for action, timer in zip(self._timers, timers, strict=False):
            self._set_line(action, timer.title, ring_time(timer, say), timer.ref)

    def _set_line(self, action: QAction, title: str, time: str, ref: str) -> None:
        action.setText(f"{literal(shorten(title, TITLE_LENGTH))}  ·  {time}")
        self._refs[action] = ref
