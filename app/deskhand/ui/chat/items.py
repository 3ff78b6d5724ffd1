"""The rows of a card: under their day or subject, with their time, colour and warning."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, column, frame, row
from deskhand.ui.kit.text import Label, shorten
from deskhand_tools.core.result import Item

BODY_LENGTH = 1200
WIDEST_TIME = "00:00 – 00:00", "00:00 am – 00:00 pm"


class Stripe(QWidget):
    """A bar in the colour of a calendar or a list."""

    def __init__(self, colour: str) -> None:
        super().__init__()
        self.colour = QColor(colour)
        self.setFixedWidth(4)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.colour)
            painter.drawRoundedRect(self.rect().adjusted(0, 1, 0, -1), 2, 2)


def heading_of(item: Item) -> str:
    return item.section or item.day


def heading_row(text: str) -> QWidget:
    return frame(row(Label(text, "section"), margins=(0, 4, 0, 0)))


def listed_row(item: Item, twelve_hour: bool) -> QHBoxLayout:
    """A row among others. Its heading gives the day."""
    if not item.time:
        return _row(item, item.title, _caption(item))
    time = Label(item.time, "muted", wrap=True, selectable=True)
    time.setFixedWidth(time.fontMetrics().horizontalAdvance(WIDEST_TIME[twelve_hour]) + 8)
    layout = _row(item, item.title, item.caption)
    layout.insertLayout(0, column(time, STRETCH, spacing=0))
    return layout


def lone_row(item: Item, title: str) -> QHBoxLayout:
    if not item.time:
        return _row(item, title, " · ".join(filter(None, (item.day, _caption(item)))))
    return _row(item, title, " · ".join(filter(None, (item.day, item.time))), item.caption)


def _caption(item: Item) -> str:
    return item.caption if item.caption or item.day else item.detail


def _row(item: Item, title: str, *details: str) -> QHBoxLayout:
    def labels(role: str, *texts: str) -> list[Label]:
        return [Label(shorten(text, BODY_LENGTH), role, True, True) for text in texts if text]

    words = column(*labels("strong", title), *labels("muted", *details), spacing=2)
    for warning in labels("warning", item.warning):
        words.addLayout(row(Glyph("warning", "warning", 14), (warning, 1), spacing=4))
    for body in labels("", item.body):
        words.addWidget(body)
    words.addStretch()
    return row(*([Stripe(item.colour)] if item.colour else []), (words, 1))
