"""A timer and a service in the user's own systemd manager."""

import os
import re
import shutil
import socket
import struct
from contextlib import suppress
from datetime import UTC
from pathlib import Path

from deskhand.desktop.timers.scheduler import (
    DESCRIPTION,
    Job,
    Scheduler,
    SchedulerError,
    Waking,
    run,
    write,
)

CAP_WAKE_ALARM = 35
# Not every desktop has this target, and not every one has a display when the manager starts.
WANTED_BY = {".timer": "timers.target", ".service": "graphical-session.target"}

TIMER = """\
{head}
[Timer]
OnCalendar={start:%Y-%m-%d %H:%M:%S} UTC
OnActiveSec=1s
OnStartupSec=1min
OnTimezoneChange=true
AccuracySec=1s
WakeSystem={wake}
"""
# With any other KillMode, the app would end with the command that started it.
SERVICE = """\
{head}After=graphical-session.target
StartLimitIntervalSec=0

[Service]
ExecStart=:{command}
WorkingDirectory=/
KillMode=process
"""


class Systemd(Scheduler):
    suffix = ".timer"

    def __init__(self) -> None:
        config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
        self.folder = Path(config, "systemd", "user")
        # Cron does not set it.
        self._runtime = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"

    def check(self) -> Waking:
        self._systemctl("show", "--property=Version")
        return Waking.YES if self._may_wake() else Waking.NO

    def set(self, job: Job) -> Waking:
        _require_systemd()
        if self._may_wake():
            with suppress(SchedulerError):  # A container or a security policy may still refuse.
                self._start(job, wake=True)
                return Waking.YES
        self._start(job, wake=False)
        return Waking.NO

    def remove(self, name: str) -> None:
        with suppress(SchedulerError):  # With no manager running, the files are all there is.
            self._systemctl("stop", f"{name}.timer")
        for suffix, target in WANTED_BY.items():
            (self.folder / f"{target}.wants" / f"{name}{suffix}").unlink(missing_ok=True)
            (self.folder / f"{name}{suffix}").unlink(missing_ok=True)
        with suppress(SchedulerError):
            self._systemctl("daemon-reload")

    def _start(self, job: Job, wake: bool) -> None:
        for suffix, text in units(job, wake).items():
            unit = self.folder / f"{job.name}{suffix}"
            write(unit, text.encode())
            link = self.folder / f"{WANTED_BY[suffix]}.wants" / unit.name
            link.parent.mkdir(exist_ok=True)
            with suppress(FileExistsError):
                link.symlink_to(Path("..", unit.name))
        self._systemctl("daemon-reload")
        with suppress(SchedulerError):  # Or a sixth start within ten seconds would be refused.
            self._systemctl("reset-failed", f"{job.name}.timer")
        self._systemctl("restart", f"{job.name}.timer")

    def _may_wake(self) -> bool:
        """Whether the manager may set a waking timer, as it usually may from systemd 254 on."""
        try:
            with socket.socket(socket.AF_UNIX) as manager:
                manager.settimeout(1)
                manager.connect(f"{self._runtime}/systemd/private")
                peer = manager.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            status = Path(f"/proc/{struct.unpack('3i', peer)[0]}/status").read_bytes()
        except OSError:
            return False
        held = re.search(rb"^CapEff:\s*(\w+)", status, re.MULTILINE)
        return bool(held and int(held[1], 16) >> CAP_WAKE_ALARM & 1)

    def _systemctl(self, *arguments: str) -> None:
        _require_systemd()
        environment = os.environ | {"XDG_RUNTIME_DIR": self._runtime}
        run("systemctl", "--user", *arguments, environment=environment)


def units(job: Job, wake: bool) -> dict[str, str]:
    """The text of each unit, by its suffix. Both do nothing once the program is gone."""
    program, command = job.command[0], job.command
    if not program.isprintable():
        raise SchedulerError("The path of Deskhand has a character that systemd cannot hold.")
    if re.search(r"""["'\\]""", program):  # systemd refuses these in a program's path alone.
        command = ("/bin/sh", "-c", 'exec "$@"', "sh", *command)
    head = (
        f"[Unit]\nDescription={DESCRIPTION}\n"
        f"ConditionFileIsExecutable={program.replace('%', '%%')}\n"
    )
    # In UTC, since a local time that a clock change skips would never come.
    start = job.start.astimezone(UTC)
    texts = {
        ".service": SERVICE.format(head=head, command=" ".join(map(_quote, command))),
        ".timer": TIMER.format(head=head, start=start, wake=str(wake).lower()),
    }
    return {
        suffix: f"{text}\n[Install]\nWantedBy={WANTED_BY[suffix]}\n"
        for suffix, text in texts.items()
    }


def _quote(argument: str) -> str:
    if re.fullmatch(r"[\w/.-]+", argument):
        return argument
    letters = (
        letter
        if letter.isprintable() and letter not in '"\\'
        else "".join(f"\\x{byte:02x}" for byte in os.fsencode(letter))
        for letter in argument.replace("%", "%%")
    )
    return f'"{"".join(letters)}"'


def _require_systemd() -> None:
    if not shutil.which("systemctl"):
        raise SchedulerError("This system has no systemd.")
