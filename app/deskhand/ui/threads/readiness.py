"""Having the model ready when a request is coming, and out of memory when none is."""

import threading

from PySide6.QtCore import QObject, QTimer

from deskhand.agent.conversation import Conversation
from deskhand.agent.events import Turn
from deskhand.agent.prefill import read_ahead
from deskhand.bootstrap import Services
from deskhand.settings import Settings
from deskhand.ui.models.manager import ModelManager
from deskhand.ui.threads.worker import Task, Worker

MINUTE_MS = 60_000
MOST_MINUTES = 30_000  # A timer holds no more.


class Readiness(QObject):
    """Loads and unloads the model. The timer `idle` runs from its last work to unloading."""

    def __init__(self, services: Services, worker: Worker, manager: ModelManager) -> None:
        super().__init__(worker)
        self._services, self._worker, self._manager = services, worker, manager
        self._minutes = 0
        self._gpu: bool | None = None
        self._asleep = False
        self.idle = QTimer(self, singleShot=True)
        self.idle.timeout.connect(self._sleep_if_idle)
        worker.finished.connect(self._restart)

    def follow(self, settings: Settings) -> None:
        if self._gpu not in (None, settings.use_gpu):
            self._sleep()  # The next load goes to the other device.
        self._gpu, self._minutes = settings.use_gpu, min(settings.idle_minutes, MOST_MINUTES)
        self._restart()

    def expect(self, conversation: Conversation, typed: str) -> None:
        """Ready the model for a request in this conversation, of which this much is typed."""
        if self._asleep:
            self._asleep = False
            self._manager.warm_up()
        toolbox, models, stop = self._services.toolbox, self._services.models, threading.Event()

        def steps() -> Turn:
            read_ahead(toolbox, models, conversation, typed, stop)
            self._services.assistant.think_ahead(conversation, typed, stop)
            yield from ()

        if models.holds_any() or self._worker.is_busy():  # It may be loading.
            self._worker.submit(Task(steps(), lambda _: None, lambda _: None, stop, gives_way=True))

    def _restart(self) -> None:
        if self._minutes > 0:
            self.idle.start(self._minutes * MINUTE_MS)
        else:
            self.idle.stop()

    def _sleep_if_idle(self) -> None:
        if not self._worker.is_busy():  # Otherwise the timer starts again when the work ends.
            self._sleep()

    def _sleep(self) -> None:
        self._asleep = True
        self._worker.between_turns(self._services.models.unload, None, lambda _: None)
