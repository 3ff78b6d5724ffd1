"""The address books: this computer's own, and those of accounts."""

from dataclasses import dataclass

from sqlalchemy import select

from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.contacts import AddressBookRow


@dataclass(frozen=True)
class Book:
    id: int | None
    name: str
    account_id: int | None = None
    read_only: bool = False


HERE = Book(None, "This computer")


def every(ctx: Context) -> list[Book]:
    """This computer's, and then the others in the order they were added."""
    rows = ctx.db.scalars(select(AddressBookRow).order_by(AddressBookRow.id))
    return [HERE, *(Book(row.id, row.name, row.account_id, row.read_only) for row in rows)]


def usual(ctx: Context) -> Book:
    """Where new contacts go: the first in an account that takes them, or else this computer."""
    return next((book for book in every(ctx) if book.account_id and not book.read_only), HERE)
