"""The signature that new mail gets."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent

from deskhand.ui.kit.layout import column, frame
from deskhand.ui.kit.panels import group
from deskhand.ui.kit.text import Label
from deskhand.ui.listing.editor import TextBox
from deskhand.ui.settings.section import Section
from deskhand.ui.shell import Shell
from deskhand_tools.mail import signature

TYPING_MS = 500
ABOUT = "Goes below new mail, replies and forwards, yours and the assistant's. You see it first."
TOO_LONG = f"Not saved: a signature has {signature.MAX_LENGTH:,} characters at most."


class MailSection(Section):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._stored = ""
        self._text = TextBox("Signature", placeholder="Your name, role and phone number")
        self._text.setFixedHeight(140)
        self._about = Label(ABOUT, "caption", wrap=True)
        self._typing = QTimer(self, singleShot=True, interval=TYPING_MS)
        self._typing.timeout.connect(self._save)
        self._text.textChanged.connect(lambda: self._typing.start())
        card = group("Signature", frame(column(self._text, self._about, margins=16)))
        self.setLayout(column(card))

    def refresh(self) -> None:
        """Follow a change made elsewhere, and leave alone what is being typed."""
        if (stored := self.value("signature")) != self._stored:
            self._stored = stored
            self._text.setPlainText(stored)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._save()

    def _save(self) -> None:
        self._typing.stop()
        typed = signature.tidied(self._text.toPlainText())
        fits = len(typed) <= signature.MAX_LENGTH
        self._about.setText(ABOUT if fits else TOO_LONG)
        if fits and typed != self._stored:
            self._stored = typed
            self.save("signature", typed)
