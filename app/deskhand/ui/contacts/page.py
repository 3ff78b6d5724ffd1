"""The address book: a searchable list, and the card of the person chosen."""

from functools import partial

from deskhand.ui.contacts.card import ContactCard
from deskhand.ui.contacts.editor import ContactEditor
from deskhand.ui.contacts.index import Index
from deskhand.ui.kit.controls import Button, IconButton
from deskhand.ui.listing.browser import Browser, Query
from deskhand.ui.shell import Shell
from deskhand_tools.contacts import books, store
from deskhand_tools.contacts.books import Book
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.core.workspace import Context
from deskhand_tools.text.addresses import Party


class ContactsPage(Browser):
    def __init__(self, shell: Shell) -> None:
        card = ContactCard()
        super().__init__(shell, "Contacts", 2, card)
        self.card, self._index = card, Index()
        bring_in = IconButton("download-simple", "Import contacts", shell.import_files)
        self.arrange((bring_in,), Button("New contact", self.create_new, "primary", "plus"))
        card.write_requested.connect(self._write_to)
        card.message_requested.connect(self._message)
        card.copied.connect(lambda: shell.toast("Copied"))
        card.edit_requested.connect(lambda: self._edit(card.contact.ref))
        card.delete_requested.connect(lambda: self._delete(card.contact.ref))
        self.list.entered.connect(lambda: self._edit(self.selected))
        self.list.delete_pressed.connect(lambda: self._delete(self.selected))

    def query(self) -> Query:
        return self._index.listing

    def show_detail(self, key: str) -> None:
        self.load_detail(key, partial(_stored, key), lambda found: self.card.show_contact(*found))

    def show_nothing(self) -> None:
        self.state.show_empty(
            "users",
            "No contacts yet",
            "Add the people you write to, or bring them in from a vCard or CSV file.",
            "Import a file",
            self.shell.import_files,
        )

    def create_new(self) -> None:
        self.shell.read(
            lambda ctx: (Contact("", book_id=books.usual(ctx).id), books.every(ctx)),
            self._open_editor,
        )

    def _edit(self, key: str) -> None:
        self.shell.read(partial(_stored, key), self._open_editor)

    def _open_editor(self, found: tuple[Contact, list[Book]]) -> None:
        contact, known = found
        editor = ContactEditor(self.shell, contact, known)
        if not contact.id:
            editor.accepted.connect(lambda: self.open(editor.ref))
        editor.open()

    def _delete(self, key: str) -> None:
        self.shell.perform("delete_contact", lambda ctx: store.delete(ctx, key))

    def _message(self, matrix_id: str) -> None:
        from deskhand.ui.contacts.message import MessageDialog
        from deskhand_tools.matrix.tools import connected

        shell, name = self.shell, self.card.contact.name

        def write(possible: bool) -> None:
            if possible:
                MessageDialog(shell, name, matrix_id).open()
            else:
                connect = partial(shell.go, "settings", "accounts")
                shell.toast("No Matrix account is connected.", "Connect", connect)

        shell.read(connected, write)

    def _write_to(self, address: str) -> None:
        from deskhand.ui.mail.composer import Composer
        from deskhand_tools.mail.drafts import Draft

        Composer(self.shell, Draft(to=(Party(self.card.contact.name, address),))).open()


def _stored(key: str, ctx: Context) -> tuple[Contact, list[Book]]:
    return store.get(ctx, key), books.every(ctx)
