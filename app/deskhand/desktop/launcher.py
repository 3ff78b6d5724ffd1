"""How the desktop starts this installation of Deskhand."""

import os
import re
import sys
from pathlib import Path

APP_ID = "deskhand"


def command() -> list[str]:
    if image := os.environ.get("APPIMAGE"):
        return [image]
    if getattr(sys, "frozen", False):
        return [sys.executable]
    python = Path(sys.executable)
    windowless = python.with_name("pythonw.exe")
    return [str(windowless if windowless.exists() else python), "-m", "deskhand"]


def desktop_entry(*arguments: str, icon: str = APP_ID) -> str:
    line = " ".join(map(_quote, (*command(), *arguments)))
    return f"[Desktop Entry]\nType=Application\nName=Deskhand\nExec={line}\nIcon={icon}\n"


def install_desktop_entry(icon: Path) -> None:
    """Wayland's portals serve only an app that has one. An installed entry is left alone."""
    own = os.environ.get("XDG_DATA_HOME") or str(Path.home() / ".local/share")
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    entries = [Path(folder, "applications", f"{APP_ID}.desktop") for folder in (own, *shared)]
    if not any(entry.exists() for entry in entries):
        entries[0].parent.mkdir(parents=True, exist_ok=True)
        entries[0].write_text(desktop_entry(icon=str(icon)), encoding="utf-8")


def _quote(argument: str) -> str:
    """An Exec argument is escaped twice: inside its quotes, then as a desktop entry's string."""
    if re.fullmatch(r"[\w/.-]+", argument):
        return argument
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", argument).replace("%", "%%")
    return '"' + quoted.replace("\\", "\\\\").replace("\n", "\\n") + '"'
