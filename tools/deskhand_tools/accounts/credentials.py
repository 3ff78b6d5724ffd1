"""What an account signs in with: a password, or an OAuth grant."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from deskhand_tools.accounts import store
from deskhand_tools.accounts.secrets import SECRETS, keep_password
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.workspace import Context, Workspace

if TYPE_CHECKING:
    from deskhand_tools.accounts.oauth.grant import Grant

Credential: TypeAlias = "str | Grant"

NO_KEYRING = "No system keyring is available, so the sign-in lasts only until Deskhand quits."
STILL_ALLOWED = (
    "To withdraw Deskhand's access on all your computers, use your provider's list of apps."
)


def of(workspace: Workspace, account: Account) -> Credential:
    """The account's password, or its grant, which is an `httpx2.Auth`."""
    if not account.issuer:
        return SECRETS.of(workspace).password(account)
    from deskhand_tools.accounts.oauth.grant import Grant  # Its libraries are slow to load.

    return Grant(workspace, account.secret_key, account.issuer, account.user)


def signed_in_like(ctx: Context, account: Account) -> list[Account]:
    """The accounts that sign in to the same issuer with the same address."""
    who = (account.issuer, account.user.casefold())
    return [one for one in store.list_all(ctx) if (one.issuer, one.user.casefold()) == who]


def keep(
    workspace: Workspace, account: Account, credential: Credential
) -> tuple[Account, tuple[str, ...]]:
    """Make it the account's. Returns the account as it now is, and any note for the user.

    Call it outside any transaction.
    """
    earlier = account
    if not isinstance(credential, str):
        with workspace.writing() as ctx:
            account = store.sign_in_with(ctx, account.id, credential.issuer, credential.key)
        lost = SECRETS.of(workspace).is_in_memory(credential.key)
        notes: tuple[str, ...] = (NO_KEYRING,) if lost else ()
    else:
        if account.issuer:
            with workspace.writing() as ctx:
                account = store.sign_in_with(ctx, account.id)
        notes = keep_password(workspace, account, credential)
    release(workspace, earlier.secret_key)
    return account, notes


def discard(workspace: Workspace, account: Account) -> None:
    """Drop the secret of an account that moves to other servers, and give it a new key.

    Otherwise a sync under way could send the old secret to the new servers, and a restored backup
    the new secret to the old ones.
    """
    with workspace.writing() as ctx:
        store.sign_in_with(ctx, account.id)
    release(workspace, account.secret_key)


def release(workspace: Workspace, key: str) -> None:
    """Delete the secret, unless an account uses it."""
    with workspace.reading() as ctx:
        used = any(account.secret_key == key for account in store.list_all(ctx))
    if key and not used:
        SECRETS.of(workspace).delete(key)


def sign_out(workspace: Workspace, removed: Account) -> tuple[str, ...]:
    """Delete what a removed account signed in with. Returns any note for the user.

    A grant is not revoked: Google would end that user's sign-in on every other computer too.
    """
    with workspace.reading() as ctx:
        is_last = removed.issuer and not signed_in_like(ctx, removed)
    release(workspace, removed.secret_key)
    return (STILL_ALLOWED,) if is_last else ()
