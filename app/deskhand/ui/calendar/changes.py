"""Carries out what the views ask for: opening the editor, moving and deleting.

The editor and the editing library are imported late; `draft.SLOW_IMPORTS` says why.
"""

from collections.abc import Callable
from datetime import date
from functools import partial
from importlib import import_module

from PySide6.QtCore import QObject, Signal

from deskhand.ui.calendar.dialogs import read_only_words, with_scope
from deskhand.ui.calendar.editor.draft import Draft
from deskhand.ui.calendar.grids import gestures
from deskhand.ui.calendar.grids.gestures import Times
from deskhand.ui.calendar.periods import minute_of, wall
from deskhand.ui.shell import Shell
from deskhand_tools.calendar.changes import deleting
from deskhand_tools.calendar.fields import Scope
from deskhand_tools.calendar.queries.agenda import Occurrence
from deskhand_tools.core.result import Proposal, Result
from deskhand_tools.core.workspace import Context


class Changes(QObject):
    """Carries out changes to events, and opens the dialogs that they need.

    Signals:
        saved: With the ref of an event that was added or changed.
        dropped: What a drag showed is not going to happen.
    """

    saved = Signal(str)
    dropped = Signal()

    def __init__(self, shell: Shell, parent: QObject) -> None:
        super().__init__(parent)
        self._shell = shell
        self._opening = False

    def create(self, when: Times | date) -> None:
        times = when if isinstance(when, Times) else self._usual_times(when)
        self._open(partial(Draft.new, times=times, is_placed=times is when))

    def edit(self, event: Occurrence) -> None:
        self._open(partial(Draft.of, ref=event.ref))

    def duplicate(self, event: Occurrence) -> None:
        self._open(partial(Draft.copy_of, ref=event.ref))

    def move(self, event: Occurrence, times: Times) -> None:
        def move(scope: Scope) -> None:
            work = partial(_move, ref=event.ref, times=times, scope=scope)
            self._shell.perform("change_event", work, self._moved, self._fail, self._drop)

        with_scope(self._shell, event, "Change", move, self._drop)

    def delete(self, event: Occurrence) -> None:
        def delete(scope: Scope) -> None:
            work = partial(deleting.delete, ref=event.ref, scope=scope)
            self._shell.perform("delete_event", work)

        if event.read_only:
            self.refuse(event)
        else:
            with_scope(self._shell, event, "Delete", delete)

    def refuse(self, event: Occurrence) -> None:
        self._shell.fail(read_only_words(event))

    def _usual_times(self, day: date) -> Times:
        """When work starts or, today, on the next hour."""
        now, preferences = self._shell.now(), self._shell.settings.preferences
        minute = (now.hour + 1) * 60 if day == now.date() else minute_of(preferences.work_start)
        return gestures.lasting(wall(day, minute), preferences.event_minutes, now.tzinfo)

    def _open(self, query: Callable[[Context], Draft]) -> None:
        if not self._opening:  # A double click is two clicks.
            self._opening = True
            self._shell.read(query, self._show, self._fail, self)
            import_module("deskhand.ui.calendar.editor.dialog")  # While that is being read.

    def _show(self, draft: Draft) -> None:
        from deskhand.ui.calendar.editor.dialog import EventEditor

        self._opening = False
        editor = EventEditor(self._shell, draft)
        editor.finished.connect(lambda: self._finish(editor.ref))
        editor.open()

    def _moved(self, result: Result) -> None:
        self.saved.emit(result.card.items[0].ref)

    def _finish(self, ref: str) -> None:
        self._drop()
        if ref:
            self.saved.emit(ref)

    def _fail(self, message: str) -> None:
        self._opening = False
        self._drop()
        self._shell.fail(message)

    def _drop(self) -> None:
        self.dropped.emit()


def _move(ctx: Context, ref: str, times: Times, scope: Scope) -> Result | Proposal:
    from deskhand_tools.calendar.changes import editing

    return editing.move(ctx, ref, *times, scope)
