"""Working a painted grid with the mouse and the keyboard."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication

from deskhand.ui.calendar.grids import gestures
from deskhand.ui.calendar.grids.canvas import Canvas, Spot
from deskhand.ui.calendar.grids.gestures import Grip, Times
from deskhand.ui.calendar.periods import DAY, day_of, last_day
from deskhand.ui.calendar.requests import ENTER, PAGES, Requests, on_screen
from deskhand.ui.calendar.view_data import ViewData
from deskhand.ui.kit.text import announce
from deskhand.ui.shell import Shell
from deskhand_tools.calendar.queries.agenda import Occurrence

EDGE = 6
ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
HELP = (
    "Arrow keys move between days, and Space between events. Enter opens or creates an event. "
    "I shows its details, and Alt with an arrow key moves it."
)


@dataclass
class Press:
    """A held left button. `origin` is the day, or the time on the wall clock, under it."""

    point: QPoint
    origin: date
    spot: Spot | None
    grip: Grip
    deselects: bool
    dragging: bool = False


class Grid(Canvas):
    def __init__(self, name: str, shell: Shell, requests: Requests) -> None:
        super().__init__(name, shell, requests)
        self.press: Press | None = None
        self._nudging = False
        self.setAccessibleDescription(HELP)

    def moment_at(self, point: QPoint, timed: bool | None = None) -> date:
        """The nearest day or naive time; `timed` settles which, for a drag that strays."""
        raise NotImplementedError

    def create_at(self, moment: date) -> None:
        raise NotImplementedError

    def move_cursor(self, rows: int) -> None:
        raise NotImplementedError

    def row_step(self, event: Occurrence) -> timedelta:
        """How far the up and down keys move an event."""
        raise NotImplementedError

    def cursor_moment(self) -> date:
        return self.day

    def heading_at(self, point: QPoint) -> date | None:
        """The day whose number is there."""
        raise NotImplementedError

    def show_data(self, data: ViewData, day: date, ref: str = "") -> None:
        if not (self.press or self._nudging):
            self.ghost = self.held = None
        super().show_data(data, day, ref)

    def go(self, day: date) -> None:
        self.day = day
        self.requests.go.emit(day)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._cancel()
        self.requests.hide.emit()
        if event.button() != Qt.MouseButton.LeftButton or not self.data.days:
            return
        point, self.shows_cursor = event.position().toPoint(), False
        spot = self.spot_at(point)
        grip = self._grip(spot, point)
        self.press = Press(point, self.moment_at(point), spot, grip, self.selected is not None)
        self.select(spot)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self.press:
            self.drag_to(point)
        elif self.data.days:
            self.viewport().setCursor(self._pointer(point))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self.press = self.press, None
        if press is None:
            return
        if press.dragging:
            self._commit()
        elif press.spot:
            if press.spot.event:
                place = on_screen(self, self.area_of(press.spot), press.point)
                self.requests.show.emit(press.spot.event, place, False)
            else:
                self.requests.list_day.emit(press.spot.day)
        elif day := self.heading_at(press.point):
            self.requests.list_day.emit(day)
        elif not press.deselects:
            self.create_at(press.origin)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        spot = self.spot_at(event.position().toPoint())
        if spot and spot.event:
            self.press = None
            self.select(spot)
            self.requests.edit.emit(spot.event)
        else:
            self.mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        spot = self.spot_at(event.pos()) if by_mouse else self.selected
        if spot and spot.event:
            self.select(spot)
            at = event.pos() if by_mouse else self.area_of(spot).center()
            self.requests.show_menu(self, self.viewport().mapToGlobal(at), spot.event)

    def drag_to(self, point: QPoint) -> None:
        press = self.press
        assert press is not None
        distance = (point - press.point).manhattanLength()
        if not press.dragging and distance < QApplication.startDragDistance():
            return
        event = press.spot.event if press.spot else None
        if event and event.read_only:
            self._cancel()
            self.requests.refused.emit(event)
            return
        press.dragging, self.held = True, event
        here = self.moment_at(point, isinstance(press.origin, datetime))
        if event:
            by = here - press.origin
            # A hand that drags across days is never quite level.
            if abs(by - (days := DAY * round(by / DAY))) < timedelta(minutes=gestures.SNAP / 2):
                by = days
            self.ghost = gestures.dragged(Times(event.start, event.end), press.grip, by)
        else:
            self.ghost = gestures.swept(press.origin, here, self.shell.now().tzinfo)
        self.redraw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        arrow = ARROWS.get(key)
        if arrow and event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self._nudge(*arrow, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif self.press or self._nudging:
            if key == Qt.Key.Key_Escape:
                self._cancel()
            elif key in ENTER and self._nudging:
                self._commit()
        elif not (self._is_shared(event) or self._navigate(event)):
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        # Several presses make one change, so a series or an account is asked about only once.
        if self._nudging and event.key() in (Qt.Key.Key_Alt, Qt.Key.Key_Meta):
            self._commit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        by_tab = event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        )
        self.shows_cursor |= by_tab
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._cancel()
        super().focusOutEvent(event)

    def _is_shared(self, key: QKeyEvent) -> bool:
        place = on_screen(self, self.area_of(self.selected)) if self.selected else QRect()
        return self.requests.press(key, self.selected_event(), place)

    def _navigate(self, event: QKeyEvent) -> bool:
        key = Qt.Key(event.key())
        if key in ARROWS:
            self._arrow(*ARROWS[key])
        elif key == Qt.Key.Key_Space:
            self._walk(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif key in PAGES:
            self.requests.step.emit(PAGES[key])
        elif key in ENTER and self.selected:
            self.requests.list_day.emit(self.selected.day)
        elif key in ENTER:
            self.create_at(self.cursor_moment())
        elif key == Qt.Key.Key_Escape and self.selected:
            self.select(None)
        else:
            return False
        self.shows_cursor = True
        self.redraw()
        return True

    def _arrow(self, days: int, rows: int) -> None:
        if rows and self.selected:
            self._walk(rows)
            return
        if rows:
            self.move_cursor(rows)
        else:
            self.go((self.selected.day if self.selected else self.day) + DAY * days)
        self.select(None)
        self.reveal()

    def _walk(self, step: int) -> None:
        if self.selected:
            place = self.spots.index(self.selected) + step
        else:
            place = sum(spot.day < self.day for spot in self.spots) - (step < 0)
        if 0 <= place < len(self.spots):
            self.select(self.spots[place])
            self.reveal()

    def _nudge(self, days: int, rows: int, resize: bool) -> None:
        event = self.selected_event()
        if event is None or self.press:
            return
        if event.read_only:
            self.requests.refused.emit(event)
            return
        times = self.ghost if self.ghost and self.held == event else Times(event.start, event.end)
        by = DAY * days + self.row_step(event) * rows
        self.ghost = gestures.dragged(times, Grip.END if resize else Grip.WHOLE, by, snap=False)
        self.held, self._nudging = event, True
        announce(self, self.shell.phrasing.span(*self.ghost))
        self.redraw()

    def _commit(self) -> None:
        times, event, self._nudging = self.ghost, self.held, False
        if times and event is None:
            self.requests.create.emit(times)
        elif times and event and times != (event.start, event.end):
            self.requests.move.emit(event, times)
        else:
            self.drop_ghost()

    def _cancel(self) -> None:
        if self.press or self._nudging:
            self.press, self._nudging = None, False
            self.drop_ghost()

    def _grip(self, spot: Spot | None, point: QPoint) -> Grip:
        event = spot.event if spot else None
        if spot is None or event is None or event.read_only:
            return Grip.WHOLE
        area = self.area_of(spot)
        if spot.minute is not None:
            edge = min(EDGE, area.height() // 4)
            near_start, near_end = point.y() - area.top() < edge, area.bottom() - point.y() < edge
        elif event.all_day:
            near_start, near_end = point.x() - area.left() < EDGE, area.right() - point.x() < EDGE
        else:
            return Grip.WHOLE
        day = day_of(self.moment_at(point))  # An edge where it runs on is not its start or end.
        if near_end and day == last_day(event.start, event.end):
            return Grip.END
        return Grip.START if near_start and day == day_of(event.start) else Grip.WHOLE

    def _pointer(self, point: QPoint) -> Qt.CursorShape:
        spot, shape = self.spot_at(point), Qt.CursorShape
        if spot and self._grip(spot, point) is not Grip.WHOLE:
            return shape.SizeHorCursor if spot.minute is None else shape.SizeVerCursor
        return shape.PointingHandCursor if spot or self.heading_at(point) else shape.ArrowCursor
