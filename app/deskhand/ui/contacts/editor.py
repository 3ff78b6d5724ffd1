"""The dialog that adds or changes a contact."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from deskhand.ui.kit.controls import Choice, LineEdit
from deskhand.ui.kit.dialogs import form
from deskhand.ui.kit.layout import STRETCH, column, row, scrolled
from deskhand.ui.kit.text import shorten
from deskhand.ui.listing.editor import Editor, TextBox
from deskhand.ui.shell import Shell
from deskhand_tools.contacts import store
from deskhand_tools.contacts.books import Book
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.core.result import Proposal, Result
from deskhand_tools.core.toolbox import Work
from deskhand_tools.core.workspace import Context

# The heading, the buttons, an error and the title bar.
AROUND_THE_FORM = 240


class Values(QWidget):
    """A field for each value, and an empty one for the next. Emptying a field removes its value."""

    grew = Signal()

    def __init__(self, name: str, values: tuple[str, ...], example: str) -> None:
        super().__init__()
        self._name, self._example = name, example
        self._fields: list[tuple[LineEdit, str]] = []
        self._column = column(spacing=4)
        self.setLayout(self._column)
        self.setAccessibleName(f"{name} fields")
        for value in (*values, ""):
            self._add(value)

    def values(self) -> tuple[str, ...]:
        """The values entered. An untouched one keeps the line breaks that its field cannot show."""
        texts = (old if box.text() == _flat(old) else box.text() for box, old in self._fields)
        return tuple(filter(None, texts))

    def _add(self, value: str) -> None:
        number = len(self._fields) + 1
        name = self._name if number == 1 else f"{self._name} {number}"
        box = LineEdit(name, _flat(value), self._example if number == 1 else "Add another")
        box.setCursorPosition(0)
        box.textEdited.connect(self._keep_one_empty)
        self._column.addWidget(box)
        self._fields.append((box, value))

    def _keep_one_empty(self) -> None:
        if self._fields[-1][0].text():
            self._add("")
            self.grew.emit()


class ContactEditor(Editor):
    def __init__(self, shell: Shell, contact: Contact, books: Sequence[Book] = ()) -> None:
        super().__init__(
            shell, "Edit contact" if contact.id else "New contact", "save_contact", 540
        )
        self._contact = contact
        self._name = LineEdit("Name", contact.name, "First and last name")
        self._organisation = LineEdit("Organisation", contact.organisation, "Organisation")
        self._job = LineEdit("Job title", contact.job_title, "Job title")
        self._emails = Values("Email", contact.emails, "name@example.org")
        self._phones = Values("Phone", contact.phones, "+44 20 7946 0000")
        self._matrix = Values("Matrix id", contact.matrix_ids, "@name:example.org")
        self._addresses = Values("Address", contact.addresses, "Street, town, postcode")
        self._birthday = LineEdit("Birthday", contact.birthday, "1990-04-23, or --04-23")
        self._nicknames = LineEdit("Known as", ", ".join(contact.nicknames), "Mum, my dentist")
        self._note = TextBox("Note", contact.note)
        self._note.setFixedHeight(64)
        usable = (one for one in books if not one.read_only or one.id == contact.book_id)
        names = {one.id: shorten(one.name, 40) for one in usable} or {contact.book_id: ""}
        self._book = Choice("Address book", names, contact.book_id)
        fields = form(
            ("Name", self._name),
            ("Work", row(self._organisation, self._job)),
            ("Email", self._emails),
            ("Phone", self._phones),
            ("Matrix", self._matrix),
            ("Address", self._addresses),
            ("Birthday", self._birthday),
            ("Known as", self._nicknames),
            ("Note", self._note),
            *([("Address book", self._book)] if len(names) > 1 else []),
        )
        self._form = column(fields, STRETCH, spacing=0, margins=(0, 0, 4, 0))
        self._area = scrolled(self._form)
        self.body.addWidget(self._area)
        self._shown = self._typed()
        self._name.setFocus()
        for values in (self._emails, self._phones, self._matrix, self._addresses):
            values.grew.connect(lambda: QTimer.singleShot(0, self, self.fit))

    def fit(self) -> None:
        """Grow with the form, which scrolls only once the screen has no room for it."""
        room = self.screen().availableGeometry().height() - AROUND_THE_FORM
        self._area.setMinimumHeight(min(self._form.sizeHint().height(), room))
        super().fit()

    def work(self) -> Work:
        """The change. It writes only what was edited, so that one made elsewhere survives."""
        typed, shown, contact_id = vars(self._typed()), vars(self._shown), self._contact.id
        edits = {name: value for name, value in typed.items() if value != shown[name]}
        start = self._contact

        def save(ctx: Context) -> Result | Proposal:
            current = store.get(ctx, contact_id) if contact_id else start
            return store.save(ctx, replace(current, **edits))

        return save

    def _typed(self) -> Contact:
        return Contact(
            name=self._name.text(),
            emails=self._emails.values(),
            phones=self._phones.values(),
            matrix_ids=self._matrix.values(),
            addresses=self._addresses.values(),
            nicknames=tuple(self._nicknames.text().split(",")),
            organisation=self._organisation.text().strip(),
            job_title=self._job.text().strip(),
            birthday=self._birthday.text().strip(),
            note=self._note.toPlainText().strip(),
            book_id=self._book.value(),
        )


def _flat(value: str) -> str:
    return ", ".join(value.splitlines())
