"""Where a build reads and writes, how it runs programs, and how it skips finished steps."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

PACKAGING = Path(__file__).resolve().parent.parent
ROOT = PACKAGING.parent
# With a Windows Python named here, Linux builds the Windows bundle, and runs that Python in Wine.
WINE_PYTHON = os.environ.get("DESKHAND_WINE_PYTHON")
SYSTEM = "win32" if WINE_PYTHON else sys.platform
BUILD = ROOT / ("build/windows" if WINE_PYTHON else "build")
DIST = ROOT / "dist"
CONSTRAINTS = PACKAGING / "constraints.txt"
ICONS = BUILD / "icons"
FROZEN = BUILD / "frozen"


class BuildError(Exception):
    """A failure whose text says what to do next."""


def say(text: str) -> None:
    print(f"==> {text}", flush=True)


def run(*command: str | Path, env: Mapping[str, str] | None = None) -> None:
    _call(command, env, capture=False)


def output(*command: str | Path, env: Mapping[str, str] | None = None) -> str:
    return _call(command, env, capture=True)


def _call(command: tuple[str | Path, ...], env: Mapping[str, str] | None, capture: bool) -> str:
    words = list(map(str, command))
    if words[0].endswith(".exe") and sys.platform != "win32":
        words.insert(0, "wine")
    try:
        done = subprocess.run(
            words,
            env={**os.environ, **(env or {})},
            stdout=subprocess.PIPE if capture else None,
            encoding="utf-8",
            errors="replace",
        )
    except FileNotFoundError as error:
        raise BuildError(f"{words[0]} is not installed. See packaging/README.md.") from error
    if done.returncode:
        raise BuildError(f"`{' '.join(words[:6])}` failed with status {done.returncode}.")
    return done.stdout or ""


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def cached(folder: Path, inputs: object, make: Callable[[Path], None]) -> Path:
    """Fill `folder` with `make`, unless an earlier run finished that with the same inputs."""
    stamp = folder / ".inputs"
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
    if not (stamp.is_file() and stamp.read_text() == digest):
        make(emptied(folder))
        stamp.write_text(digest)
    return folder


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def pinned(name: str, constraints: Path = CONSTRAINTS) -> str:
    for line in constraints.read_text(encoding="utf-8").splitlines():
        package, _, version = line.partition("==")
        if canonical(package) == canonical(name):
            return version.partition(";")[0].strip()
    raise BuildError(f"{constraints} does not pin {name}.")


def python_of(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if SYSTEM == "win32" else "bin/python")


def site_of(venv: Path) -> Path:
    return next(venv.glob("Lib/site-packages" if SYSTEM == "win32" else "lib/*/site-packages"))
