"""The line at the top of a new event, from which the other fields fill themselves."""

from functools import partial

from PySide6.QtCore import Signal

from deskhand.ui.kit.controls import Action, LineEdit
from deskhand.ui.shell import Shell
from deskhand_tools.calendar.changes import typed
from deskhand_tools.calendar.fields import EventFields

EXAMPLE = "Type “Lunch Friday 1pm at Casa Verde”, or paste a booking"


class LineField(LineEdit):
    """Reads its text off the UI thread, one reading at a time.

    Signals:
        understood: With the fields of the reading before, and of this one.
        failed: With why the text cannot be read.

    Attributes:
        problem: That reason, while it holds.
    """

    understood = Signal(object, object)
    failed = Signal(str)

    def __init__(self, shell: Shell, blank: EventFields) -> None:
        super().__init__("Event in your own words", placeholder=EXAMPLE)
        self.add_icon("magic-wand", "Type an event")
        self.problem = ""
        self._shell, self._blank, self._last = shell, blank, blank
        self._reading: str | None = None
        self._waiting: Action | None = None
        self.textChanged.connect(self._read)

    @property
    def is_pasted(self) -> bool:
        return "\n" in self.text().strip()

    def once_read(self, action: Action) -> None:
        """Act once the fields show all that was typed."""
        if self._reading is None:
            action()
        else:
            self._waiting = action

    def _read(self) -> None:
        if self._reading is None:
            self._reading = self.text()
            query = partial(typed.fields_of, text=self._reading, blank=self._blank)
            self._shell.read(query, self._settle, self._settle, self)

    def _settle(self, outcome: EventFields | str) -> None:
        text, self._reading = self._reading, None
        if text != self.text():
            self._read()
            return
        self.problem = outcome if isinstance(outcome, str) else ""
        if isinstance(outcome, str):
            self.failed.emit(outcome)
        else:
            before, self._last = self._last, outcome
            self.understood.emit(before, outcome)
        action, self._waiting = self._waiting, None
        if action:
            action()
