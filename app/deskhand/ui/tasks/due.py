"""The tasks that are due, as a short block with tick boxes for a side bar."""

from datetime import date
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLayout

from deskhand.ui.kit import theme
from deskhand.ui.kit.controls import Button, CheckBox, Tile
from deskhand.ui.kit.layout import STRETCH, clear, column, frame, row
from deskhand.ui.kit.painting import Brush
from deskhand.ui.kit.text import ElidedLabel, Label, tooltip
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell
from deskhand.ui.tasks import actions, views
from deskhand.ui.tasks.task_list import draw_circle
from deskhand.ui.tasks.views import Line
from deskhand.ui.threads.jobs import is_alive
from deskhand_tools.core.workspace import Context
from deskhand_tools.tasks import queries
from deskhand_tools.tasks.task import Task


class DueTasks(Page):
    """Today's and overdue tasks, or those of the days given. With none, it takes no room."""

    def __init__(self, shell: Shell, most: int = 5) -> None:
        super().__init__(shell)
        self.lines: list[Line] = []
        self._most = most
        self._days: tuple[date, date] | None = None
        self._rows = column(spacing=0)
        self.setLayout(self._rows)
        shell.minute_passed.connect(self.invalidate)

    def show_days(self, first: date, end: date) -> None:
        if (first, end) != self._days:
            self._days = first, end
            self.invalidate()

    def refresh(self) -> None:
        self.shell.read(partial(gather, days=self._days, limit=self._most + 1), self.show_lines)

    def show_lines(self, lines: list[Line]) -> None:
        if lines == self.lines:  # Rebuilding would take the keyboard's focus away.
            return
        self.lines = lines
        clear(self._rows)
        fill(self.shell, self._rows, lines, self._most)


def gather(ctx: Context, days: tuple[date, date] | None, limit: int) -> list[Line]:
    """The tasks due on those days, by default today. With today come the overdue ones."""
    today = ctx.now.date()
    first, end = days or (today, today + queries.DAY)
    if first <= today < end:
        found = queries.due_by(ctx, end - queries.DAY, limit)
    else:
        found = queries.due_between(ctx, first, end, limit)
    return [views.line_of(ctx, task) for task in found]


def fill(shell: Shell, layout: QLayout, lines: list[Line], most: int) -> None:
    """Add a heading and up to `most` rows to a column. A further line offers the Tasks page."""
    if not lines:
        return
    more = Button("Show all", partial(shell.go, "tasks", "all"), "quiet")
    heading = row(Label("Tasks", "section"), STRETCH, *([more] if lines[most:] else []))
    heading.setContentsMargins(8, 12, 0, 4)
    layout.addWidget(frame(heading))
    for line in lines[:most]:
        if line.task:
            layout.addWidget(frame(_row(shell, line, line.task)))


def _row(shell: Shell, line: Line, task: Task) -> QLayout:
    due = ElidedLabel(line.due, "danger" if line.is_late else "caption")
    due.setFont(theme.font("caption"))
    words = column(ElidedLabel(line.title), due, spacing=0, margins=(4, 3, 4, 3))
    tile = Tile(line.spoken(), words, partial(shell.open, task.ref))
    tile.setToolTip(tooltip(line.spoken()))
    return row(_TickBox(shell, task), (tile, 1), spacing=2, margins=(5, 0, 0, 0))


class _TickBox(CheckBox):
    def __init__(self, shell: Shell, task: Task) -> None:
        super().__init__()
        self._shell, self._task = shell, task
        self.setAccessibleName(f"Done: {task.title}")
        self.setFixedSize(26, 26)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(self._tick)

    def hitButton(self, pos: QPoint) -> bool:  # noqa: N802
        return self.rect().contains(pos)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Nothing, or it would tick off the task that has moved up."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            circle = self.rect().adjusted(4, 4, -4, -4)
            draw_circle(painter, circle, self._task, self.isChecked(), self.underMouse())
            if self.hasFocus():
                Brush(painter).ring(self.rect(), radius=12)

    def _tick(self) -> None:
        def untick() -> None:
            if is_alive(self._tick):
                self.setEnabled(True)
                self.setChecked(False)

        def failed(message: str) -> None:
            self._shell.fail(message)
            untick()

        self.setEnabled(False)
        self._shell.perform("complete_task", actions.toggling(self._task), None, failed, untick)
