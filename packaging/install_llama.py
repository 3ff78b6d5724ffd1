"""Installs llama-cpp-python into the running environment for `./run`, and shows the progress.

It uses the standard library alone, since nothing else is installed yet.
"""

import os
import re
import subprocess
import sys
from collections import deque
from pathlib import Path

_HERE = Path(__file__).resolve().parent
_LINES_KEPT = 40
# Ninja counts steps, as in "[12/80] ...". Make gives "[ 15%] ...".
_PROGRESS = re.compile(r"\s*\[(?:(\d+)/(\d+)|\s*(\d+)%)\]")


def percent_done(line: str) -> int | None:
    """How far the compile is by this line of its output, if the line says."""
    if not (match := _PROGRESS.match(line)):
        return None
    step, steps, percent = match.groups()
    return int(percent) if percent else 100 * int(step) // int(steps)


def build_environment() -> dict[str, str]:
    """The variables that trim the build. The user's `CMAKE_ARGS`, as for a GPU, still apply."""
    trimmed = (_HERE / "llama-only.cmake").as_posix()
    return os.environ | {
        "SKBUILD_CMAKE_DEFINE": f"LLAVA_BUILD=OFF;CMAKE_PROJECT_llama.cpp_INCLUDE={trimmed}",
        "CMAKE_BUILD_PARALLEL_LEVEL": os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL")
        or str(os.cpu_count() or 1),
    }


def main() -> int:
    command = [sys.executable, "-m", "pip", "install", "--verbose", "--no-deps"]
    command += ["--disable-pip-version-check", "-c", "constraints.txt", "llama-cpp-python"]
    step, end = (1, "\r") if sys.stderr.isatty() else (10, "\n")
    recent: deque[str] = deque(maxlen=_LINES_KEPT)
    shown = -step
    with subprocess.Popen(
        command,
        cwd=_HERE,
        env=build_environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as pip:
        for line in pip.stdout or ():
            recent.append(line)
            if (percent := percent_done(line)) is not None and percent // step > shown // step:
                shown = percent
                last = "\n" if percent == 100 else end
                print(f"run: Compiling llama.cpp: {percent}%", end=last, file=sys.stderr)
    if pip.returncode:
        print("\n", *recent, sep="", file=sys.stderr)
    return pip.returncode


if __name__ == "__main__":
    sys.exit(main())
