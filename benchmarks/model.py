"""What a model costs a process: its first token from a cold start, its memory, and its sleep.

Run it with `python -m benchmarks.model MODEL [start] [memory] [idle]`, on an otherwise idle
machine. `idle` needs Linux with Xvfb and openbox. The exit status is 1 if a target is missed.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

STARTS, REQUESTS, TURNS = 5, 200, 20
START_SECONDS, PEAK_MB, DRIFT_MB, IDLE_MB, IDLE_PERCENT = 3, 1400, 20, 250, 1
FIRST_TOKEN = """
import os, sys
from deskhand.cli import main
from deskhand_models.local.sampling import Sampler
Sampler.accept = lambda *_: os._exit(0)
sys.exit(main.run(["ask", "set a timer for ten minutes"]) or 1)
"""


def report(name: str, value: float, unit: str, target: float) -> bool:
    verdict = "ok" if value <= target else f"over {target}"
    print(f"{name:<56}{value:>8.2f} {unit:<3} {verdict}", flush=True)
    return value <= target


def start(model: str, folder: Path) -> bool:
    """`deskhand ask`, ended at its first token. An untimed run fills the caches."""
    environment = os.environ | {
        "DESKHAND_HOME": str(folder / "start"),
        "DESKHAND_MODEL": model,
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
    }
    times = []
    for _ in range(1 + STARTS):
        started = time.perf_counter()
        command = [sys.executable, "-c", FIRST_TOKEN]
        subprocess.run(command, env=environment, check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return report("new process to first token", statistics.median(times[1:]), "s", START_SECONDS)


def memory(model: str, folder: Path) -> bool:
    """Conversations of `TURNS` requests, read ahead between turns as in the window."""
    import psutil

    from deskhand.agent.conversation import Conversation
    from deskhand.agent.prefill import read_ahead
    from deskhand.evaluation.speed.player import Player
    from deskhand.evaluation.speed.transcripts import EARLIER
    from deskhand.paths import Paths

    sizes = []
    with closing(Player(Paths.from_environment(), model, gpu=False)) as player:
        for _ in range(REQUESTS // TURNS):
            conversation = Conversation()
            with player.toolbox() as toolbox:
                for turn in islice(cycle(EARLIER), TURNS):
                    player.turn(toolbox, conversation, turn)
                    read_ahead(toolbox, player.models, conversation, "", threading.Event())
            sizes.append(psutil.Process().memory_info().rss / 1e6)
    print("MB after each conversation:", *map(round, sizes))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    fits = report(f"peak over {REQUESTS} requests", peak, "MB", PEAK_MB)
    return (
        report("growth after the first conversation", sizes[-1] - sizes[0], "MB", DRIFT_MB) & fits
    )


def idle(model: str, folder: Path) -> bool:
    """The real window, from a loaded model to an unloaded one and back."""
    from benchmarks import window
    from deskhand.paths import Paths

    paths = Paths(folder / "idle", Paths.from_environment().cache)
    window.prepare(paths, folder, 500, model)
    with window.desktop(folder, paths, folder, model) as environment:
        figures = window.probe(environment, "idle")
    targets = {"MB loaded": PEAK_MB, "MB unloaded": IDLE_MB, "% of a core unloaded": IDLE_PERCENT}
    targets["s from the quick box to a ready model"] = START_SECONDS
    met = [report(f"window, {name}", figures[name][0], "", it) for name, it in targets.items()]
    return all(met)


def main() -> int:
    parts = {"start": start, "idle": idle, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", help="a catalog name or a GGUF file")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        met = [parts[name](options.model, Path(folder)) for name in options.parts or parts]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
