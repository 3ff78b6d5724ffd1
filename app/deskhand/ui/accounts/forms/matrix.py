"""The form for a Matrix account."""

from dataclasses import replace
from functools import partial

from deskhand.ui.accounts.forms.base import AccountForm, Connection
from deskhand.ui.accounts.issue import Cause, Issue
from deskhand.ui.accounts.password import SecretField
from deskhand.ui.accounts.verify import VerifyDialog
from deskhand.ui.kit.controls import Button, LineEdit
from deskhand.ui.kit.dialogs import form
from deskhand.ui.kit.layout import column
from deskhand.ui.kit.panels import Banner
from deskhand.ui.kit.text import shorten
from deskhand.ui.shell import Shell
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.matrix import MATRIX, invitations, verifying
from deskhand_tools.matrix.client import link

NEW_DEVICE = (
    "Deskhand signs in as a new device. It cannot read earlier encrypted messages. Once it is"
    " connected, verify it with your recovery key, so that Element shows what it sends."
)
UNVERIFIED = "Not verified, so Element may hide its messages."


class MatrixForm(AccountForm):
    kind, title = MATRIX, "Connect Matrix"
    purpose = "Chat messages, in encrypted rooms too"
    agreement = (
        "Recent messages are copied to this computer, decrypted, without being marked as read."
        " Nothing is sent, and no invitation is accepted, without your approval."
    )

    def __init__(self) -> None:
        super().__init__()
        self._user = LineEdit("Matrix id", placeholder="@you:example.org")
        self._password = SecretField("Password")
        self._server = LineEdit("Homeserver", placeholder="Found if empty")
        fields = form(
            ("Matrix id", self._user), ("Password", self._password), ("Homeserver", self._server)
        )
        about = Banner(NEW_DEVICE) if link.is_installed() else Banner(link.NOT_INSTALLED, "warning")
        self.setLayout(column(fields, about, spacing=12))
        for field in (self._user, self._password):
            field.textChanged.connect(self.changed)

    @staticmethod
    def issues(ctx: Context) -> list[Issue]:
        """Invitations from contacts. Anyone can invite, so strangers bring up no notice."""
        return [
            _invitation(room.id, who.name) for room, who in invitations.waiting(ctx) if who.name
        ]

    @staticmethod
    def next_step(shell: Shell, account: Account) -> tuple[str, Button] | None:
        if verifying.is_verified(account):
            return None
        return UNVERIFIED, Button("Verify…", lambda: VerifyDialog(shell, account).open())

    def is_complete(self) -> bool:
        return bool(self._user.text().strip() and self._password.text())

    def is_possible(self) -> bool:
        return link.is_installed()

    def connection(self) -> Connection:
        given = self._user.text(), self._password.text(), self._server.text()

        def connect(workspace: Workspace) -> Card:
            from deskhand_tools.matrix.connecting import NO_HISTORY, connect_matrix

            card = connect_matrix(workspace, *given)
            return replace(card, notes=tuple(note for note in card.notes if note != NO_HISTORY))

        return connect


def _invitation(row_id: int, name: str) -> Issue:
    text, work = (
        f"{shorten(name, 60)} invites you to a chat on Matrix.",
        partial(invitations.propose, row_id=row_id),
    )
    return Issue(
        Cause.INVITED, row_id, text, "Review", lambda shell: shell.perform(invitations.NAME, work)
    )
