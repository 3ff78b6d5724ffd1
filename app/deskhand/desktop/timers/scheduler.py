"""What Deskhand asks of a system's scheduler."""

import subprocess
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from deskhand.shared_files import retrying

PREFIX = "deskhand-alarm-"
DESCRIPTION = "Start Deskhand for its next alarm"
WAIT_SECONDS = 20


class SchedulerError(Exception):
    """The system has no scheduler, or it refused. The message is one sentence for the user."""


class Waking(StrEnum):
    """Whether a timer wakes the computer from sleep."""

    YES = "yes"
    IF_ALLOWED = "if allowed"
    NO = "no"


@dataclass(frozen=True)
class Job:
    """A command to run at `start`, which is in the user's zone.

    A scheduler also runs it when it is set, at login and after the zone has changed. That covers
    a start that passed while the job was being set, or while the computer was off.
    """

    name: str
    command: tuple[str, ...]
    start: datetime


class Scheduler(ABC):
    """Keeps a file for each job in `folder`. Its methods raise `SchedulerError` or `OSError`."""

    folder: Path
    suffix: str

    @abstractmethod
    def check(self) -> Waking:
        """Whether a job would wake the computer. Changes nothing."""

    @abstractmethod
    def set(self, job: Job) -> Waking:
        """Add the job, or replace the one of that name."""

    @abstractmethod
    def remove(self, name: str) -> None:
        """Remove a job. What it has started keeps running."""

    def file(self, name: str) -> Path:
        return self.folder / f"{name}{self.suffix}"

    def names(self) -> list[str]:
        """The user's jobs, one for each data folder that has a ring ahead."""
        return sorted(file.stem for file in self.folder.glob(f"{PREFIX}*{self.suffix}"))


def run(*command: str, environment: dict[str, str] | None = None) -> None:
    """Run a scheduler's own program, and raise `SchedulerError` with its words if it fails."""
    program, flags = Path(command[0]).stem, 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="oem" if flags else "utf-8",
            errors="replace",
            env=environment,
            timeout=WAIT_SECONDS,
            creationflags=flags,
        )
    except subprocess.TimeoutExpired:
        raise SchedulerError(f"{program} did not answer.") from None
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0] or f"status {done.returncode}"
        raise SchedulerError(f"{program} failed: {cause.rstrip('.')}.")


def write(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that no reader sees a part of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    draft.write_bytes(content)
    retrying(lambda: draft.replace(path))
