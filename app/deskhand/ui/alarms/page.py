"""Timers, alarms, reminders and the coming week's event reminders, counting down."""

from functools import partial

from PySide6.QtWidgets import QWidget

from deskhand.ui.alarms.editor import AlarmEditor
from deskhand.ui.alarms.lines import EVENTS, Line, gather
from deskhand.ui.alarms.row import AlarmRow
from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import GUTTER, STRETCH, centred, column, divider, frame, row, scrolled
from deskhand.ui.kit.panels import PageHeader, StateView
from deskhand.ui.kit.text import Label
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell
from deskhand_tools.alarms import store
from deskhand_tools.alarms.alarm import Alarm, AlarmKind

SECTIONS = {
    AlarmKind.TIMER: "Timers",
    AlarmKind.ALARM: "Alarms",
    AlarmKind.REMINDER: "Reminders",
    EVENTS: "Event reminders in the next 7 days",
}
AT_A_TIME = 12


class Section(QWidget):
    """Builds rows a few at a time, however many there are to show."""

    def __init__(self, shell: Shell, title: str) -> None:
        super().__init__()
        self.shell = shell
        self.rows: dict[str, AlarmRow] = {}
        self._lines: list[Line] = []
        self._limit = AT_A_TIME
        self._column = column(spacing=0, margins=(12, 0, 12, 0))
        self._more = Button("", self._show_more, "flat")
        heading = row(Label(title, "section"), margins=(4, 0, 0, 0))
        self.setLayout(column(heading, frame(self._column, "card"), row(self._more, STRETCH)))

    def show_lines(self, lines: list[Line]) -> None:
        self._lines, shown, old = lines, lines[: self._limit], self.rows
        self.rows = {
            line.key: old.pop(line.key) if line.key in old else AlarmRow(self.shell, line)
            for line in shown
        }
        for gone in old.values():
            gone.hide()
            gone.deleteLater()
        for position, (line, entry) in enumerate(zip(shown, self.rows.values(), strict=True)):
            self._column.insertWidget(position, entry)
            entry.rule.setVisible(position > 0)
            entry.show_line(line)
        self._more.set_label(f"Show more ({len(lines) - len(shown):,} left)")
        self._more.setVisible(len(lines) > len(shown))
        self.setVisible(bool(lines))

    def _show_more(self) -> None:
        self._limit += AT_A_TIME
        self.show_lines(self._lines)


class AlarmsPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.sections = {key: Section(shell, title) for key, title in SECTIONS.items()}
        self._lines: list[Line] = []
        self._reading = self._outdated = False
        content = frame(column(*self.sections.values(), spacing=20))
        self.state = StateView(scrolled(column(centred(content, 800), STRETCH)))
        self._new = Button("New alarm", self.create_new, "primary", "plus")
        header = PageHeader(
            "Alarms",
            Button("New timer", partial(self._create, AlarmKind.TIMER), "", "timer"),
            Button("New reminder", partial(self._create, AlarmKind.REMINDER), "", "bell"),
            self._new,
        )
        self._limits = Label(role="caption", wrap=True)
        limits = frame(row(Glyph("moon", size=16), (self._limits, 1)))
        foot = centred(limits, 800, (GUTTER, 8, GUTTER, 8))
        self.setLayout(column(header, divider(), (self.state, 1), foot, spacing=0))
        shell.ticked.connect(self._tick)
        shell.timer_changed.connect(self._show_limits)
        self._show_limits()

    def refresh(self) -> None:
        self._outdated = self._reading
        if not self._reading:
            self._reading = True
            self.shell.read(gather, self._show, self._show_error)

    def open(self, ref: str) -> None:
        self.shell.read(lambda ctx: store.get(ctx, ref), self._edit)

    def create_new(self) -> None:
        self._create(AlarmKind.ALARM)

    def _show_limits(self) -> None:
        self._limits.setText(self.shell.services.system_timer.state().summary)

    def _create(self, kind: AlarmKind) -> None:
        AlarmEditor(self.shell, kind).open()

    def _edit(self, alarm: Alarm) -> None:
        AlarmEditor(self.shell, alarm.kind, alarm).open()

    def _show(self, lines: list[Line]) -> None:
        self._lines, self._reading = lines, False
        for key, section in self.sections.items():
            section.show_lines([line for line in lines if line.section == key])
        if lines:
            self.state.show_content()
        else:
            advice = "Alarms, timers and reminders count down here."
            self.state.show_empty(
                "alarm", "Nothing is set", advice, "Set an alarm", self.create_new
            )
        if self._outdated:
            self.refresh()

    def _show_error(self, message: str) -> None:
        self._lines, self._reading = [], False
        self.state.show_error(message, self.refresh)

    def _tick(self) -> None:
        now = self.shell.now().timestamp()
        entries = [entry for section in self.sections.values() for entry in section.rows.values()]
        if self.isVisible():
            for entry in entries:
                entry.tick()
        # A time that passes in this very second has a next ring to show, or leaves the list.
        times = (entry.line.rings_at for entry in entries if self._lines)
        if not self._reading and any(at and at.timestamp() <= now for at in times):
            self.invalidate()
