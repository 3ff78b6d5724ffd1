"""The build's own virtual environment: the wheel, its pinned dependencies and PyInstaller."""

import shutil
import sys
import tomllib
from pathlib import Path

from bundling import llama
from bundling.workspace import (
    BUILD,
    CONSTRAINTS,
    DIST,
    PACKAGING,
    ROOT,
    WINE_PYTHON,
    cached,
    emptied,
    python_of,
    run,
    say,
    site_of,
)

TOOLS = PACKAGING / "requirements-build.txt"
EXTRA = "matrix"
_UV = "uv==0.14.0"


def wheel(source: Path = ROOT) -> Path:
    say("Building the wheel")
    folder = emptied(BUILD / "wheel")
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "--wheel-dir", folder, source)
    DIST.mkdir(exist_ok=True)
    return Path(shutil.copy2(next(folder.glob("*.whl")), DIST))


def prepare(app: Path, source: Path = ROOT) -> Path:
    """The Python of an environment that holds exactly this wheel."""
    project = tomllib.loads((source / "pyproject.toml").read_text(encoding="utf-8"))["project"]

    def make(venv: Path) -> None:
        say("Installing the dependencies")
        if WINE_PYTHON:
            run(WINE_PYTHON, "-m", "venv", "--without-pip", venv)
        else:
            run(sys.executable, "-m", "venv", venv)
        install(venv, "-c", CONSTRAINTS, "-r", TOOLS, llama.binding_wheel(), f"{app}[{EXTRA}]")

    needs = (project["dependencies"], project["optional-dependencies"][EXTRA])
    inputs = (sys.version, str(BUILD), needs, CONSTRAINTS.read_bytes(), TOOLS.read_bytes())
    venv = cached(BUILD / "venv", inputs, make)
    install(venv, "--force-reinstall", "--no-deps", app)
    _add_llama(venv)
    return python_of(venv)


def _add_llama(venv: Path) -> None:
    """From outside a package, PyInstaller would bundle ggml twice, and the wrong one be set up."""
    folder = emptied(site_of(venv) / "llama_cpp/lib")
    for library in llama.libraries().glob("[!.]*"):
        shutil.copy2(library, folder)


def install(venv: Path, *arguments: str | Path) -> None:
    installer: tuple[str | Path, ...]
    if WINE_PYTHON:
        # Under Wine, pip takes many minutes. On Linux, it would choose Linux's dependencies.
        system = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", "3.11")
        installer = (_uv(), "pip", "install", *system, "--target", site_of(venv))
    else:
        installer = (python_of(venv), "-m", "pip", "install")
    run(*installer, "--quiet", "--no-compile", *arguments)


def _uv() -> Path:
    def fetch(folder: Path) -> None:
        run(sys.executable, "-m", "pip", "install", "--quiet", "--target", folder, _UV)

    return cached(BUILD / "uv", _UV, fetch) / "bin/uv"
