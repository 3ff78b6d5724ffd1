"""A list of people or mail. It paints only the rows in sight, so its length does not matter."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from deskhand.ui.kit import theme
from deskhand.ui.listing.avatar import draw_avatar

Index = QModelIndex | QPersistentModelIndex
AVATAR = 36
PADDING = 10
LONGEST_LINE = 200


class Row(NamedTuple):
    """One row. The title gives the avatar, and `aside` stands at its right in the colour `tone`."""

    key: str
    title: str
    subtitle: str = ""
    snippet: str = ""
    aside: str = ""
    tone: str = "muted"
    unread: bool = False

    def spoken(self) -> str:
        parts = self.title, "unread" if self.unread else "", self.subtitle, self.aside
        return ", ".join(filter(None, parts))


class RowList(QListView):
    """A list that paints its rows, so that thousands cost little.

    Signals:
        picked: The user moved to the row with this key, or clicked it.
        entered: Enter, or a double click.
        delete_pressed: The Delete key.
        neared_end: The last rows are about to come into sight.
    """

    picked = Signal(str)
    entered = Signal()
    delete_pressed = Signal()
    neared_end = Signal()

    def __init__(self, name: str, lines: int) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()
        self._quiet = False
        # Qt asks a model about every row at each layout, which a Python model is too slow for.
        self._spoken = QStringListModel(self)
        self.setModel(self._spoken)
        self.setItemDelegate(_Painter(self, lines))
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().selectionChanged.connect(self._pick)
        self.clicked.connect(self._pick)
        self.doubleClicked.connect(self.entered)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)

    def set_rows(self, rows: Sequence[Row], spoken: list[str]) -> None:
        """Replace the rows, keeping the scroll position."""
        position = self.verticalScrollBar().value()
        self.rows, self._quiet = rows, True
        self._spoken.setStringList(spoken)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(position)
        self._quiet = False

    def position_of(self, key: str) -> int | None:
        return next((number for number, row in enumerate(self.rows) if row.key == key), None)

    def select(self, position: int | None, reveal: bool) -> None:
        """Select a row without emitting `picked`."""
        self._quiet = True
        self.setAutoScroll(False)
        self.setCurrentIndex(QModelIndex() if position is None else self._spoken.index(position))
        self.setAutoScroll(True)
        self._quiet = False
        if reveal:
            self.scrollTo(self.currentIndex())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            if not event.isAutoRepeat():
                self.delete_pressed.emit()
        else:
            super().keyPressEvent(event)

    def _pick(self) -> None:
        if not self._quiet and (selected := self.selectedIndexes()):
            self.picked.emit(self.rows[selected[0].row()].key)

    def _scrolled(self, position: int) -> None:
        if not self._quiet and position > self.verticalScrollBar().maximum() - 2 * self.height():
            self.neared_end.emit()


class _Painter(QStyledItemDelegate):
    def __init__(self, view: RowList, lines: int) -> None:
        super().__init__(view)
        self._view, self._lines = view, lines

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, max(AVATAR, self._lines * _line_height()) + 2 * PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row = self._view.rows[index.row()]
        area = option.rect.adjusted(16, PADDING, -12, -PADDING)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._background(painter, option)
        top = area.top() + (2 if self._lines > 2 else (area.height() - AVATAR) // 2)
        draw_avatar(painter, QRect(area.left(), top, AVATAR, AVATAR), row.title)
        if row.unread:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("accent_text"))
            painter.drawEllipse(QRect(area.left() - 11, top + AVATAR // 2 - 3, 7, 7))
        self._words(painter, area.adjusted(AVATAR + 12, 0, 0, 0), row)
        painter.restore()

    def _background(self, painter: QPainter, option: QStyleOptionViewItem) -> None:
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            fill = theme.colour("accent_soft" if selected else "hover")
            focused = selected and self._view.hasFocus()
            painter.setPen(theme.colour("accent_line") if focused else fill)
            painter.setBrush(fill)
            painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 1.5, -0.5, -1.5), 10, 10)

    def _words(self, painter: QPainter, area: QRect, row: Row) -> None:
        step, small = _line_height(), theme.font("caption")
        alone = self._lines == 2 and not row.subtitle
        line = QRect(area.left(), area.top(), area.width(), area.height() if alone else step)
        taken = QFontMetrics(small).horizontalAdvance(row.aside) + 8 if row.aside else 0
        _write(painter, line, row.aside, small, row.tone, Qt.AlignmentFlag.AlignRight)
        strong = theme.font(bold=row.unread or self._lines == 2)
        _write(painter, line.adjusted(0, 0, -taken, 0), row.title, strong, "text")
        if self._lines == 2:
            _write(painter, line.translated(0, step), row.subtitle, small, "muted")
        else:
            subject = theme.font("caption", bold=row.unread)
            _write(painter, line.translated(0, step), row.subtitle, subject, "text")
            _write(painter, line.translated(0, 2 * step), row.snippet, small, "muted")


def _line_height() -> int:
    return QFontMetrics(theme.font()).height()


def _write(
    painter: QPainter,
    area: QRect,
    text: str,
    font: QFont,
    tone: str,
    side: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
) -> None:
    line = " ".join(text[:LONGEST_LINE].split())
    painter.setFont(font)
    painter.setPen(theme.colour(tone))
    shown = QFontMetrics(font).elidedText(line, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter, shown)
