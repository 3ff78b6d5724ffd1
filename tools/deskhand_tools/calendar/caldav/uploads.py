"""The queue of approved writes. Only the operations behind the approval gate add to it."""

from collections.abc import Iterable, Sequence

from sqlalchemy import delete, func, select, update

from deskhand_tools.accounts import store
from deskhand_tools.calendar.changes.writes import Edit
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.calendar import CalendarRow
from deskhand_tools.storage.tables.sync import UploadRow, UploadState

HELD = (UploadState.CONFLICT, UploadState.REFUSED)
UNSETTLED = (UploadState.CONFLICT, UploadState.DOUBTED)
SETTLE = "Choose which version to keep under Settings, Accounts."
SETTLE_HINT = "Or see 'deskhand conflicts'."


def account_of(ctx: Context, calendar_id: int) -> store.Account | None:
    calendar = ctx.db.get(CalendarRow, calendar_id)
    return store.get(ctx, calendar.account_id) if calendar and calendar.account_id else None


def outgoing(ctx: Context, edits: Sequence[Edit]) -> list[Edit]:
    """Those of the edits that a server is to get."""
    remote = {number for number in {edit.calendar_id for edit in edits} if account_of(ctx, number)}
    return [edit for edit in edits if edit.calendar_id in remote]


def accounts(ctx: Context, edits: Sequence[Edit]) -> list[store.Account]:
    found = (account_of(ctx, number) for number in sorted({edit.calendar_id for edit in edits}))
    return list({account.id: account for account in found if account}.values())


def is_move(edits: Sequence[Edit]) -> bool:
    """Whether they take one event out of a calendar and put it into another."""
    return len(edits) == 2 and edits[0].uid == edits[1].uid and edits[0].after is None


def leaves_account(ctx: Context, edits: Sequence[Edit]) -> bool:
    """Whether they move an event out of an account, which has to delete it there."""
    if not is_move(edits):
        return False
    source, target = (account_of(ctx, edit.calendar_id) for edit in edits)
    return source is not None and source != target


def recipients(ctx: Context, edits: Sequence[Edit]) -> list[str]:
    """Everyone whom a server may email about the edits: also those whom they take off an event."""
    from deskhand_tools.calendar.caldav import content

    found: dict[str, str] = {}
    for edit in edits:
        if account := account_of(ctx, edit.calendar_id):
            own = account.config.get("addresses", ())
            for person in (*content.people(edit.after), *content.people(edit.before)):
                if person.address.lower() not in own:
                    found.setdefault(person.address.lower() or person.name, str(person))
    return sorted(found.values(), key=str.casefold)


def require_settled(ctx: Context, edits: Iterable[Edit]) -> None:
    query = select(UploadRow.calendar_id, UploadRow.uid).where(UploadRow.state.in_(UNSETTLED))
    unsettled = {(calendar_id, uid) for calendar_id, uid in ctx.db.execute(query)}
    if any((edit.calendar_id, edit.uid) in unsettled for edit in edits):
        raise ToolError(
            f"That event has two versions, one here and one on the server. {SETTLE}",
            command_hint=SETTLE_HINT,
        )


def add(ctx: Context, edits: Iterable[Edit]) -> None:
    """Queue them in the transaction that uses up their approval."""
    from deskhand_tools.calendar.caldav import content

    for edit in edits:
        key = {"calendar_id": edit.calendar_id, "uid": edit.uid}
        ctx.db.execute(delete(UploadRow).filter_by(**key, state=UploadState.REFUSED))
        ctx.db.add(
            UploadRow(**key, label=content.title(edit.after or edit.before), text=edit.after)
        )


def unsent(ctx: Context, account_id: int, states: Iterable[str] = tuple(UploadState)) -> int:
    """How many approved writes the account's server does not have."""
    query = select(func.count()).select_from(UploadRow).join(CalendarRow)
    wanted = (CalendarRow.account_id == account_id) & UploadRow.state.in_(states)
    return ctx.db.scalar(query.where(wanted)) or 0


def distrust_waiting(ctx: Context) -> None:
    """Put a restored backup's waiting writes in doubt: they may have been sent and undone."""
    waiting = update(UploadRow).filter_by(state=UploadState.WAITING)
    ctx.db.execute(waiting.values(state=UploadState.DOUBTED))
