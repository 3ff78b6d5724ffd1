"""Opens a sign-in page, and shows that Deskhand waits for it."""

import threading
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from shiboken6 import isValid

from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.kit.panels import Banner
from deskhand.ui.shell import Shell

if TYPE_CHECKING:
    from deskhand_tools.accounts.oauth.signing_in import Browser

WAITING = "Sign in with your browser."
NO_BROWSER = "No browser could be opened. Copy the link into one on this computer."


class BrowserWait(Banner):
    """Hidden until a page is opened. Closing `dialog`, or quitting, ends the wait.

    Attributes:
        cancelled: Set once the dialog is closed.
    """

    def __init__(self, shell: Shell, dialog: Dialog) -> None:
        again, copy = Button("Open again", role="flat"), Button("Copy link", role="flat")
        super().__init__("", "info", again, copy)
        self._shell, self._dialog, self._url = shell, dialog, ""
        self.cancelled = cancelled = threading.Event()
        again.clicked.connect(lambda: self._open(self._url))
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(self._url))
        dialog.finished.connect(lambda: cancelled.set())

    def browser(self) -> "Browser":
        """For the thread that signs in, and to be called there: its libraries are slow to load."""
        from deskhand_tools.accounts.oauth.signing_in import Browser

        return Browser(
            lambda url: self._shell.jobs.post(partial(self._open, url)),
            lambda: self.cancelled.is_set() or self._shell.closing.is_set(),
        )

    def _open(self, url: str) -> None:
        if isValid(self) and not self.cancelled.is_set():
            self._url = url
            opened = QDesktopServices.openUrl(QUrl.fromEncoded(url.encode()))
            self.show_text(WAITING if opened else NO_BROWSER)
            self._dialog.fit()
