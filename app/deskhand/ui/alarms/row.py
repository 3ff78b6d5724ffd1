"""One alarm, timer or reminder, with its countdown and its controls."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from deskhand.ui.alarms.editor import AlarmEditor
from deskhand.ui.alarms.lines import Line, countdown, time_left
from deskhand.ui.kit import icons, theme
from deskhand.ui.kit.controls import IconButton, Switch
from deskhand.ui.kit.layout import column, divider, row
from deskhand.ui.kit.text import ElidedLabel, Label, tooltip
from deskhand.ui.shell import Shell
from deskhand.ui.upcoming import clock_face
from deskhand_tools.alarms import store
from deskhand_tools.alarms.alarm import AlarmKind


class Dial(QWidget):
    """The share of a timer that is left."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(28, 28)
        self.share = 1.0

    def paintEvent(self, event: QPaintEvent) -> None:
        ring = self.rect().adjusted(3, 3, -3, -3)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour("accent_soft"), 4))
            painter.drawEllipse(ring)
            painter.setPen(QPen(theme.colour("accent"), 4, c=Qt.PenCapStyle.RoundCap))
            painter.drawArc(ring, 90 * 16, round(self.share * 360 * 16))


class AlarmRow(QWidget):
    """One alarm's row. It is kept while the alarm changes, so that the focus stays put."""

    def __init__(self, shell: Shell, line: Line) -> None:
        super().__init__()
        self.shell, self.line = shell, line
        self.rule = divider()
        self.figure, self.left = Label(role="title"), Label(role="accent")
        self._title, self._detail = ElidedLabel(role="strong"), ElidedLabel(role="caption")
        self._dial = Dial()
        self._skip = IconButton("skip-forward", "Skip the next ring", self._toggle_skip)
        self._skip.setCheckable(True)
        self._pause = IconButton("pause", "Pause", self._toggle_pause)
        self._done = IconButton("check-circle", "Mark as done", self._complete)
        self._restart = IconButton("arrow-counter-clockwise", "Start again", self._start_again)
        self._edit = IconButton("pencil-simple", "Edit", self.edit)
        self._delete = IconButton("trash", "Delete", self._remove)
        self._event = IconButton("calendar-blank", "Show the event", self.edit)
        self._switch = Switch("On")
        self._switch.clicked.connect(self._turn)
        words = column(self._title, self._detail, spacing=0)
        buttons = self.controls()[:-1]
        parts = self.figure, (words, 1), self._dial, self.left, row(*buttons, spacing=0)
        content = row(*parts, self._switch, spacing=12, margins=(4, 10, 0, 10))
        self.setLayout(column(self.rule, content, spacing=0))
        self.show_line(line)

    def show_line(self, line: Line) -> None:
        self.line, alarm = line, line.alarm
        timer = bool(alarm and alarm.length)
        paused, overdue = bool(alarm and alarm.paused), bool(alarm and alarm.overdue)
        widest = "00:00 pm" if self.shell.settings.preferences.twelve_hour else "0:00:00"
        self.figure.ensurePolished()
        self.figure.setMinimumWidth(self.figure.fontMetrics().horizontalAdvance(widest))
        self._title.setText(line.title)
        self._title.setToolTip(tooltip(f"{line.title}\n{line.detail}"))
        self._detail.setText(line.detail)
        for label in (self.figure, self._title):
            label.setEnabled(line.rings_at is not None or paused or overdue)
        self._switch.setChecked(line.rings_at is not None)
        verb, icon = ("Resume", "play") if paused else ("Pause", "pause")
        self._pause.setIcon(icons.icon(icon, "accent_text"))
        self._pause.setToolTip(tooltip(verb))
        self._skip.setChecked(bool(alarm and alarm.skipping))
        controls: dict[QWidget, tuple[str, object]] = {
            self._skip: ("Skip next", alarm and alarm.repeat and alarm.next),
            self._pause: (verb, timer and alarm and (alarm.next or paused)),
            self._done: ("Done", alarm and alarm.kind is AlarmKind.REMINDER and not alarm.repeat),
            self._restart: ("Restart", timer),
            self._edit: ("Edit", alarm),
            self._delete: ("Delete", alarm),
            self._event: ("Show", not alarm),
            self._switch: ("Ring", alarm and not overdue),
        }
        for control, (verb, shown) in controls.items():
            control.setAccessibleName(f"{verb}: {line.title}")
            control.setAccessibleDescription(f"{line.figure}, {line.detail}")
            control.setVisible(bool(shown))
        self._dial.setVisible(timer and (line.rings_at is not None or paused))
        self.tick()

    def tick(self) -> None:
        line = self.line
        left = time_left(line.rings_at, self.shell.now()) if line.rings_at else None
        length = line.alarm and line.alarm.length
        if length:
            left = (line.alarm and line.alarm.paused) or left
            self.figure.setText(clock_face(length if left is None else left))
            self._dial.share = min(1, (left or length) / length)
            self._dial.update()
        else:
            self.figure.setText(line.figure)
        self.left.show_text("" if length or left is None else countdown(left))

    def controls(self) -> list[QWidget]:
        first = self._skip, self._pause, self._done, self._restart
        return [*first, self._edit, self._delete, self._event, self._switch]

    def edit(self) -> None:
        if self.line.alarm:
            AlarmEditor(self.shell, self.line.alarm.kind, self.line.alarm).open()
        else:
            self.shell.open(self.line.ref)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.edit()

    def _turn(self, on: bool) -> None:
        ref = self.line.ref
        self.shell.perform("switch_alarm", lambda ctx: store.switch(ctx, ref, on), None, self._fail)

    def _toggle_skip(self) -> None:
        ref, skip = self.line.ref, self._skip.isChecked()
        self.shell.perform(
            "skip_alarm",
            lambda ctx: store.skip(ctx, ref) if skip else store.unskip(ctx, ref),
            on_error=self._fail,
        )

    def _toggle_pause(self) -> None:
        action = "resume" if self.line.alarm and self.line.alarm.paused else "pause"
        self.shell.call("change_alarm", {"alarm": self.line.ref, "action": action})

    def _complete(self) -> None:
        self.shell.call("complete_task", {"task": self.line.ref})

    def _start_again(self) -> None:
        ref, length = self.line.ref, self.line.alarm and self.line.alarm.length
        if length:
            self.shell.perform("restart_timer", lambda ctx: store.restart_timer(ctx, ref, length))

    def _remove(self) -> None:
        ref = self.line.ref
        self.shell.perform("cancel_alarm", lambda ctx: store.delete(ctx, [ref]))

    def _fail(self, message: str) -> None:
        """Report the failure, and put the switch back."""
        self.show_line(self.line)
        self.shell.fail(message)
