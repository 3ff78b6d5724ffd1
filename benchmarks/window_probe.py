"""Runs the app as `deskhand` does, works it, and prints one line of figures for `window`."""

import json
import pkgutil
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from importlib import import_module

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

import deskhand.cli.main  # noqa: F401  # Its imports are part of a launch.
from deskhand.cli.window import start_app

BEAT_MS = 2
IDLE_MS = 20_000
PRESSES = 10
REQUESTS = ("What is on tomorrow?", "Start a timer for 25 minutes")


def clocks():
    """The wall clock, and the UI thread's CPU time."""
    return time.monotonic(), time.thread_time()


class Probe(QObject):
    """A plan is a generator that yields conditions. It goes on once each holds, so that all the
    waiting is done by the app's own event loop."""

    def __init__(self, app, plan, spawned):
        super().__init__(app)
        self.app, self.spawned = app, spawned
        self.figures, self.painted, self.phase = {}, {}, ""
        self.steps, self.condition = plan(self), lambda: True
        self.beaten = clocks()
        self.timer = QTimer(self, interval=BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.beat)
        self.timer.start()

    def beat(self):
        before, self.beaten = self.beaten, clocks()
        if self.phase:
            self.note(f"longest stall: {self.phase}", before)
        try:
            if self.condition():
                self.condition = next(self.steps)
        except StopIteration:
            self.finish(json.dumps(self.figures), sys.stdout)
        except Exception as error:
            self.finish(repr(error), sys.stderr)

    def finish(self, line, stream):
        print(line, file=stream, flush=True)
        self.condition = lambda: False
        self.app.finished.emit()

    def note(self, name, since):
        taken = (1000 * (now - then) for now, then in zip(clocks(), since, strict=True))
        self.figures[name] = list(map(max, self.figures.get(name, (0, 0)), taken))

    def painting(self, widget):
        self.painted.pop(widget, None)
        widget.installEventFilter(self)
        return lambda: widget in self.painted

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.painted[watched] = True
            watched.removeEventFilter(self)
        return False

    def rest(self, seconds=0.3):
        end = time.monotonic() + seconds
        return lambda: time.monotonic() > end and self.app.shell.jobs.is_idle()


def launching(probe):
    """Usable: painted, with the focus in the request field, and taking events."""
    window = probe.app.window
    edit = window.page("assistant").composer.edit
    edit.viewport().update()
    yield probe.painting(edit.viewport())
    yield edit.hasFocus
    probe.note("launch", (probe.spawned, 0))


def compiling(probe):
    """Imports all of the app, so that no timed run has to compile any of it."""
    for package in map(import_module, ("deskhand", "deskhand_tools", "deskhand_models")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith(("__main__", ".env")):
                with suppress(ImportError):  # Another platform's.
                    import_module(module.name)
    yield lambda: True


def by_hand(probe):
    started = []
    probe.app.started.connect(lambda: started.append(True))
    yield from launching(probe)
    probe.figures.clear()
    probe.phase = "starting, and loading any model"
    yield lambda: started
    yield probe.rest()
    yield from quick_box(probe)
    yield from pages(probe)


def everything(probe):
    yield from by_hand(probe)
    yield from generating(probe)


def quick_box(probe):
    """From the key's arrival in the app until the box has been drawn."""
    box, probe.phase = probe.app.quick, ""
    toggle, pressed = box.toggle, []
    box.toggle = lambda: (pressed.append(clocks()), toggle())
    for _ in range(PRESSES):
        drawn = probe.painting(box.edit.viewport())
        keys = subprocess.Popen(["xdotool", "key", "ctrl+alt+space"])
        yield drawn
        probe.note(f"quick box, slowest of {PRESSES}", pressed[-1])
        keys.wait()
        box.hide()
        yield probe.rest()


def pages(probe):
    window = probe.app.window
    for key in ("mail", "alarms", "contacts", "activity", "settings", "calendar"):
        probe.phase = f"opening {key}"
        window.go(key)
        yield probe.rest()
    buttons = {one.accessibleName(): one for one in window.current().findChildren(QPushButton)}
    for view in ("Month", "Agenda", "Week"):
        probe.phase = f"the calendar's {view.lower()} view"
        buttons[view].click()
        yield probe.rest()
    probe.phase = "searching the calendar"
    search = window.current().findChild(QLineEdit)
    for words in ("workshop", ""):
        search.setText(words)
        yield probe.rest()
    probe.phase = "opening the event editor"
    window.current().create_new()
    yield QApplication.activeModalWidget
    yield probe.rest()
    QApplication.activeModalWidget().reject()


def generating(probe):
    from deskhand.agent.events import Failed  # Late, so that the app does its own importing.

    probe.phase = "while the model generates"
    probe.app.window.go("assistant")
    chat = probe.app.window.page("assistant").chat
    for request in REQUESTS:
        chat.ask(request)
        yield lambda: not chat.busy
        yield probe.rest()
    if failures := [entry for entry in chat.conversation.entries if isinstance(entry, Failed)]:
        raise RuntimeError(failures[0].message)


def idling(probe):
    """The idle time is cut short, and the probe keeps still while the CPU is watched."""
    import psutil

    shell, process, started = probe.app.shell, psutil.Process(), []
    probe.app.started.connect(lambda: started.append(True))
    yield lambda: started
    yield probe.rest()
    probe.app.quick.present()
    probe.app.quick.chat.ask(REQUESTS[0])
    enough = time.monotonic() + 5  # Random weights would reason for minutes.
    yield lambda: time.monotonic() > enough
    probe.app.quick.chat.stop()
    yield probe.rest()
    probe.figures["MB loaded"] = [process.memory_info().rss / 1e6]
    probe.app.quick.hide()
    probe.app.window.hide()
    shell.readiness.idle.start(0)
    yield probe.rest(2)
    probe.timer.setInterval(IDLE_MS)
    used = time.process_time()
    yield lambda: True
    probe.figures["% of a core unloaded"] = [1e5 * (time.process_time() - used) / IDLE_MS]
    probe.figures["MB unloaded"] = [process.memory_info().rss / 1e6]
    probe.timer.setInterval(20)
    opened = time.monotonic()
    probe.app.quick.present()
    yield lambda: shell.services.models.loaded() and not shell.worker.is_busy()
    probe.figures["s from the quick box to a ready model"] = [time.monotonic() - opened]


if __name__ == "__main__":
    plans = {"compile": compiling, "launch": launching, "by hand": by_hand, "all": everything}
    plan = (plans | {"idle": idling})[sys.argv[1]]
    start_app("", "open", partial(Probe, plan=plan, spawned=float(sys.argv[2])))
