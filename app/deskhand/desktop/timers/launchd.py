"""A launch agent on macOS. Only an administrator can have a Mac wake at a set time."""

import os
import plistlib
import sys
import time
from contextlib import suppress
from pathlib import Path

from deskhand.desktop.timers.scheduler import Job, Scheduler, SchedulerError, Waking, run, write

TRIES, PAUSE_SECONDS = 10, 0.3
NOT_INSTALLED = "Drag Deskhand to Applications, and start it from there."


class Launchd(Scheduler):
    suffix = ".plist"

    def __init__(self) -> None:
        self.folder = Path.home() / "Library/LaunchAgents"
        self._domain = f"gui/{os.getuid()}"

    def check(self) -> Waking:
        # Until a downloaded app is moved, macOS runs it from a random path that does not last.
        if "/AppTranslocation/" in sys.executable:
            raise SchedulerError(NOT_INSTALLED)
        return Waking.NO

    def set(self, job: Job) -> Waking:
        self.check()
        write(self.file(job.name), agent(job))
        self._unload(job.name)
        load = "launchctl", "bootstrap", self._domain, str(self.file(job.name))
        for _ in range(TRIES - 1):  # Unloading returns before the old job has quite gone.
            with suppress(SchedulerError):
                run(*load)
                return Waking.NO
            time.sleep(PAUSE_SECONDS)
        run(*load)
        return Waking.NO

    def remove(self, name: str) -> None:
        self.file(name).unlink(missing_ok=True)
        self._unload(name)

    def _unload(self, name: str) -> None:
        with suppress(SchedulerError):  # It may not be loaded.
            run("launchctl", "bootout", f"{self._domain}/{name}")


def agent(job: Job) -> bytes:
    start = job.start
    at = {"Month": start.month, "Day": start.day, "Hour": start.hour, "Minute": start.minute}
    return plistlib.dumps(
        {
            "Label": job.name,
            "ProgramArguments": job.command,
            # launchd knows only local time, so the job looks each hour for a change of zone.
            # At the same minute, that also serves the second pass of a doubled hour.
            "StartCalendarInterval": [at, {"Minute": start.minute}],
            "RunAtLoad": True,
            "AbandonProcessGroup": True,
            "LimitLoadToSessionType": "Aqua",
            "ProcessType": "Interactive",  # The app would inherit a background job's limits.
        }
    )
