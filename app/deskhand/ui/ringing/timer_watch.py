"""Keeping the system timer set for the next ring, for as long as the app runs."""

from PySide6.QtCore import QObject, QTimer

from deskhand.desktop.timers.state import State
from deskhand.ui.shell import Shell

PAUSE_MS = 1000  # A sync commits many times in a row.


class TimerWatch(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell, self._timer = shell, shell.services.system_timer
        self._state: State | None = None
        self._pause = QTimer(self, interval=PAUSE_MS, singleShot=True)
        self._pause.timeout.connect(self._update)
        shell.changed.connect(self._update_soon)
        shell.settings_changed.connect(self._update)
        shell.minute_passed.connect(self._check_clock)
        self._update()

    def _update_soon(self) -> None:
        if not self._pause.isActive():
            self._pause.start()

    def _check_clock(self) -> None:
        """The zone and the time move the next ring too, and a refusal may not last."""
        state, now = self._state or State(), self._timer.clock.now()
        has_moved = state.ring and (state.zone != str(now.tzinfo) or state.ring < now.timestamp())
        if has_moved or state.problem:
            self._update()

    def _update(self) -> None:
        self._shell.run(lambda: self._timer.update(in_window=True), self._show, self._failed)

    def _show(self, state: State) -> None:
        if state != self._state:
            self._state = state
            self._shell.timer_changed.emit()

    def _failed(self, problem: str) -> None:
        if not (self._state and self._state.problem == problem):  # Once, not at every change.
            self._state = State(problem=problem)
            self._shell.fail(f"The system timer was not set. {problem}")
