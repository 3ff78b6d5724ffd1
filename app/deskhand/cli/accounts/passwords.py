"""Asking for a password, on the terminal or from standard input."""

import sys
from typing import Annotated

import typer

from deskhand.bootstrap import Services
from deskhand.cli.output import can_ask
from deskhand_tools.accounts.secrets import SECRETS
from deskhand_tools.errors import ToolError

PasswordStdin = Annotated[
    bool, typer.Option("--password-stdin", help="Read the password from standard input.")
]


def offer_passwords(services: Services, from_stdin: bool = False) -> None:
    """Let the user give a password that no keyring holds, once it is needed."""
    if from_stdin:
        password = new_password("", from_stdin)
        SECRETS.of(services.workspace).ask = lambda account: password if account.signs_in else ""
    elif can_ask():
        SECRETS.of(services.workspace).ask = lambda account: _prompt(account.name)


def new_password(name: str, from_stdin: bool) -> str:
    if not (from_stdin or can_ask()):
        raise ToolError("There is no terminal to ask for the password on. Use --password-stdin.")
    return sys.stdin.readline().rstrip("\r\n") if from_stdin else _prompt(name)


def _prompt(name: str) -> str:
    return str(typer.prompt(f"Password for {name}", hide_input=True, err=True))
