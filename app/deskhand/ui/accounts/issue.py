"""An *issue* is something that a sync left behind and that only the user can settle."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import Any

from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.kit.text import shorten
from deskhand.ui.shell import Shell
from deskhand_tools.core.workspace import Context


class Cause(Enum):
    """Why an issue needs the user, the most pressing first."""

    UNKNOWN_OUTCOME = auto()
    ASKS_AGAIN = auto()
    NOT_SENT = auto()
    CONFLICT = auto()
    EMPTIED = auto()
    PASSWORD = auto()
    INVITED = auto()


@dataclass(frozen=True)
class Issue:
    """One issue. `number` is the id of what it is about, and `settle` is what its button does."""

    cause: Cause
    number: int
    text: str
    button: str
    settle: Callable[[Shell], object] = field(compare=False)


def opening(
    dialog: Callable[[Shell, Any], Dialog], read: Callable[[Context], list[Any]], number: int
) -> Callable[[Shell], None]:
    """A `settle` that opens the dialog on the thing with that id, if `read` still finds it."""

    def show(shell: Shell, found: list[Any]) -> None:
        if subject := next((one for one in found if one.id == number), None):
            dialog(shell, subject).open()
        else:
            shell.toast("That has been settled meanwhile.")

    return lambda shell: shell.read(read, partial(show, shell))


def quoted(text: str) -> str:
    return f"“{shorten(text, 60)}”"
