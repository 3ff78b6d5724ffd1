"""A page's header, its empty, busy and error states, and notices."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QStackedWidget, QWidget

from deskhand.ui.kit import theme
from deskhand.ui.kit.controls import Action, Button
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import GUTTER, STRETCH, Part, centred, column, divider, frame, row
from deskhand.ui.kit.text import ElidedLabel, Label, announce

BANNERS = {
    "info": ("info", "accent_text"),
    "warning": ("warning", "warning"),
    "danger": ("warning-circle", "danger"),
}


class PageHeader(QWidget):
    """The title at the left and `controls` at the right. It brings its own margins."""

    def __init__(self, title: str, *controls: Part) -> None:
        super().__init__()
        self.title = ElidedLabel(title, "title")
        self.setLayout(row((self.title, 1), *controls, margins=(GUTTER, 8, GUTTER, 8)))
        self.setMinimumHeight(64)


class Spinner(QWidget):
    def __init__(self, size: int = 16) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.setAccessibleName("Busy")
        self._angle = 0
        self._timer = QTimer(self, interval=80)
        self._timer.timeout.connect(self._turn)

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour("accent_text"), 2, c=Qt.PenCapStyle.RoundCap))
            painter.drawArc(self.rect().adjusted(2, 2, -2, -2), -self._angle * 16, 270 * 16)

    def _turn(self) -> None:
        self._angle = (self._angle + 30) % 360
        self.update()


class ProgressBar(QProgressBar):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTextVisible(False)

    def set_progress(self, done: int, total: int) -> None:
        """Show the share done, or only activity with no total. Counts may exceed Qt's int."""
        self.setRange(0, 1000 if total else 0)
        self.setValue(min(1000, done * 1000 // total) if total else 0)


class Banner(QFrame):
    """A tinted notice, "info", "warning" or "danger". It is hidden while it has no text."""

    def __init__(self, text: str = "", role: str = "info", *controls: Part) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.label = Label(text, wrap=True, selectable=True)
        self.setLayout(
            row(Glyph(*BANNERS[role]), (self.label, 1), *controls, margins=(12, 8, 12, 8))
        )
        if not text:
            self.hide()

    def show_text(self, text: str) -> None:
        self.label.setText(text)
        self.setVisible(bool(text))
        announce(self, text)


class StateView(QStackedWidget):
    """Shows `content`, or in its place why there is none. It starts out busy."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.state = "busy"
        self.title, self.detail = Label(role="heading", wrap=True), Label(role="muted", wrap=True)
        self._glyph, self._spinner = Glyph("info", size=56), Spinner(24)
        self._action: Action | None = None
        self.button = Button("", lambda: self._action and self._action())
        for label in (self.title, self.detail):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        picture = row(STRETCH, self._glyph, self._spinner, STRETCH)
        button = row(STRETCH, self.button, STRETCH)
        words = column(STRETCH, picture, 8, self.title, self.detail, 8, button, STRETCH, spacing=4)
        self.addWidget(content)
        self.addWidget(frame(centred(frame(words), 380, 16)))
        self.show_busy()

    def show_content(self) -> None:
        self.state = "content"
        self.setCurrentIndex(0)

    def show_busy(self, text: str = "") -> None:
        self._show("busy", "", text, "", None)

    def show_empty(
        self,
        icon: str,
        title: str,
        detail: str = "",
        button: str = "",
        action: Action | None = None,
    ) -> None:
        self._glyph.set_icon(icon, "accent_text", "accent_soft")
        self._show("empty", title, detail, button, action)

    def show_error(self, message: str, retry: Action | None = None) -> None:
        self._glyph.set_icon("warning-circle", "danger", "danger_soft")
        self._show("error", "This could not be shown", message, "Try again", retry)

    def _show(
        self, state: str, title: str, detail: str, button: str, action: Action | None
    ) -> None:
        self.state, self._action = state, action
        self._glyph.setVisible(state != "busy")
        self._spinner.setVisible(state == "busy")
        self.title.show_text(title)
        self.detail.show_text(detail)
        self.button.set_label(button)
        self.button.setVisible(action is not None)
        self.setCurrentIndex(1)


def setting(title: str, detail: str, *controls: Part) -> QWidget:
    """A row of a `group`: what it is at the left, its controls at the right."""
    words = column(STRETCH, Label(title, wrap=True), STRETCH, spacing=0)
    if detail:
        words.insertWidget(2, Label(detail, "caption", wrap=True))
    return frame(row((words, 1), 8, *controls, margins=(16, 10, 16, 10)))


def group(title: str, *rows: QWidget) -> QWidget:
    """A titled card of rows."""
    parts = [part for entry in rows for part in (divider(), entry)][1:]
    heading = row(Label(title, "section"), margins=(4, 0, 0, 0))
    return frame(column(heading, frame(column(*parts, spacing=0), "card")))
