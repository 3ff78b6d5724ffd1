"""Appearance, the quick box's shortcut, alarms and starting at login."""

from datetime import timedelta

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QKeySequenceEdit, QLineEdit

from deskhand.desktop.autostart import autostart
from deskhand.desktop.sound import SOUNDS, Player
from deskhand.desktop.timers.scheduler import Waking
from deskhand.ui.kit.controls import Button, IconButton, Switch
from deskhand.ui.kit.layout import column
from deskhand.ui.kit.panels import Banner, group, setting
from deskhand.ui.settings.section import Section
from deskhand.ui.shell import Shell
from deskhand.ui.threads.jobs import explain
from deskhand_tools.text.phrasing import length

THEMES = {"system": "System", "light": "Light", "dark": "Dark"}
BRIEFING = "Your day on one card, on the Assistant page and as a notification."
CLOSED = "A timer of the system starts Deskhand for the next alarm."
LOGIN = "The shortcut works, and accounts sync, only while Deskhand runs."


class GeneralSection(Section):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._player, self._autostart = Player(self), autostart()
        self._login = Switch("Start at login")
        self._login.clicked.connect(self._switch_login)
        self._closed = Switch("Ring when closed")
        self._closed.clicked.connect(self._switch_timer)
        self._limits = Banner()
        shell.timer_changed.connect(self._show_timer)
        self._keys = QKeySequenceEdit(maximumSequenceLength=1)
        self._keys.setAccessibleName("Quick box shortcut")
        for line in self._keys.findChildren(QLineEdit):
            line.setAccessibleName("Press the new shortcut")
        self._keys.setFixedWidth(168)
        self._keys.editingFinished.connect(self._set_shortcut)
        self._keys.installEventFilter(self)
        off = IconButton("x", "Use no shortcut", lambda: self.save("shortcut", ""))
        self._problem = Banner(shell.hotkey.problem, "warning")
        shell.hotkey.problem_changed.connect(self._problem.show_text)
        sound = self.choice("Alarm sound", "alarm_sound", list(SOUNDS), lambda v: SOUNDS.get(v, v))
        play = IconButton("play", "Play the sound", lambda: self._player.play(sound.value()))
        snooze = self.choice("Snooze", "snooze_minutes", [1, 5, 9, 10, 15, 30], minutes)
        clock = self.segments("Clock", "twelve_hour", {False: "24 hours", True: "12 hours"})
        look = setting("Theme", "", self.segments("Theme", "theme", THEMES))
        keys = "Opens the quick box over any program. Click, then press the keys."
        leave = Button("Quit Deskhand", shell.quit_requested.emit)
        hour = self.choice("Morning briefing", "briefing_hour", [None, *range(5, 12)], self._hour)
        groups = (
            group("Appearance", look, setting("Clock", "", clock)),
            column(group("Quick box", setting("Shortcut", keys, off, self._keys)), self._problem),
            group("Briefing", setting("Each morning", BRIEFING, hour)),
            column(
                group(
                    "Alarms",
                    setting("Sound", "", play, sound),
                    setting("Snooze for", "", snooze),
                    setting("Ring when closed", CLOSED, self._closed),
                ),
                self._limits,
            ),
            group(
                "Running",
                setting("Start at login", LOGIN, self._login),
                setting("Stop running", "Closing the window leaves Deskhand running.", leave),
            ),
        )
        self.setLayout(column(*groups, spacing=24))

    def refresh(self) -> None:
        super().refresh()
        self._login.setChecked(self._autostart.is_on())
        self._show_timer()
        self._keys.setKeySequence(QKeySequence(self.shell.settings.shortcut))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.refresh()  # Leaving halfway through keeps the shortcut as it was.
        return False

    def _hour(self, hour: int | None) -> str:
        if hour is None:
            return "Off"
        return f"At {self.shell.phrasing.clock(self.shell.now().replace(hour=hour % 24, minute=0))}"

    def _set_shortcut(self) -> None:
        if keys := self._keys.keySequence().toString():
            self.save("shortcut", keys)

    def _show_timer(self) -> None:
        timer = self.shell.services.system_timer
        self._closed.setChecked(timer.is_on(self.shell.settings))
        state = timer.state()
        limits = "" if state.waking is Waking.YES else state.summary
        if limits != self._limits.label.text():  # A screen reader hears each new text.
            self._limits.show_text(limits)

    def _switch_timer(self, on: bool) -> None:
        self.save("ring_when_closed", self.shell.services.system_timer.as_setting(on))

    def _switch_login(self, on: bool) -> None:
        try:
            self._autostart.switch(on)
        except OSError as error:
            self.shell.fail(explain(error))
        self.refresh()


def minutes(number: int) -> str:
    return length(timedelta(minutes=number))
