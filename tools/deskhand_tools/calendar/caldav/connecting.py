"""Connecting a CalDAV account, with its calendars and its task lists."""

from dataclasses import replace

from deskhand_tools.accounts.credentials import Credential
from deskhand_tools.calendar import calendars
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.dav.connecting import connect
from deskhand_tools.dav.protocols import CALDAV


def connect_caldav(
    workspace: Workspace, url: str, user: str, credential: Credential, allow_plain: bool = False
) -> Card:
    """Connect and sync it, and say where new events go from now on."""
    account_id, card = connect(workspace, CALDAV, url, user, credential, allow_plain)
    with workspace.reading() as ctx:
        usual = calendars.usual(ctx)
    if usual is None or usual.account_id != account_id:
        return card
    note = f"New events go to {usual.name!r}, unless you name another calendar."
    return replace(card, notes=(*card.notes, note))
