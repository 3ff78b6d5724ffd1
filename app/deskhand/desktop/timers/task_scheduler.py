"""A task in Windows' Task Scheduler, which needs no administrator and no password."""

import os
import subprocess
from contextlib import suppress
from datetime import UTC
from html import escape
from pathlib import Path

import platformdirs
import psutil

from deskhand.desktop.timers.scheduler import (
    DESCRIPTION,
    Job,
    Scheduler,
    SchedulerError,
    Waking,
    run,
    write,
)

# The second time has no zone, so it follows the user to another, as most alarms do.
# By default a task does not start on battery, and passes a low priority on to what it starts.
TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>{description}</Description></RegistrationInfo>
  <Triggers>
    <TimeTrigger><StartBoundary>{utc:%Y-%m-%dT%H:%M:%S}Z</StartBoundary></TimeTrigger>
    <TimeTrigger><StartBoundary>{local:%Y-%m-%dT%H:%M:%S}</StartBoundary></TimeTrigger>
    <RegistrationTrigger/>
    <LogonTrigger><UserId>{user}</UserId></LogonTrigger>
    <SessionStateChangeTrigger>
      <UserId>{user}</UserId>
      <StateChange>SessionUnlock</StateChange>
    </SessionStateChangeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author">
      <UserId>{user}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>Parallel</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <AllowHardTerminate>false</AllowHardTerminate>
    <StartWhenAvailable>true</StartWhenAvailable>
    <WakeToRun>true</WakeToRun>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>4</Priority>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>"{program}"</Command><Arguments>{arguments}</Arguments></Exec>
  </Actions>
</Task>
"""


class TaskScheduler(Scheduler):
    """The files are copies, which tell this user's tasks from those of the computer's others."""

    suffix = ".xml"

    def __init__(self) -> None:
        self.folder = platformdirs.user_data_path("deskhand", False) / "timers"
        self._program = str(Path(os.environ.get("SYSTEMROOT", ""), "System32", "schtasks.exe"))

    def check(self) -> Waking:
        return Waking.IF_ALLOWED

    def set(self, job: Job) -> Waking:
        write(self.file(job.name), task(job, psutil.Process().username()))
        run(self._program, "/Create", "/TN", job.name, "/XML", str(self.file(job.name)), "/F")
        return Waking.IF_ALLOWED

    def remove(self, name: str) -> None:
        with suppress(SchedulerError):  # The user may have deleted it.
            run(self._program, "/Delete", "/TN", name, "/F")
        self.file(name).unlink(missing_ok=True)


def task(job: Job, user: str) -> bytes:
    return TASK.format(
        description=DESCRIPTION,
        utc=job.start.astimezone(UTC),
        local=job.start,
        user=escape(user),
        program=escape(job.command[0]),
        arguments=escape(subprocess.list2cmdline(job.command[1:])),
    ).encode("utf-16")
