"""One conversation as it runs: its requests, their approvals, and saving it."""

import threading
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from deskhand.agent import events as e
from deskhand.agent import prompt
from deskhand.agent.conversation import Conversation
from deskhand.ui.approval import ApprovalDialog
from deskhand.ui.shell import ORIGIN, OnResult, Shell
from deskhand.ui.threads.worker import Task
from deskhand_models.messages import Call, Message
from deskhand_tools.core.result import Result

MAX_QUEUED = 10


class Chat(QObject):
    """Runs a conversation's turns on the worker, and reports their events.

    Signals:
        happened: An event of the running turn.
        replaced: `conversation` is now another one.
        returned: A request that was never taken up, to be given back to the user.
        forgotten: The user has cleared the history.

    Attributes:
        queued: Requests that were typed while another ran. They wait while a question is open.
        follows_on: Whether the latest request came before the one before it was answered.
    """

    happened = Signal(object)
    busy_changed = Signal()
    queue_changed = Signal()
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
        self.queued: list[str] = []
        self.follows_on = False
        self._last: e.Event | None = None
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
        """Start a turn, or queue it behind the running one. False if it was not taken."""
        if not text.strip() or (self.busy and len(self.queued) >= MAX_QUEUED):
            return False
        if self.busy:
            self.queued.append(text)
            self.queue_changed.emit()
        else:
            self._start(text)
        return True

    def unqueue(self, text: str) -> None:
        if text in self.queued:
            self.queued.remove(text)
            self.queue_changed.emit()

    def run(
        self,
        request: str,
        call: Call,
        on_done: OnResult | None = None,
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        """Carry out a call with no model, and show it as a turn that a request can follow up."""

        def done(result: Result) -> None:
            self._record(request, call, result)
            if on_done:
                on_done(result)

        work = partial(self._shell.toolbox.call, call.name, call.arguments, ORIGIN)
        declined = partial(on_error, "") if on_error else None
        self._shell.change(work, done, on_error, declined, quiet=True)

    def brief(self, on_done: OnResult | None = None) -> None:
        self.run("Brief me", Call("brief_day"), on_done)

    def _record(self, request: str, call: Call, result: Result) -> None:
        asked, finished = e.Asked(request), e.ToolFinished(call, result.card, result.change_id)
        if not self.busy:  # A running turn has the conversation, on another thread.
            memory = self.conversation.memory
            self.conversation.entries += asked, finished
            memory.question = None
            memory.turns.append(
                [
                    Message("user", request),
                    Message("assistant", calls=(call,)),
                    Message("tool", prompt.result(result.card)),
                    Message("assistant"),
                ]
            )
            self.follows_on, self.last_active = False, time.monotonic()
            self.happened.emit(asked)
        self.happened.emit(finished)
        self.busy_changed.emit()

    def _start(self, text: str, follows_on: bool = False) -> None:
        self.follows_on, self._last = follows_on, None
        stop, conversation = threading.Event(), self.conversation
        steps = self._turn(conversation, text, stop)
        self._untaken = text
        self._task = Task(steps, partial(self._tell, stop), partial(self._end, stop), stop)
        self.happened.emit(e.Asked(text.strip()))  # At once, though the model may be busy.
        self._shell.worker.submit(self._task)
        self.busy_changed.emit()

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
        self._untaken, self.queued = "", []
        self.queue_changed.emit()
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
            self._last = event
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
        self._go_on(not (failure or stop.is_set() or isinstance(self._last, e.Failed)))
        self._shell.models.refresh()  # How the server fared shows in the status strip.
        self._shell.poll()

    def _go_on(self, went_well: bool) -> None:
        """Take the next request. After a stop or a failure, those that wait are given back."""
        if not went_well:
            back, self.queued = "\n".join(filter(None, (self._untaken, *self.queued))), []
            if back:
                self.returned.emit(back)
        elif self.queued and not isinstance(self._last, e.Question):
            self._start(self.queued.pop(0), follows_on=True)
        self.queue_changed.emit()

    def _is_current(self, stop: threading.Event) -> bool:
        return self._task is not None and self._task.stop is stop

    def _drop(self, conversation_id: int | None) -> None:
        if conversation_id in (None, self.conversation.id):
            self.switch_to()
        if conversation_id is None:
            self.forgotten.emit()
