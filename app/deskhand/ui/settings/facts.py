"""The source that facts are looked up in: connecting one, and what it is told."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from deskhand.ui.kit.controls import Button, Choice, LineEdit
from deskhand.ui.kit.layout import column, frame, row
from deskhand.ui.kit.panels import Banner, Spinner, group, setting
from deskhand.ui.kit.text import Label, shorten
from deskhand.ui.settings.section import Section
from deskhand.ui.shell import Shell
from deskhand_tools.wikipedia import connecting
from deskhand_tools.wikipedia.kiwix import Book
from deskhand_tools.wikipedia.source import WIKIPEDIA, Source

OFF = "Connect a source, and the assistant answers questions of fact and shows where it read them."
KIWIX = (
    "Offline Wikipedia from kiwix-serve. The words you look up go to that server. One outside"
    " your home network counts as online."
)
CONTACT = "Optional. It goes with every look-up; without it, Wikipedia allows five a minute."
FIELD_WIDTH = 210


class FactsSection(Section):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._books: list[Book] = []
        self._title = Label(role="strong", wrap=True)
        self._told = Label(role="caption", wrap=True, selectable=True)
        self._spinner = Spinner()
        self._disconnect = Button("Disconnect", partial(self._use, None))
        self._book = Choice("Book", {})
        self._book.chosen.connect(self._choose_book)
        self._book_row = setting("Book", "This server has several.", self._book)
        self._error = Banner(role="danger")
        words = column(self._title, self._told, spacing=2)
        state = frame(row((words, 1), 8, self._spinner, self._disconnect, margins=(16, 12, 16, 12)))
        self._sources = frame(column(self._kiwix(), self._wikipedia(), spacing=24))
        now = group("Looking up facts", frame(column(state, self._book_row, spacing=0)))
        self.setLayout(column(now, self._error, self._sources, spacing=24))
        self._spinner.hide()
        self.refresh()

    def refresh(self) -> None:
        source: Source | None = self.value("facts")
        self._title.setText(f"{source.title} at {source.host}" if source else "Not connected")
        self._told.setText(source.disclosure() if source else OFF)
        self._disconnect.setVisible(source is not None)
        names = {book.name: shorten(book.name, 40) for book in self._books}
        self._book_row.setVisible(len(names) > 1 and source is not None and source.book in names)
        if source and not self._book.view().isVisible():
            self._book.set_options(names, source.book)

    def _kiwix(self) -> QWidget:
        source: Source | None = self.value("facts")
        known = source.url if source and source.kind == "kiwix" else ""
        self._address = LineEdit("Kiwix address", known, "http://192.168.1.20:8080")
        self._address.setFixedWidth(FIELD_WIDTH)
        self._address.returnPressed.connect(self._connect_kiwix)
        button = Button("Connect", self._connect_kiwix)
        button.setAccessibleName("Connect Kiwix")
        return group("Offline", setting("Kiwix server", KIWIX, self._address, button))

    def _wikipedia(self) -> QWidget:
        self._contact = LineEdit("Contact", placeholder="Email or web address")
        self._contact.setFixedWidth(FIELD_WIDTH)
        button = Button("Connect", self._connect_wikipedia)
        button.setAccessibleName("Connect Wikipedia")
        return group(
            "Online",
            setting("Wikipedia", Source("wikipedia", WIKIPEDIA).disclosure(), button),
            setting("Contact", CONTACT, self._contact),
        )

    def _connect_kiwix(self) -> None:
        address = self._address.text()
        self._connect(lambda: connecting.to_kiwix(address))

    def _connect_wikipedia(self) -> None:
        home, contact = self.shell.services.paths.home, self._contact.text()
        self._connect(lambda: (connecting.to_wikipedia(home, WIKIPEDIA, contact), []))

    def _connect(self, work: Callable[[], tuple[Source, list[Book]]]) -> None:
        self._set_busy(True)
        self.shell.run(work, self._connected, self._failed)

    def _connected(self, found: tuple[Source, list[Book]]) -> None:
        source, self._books = found
        self._use(source)

    def _failed(self, message: str) -> None:
        self._set_busy(False)
        self._error.show_text(message)

    def _choose_book(self, name: str) -> None:
        book = next(book for book in self._books if book.name == name)
        self._use(connecting.with_book(self.value("facts"), book))

    def _use(self, source: Source | None) -> None:
        self._set_busy(False)
        self.save("facts", source)

    def _set_busy(self, busy: bool) -> None:
        self._error.show_text("")
        self._spinner.setVisible(busy)
        self._sources.setEnabled(not busy)
        self._disconnect.setEnabled(not busy)
