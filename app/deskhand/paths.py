"""Where Deskhand keeps its files."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Paths:
    """`home` holds everything personal; `cache` holds nothing personal."""

    home: Path
    cache: Path

    @classmethod
    def from_environment(cls) -> "Paths":
        home = os.environ.get("DESKHAND_HOME") or platformdirs.user_data_dir("deskhand", False)
        cache = os.environ.get("DESKHAND_CACHE") or platformdirs.user_cache_dir("deskhand", False)
        return cls(Path(home).expanduser().absolute(), Path(cache).expanduser().absolute())

    @property
    def database(self) -> Path:
        return self.home / "deskhand.db"

    @property
    def settings(self) -> Path:
        return self.home / "settings.json"

    @property
    def log(self) -> Path:
        return self.home / "deskhand.log"

    @property
    def crash(self) -> Path:
        return self.home / "crash.txt"

    @property
    def opened(self) -> Path:
        """Copies of attachments that other programs were given to show."""
        return self.home / "opened"

    @property
    def snapshots(self) -> Path:
        return self.cache / "snapshots"
