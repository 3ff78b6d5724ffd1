"""Starting at login. The system's own entry is the setting, so the two cannot disagree."""

import os
import plistlib
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from deskhand.desktop import launcher

NAME = "deskhand"  # Of the entry that users have stored, so it does not follow the app's id.
RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


class Autostart(Protocol):
    def is_on(self) -> bool: ...

    def switch(self, on: bool) -> None:
        """Turn starting at login on or off. Raises `OSError`."""


@dataclass(frozen=True)
class EntryFile:
    """An XDG autostart entry or a LaunchAgent."""

    path: Path
    content: bytes

    def is_on(self) -> bool:
        try:
            lines = self.path.read_bytes().splitlines()
        except OSError:
            return False
        # How desktops' own settings switch an entry off.
        return not {b"Hidden=true", b"X-GNOME-Autostart-enabled=false"} & set(lines)

    def switch(self, on: bool) -> None:
        if on:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_bytes(self.content)
        else:
            self.path.unlink(missing_ok=True)


@dataclass(frozen=True)
class RunKey:
    """A value under the user's Run key. `registry` is the winreg module."""

    registry: Any
    line: str

    def is_on(self) -> bool:
        try:
            with self.registry.OpenKey(self.registry.HKEY_CURRENT_USER, RUN_KEY) as key:
                return bool(self.registry.QueryValueEx(key, "Deskhand")[0])
        except OSError:
            return False

    def switch(self, on: bool) -> None:
        with self.registry.CreateKey(self.registry.HKEY_CURRENT_USER, RUN_KEY) as key:
            if on:
                self.registry.SetValueEx(key, "Deskhand", 0, self.registry.REG_SZ, self.line)
            else:
                with suppress(FileNotFoundError):
                    self.registry.DeleteValue(key, "Deskhand")


def autostart(platform: str = sys.platform) -> Autostart:
    command = [*launcher.command(), "--hidden"]
    if platform == "win32":
        return RunKey(import_module("winreg"), subprocess.list2cmdline(command))
    if platform == "darwin":
        agent = {"Label": NAME, "ProgramArguments": command, "RunAtLoad": True}
        path = Path.home() / "Library/LaunchAgents" / f"{NAME}.plist"
        return EntryFile(path, plistlib.dumps(agent))
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    entry = launcher.desktop_entry("--hidden").encode()
    return EntryFile(config / "autostart" / f"{NAME}.desktop", entry)
