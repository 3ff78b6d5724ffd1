"""How soon the window is usable, how soon the quick box appears, and how long the UI thread stalls.

Run it with `python -m benchmarks.window [--model NAME_OR_PATH | --no-model] [--keep FOLDER]`, on
Linux with Xvfb, openbox and xdotool. The model must be in DESKHAND_CACHE already. With `--keep`,
later runs reuse the database and the bytecode. The real app runs in a process of its own,
with `window_probe` inside it. The targets are for wall-clock time, so the machine should be
otherwise idle; the UI thread's CPU time stands beside it. The exit status is 1 if one is missed.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.calendar_scale import NOW, build, database_name
from deskhand.bootstrap import Services
from deskhand.paths import Paths
from deskhand_tools.core.clock import Clock
from tests.support.xserver import on_display, running, window_manager, x_server

LAUNCHES = 5
LAUNCH_MS, OTHER_MS = 1500, 100
Figures = dict[str, list[float]]


def prepare(paths: Paths, kept: Path, size: int, model: str | None) -> str:
    """Fills the calendar, and gives the model's title."""
    if not (kept / database_name(size)).exists():
        kept.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            build(size, Path(folder))
            shutil.copy(Path(folder, database_name(size)), kept)
    paths.home.mkdir()
    shutil.copy(kept / database_name(size), paths.database)
    with closing(Services(paths, Clock(NOW), model or "")) as services:
        services.settings.update(alarm_sound="none", welcomed=True)
        if model is None:
            return "No model"
        if not services.models.is_installed():
            sys.exit(f"{services.models.current().title} is not here. Fetch it, or pass --model.")
        return services.models.current().title


def probe(environment: dict[str, str], plan: str) -> Figures:
    command = [sys.executable, "-m", "benchmarks.window_probe", plan, str(time.monotonic())]
    with running(command, env=environment, stdout=subprocess.PIPE, text=True) as app:
        return json.loads(app.stdout.readline() or sys.exit("The app ended early."))


@contextmanager
def desktop(folder: Path, paths: Paths, kept: Path, model: str | None) -> Iterator[dict[str, str]]:
    """A virtual screen, and the environment that runs the app on it."""
    with x_server() as display:
        environment = on_display(dict(os.environ), display, folder) | {
            "DESKHAND_HOME": str(paths.home),
            "DESKHAND_CACHE": str(paths.cache),
            "DESKHAND_MODEL": model or "",
            "DESKHAND_NOW": f"{NOW:%Y-%m-%dT%H:%M}",
            "TZ": str(NOW.tzinfo),
            # As in an installed app, Python's bytecode is cached: by a first, untimed run.
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(kept / "bytecode"),
        }
        with window_manager(environment):
            probe(environment, "compile")
            yield environment


def measure(folder: Path, paths: Paths, kept: Path, model: str | None) -> Figures:
    with desktop(folder, paths, kept, model) as environment:
        launches = [probe(environment, "launch")["launch"] for _ in range(LAUNCHES)]
        figures = probe(environment, "by hand" if model is None else "all")
    return {"launch to usable, median": statistics.median_low(launches)} | figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default=os.environ.get("DESKHAND_MODEL", ""))
    parser.add_argument("--events", type=int, default=50_000)
    parser.add_argument("--no-model", action="store_true", help="leave out the model's phases")
    parser.add_argument("--keep", type=Path, help="a folder for the database and the bytecode")
    options = parser.parse_args()
    model = None if options.no_model else options.model
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        kept = (options.keep or folder).resolve()
        cache = folder / "cache" if model is None else Paths.from_environment().cache
        paths = Paths(folder / "home", cache)
        title = prepare(paths, kept, options.events, model)
        figures = measure(folder, paths, kept, model)
    print(f"{title}, {options.events:,} events")
    missed = False
    for name, (wall, cpu) in figures.items():
        target = LAUNCH_MS if name.startswith("launch") else OTHER_MS
        missed |= wall > target
        verdict = "ok" if wall <= target else f"over {target} ms"
        print(f"{name:<48}{wall:>6.0f} ms  (CPU {cpu:>4.0f} ms)  {verdict}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
