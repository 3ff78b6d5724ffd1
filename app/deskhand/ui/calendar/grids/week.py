"""One day or seven, down the hours, under a row for what lasts all day.

The hours are those of the wall clock, so 9:00 is level across a week in which the clocks change.
The hour that is skipped or doubled is marked.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QAbstractItemView

from deskhand.ui.calendar.grids import arrange, gestures
from deskhand.ui.calendar.grids.arrange import Block
from deskhand.ui.calendar.grids.canvas import Spot
from deskhand.ui.calendar.grids.gestures import SNAP, Times
from deskhand.ui.calendar.grids.grid import Grid
from deskhand.ui.calendar.periods import (
    DAY,
    DAY_MINUTES,
    MINUTE,
    day_of,
    minute_of,
    wall,
    week_label,
)
from deskhand.ui.calendar.requests import Requests
from deskhand.ui.calendar.view_data import brief, title_of
from deskhand.ui.kit import theme
from deskhand.ui.kit.painting import CENTRE, RIGHT, Brush, line_height, short_time, title_font
from deskhand.ui.kit.text import announce
from deskhand.ui.shell import Shell
from deskhand_tools.calendar.queries.agenda import Occurrence
from deskhand_tools.text.phrasing import WEEKDAYS

SLOT = 30
BANNER_LANES = 3
MOST_LANES = 12
NARROWEST_LANE = 30
CROWDED_LANE = 48
MORE_WIDTH = 26
SCROLL_STEP = 16


class WeekView(Grid):
    def __init__(self, shell: Shell, requests: Requests) -> None:
        super().__init__("Days and hours", shell, requests)
        line = line_height()
        self.hour, self._scale, self._heading = round(line * 2.7), round(line * 2.8), 2 * line
        self._gutter = self._scale  # The width of one scale of hours, or of two.
        self._second_zone: ZoneInfo | None = None
        self._top = self._heading  # Where the hours begin.
        self._minute = minute_of(shell.settings.preferences.work_start) // SLOT * SLOT
        self._scrolled = False
        self._pointer_at = QPoint()
        self._edge_timer = QTimer(self, interval=40)
        self._edge_timer.timeout.connect(self._scroll_at_edge)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def lay_out(self) -> list[Spot]:
        key = self.shell.settings.preferences.second_zone
        self._second_zone = ZoneInfo(key) if key else None
        self._gutter = self._scale * (2 if key else 1)
        lanes = min(BANNER_LANES, 1 + max((bar.lane for bar in self.data.rows[0]), default=0))
        self._top = self._heading + lanes * (line_height() + 1) + 4
        spots = list(self.bar_spots(0, self._heading, lanes))
        for day, blocks in zip(self.data.days, self.data.columns, strict=True):
            spots += self._block_spots(day, blocks)
        self.updateGeometries()
        if not self._scrolled and self.isVisible():
            self._scrolled = True
            self._scroll_to_work()
        return spots

    def day_area(self, day: date) -> QRect:
        days, size = self.data.days, self.viewport().size()
        column, width = (day - days[0]).days, size.width() - self._gutter
        left, right = (self._gutter + width * n // len(days) for n in (column, column + 1))
        return QRect(left, 0, right - left, size.height())

    def area_of(self, spot: Spot) -> QRect:
        if spot.minute is None:
            return spot.area
        return spot.area.translated(0, self._origin()).intersected(self._hours_area())

    def moment_at(self, point: QPoint, timed: bool | None = None) -> date:
        days = self.data.days
        day = next((one for one in days if point.x() <= self.day_area(one).right()), days[-1])
        if not (point.y() >= self._top if timed is None else timed):
            return day
        minute = round((max(point.y(), self._top) - self._origin()) * 60 / self.hour)
        return wall(day, min(minute, DAY_MINUTES - 1))

    def heading_at(self, point: QPoint) -> date | None:
        on_heading = point.y() < self._heading and point.x() >= self._gutter
        return self.moment_at(point) if on_heading else None

    def create_at(self, moment: date) -> None:
        if isinstance(moment, datetime):
            minutes = self.shell.settings.preferences.event_minutes
            start = gestures.floored(moment, SLOT)
            self.ghost = gestures.lasting(start, minutes, self.shell.now().tzinfo)
        else:
            self.ghost = Times(moment, moment + DAY)
        self.redraw()
        self.requests.create.emit(self.ghost)

    def cursor_moment(self) -> date:
        return wall(self.day, self._minute)

    def move_cursor(self, rows: int) -> None:
        self._minute = min(max(0, self._minute + rows * SLOT), DAY_MINUTES - SLOT)
        announce(self, self.shell.phrasing.moment(self.cursor_moment()))

    def row_step(self, event: Occurrence) -> timedelta:
        return timedelta() if event.all_day else MINUTE * SNAP

    def reveal(self) -> None:
        minute = self.selected.minute if self.selected else self._minute
        if minute is not None:
            bar, y = self.verticalScrollBar(), self._y(minute)
            lowest = y + self.hour - self._hours_area().height()
            bar.setValue(min(max(bar.value(), lowest), y - self.hour // 2))

    def drag_to(self, point: QPoint) -> None:
        super().drag_to(point)
        self._pointer_at = point
        if not self._edge_timer.isActive():
            self._edge_timer.start()

    def updateGeometries(self) -> None:  # noqa: N802
        bar, height = self.verticalScrollBar(), self._hours_area().height()
        bar.setRange(0, max(0, 24 * self.hour - height))
        bar.setPageStep(height)
        bar.setSingleStep(SCROLL_STEP)

    def scrollContentsBy(self, dx: int, dy: int) -> None:  # noqa: N802
        self.redraw()

    def draw(self, brush: Brush) -> None:
        painter, hours = brush.painter, self._hours_area()
        painter.save()
        painter.setClipRect(hours)
        painter.translate(0, self._origin())
        self._draw_hours(brush)
        visible = hours.translated(0, -self._origin())
        timed = [one for one in self.spots if one.minute is not None]
        self.draw_spots(brush, [one for one in timed if one.area.intersects(visible)])
        self._draw_marks(brush)
        painter.restore()
        self._draw_heading(brush)
        self.draw_spots(brush, [one for one in self.spots if one.minute is None])
        if self._ghost_is_banner() and (days := self.ghost_days(self.data.days)):
            self.draw_ghost(brush, self.bar_area(days[0], days[-1], self._heading), [])

    def draw_event(
        self, brush: Brush, spot: Spot, event: Occurrence, selected: bool, past: bool
    ) -> None:
        if spot.minute is None:
            super().draw_event(brush, spot, event, selected, past)
            return
        area, line = spot.area, line_height()
        ink = brush.tile(area, event.colour, selected, past)
        words, is_tall = area.adjusted(8, 0, -2, 0), area.height() >= 2 * line - 6
        if self.marks_of(event):
            foot = QRect(words.x(), words.bottom() - line + 3, words.width(), line - 2)
            rest = self.draw_marks(
                brush, foot if is_tall else words, event, ink if selected else None
            )
            words = words.adjusted(0, 0, 0, 4 - line) if is_tall else rest
        if not is_tall:
            brush.text(words, title_of(event), title_font(words), ink)
            return
        # The title of a long event stays in sight as its start scrolls away.
        in_sight = min(self.verticalScrollBar().value(), words.bottom() - line)
        words.setTop(max(words.top(), in_sight) + 3)
        details = self._times(brush, Times(event.start, event.end), spot.day, words.width())
        brush.stack(words, title_of(event), [*details, brief(event.location)], ink)

    def _times(self, brush: Brush, times: Times, day: date, width: int) -> list[str]:
        """The fullest form that fits, as lines."""
        phrasing = self.shell.phrasing
        start, end = (short_time(one, phrasing) for one in times if isinstance(one, datetime))
        forms = [f"{start} – {end}"], [f"{start}–{end}"], [start, f"–{end}"], [start]
        wanted = forms if day == day_of(times.start) else ([f"until {end}"],)
        fitting = (form for form in wanted if all(brush.width(n, "small") <= width for n in form))
        return next(fitting, [])

    def _block_spots(self, day: date, blocks: list[Block]) -> Iterator[Spot]:
        """Place the timed events. Lanes too narrow to read become a count for each hour."""
        column = self.day_area(day).adjusted(2, 0, -2, 0)
        most = max(2, min(MOST_LANES, column.width() // NARROWEST_LANE))
        kept = max(1, min(MOST_LANES, (column.width() - MORE_WIDTH) // CROWDED_LANE))
        hidden = Counter[int]()
        for block in blocks:
            crowded = block.lanes > most
            if crowded and block.lane >= kept:
                hidden[block.top // 60 * 60] += 1
                continue
            lanes, width = (
                (kept, column.width() - MORE_WIDTH) if crowded else (block.lanes, column.width())
            )
            left = width * block.lane // lanes
            right = width * min(lanes, block.lane + block.reach) // lanes
            area = self._span(column.x() + left, right - left - 1, block.top, block.bottom)
            yield Spot(area, day, block.event, minute=block.top)
        for top, number in hidden.items():
            area = self._span(column.right() - MORE_WIDTH + 1, MORE_WIDTH, top, top + SLOT)
            yield Spot(area, day, more=number, minute=top)

    def _draw_hours(self, brush: Brush) -> None:
        preferences, width = self.shell.settings.preferences, self.viewport().width()
        rest = theme.blend(theme.colour("window"), theme.colour("surface"), 0.55)
        brush.fill(QRect(self._gutter, 0, width, 24 * self.hour), rest)
        work = minute_of(preferences.work_start), minute_of(preferences.work_end)
        for day in self.data.days:
            column = self.day_area(day)
            if day.weekday() in preferences.work_days:
                brush.fill(self._span(column.x(), column.width(), *work), "surface")
            brush.fill(QRect(column.x(), 0, 1, 24 * self.hour), "border")
        now, line = self.shell.now(), line_height()
        scrolled = self.verticalScrollBar().value()
        for hour in range(1, 24):
            y = hour * self.hour
            brush.fill(QRect(self._gutter - 4, y, width, 1), "border")
            covered = now.date() in self.data.days and abs(self._y(minute_of(now)) - y) < line - 6
            if not covered and line // 3 <= y - scrolled <= self._hours_area().height() - line // 3:
                self._draw_time(brush, wall(self._scale_day(), hour * 60), "muted")
        if now.date() in self.data.days:
            column = self.day_area(now.date())
            brush.fill(QRect(column.x(), self._y(minute_of(now)) - 1, column.width(), 2), "danger")
        for day, (top, bottom, skipped) in self.data.clock_changes.items():
            column = self.day_area(day)
            area = self._span(column.x() + 1, column.width() - 1, top, bottom)
            brush.painter.fillRect(area, QBrush(theme.colour("border"), Qt.BrushStyle.BDiagPattern))
            brush.text(area, "Skipped" if skipped else "Comes twice", "small", "muted", CENTRE)

    def _draw_marks(self, brush: Brush) -> None:
        now, days = self.shell.now(), self.data.days
        if now.date() in days:
            column, y = self.day_area(now.date()), self._y(minute_of(now))
            veil = QColor(theme.colour("danger"))
            veil.setAlphaF(0.25)  # At full strength it would strike out an event's title.
            brush.fill(QRect(column.x(), y - 1, column.width(), 2), veil)
            brush.dot(column.x() + 1, y, 4, "danger")
            self._draw_time(brush, now, "danger")
        if self.shows_cursor and self.hasFocus() and not self.selected and self.day in days:
            column = self.day_area(self.day).adjusted(1, 0, 0, 0)
            brush.ring(self._span(column.x(), column.width(), self._minute, self._minute + SLOT))
        if self.ghost and not self._ghost_is_banner():
            start, end = (one for one in self.ghost if isinstance(one, datetime))
            for day, top, bottom in arrange.parts(start, end):
                column = self.day_area(day).adjusted(2, 0, -2, 0)
                area = self._span(column.x(), column.width(), top, bottom)
                if day in days:
                    details = self._times(brush, self.ghost, day, area.width() - 10)
                    self.draw_ghost(brush, area, details)

    def _draw_time(self, brush: Brush, moment: datetime, tone: str) -> None:
        line, phrasing = line_height(), self.shell.phrasing
        area = QRect(0, self._y(minute_of(moment)) - line // 2, self._gutter - 8, line)
        brush.text(area, short_time(moment, phrasing), "small", tone, RIGHT)
        if self._second_zone:
            there = moment.replace(tzinfo=phrasing.now.tzinfo).astimezone(self._second_zone)
            area.setWidth(self._scale - 4)
            brush.text(area, short_time(there, phrasing), "small", tone, RIGHT)

    def _scale_day(self) -> date:
        """The day for which the second zone's hours hold. Either zone's clocks may change."""
        today = self.shell.now().date()
        return today if today in self.data.days else self.data.days[0]

    def _draw_corner(self, brush: Brush) -> None:
        """The week's number, and above two scales of hours their zones."""
        line, days = line_height(), self.data.days
        top = 2 if self._second_zone else (self._heading - line) // 2
        if self.shell.settings.preferences.week_numbers:
            area = QRect(0, top, self._gutter - 8, line)
            brush.text(area, week_label(days), "label", "muted", RIGHT)
        if self._second_zone:
            noon = wall(self._scale_day(), DAY_MINUTES // 2).replace(tzinfo=self.shell.now().tzinfo)
            scales = (noon.astimezone(self._second_zone), self._scale - 4), (noon, self._gutter - 8)
            for moment, width in scales:
                brush.text(
                    QRect(0, line, width, line), moment.tzname() or "", "small", "muted", RIGHT
                )

    def _draw_heading(self, brush: Brush) -> None:
        today, line = self.shell.now().date(), line_height()
        for day in self.data.days:
            column, name, size = self.day_area(day), WEEKDAYS[day.weekday()], line + 6
            width = brush.width(name, "caption") + 4
            label = QRect(column.center().x() - (width + size) // 2, 0, width, self._heading)
            brush.text(label, name, "caption", "accent_text" if day == today else "muted")
            number = QRect(label.right() + 1, (self._heading - size) // 2, size, size)
            brush.number(number, day.day, "strong", day == today)
            brush.fill(QRect(column.x(), self._heading, 1, self._top - self._heading), "border")
        self._draw_corner(brush)
        label = QRect(0, self._heading, self._gutter - 8, line)
        brush.text(label, "all day", "small", "muted", RIGHT)
        brush.fill(QRect(0, self._top - 1, self.viewport().width(), 1), "outline")

    def _ghost_is_banner(self) -> bool:
        if self.held and arrange.is_banner(self.held):
            return True
        return self.ghost is not None and not isinstance(self.ghost.start, datetime)

    def _scroll_to_work(self) -> None:
        """Scroll to just before work starts, or later if that hides the present."""
        now = self._y(minute_of(self.shell.now()))
        work = self._y(self._minute - 75)
        top = min(max(work, now + self.hour - self._hours_area().height()), now - self.hour // 2)
        self.verticalScrollBar().setValue(top)

    def _scroll_at_edge(self) -> None:
        press, y = self.press, self._pointer_at.y()
        if not (press and press.dragging and isinstance(press.origin, datetime)):
            self._edge_timer.stop()
        elif way := (y > self.viewport().height()) - (y < self._top):
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + way * SCROLL_STEP)
            self.drag_to(self._pointer_at)

    def _hours_area(self) -> QRect:
        return self.viewport().rect().adjusted(0, self._top, 0, 0)

    def _origin(self) -> int:
        return self._top - self.verticalScrollBar().value()

    def _y(self, minute: int) -> int:
        return round(minute * self.hour / 60)

    def _span(self, x: int, width: int, top: int, bottom: int) -> QRect:
        return QRect(x, self._y(top) + 1, width, self._y(bottom) - self._y(top) - 1)
