"""What every view is given: the data, changes to it, and the rest of the window.

Work passed to `read`, `perform` and `run` happens on another thread. It must touch no widget and
return plain values, not database rows. Callbacks come on the UI thread; `on_error` gets one line
for the user, and with none the line is shown as a toast.
"""

import threading
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from deskhand.agent.events import Approved
from deskhand.bootstrap import Services
from deskhand.desktop.hotkey.base import Hotkey
from deskhand.settings import Settings
from deskhand.ui.approval import ApprovalDialog
from deskhand.ui.dictation.session import Dictation
from deskhand.ui.kit.controls import Action
from deskhand.ui.kit.toast import Notice
from deskhand.ui.models.manager import ModelManager
from deskhand.ui.threads.jobs import Jobs, OnError, explain, is_alive
from deskhand.ui.threads.readiness import Readiness
from deskhand.ui.threads.worker import Worker
from deskhand_tools.core.activity import Origin, summarise
from deskhand_tools.core.approval import Pending
from deskhand_tools.core.result import Kind, Result
from deskhand_tools.core.stopping import stopped_by
from deskhand_tools.core.toolbox import Work
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import StorageError
from deskhand_tools.text.phrasing import Phrasing

T = TypeVar("T")
OnResult = Callable[[Result], object]

ORIGIN = Origin("window")
POLL_MS = 250
PAGE_OF = {
    Kind.EVENT: "calendar",
    Kind.ALARM: "alarms",
    Kind.TASK: "tasks",
    Kind.MESSAGE: "mail",
    Kind.DRAFT: "mail",
    Kind.CONTACT: "contacts",
}


