"""Which model is in use, and its engine while it is loaded."""

from __future__ import annotations

import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from deskhand_models.catalog import DEFAULT, EMBEDDER, FALLBACK, Model
from deskhand_models.library import Library

if TYPE_CHECKING:
    from deskhand.agent.coaching.intents import Intents
    from deskhand_models.local.embedder import Embedder

from deskhand.paths import Paths
from deskhand.settings import SettingsFile
from deskhand_models.engine import Engine
from deskhand_models.errors import ModelError


class Models:
    """`override` is a model named for this process alone. Choosing another one ends it."""

    def __init__(self, paths: Paths, settings: SettingsFile, override: str = "") -> None:
        self.library = Library(paths.cache)
        self._paths = paths
        self._settings = settings
        self._override = override
        self._loaded: tuple[Model, Engine] | None = None
        self._classifier: tuple[Embedder, Intents] | None = None
        self._lock = threading.RLock()

    def current(self) -> Model:
        """The chosen model. With no choice: the default, or the fallback if only that is here."""
        if chosen := self.chosen():
            return self.library.resolve(chosen)
        default, fallback = self.library.resolve(DEFAULT), self.library.resolve(FALLBACK)
        return fallback if self.library.has(fallback) and not self.library.has(default) else default

    def chosen(self) -> str:
        return self._override or self._settings.load().model

    def choose(self, name_or_path: str) -> Model:
        """Use this model from now on. It is loaded at the next request."""
        model = self.library.resolve(name_or_path)
        file = Path(name_or_path).expanduser()
        self._settings.update(model=str(file.absolute()) if file.is_file() else model.name)
        self._override = ""
        return model

    def is_installed(self) -> bool:
        return self.library.has(self.current())

    def is_loaded(self) -> bool:
        loaded = self._loaded
        return loaded is not None and loaded[0] == self.current()

    def thinks(self) -> bool:
        return self._settings.load().thinking == "careful"

    def engine(self) -> Engine:
        """Loads the model if need be, which takes a while. Never downloads."""
        from deskhand_models.local.engine import open_engine

        with self._lock:
            model = self.current()
            if self._loaded is None or self._loaded[0] != model:
                if not self.library.has(model):
                    raise ModelError(f"{model.title} is not on this computer. Get it in Settings.")
                self.unload()
                path = self.library.path(model)
                self._loaded = model, open_engine(model, path, self._paths.snapshots, _threads())
            return self._loaded[1]

    def intents(self) -> Intents:
        """The classifier for a model whose profile narrows its tools."""
        from deskhand.agent import phrases
        from deskhand.agent.coaching.intents import Intents
        from deskhand_models.local.embedder import Embedder

        with self._lock:
            if self._classifier is None:
                embedder = Embedder(self.library.path(EMBEDDER), _threads())
                cache = self._paths.cache / f"{EMBEDDER.name}.intents.npz"
                self._classifier = embedder, Intents(phrases.load(), embedder.embed, cache)
            return self._classifier[1]

    def unload(self) -> None:
        """Call it only while no turn is running."""
        with self._lock:
            if self._loaded:
                self._loaded[1].close()
                self._loaded = None
            if self._classifier:
                self._classifier[0].close()
                self._classifier = None


def _threads() -> int | None:
    value = os.environ.get("DESKHAND_THREADS", "")
    if value and not (value.isdecimal() and 0 < int(value) <= 512):
        raise ModelError(f"DESKHAND_THREADS is {value!r}, not a number from 1 to 512.")
    return int(value) if value else None
