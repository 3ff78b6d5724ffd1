"""Where the button of each matter that needs the user leads."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from deskhand.ui.accounts.attention import Matter, Trouble
from deskhand.ui.accounts.conflict import ConflictDialog, EmptiedDialog
from deskhand.ui.accounts.password import PasswordDialog
from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.mail import actions
from deskhand.ui.mail.lists import OUTBOX_MARK
from deskhand.ui.shell import Shell
from deskhand_tools.accounts import store
from deskhand_tools.calendar.caldav import api
from deskhand_tools.matrix import invitations
from deskhand_tools.outbox import entries

T = TypeVar("T", api.Conflict, api.Stopped, store.Account)


def settle(shell: Shell, matter: Matter) -> None:
    number = matter.number
    match matter.trouble:
        case Trouble.UNKNOWN_OUTCOME | Trouble.NOT_SENT:
            shell.go("mail", f"{OUTBOX_MARK}{number}")
        case Trouble.ASKS_AGAIN:
            shell.read(lambda ctx: entries.get(ctx, number), partial(actions.retry, shell))
        case Trouble.CONFLICT:
            shell.read(api.conflicts, partial(_open, shell, ConflictDialog, number))
        case Trouble.EMPTIED:
            shell.read(api.stopped, partial(_open, shell, EmptiedDialog, number))
        case Trouble.INVITED:
            shell.perform(invitations.NAME, partial(invitations.propose, row_id=number))
        case Trouble.PASSWORD:
            shell.read(store.list_all, partial(_open, shell, PasswordDialog, number))


def _open(shell: Shell, dialog: Callable[[Shell, T], Dialog], number: int, found: list[T]) -> None:
    if subject := next((one for one in found if one.id == number), None):
        dialog(shell, subject).open()
    else:
        shell.toast("That has been settled meanwhile.")
