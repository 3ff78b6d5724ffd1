"""Contacts as a kind of synced item. Its texts are cards as stored, or as a server has them."""

from contextlib import suppress
from hashlib import sha256
from typing import Any

from deskhand_tools.contacts import books, cards, vcard, vcf_file
from deskhand_tools.contacts.vcard import Line
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav.items import Resource, Version
from deskhand_tools.dav.kind import Tables
from deskhand_tools.dav.operations import EditedKind
from deskhand_tools.dav.protocols import CARDDAV
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.contacts import AddressBookRow, ContactRow
from deskhand_tools.text.plain import clipped, one_line

# Servers change these without anyone having edited the contact.
BOOKKEEPING = ("REV", "PRODID", "UID")


class Contacts(EditedKind):
    name, collection, ref = "contact", "address book", Kind.CONTACT
    protocol, is_known_by_url, nowhere = CARDDAV, True, books.HERE.name
    tables = Tables(
        AddressBookRow, ContactRow, ContactRow.book_id, ContactRow.vcard, ContactRow.imported
    )

    def read(self, resource: Resource) -> Version | None:
        lines = vcf_file.read_one(resource.text)
        details = cards.details(lines)
        if cards.is_group(lines) or not details["name"]:
            return None
        uid, text = vcard.first(lines, "UID"), vcard.dump(lines)
        return Version(resource.href, resource.etag, uid, text, _hash(lines), {"details": details})

    def derive(self, text: str) -> dict[str, Any]:
        return {"details": cards.details(_lines(text))}

    def digest(self, text: str) -> str:
        try:
            return _hash(_lines(text))
        except ToolError:
            return sha256(text.encode()).hexdigest()

    def look_alike(self, one: str, other: str) -> bool:
        with suppress(ToolError):
            return cards.read(_lines(one)) == cards.read(_lines(other))
        return False

    def for_server(self, text: str, replaced: Resource | None) -> str:
        """The card, with the UID that the server knows it by."""
        lines = _lines(text)
        with suppress(ToolError):
            theirs = [one for one in _lines(replaced.text) if one.name == "UID"] if replaced else []
            if theirs and theirs[0].value() != vcard.first(lines, "UID"):
                lines = [*(one for one in lines if one.name != "UID"), theirs[0]]
        return vcard.write(vcard.dump(lines))

    def title(self, text: str | None) -> str:
        with suppress(ToolError):
            if name := text and cards.read(_lines(text)).name:
                return clipped(one_line(name), 80)
        return "(No name)"

    def shown(self, ctx: Context, text: str) -> Item:
        return cards.read(_lines(text)).in_full()

    def add_collection(self, ctx: Context, name: str, colour: str = "") -> AddressBookRow:
        ctx.db.add(row := AddressBookRow(name=name))
        ctx.db.flush()
        return row

    def collection_names(self, ctx: Context) -> list[str]:
        return [book.name for book in books.every(ctx)]

    def refuge(self, ctx: Context, name: str) -> None:
        return None


def _lines(text: str) -> list[Line]:
    """A stored card begins with its VERSION, and a server's with BEGIN."""
    return vcard.load(text) if text.startswith("VERSION:") else vcf_file.read_one(text)


def _hash(lines: list[Line]) -> str:
    canonical = (
        (one.group, one.name, _parameters(one), one.split(";"))
        for one in lines
        if one.name not in BOOKKEEPING
    )
    return sha256(repr(sorted(canonical)).encode()).hexdigest()


def _parameters(entry: Line) -> list[tuple[str, str]]:
    names = {name for name, *_ in entry.parameters}
    return sorted((name, value) for name in names for value in entry.parameter(name))


CONTACTS = Contacts()
KINDS = (CONTACTS,)
OPERATIONS = CONTACTS.operations()
