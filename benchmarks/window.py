"""How soon the window is usable, how soon the quick box appears, and how long the UI thread stalls.

Run it with `python -m benchmarks.window [--model NAME_OR_PATH]`, on Linux with Xvfb, openbox and
xdotool. The model must be in DESKHAND_CACHE already. The real app runs in a process of its own,
with `window_probe` inside it. The targets are for wall-clock time, so the machine should be
otherwise idle; the UI thread's CPU time stands beside it. The exit status is 1 if one is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.calendar_scale import NOW, events
from deskhand.bootstrap import Services
from deskhand.paths import Paths
from deskhand_tools.activity import Origin
from deskhand_tools.clock import Clock
from deskhand_tools.files.importing import import_files
from tests.support.xserver import on_display, running, window_manager, x_server

LAUNCHES = 5
LAUNCH_MS, OTHER_MS = 1500, 100
Figures = dict[str, list[float]]


def prepare(home: Path, size: int, model: str) -> str:
    """Fills the calendar, and gives the model's title."""
    services = Services(Paths(home, Paths.from_environment().cache), Clock(NOW), model)
    if not services.models.is_installed():
        sys.exit(f"{services.models.current().title} is not here. Fetch it, or pass --model.")
    services.settings.update(alarm_sound="none")
    path = home / "large.ics"
    path.write_text("".join(("BEGIN:VCALENDAR\nVERSION:2.0\n", *events(size), "END:VCALENDAR\n")))
    import_files(services.toolbox, [path], Origin("command line"))
    services.close()
    return services.models.current().title


def probe(environment: dict[str, str], plan: str) -> Figures:
    command = [sys.executable, "-m", "benchmarks.window_probe", plan, str(time.monotonic())]
    with running(command, env=environment, stdout=subprocess.PIPE, text=True) as app:
        return json.loads(app.stdout.readline() or sys.exit("The app ended early."))


def measure(folder: Path, model: str) -> Figures:
    with x_server() as display:
        environment = on_display(dict(os.environ), display, folder) | {
            "DESKHAND_HOME": str(folder / "home"),
            "DESKHAND_CACHE": str(Paths.from_environment().cache),
            "DESKHAND_MODEL": model,
            "DESKHAND_NOW": f"{NOW:%Y-%m-%dT%H:%M}",
            "TZ": str(NOW.tzinfo),
            # As in an installed app, Python's bytecode is cached: by a first, untimed launch.
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
        }
        with window_manager(environment):
            probe(environment, "launch")
            launches = [probe(environment, "launch")["launch"] for _ in range(LAUNCHES)]
            return {"launch to usable, median": statistics.median_low(launches)} | probe(
                environment, "all"
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default=os.environ.get("DESKHAND_MODEL", ""))
    parser.add_argument("--events", type=int, default=50_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        title = prepare(Path(folder, "home"), options.events, options.model)
        figures = measure(Path(folder), options.model)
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
