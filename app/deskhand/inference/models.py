"""Which model is in use, and its engine while it is loaded."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from deskhand_models.catalog import CATALOG, DEFAULT, EMBEDDER, FALLBACKS, Model
from deskhand_models.fallback import better_than
from deskhand_models.library import Library

if TYPE_CHECKING:
    from deskhand_models.local.embedder import Embedder

from deskhand.inference.remote import Remote
from deskhand.paths import Paths
from deskhand.settings import SettingsFile
from deskhand_models.engine import Engine
from deskhand_models.errors import ModelError

T = TypeVar("T")


class Models:
    """The model on this computer. While `remote` is set, that one only stands in for the server.

    `override` and `server` are named for this process alone, and choosing another ends them.
    Beside a `server`, an `override` that is no model here names the server's.

    Attributes:
        may_stand_in: False while a server is being scored.
        engine_kind: A subclass of the local engine, for the benchmark.
        thinking: "careful" or "quick" while the benchmark times one of them.
    """

    def __init__(
        self, paths: Paths, settings: SettingsFile, override: str = "", server: str = ""
    ) -> None:
        self.library = Library(paths.cache)
        self.remote = Remote(settings, server, os.environ.get("DESKHAND_SERVER_MODEL", ""))
        if server and override and not is_local(override):
            self.remote.name, override = override, ""
        self.remote.uses_saved = not override
        self.may_stand_in = True
        self.engine_kind: Callable[..., Engine] | None = None
        self.thinking = ""
        self._paths = paths
        self._settings = settings
        self._override = override
        self._loaded: tuple[Model, Engine] | None = None
        self._classifier: tuple[Embedder, Any] | None = None
        self._lock = threading.RLock()

    def current(self) -> Model:
        """The chosen model. With no choice: BotPsy if it is here, else the best one that is."""
        if chosen := self.chosen():
            return self.library.resolve(chosen)
        names = (*(name for name in CATALOG if name not in FALLBACKS), *FALLBACKS)
        return next(filter(self.library.has, map(self.library.resolve, names)), CATALOG[DEFAULT])

    def better(self) -> Model | None:
        """A model to offer in place of the fallback in use. It is never fetched unasked.

        A stored choice gets the offer too, since accepting a fallback in the window stores one.
        """
        model = self._answering()
        return better_than(model) if model and not self._override else None

    def lacks_embedder(self) -> bool:
        """Whether the model in use came without the embedder, so that fetching it would help."""
        model = self._answering()
        return model is not None and EMBEDDER in self.library.missing(model)

    def chosen(self) -> str:
        return self._override or self._settings.load().model

    def choose(self, name_or_path: str) -> Model:
        """Use this model from now on. It is loaded at the next request, even if it crashed."""
        from deskhand_models.crashes import CrashGuard

        model = self.library.resolve(name_or_path)
        file = Path(name_or_path).expanduser()
        self._settings.update(model=str(file.absolute()) if file.is_file() else model.name)
        self._override = ""
        CrashGuard(self._paths.snapshots, self.library.path(model)).forget()
        return model

    def is_installed(self) -> bool:
        """Whether there is a model to ask without a download, here or on a server."""
        return self.remote.is_set() or self.library.has(self.current())

    def stand_in(self) -> Model | None:
        """The model that takes over from a server. None is downloaded for that."""
        try:
            model = self.current()
        except ModelError:
            return None
        return model if self.may_stand_in and self.library.has(model) else None

    def fallback_note(self) -> str:
        """Tells the user what happens if the server is away."""
        if model := self.stand_in():
            return f"If the server is away, {model.title} on this computer takes over."
        return "No model is on this computer to take over if the server is away."

    def is_loaded(self) -> bool:
        loaded = self._loaded
        return loaded is not None and loaded[0] == self.current()

    def held(self) -> AbstractContextManager[object]:
        """Keeps other threads from unloading the model."""
        return self._lock

    def holds_any(self) -> bool:
        """Unlike `is_loaded`, this reads no file."""
        return self._loaded is not None

    def loaded(self) -> Engine | None:
        """The engine that the next request will use, if it is in memory."""
        loaded = self._loaded
        return loaded[1] if loaded and self.is_loaded() and not self.remote.is_set() else None

    def thinks(self, model: Model) -> bool:
        """Whether it reasons first: by the variable, else the setting, else its profile."""
        value = os.environ.get("DESKHAND_THINKING", "").strip().lower()
        if value not in ("", "quick", "careful"):
            raise ModelError(f"DESKHAND_THINKING is {value!r}, not quick or careful.")
        mode = self.thinking or value or self._settings.load().thinking
        return model.thinking and (model.profile.careful if mode == "auto" else mode == "careful")

    def engine(self) -> Engine:
        """Loads the model if need be, which takes a while. Never downloads."""
        from deskhand_models.local.engine import open_engine

        with self._lock:
            model = self.current()
            if self._loaded is None or self._loaded[0] != model:
                if not self.library.has(model):
                    raise ModelError(f"{model.title} is not on this computer. Get it in Settings.")
                self.unload()
                places = self.library.path(model), self._paths.snapshots
                gpu = self._settings.load().use_gpu
                self._loaded = model, open_engine(model, *places, _threads(), gpu, self.engine_kind)
            return self._loaded[1]

    def has_embedder(self) -> bool:
        """Whether the embedder is here for the current local model. `classifier` needs it."""
        try:
            return self.library.has_embedder(self.current())
        except ModelError:  # The chosen file is gone, which need not trouble a server.
            return self.library.has(EMBEDDER)

    def classifier(self, learn: Callable[[Embedder, Path], T]) -> T:
        """What `learn` makes of the embedder and a cache file. It is kept until `unload`."""
        from deskhand_models.local.embedder import Embedder

        with self._lock:
            if self._classifier is None:
                embedder = Embedder(self.library.path(EMBEDDER), _threads())
                cache = self._paths.cache / f"{EMBEDDER.name}.intents.npz"
                self._classifier = embedder, learn(embedder, cache)
            learnt: T = self._classifier[1]
            return learnt

    def unload(self) -> None:
        """Call it only while no turn is running."""
        with self._lock:
            if self._loaded:
                self._loaded[1].close()
                self._loaded = None
            if self._classifier:
                self._classifier[0].close()
                self._classifier = None

    def _answering(self) -> Model | None:
        """The model here that requests go to. None with a server, or before a download."""
        return None if self.remote.is_set() else self.stand_in()


def is_local(name: str) -> bool:
    """Whether it is a catalog name or a file."""
    return name.strip().lower() in CATALOG or os.path.isfile(os.path.expanduser(name))  # noqa: PTH111, PTH113 (Path raises on odd names)


def _threads() -> int | None:
    value = os.environ.get("DESKHAND_THREADS", "")
    if value and not (value.isdecimal() and 0 < int(value) <= 512):
        raise ModelError(f"DESKHAND_THREADS is {value!r}, not a number from 1 to 512.")
    return int(value) if value else None
