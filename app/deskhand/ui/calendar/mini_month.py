"""The small month in the side bar, for jumping to a day."""

from datetime import date

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from deskhand.ui.calendar import periods
from deskhand.ui.calendar.grids.grid import ARROWS
from deskhand.ui.calendar.periods import DAY, View
from deskhand.ui.kit.controls import IconButton
from deskhand.ui.kit.layout import STRETCH, column, row
from deskhand.ui.kit.painting import CENTRE, Brush, line_height
from deskhand.ui.kit.text import Label, announce
from deskhand.ui.shell import Shell
from deskhand_tools.text.phrasing import WEEKDAYS


class MiniMonth(QWidget):
    picked = Signal(object)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.shell = shell
        self._day = self._month = shell.now().date()
        self._marked: list[date] = []
        self._step = line_height() + 4
        self._title = Label(role="strong")
        earlier = IconButton("caret-left", "Earlier month", lambda: self._turn(-1))
        later = IconButton("caret-right", "Later month", lambda: self._turn(1))
        heading = row(6, self._title, STRETCH, earlier, later, spacing=0)
        self.setLayout(column(heading, 7 * self._step, spacing=0))
        self.setAccessibleName("Go to a day")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_days(self, day: date, marked: list[date]) -> None:
        self._day, self._month, self._marked = day, day, marked
        self._turn(0)

    def cells(self) -> dict[date, QRect]:
        week_start = self.shell.settings.preferences.week_start
        days = periods.run_of(periods.week_begin(self._month.replace(day=1), week_start), 42)
        width, top = self.width() // 7, self.height() - 6 * self._step
        return {
            day: QRect(n % 7 * width, top + n // 7 * self._step, width, self._step)
            for n, day in enumerate(days)
        }

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for day, cell in self.cells().items():
            if cell.contains(event.position().toPoint()):
                self.picked.emit(day)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if arrow := ARROWS.get(Qt.Key(event.key())):
            self.picked.emit(self._day + DAY * (arrow[0] + 7 * arrow[1]))
            announce(self, self.shell.phrasing.day(self._day))
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        cells, today = self.cells(), self.shell.now().date()
        with QPainter(self) as painter:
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

    def _turn(self, months: int) -> None:
        self._month = periods.stepped(View.MONTH, self._month, months)
        self._title.setText(periods.month_title(self._month))
        self.update()
