"""The calendar's edits in the terms of the queue of approved writes."""

from collections.abc import Iterable

from deskhand_tools.accounts.store import Account
from deskhand_tools.calendar.caldav.events import EVENTS
from deskhand_tools.calendar.changes.writes import Edit
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav import uploads
from deskhand_tools.dav.items import Write
from deskhand_tools.dav.kind import Copy


def account_of(ctx: Context, calendar_id: int) -> Account | None:
    return uploads.account_of(ctx, Copy(EVENTS, calendar_id))


def as_writes(edits: Iterable[Edit]) -> list[Write]:
    return [Write(edit.calendar_id, edit.uid, edit.before, edit.after) for edit in edits]
