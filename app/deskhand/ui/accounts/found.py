"""Shows what an address has, and asks for what its provider needs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from deskhand.ui.accounts.forms.base import Agreement
from deskhand.ui.accounts.password import SecretField
from deskhand.ui.kit.controls import LineEdit
from deskhand.ui.kit.dialogs import form
from deskhand.ui.kit.layout import STRETCH, column, frame, row
from deskhand.ui.kit.text import Label, shorten
from deskhand_tools.mail import MAIL

if TYPE_CHECKING:
    from deskhand_tools.connect.discovery import Found

AGREEMENT = (
    "What is ticked is copied to this computer and kept up to date."
    " Nothing is sent, changed or deleted there without your approval."
)


class FoundPanel(QWidget):
    changed = Signal()

    def __init__(self, found: Found) -> None:
        super().__init__()
        self.found = found
        self._boxes = {offer.kind: QCheckBox(offer.title) for offer in found.offers}
        self.name = LineEdit("Your name", placeholder="As people see it on your mail")
        self.user = LineEdit("User name", placeholder="If it is not the address")
        self.password = SecretField("Password")
        self._agreement = Agreement(AGREEMENT)
        lines = [
            row(self._boxes[one.kind], STRETCH, Label(shorten(one.hosts, 60), "caption"))
            for one in found.offers
        ]
        listing = column(
            Label(f"Found at {found.provider}", "strong", wrap=True),
            frame(column(*lines, margins=(16, 12, 16, 12)), "card"),
            *([Label(found.missing, "caption", wrap=True)] if found.missing else []),
        )
        self.setLayout(column(listing, form(*self._fields()), self._agreement, spacing=12))
        for box in self._boxes.values():
            box.setChecked(True)
        for box in (*self._boxes.values(), self._agreement.box):
            box.toggled.connect(self.changed)
        self.password.textChanged.connect(self.changed)

    def focus_first_field(self) -> None:
        fields = (one for one in (self.name, self.password, self.user) if one.parent())
        next(fields, self._agreement.box).setFocus()

    def kinds(self) -> list[str]:
        return [kind for kind, box in self._boxes.items() if box.isChecked()]

    def is_complete(self) -> bool:
        can_sign_in = self.found.issuer or self.password.text()
        return bool(can_sign_in and self.kinds() and self._agreement.box.isChecked())

    def _fields(self) -> list[tuple[str, QWidget | QLayout]]:
        found = self.found
        fields: list[tuple[str, QWidget | QLayout]] = []
        if MAIL in self._boxes:
            fields.append(("Your name", self.name))
        if not found.issuer:
            advice = Label(found.password_help, "caption", wrap=True)
            fields.append(("Password", column(self.password, advice, spacing=4)))
        if not (found.issuer or found.preset):
            fields.append(("User name", self.user))
        return fields
