"""Joins the parts. Each is made on first use, so that a command loads only what it needs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from deskhand.paths import Paths
from deskhand.settings import SettingsFile
from deskhand_tools.core.clock import Clock
from deskhand_tools.core.feature import Feature
from deskhand_tools.errors import StorageError, ToolError
from deskhand_tools.features import FEATURES

if TYPE_CHECKING:
    from deskhand.agent.assistant import Assistant
    from deskhand.agent.conversation import Conversations
    from deskhand.desktop.timers.system_timer import SystemTimer
    from deskhand.inference.models import Models
    from deskhand_tools.core.toolbox import Toolbox
    from deskhand_tools.core.workspace import Workspace
    from deskhand_tools.when import ParseContext


class Services:
    """`model` and `server` override the settings, as `--model` and `--server` do."""

    def __init__(
        self,
        paths: Paths | None = None,
        clock: Clock | None = None,
        model: str = "",
        server: str = "",
        features: Sequence[Feature] = FEATURES,
    ) -> None:
        self.paths = paths or Paths.from_environment()
        self.clock = clock or Clock(_frozen_time())
        self.features = features
        self.settings = SettingsFile(self.paths.settings)
        self._model = model or os.environ.get("DESKHAND_MODEL", "")
        self._server = server or os.environ.get("DESKHAND_SERVER", "").strip()
        self._followed: int | None = None

    @cached_property
    def workspace(self) -> Workspace:
        from deskhand_tools.core.workspace import Workspace
        from deskhand_tools.storage.database import Database

        database = Database(self.paths.database)
        self._followed = database.version()
        return Workspace(
            database, self.features, self.clock, lambda: self.settings.load().preferences
        )

    @cached_property
    def toolbox(self) -> Toolbox:
        from deskhand_tools.core.toolbox import Toolbox

        return Toolbox(self.workspace)

    @cached_property
    def models(self) -> Models:
        from deskhand.inference.models import Models

        return Models(self.paths, self.settings, self._model, self._server)

    @cached_property
    def conversations(self) -> Conversations:
        from deskhand.agent.conversation import Conversations

        return Conversations(self.workspace)

    @cached_property
    def assistant(self) -> Assistant:
        from deskhand.agent.assistant import Assistant

        return Assistant(self.toolbox, self.models)

    @cached_property
    def system_timer(self) -> SystemTimer:
        from deskhand.desktop.timers.system_timer import SystemTimer

        return SystemTimer(self.paths, self.settings, lambda: self.workspace)

    def follow_rings(self) -> None:
        """Bring the system timer up to date with what was committed since the last call."""
        if self._followed is not None:
            with suppress(StorageError):  # The command has reported a database that is damaged.
                before, self._followed = self._followed, self.workspace.database.version()
                self.system_timer.follow(changed=before != self._followed)

    def time_setting(self) -> ParseContext:
        """What time phrases are read against, without opening the database."""
        return self.settings.load().preferences.time_setting(self.clock.now())

    def close(self) -> None:
        self.follow_rings()
        self._followed = None
        if "models" in vars(self):
            self.models.unload()
        if "workspace" in vars(self):
            self.workspace.close()


def _frozen_time() -> datetime | None:
    value = os.environ.get("DESKHAND_NOW")
    try:
        return datetime.fromisoformat(value) if value else None
    except ValueError:
        raise ToolError(f"DESKHAND_NOW is {value!r}, not a time like 2031-05-20T09:00.") from None
