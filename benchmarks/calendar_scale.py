"""Import time, agenda time and memory for a large calendar, and for one a tenth of its size.

Run it with `python -m benchmarks.calendar_scale [--keep FOLDER]`; `window` can reuse what is kept.
Each size runs in a process of its own. Times are CPU time, so other programs disturb them little.
The exit status is 1 if a target is missed.
"""

import argparse
import gc
import json
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from deskhand_tools.calendar import reminders
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.recurrence import plan, rule
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.clock import Clock
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.features import FEATURES
from deskhand_tools.storage.database import Database
from deskhand_tools.transfer.importing import import_files

SIZES = (5_000, 50_000)
NOW = datetime(2026, 10, 19, 9, tzinfo=ZoneInfo("Europe/Berlin"))
CLOCK = Clock(NOW, ZoneInfo("Europe/Berlin"))
ZONES = ("Europe/Berlin", "America/New_York", "Asia/Tokyo")
SUBJECTS = ("Review", "Planning", "Lunch", "Interview", "Workshop", "Call", "Training", "Visit")
RULES = (
    "FREQ=DAILY",
    "FREQ=WEEKLY",
    "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
    "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH",
    "FREQ=MONTHLY;BYDAY=-1FR",
    "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1",
    "FREQ=YEARLY",
)
ALARM = "BEGIN:VALARM\nACTION:DISPLAY\nDESCRIPTION:Reminder\nTRIGGER:-PT10M\nEND:VALARM\n"


def events(size: int) -> Iterator[str]:
    """Ten years of events. One in a hundred is an endless series that began in the past."""
    chance = random.Random(1)
    for number in range(size):
        endless = number % 100 == 0
        day = chance.randrange(-8 * 365, 0 if endless else 2 * 365)
        start = NOW + timedelta(days=day, minutes=15 * chance.randrange(40))
        zone = chance.choice(ZONES)
        yield (
            f"BEGIN:VEVENT\nUID:{number}@example.org\nDTSTAMP:20260101T000000Z\n"
            f"SUMMARY:{chance.choice(SUBJECTS)} {number}\nLOCATION:Room {number % 40}\n"
            f"DESCRIPTION:{'Points to go through together. ' * 4}\n"
            f"ATTENDEE;CN=Guest {number % 300}:mailto:guest{number % 300}@example.org\n"
            f"DTSTART;TZID={zone}:{start:%Y%m%dT%H%M%S}\n"
            f"DTEND;TZID={zone}:{start + timedelta(hours=1):%Y%m%dT%H%M%S}\n"
            + (f"RRULE:{chance.choice(RULES)}\n" if endless else "")
            + (ALARM if number % 3 == 0 else "")
            + "END:VEVENT\n"
        )


def milliseconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return 1000 * (time.process_time() - began)


def database_name(size: int) -> str:
    return f"events-{size}.db"


def build(size: int, folder: Path) -> float:
    """Import the events into a new database in the folder, and give the milliseconds taken."""
    path = folder / "large.ics"
    with path.open("w", newline="\r\n") as file:
        file.writelines(("BEGIN:VCALENDAR\nVERSION:2.0\n", *events(size), "END:VCALENDAR\n"))
    with closing(Database(folder / database_name(size))) as database:
        toolbox = Toolbox(Workspace(database, FEATURES, CLOCK))
        return milliseconds(lambda: import_files(toolbox, [path], Origin("command line")))


def measure(size: int, folder: Path) -> dict[str, float]:
    importing = build(size, folder)
    with closing(Database(folder / database_name(size))) as database:
        figures = queries(Workspace(database, FEATURES, CLOCK))
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    return {"import, s": importing / 1000, **figures, "peak memory, MB": peak}


def queries(workspace: Workspace) -> dict[str, float]:
    def week(offset: int) -> int:
        plan.load.cache_clear()
        rule.parse.cache_clear()
        start = NOW + timedelta(weeks=offset)
        with workspace.reading() as ctx:
            return len(agenda.between(ctx, start, start + timedelta(weeks=1)))

    def poll() -> None:
        with workspace.reading() as ctx:
            reminders.ringing_between(ctx, NOW, NOW + timedelta(minutes=1))

    def search(function: Callable[[Context, str], object], words: str) -> float:
        plan.load.cache_clear()
        with workspace.reading() as ctx:
            return milliseconds(lambda: function(ctx, words))

    # As the app does once it has started. Or else one query in a dozen pays for a collection
    # that walks every object of the libraries.
    gc.collect()
    gc.freeze()
    occurrences = week(0)
    weeks = [milliseconds(partial(week, offset)) for offset in range(-400, 600, 25)]
    return {
        "week, median ms": statistics.median(weeks),
        "week, slowest ms": max(weeks),
        "occurrences this week": occurrences,
        "reminder poll, ms": statistics.median(milliseconds(poll) for _ in range(5)),
        "search, absent word, ms": search(agenda.search, "dentist"),
        "search, common word, ms": search(agenda.search, "workshop"),
        "is a word there, ms": max(search(agenda.mentions, w) for w in ("workshop", "dentist")),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--keep", type=Path, help="a folder to leave the databases in")
    parser.add_argument("--events", type=int, help="measure this size alone, and print JSON")
    options = parser.parse_args()
    if options.events:
        with tempfile.TemporaryDirectory() as folder:
            print(json.dumps(measure(options.events, Path(folder))))
            if options.keep:
                options.keep.mkdir(parents=True, exist_ok=True)
                shutil.copy(Path(folder, database_name(options.events)), options.keep)
        return 0
    command = [sys.executable, __file__, *sys.argv[1:], "--events"]
    small, large = (json.loads(subprocess.check_output([*command, str(size)])) for size in SIZES)
    print(f"{'events':24}{SIZES[0]:>10,}{SIZES[1]:>10,}{'ratio':>8}")
    for name in small:
        print(f"{name:24}{small[name]:10.1f}{large[name]:10.1f}{large[name] / small[name]:8.1f}")
    growing = ("import, s", "week, median ms", "peak memory, MB")
    linear = all(large[name] < 12 * small[name] for name in growing)
    return int(not (linear and large["import, s"] < 60 and large["week, slowest ms"] < 50))


if __name__ == "__main__":
    sys.exit(main())
