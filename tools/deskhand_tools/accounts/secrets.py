"""Passwords and tokens: in the system keyring, or else in memory for one run. Never in a file."""

import os
from collections.abc import Callable

from deskhand_tools.accounts import system_keyring
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.workspace import Service, Workspace
from deskhand_tools.errors import ToolError

SIGN_IN_AGAIN = "Sign in again."
VARIABLE = "DESKHAND_PASSWORD"
NO_KEYRING = (
    "No system keyring is available, so the password is not kept. It is asked for at each start."
)


class CredentialError(ToolError):
    """The account cannot sign in until the user acts. What was approved waits meanwhile."""


class SignInNeededError(CredentialError):
    """An OAuth grant is lost, revoked or too narrow."""

    def __init__(self, why: str, address: str) -> None:
        hint = f"Run 'deskhand account sign-in {address}'."
        super().__init__(f"{why} {SIGN_IN_AGAIN}", command_hint=hint)


class PasswordNeededError(CredentialError):
    """No password is at hand. Store one under `account.secret_key`, and try again."""

    def __init__(self, account: Account) -> None:
        variable = VARIABLE if account.signs_in else f"{VARIABLE}_{account.id}"
        super().__init__(
            f"The password for {account.name} is needed, because no keyring holds it.",
            command_hint=f"Run 'deskhand sync' in a terminal to enter it, or set {variable}.",
        )
        self.account = account


class SignedOutError(PasswordNeededError):
    """The server has ended a session that the password once began."""

    def __init__(self, account: Account) -> None:
        super().__init__(account)
        self.args = (f"Deskhand is signed out of {account.name}, so its password is needed.",)


class Secrets:
    """The passwords. A keyring may show its own prompt, so use this outside any transaction.

    Attributes:
        ask: Set by a front end that can prompt for an account's password.
    """

    def __init__(self) -> None:
        self.ask: Callable[[Account], str] | None = None
        self._memory: dict[str, str] = {}

    def password(self, account: Account) -> str:
        """The password from memory, the keyring, the environment or `ask`, in that order."""
        password = self._at_hand(account)
        if not password and self.ask and (password := self.ask(account)):
            self._memory[account.secret_key] = password
        if not password:
            raise PasswordNeededError(account)
        return password

    def get(self, key: str) -> str | None:
        return self._memory.get(key) or system_keyring.read(key)

    def is_in_memory(self, key: str) -> bool:
        return key in self._memory

    def store(self, key: str, secret: str) -> bool:
        """Keep the secret, and say whether the keyring has it. If not, it lasts for this run."""
        if system_keyring.write(key, secret):
            self._memory.pop(key, None)
            return True
        self._memory[key] = secret
        return False

    def delete(self, key: str) -> None:
        self._memory.pop(key, None)
        system_keyring.delete(key)

    def _at_hand(self, account: Account) -> str:
        shared = os.environ.get(VARIABLE, "") if account.signs_in else ""
        return self.get(account.secret_key) or os.environ.get(f"{VARIABLE}_{account.id}", shared)


SECRETS = Service(lambda workspace: Secrets())


def keep_password(workspace: Workspace, account: Account, password: str) -> tuple[str, ...]:
    """Store the password, and return any note for the user. Call it outside any transaction."""
    return () if SECRETS.of(workspace).store(account.secret_key, password) else (NO_KEYRING,)
