"""Sending edits, for the callers that do not use `deskhand_tools.dav` yet."""

from collections.abc import Sequence

from deskhand_tools.calendar.caldav.events import EVENTS
from deskhand_tools.calendar.caldav.uploads import as_writes
from deskhand_tools.calendar.changes.writes import Edit
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.dav import receipts


def send_now(workspace: Workspace, edits: Sequence[Edit], card: Card) -> Card:
    return receipts.send_now(workspace, EVENTS, as_writes(edits), card)
