"""A month as rows of weeks."""

from datetime import date, timedelta

from PySide6.QtCore import QPoint, QRect

from deskhand.ui.calendar.grids.canvas import Spot
from deskhand.ui.calendar.grids.grid import Grid
from deskhand.ui.calendar.periods import DAY, week_label
from deskhand.ui.calendar.requests import Requests
from deskhand.ui.kit import theme
from deskhand.ui.kit.painting import RIGHT, Brush, line_height
from deskhand.ui.shell import Shell
from deskhand_tools.calendar.queries.agenda import Occurrence
from deskhand_tools.text.phrasing import WEEKDAYS


class MonthView(Grid):
    def __init__(self, shell: Shell, requests: Requests) -> None:
        super().__init__("Days of the month", shell, requests)
        self._heading, self._number = line_height() + 10, line_height() + 2

    def lay_out(self) -> list[Spot]:
        spots: list[Spot] = []
        height = (self.viewport().height() - self._heading) // len(self.data.rows)
        lanes = max(1, (height - self._number - 4) // (line_height() + 1))
        for row, day in enumerate(self.data.days[::7]):
            spots += self.bar_spots(row, self._bars_top(day), lanes)
        return spots

    def day_area(self, day: date) -> QRect:
        row, column = divmod((day - self.data.days[0]).days, 7)
        width, height = self.viewport().width(), self.viewport().height() - self._heading
        left, right = (width * n // 7 for n in (column, column + 1))
        top, bottom = (height * n // len(self.data.rows) for n in (row, row + 1))
        return QRect(left, self._heading + top, right - left, bottom - top)

    def moment_at(self, point: QPoint, timed: bool | None = None) -> date:
        days = self.data.days
        column = sum(point.x() > self.day_area(day).right() for day in days[:6])
        row = sum(point.y() > self.day_area(day).bottom() for day in days[:-7:7])
        return days[7 * row + column]

    def heading_at(self, point: QPoint) -> date | None:
        day = self.moment_at(point)
        return day if self._number_area(day).contains(point) else None

    def create_at(self, moment: date) -> None:
        self.requests.create.emit(moment)

    def move_cursor(self, rows: int) -> None:
        self.go(self.day + 7 * DAY * rows)

    def row_step(self, event: Occurrence) -> timedelta:
        return 7 * DAY

    def draw(self, brush: Brush) -> None:
        days = self.data.days
        for day in days[:7]:
            cell = self.day_area(day)
            label = QRect(cell.x() + 8, 0, cell.width() - 8, self._heading)
            brush.text(label, WEEKDAYS[day.weekday()], "caption", "muted")
        for day in days:
            self._draw_day(brush, day)
        for first in range(0, len(days), 7) if self.shell.settings.preferences.week_numbers else ():
            area = self._number_area(days[first])
            area.setRight(self.day_area(days[first]).right() - 6)
            brush.text(area, week_label(days[first : first + 7]), "small", "muted", RIGHT)
        self.draw_spots(brush, self.spots)
        for first in range(0, len(days), 7):
            if covered := self.ghost_days(days[first : first + 7]):
                area = self.bar_area(covered[0], covered[-1], self._bars_top(covered[0]))
                self.draw_ghost(brush, area, [])
        if self.shows_cursor and self.hasFocus() and not self.selected and self.day in days:
            brush.ring(self.day_area(self.day))

    def _draw_day(self, brush: Brush, day: date) -> None:
        cell, days = self.day_area(day), self.data.days
        if day.weekday() not in self.shell.settings.preferences.work_days:
            brush.fill(cell, theme.blend(theme.colour("window"), theme.colour("surface"), 0.55))
        brush.fill(QRect(cell.x(), cell.y(), cell.width(), 1), "border")
        if cell.x():
            brush.fill(QRect(cell.x(), cell.y(), 1, cell.height()), "border")
        inside, today = day.month == days[7].month, day == self.shell.now().date()
        font, tone = ("label", "text") if inside else ("caption", "faint")
        brush.number(self._number_area(day), day.day, font, today, tone)

    def _number_area(self, day: date) -> QRect:
        cell = self.day_area(day)
        return QRect(cell.x() + 4, cell.y() + 3, self._number, self._number)

    def _bars_top(self, day: date) -> int:
        return self._number_area(day).bottom() + 2
