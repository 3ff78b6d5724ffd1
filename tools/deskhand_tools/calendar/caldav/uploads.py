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


def outgoing(ctx: Context, edits: Iterable[Edit]) -> list[Edit]:
    return [edit for edit in edits if account_of(ctx, edit.calendar_id)]


def unsent(ctx: Context, account_id: int) -> int:
    return uploads.unsent(ctx, account_id)


def accounts(ctx: Context, edits: Iterable[Edit]) -> list[Account]:
    return uploads.accounts(ctx, EVENTS, as_writes(edits))


def leaves_account(ctx: Context, edits: Iterable[Edit]) -> bool:
    return uploads.leaves_account(ctx, EVENTS, as_writes(edits))


def recipients(ctx: Context, edits: Iterable[Edit]) -> list[str]:
    return uploads.recipients(ctx, EVENTS, as_writes(edits))


def require_settled(ctx: Context, edits: Iterable[Edit]) -> None:
    return uploads.require_settled(ctx, EVENTS, as_writes(edits))


def add(ctx: Context, edits: Iterable[Edit]) -> None:
    return uploads.add(ctx, EVENTS, as_writes(edits))
