"""Keeping one system timer set for the next ring of a data folder."""

from __future__ import annotations

import hashlib
import logging
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from deskhand.desktop import launcher
from deskhand.desktop.timers import firing
from deskhand.desktop.timers.scheduler import PREFIX, Job, Scheduler, SchedulerError
from deskhand.desktop.timers.state import FILE, State, load, save
from deskhand.paths import Paths
from deskhand.settings import Settings, SettingsFile
from deskhand_tools.core.clock import Clock
from deskhand_tools.errors import ExpectedError

if TYPE_CHECKING:
    from deskhand_tools.core.workspace import Workspace

LOCK_WAIT_SECONDS = 30

log = logging.getLogger(__name__)


def system_scheduler(platform: str = sys.platform) -> Scheduler:
    if platform == "win32":
        from deskhand.desktop.timers.task_scheduler import TaskScheduler

        return TaskScheduler()
    if platform == "darwin":
        from deskhand.desktop.timers.launchd import Launchd

        return Launchd()
    from deskhand.desktop.timers.systemd import Systemd

    return Systemd()


def name_of(paths: Paths) -> str:
    """The timer's name. Each data folder has its own, and so each user of a computer."""
    return PREFIX + hashlib.sha256(bytes(paths.home.resolve())).hexdigest()[:8]


def is_wanted(paths: Paths, choice: bool | None) -> bool:
    """Whether there is to be a timer. With no choice made, only the usual data folder has one."""
    return paths.is_usual if choice is None else choice


class SystemTimer:
    """Safe to use from several threads and processes.

    Attributes:
        clock: The real one, whatever DESKHAND_NOW says, since the system goes by that.
    """

    def __init__(
        self, paths: Paths, settings: SettingsFile, workspace: Callable[[], Workspace]
    ) -> None:
        self.clock = Clock()
        self._paths, self._settings, self._workspace = paths, settings, workspace

    def is_on(self, settings: Settings | None = None) -> bool:
        return is_wanted(self._paths, (settings or self._settings.load()).ring_when_closed)

    def as_setting(self, on: bool) -> bool | None:
        """None for the default, so that a backup restored elsewhere switches no timer on."""
        return None if on == self._paths.is_usual else on

    def state(self) -> State:
        return load(self._paths.home)

    def update(self, force: bool = False, in_window: bool = False) -> State:
        """Set the timer for the next ring. Unless that has changed, the system is not asked."""
        home = self._paths.home
        if not (self.is_on() or (home / FILE).exists()):
            return State()
        from filelock import FileLock

        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The data is read inside the lock, so whoever sets the timer last has seen the latest.
        with FileLock(home / "timer.lock", LOCK_WAIT_SECONDS, mode=0o600):
            if self.is_on():
                return self._follow_rings(force, in_window)
            self._remove(system_scheduler())
            (home / FILE).unlink(missing_ok=True)
            return State()

    def follow(self, changed: bool = True) -> None:
        """Update after a command, which has done its work and so must not fail for this.

        A running window sees every change and updates the timer itself.
        """
        try:
            is_saved = (self._paths.home / FILE).exists()
            if self.is_on() != is_saved or (is_saved and changed):
                from deskhand_tools.alarms.presence import is_held

                if not (is_saved and is_held(self._paths.home)):
                    self.update()
        except (ExpectedError, OSError):
            log.exception("The system timer was not updated")

    def _follow_rings(self, force: bool, in_window: bool) -> State:
        from deskhand_tools.alarms.ringing import Ringer

        home, old, scheduler = self._paths.home, self.state(), system_scheduler()
        ring = Ringer(replace(self._workspace(), clock=self.clock)).next_ring()
        new = replace(
            old,
            ring=ring.timestamp() if ring else None,
            zone=self.clock.zone().key,
            command=(*launcher.command(), "system-timer", "fire", str(home)),
        )
        is_there = scheduler.file(name_of(self._paths)).exists()
        is_current = new == old and old.settled and is_there == bool(ring)
        new = replace(new, environment=firing.to_remember(os.environ, old.environment, in_window))
        if force or not is_current:
            save(home, replace(new, settled=False))  # First, since a job runs as soon as it is set.
            save(home, new := self._set(scheduler, new))
        elif new != old:
            save(home, new)
        return new

    def _set(self, scheduler: Scheduler, state: State) -> State:
        try:
            if state.ring is None:
                self._remove(scheduler)
                waking = scheduler.check()
            else:
                start = datetime.fromtimestamp(state.ring - firing.LEAD, self.clock.zone())
                waking = scheduler.set(Job(name_of(self._paths), state.command, start))
        except SchedulerError as error:
            problem = str(error)
        except OSError as error:
            problem = f"{error.filename}: {error.strerror}."
        else:
            return replace(state, waking=waking, problem="", settled=True)
        return replace(state, waking=None, problem=problem, settled=False)

    def _remove(self, scheduler: Scheduler) -> None:
        if scheduler.file(name := name_of(self._paths)).exists():
            scheduler.remove(name)
