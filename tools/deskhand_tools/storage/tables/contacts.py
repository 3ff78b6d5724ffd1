"""Contacts, and the address books of accounts."""

from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from deskhand_tools.storage.tables.base import Undoable


class AddressBookRow(Undoable):
    """A copy of the one at `url`. The contacts that are only on this computer are in none."""

    __tablename__ = "address_books"

    name: Mapped[str]
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.id"))
    url: Mapped[str | None]
    read_only: Mapped[bool] = mapped_column(default=False)


class ContactRow(Undoable):
    """`vcard` is the whole card, unfolded; `details` is what was read from it, for lookups.

    Attributes:
        source: The card as a file last gave it, which tells what was changed here since.
        uid: What the sync knows it by. A server may give the card itself another.
    """

    __tablename__ = "contacts"
    __table_args__: Any = (
        Index("ix_contacts_book", "book_id", "uid", unique=True),
        {"sqlite_autoincrement": True},
    )

    details: Mapped[dict[str, Any]]
    imported: Mapped[bool]
    vcard: Mapped[str]
    source: Mapped[str | None]
    book_id: Mapped[int | None] = mapped_column(ForeignKey("address_books.id"))
    uid: Mapped[str | None]
