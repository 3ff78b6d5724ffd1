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
APPROVED_KEY = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
VALUE = "Deskhand"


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
        # Task Manager and Settings leave the value, and switch it off with an odd first byte here.
        approval = self._read(APPROVED_KEY)
        switched_off = isinstance(approval, bytes) and int.from_bytes(approval[:1]) % 2 == 1
        return bool(self._read(RUN_KEY)) and not switched_off

    def switch(self, on: bool) -> None:
        if on:
            with self.registry.CreateKey(self.registry.HKEY_CURRENT_USER, RUN_KEY) as key:
                self.registry.SetValueEx(key, VALUE, 0, self.registry.REG_SZ, self.line)
        else:
            self._delete(RUN_KEY)
        self._delete(APPROVED_KEY)

    def _read(self, path: str) -> object:
        with suppress(OSError), self.registry.OpenKey(self.registry.HKEY_CURRENT_USER, path) as key:
            return self.registry.QueryValueEx(key, VALUE)[0]
        return None

    def _delete(self, path: str) -> None:
        root, access = self.registry.HKEY_CURRENT_USER, self.registry.KEY_SET_VALUE
        with suppress(FileNotFoundError), self.registry.OpenKey(root, path, 0, access) as key:
            self.registry.DeleteValue(key, VALUE)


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
