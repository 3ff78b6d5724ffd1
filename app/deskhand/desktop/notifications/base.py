"""A notification, and what shows one."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

MAX_TEXT = 1000

Action = Callable[[], object]


@dataclass(frozen=True, eq=False)
class Notification:
    """Plain text, with buttons by their labels."""

    title: str
    text: str
    buttons: Mapping[str, Action] = field(default_factory=dict)
    on_click: Action | None = None


class Notifier(Protocol):
    """Never waits for the desktop, which can be slow or absent. Actions run on the UI thread."""

    def show(self, notification: Notification) -> None: ...

    def withdraw(self, notification: Notification) -> None: ...

    def close(self) -> None:
        """Withdraw those whose buttons would now do nothing."""


def sendable(text: str) -> str:
    """Without control characters and half characters, which D-Bus or a toast's XML refuses."""
    return re.sub("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "", text[:MAX_TEXT])
