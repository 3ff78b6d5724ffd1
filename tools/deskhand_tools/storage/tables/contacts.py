"""The address book."""

from typing import Any

from sqlalchemy.orm import Mapped

from deskhand_tools.storage.tables.base import Undoable


class ContactRow(Undoable):
    """`vcard` is the whole card, unfolded; `details` is what was read from it, for lookups."""

    __tablename__ = "contacts"

    details: Mapped[dict[str, Any]]
    imported: Mapped[bool]
    vcard: Mapped[str]
