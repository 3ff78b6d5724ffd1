"""Which models are here, and the one download. First run, Settings and the status strip show it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from deskhand.agent.events import Turn
from deskhand.bootstrap import Services
from deskhand.inference.remote import Server
from deskhand.ui.threads.jobs import Jobs
from deskhand.ui.threads.worker import Task, Worker
from deskhand_models.catalog import EMBEDDER, Model, format_size
from deskhand_models.errors import HubRefusedError, ModelError, StoppedError
from deskhand_models.progress import Progress

REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class ModelStatus:
    """Which model is in use. `current` is None if its file is unusable; `problem` says why.

    Attributes:
        ready: Whether `current` is on this computer. With a `server` it only stands in.
        server_problem: Why the address that is set cannot be read.
        fallback_note: What happens if the server is away.
        better: A model to offer in place of `current`.
    """

    current: Model | None
    ready: bool
    installed: frozenset[str]
    problem: str = ""
    server: Server | None = None
    server_problem: str = ""
    fallback_note: str = ""
    better: Model | None = None
    lacks_embedder: bool = False


@dataclass
class Download:
    model: Model
    progress: Progress | None = None
    stop: threading.Event = field(default_factory=threading.Event)

    def amounts(self) -> tuple[int, int]:
        return (self.progress.done, self.progress.total) if self.progress else (0, 0)

    def describe(self) -> str:
        step = self.progress
        if step is None:
            return f"Asking for {self.model.title}…"
        if step.stage == "waiting":
            return f"Waiting for another download of {step.title}…"
        if step.stage == "pausing":
            return f"The hub is busy. Asking again for {step.title} shortly…"
        if step.stage == "downloading":
            return (
                f"Downloading {step.title}, {format_size(step.done)} of {format_size(step.total)}"
            )
        return f"{step.stage.capitalize()} {step.title}, {step.done / max(step.total, 1):.0%}"


class ModelManager(QObject):
    """Fetches, chooses and removes models, and tells the views how that stands.

    Attributes:
        status: None until the disk has been looked at.
        problem: Why the last download, choice or load failed.
        refused: The model that the hub has just refused.
        unfinished: The models whose download was cut off, and would resume.
    """

    changed = Signal()
    chosen = Signal()

    def __init__(self, services: Services, jobs: Jobs, worker: Worker) -> None:
        super().__init__(jobs)
        self._services, self._jobs, self._worker = services, jobs, worker
        self.status: ModelStatus | None = None
        self.download: Download | None = None
        self.problem = ""
        self.refused: Model | None = None
        self.unfinished: set[str] = set()
        self._warming: Task | None = None

    def refresh(self) -> None:
        self._jobs.start("read", self._read_status, self._set_status, self._fail)

    def warm_up(self) -> None:
        """Load the model now, so that the first request need not wait for it."""
        stop = threading.Event()

        def steps() -> Turn:
            try:
                if self._services.models.is_installed():
                    yield from self._services.assistant.warm_up(stop)
            except StoppedError:
                return

        self._stop_warming()
        self._warming = Task(steps(), lambda _: None, self._task_ended, stop)
        self._worker.submit(self._warming)

    def use(self, name_or_path: str) -> None:
        self._clear()
        choose = partial(self._services.models.choose, name_or_path)
        self._jobs.start("write", choose, self._chosen, self._fail)

    def get(self, model: Model) -> None:
        """Use this model, fetching it first if need be. The embedder is only fetched."""
        if self.status and model.name in self.status.installed:
            self.use(model.name)
        elif self.download is None:
            self.download = download = Download(model)
            self._clear()
            self._jobs.start("slow", partial(self._fetch, download), self._fetched, self._broke_off)

    def joined_server(self) -> None:
        """Unload the model here, which is not needed until the server is away."""
        self._stop_warming()
        self._between_turns(self._services.models.unload)
        self.refresh()
        self.chosen.emit()

    def leave_server(self) -> None:
        disconnect = self._services.models.remote.disconnect
        self._jobs.start("slow", disconnect, lambda _: self._chosen(None), self._fail)

    def cancel(self) -> None:
        if self.download:
            self.download.stop.set()

    def remove(self, model: Model) -> None:
        models = self._services.models
        in_use = self.status is not None and model == self.status.current

        def delete() -> None:
            if in_use:
                models.unload()
            models.library.remove(model)

        self._clear()
        self.unfinished.discard(model.name)
        if in_use:
            self._stop_warming()
        self._between_turns(delete)

    def _between_turns(self, work: Callable[[], object]) -> None:
        self._worker.between_turns(work, lambda _: self.refresh(), self._task_ended)

    def _read_status(self) -> ModelStatus:
        models = self._services.models
        installed = frozenset(model.name for model in models.library.installed())
        try:
            ready = bool(models.stand_in()) if models.remote.is_set() else models.is_installed()
            status = ModelStatus(
                models.current(),
                ready,
                installed,
                better=models.better(),
                lacks_embedder=models.lacks_embedder(),
            )
        except ModelError as error:
            status = ModelStatus(None, False, installed, str(error))
        try:
            server = models.remote.server()
        except ModelError as error:
            return replace(status, server_problem=str(error))
        return (
            replace(status, server=server, fallback_note=models.fallback_note())
            if server
            else status
        )

    def _set_status(self, status: ModelStatus) -> None:
        if status != self.status:
            self.status = status
            self.changed.emit()

    def _fetch(self, download: Download) -> ModelError | StoppedError | str:
        """What ended it early, or else the library's note about the embedder."""
        reported = 0.0

        def report(progress: Progress) -> None:
            nonlocal reported
            download.progress = progress
            if time.monotonic() - reported > REPORT_SECONDS:
                reported = time.monotonic()
                self._jobs.post(self.changed.emit)

        try:
            return self._services.models.library.fetch(download.model, report, download.stop)
        except (HubRefusedError, StoppedError) as error:
            return error

    def _fetched(self, setback: ModelError | StoppedError | str) -> None:
        assert self.download is not None
        model = self.download.model
        if isinstance(setback, str):
            self.download = None
            self.unfinished.discard(model.name)
            if model == EMBEDDER:
                self.refresh()
                self.warm_up()
            else:
                self.use(model.name)
            self._fail(setback)
        elif isinstance(setback, HubRefusedError):
            self.download, self.refused = None, model
            self._fail(str(setback))
        else:
            self._broke_off("")

    def _broke_off(self, problem: str) -> None:
        if self.download and self.download.progress:
            self.unfinished.add(self.download.model.name)
        self.download = None
        self._fail(problem)
        self.refresh()  # The model itself is here if it was the embedder's turn.

    def _chosen(self, _model: Model | None) -> None:
        self.refresh()
        self.warm_up()
        self.chosen.emit()

    def _stop_warming(self) -> None:
        if self._warming:
            self._worker.stop(self._warming)

    def _task_ended(self, problem: str) -> None:
        self.refresh()
        if problem:
            self._fail(problem)

    def _clear(self) -> None:
        self.refused = None
        self._fail("")

    def _fail(self, problem: str) -> None:
        self.problem = problem
        self.changed.emit()
