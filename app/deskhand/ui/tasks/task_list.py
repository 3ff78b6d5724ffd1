"""The list of tasks. It paints only the rows in sight, so its length does not matter."""

from PySide6.QtCore import QModelIndex, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
)
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from deskhand.ui.kit import icons, theme
from deskhand.ui.kit.painting import LEFT, RIGHT, Brush, Index, PaintedList
from deskhand.ui.tasks.views import Line
from deskhand_tools.tasks.task import Priority, Task

CIRCLE = 20
EDGE = 44  # The width of the circle's column, and of the menu's.
PADDING = 8
LIST_WIDTH = 140
TONES = {Priority.HIGH: "danger", Priority.MEDIUM: "warning", Priority.LOW: "accent_text"}
EDIT_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2)
DELETE_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class TaskListView(PaintedList):
    """Each signal but `neared_end` carries a task. Headings are rows that cannot be picked.

    Attributes:
        ticking: The refs whose tick is being saved. They are drawn as done at once.
    """

    toggled = Signal(object)
    edit_requested = Signal(object)
    delete_requested = Signal(object)
    menu_requested = Signal(object, QPoint)
    neared_end = Signal()

    def __init__(self) -> None:
        super().__init__("Tasks")
        self.lines: list[Line] = []
        self.ticking: set[str] = set()
        self.setItemDelegate(_Painter(self))
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)

    def set_lines(self, lines: list[Line]) -> None:
        """Replace the rows. The scroll position stays, and the selection or else its neighbour."""
        place = self.currentIndex().row()
        near = (*self.lines[place:], *reversed(self.lines[:place])) if self.current() else ()
        kept = {line.task.ref for line in lines if line.task}
        ref = next((it.task.ref for it in near if it.task and it.task.ref in kept), "")
        position = self.verticalScrollBar().value()
        self.blockSignals(True)
        self.lines = lines
        self.spoken.setStringList([line.spoken() for line in lines])
        self.doItemsLayout()
        self.select(ref)
        self.verticalScrollBar().setValue(position)
        self.blockSignals(False)

    def current(self) -> Task | None:
        return self._task_at(self.currentIndex())

    def select(self, ref: str) -> None:
        for place, line in enumerate(self.lines):
            if line.task and line.task.ref == ref:
                self.setCurrentIndex(self.spoken.index(place))

    def focusInEvent(self, event: QFocusEvent) -> None:
        if not self.current() and event.reason() != Qt.FocusReason.MouseFocusReason:
            self._select_near(0, 1)
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        task, key = self.current(), Qt.Key(event.key())
        if key in STEPS:
            self._select_near(self.currentIndex().row() + STEPS[key], STEPS[key])
        elif task is None or key not in (Qt.Key.Key_Space, *EDIT_KEYS, *DELETE_KEYS):
            super().keyPressEvent(event)
        elif event.isAutoRepeat():  # A held key must not work its way down the list.
            return
        elif key == Qt.Key.Key_Space:
            self.toggled.emit(task)
        else:
            (self.edit_requested if key in EDIT_KEYS else self.delete_requested).emit(task)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        task, is_left = self._task_at(self.indexAt(at)), event.button() == Qt.MouseButton.LeftButton
        if task and is_left and at.x() < EDGE:
            self.toggled.emit(task)
        elif task:
            super().mousePressEvent(event)
            if is_left and at.x() > self.viewport().width() - EDGE:
                self.menu_requested.emit(task, event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """On the circle it does nothing, or it would tick off the task that has moved up."""
        at = event.position().toPoint()
        if (task := self._task_at(self.indexAt(at))) and at.x() >= EDGE:
            self.edit_requested.emit(task)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        if task := self._task_at(self.indexAt(event.pos()) if by_mouse else self.currentIndex()):
            self.menu_requested.emit(task, event.globalPos())

    def _task_at(self, index: QModelIndex) -> Task | None:
        return self.lines[index.row()].task if 0 <= index.row() < len(self.lines) else None

    def _select_near(self, place: int, step: int) -> None:
        """Select the first task from that row on, passing over headings."""
        while 0 <= place < len(self.lines) and not self.lines[place].task:
            place += step
        if 0 <= place < len(self.lines):
            self.setCurrentIndex(self.spoken.index(place))
        elif place < 0:
            self.scrollToTop()

    def _scrolled(self, position: int) -> None:
        if position > self.verticalScrollBar().maximum() - self.height():
            self.neared_end.emit()


def draw_circle(painter: QPainter, area: QRect, task: Task, is_ticked: bool, hinted: bool) -> None:
    """A task's tick box, in its priority's colour. `hinted` shows a faint tick."""
    tone = "accent" if is_ticked else TONES.get(task.priority, "faint")
    fill = theme.colour(tone)
    fill.setAlphaF(1 if is_ticked else 0.14 if task.priority else 0)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.colour(tone), 2 if task.priority else 1.4))
    painter.setBrush(fill)
    painter.drawEllipse(QRectF(area).adjusted(1, 1, -1, -1))
    if is_ticked or hinted:
        mark = area.adjusted(4, 4, -4, -4)
        icons.draw(painter, mark, "check-bold", "on_accent" if is_ticked else tone)


