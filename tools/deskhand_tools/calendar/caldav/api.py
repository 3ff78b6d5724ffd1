"""What front ends call. The network libraries are slow to load, so they load on first use."""

from deskhand_tools.accounts import store
from deskhand_tools.calendar.caldav.collections import (
    Stopped,
    confirm_empty,
    forget_account,
    stopped,
)
from deskhand_tools.calendar.caldav.conflicts import Conflict, conflicts, resolve_conflict
from deskhand_tools.calendar.caldav.uploads import distrust_waiting, unsent
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.storage.tables.accounts import AccountKind

__all__ = [
    "Conflict",
    "Stopped",
    "confirm_empty",
    "conflicts",
    "connect_caldav",
    "distrust_waiting",
    "forget_account",
    "resolve_conflict",
    "stopped",
    "subscribe",
    "sync_account",
    "unsent",
]


def connect_caldav(
    workspace: Workspace, url: str, user: str, password: str, allow_plain: bool = False
) -> Card:
    """Test the connection, store the account and fetch its calendars. It waits on the network.

    Args:
        allow_plain: Take an address without a scheme as http://, which must be on this computer.
    """
    from deskhand_tools.calendar.caldav import connecting

    return connecting.connect(workspace, url, user, password, allow_plain)


def subscribe(workspace: Workspace, url: str, name: str = "") -> Card:
    """Follow an .ics address read-only. It waits on the network."""
    from deskhand_tools.calendar.caldav import subscriptions

    return subscriptions.subscribe(workspace, url, name)


def sync_account(workspace: Workspace, account_id: int) -> Card:
    """Fetch, and deliver what was approved. It does all it can before it raises `ToolError`."""
    from deskhand_tools.calendar.caldav import subscriptions, syncing

    with workspace.reading() as ctx:
        account = store.get(ctx, account_id)
    if account.kind == AccountKind.SUBSCRIPTION:
        return subscriptions.sync(workspace, account)
    return syncing.sync(workspace, account)
