"""What the system timer was last set to, kept in the data folder, and what that means."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from deskhand.desktop.timers.scheduler import Waking, write
from deskhand.shared_files import retrying

FILE = "timer.json"
WHEN_CLOSED = "Alarms ring even when Deskhand is closed"
ONLY_RUNNING = "Alarms ring only while Deskhand runs and the computer is awake."
SUMMARIES = {
    Waking.YES: f"{WHEN_CLOSED}, and wake the computer.",
    Waking.IF_ALLOWED: (
        f"{WHEN_CLOSED}. They wake the computer only if its power plan allows wake timers."
    ),
    Waking.NO: f"{WHEN_CLOSED}, but this system does not let them wake the computer.",
}


@dataclass(frozen=True)
class State:
    """The default is that of a timer that is switched off.

    Attributes:
        ring: The next ring, in seconds since 1970; None if there is none.
        zone: The zone that it was worked out in.
        waking: None unless the system has a scheduler that took the timer, or would.
        problem: Why it did not.
        settled: False while the timer is being set, so that a crash just then is made good.
        environment: The variables that the app is to start with.
    """

    ring: float | None = None
    zone: str = ""
    command: tuple[str, ...] = ()
    waking: Waking | None = None
    problem: str = ""
    settled: bool = False
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def works(self) -> bool:
        return self.waking is not None

    @property
    def summary(self) -> str:
        """When alarms ring and when they do not, for the user."""
        if self.waking:
            return SUMMARIES[self.waking]
        cause = f" No system timer can be set. {self.problem}" if self.problem else ""
        return ONLY_RUNNING + cause


def load(home: Path) -> State:
    """The saved state. A damaged file counts as none, since the next update writes it anew."""
    try:
        state = State(**json.loads(retrying((home / FILE).read_bytes)))
        return replace(
            state,
            ring=None if state.ring is None else float(state.ring),
            command=tuple(state.command),
            waking=state.waking and Waking(state.waking),
            environment=dict(state.environment),
        )
    except (OSError, ValueError, TypeError):
        return State()


def save(home: Path, state: State) -> None:
    write(home / FILE, json.dumps(asdict(state), indent=2).encode())
