"""Checks the macOS bundle's real wheels from any system, since only a Mac can build it. Needs uv.

Each package must be pinned, have a wheel for the oldest macOS that is supported and a licence
that the notices accept, and bring no library with the name of one of llama.cpp's.
"""

import re
import sys
from importlib.metadata import distributions
from pathlib import Path

from bundling import environment, llama, notices
from bundling.workspace import BUILD, CONSTRAINTS, ROOT, BuildError, emptied, pinned, run, say

_OF_LLAMA = re.compile(r"lib(llama|ggml[\w-]*)\.dylib")


def fetch(folder: Path) -> Path:
    """Install what the bundle needs beside llama.cpp, as an Apple silicon Mac would choose it."""
    listed, site = folder / "requirements.txt", folder / "site"
    mac = {"MACOSX_DEPLOYMENT_TARGET": llama.MACOS_FLOOR}
    options = ["--quiet", "--python-platform=aarch64-apple-darwin", "--python-version=3.11"]
    # atomicwrites is pure Python, and has no wheel for any system.
    options += ["--only-binary=:all:", "--no-binary=atomicwrites", f"--no-binary={llama.BINDING}"]
    wanted = (ROOT / "pyproject.toml", "--extra", environment.EXTRA, "-c", CONSTRAINTS)
    without = f"--no-emit-package={llama.BINDING}"
    run("uv", "pip", "compile", *options, *wanted, without, "-o", listed, env=mac)
    run("uv", "pip", "install", *options, "--no-deps", "--target", site, "-r", listed, env=mac)
    return site


def check(site: Path) -> int:
    """Raise `BuildError` for the first fault, or return the number of packages."""
    packages = list(distributions(path=[str(site)]))
    for package in packages:
        pinned(package.name)
    notices.render([notices.part_of(package) for package in packages])
    # whisper.cpp's wheel has such names at its top too, but nothing links to those.
    if twins := [it for it in site.glob("*/**/*.dylib") if _OF_LLAMA.fullmatch(it.name)]:
        raise BuildError(f"llama.cpp has a library of the same name as {twins[0]}.")
    return len(packages)


if __name__ == "__main__":
    try:
        say(f"{check(fetch(emptied(BUILD / 'macos-wheels')))} packages suit the macOS bundle")
    except BuildError as error:
        sys.exit(f"check_macos: {error}")
