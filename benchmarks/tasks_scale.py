"""How long the Tasks page takes to open, and to tick off a task, with 100 tasks and with 10,000.

Run it with `python -m benchmarks.tasks_scale`. It works the real window, off screen, until the
rows are painted. Times are CPU time of all threads, so other programs disturb them little.
The exit status is 1 if the larger size is noticeably slower.
"""

import os
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from benchmarks.calendar_scale import CLOCK, NOW
from deskhand.bootstrap import Services
from deskhand.paths import Paths
from deskhand.ui.kit import theme
from deskhand.ui.shell import ORIGIN, Shell
from deskhand.ui.tasks.page import TasksPage
from deskhand.ui.tasks.views import Smart
from deskhand.ui.window.main_window import USUAL_SIZE
from deskhand_tools.transfer.importing import import_files

SIZES = (100, 10_000)
ROUNDS = 15
LISTS = ("Inbox", "Work", "Home", "Shopping", "Reading")
VERBS = ("Call", "Pay", "Book", "Send", "Fix", "Order", "Review", "Renew")
ALARM = "BEGIN:VALARM\nACTION:DISPLAY\nTRIGGER;RELATED=END:-PT1H\nEND:VALARM\n"
ONE_FRAME_MS = 16


def calendar(name: str, numbers: range) -> str:
    """Open tasks, most of them due within two months of today, so that every view is full."""
    chance, todos = random.Random(name), []
    for number in numbers:
        due = NOW + timedelta(days=chance.randrange(-60, 60))
        when = (f"DUE;VALUE=DATE:{due:%Y%m%d}\n", f"DUE:{due:%Y%m%d}T150000Z\n{ALARM}")
        lines = f"UID:{number}\nSUMMARY:{chance.choice(VERBS)} item {number}\n"
        todos.append(f"BEGIN:VTODO\n{lines}{chance.choice((*when * 4, ''))}END:VTODO\n")
    return f"BEGIN:VCALENDAR\nX-WR-CALNAME:{name}\n{''.join(todos)}END:VCALENDAR\n"


class Desk:
    """A data folder with so many tasks, and the times measured in it."""

    def __init__(self, folder: Path, size: int) -> None:
        folder.mkdir()
        for place, name in enumerate(LISTS):
            (folder / f"{name}.ics").write_text(calendar(name, range(place, size, len(LISTS))))
        self.services = Services(Paths(folder / "home", folder / "cache"), CLOCK)
        import_files(self.services.toolbox, sorted(folder.glob("*.ics")), ORIGIN)
        self.shell = Shell(self.services)
        self.times: dict[str, list[float]] = defaultdict(list)

    def play(self) -> None:
        self._time("Open the page", self._open)
        for view in (Smart.UPCOMING, Smart.ALL):
            self._time(f"Show {view.value}", partial(self.page.show_view, view))
        task = next(line.task for line in self.page.tasks.lines if line.task)
        self._time("Tick off a task", partial(self.page.tasks.toggled.emit, task))
        assert all(line.task != task for line in self.page.tasks.lines)
        self._time("Undo that", self.shell.undo)
        self.page.hide()
        self.page.deleteLater()

    def _open(self) -> None:
        self.page = TasksPage(self.shell)
        self.page.resize(USUAL_SIZE)
        self.page.show()

    def _time(self, name: str, action: Callable[[], object]) -> None:
        start = time.process_time()
        action()
        while not self.shell.jobs.is_idle():
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        self.page.repaint()
        self.times[name].append(1000 * (time.process_time() - start))


def main() -> int:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    app = QApplication([])
    theme.apply("light")
    with tempfile.TemporaryDirectory() as scratch:
        desks = [Desk(Path(scratch, str(size)), size) for size in SIZES]
        for desk in desks * ROUNDS:  # In turn, so that a busy spell slows both.
            desk.play()
        for desk in desks:
            desk.shell.close()
            desk.services.close()
    app.quit()
    print(f"{'Median ms':<20}" + "".join(f"{size:>10,}" for size in SIZES))
    gaps = []
    for name in desks[0].times:
        few, many = (statistics.median(desk.times[name]) for desk in desks)
        print(f"{name:<20}{few:>10.1f}{many:>10.1f}")
        gaps.append(many - few)
    return int(max(gaps) > ONE_FRAME_MS)


if __name__ == "__main__":
    sys.exit(main())