class _Painter(QStyledItemDelegate):
    def __init__(self, view: TaskListView) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * QFontMetrics(theme.font()).height() + 2 * PADDING + 2)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line = self._view.lines[index.row()]
        painter.save()
        brush = Brush(painter)
        if line.task:
            self._task(brush, option, line, line.task)
        else:
            area = option.rect.adjusted(12, option.rect.height() // 3, -12, 0)
            brush.text(area, line.title, "strong", "danger" if line.is_late else "text")
            brush.fill(QRect(area.left(), area.bottom(), area.width(), 1), "border")
        painter.restore()

    def _task(self, brush: Brush, option: QStyleOptionViewItem, line: Line, task: Task) -> None:
        rect, states = option.rect, QStyle.StateFlag
        is_picked = bool(option.state & states.State_Selected)
        is_pointed = bool(option.state & states.State_MouseOver)
        words = rect.adjusted(EDGE, PADDING, -EDGE, -PADDING)
        if is_picked or is_pointed:
            brush.fill(rect.adjusted(0, 1, 0, -1), "accent_soft" if is_picked else "hover", 10)
            dots = QRect(words.right() + 12, rect.center().y() - 9, 20, 20)
            icons.draw(brush.painter, dots, "dots-three-bold")
        if is_picked and self._view.hasFocus():
            brush.ring(rect, "accent_line", 10)
        is_ticked = task.done != (task.ref in self._view.ticking)
        circle = QRect(rect.left() + 12, rect.center().y() - CIRCLE // 2 + 1, CIRCLE, CIRCLE)
        draw_circle(brush.painter, circle, task, is_ticked, is_pointed)
        if line.list_name:
            width = min(brush.width(line.list_name, "caption"), LIST_WIDTH)
            place = QRect(words.right() - width - 14, words.top(), width, words.height())
            brush.text(place, line.list_name, "caption", "muted", RIGHT)
            brush.dot(words.right() - 4, rect.center().y() + 1, 4, task.colour)
            words.setRight(place.left() - 16)
        if line.due or line.repeat or line.reminder or line.note:
            words.setHeight(words.height() // 2)
            _facts(brush, words.translated(0, words.height() + 1), line)
        brush.struck = is_ticked
        brush.text(words, line.title, "body", "muted" if is_ticked else "text")


def _facts(brush: Brush, area: QRect, line: Line) -> None:
    is_today = line.due.startswith("Today") and not (line.task and line.task.done)
    tone = "danger" if line.is_late else "accent_text" if is_today else "muted"
    for icon, text, ink in (
        ("calendar-blank", line.due, tone),
        ("arrows-clockwise", line.repeat, "muted"),
        ("bell", line.reminder, "muted"),
        ("text-align-left", line.note, "muted"),
    ):
        if text and area.width() > 40:
            icons.draw(brush.painter, QRect(area.left(), area.center().y() - 6, 13, 13), icon, ink)
            shown = "" if icon == "bell" and text == line.due else text
            brush.text(area.adjusted(17, 0, 0, 0), shown, "caption", ink, LEFT)
            area = area.adjusted(17 + (brush.width(shown, "caption") + 12 if shown else 8), 0, 0, 0)
