"""How far the fetching of a model has come."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Stage = Literal["waiting", "pausing", "downloading", "checking", "converting"]


@dataclass(frozen=True)
class Progress:
    """How far a fetch is. `done` and `total` are bytes of this stage.

    Both are 0 while waiting for another process, and while pausing for a busy hub.
    """

    stage: Stage
    done: int
    total: int
    title: str = ""


# Called often during long work. It raises `StoppedError` once the user has cancelled.
Report = Callable[[Stage, int, int], None]
