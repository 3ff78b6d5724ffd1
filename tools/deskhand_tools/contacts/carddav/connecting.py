"""Connecting a CardDAV account."""

from dataclasses import replace

from deskhand_tools.accounts.credentials import Credential
from deskhand_tools.contacts import books
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.dav.connecting import connect
from deskhand_tools.dav.protocols import CARDDAV


def connect_carddav(
    workspace: Workspace, url: str, user: str, credential: Credential, allow_plain: bool = False
) -> Card:
    """Connect and sync it, and say where new contacts go from now on."""
    account_id, card = connect(workspace, CARDDAV, url, user, credential, allow_plain)
    with workspace.reading() as ctx:
        usual = books.usual(ctx)
    if usual.account_id != account_id:
        return card
    note = f"New contacts go to {usual.name!r}. Those that you had stay on this computer."
    return replace(card, notes=(*card.notes, note))
