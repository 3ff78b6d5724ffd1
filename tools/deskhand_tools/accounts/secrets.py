"""Passwords: in the system keyring, or else in memory until the program ends. Never in a file."""

import os
from collections.abc import Callable
from contextlib import suppress

from deskhand_tools.accounts.store import Account
from deskhand_tools.core.workspace import Service, Workspace
from deskhand_tools.errors import ToolError

SERVICE = "Deskhand"
VARIABLE = "DESKHAND_PASSWORD"
NO_KEYRING = (
    "No system keyring is available, so the password is not kept. It is asked for at each start."
)


class PasswordNeededError(ToolError):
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
        return self._memory.get(key) or _read(key)

    def store(self, key: str, secret: str) -> bool:
        """Keep the secret, and say whether the keyring has it. If not, it lasts for this run."""
        import keyring

        with suppress(Exception):  # Each backend raises its own platform's errors.
            keyring.set_password(SERVICE, key, secret)
        # Some backends take a write and drop it.
        if _read(key) == secret:
            self._memory.pop(key, None)
            return True
        self._memory[key] = secret
        return False

    def delete(self, key: str) -> None:
        import keyring

        self._memory.pop(key, None)
        with suppress(Exception):
            keyring.delete_password(SERVICE, key)

    def _at_hand(self, account: Account) -> str:
        shared = os.environ.get(VARIABLE, "") if account.signs_in else ""
        return self.get(account.secret_key) or os.environ.get(f"{VARIABLE}_{account.id}", shared)


SECRETS = Service(lambda workspace: Secrets())


def keep_password(workspace: Workspace, account: Account, password: str) -> tuple[str, ...]:
    """Store the password, and return any note for the user. Call it outside any transaction."""
    return () if SECRETS.of(workspace).store(account.secret_key, password) else (NO_KEYRING,)


def _read(key: str) -> str | None:
    import keyring

    try:
        return keyring.get_password(SERVICE, key)
    except Exception:  # None there, locked, or its service is gone.
        return None
