"""Asking every second what is due, and sounding it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from PySide6.QtCore import QObject, QTimer

from deskhand.desktop import app_nap
from deskhand.desktop.notifications.base import Action, Notification
from deskhand.desktop.sound import Player
from deskhand.ui.calendar.meetings import joining
from deskhand.ui.ringing.window import (
    Answer,
    RingingWindow,
    missed_lines,
    missed_title,
    snooze_label,
)
from deskhand.ui.shell import ORIGIN, Shell
from deskhand_tools.alarms import store
from deskhand_tools.alarms.alarm import AlarmKind
from deskhand_tools.alarms.ringing import Due, Ring, Ringer
from deskhand_tools.core.approval import Pending
from deskhand_tools.core.result import Kind, Result
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.meetings import links
from deskhand_tools.tasks import store as tasks

REPEAT_MS = 3000
# An alarm sounds for three minutes. A reminder only asks for a look.
REPEATS = {AlarmKind.ALARM: 60, AlarmKind.TIMER: 60, AlarmKind.REMINDER: 2}
# Only a fault that lasts is worth a message.
FAULTS_BEFORE_TELLING = 6


@dataclass(frozen=True)
class _Update:
    due: Due
    repeating: frozenset[Ring]
    over: tuple[Ring, ...]
    calls: dict[Ring, links.Link | None]


class AlarmWatch(QObject):
    """`notify` shows a notification, and returns what withdraws it."""

    def __init__(self, shell: Shell, notify: Callable[[Notification], Action]) -> None:
        super().__init__(shell)
        self._shell, self._notify = shell, notify
        self._ringer = Ringer(shell.services.workspace)
        self._ringing: dict[Ring, Action] = {}
        self._activity = app_nap.prevent()
        self._asking = self._ask_again = False
        self._faults = self._repeats = 0
        self.player = Player(self)
        self._timer = QTimer(self, interval=REPEAT_MS)
        self._timer.timeout.connect(self._sound)
        shell.ticked.connect(self._check)
        shell.changed.connect(self._check)
        self._check()

    @cached_property
    def window(self) -> RingingWindow:
        window = RingingWindow(self._shell)
        window.answered.connect(self._answer)
        return window

    def silence(self) -> None:
        self._timer.stop()
        self.player.stop()

    def _check(self) -> None:
        self._ask_again = self._asking
        if not self._asking:
            self._asking, shown = True, tuple(self._ringing)
            self._shell.jobs.start("ring", lambda: self._look(shown), self._act, self._failed)

    def _look(self, shown: tuple[Ring, ...]) -> _Update:
        over = tuple(ring for ring in shown if not self._ringer.is_ringing(ring))
        due = self._ringer.due()
        calls = {ring: self._call_of(ring) for ring in due.rings}
        return _Update(due, frozenset(filter(self._comes_again, due.rings)), over, calls)

    def _call_of(self, ring: Ring) -> links.Link | None:
        try:
            with self._shell.services.workspace.reading() as ctx:
                return links.of_event(ctx, ring.ref) if ring.ref.startswith(Kind.EVENT) else None
        except ToolError:
            return None

    def _comes_again(self, ring: Ring) -> bool:
        try:
            with self._shell.services.workspace.reading() as ctx:
                return ring.ref.startswith(Kind.ALARM) and bool(store.get(ctx, ring.ref).next)
        except NotFoundError:
            return False

    def _act(self, update: _Update) -> None:
        self._asking, self._faults = False, 0
        for ring in update.over:
            self._drop(ring)
        for ring in update.due.rings:
            self.window.add(ring, ring in update.repeating, update.calls[ring])
            self._ringing[ring] = self._notify(self._notification(ring, update.calls[ring]))
        if missed := update.due.missed:
            self.window.add_missed(missed)
            lines = missed_lines(missed, self._shell.phrasing)
            self._notify(Notification(missed_title(missed), lines, on_click=self.window.present))
        if update.due:
            self._repeats = max((REPEATS[ring.kind] for ring in self._ringing), default=1)
            self._timer.start()
            self._sound()
        if self._ask_again:
            self._check()

    def _notification(self, ring: Ring, call: links.Link | None) -> Notification:
        """At most three buttons, which is all that GNOME shows."""

        def answer(answer: Answer) -> None:
            if ring in self._ringing:  # The window may have been quicker.
                self._answer(ring, answer)

        def join(call: links.Link) -> None:
            if joining.join(self._shell, call):
                answer(Answer.DISMISS)

        buttons: dict[str, Action] = {}
        if call:
            buttons[f"Join on {joining.host_of(call)}"] = partial(join, call)
        buttons[snooze_label(self._shell)] = partial(answer, Answer.SNOOZE)
        buttons["Dismiss"] = partial(answer, Answer.DISMISS)
        if ring.can_be_done:
            buttons["Done"] = partial(answer, Answer.DONE)
        text = ring.detail or self._shell.phrasing.time(ring.due)
        return Notification(ring.title, text, buttons, self.window.present)

    def _failed(self, problem: str) -> None:
        self._asking = False
        self._faults += 1
        if self._faults == FAULTS_BEFORE_TELLING:
            self._shell.fail(f"Alarms cannot ring. {problem}")

    def _sound(self) -> None:
        self._repeats -= 1
        self.player.play(self._shell.settings.alarm_sound)
        if self._repeats <= 0:
            self._timer.stop()

    def _drop(self, ring: Ring) -> None:
        if withdraw := self._ringing.pop(ring, None):
            withdraw()
            self.window.remove(ring)
        if not self._ringing:
            self.silence()

    def _answer(self, ring: Ring, answer: Answer) -> None:
        self._drop(ring)
        self._shell.jobs.start(
            "ring", lambda: self._record(ring, answer), self._ask, self._shell.fail
        )

    def _ask(self, outcome: Result | Pending | None) -> None:
        """Done on a task in an account needs approval, which may be in a hidden window."""
        if isinstance(outcome, Pending):
            self._shell.go("tasks")
            self._shell.review(outcome)

    def _record(self, ring: Ring, answer: Answer) -> Result | Pending | None:
        if answer is Answer.SNOOZE:
            self._ringer.snooze(ring)
            return None
        perform, done = self._shell.toolbox.perform, None
        if answer is Answer.DONE:
            done = perform("complete_task", lambda ctx: tasks.tick_off(ctx, ring.ref), ORIGIN)
        # A reminder that is only dismissed stays overdue, and so does one whose Done is undone.
        (self._ringer.leave if ring.can_be_done else self._ringer.dismiss)(ring)
        if answer is Answer.SKIP:
            perform("change_alarm", lambda ctx: store.skip(ctx, ring.ref), ORIGIN)
        elif answer is Answer.OFF:
            perform("change_alarm", lambda ctx: store.switch(ctx, ring.ref, False), ORIGIN)
        return done
