"""What a feature declares for each kind of account that it adds."""

from abc import abstractmethod
from typing import Protocol, runtime_checkable

from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.feature import declared
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError

WHERE_KEPT = (
    "It is kept in the system's keyring, never in a file. On a computer with no keyring it lasts"
    " until you quit Deskhand."
)


@runtime_checkable
class AccountProvider(Protocol):
    """One kind of account. Subclass it to inherit the defaults.

    The window loads every provider, so one imports its network libraries inside its methods.

    Attributes:
        kind: Stored with each account, so it never changes.
        title: What the window calls the kind, such as "Mail".
        slow: A sync can take long, so the other kinds go first.
        locks: Its own locks, to hold while an account is removed.
        secret_name: What the user enters when the keyring has lost it.
        secret_help: What becomes of that.
        keeps_secret: False if it only signs in, so that there is no need to change it here.
        removal_warning: What the user is told before an account is removed.
    """

    kind: str
    title: str
    icon: str
    slow: bool = False
    locks: tuple[str, ...] = ()
    secret_name: str = "Password"
    secret_help: str = WHERE_KEPT
    keeps_secret: bool = True
    removal_warning: str = (
        "Its copy on this computer and its sign-in are forgotten, and nothing on its server is"
        " changed. Mail and edits that still wait to go there stay on this computer."
    )

    @abstractmethod
    def sync(
        self, workspace: Workspace, account: Account, eager: bool, progress: SyncProgress
    ) -> Card:
        """Fetch, and deliver what was approved. With `eager`, even what the server put off."""

    def disconnect(self, workspace: Workspace, account: Account) -> str:
        """Begin a removal with what fits in no transaction, and return a note for the user."""
        return "Nothing on its server was changed."

    def forget(self, ctx: Context, account: Account) -> None:
        """Erase the account's local copy, in the transaction that deletes the account."""
        return

    def after_restore(self, ctx: Context) -> None:
        """Hold back what waits in a restored backup, since it may have gone out since."""
        return


class UnknownProvider(AccountProvider):
    """Stands in for a feature that is gone, so that its accounts can still be seen and removed."""

    kind, title, icon = "", "Unknown", "warning"

    def sync(
        self, workspace: Workspace, account: Account, eager: bool, progress: SyncProgress
    ) -> Card:
        raise ToolError(f"This Deskhand cannot sync an account of the kind {account.kind!r}.")


def provider_of(workspace: Workspace, kind: str) -> AccountProvider:
    providers = declared(workspace.features, "account_providers")
    return next((one for one in providers if one.kind == kind), UnknownProvider())
