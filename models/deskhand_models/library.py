"""The models on this computer. Only `fetch` touches the network."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
        self._brought_helper: Path | None = None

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
        return self._with_aids(_describe(path, status.st_size, status.st_mtime_ns), path)

    def path(self, model: Model) -> Path:
        if model == EMBEDDER and self._brought_helper and not self._stored(model).is_file():
            return self._brought_helper
        return model.local_path or self._stored(model)

    def has(self, model: Model) -> bool:
        return not self._missing(model)

    def installed(self) -> list[Model]:
        return [model for model in CATALOG.values() if self.has(model)]

    def remove(self, model: Model) -> None:
        """Delete a catalog model, any unfinished download of it, and what only it needed."""
        if model.local_path:
            raise ModelError(f"{model.title} is your own file. Deskhand does not delete it.")
        others = [other for other in CATALOG.values() if other != model]
        kept = {part for other in others if self.path(other).is_file() for part in _parts(other)}

        def refuse(stage: Stage, done: int, total: int) -> None:
            raise ModelError(f"{model.title} is being downloaded. Cancel that first.")

        for part in _parts(model):
            if part not in kept:
                with _explained(f"remove {model.title}"), self._locked(part, refuse):
                    for place in self._places(part):
                        place.unlink(missing_ok=True)
                    shutil.rmtree(self._work_folder(part), ignore_errors=True)

    def fetch(self, model: Model, on_progress: Callable[[Progress], None], stop: Event) -> Path:
        """Bring whatever is missing of a model. A fetch that ended early goes on where it was.

        Raises:
            HubRefusedError: The hub will not give out the model.
            HubUnreachableError: The hub did not answer.
            ModelError: The disk is full, or the checksum is wrong.
            StoppedError: `stop` was set.
        """
        for part in self._missing(model):
            with _explained(f"save {part.title} in {self._folder}"):
                self._fetch_part(part, _reporter(part, on_progress, stop), stop)
        return self.path(model)

    def _missing(self, model: Model) -> list[Model]:
        """What to fetch. A helper brought along counts only for a file: a restart forgets it."""
        find = self.path if model.local_path else self._stored
        return [part for part in _parts(model) if not find(part).is_file()]

    def _fetch_part(self, model: Model, report: Report, stop: Event) -> None:
        from deskhand_models.fetching.install import install

        if model.local_path:
            raise ModelError(f"The model file {model.local_path} is gone.")
        with self._locked(model, report):
            if not self._stored(model).is_file():  # Another process may have just brought it.
                install(model, self._work_folder(model), self._stored(model), report, stop)

    def _with_aids(self, model: Model, path: Path) -> Model:
        """The model as its catalog original, if it is a copy brought along with its helper."""
        known, helper = CATALOG.get(path.stem.lower()), path.with_name(f"{EMBEDDER.name}.gguf")
        if not (known and known.dialect == model.dialect and known.profile.narrowing):
            return model
        if not helper.is_file():
            return model
        self._brought_helper = helper
        return replace(known, name=model.name, title=model.title, size=model.size, local_path=path)

    def _places(self, model: Model) -> list[Path]:
        """Where its file may be. One put in the folder by hand may keep its name from the hub."""
        return [self._folder / name for name in (f"{model.name}.gguf", model.file) if name]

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


def _parts(model: Model) -> tuple[Model, ...]:
    return (model, EMBEDDER) if model.profile.narrowing else (model,)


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
