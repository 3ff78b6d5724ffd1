"""How the desktop starts this installation of Deskhand."""

import os
import re
import sys
from pathlib import Path

APP_ID = "app.deskhand.Deskhand"  # GNOME's shortcuts portal refuses an id without a dot.


def command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [_without_console("deskhandw.exe")]
    return [_without_console("pythonw.exe"), "-m", "deskhand"]


def desktop_entry(*arguments: str, icon: str = APP_ID) -> str:
    """A .desktop file's text. With TryExec, the desktop passes it over after an uninstall."""
    words = [*command(), *arguments]
    keys = {"TryExec": words[0], "Exec": " ".join(map(_quote, words)), "Icon": icon}
    keys["StartupWMClass"] = "Deskhand"  # On X11, Qt gives windows the app's name, not its id.
    lines = "".join(f"{key}={_escape(value)}\n" for key, value in keys.items())
    return f"[Desktop Entry]\nType=Application\nName=Deskhand\n{lines}"


def install_desktop_entry(icon: Path) -> None:
    """Add a .desktop file unless one is installed. Wayland's portals serve no app without."""
    own = os.environ.get("XDG_DATA_HOME") or str(Path.home() / ".local/share")
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    entries = [Path(folder, "applications", f"{APP_ID}.desktop") for folder in (own, *shared)]
    if not any(entry.exists() for entry in entries):
        entries[0].parent.mkdir(parents=True, exist_ok=True)
        entries[0].write_text(desktop_entry(icon=str(icon)), encoding="utf-8")
    # One that was added under the program's name would list Deskhand twice.
    former = entries[0].with_name("deskhand.desktop")
    if former.exists() and b"\nName=Deskhand\nTryExec=" in former.read_bytes():
        former.unlink()


def _without_console(name: str) -> str:
    """The executable's twin that opens no console, on Windows."""
    twin = Path(sys.executable).with_name(name)
    return str(twin) if twin.exists() else sys.executable


def _quote(argument: str) -> str:
    if re.fullmatch(r"[\w/.-]+", argument):
        return argument
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", argument).replace("%", "%%")
    return f'"{quoted}"'


def _escape(value: str) -> str:
    return value.replace("\\", "\\\\").replace("\n", "\\n")
