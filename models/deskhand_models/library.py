"""The models on this computer. Only `fetch` touches the network."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from threading import Event

from deskhand_models.catalog import CATALOG, EMBEDDER, Model
from deskhand_models.errors import ModelError, StoppedError
from deskhand_models.progress import Progress, Report, Stage

_LOCK_POLL_SECONDS = 0.2


class Library:
    """The models on this computer. A file gets its final name only once whole and checked."""

    def __init__(self, cache_dir: Path) -> None:
        self._folder = cache_dir / "models"
        self._brought_embedder: Path | None = None

    def resolve(self, name_or_path: str) -> Model:
        """The catalog entry of that name, or else the GGUF file at that path."""
        if model := CATALOG.get(name_or_path.strip().lower()):
            return model
        try:
            path = Path(name_or_path).expanduser().absolute()
            status = path.stat()
        except (OSError, ValueError, RuntimeError) as error:
            raise ModelError(
                f"There is no model or readable file called {name_or_path!r}. "
                f"Name a GGUF file, or one of {', '.join(CATALOG)}."
            ) from error
        return self._as_brought(_describe(path, status.st_size, status.st_mtime_ns), path)

    def path(self, model: Model) -> Path:
        if model == EMBEDDER and self._brought_embedder and not self._stored(model).is_file():
            return self._brought_embedder
        return model.local_path or self._stored(model)

    def has(self, model: Model) -> bool:
        """Whether its own file is here, which is all that it needs to run."""
        return (model.local_path or self._stored(model)).is_file()

    def has_embedder(self, model: Model) -> bool:
        """Whether the embedder is here for it. One beside a user's file serves that file alone."""
        return self.has(EMBEDDER) or bool(model.local_path and _beside(model.local_path).is_file())

    def missing(self, model: Model) -> list[Model]:
        """What `fetch` would bring. The embedder comes with a catalog model, and with no other."""
        parts = (model, EMBEDDER) if model.name in CATALOG else (model,)
        return [part for part in parts if not self.has(part)]

    def installed(self) -> list[Model]:
        return [model for model in CATALOG.values() if self.has(model)]

    def remove(self, model: Model) -> None:
        """Delete a catalog model and any unfinished download. The embedder goes with the last."""
        if model.local_path:
            raise ModelError(f"{model.title} is your own file. Deskhand does not delete it.")
        is_last = model.format == "gguf" and all(other == model for other in self.installed())
        parts = dict.fromkeys((model, EMBEDDER) if is_last else (model,))

        def refuse(stage: Stage, done: int, total: int) -> None:
            raise ModelError(f"{model.title} is being downloaded. Cancel that first.")

        with _explained(f"remove {model.title}"), ExitStack() as locks:
            for part in parts:
                locks.enter_context(self._locked(part, refuse))
            for part in parts:
                for place in self._places(part):
                    place.unlink(missing_ok=True)
                shutil.rmtree(self._work_folder(part), ignore_errors=True)

    def fetch(self, model: Model, on_progress: Callable[[Progress], None], stop: Event) -> str:
        """Bring whatever is missing of a model. A fetch that ended early goes on where it was.

        Returns:
            Why the embedder did not come with it, or "". That is no error: the model runs without.

        Raises:
            HubRefusedError: The hub will not give out the model.
            HubUnreachableError: The hub did not answer.
            ModelError: The disk is full, or the checksum is wrong.
            StoppedError: `stop` was set.
        """
        for part in self.missing(model):
            try:
                with _explained(f"save {part.title} in {self._folder}"):
                    self._fetch_part(part, _reporter(part, on_progress, stop), stop)
            except ModelError as error:
                if part == model:
                    raise
                return f"{error} {model.title} works without this helper model."
        return ""

    def _fetch_part(self, model: Model, report: Report, stop: Event) -> None:
        from deskhand_models.fetching.install import install

        if model.local_path:
            raise ModelError(f"The model file {model.local_path} is gone.")
        with self._locked(model, report):
            if not self._stored(model).is_file():  # Another process may have just brought it.
                install(model, self._work_folder(model), self._stored(model), report, stop)

    def _as_brought(self, model: Model, path: Path) -> Model:
        """The model as its catalog original, if it is a copy brought along with the embedder."""
        if not _beside(path).is_file():
            return model
        self._brought_embedder = _beside(path)
        for known in CATALOG.values():
            names = [place.name.lower() for place in self._places(known)]
            if path.name.lower() in names and known.dialect == model.dialect:
                return replace(
                    known, name=model.name, title=model.title, size=model.size, local_path=path
                )
        return model

    def _places(self, model: Model) -> list[Path]:
        """Where its file may be. One put in the folder by hand may keep its name from the hub."""
        names = f"{model.name}.{model.format}", model.file
        return [self._folder / name for name in names if name]

    def _stored(self, model: Model) -> Path:
        places = self._places(model)
        return next(filter(Path.is_file, places), places[0])

    def _work_folder(self, model: Model) -> Path:
        return self._folder / f"{model.name}.unfinished"

    @contextmanager
    def _locked(self, model: Model, report: Report) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self._folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._folder / f"{model.name}.lock")
        while not lock.is_locked:
            try:
                lock.acquire(timeout=_LOCK_POLL_SECONDS)
            except Timeout:
                report("waiting", 0, 0)
        try:
            yield
        finally:
            lock.release()


def _beside(path: Path) -> Path:
    """Where the embedder is, if it was brought along with this file."""
    return path.with_name(f"{EMBEDDER.name}.gguf")


@lru_cache(maxsize=8)
def _describe(path: Path, size: int, _modified: int) -> Model:
    from deskhand_models.dialects.registry import describe_file

    return describe_file(path, size)


def _reporter(model: Model, on_progress: Callable[[Progress], None], stop: Event) -> Report:
    def report(stage: Stage, done: int, total: int) -> None:
        on_progress(Progress(stage, done, total, model.title))
        if stop.is_set():
            raise StoppedError

    return report


@contextmanager
def _explained(attempt: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # numpy reports a short write with no error number.
        cause = error.strerror or "the disk is full"
        raise ModelError(f"Cannot {attempt}: {cause}.") from error
