"""Running the model off the UI thread, one task at a time."""

import threading
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from deskhand.agent import events as e
from deskhand.ui.threads.jobs import Jobs
from deskhand_models.messages import Preparing

T = TypeVar("T")


@dataclass(eq=False)
class Task:
    """Work for the model's thread: a generator not yet begun. `on_end` is told any failure.

    One that `gives_way` is stopped as soon as another is submitted.
    """

    steps: Generator[e.Event, e.Answer, None]
    on_event: Callable[[e.Event], object]
    on_end: Callable[[str], object]
    stop: threading.Event = field(default_factory=threading.Event)
    gives_way: bool = False


class Worker(QObject):
    """Queues tasks for the model's thread.

    One that waits for approval frees the thread but keeps its place, so that nothing can unload
    the model under it.

    Attributes:
        activity: What the model is being readied with, such as "Loading BotPsy…"; else empty.
    """

    activity_changed = Signal()
    finished = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.activity = ""
        self._jobs = jobs
        self._tasks: deque[Task] = deque()

    def submit(self, task: Task) -> None:
        for earlier in [it for it in self._tasks if it.gives_way]:
            self.stop(earlier)
        self._tasks.append(task)
        if len(self._tasks) == 1:
            self.answer(None)

    def between_turns(
        self,
        work: Callable[[], T],
        on_done: Callable[[T], object] | None,
        on_error: Callable[[str], object],
    ) -> None:
        """Run work that must not overlap a turn, such as deleting its model or its conversation."""
        results: list[T] = []

        def steps() -> e.Turn:
            results.append(work())
            yield from ()

        def end(failure: str) -> None:
            if not results:
                on_error(failure)
            elif on_done:
                on_done(results[0])

        self.submit(Task(steps(), lambda _: None, end))

    def answer(self, answer: e.Answer) -> None:
        """Let the first task go on."""
        advance = partial(self._advance, self._tasks[0], answer)
        self._jobs.start("model", advance, self._paused, self._end)

    def stop(self, task: Task) -> None:
        task.stop.set()
        if self.is_queued(task):
            self._tasks.remove(task)
            task.on_event(e.Stopped())
            task.on_end("")

    def stop_all(self) -> None:
        for task in self._tasks:
            task.stop.set()

    def is_busy(self) -> bool:
        return bool(self._tasks)

    def is_held_up(self, task: Task) -> bool:
        """Whether it waits for more than a moment."""
        return self.is_queued(task) and not self._tasks[0].gives_way

    def is_queued(self, task: Task) -> bool:
        return task in self._tasks and task is not self._tasks[0]

    def _advance(self, task: Task, answer: e.Answer) -> e.ApprovalNeeded | None:
        while True:
            try:
                event = task.steps.send(answer)
            except StopIteration:
                return None
            if isinstance(event, e.ApprovalNeeded):
                return event
            self._jobs.post(partial(self._tell, event))
            answer = None

    def _tell(self, event: e.Event) -> None:
        if isinstance(event, e.Loading):
            self._set_activity(f"Loading {event.title}…")
        elif isinstance(event, Preparing) and event.done < event.total:
            self._set_activity(f"Preparing the model, {event.done / event.total:.0%}")
        else:
            self._set_activity("")
        self._tasks[0].on_event(event)

    def _paused(self, request: e.ApprovalNeeded | None) -> None:
        if request:
            self._tell(request)
        else:
            self._end("")

    def _end(self, failure: str) -> None:
        task = self._tasks.popleft()
        if self._tasks:
            self.answer(None)
        self._set_activity("")
        task.on_end(failure)
        self.finished.emit()

    def _set_activity(self, activity: str) -> None:
        if activity != self.activity:
            self.activity = activity
            self.activity_changed.emit()
