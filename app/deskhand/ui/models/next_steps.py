"""The first run, after the model: bringing a calendar and mail, and trying the quick box."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from deskhand.ui.accounts.address import AddressDialog
from deskhand.ui.accounts.connect import ConnectDialog
from deskhand.ui.kit.controls import Action, Button
from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import column, divider, frame, row
from deskhand.ui.kit.text import Label
from deskhand.ui.shell import Shell
from deskhand_tools.calendar import CALDAV

LATER = "Each step is optional, and stays in Settings for later."


class NextStepsDialog(Dialog):
    quick_requested = Signal()

    def __init__(self, parent: QWidget, shell: Shell) -> None:
        super().__init__(parent, "Bring your day in", 620)
        keys = QKeySequence(shell.settings.shortcut).toString(
            QKeySequence.SequenceFormat.NativeText
        )
        opens = f"{keys} opens one line" if keys else "It is one line"
        steps = (
            _step(
                "at",
                "Your account",
                "Your email address finds your mail, calendars and contacts. Nothing is sent until"
                " you approve it.",
                _connect_button("Connect an email address", lambda: AddressDialog(shell).open()),
            ),
            divider(),
            _step(
                "calendar-blank",
                "Another calendar",
                "Import an .ics file, or connect a server such as Nextcloud.",
                Button("Import a file…", shell.import_files),
                _connect_button("Connect a calendar", lambda: ConnectDialog(shell, CALDAV).open()),
            ),
            divider(),
            _step(
                "sparkle",
                "The quick box",
                f"{opens} over any program. It adds events, tasks and timers even with no model.",
                Button("Try it", self._try_quick_box),
            ),
        )
        self.body.addWidget(Label(LATER, "muted", wrap=True))
        self.body.addWidget(frame(column(*steps, spacing=0), "card"))
        self.add_button("Done", self.accept, "primary", default=True).setFocus()

    def _try_quick_box(self) -> None:
        self.accept()
        self.quick_requested.emit()


def _step(icon: str, title: str, text: str, *buttons: Button) -> QWidget:
    words = column(Label(title, "strong"), Label(text, "caption", wrap=True), spacing=2)
    glyph = Glyph(icon, "accent_text", 36, "accent_soft")
    return frame(row(glyph, 4, (words, 1), 8, *buttons, margins=16))


def _connect_button(name: str, action: Action) -> Button:
    button = Button("Connect…", action)
    button.setAccessibleName(name)
    return button
