"""The running app: the window, the quick box, the tray, the shortcut and the alarms, joined."""

from collections.abc import Callable
from datetime import timedelta
from functools import cached_property
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QByteArray, QObject, QSettings, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from deskhand.desktop.notifications import system_notifier
from deskhand.desktop.notifications.base import Notification, Notifier
from deskhand.ui.chat.morning import MorningBriefing
from deskhand.ui.chat.page import AssistantPage
from deskhand.ui.kit import theme
from deskhand.ui.kit.dialogs import Dialog, confirm
from deskhand.ui.kit.text import Label, shorten
from deskhand.ui.kit.toast import Notice
from deskhand.ui.quick_box import QuickBox
from deskhand.ui.ringing.timer_watch import TimerWatch
from deskhand.ui.ringing.watch import AlarmWatch
from deskhand.ui.shell import Shell
from deskhand.ui.tray import Tray
from deskhand.ui.upcoming import soon
from deskhand.ui.window.main_window import PAGES, MainWindow

PAUSE_MS = 60
NO_TRAY = "Alarms ring, and the shortcut works, only while Deskhand runs. It can stay minimised."
NO_TRAY_WITH_TIMER = "The shortcut works only while Deskhand runs. Alarms ring either way."


class Application(QObject):
    started = Signal()
    finished = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.shell = shell
        self._shortcut: str | None = None
        self.window = MainWindow(shell)
        memory = shell.services.paths.home / "window.ini"
        self._memory = QSettings(str(memory), QSettings.Format.IniFormat)
        if isinstance(place := self._memory.value("geometry"), QByteArray):
            self.window.restoreGeometry(place)
        self.window.go("assistant")
        self.window.close_requested.connect(self._close_requested)
        QShortcut(QKeySequence("Ctrl+Q"), self.window).activated.connect(self.quit)
        shell.navigated.connect(self.window.present)
        shell.noticed.connect(self._relay)
        shell.hotkey.pressed.connect(lambda: self.quick.toggle())
        shell.hotkey.problem_changed.connect(self._shortcut_failed)
        shell.settings_changed.connect(self._follow_settings)
        shell.quit_requested.connect(self.quit)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_settings)

    @cached_property
    def quick(self) -> QuickBox:
        return QuickBox(self.shell)

    @cached_property
    def tray(self) -> Tray:
        tray = Tray(self.shell)
        tray.quick_requested.connect(lambda: self.quick.toggle())
        tray.window_requested.connect(self.window.present)
        return tray

    @cached_property
    def alarms(self) -> AlarmWatch:
        return AlarmWatch(self.shell, self.post)

    @cached_property
    def notifier(self) -> Notifier:
        def plain(notification: Notification) -> None:
            self.tray.showMessage(notification.title, notification.text, self.tray.icon())

        return system_notifier(theme.APP_ICON, plain)

    def start(self, word: str) -> None:
        """Show what was asked for first. The rest starts behind it."""
        if word != "open" and not QSystemTrayIcon.isSystemTrayAvailable():
            self.window.showMinimized()
        self.handle_launch(word)
        self.shell.models.refresh()
        self._in_turn(
            self._follow_settings,
            lambda: self.alarms,
            lambda: TimerWatch(self.shell),
            lambda: self.tray.show(),
            lambda: self.quick.prepare(),
            lambda: self.shell.run(_preload, self._start_the_rest),
        )

    def handle_launch(self, word: str) -> None:
        """Do what a launch asks for: "open", "quick", "quit", or "hidden", which shows nothing."""
        if word == "open":
            self.window.present()
        elif word == "quick":
            self.quick.toggle()
        elif word == "quit":
            self.finished.emit()

    def open_files(self, files: list[Path]) -> None:
        self.window.present()
        self.shell.import_files(files)

    def notify(self, title: str, text: str) -> None:
        self.post(Notification(title, text))

    def post(self, notification: Notification) -> Callable[[], object]:
        """Show a notification, and return what withdraws it."""
        self.notifier.show(notification)
        return lambda: self.notifier.withdraw(notification)

    def quit(self) -> None:
        now, alarms = self.shell.now(), self.tray.upcoming.alarms
        if self.shell.services.system_timer.state().works or not (
            alarms and alarms[0].rings_at and alarms[0].left(now) < timedelta(days=1)
        ):
            self.finished.emit()
            return
        time = soon(alarms[0].rings_at, self.shell.phrasing)
        text = (
            f"“{shorten(alarms[0].title, 80)}” ({time}) will not ring unless Deskhand is running."
        )
        self.window.present()
        confirm(self.window, "Quit Deskhand?", text, "Quit", self.finished.emit)

    def close(self) -> None:
        self._memory.setValue("geometry", self.window.saveGeometry())
        self._memory.sync()
        for window in QGuiApplication.topLevelWindows():
            window.hide()  # At once: the model may take a moment to stop.
        if "alarms" in vars(self):
            self.alarms.silence()
        if "notifier" in vars(self):
            self.notifier.close()
        self.shell.hotkey.release()
        self.shell.close()

    def _in_turn(self, step: Callable[[], object], *rest: Callable[[], object]) -> None:
        """Run steps with pauses for the window to answer. One that fails stops no other."""

        def take() -> None:
            if rest:
                self._in_turn(*rest)
            step()

        QTimer.singleShot(PAUSE_MS, self, take)

    def _start_the_rest(self, _: None) -> None:
        from deskhand.ui.accounts.background import BackgroundSync

        self._sync = BackgroundSync(self.shell)
        assistant = self.window.page("assistant")
        assert isinstance(assistant, AssistantPage)
        MorningBriefing(self.shell, assistant.chat, self._memory, self.notify)
        self.shell.models.warm_up()
        if not self.shell.settings.welcomed and self.window.isVisible():
            self.shell.run(self.shell.services.models.is_installed, self._welcome, lambda _: None)
        self.started.emit()

    def _welcome(self, has_model: bool) -> None:
        from deskhand.ui.models.welcome import WelcomeDialog

        if has_model:
            return
        if isinstance(dialog := QApplication.activeModalWidget(), Dialog):
            # Such as the report on an opened file, which the welcome would cover.
            dialog.finished.connect(lambda: self._in_turn(lambda: self._welcome(has_model)))
        else:
            welcome = WelcomeDialog(self.window, self.shell)
            welcome.finished.connect(self._next_steps)
            welcome.open()

    def _next_steps(self) -> None:
        from deskhand.ui.models.next_steps import NextStepsDialog

        dialog = NextStepsDialog(self.window, self.shell)
        dialog.quick_requested.connect(lambda: self.quick.present())
        dialog.open()

    def _follow_settings(self) -> None:
        settings = self.shell.settings
        theme.apply(settings.theme)
        if settings.shortcut != self._shortcut:
            self._shortcut = settings.shortcut
            self.shell.hotkey.bind(settings.shortcut)

    def _shortcut_failed(self, problem: str) -> None:
        if problem:
            self.shell.noticed.emit(
                Notice(problem, "Settings", lambda: self.shell.go("settings", "general"), True)
            )

    def _relay(self, notice: Notice) -> None:
        """Show a notice in the quick box or as a notification, if the window is out of sight."""
        if self.quick.isVisible():
            self.quick.show_notice(notice)
        elif notice.failed and (not self.window.isVisible() or self.window.isMinimized()):
            self.notify("Deskhand", notice.text)

    def _close_requested(self, event: QCloseEvent) -> None:
        app = QGuiApplication.instance()
        logging_out = isinstance(app, QGuiApplication) and app.isSavingSession()
        if QSystemTrayIcon.isSystemTrayAvailable() or logging_out:
            return
        event.ignore()  # With no tray, a hidden window would be out of reach.
        dialog = Dialog(self.window, "Keep Deskhand running?", 420)
        text = NO_TRAY_WITH_TIMER if self.shell.services.system_timer.state().works else NO_TRAY
        dialog.body.addWidget(Label(text, "muted", wrap=True))
        dialog.add_button("Quit", self.finished.emit)
        dialog.add_button("Minimise", dialog.accept, "primary", default=True).setFocus()
        dialog.accepted.connect(self.window.showMinimized)
        dialog.open()


def _preload() -> None:
    """Import the pages, on another thread: that takes longer than building them."""
    for page in ("deskhand.ui.accounts.background", *(place.page for place in PAGES.values())):
        import_module(page.partition(":")[0])
