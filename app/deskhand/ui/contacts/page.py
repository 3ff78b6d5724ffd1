"""The address book: a searchable list, and the card of the person chosen."""

from deskhand.ui.contacts.card import ContactCard
from deskhand.ui.contacts.editor import ContactEditor
from deskhand.ui.kit.controls import Button, IconButton
from deskhand.ui.listing.browser import Browser, Listing, Query
from deskhand.ui.listing.rows import Row
from deskhand.ui.shell import Shell
from deskhand_tools.contacts import book
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.mail.address import Party
from deskhand_tools.phrasing import count
from deskhand_tools.workspace import Context


class ContactsPage(Browser):
    def __init__(self, shell: Shell) -> None:
        card = ContactCard()
        super().__init__(shell, "Contacts", 2, card)
        self.card = card
        bring_in = IconButton("download-simple", "Import contacts", shell.import_files)
        self.arrange((bring_in,), Button("New contact", self.create_new, "primary", "plus"))
        card.write_requested.connect(self._write_to)
        card.copied.connect(lambda: shell.toast("Copied"))
        for edit in (card.edit_requested, self.list.entered):
            edit.connect(self._edit)
        for delete in (card.delete_requested, self.list.delete_pressed):
            delete.connect(self._delete)

    def query(self) -> Query:
        return _listing

    def show_detail(self, key: str) -> None:
        self.load_detail(key, lambda ctx: book.get(ctx, key), self.card.show_contact)

    def show_nothing(self) -> None:
        self.state.show_empty(
            "users",
            "No contacts yet",
            "Add the people you write to, or bring them in from a vCard or CSV file.",
            "Import a file",
            self.shell.import_files,
        )

    def create_new(self) -> None:
        self._open_editor(Contact(""))

    def _edit(self) -> None:
        key = self.selected
        self.shell.read(lambda ctx: book.get(ctx, key), self._open_editor)

    def _open_editor(self, contact: Contact) -> None:
        editor = ContactEditor(self.shell, contact)
        if not contact.id:
            editor.accepted.connect(lambda: self.open(editor.ref))
        editor.open()

    def _delete(self) -> None:
        key = self.selected
        self.shell.perform("delete_contact", lambda ctx: book.delete(ctx, key))

    def _write_to(self, address: str) -> None:
        from deskhand.ui.mail.composer import Composer
        from deskhand_tools.mail.drafts import Draft

        Composer(self.shell, Draft(to=(Party(self.card.contact.name, address),))).open()


def _listing(ctx: Context, text: str, offset: int, limit: int) -> Listing:
    contacts = book.search(ctx, text) if text else book.list_all(ctx)
    caption = f"{len(contacts):,} found" if text else count(len(contacts), "contact")
    return Listing([_row(contact) for contact in contacts], caption)


def _row(contact: Contact) -> Row:
    marks = (contact.organisation, *contact.emails, *contact.phones)
    subtitle = next((mark for mark in marks if mark and mark != contact.name), "")
    return Row(contact.ref, contact.name, subtitle)