class Shell(QObject):
    """The data, the changes and the navigation that every view shares.

    Signals:
        changed: The data or the settings changed, here or in another process.
        timer_changed: The system timer has a new state.
        ticked: The wall clock has reached another second.
        minute_passed: It has reached another minute, or another zone.
        syncing: A sync began or ended. Emitted by whoever runs it.
        fetching: How many messages of a large mailbox are here, and how many it has.
        sync_requested: The user asked for a sync now.
        sync_stop_requested: The user asked that older mail wait.
        conversation_dropped: Let go of the conversation with this id, or of any if it is None.

    Attributes:
        closing: Set on quitting. Long work should watch it and give up.
    """

    changed = Signal()
    settings_changed = Signal()
    timer_changed = Signal()
    ticked = Signal()
    minute_passed = Signal()
    syncing = Signal(bool)
    fetching = Signal(int, int)
    sync_requested = Signal()
    sync_stop_requested = Signal()
    conversation_dropped = Signal(object)
    noticed = Signal(Notice)
    navigated = Signal(str, str)
    import_requested = Signal(list)
    quit_requested = Signal()

    def __init__(self, services: Services, hotkey: Hotkey | None = None) -> None:
        super().__init__()
        self.services = services
        self.jobs = Jobs(self)
        self.worker = Worker(self.jobs)
        self.models = ModelManager(services, self.jobs, self.worker)
        self.readiness = Readiness(services, self.worker, self.models)
        self.dictation = Dictation(services, self.jobs)
        self.hotkey = hotkey or Hotkey()
        self.window: QWidget | None = None
        self.closing = threading.Event()
        self.settings: Settings = services.settings.load()
        self.toolbox = services.toolbox
        self._version = services.workspace.database.version()
        self._time = self.now()
        self._fault = ""
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self.poll)
        self._timer.start()
        self.readiness.follow(self.settings)
        self.settings_changed.connect(lambda: self.readiness.follow(self.settings))
        self.settings_changed.connect(self.models.refresh)
        self.minute_passed.connect(self.models.refresh)  # The command line fetches models too.

    def now(self) -> datetime:
        return self.services.clock.now()

    @property
    def phrasing(self) -> Phrasing:
        return Phrasing(self.now(), self.settings.preferences.twelve_hour)

    def run(
        self,
        work: Callable[[], T],
        on_done: Callable[[T], object] | None = None,
        on_error: OnError | None = None,
    ) -> None:
        """Run slow work, such as on the network. `jobs.post` reports from inside it."""
        self.jobs.start("slow", work, on_done, on_error or self.fail)

    def read(
        self,
        query: Callable[[Context], T],
        on_done: Callable[[T], object],
        on_error: OnError | None = None,
        owner: QObject | None = None,
    ) -> None:
        """Run a query. Answers come in the order asked."""

        def work() -> T:
            with self.services.workspace.reading() as ctx:
                return query(ctx)

        self.jobs.start("read", work, on_done, on_error or self.fail, owner)

    def perform(
        self,
        name: str,
        work: Work,
        on_done: OnResult | None = None,
        on_error: OnError | None = None,
        on_declined: Action | None = None,
        quiet: bool = False,
    ) -> None:
        """Make a change: with approval if it needs it, then a toast with Undo unless `quiet`."""
        self.change(
            lambda: self.toolbox.perform(name, work, ORIGIN), on_done, on_error, on_declined, quiet
        )

    def call(self, tool: str, arguments: dict[str, Any], on_done: OnResult | None = None) -> None:
        """As `perform`, for one of the assistant's tools."""
        self.change(lambda: self.toolbox.call(tool, arguments, ORIGIN), on_done)

    def change(
        self,
        work: Callable[[], Result | Pending],
        on_done: OnResult | None = None,
        on_error: OnError | None = None,
        on_declined: Action | None = None,
        quiet: bool = False,
    ) -> None:
        """As `perform`, for work that goes through the toolbox itself."""

        def settle(outcome: Result | Pending) -> None:
            if isinstance(outcome, Pending):
                self.poll()
                self.review(outcome, on_done, on_error, on_declined, quiet)
            else:
                self._conclude(outcome, on_done, quiet)

        self.jobs.start("write", work, settle, self._reporter(on_error))

    def review(
        self,
        pending: Pending,
        on_done: OnResult | None = None,
        on_error: OnError | None = None,
        on_declined: Action | None = None,
        quiet: bool = False,
    ) -> ApprovalDialog:
        """Show the approval dialog, and carry out the answer."""

        def approve(answer: Approved) -> Result:
            action = pending
            if answer.edits:
                action = self.toolbox.revise(action.id, dict(answer.edits), ORIGIN)
            with stopped_by(self.closing):
                return self.toolbox.approve(action.id, ORIGIN)

        def answered(answer: Approved | None) -> None:
            if answer:
                self.run(
                    lambda: approve(answer),
                    lambda result: self._conclude(result, on_done, quiet),
                    self._reporter(on_error),
                )
                return
            self.jobs.start("write", lambda: self.toolbox.reject(pending.id), None, self.fail)
            if on_declined and is_alive(on_declined):
                on_declined()

        dialog = ApprovalDialog(self.dialog_parent(), pending, self.toolbox, self.jobs)
        dialog.answered.connect(answered)
        dialog.open()
        return dialog

    def undo(self, change_id: int | None = None) -> None:
        def undone(result: Result) -> None:
            # What was reversed in an account is a change of its own, which Redo does not know.
            self.toast(summarise(result.card), "Redo", None if result.change_id else self.redo)

        self.change(lambda: self.toolbox.undo(ORIGIN, change_id), undone, quiet=True)

    def redo(self) -> None:
        self.change(self.toolbox.redo)

    def update_settings(self, **changes: Any) -> None:
        try:
            self.services.settings.update(**changes)
        except StorageError as error:
            self.fail(str(error))
        self.poll()

    def toast(self, text: str, button: str = "", action: Action | None = None) -> None:
        self.noticed.emit(Notice(text, button, action))

    def fail(self, text: str) -> None:
        self.noticed.emit(Notice(text, failed=True))

    def go(self, page: str, ref: str = "") -> None:
        """Show a page by its key, such as ("settings", "accounts"); its `open` gets the ref."""
        self.navigated.emit(page, ref)

    def open(self, ref: str) -> None:
        """Show the stored thing that a ref names."""
        self.go(PAGE_OF[Kind(ref[0])], ref)

    def import_files(self, paths: Sequence[Path] = ()) -> None:
        """Import with progress and a report. With no paths, the user picks the files."""
        self.import_requested.emit(list(paths))

    def dialog_parent(self) -> QWidget | None:
        return QApplication.activeModalWidget() or QApplication.activeWindow() or self.window

    def poll(self) -> None:
        """Notice what has changed. A timer calls this; call it to be noticed at once."""
        try:
            self._poll_clock()
            self._poll_data()
        except Exception as error:
            if repr(error) != self._fault:  # Once, not four times a second.
                self._fault = repr(error)
                self.fail(explain(error))
        else:
            self._fault = ""

    def close(self) -> None:
        self.closing.set()
        self._timer.stop()
        self.worker.stop_all()
        self.models.cancel()
        self.dictation.close()
        self.jobs.close()

    def _poll_clock(self) -> None:
        before, self._time = self._time, self.now()
        if before.isoformat(timespec="seconds") != self._time.isoformat(timespec="seconds"):
            self.ticked.emit()
        if before.isoformat(timespec="minutes") != self._time.isoformat(timespec="minutes"):
            self.minute_passed.emit()

    def _poll_data(self) -> None:
        settings, version = self.settings, self._version
        self.settings = self.services.settings.load()
        self._version = self.services.workspace.database.version()
        if settings != self.settings:
            self.settings_changed.emit()
        if (settings, version) != (self.settings, self._version):
            self.changed.emit()

    def _conclude(self, result: Result, on_done: OnResult | None, quiet: bool) -> None:
        self.poll()
        if not quiet:
            text = "\n".join((summarise(result.card), *result.card.notes))
            can_undo = result.change_id and result.undo
            self.toast(text, "Undo", (lambda: self.undo(result.change_id)) if can_undo else None)
        if on_done and is_alive(on_done):
            on_done(result)

    def _reporter(self, on_error: OnError | None) -> OnError:
        """`on_error`, or a toast once its dialog has closed: a failed change is never silent."""
        return lambda text: (on_error if on_error and is_alive(on_error) else self.fail)(text)
