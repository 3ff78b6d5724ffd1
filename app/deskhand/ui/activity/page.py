"""What changed, when and at whose request, under the actions that wait for approval."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import groupby

from PySide6.QtWidgets import QVBoxLayout, QWidget

from deskhand.ui.activity.rows import ChangeLine, WaitingLine
from deskhand.ui.chat.cards import CardView, is_for_reading
from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.kit.layout import GUTTER, STRETCH, clear, column, frame, row, scrolled
from deskhand.ui.kit.panels import PageHeader, StateView, group
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell
from deskhand_tools.core import activity
from deskhand_tools.core.activity import Change
from deskhand_tools.core.approval import Pending
from deskhand_tools.core.result import Result
from deskhand_tools.core.workspace import Context

# Each line is made of real widgets, so only so many are built at a time.
PAGE_SIZE = 20
MOST_WAITING = 10
NEAR_DAYS = {0: "Today", 1: "Yesterday"}


@dataclass(frozen=True)
class Log:
    waiting: list[Pending]
    changes: list[Change]
    has_older: bool
    can_redo: bool


class ActivityPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._skipped = 0
        self._waiting: list[Pending] = []
        self._built: object = None
        self._lines: dict[int, ChangeLine] = {}
        self._redo = Button("Redo", shell.redo, icon="arrow-clockwise")
        self._redo.setEnabled(False)
        self._newer = Button("Newer", partial(self._turn, -PAGE_SIZE), icon="caret-up")
        self._older = Button("Older", partial(self._turn, PAGE_SIZE), icon="caret-down")
        self._queue, self._days = column(), column()
        paging = row(STRETCH, self._newer, self._older, STRETCH)
        margins = GUTTER, 0, GUTTER, GUTTER
        self._area = scrolled(column(self._queue, self._days, paging, STRETCH, margins=margins))
        self.state = StateView(self._area)
        self.setLayout(column(PageHeader("Activity", self._redo), (self.state, 1), spacing=0))

    def refresh(self) -> None:
        skipped, toolbox = self._skipped, self.shell.toolbox

        def query(ctx: Context) -> Log:
            found = activity.changes(ctx, skipped + PAGE_SIZE + 1)[skipped:]
            has_older = len(found) > PAGE_SIZE
            return Log(toolbox.pending(), found[:PAGE_SIZE], has_older, activity.can_redo(ctx))

        self.load(query, self._show, self.state)

    def _show(self, log: Log) -> None:
        if self._skipped and not log.changes:  # A restored backup can shorten the log.
            self._turn(-self._skipped)
            return
        self._redo.setEnabled(log.can_redo)
        self._newer.setVisible(self._skipped > 0)
        self._older.setVisible(log.has_older)
        self._show_waiting(log.waiting)
        self._show_changes(log.changes)
        if log.waiting or log.changes:
            self.state.show_content()
        else:
            detail = "Every change that you or the assistant make is listed here, with Undo."
            self.state.show_empty("clock-counter-clockwise", "Nothing has changed yet", detail)

    def _show_waiting(self, waiting: list[Pending]) -> None:
        if waiting == self._waiting:
            return
        self._waiting = waiting
        clear(self._queue)
        lines = [
            WaitingLine(one, partial(self._review, one), partial(self._reject, one))
            for one in waiting[:MOST_WAITING]
        ]
        if lines:
            part = f" (the first {len(lines)} of {len(waiting):,})" * (len(lines) < len(waiting))
            _add_section(self._queue, f"Waiting for your approval{part}", lines)

    def _show_changes(self, changes: list[Change]) -> None:
        """Draw the log. Lines whose state alone changed are kept, so that the focus stays put."""
        phrasing = self.shell.phrasing
        stamps = [(self._day_of(one), phrasing.time(one.at)) for one in changes]
        wording = stamps, [replace(one, undone=False, can_undo=False) for one in changes]
        if wording == self._built:
            for change in changes:
                self._lines[change.id].show_state(change)
            return
        self._built = wording
        self._lines = {
            one.id: ChangeLine(one, phrasing.time(one.at), partial(self.shell.undo, one.id))
            for one in changes
        }
        clear(self._days)
        for day, made in groupby(changes, self._day_of):
            _add_section(self._days, day, (self._lines[one.id] for one in made))

    def _day_of(self, change: Change) -> str:
        phrasing = self.shell.phrasing
        day: date = phrasing.local(change.at).date()
        return NEAR_DAYS.get((phrasing.now.date() - day).days, phrasing.day(day))

    def _turn(self, lines: int) -> None:
        self._skipped = max(0, self._skipped + lines)
        self._area.verticalScrollBar().setValue(0)
        self.refresh()

    def _review(self, pending: Pending) -> None:
        def show_answer(result: Result) -> None:
            if is_for_reading(self.shell, pending.tool, result):
                dialog = Dialog(self, "Answer", width=560)
                card = CardView(self.shell, pending.tool, result.card, None)
                dialog.body.addWidget(scrolled(column(card, STRETCH), "Answer"))
                dialog.add_button("Close", dialog.accept, default=True)
                dialog.open()

        self.shell.review(pending, show_answer)

    def _reject(self, pending: Pending) -> None:
        def rejected(_: None) -> None:
            self.shell.poll()
            self.shell.toast(f"Rejected: {pending.preview.title}")

        self.shell.run(partial(self.shell.toolbox.reject, pending.id), rejected)


def _add_section(layout: QVBoxLayout, title: str, lines: Iterable[QWidget]) -> None:
    section = frame(column(group(title, *lines), margins=(0, 4, 0, 12)))
    layout.addWidget(section)
    section.show()  # Qt would leave it until later, and the page would flash empty.
