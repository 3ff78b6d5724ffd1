"""The one dictation that can be under way, on a thread of its own. Nothing loads before it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from deskhand.bootstrap import Services
from deskhand.dictation.controls import Controls
from deskhand.ui.models.manager import REPORT_SECONDS, Download
from deskhand.ui.threads.jobs import Jobs, explain
from deskhand_models.catalog import Model, speech_model
from deskhand_models.progress import Progress

if TYPE_CHECKING:
    from deskhand.dictation.audio import Samples

_CLOSING_SECONDS = 2


class Step(Enum):
    OPENING = auto()
    LISTENING = auto()
    TRANSCRIBING = auto()
    FETCHING = auto()


@dataclass
class Attempt:
    """One use of the microphone button, by the field `owner`. `level` runs from 0 to 1."""

    owner: QObject
    controls: Controls = field(default_factory=Controls)
    step: Step = Step.OPENING
    level: float = 0
    download: Download | None = None
    interrupt: Callable[[], object] = lambda: None

    @property
    def has_microphone(self) -> bool:
        return self.step in (Step.OPENING, Step.LISTENING)


class Dictation(QObject):
    """Each signal but `changed` ends an attempt, and names its owner.

    Signals:
        heard: The words, or "" for silence.
        fetched: The model has come. The microphone stays closed until it is asked for again.
        failed: Why, in one line.
    """

    changed = Signal()
    heard = Signal(QObject, str)
    fetched = Signal(QObject)
    failed = Signal(QObject, str)

    def __init__(self, services: Services, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._services, self._jobs = services, jobs
        self._thread: threading.Thread | None = None
        self.attempt: Attempt | None = None

    def start(self, owner: QObject) -> None:
        """Listen for this field, or fetch the model if it is missing."""
        if self.attempt and self.attempt.step is Step.FETCHING:
            self.attempt.owner = owner
        else:
            self.cancel()
            self.attempt = Attempt(owner)
            # Not among the jobs, where it could wait behind a sync while the user speaks.
            self._thread = threading.Thread(
                target=self._run, args=(self.attempt,), name="dictation", daemon=True
            )
            self._thread.start()
        self.changed.emit()

    def cancel(self) -> None:
        if attempt := self.attempt:
            self.attempt = None
            attempt.controls.cancel.set()
            attempt.interrupt()
            self.changed.emit()

    def close(self) -> None:
        self.cancel()
        if self._thread:
            self._thread.join(_CLOSING_SECONDS)

    def _run(self, attempt: Attempt) -> None:
        try:
            from deskhand.dictation.recogniser import require_processor

            require_processor()
            model = speech_model(self._services.settings.load().speech_model)
            if self._services.models.library.has(model):
                self._end(attempt, self.heard.emit, self._dictate(attempt, model))
            else:
                self._fetch(attempt, model)
                self._end(attempt, self.fetched.emit)
        except Exception as error:
            self._end(attempt, self.failed.emit, explain(error))

    def _dictate(self, attempt: Attempt, model: Model) -> str:
        from deskhand.dictation import microphone

        def listen() -> "Samples":
            samples = microphone.record(
                attempt.controls,
                lambda level: self._update(attempt, step=Step.LISTENING, level=level),
            )
            self._update(attempt, step=Step.TRANSCRIBING)
            return samples

        with ThreadPoolExecutor(1, "microphone") as pool, ExitStack() as stack:
            stack.callback(attempt.controls.cancel.set)  # A failure here closes the microphone.
            recording = pool.submit(listen)
            # The rest is loaded while the user speaks, so that the first word is not lost.
            from deskhand.dictation import spelling
            from deskhand.dictation.recogniser import Recogniser
            from deskhand.dictation.transcription import transcribe

            recogniser = Recogniser(self._services.models.library.path(model))
            stack.callback(recogniser.close)
            attempt.interrupt = recogniser.interrupt
            spellings = spelling.of_user(self._services)
            return transcribe(recording.result(), recogniser, spellings)

    def _fetch(self, attempt: Attempt, model: Model) -> None:
        last = 0.0

        def report(progress: Progress) -> None:
            nonlocal last
            if time.monotonic() - last > REPORT_SECONDS or not progress.total:
                last = time.monotonic()
                self._update(attempt, download=Download(model, progress))

        self._update(attempt, step=Step.FETCHING, download=Download(model))
        self._services.models.library.fetch(model, report, attempt.controls.cancel)

    def _update(self, attempt: Attempt, **changes: object) -> None:
        def apply() -> None:
            vars(attempt).update(changes)
            self.changed.emit()

        self._jobs.post(apply)

    def _end(self, attempt: Attempt, tell: Callable[..., object], *outcome: str) -> None:
        def end() -> None:
            if attempt is self.attempt:  # One that was cancelled says nothing.
                self.attempt = None
                tell(attempt.owner, *outcome)
                self.changed.emit()

        self._jobs.post(end)
