"""Everything that is known of one contact."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QBoxLayout, QWidget

from deskhand.ui.kit.controls import Button, IconButton
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, centred, clear, column, divider, frame, row, scrolled
from deskhand.ui.kit.text import ElidedLabel, Label, shorten
from deskhand.ui.listing.avatar import Avatar
from deskhand_tools.contacts.books import Book
from deskhand_tools.contacts.contact import BIRTHDAY, Contact
from deskhand_tools.text.phrasing import MONTHS

EMAIL, MATRIX = "envelope-simple", "chat-circle"
LONGEST_VALUE = 5000


class Fact(NamedTuple):
    icon: str
    label: str
    value: str


class ContactCard(QWidget):
    write_requested = Signal(str)
    message_requested = Signal(str)
    edit_requested = Signal()
    delete_requested = Signal()
    copied = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.contact = Contact("")
        self._avatar = Avatar(72)
        self._name = Label(role="title", wrap=True, selectable=True)
        self._work = Label(role="muted", wrap=True, selectable=True)
        self._write = Button("Write", self._write_to_first, "", EMAIL)
        self._book = Label(role="caption", wrap=True)
        self._edit = Button("Edit", self.edit_requested.emit, "", "pencil-simple")
        self._delete = Button("Delete", self.delete_requested.emit, "danger", "trash")
        self._lines = column(spacing=0, margins=(16, 4, 8, 4))
        self._facts = frame(self._lines, "card")
        names = column(STRETCH, self._name, self._work, STRETCH, spacing=0)
        head = row(self._avatar, (names, 1), spacing=16)
        buttons = row(self._write, self._edit, STRETCH, self._delete)
        content = frame(column(8, head, buttons, self._facts, self._book, spacing=20))
        self.setLayout(column(scrolled(column(centred(content, 600), STRETCH), "Contact")))

    def show_contact(self, contact: Contact, books: Sequence[Book] = ()) -> None:
        book = next((one for one in books if one.id == contact.book_id), None)
        is_fixed = bool(book and book.read_only)
        place = f"{book.name}{', read-only' * is_fixed}" if book and books[1:] else ""
        self._book.show_text(place and f"Address book: {place}")
        self._edit.setVisible(not is_fixed)
        self._delete.setVisible(not is_fixed)
        if contact == self.contact and contact.labels == self.contact.labels:
            return
        self.contact = contact
        self._avatar.set_name(contact.name)
        self._name.setText(shorten(contact.name, 200))
        self._work.show_text(" · ".join(filter(None, (contact.job_title, contact.organisation))))
        self._write.setVisible(bool(contact.emails))
        clear(self._lines)
        for number, fact in enumerate(_facts(contact)):
            if number:
                self._lines.addWidget(divider())
            self._lines.addLayout(self._line(fact))
        self._facts.setVisible(self._lines.count() > 0)

    def _line(self, fact: Fact) -> QBoxLayout:
        value = Label(shorten(fact.value, LONGEST_VALUE), wrap=True, selectable=True)
        words = column(ElidedLabel(fact.label, "caption"), value, spacing=0)
        line = row(Glyph(fact.icon, size=20), 10, (words, 1), spacing=4, margins=(0, 10, 0, 10))
        if fact.icon == EMAIL:
            write = partial(self.write_requested.emit, fact.value)
            line.addWidget(IconButton("paper-plane-tilt", f"Write to {fact.value}", write))
        if fact.icon == MATRIX:
            message = partial(self.message_requested.emit, fact.value)
            line.addWidget(IconButton("paper-plane-tilt", f"Message {fact.value}", message))
        line.addWidget(IconButton("copy", f"Copy {fact.label}", partial(self._copy, fact.value)))
        return line

    def _write_to_first(self) -> None:
        self.write_requested.emit(self.contact.emails[0])

    def _copy(self, value: str) -> None:
        QApplication.clipboard().setText(value)
        self.copied.emit()


def _facts(contact: Contact) -> Iterator[Fact]:
    lists = (
        (EMAIL, "Email", contact.emails),
        ("phone", "Phone", contact.phones),
        (MATRIX, "Matrix", contact.matrix_ids),
        ("map-pin", "Address", contact.addresses),
    )
    for icon, name, values in lists:
        for value in values:
            yield Fact(icon, " · ".join(filter(None, (name, contact.labels.get(value)))), value)
    others = (
        Fact("cake", "Birthday", _birthday(contact.birthday)),
        Fact("smiley", "Known as", ", ".join(contact.nicknames)),
        Fact("note", "Note", contact.note),
    )
    yield from (fact for fact in others if fact.value)


def _birthday(stored: str) -> str:
    match = BIRTHDAY.fullmatch(stored)
    return (
        f"{int(match[3])} {MONTHS[int(match[2]) - 1]} {match[1]}".strip(" -") if match else stored
    )
