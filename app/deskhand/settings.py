"""The user's settings, in a JSON file that the window and the command line share."""

import json
import os
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from deskhand.shared_files import retrying
from deskhand_tools.calendar.preferences import CalendarPreferences
from deskhand_tools.errors import StorageError, faulty_file
from deskhand_tools.mail.signature import MailPreferences
from deskhand_tools.wikipedia.source import WikipediaPreferences

FORMAT = {"format": 2}


@dataclass(frozen=True)
class Preferences(CalendarPreferences, MailPreferences, WikipediaPreferences):
    """The shared preferences, with those of each feature that has its own."""


def default_shortcut(platform: str = sys.platform) -> str:
    """In Qt's names. On macOS, Ctrl+Alt+Space is the Finder's search, and Meta is Control."""
    return "Meta+Shift+Space" if platform == "darwin" else "Ctrl+Alt+Space"


@dataclass(frozen=True)
class Settings:
    """An empty `model` means the default, or the fallback while only that is installed.

    `server` is the URL of a model server. Its key is in the keyring, if `server_has_key`.
    With `thinking` on "auto", the model's profile decides.
    With no `ring_when_closed`, only the usual data folder has a system timer.
    """

    model: str = ""
    server: str = ""
    server_model: str = ""
    server_has_key: bool = False
    thinking: Literal["auto", "careful", "quick"] = "auto"
    welcomed: bool = False
    theme: Literal["system", "light", "dark"] = "system"
    shortcut: str = default_shortcut()
    alarm_sound: str = "chime"
    ring_when_closed: bool | None = None
    sync_minutes: int = 5
    briefing_hour: int | None = None
    idle_minutes: int = 15
    use_gpu: bool = True
    speech_model: str = ""
    preferences: Preferences = field(default_factory=Preferences)


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._cached: tuple[bytes, Settings] = (b"", Settings())

    def load(self) -> Settings:
        """The settings as they are on disk now."""
        content = self._read()
        if content != self._cached[0]:
            self._cached = content, self._parse(content)
        return self._cached[1]

    def update(self, **changes: Any) -> Settings:
        """Keys that a newer version wrote are kept."""
        from pydantic import TypeAdapter

        settings = replace(self.load(), **changes)
        known = TypeAdapter(Settings).dump_python(settings, mode="json")
        self._write(json.dumps(json.loads(self._read() or "{}") | known | FORMAT, indent=2))
        return settings

    def mend(self) -> list[str]:
        """Take out whatever stops the file from loading, and name it. The rest is kept."""
        from pydantic import TypeAdapter, ValidationError

        try:
            values = json.loads(self._read() or "{}")
        except (ValueError, RecursionError):
            values = None
        removed: list[str] = []
        while isinstance(values, dict):
            try:
                TypeAdapter(Settings).validate_json(json.dumps(values))
            except ValidationError as error:
                if not (place := _remove(values, error.errors()[0]["loc"])):
                    break
                removed.append(place)
            else:
                if self.path.exists():
                    self._write(json.dumps(values, indent=2))
                return removed
        self._write("{}")
        return ["all"]

    def _read(self) -> bytes:
        try:
            return retrying(self.path.read_bytes).removeprefix(b"\xef\xbb\xbf").strip()
        except (FileNotFoundError, NotADirectoryError):
            return b""
        except OSError as error:
            raise StorageError(f"{self.path} cannot be read: {error.strerror}.") from error

    def _parse(self, content: bytes) -> Settings:
        from pydantic import TypeAdapter, ValidationError

        try:
            settings = TypeAdapter(Settings).validate_json(content or b"{}")
        except ValidationError as error:
            raise faulty_file(self.path, error.errors()[0]) from None
        # Format 1 wrote out every default, so its "careful" was no choice of the user's.
        keys = json.loads(content or b"{}")
        unchosen = settings.thinking == "careful" and "use_gpu" in keys and "format" not in keys
        return replace(settings, thinking="auto") if unchosen else settings

    def _write(self, content: str) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.path.parent) as folder:
                draft = Path(folder, self.path.name)
                draft.touch(mode=0o600)
                with draft.open("w", encoding="utf-8") as file:
                    file.write(content + "\n")
                    file.flush()
                    os.fsync(file.fileno())
                retrying(lambda: draft.replace(self.path))
        except OSError as error:
            raise StorageError(f"The settings were not saved: {error.strerror}.") from error


def _remove(values: dict[str, Any], place: tuple[int | str, ...]) -> str:
    """Delete the innermost key on the way to a fault, and return its dotted name."""
    key = place[0] if place else None
    if not isinstance(key, str) or key not in values:
        return ""
    if isinstance(values[key], dict) and (inner := _remove(values[key], place[1:])):
        return f"{key}.{inner}"
    del values[key]
    return key
