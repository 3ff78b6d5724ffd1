"""Verifying Deskhand's device with the recovery key, which is neither stored nor sent."""

from deskhand_tools.accounts import store
from deskhand_tools.core import activity
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.matrix import MATRIX
from deskhand_tools.matrix.client import link

NOT_KEPT = "Other apps now take this device for yours. The recovery key was not kept."


def is_verified(account: store.Account) -> bool:
    """Whether the user's identity had signed the device at the last sync."""
    return bool(account.config.get("verified"))


def find_account(ctx: Context, id_or_name: str = "") -> store.Account:
    """The Matrix account of that number or id; with none given, the only one."""
    found = [store.find(ctx, id_or_name)] if id_or_name else store.list_all(ctx, MATRIX)
    if not found:
        raise NotFoundError("No Matrix account is connected.")
    if len(found) > 1:
        raise ToolError("Several Matrix accounts are connected. Name one by its Matrix id.")
    if found[0].kind != MATRIX:
        raise ToolError(f"{found[0].name} is not a Matrix account, so it has no device to verify.")
    return found[0]


def verify_device(workspace: Workspace, account: store.Account, recovery_key: str) -> Card:
    """Sign the device with the user's identity. A security phrase does as well as the key."""
    link.require_library()
    from deskhand_tools.matrix.client import cross_signing, signing_in

    if not recovery_key.strip():
        raise ToolError("The recovery key is needed.")
    with signing_in.connection(workspace, account) as connection:
        connection.fetch()  # A new device publishes its keys at its first fetch.
        cross_signing.sign(connection.server, connection.keys.device, recovery_key)
        with workspace.writing() as ctx:
            store.configure(ctx, account.id, verified=True)
            activity.note(ctx, store.ORIGIN, f"Matrix device verified: {account.name}")
    return Card("Device verified", (Item(account.name, connection.device),), (NOT_KEPT,))
