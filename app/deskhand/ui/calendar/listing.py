"""Events as a list under their days: the agenda, and what a search finds."""

from datetime import date, datetime

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from deskhand.ui.calendar.periods import DAY
from deskhand.ui.calendar.requests import Requests, on_screen
from deskhand.ui.calendar.view_data import ViewData, brief, title_of
from deskhand.ui.kit import icons
from deskhand.ui.kit.painting import RIGHT, Brush, Index, PaintedList, line_height
from deskhand.ui.kit.text import tooltip
from deskhand.ui.shell import Shell
from deskhand_tools.calendar.queries.agenda import Occurrence
from deskhand_tools.text.phrasing import MONTHS, WEEKDAYS, Phrasing

NEAR_DAYS = {-1: "Yesterday", 0: "Today", 1: "Tomorrow"}
SIDEWAYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Listing(PaintedList):
    """The agenda and search results. Lines are of one height, so thousands cost nothing."""

    def __init__(self, name: str, shell: Shell, requests: Requests) -> None:
        super().__init__(name)
        self.shell, self.requests = shell, requests
        self.data = ViewData()
        self.setItemDelegate(_Line(self))
        self.doubleClicked.connect(lambda index: requests.edit.emit(self.event_at(index)))
        self.verticalScrollBar().valueChanged.connect(lambda: self.viewport().update())

    def show_data(self, data: ViewData, day: date, ref: str = "") -> None:
        chosen, row = self.selected_event(), self.currentIndex().row()
        same_days = data.days == self.data.days
        place = self.verticalScrollBar().value() if same_days else 0
        self.data = data
        self.spoken.setStringList(data.spoken)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(place)
        if wanted := ref or (chosen.ref if chosen and same_days else ""):
            rows = (n for n, (_, event) in enumerate(data.lines) if event.ref == wanted)
            self.setCurrentIndex(self.spoken.index(next(rows, min(row, len(data.lines) - 1))))

    def event_at(self, index: Index) -> Occurrence | None:
        return self.data.lines[index.row()][1] if index.isValid() else None

    def selected_event(self) -> Occurrence | None:
        return self.event_at(self.currentIndex())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := SIDEWAYS.get(Qt.Key(event.key())):
            self._skip_day(step)
        elif not self.requests.press(event, self.selected_event(), self._place()):
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.requests.hide.emit()
        super().mousePressEvent(event)
        point = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and (
            found := self.event_at(self.indexAt(point))
        ):
            self.requests.show.emit(found, self._place(point), False)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if chosen := self.selected_event():
            self.requests.show_menu(self, event.globalPos(), chosen)

    def viewportEvent(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip):
            return super().viewportEvent(event)
        found = self.event_at(self.indexAt(event.pos()))
        phrases = self.data.describe(found, self.shell.phrasing) if found else []
        QToolTip.showText(event.globalPos(), tooltip("\n".join(phrases)), self)
        return True

    def _place(self, click: QPoint | None = None) -> QRect:
        return on_screen(self, self.visualRect(self.currentIndex()), click)

    def _skip_day(self, step: int) -> None:
        lines, row = self.data.lines, max(0, self.currentIndex().row())
        onward = range(row, len(lines) if step > 0 else -1, step) if lines else ()
        found = next((n for n in onward if lines[n][0] != lines[row][0]), row)
        self.setCurrentIndex(self.spoken.index(found))


class _Line(QStyledItemDelegate):
    def __init__(self, listing: Listing) -> None:
        super().__init__(listing)
        self._listing = listing

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * line_height() + 12)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        lines, row, area = self._listing.data.lines, index.row(), option.rect
        day, event = lines[row]
        painter.save()
        brush = Brush(painter)
        opens_day = row == 0 or lines[row - 1][0] != day
        if opens_day and area.top() > 0:
            brush.fill(QRect(16, area.top(), area.width() - 32, 1), "border")
        if opens_day or area.top() <= 0:
            self._draw_day(brush, area, day)
        body = area.adjusted(line_height() * 7, 3, -16, -2)
        if option.state & QStyle.StateFlag.State_Selected:
            brush.fill(body, "accent_soft", 8)
        elif option.state & QStyle.StateFlag.State_MouseOver:
            brush.fill(body, "hover", 8)
        if option.state & QStyle.StateFlag.State_HasFocus:
            brush.ring(body, "accent_line", 8)
        self._draw_event(brush, body.adjusted(8, 4, -12, -4), day, event)
        painter.restore()

    def _draw_day(self, brush: Brush, area: QRect, day: date) -> None:
        today, size = self._listing.shell.now().date(), line_height() + 12
        number = QRect(16, area.center().y() - size // 2 + 1, size, size)
        brush.number(number, day.day, "heading", day == today)
        upper, lower = _halves(QRect(number.right() + 8, area.y() + 8, 80, area.height() - 16))
        name = NEAR_DAYS.get((day - today).days, WEEKDAYS[day.weekday()])
        brush.text(upper, name, "label", "accent_text" if day == today else "text")
        year = "" if day.year == today.year else f" {day.year}"
        brush.text(lower, MONTHS[day.month - 1] + year, "caption", "muted")

    def _draw_event(self, brush: Brush, area: QRect, day: date, event: Occurrence) -> None:
        phrasing, width = self._listing.shell.phrasing, line_height() * 3
        tone = "muted" if event.ends < phrasing.now else "text"
        upper, lower = _halves(QRect(area.x(), area.y(), width, area.height()))
        first, second = _hours(day, event, phrasing)
        brush.text(upper if second else upper.united(lower), first, "caption", tone, RIGHT)
        brush.text(lower, second, "caption", "muted", RIGHT)
        brush.fill(
            QRect(area.x() + width + 10, area.y() + 2, 4, area.height() - 4), event.colour, 2
        )
        upper, lower = _halves(area.adjusted(width + 24, 0, 0, 0))
        if other := self._listing.data.clashes.get(event.ref):
            note = f"Clashes with {title_of(other)}"
            room = min(brush.width(note, "caption"), upper.width() * 2 // 5)
            place = QRect(upper.right() - room, upper.y(), room + 1, upper.height())
            brush.text(place, note, "caption", "warning", RIGHT)
            upper = brush.clash(upper.adjusted(0, 0, -room - 5, 0))
        title = title_of(event)
        room = min(brush.width(title, "strong"), upper.width() - 24)
        brush.struck = event.declined
        brush.text(upper.adjusted(0, 0, -23, 0), title, "strong", tone)
        brush.struck = False
        if event.repeats:
            mark = QRect(upper.x() + room + 6, upper.center().y() - 5, 13, 13)
            icons.draw(brush.painter, mark, "repeat")
        marks = self._listing.data.marks(event)
        where = filter(None, (*marks, brief(event.calendar), brief(event.location)))
        brush.text(lower, " · ".join(where), "caption", "muted")


def _halves(area: QRect) -> tuple[QRect, QRect]:
    half = area.height() // 2
    return area.adjusted(0, 0, 0, -half), area.adjusted(0, half, 0, 0)


def _hours(day: date, event: Occurrence, phrasing: Phrasing) -> tuple[str, str]:
    """The two lines that say which part of the day it takes."""
    start, end = event.start, event.end
    if not (isinstance(start, datetime) and isinstance(end, datetime)):
        return "All day", ""
    ends_today = (end.date(), end.hour, end.minute) <= (day + DAY, 0, 0)
    if start.date() < day:
        return ("Until", phrasing.time(end)) if ends_today else ("All day", "")
    if not ends_today:
        return "From", phrasing.time(start)
    return phrasing.time(start), "" if start == end else phrasing.time(end)
