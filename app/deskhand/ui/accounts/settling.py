"""Where the button of each matter that needs the user leads."""

from functools import partial

from deskhand.ui.accounts.attention import Matter, Trouble
from deskhand.ui.accounts.password import PasswordDialog
from deskhand.ui.mail import actions
from deskhand.ui.mail.lists import OUTBOX_MARK
from deskhand.ui.shell import Shell
from deskhand_tools.accounts import book
from deskhand_tools.mail import outbox


def settle(shell: Shell, matter: Matter) -> None:
    number = matter.number
    match matter.trouble:
        case Trouble.UNKNOWN_OUTCOME | Trouble.NOT_SENT:
            shell.go("mail", f"{OUTBOX_MARK}{number}")
        case Trouble.ASKS_AGAIN:
            shell.read(lambda ctx: outbox.get(ctx, number), partial(actions.retry, shell))
        case Trouble.PASSWORD:
            shell.read(
                lambda ctx: book.get(ctx, number), lambda one: PasswordDialog(shell, one).open()
            )
