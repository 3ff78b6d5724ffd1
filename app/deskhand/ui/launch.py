"""The process around the app: Qt itself, the single instance, faults, and a clean end."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QWidget

from deskhand import crash_report
from deskhand.bootstrap import Services
from deskhand.desktop import launcher
from deskhand.desktop.hotkey import system_hotkey
from deskhand.desktop.hotkey.base import QUESTION
from deskhand.desktop.opening import DesktopApp
from deskhand.desktop.single_instance import Instance
from deskhand.ui.application import Application
from deskhand.ui.kit import theme
from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.kit.text import Label
from deskhand.ui.shell import Shell
from deskhand.ui.threads.collector import Collector
from deskhand.ui.threads.jobs import explain
from deskhand_tools.alarms import presence
from deskhand_tools.errors import StorageError, ToolError

NO_DISPLAY = (
    "deskhand: The window cannot open: there is no display, or Qt lacks a system library "
    "(on X11, often libxcb-cursor0)."
)

log = logging.getLogger(__name__)


def launch(
    services: Services,
    word: str,
    on_start: Callable[[Application], object] = lambda _: None,
    files: Sequence[Path] = (),
) -> None:
    """Run the app until it quits, or pass `word` and the files to the one that is running."""
    qInstallMessageHandler(_qt_message)
    app = DesktopApp()
    app.setApplicationName("Deskhand")
    app.setDesktopFileName(launcher.APP_ID)
    app.setWindowIcon(theme.app_icon())
    app.setQuitOnLastWindowClosed(False)
    instance = Instance(services.paths.home)
    instance.handed.connect(app.arrivals.add)
    app.arrivals.add(files)
    try:
        if shell := open_shell(services, instance, word, files):
            paths = services.paths
            with presence.hold(paths.home), crash_report.last_crash(paths.crash) as crash:
                _run(app, shell, instance, word, on_start, crash)
    finally:
        services.close()
        instance.release()


def open_shell(
    services: Services, instance: Instance, word: str, files: Sequence[Path] = ()
) -> Shell | None:
    claimed, look = False, "system"
    while True:
        try:
            if not (claimed := claimed or instance.claim_or_tell(word, files)):
                return None
            theme.apply(look := services.settings.load().theme)
            return Shell(services, system_hotkey())
        except (StorageError, ToolError, OSError) as error:
            theme.apply(look)
            if not fault_dialog(explain(error)).exec():
                raise


def fault_dialog(problem: str) -> Dialog:
    """The dialog for a start that failed. Accepting it means: try again."""
    dialog = Dialog(None, "Deskhand cannot start")
    dialog.body.addWidget(Label(problem, wrap=True, selectable=True))
    dialog.add_button("Quit", dialog.reject)
    dialog.add_button("Try again", dialog.accept, "primary", default=True)
    return dialog


def crash_dialog(parent: QWidget | None, crash: str) -> Dialog:
    dialog = Dialog(parent, "Deskhand crashed last time")
    dialog.body.addWidget(Label(crash, wrap=True, selectable=True))
    dialog.add_button("Close", dialog.accept, "primary", default=True)
    return dialog


def _run(
    app: DesktopApp,
    shell: Shell,
    instance: Instance,
    word: str,
    on_start: Callable[[Application], object],
    crash: str,
) -> None:
    catch_faults(shell)
    # A busy Python thread keeps the UI thread waiting this long at each of its many calls.
    sys.setswitchinterval(0.0005)
    if os.environ.get("XDG_SESSION_TYPE") == "wayland":
        with suppress(OSError):
            launcher.install_desktop_entry(theme.APP_ICON)
    application = Application(shell)
    application.finished.connect(app.exit)
    # A collection that walked the libraries' objects would stall the window.
    gc.freeze()
    application.started.connect(lambda: gc.freeze())
    collector = Collector(application)
    instance.told.connect(application.handle_launch)
    instance.answers[QUESTION] = lambda: shell.hotkey.problem
    app.arrivals.deliver_to(application.open_files)
    app.reopened.connect(application.window.present)
    app.on_quit = application.quit
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: app.exit())
    application.start("open" if crash else word)
    if crash:
        crash_dialog(application.window, crash).open()
    on_start(application)
    try:
        app.exec()
    finally:
        application.close()
        collector.close()


def catch_faults(shell: Shell) -> None:
    """Log and show uncaught errors, so that a bug in one view does not stop the alarms."""

    def report(error: BaseException | None) -> None:
        if error:
            text = explain(error)
            shell.jobs.post(lambda: shell.fail(text))

    sys.excepthook = lambda _kind, error, _trace: report(error)
    threading.excepthook = lambda fault: report(fault.exc_value)


def _qt_message(kind: QtMsgType, context: QMessageLogContext, _text: str) -> None:
    """Log Qt's faults without its words, which may quote a title or a path."""
    if kind == QtMsgType.QtFatalMsg and not QApplication.platformName():
        print(NO_DISPLAY, file=sys.stderr, flush=True)
        os._exit(1)  # Qt would abort.
    if kind in (QtMsgType.QtCriticalMsg, QtMsgType.QtFatalMsg):
        log.error(f"Qt reported a fault in {context.category}")
