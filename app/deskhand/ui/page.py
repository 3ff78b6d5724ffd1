"""The base of the window's pages, and of any other view that follows the data."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from deskhand.ui.kit.panels import StateView
from deskhand.ui.shell import Shell
from deskhand_tools.core.workspace import Context

T = TypeVar("T")


class Page(QFrame):
    """A view that follows the data. A subclass takes the shell alone, and sets its own layout."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.shell = shell
        self._stale = True
        self._day = shell.now().date(), shell.now().utcoffset()
        shell.changed.connect(self.invalidate)
        shell.minute_passed.connect(self._check_day)

    def refresh(self) -> None:
        """Read again. Called while visible, once the data, the settings or the day has changed."""

    def open(self, ref: str) -> None:
        """Show, or edit, the thing that a card names. The first refresh may not have answered."""

    def create_new(self) -> None:
        """Start a new item, for Ctrl+N."""

    def focus_search(self) -> None:
        """Focus the search field, for Ctrl+F."""

    def load(
        self, query: Callable[[Context], T], on_done: Callable[[T], object], state: StateView
    ) -> None:
        """Read, and put a failure in `state`. `on_done` shows the content or the empty state."""
        self.shell.read(query, on_done, lambda text: state.show_error(text, self.refresh), self)

    def invalidate(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self._stale = False
            self.refresh()

    def _check_day(self) -> None:
        now = self.shell.now()
        before, self._day = self._day, (now.date(), now.utcoffset())
        if before != self._day:
            self.invalidate()
