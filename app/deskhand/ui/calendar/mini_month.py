"""The small month in the side bar, for jumping to a day."""

from datetime import date

from PySide6.QtCore import QModelIndex, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from deskhand.ui.calendar import periods
from deskhand.ui.calendar.grids.grid import ARROWS
from deskhand.ui.calendar.periods import DAY, View
from deskhand.ui.kit.controls import IconButton
from deskhand.ui.kit.layout import STRETCH, column, row
from deskhand.ui.kit.painting import CENTRE, Brush, Index, PaintedList, line_height
from deskhand.ui.kit.text import Label
from deskhand.ui.shell import Shell
from deskhand_tools.text.phrasing import WEEKDAYS


class MiniMonth(QWidget):
    picked = Signal(object)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._day = self._month = shell.now().date()
        self._marked: list[date] = []
        self._title = Label(role="strong")
        self.days = DayGrid(shell)
        self.days.picked.connect(self.picked)
        earlier = IconButton("caret-left", "Earlier month", lambda: self._turn(-1))
        later = IconButton("caret-right", "Later month", lambda: self._turn(1))
        heading = row(6, self._title, STRETCH, earlier, later, spacing=0)
        self.setLayout(column(heading, self.days, spacing=0))

    def show_days(self, day: date, marked: list[date]) -> None:
        self._day, self._month, self._marked = day, day, marked
        self._turn(0)

    def _turn(self, months: int) -> None:
        self._month = periods.stepped(View.MONTH, self._month, months)
        self._title.setText(periods.month_title(self._month))
        self.days.show_month(self._month, self._day, self._marked)


class DayGrid(PaintedList):
    """Six weeks under their initials. To a screen reader it is a list of days."""

    picked = Signal(object)

    def __init__(self, shell: Shell) -> None:
        super().__init__("Go to a day")
        self.shell = shell
        self._day = self._month = shell.now().date()
        self._days: list[date] = []
        self._marked: list[date] = []
        self._step = line_height() + 4
        self.setFixedHeight(7 * self._step)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAutoScroll(False)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_month(self, month: date, day: date, marked: list[date]) -> None:
        self._month, self._day, self._marked = month, day, marked
        week_start = self.shell.settings.preferences.week_start
        self._days = periods.run_of(periods.week_begin(month.replace(day=1), week_start), 42)
        phrasing = self.shell.phrasing
        names = [phrasing.day(one) for one in self._days]
        if names != self.spoken.stringList():
            self.spoken.setStringList(names)
        if day in self._days:
            self.setCurrentIndex(self.spoken.index(self._days.index(day)))
        self.viewport().update()

    def cells(self) -> dict[date, QRect]:
        return {day: self._cell(number) for number, day in enumerate(self._days)}

    def visualRect(self, index: Index) -> QRect:  # noqa: N802
        return self._cell(index.row()) if index.isValid() else QRect()

    def indexAt(self, point: QPoint) -> QModelIndex:  # noqa: N802
        hits = (number for number in range(len(self._days)) if self._cell(number).contains(point))
        return self.spoken.index(next(hits, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self.indexAt(event.position().toPoint())).isValid():
            self.picked.emit(self._days[index.row()])

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if arrow := ARROWS.get(Qt.Key(event.key())):
            self.picked.emit(self._day + DAY * (arrow[0] + 7 * arrow[1]))
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        cells, today = self.cells(), self.shell.now().date()
        with QPainter(self.viewport()) as painter:
            brush = Brush(painter)
            if marked := [cells[day] for day in self._marked if day in cells]:
                brush.fill(marked[0].united(marked[-1]), "accent_soft", self._step / 2)
            for number, (day, cell) in enumerate(cells.items()):
                if number < 7:
                    initial = WEEKDAYS[day.weekday()][0]
                    brush.text(cell.translated(0, -self._step), initial, "small", "muted", CENTRE)
                disc = QRect(0, 0, self._step - 2, self._step - 2)
                disc.moveCenter(cell.center())
                tone = "text" if day.month == self._month.month else "faint"
                brush.number(disc, day.day, "caption", day == today, tone)
                if day == self._day and self.hasFocus():
                    brush.ring(disc.adjusted(-2, -2, 2, 2), radius=self._step / 2)

    def _cell(self, number: int) -> QRect:
        width, (week, weekday) = self.width() // 7, divmod(number, 7)
        return QRect(weekday * width, (week + 1) * self._step, width, self._step)
