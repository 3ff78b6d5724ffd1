"""A list of people or mail. It paints only the rows in sight, so its length does not matter."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from deskhand.ui.kit import icons, theme
from deskhand.ui.kit.painting import RIGHT, Brush, Index, PaintedList
from deskhand.ui.listing.avatar import draw_avatar

AVATAR = 36
CLIP = 14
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
    attached: bool = False

    def spoken(self) -> str:
        parts = self.title, "unread" if self.unread else "", self.subtitle, self.aside
        return ", ".join(filter(None, (*parts, "with attachments" if self.attached else "")))


class RowList(PaintedList):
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
        super().__init__(name)
        self.rows: Sequence[Row] = ()
        self._quiet = False
        self.setItemDelegate(_Painter(self, lines))
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.selectionModel().selectionChanged.connect(self._pick)
        self.clicked.connect(self._pick)
        self.doubleClicked.connect(self.entered)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)

    def set_rows(self, rows: Sequence[Row], spoken: list[str]) -> None:
        """Replace the rows, keeping the scroll position."""
        position = self.verticalScrollBar().value()
        self.rows, self._quiet = rows, True
        self.spoken.setStringList(spoken)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(position)
        self._quiet = False

    def position_of(self, key: str) -> int | None:
        return next((number for number, row in enumerate(self.rows) if row.key == key), None)

    def select(self, position: int | None, reveal: bool) -> None:
        """Select a row without emitting `picked`."""
        self._quiet = True
        self.setAutoScroll(False)
        self.setCurrentIndex(QModelIndex() if position is None else self.spoken.index(position))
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
        brush = Brush(painter)
        self._background(painter, option)
        top = area.top() + (2 if self._lines > 2 else (area.height() - AVATAR) // 2)
        draw_avatar(painter, QRect(area.left(), top, AVATAR, AVATAR), row.title)
        if row.unread:
            brush.dot(area.left() - 7.5, top + AVATAR // 2 + 0.5, 3.5, "accent_text")
        self._words(brush, area.adjusted(AVATAR + 12, 0, 0, 0), row)
        if row.attached:
            clip = QRect(area.right() - CLIP, area.top() + _line_height() + 1, CLIP, CLIP)
            icons.draw(painter, clip, "paperclip")
        painter.restore()

    def _background(self, painter: QPainter, option: QStyleOptionViewItem) -> None:
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            fill = theme.colour("accent_soft" if selected else "hover")
            focused = selected and self._view.hasFocus()
            painter.setPen(theme.colour("accent_line") if focused else fill)
            painter.setBrush(fill)
            painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 1.5, -0.5, -1.5), 10, 10)

    def _words(self, brush: Brush, area: QRect, row: Row) -> None:
        texts = row.title, row.subtitle, row.snippet
        title, subtitle, snippet = (" ".join(text[:LONGEST_LINE].split()) for text in texts)
        step, is_short = _line_height(), self._lines == 2
        height = area.height() if is_short and not subtitle else step
        line = QRect(area.left(), area.top(), area.width(), height)
        taken = brush.width(row.aside, "caption") + 7 if row.aside else 0
        brush.text(line, row.aside, "caption", row.tone, RIGHT)
        font = "strong" if row.unread or is_short else "body"
        brush.text(line.adjusted(0, 0, -taken, 0), title, font, "text")
        font = "label" if row.unread else "caption"
        second = line.adjusted(0, step, -(CLIP + 6) * row.attached, step)
        brush.text(second, subtitle, font, "muted" if is_short else "text")
        brush.text(line.translated(0, 2 * step), snippet, "caption", "muted")


def _line_height() -> int:
    return QFontMetrics(theme.font()).height()
