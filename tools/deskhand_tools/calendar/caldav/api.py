"""What front ends call. The network libraries are slow to load, so they load on first use."""

from deskhand_tools.calendar.caldav.collections import (
    Stopped,
    confirm_empty,
    stopped,
)
from deskhand_tools.calendar.caldav.conflicts import Conflict, conflicts, resolve_conflict
from deskhand_tools.calendar.caldav.uploads import unsent
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Workspace

__all__ = [
    "Conflict",
    "Stopped",
    "confirm_empty",
    "conflicts",
    "connect_caldav",
    "resolve_conflict",
    "stopped",
    "subscribe",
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
