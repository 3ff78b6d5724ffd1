"""What a check is given, and what it reports."""

from dataclasses import dataclass
from enum import StrEnum

from deskhand.paths import Paths
from deskhand.settings import Settings, SettingsFile
from deskhand_tools.errors import StorageError

REINSTALL = "Install Deskhand again."


class State(StrEnum):
    """A warning is a feature that is missing or weakened. A fault is something broken."""

    OK = "ok"
    WARNING = "warning"
    FAULT = "fault"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Finding:
    state: State
    detail: str
    remedy: str = ""


@dataclass(frozen=True)
class Installation:
    """The installation under examination. `model` and `server` override the settings."""

    paths: Paths
    model: str = ""
    server: str = ""

    def settings(self) -> Settings:
        """Its settings, or the defaults if the file is damaged, which another check reports."""
        try:
            return SettingsFile(self.paths.settings).load()
        except StorageError:
            return Settings()
