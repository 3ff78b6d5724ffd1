"""How long each command that needs no model takes, from launch to exit.

Run it with `python -m benchmarks.startup [--events N] [--runs N] [--keep FOLDER]`, on Linux or
macOS. With `--keep`, later runs reuse the database and the bytecode. The target is for wall-clock
time, so the machine should be otherwise idle; CPU time stands beside it. The exit status is 1 if
it is missed.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from benchmarks.calendar_scale import NOW
from benchmarks.window import prepare
from deskhand.paths import Paths

TARGET_MS = 500
WEEK = ["--from", f"{NOW:%Y-%m-%d}", "--to", f"{NOW + timedelta(days=7):%Y-%m-%d}"]
# They run in rounds, so that each `undo` takes back the event that was just made.
COMMANDS = {
    "--version": ["--version"],
    "--help": ["--help"],
    "when": ["when", "next Friday at 3pm"],
    "tools": ["tools"],
    "pending": ["pending"],
    "call create_event": ["call", "create_event", "title=Piano lesson", "when=tomorrow 4pm"],
    "undo": ["undo"],
    "call list_events": ["call", "list_events", "when=tomorrow"],
    "activity": ["activity"],
    "export, one week": ["export", "--json", *WEEK],
    "model list": ["model", "list"],
    "account list": ["account", "list"],
}


def launch(arguments: list[str], environment: dict[str, str]) -> tuple[float, float]:
    """Wall-clock and CPU time, in milliseconds."""
    command = [sys.executable, "-m", "deskhand", *arguments]
    wall, cpu = time.perf_counter(), children_cpu()
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - wall) * 1000, (children_cpu() - cpu) * 1000


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(paths: Paths, kept: Path, runs: int) -> dict[str, list[float]]:
    environment = dict(os.environ) | {
        "DESKHAND_HOME": str(paths.home),
        "DESKHAND_CACHE": str(paths.cache),
        "DESKHAND_MODEL": "",
        "DESKHAND_NOW": f"{NOW:%Y-%m-%dT%H:%M}",
        "TZ": str(NOW.tzinfo),
        # As in an installed app, Python's bytecode is cached: by a first, untimed round.
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(kept / "bytecode"),
    }
    _, *rounds = (
        {name: launch(arguments, environment) for name, arguments in COMMANDS.items()}
        for _ in range(1 + runs)
    )
    return {
        name: [statistics.median(times[name][kind] for times in rounds) for kind in (0, 1)]
        for name in COMMANDS
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--events", type=int, default=5_000)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--keep", type=Path, help="a folder for the database and the bytecode")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        kept = (options.keep or folder).resolve()
        paths = Paths(folder / "home", folder / "cache")
        prepare(paths, kept, options.events, model=None)
        figures = measure(paths, kept, options.runs)
    print(f"{options.events:,} events, medians of {options.runs}")
    for name, (wall, cpu) in figures.items():
        verdict = "ok" if wall <= TARGET_MS else f"over {TARGET_MS} ms"
        print(f"{name:<24}{wall:>6.0f} ms  (CPU {cpu:>4.0f} ms)  {verdict}")
    return int(any(wall > TARGET_MS for wall, _ in figures.values()))


if __name__ == "__main__":
    sys.exit(main())
