"""How a feature lets its own things be listed and ticked off among the tasks."""

from collections.abc import Callable
from dataclasses import dataclass

from deskhand_tools.core.finder import Match
from deskhand_tools.core.result import Result
from deskhand_tools.core.workspace import Context


@dataclass(frozen=True)
class Completable:
    """Things of one kind that are no tasks, but can be done.

    Attributes:
        group: What stands for their list's name, such as "Reminders".
        unfinished: Those still to do. One whose `start` has passed is overdue.
        complete: Marks the one with that ref as done.
    """

    kind: str
    group: str
    unfinished: Callable[[Context], list[Match]]
    complete: Callable[[Context, str], Result]
