"""The parts of a conversation that are not cards."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from deskhand.agent.events import Question
from deskhand.ui.kit import icons
from deskhand.ui.kit.controls import Button, IconButton
from deskhand.ui.kit.layout import STRETCH, Flow, column, frame, row
from deskhand.ui.kit.panels import Spinner
from deskhand.ui.kit.text import ElidedLabel, Label, shorten, tooltip

BUBBLE_WIDTH = 440
REQUEST_LENGTH = 2000
CHOICE_LENGTH = 64
TAIL_LENGTH = 64


class _Snug(Label):
    """A label as wide as its text. Qt would wrap even a short line, to make a squarer block."""

    def sizeHint(self) -> QSize:
        width = min(self.fontMetrics().size(0, self.text()).width() + 4, BUBBLE_WIDTH)
        return QSize(width, self.heightForWidth(width))


def request_row(text: str) -> QWidget:
    label = _Snug(shorten(text, REQUEST_LENGTH), wrap=True, selectable=True)
    bubble = frame(row(label, margins=(14, 8, 12, 8)))
    bubble.setObjectName("bubble")
    return frame(row(48, STRETCH, bubble, margins=(0, 8, 0, 0)))


def queued_row(text: str, remove: Callable[[], object]) -> QWidget:
    label = _Snug(shorten(text, REQUEST_LENGTH), "muted", wrap=True)
    drop = IconButton("x", f"Remove {shorten(text, CHOICE_LENGTH)}", remove)
    bubble = frame(row(label, drop, spacing=4, margins=(14, 3, 4, 3)))
    bubble.setObjectName("queued")
    return frame(row(48, STRETCH, Label("Queued", "caption"), bubble, margins=(0, 8, 0, 0)))


def remark_row(icon: str, text: str) -> QWidget:
    return frame(row(icons.Glyph(icon, size=16), (Label(text, "muted", wrap=True), 1), margins=4))


def note_row(text: str) -> QWidget:
    """What code says beside the model's words. It must not be overlooked, as it may deny them."""
    label = _Snug(text, wrap=True, selectable=True)
    note = frame(row(icons.Glyph("info", "text", 16), label, margins=(10, 6, 10, 6)))
    note.setObjectName("note")
    return frame(row(note, STRETCH))


def reply_row(text: str) -> QWidget:
    return frame(row(Label(text, wrap=True, selectable=True), margins=4))


class QuestionRow(QFrame):
    def __init__(self, question: Question, answer: Callable[[str], object]) -> None:
        super().__init__()
        buttons = []
        for choice in question.choices:
            buttons.append(Button(shorten(choice, CHOICE_LENGTH), partial(answer, choice), "chip"))
            buttons[-1].setToolTip(tooltip(choice if len(choice) > CHOICE_LENGTH else ""))
        self.choices = frame(Flow(*buttons))
        self.setLayout(column(reply_row(question.text), self.choices, spacing=4))
        self.choices.setVisible(bool(buttons))


class ThinkingRow(QFrame):
    """The sign that a turn is at work. The model's reasoning gathers in it, folded away."""

    def __init__(self) -> None:
        super().__init__()
        self.reasoning = ""
        self._spinner = Spinner(14)
        self._status = ElidedLabel(role="caption")
        self._toggle = Button("Reasoning", self._show, "quiet", "caret-right")
        self._toggle.setCheckable(True)
        self._toggle.setIconSize(QSize(12, 12))
        self._full = Label(role="caption", wrap=True, selectable=True)
        self._full.setContentsMargins(24, 0, 0, 0)
        self._doing, self._working = "", True
        # Tokens can come faster than it is worth laying text out.
        self._timer = QTimer(self, singleShot=True, interval=80)
        self._timer.timeout.connect(self._show)
        top = row(self._spinner, self._toggle, (self._status, 1), spacing=6, margins=(4, 0, 0, 0))
        self.setLayout(column(top, self._full, spacing=4))
        self._status.setMinimumHeight(24)
        self._show()

    def add(self, text: str) -> None:
        self.reasoning += text
        if not self._timer.isActive():
            self._timer.start()

    def set_doing(self, doing: str) -> None:
        self._doing = doing
        self._show()

    def finish(self) -> None:
        self._working = False
        self._show()

    def _show(self) -> None:
        unfolded = self._toggle.isChecked()
        self._spinner.setVisible(self._working)
        self._toggle.setVisible(bool(self.reasoning))
        self._toggle.setIcon(icons.icon("caret-down" if unfolded else "caret-right"))
        self._full.show_text(self.reasoning.strip() if unfolded else "")
        tail = "" if unfolded else self.reasoning[-TAIL_LENGTH:]
        status = self._doing or (tail if self.reasoning else "Working…")
        self._status.setText(status if self._working else "")
