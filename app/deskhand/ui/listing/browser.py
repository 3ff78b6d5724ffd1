"""A page with a searchable list at the left and the chosen row's detail at the right."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from deskhand.ui.kit.controls import SearchField, on_key
from deskhand.ui.kit.layout import Part, column, divider, frame, row
from deskhand.ui.kit.panels import PageHeader, StateView
from deskhand.ui.kit.text import ElidedLabel
from deskhand.ui.listing.rows import Row, RowList
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError

T = TypeVar("T")
PAGE_SIZE = 100
TYPING_MS = 120


@dataclass
class Listing:
    """A page of rows, made on the reading thread. `more` says that rows follow these."""

    rows: list[Row]
    caption: str
    more: bool = False
    spoken: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.spoken = [entry.spoken() for entry in self.rows]


# Takes the search text, an offset and a limit. A short list may come whole.
Query = Callable[[Context, str, int, int], Listing]


class Browser(Page):
    """A subclass gives `query`, `show_detail` and `show_nothing`, then calls `arrange`."""

    def __init__(self, shell: Shell, name: str, lines: int, detail: QWidget) -> None:
        super().__init__(shell)
        self.selected = ""
        self.search = SearchField(f"Search {name.lower()}")
        self.list = RowList(name, lines)
        self.caption = ElidedLabel(role="section")
        self.detail = StateView(detail)
        caption = row(self.caption, margins=(16, 4, 8, 0))
        self._side = frame(column(caption, self.list, margins=(8, 8, 8, 0)), "sidebar")
        self.state = StateView(frame(row(self._side, divider(True), (self.detail, 1), spacing=0)))
        self._name = name
        self._listing = Listing([], "")
        self._pinned = False  # The selected thing was asked for by name, and may not be listed.
        self._reveal = False
        self._reading = self._outdated = False
        self._round = 0
        self._typing = QTimer(self, singleShot=True, interval=TYPING_MS)
        self._typing.timeout.connect(self.restart)
        self._connect()

    def query(self) -> Query:
        raise NotImplementedError

    def show_detail(self, key: str) -> None:
        raise NotImplementedError

    def show_nothing(self) -> None:
        """The empty state of a list that is not being searched."""
        raise NotImplementedError

    def arrange(self, before: tuple[Part, ...], after: Part, notice: Part = 0) -> None:
        """Lay out the page, with the header's controls before and after the search field."""
        self.search.setMinimumWidth(150)
        self.search.setMaximumWidth(240)
        header = PageHeader(self._name, *before, (self.search, 3), after)
        header.title.setMinimumWidth(header.title.sizeHint().width() + 32)
        self.setLayout(column(header, notice, divider(), (self.state, 1), spacing=0))

    def refresh(self) -> None:
        self._read(0, max(PAGE_SIZE, len(self._listing.rows)))

    def restart(self, key: str = "") -> None:
        """Read another list from its top, with `key` selected."""
        self._typing.stop()
        self._round += 1
        self._listing = Listing([], "")
        self.selected, self._pinned, self._reveal = key, bool(key), True
        self.refresh()

    def open(self, ref: str) -> None:
        self.search.clear()
        self.restart(ref)

    def focus_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def load_detail(
        self, key: str, query: Callable[[Context], T], on_done: Callable[[T], object]
    ) -> None:
        """Read a row's detail, and drop it if that row is no longer selected."""

        def read(ctx: Context) -> T | None:
            try:
                return query(ctx)
            except NotFoundError:
                return None

        def show(value: T | None) -> None:
            if key != self.selected:
                return
            if value is None:
                self._pinned = False
                self.refresh()
            else:
                on_done(value)
                self.detail.show_content()

        self.load(read, show, self.detail)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._side.setFixedWidth(min(380, max(280, self.width() * 31 // 100)))

    def _connect(self) -> None:
        self.setFocusProxy(self.list)
        self.list.picked.connect(self._pick)
        self.list.neared_end.connect(self._read_more)
        self.search.textChanged.connect(lambda: self._typing.start())
        self.search.returnPressed.connect(self.list.setFocus)
        on_key(self.search, Qt.Key.Key_Down, self.list.setFocus)

    def _pick(self, key: str) -> None:
        self.selected, self._pinned = key, False
        self.show_detail(key)

    def _read_more(self) -> None:
        if self._listing.more and not self._reading:
            self._read(len(self._listing.rows), PAGE_SIZE)

    def _read(self, offset: int, limit: int) -> None:
        """Read the list, one read at a time: a burst of changes costs only one more."""
        if self._reading:
            self._outdated = True
            return
        query, text, started = self.query(), self.search.text().strip(), self._round

        def finish(outcome: Listing | str) -> None:
            self._reading = False
            if isinstance(outcome, str):
                self.state.show_error(outcome, self.refresh)
            elif started == self._round:
                self._show(outcome, offset, text)
            if self._outdated:
                self._outdated = False
                self.refresh()

        self._reading = True
        self.shell.read(lambda ctx: query(ctx, text, offset, limit), finish, finish, self)

    def _show(self, listing: Listing, offset: int, text: str) -> None:
        listing.rows[:0] = self._listing.rows[:offset]
        listing.spoken[:0] = self._listing.spoken[:offset]
        before = 0 if self._reveal else max(0, self.list.currentIndex().row())
        self._listing = listing
        self.caption.setText(listing.caption)
        self.list.set_rows(listing.rows, listing.spoken)
        position = self.list.position_of(self.selected)
        if position is None and not self._pinned:
            position = min(before, len(listing.rows) - 1) if listing.rows else None
            self.selected = "" if position is None else listing.rows[position].key
        self._pinned = self._pinned and position is None
        self.list.select(position, self._reveal)
        self._reveal = False
        if self.selected:
            self.state.show_content()
            self.show_detail(self.selected)
        elif text:
            advice = "Check the spelling, or try fewer words."
            self.state.show_empty(
                "magnifying-glass", "Nothing found", advice, "Clear search", self.search.clear
            )
        else:
            self.show_nothing()
