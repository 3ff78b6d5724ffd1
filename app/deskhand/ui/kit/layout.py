"""Rows, columns and frames on the 8 px grid."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QLayoutItem,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

STRETCH = None
GUTTER = 24

# A number is a gap, and a pair gives its first part a share of the spare room.
Part = QWidget | QLayout | int | tuple[QWidget | QLayout, int] | None
Margins = int | tuple[int, int, int, int]


def row(*parts: Part, spacing: int = 8, margins: Margins = 0) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, parts, spacing, margins)
    return layout


def column(*parts: Part, spacing: int = 8, margins: Margins = 0) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, parts, spacing, margins)
    return layout


def frame(layout: QLayout, role: str = "") -> QFrame:
    """A widget around a layout. Roles: card, sidebar, info, warning, danger, or none to show."""
    result = QFrame()
    result.setProperty("role", role)
    result.setLayout(layout)
    return result


def divider(vertical: bool = False) -> QFrame:
    line = QFrame()
    line.setProperty("role", "divider")
    if vertical:
        line.setFixedWidth(1)
    else:
        line.setFixedHeight(1)
    return line


def scrolled(layout: QLayout, name: str = "") -> QScrollArea:
    """An area that scrolls the layout up and down. Name one that may hold only text, for Tab."""
    content = QWidget()
    content.setObjectName("scrolled")
    content.setLayout(layout)
    area = QScrollArea()
    area.setAccessibleName(name)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def centred(content: QWidget, width: int, margins: Margins = GUTTER) -> QHBoxLayout:
    """Centre content at no more than `width`, to keep it readable in a wide window."""
    content.setMaximumWidth(width)
    return row(STRETCH, (content, 1000), STRETCH, spacing=0, margins=margins)


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


class Flow(QLayout):
    """Lays widgets out like words, wrapping to a new line."""

    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(0, 0, 0, 0)
        self.setSpacing(8)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:  # noqa: N802
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:  # noqa: N802
        return self._items[index] if index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:  # noqa: N802
        return self._items.pop(index) if index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(64, max((item.sizeHint().height() for item in self._items), default=0))

    def setGeometry(self, rect: QRect) -> None:  # noqa: N802
        super().setGeometry(rect)
        for item, place in zip(self._items, self._places(rect.width()), strict=True):
            item.setGeometry(place.translated(rect.topLeft()))

    def _places(self, width: int) -> list[QRect]:
        places, x, y = list[QRect](), 0, 0
        for item in self._items:
            size = item.sizeHint()
            if x and x + size.width() > width:
                x, y = 0, max(place.bottom() for place in places) + 1 + self.spacing()
            places.append(QRect(x, y, min(size.width(), width), size.height()))
            x += size.width() + self.spacing()
        return places


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margins: Margins) -> None:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for entry in parts:
        part, stretch = entry if isinstance(entry, tuple) else (entry, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
