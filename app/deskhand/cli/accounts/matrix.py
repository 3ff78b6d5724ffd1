"""Commands for a Matrix account: its invitations, and verifying its device."""

import sys
from contextlib import closing
from functools import partial
from typing import Annotated

import typer

from deskhand.bootstrap import Services
from deskhand.cli.accounts.passwords import PasswordStdin, offer_passwords
from deskhand.cli.output import can_ask, show
from deskhand_tools.errors import ToolError


def accept(
    sender: Annotated[str, typer.Argument(help="A contact's name, or a Matrix id.")] = "",
    password_stdin: PasswordStdin = False,
) -> None:
    """Accept someone's invitation to a Matrix chat. With no name, list the invitations."""
    from deskhand.cli.approval import perform
    from deskhand_tools.matrix import invitations

    with closing(Services()) as services:
        if sender:
            offer_passwords(services, password_stdin)
            work = partial(invitations.propose_from, words=sender)
            perform(services.toolbox, invitations.NAME, work, "To accept it")
        else:
            with services.workspace.reading() as ctx:
                lines = [invitations.item(*one).line() for one in invitations.waiting(ctx)]
            show("\n".join(lines) or "No invitation waits.")


def verify(
    account: Annotated[str, typer.Argument(help="Its number or id, if there are several.")] = "",
    key_stdin: Annotated[
        bool, typer.Option("--key-stdin", help="Read it from standard input, after any password.")
    ] = False,
    password_stdin: PasswordStdin = False,
) -> None:
    """Verify Deskhand's Matrix device with your recovery key, so that Element trusts it."""
    from deskhand_tools.matrix import verifying

    with closing(Services()) as services:
        with services.workspace.reading() as ctx:
            found = verifying.find_account(ctx, account)
        offer_passwords(services, password_stdin)
        if key_stdin:
            key = sys.stdin.readline().rstrip("\r\n")
        elif can_ask():
            key = typer.prompt(f"Recovery key for {found.name}", hide_input=True, err=True)
        else:
            raise ToolError("There is no terminal to ask for the recovery key on. Use --key-stdin.")
        show(verifying.verify_device(services.workspace, found, key).text())
