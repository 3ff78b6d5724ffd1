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
        home = os.environ.get("DESKHAND_HOME") or _usual_home()
        cache = os.environ.get("DESKHAND_CACHE") or platformdirs.user_cache_dir("deskhand", False)
        return cls(Path(home).expanduser().absolute(), Path(cache).expanduser().absolute())

    @property
    def is_usual(self) -> bool:
        """Whether the data is where it would be without DESKHAND_HOME."""
        return self.home == _usual_home()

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


def _usual_home() -> Path:
    return platformdirs.user_data_path("deskhand", False).absolute()
