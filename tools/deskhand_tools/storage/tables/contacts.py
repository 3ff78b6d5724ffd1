"""The address book."""

from typing import Any

from sqlalchemy.orm import Mapped

from deskhand_tools.storage.tables.base import Undoable


class ContactRow(Undoable):
    """`vcard` is the whole card, unfolded; `details` is what was read from it, for lookups.

    `source` is the card as a file last gave it, which tells what was changed here since.
    """

    __tablename__ = "contacts"

    details: Mapped[dict[str, Any]]
    imported: Mapped[bool]
    vcard: Mapped[str]
    source: Mapped[str | None]
