"""The Windows installer, made by NSIS, and what must stay out of it."""

import os
import re
import shutil
from pathlib import Path

from bundling.workspace import DIST, FROZEN, ICONS, PACKAGING, BuildError, run, say

# Parts of Windows that a Wine prefix gets stand-ins for (windows/wine). In a bundle, each would be
# loaded in place of the real one.
_STAND_IN = re.compile(r"(bcryptprimitives|icu(uc|dt)\d*|mscms|ucrtbase)\.dll", re.IGNORECASE)
# Wine signs its own libraries right after the DOS header.
_WINE_SIGNATURE = re.compile(rb"MZ.{62}Wine (builtin|placeholder) DLL", re.DOTALL)


def refuse_system_libraries(bundle: Path) -> None:
    """Stop the build if the bundle holds one of Wine's libraries, or a stand-in."""
    libraries = sorted(it for it in bundle.rglob("*") if it.suffix.lower() == ".dll")
    if found := [it.name for it in libraries if _STAND_IN.fullmatch(it.name) or _is_wines(it)]:
        raise BuildError(
            f"The bundle holds {', '.join(found)}, which must be Windows' own."
            " Leave them out in contents.py."
        )


def package(version: str) -> list[Path]:
    say("Making the installer")
    installer = DIST / f"Deskhand-{version}-windows-x64-setup.exe"
    values = {
        "VERSION": version,
        "BUNDLE": FROZEN / "deskhand",
        "ICON": ICONS / "deskhand.ico",
        "INSTALLER": installer,
        "COMPRESSOR": os.environ.get("DESKHAND_COMPRESSOR") or "lzma",
    }
    defines = [f"-D{name}={value}" for name, value in values.items()]
    run(_makensis(), "-V2", "-WX", *defines, PACKAGING / "windows/deskhand.nsi")
    return [installer]


def _is_wines(library: Path) -> bool:
    with library.open("rb") as opened:
        return bool(_WINE_SIGNATURE.match(opened.read(96)))


def _makensis() -> str:
    """NSIS's installer for Windows does not put it on PATH."""
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    return shutil.which("makensis") or str(usual / "makensis")
