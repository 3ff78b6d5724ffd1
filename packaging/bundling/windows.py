"""The Windows installer, made by Inno Setup."""

import os
import shutil
from pathlib import Path

from bundling.workspace import DIST, FROZEN, ICONS, PACKAGING, BuildError, run


def package(version: str) -> list[Path]:
    name = f"Deskhand-{version}-windows-x64-setup"
    values = {"Version": version, "Bundle": FROZEN / "deskhand", "Icon": ICONS / "deskhand.ico"}
    defines = [f"/D{key}={value}" for key, value in values.items()]
    run(_compiler(), "/Q", *defines, f"/O{DIST}", f"/F{name}", PACKAGING / "windows/deskhand.iss")
    return [DIST / f"{name}.exe"]


def _compiler() -> str:
    roots = filter(None, map(os.environ.get, ("PROGRAMFILES(X86)", "PROGRAMFILES")))
    usual = (str(path) for root in roots for path in Path(root).glob("Inno Setup */ISCC.exe"))
    if found := shutil.which("iscc") or next(usual, None):
        return found
    raise BuildError("Inno Setup 6.3 or later is not installed. See packaging/README.md.")
