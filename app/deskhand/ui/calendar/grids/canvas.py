"""The base of the painted grids: what is on them, and which of it is selected.

It is a list view only for the sake of screen readers. Each spot is a row of its model, so Qt
gives them its name, its place and the focus. The layout and the painting are the subclass's.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip

from deskhand.ui.calendar.grids import arrange
from deskhand.ui.calendar.grids.gestures import Times
from deskhand.ui.calendar.grids.pictures import Pictures
from deskhand.ui.calendar.periods import day_of, last_day
from deskhand.ui.calendar.requests import Requests
from deskhand.ui.calendar.view_data import ViewData, title_of
from deskhand.ui.kit import icons, theme
from deskhand.ui.kit.painting import (
    CENTRE,
    MARK,
    RADIUS,
    Brush,
    Index,
    PaintedList,
    line_height,
    short_time,
)
from deskhand.ui.kit.text import tooltip
from deskhand.ui.shell import Shell
from deskhand_tools.calendar.queries.agenda import Occurrence
from deskhand_tools.text.phrasing import count

ROOM_FOR_TIME = 104
CATCH_UP_MS = 30


@dataclass(frozen=True, slots=True)
class Spot:
    """Where an event is drawn, or else a count of `more` that there is no room for.

    Attributes:
        minute: Where it starts in the hours, which scroll. None for a bar, which does not.
    """

    area: QRect
    day: date
    event: Occurrence | None = None
    more: int = 0
    minute: int | None = None


class Canvas(PaintedList):
    """The base of the painted grids. Its model lists the days first, and then the spots.

    Attributes:
        day: Where the keyboard's cursor is.
        ghost: The times that a drag would give, until the change is shown or dropped.
        held: The event that is being dragged.
    """

    def __init__(self, name: str, shell: Shell, requests: Requests) -> None:
        super().__init__(name)
        self.shell, self.requests = shell, requests
        self.data = ViewData()
        self.spots: list[Spot] = []
        self.selected: Spot | None = None
        self.day = shell.now().date()
        self.ghost: Times | None = None
        self.held: Occurrence | None = None
        self.shows_cursor = False
        self._pictures = Pictures()
        self._catch_up = QTimer(self, singleShot=True, interval=CATCH_UP_MS)
        self._catch_up.timeout.connect(self._resume)
        self.setAutoScroll(False)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        shell.minute_passed.connect(self.redraw)

    def lay_out(self) -> list[Spot]:
        raise NotImplementedError

    def draw(self, brush: Brush) -> None:
        raise NotImplementedError

    def day_area(self, day: date) -> QRect:
        raise NotImplementedError

    def area_of(self, spot: Spot) -> QRect:
        """Where the visible part of it is now."""
        return spot.area

    def reveal(self) -> None:
        """Scroll to the selection or the cursor."""

    def show_data(self, data: ViewData, day: date, ref: str = "") -> None:
        self.data, self.day = data, day
        self._rebuild(ref)
        if ref:
            self.reveal()

    def drop_ghost(self) -> None:
        self.ghost = self.held = None
        self.redraw()

    def redraw(self) -> None:
        self.viewport().update()

    def select(self, spot: Spot | None) -> None:
        self.selected = spot
        days = self.data.days
        if spot:
            self.setCurrentIndex(self.spoken.index(len(days) + self.spots.index(spot)))
        elif self.day in days:
            self.setCurrentIndex(self.spoken.index(days.index(self.day)))
        self.redraw()

    def selected_event(self) -> Occurrence | None:
        return self.selected.event if self.selected else None

    def spot_at(self, point: QPoint) -> Spot | None:
        return next((one for one in self.spots if self.area_of(one).contains(point)), None)

    def bar_spots(self, row: int, top: int, lanes: int) -> Iterator[Spot]:
        """The bars of one row of days, in so many lanes."""
        days, step = self.data.days[7 * row : 7 * row + 7], line_height() + 1
        shown, hidden = arrange.fit(self.data.rows[row], lanes)
        for bar in shown:
            area = self.bar_area(days[bar.first], days[bar.last], top + bar.lane * step)
            yield Spot(area, days[bar.first], bar.event)
        for column, number in hidden.items():
            area = self.bar_area(days[column], days[column], top + (lanes - 1) * step)
            yield Spot(area, days[column], more=number)

    def bar_area(self, first: date, last: date, top: int) -> QRect:
        left, right = self.day_area(first).left() + 3, self.day_area(last).right() - 1
        return QRect(left, top, right - left, line_height())

    def ghost_days(self, days: list[date]) -> list[date]:
        if self.ghost is None:
            return []
        first, last = day_of(self.ghost.start), last_day(*self.ghost)
        return [day for day in days if first <= day <= last]

    def draw_spots(self, brush: Brush, spots: list[Spot]) -> None:
        """Draw the events. The selected one is marked, and one being dragged is faint."""
        now, chosen = self.shell.now(), self.selected_event()
        scrolled = self.verticalScrollBar().value()
        for spot in (spot for spot in spots if not spot.area.isEmpty()):
            event, area = spot.event, spot.area
            if event is None:
                self._draw_more(brush, spot, spot is self.selected)
                continue
            lifted = self.ghost and self.held and event.ref == self.held.ref
            selected = bool(chosen and chosen.ref == event.ref and not lifted)
            past, marks = event.ends < now or event.declined, self.marks_of(event)
            cut_off = 0 if spot.minute is None else max(0, scrolled - area.top())
            key = event, spot.day, area.width(), area.height(), selected, past, marks, cut_off
            paint = partial(self.draw_event, brush, spot, event, selected, past)
            brush.struck = event.declined
            brush.painter.setOpacity(0.35 if lifted else 1)
            if not self._pictures.draw(brush, area, key, paint) and spot.minute is not None:
                brush.painter.setOpacity(0.2)  # A plain stand-in until its turn comes.
                brush.fill(area, event.colour)
            brush.painter.setOpacity(1)
        brush.struck = False

    def draw_event(
        self, brush: Brush, spot: Spot, event: Occurrence, selected: bool, past: bool
    ) -> None:
        area, ink = spot.area, None
        if selected or arrange.is_banner(event):
            ink = brush.tile(area, event.colour, selected, past)
            words = area.adjusted(9, 0, -4, 0)
        else:
            brush.dot(area.x() + 6, area.center().y() + 1, 3, event.colour)
            words = area.adjusted(13, 0, -2, 0)
        words = self.draw_marks(brush, words, event, ink if selected else None)
        start = event.start
        if (
            isinstance(start, datetime)
            and start.date() == spot.day
            and area.width() > ROOM_FOR_TIME
        ):
            time = short_time(start, self.shell.phrasing)
            brush.text(words, time, "small", ink or "muted")
            words.setLeft(words.left() + brush.width(time, "small") + 4)
        font = "label" if arrange.is_banner(event) else "caption"
        brush.text(words, title_of(event), font, ink or ("muted" if past else "text"))

    def marks_of(self, event: Occurrence) -> tuple[tuple[str, str], ...]:
        """The icon and tone of each thing that is amiss with it."""
        clashes, differs = event.ref in self.data.clashes, event.series_ref in self.data.conflicts
        return (("warning-fill", "warning"),) * clashes + (
            ("cloud-slash-fill", "danger"),
        ) * differs

    def draw_marks(self, brush: Brush, area: QRect, event: Occurrence, ink: QColor | None) -> QRect:
        """Draw them at the end of a line, and return the rest of it."""
        for icon, tone in self.marks_of(event):
            mark = QRect(area.right() - MARK + 1, area.center().y() - MARK // 2 + 1, MARK, MARK)
            icons.draw(brush.painter, mark, icon, ink.name() if ink else tone)
            area = area.adjusted(0, 0, -MARK - 1, 0)
        return area

    def draw_ghost(self, brush: Brush, area: QRect, details: list[str]) -> None:
        ink = brush.tile(area, self.held.colour if self.held else "accent", selected=True)
        title = title_of(self.held) if self.held else "New event"
        if area.height() < 2 * line_height() - 6:
            brush.text(area.adjusted(8, 0, -2, 0), next(iter(details), title), "label", ink)
        else:
            brush.stack(area.adjusted(8, 3, -2, 0), title, details, ink)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.data.days:
            return
        look = theme.tokens(), self.shell.settings.preferences.twelve_hour, self.shell.now().tzinfo
        self._pictures.begin(self.devicePixelRatioF(), look)
        with QPainter(self.viewport()) as painter:
            self.draw(Brush(painter))
        if self._pictures.behind and not self._catch_up.isActive():
            self._catch_up.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._rebuild()

    def viewportEvent(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip):
            return super().viewportEvent(event)
        spot = self.spot_at(event.pos())
        text = tooltip("\n".join(self._phrases(spot))) if spot else ""
        QToolTip.showText(event.globalPos(), text, self, self.area_of(spot) if spot else QRect())
        return True

    def visualRect(self, index: Index) -> QRect:  # noqa: N802
        days, row = self.data.days, index.row()
        if not 0 <= row < len(days) + len(self.spots):
            return QRect()
        if row < len(days):
            return self.day_area(days[row])
        return self.area_of(self.spots[row - len(days)])

    def indexAt(self, point: QPoint) -> QModelIndex:  # noqa: N802
        spot = self.spot_at(point)
        return self.spoken.index(len(self.data.days) + self.spots.index(spot) if spot else -1)

    def _resume(self) -> None:
        self._pictures.behind = False
        self.redraw()

    def _rebuild(self, ref: str = "") -> None:
        if not self.data.days:
            return
        chosen = self.selected_event()
        ref = ref or (chosen.ref if chosen else "")
        self.spots = sorted(self.lay_out(), key=lambda one: (one.day, _rank(one)))
        self._pictures.expect(len(self.spots))
        phrasing = self.shell.phrasing
        names = [phrasing.day(day) for day in self.data.days]
        names += [", ".join(self._phrases(spot)) for spot in self.spots]
        if names != self.spoken.stringList():
            self.spoken.setStringList(names)
        parts = [one for one in self.spots if one.event and one.event.ref == ref]
        self.select(min(parts, key=lambda one: abs(one.day - self.day), default=None))

    def _phrases(self, spot: Spot) -> list[str]:
        if spot.event:
            return self.data.describe(spot.event, self.shell.phrasing)
        return [f"{count(spot.more, 'more event')} on {self.shell.phrasing.day(spot.day)}"]

    def _draw_more(self, brush: Brush, spot: Spot, selected: bool) -> None:
        if selected or spot.minute is not None:
            brush.fill(spot.area, "accent" if selected else "well", RADIUS)
        tone = "on_accent" if selected else "muted"
        if spot.minute is None:
            brush.text(spot.area.adjusted(4, 0, 0, 0), f"+{spot.more} more", "label", tone)
        else:
            brush.text(spot.area, f"+{spot.more}", "small", tone, CENTRE)


def _rank(spot: Spot) -> tuple[int, int, int]:
    return -1 if spot.minute is None else spot.minute, spot.area.y(), spot.area.x()
