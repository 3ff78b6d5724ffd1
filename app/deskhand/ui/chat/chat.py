"""One conversation as it runs: its requests, their approvals, and saving it."""

import threading
import time
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from deskhand.agent import events as e
from deskhand.agent.conversation import Conversation
from deskhand.ui.approval import ApprovalDialog
from deskhand.ui.shell import Shell
from deskhand.ui.threads.worker import Task


class Chat(QObject):
    """Runs a conversation's turns on the worker, and reports their events.

    Signals:
        happened: An event of the running turn.
        replaced: `conversation` is now another one.
        returned: A request that was never taken up, to be given back to the user.
        forgotten: The user has cleared the history.
    """

    happened = Signal(object)
    busy_changed = Signal()
    replaced = Signal()
    returned = Signal(str)
    forgotten = Signal()

    def __init__(self, shell: Shell, view: QWidget) -> None:
        super().__init__(view)
        self.conversation = Conversation()
        self.last_active = time.monotonic()
        self._shell, self._view = shell, view
        self._task: Task | None = None
        self._dialog: ApprovalDialog | None = None
        self._untaken = ""
        shell.conversation_dropped.connect(self._drop)

    @property
    def busy(self) -> bool:
        return self._task is not None

    def doing(self) -> str:
        """What the running turn waits for, if it is not simply at work."""
        worker = self._shell.worker
        if self._task is None:
            return ""
        if self._task.stop.is_set():
            return "Stopping…"
        if self._dialog:
            return "Waiting for your approval…"
        return worker.activity or (
            "Waiting for the model…" if worker.is_held_up(self._task) else ""
        )

    def ask(self, text: str) -> bool:
        """Start a turn. False if there is nothing to ask, or a turn is still running."""
        if self.busy or not text.strip():
            return False
        stop, conversation = threading.Event(), self.conversation
        steps = self._turn(conversation, text, stop)
        self._untaken = text
        self._task = Task(steps, partial(self._tell, stop), partial(self._end, stop), stop)
        self.happened.emit(e.Asked(text.strip()))  # At once, though the model may be busy.
        self._shell.worker.submit(self._task)
        self.busy_changed.emit()
        return True

    def expect(self, typed: str) -> None:
        """Let the model start on what has been typed so far."""
        if not self.busy:
            self._shell.readiness.expect(self.conversation, typed)

    def stop(self) -> None:
        if self._task:
            self._shell.worker.stop(self._task)
            if self._dialog:
                self._dialog.reject()
            self.busy_changed.emit()

    def switch_to(self, conversation: Conversation | None = None) -> None:
        """Show another conversation, or a new one. A running turn is stopped out of sight."""
        self._untaken = ""
        self.stop()
        self._task, self.conversation = None, conversation or Conversation()
        self.replaced.emit()
        self.busy_changed.emit()

    def open_saved(self, conversation_id: int) -> None:
        # Two views must not both carry on one conversation, each saving over the other.
        self._shell.conversation_dropped.emit(conversation_id)
        conversations = self._shell.services.conversations
        self._shell.read(lambda _: conversations.load(conversation_id), self.switch_to)

    def _turn(self, conversation: Conversation, text: str, stop: threading.Event) -> e.Turn:
        services = self._shell.services
        services.conversations.catch_up(conversation)
        try:
            yield from services.assistant.ask(conversation, text, stop)
        except Exception:
            services.conversations.save(conversation)
            raise
        services.conversations.save(conversation)

    def _tell(self, stop: threading.Event, event: e.Event) -> None:
        if isinstance(event, e.ApprovalNeeded):
            self._seek_approval(stop, event)
        elif not self._is_current(stop):
            return
        elif isinstance(event, e.Asked):
            self._untaken = ""
        else:
            self.happened.emit(event)
            if isinstance(event, e.TookOver):
                self._shell.models.refresh()

    def _seek_approval(self, stop: threading.Event, request: e.ApprovalNeeded) -> None:
        if stop.is_set():
            self._shell.worker.answer(None)
            return
        toolbox, jobs = self._shell.toolbox, self._shell.jobs
        self._dialog = ApprovalDialog(self._view.window(), request.pending, toolbox, jobs)
        self._dialog.answered.connect(self._answered)
        self.happened.emit(request)
        self._dialog.open()

    def _answered(self, answer: e.Approved | None) -> None:
        self._dialog = None
        self._shell.worker.answer(answer)
        self.busy_changed.emit()

    def _end(self, stop: threading.Event, failure: str) -> None:
        if not self._is_current(stop):
            return
        if failure:
            self.happened.emit(e.Failed(failure))
        self._task, self.last_active = None, time.monotonic()
        self.busy_changed.emit()
        if self._untaken:
            self.returned.emit(self._untaken)
        self._shell.models.refresh()  # How the server fared shows in the status strip.
        self._shell.poll()

    def _is_current(self, stop: threading.Event) -> bool:
        return self._task is not None and self._task.stop is stop

    def _drop(self, conversation_id: int | None) -> None:
        if conversation_id in (None, self.conversation.id):
            self.switch_to()
        if conversation_id is None:
            self.forgotten.emit()
