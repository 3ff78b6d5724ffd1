"""Moving an event between two calendars of one account.

A move is queued as a deletion and an addition. Sent like that, it would decline or cancel a
meeting (RFC 6638, 3.2.3), so the deletion is delivered as a MOVE. The addition then finds the
event in its place, and writes only if it was also edited.
"""

from hashlib import sha256

from sqlalchemy import Select, delete, select, update

from deskhand_tools.calendar.caldav import content, reconcile
from deskhand_tools.calendar.caldav.collections import ORIGIN
from deskhand_tools.calendar.caldav.content import Resource
from deskhand_tools.core import activity
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow
from deskhand_tools.storage.tables.sync import RemoteRow, UploadRow, UploadState

NOT_MOVED = (
    "The server would not move it. It stays in its calendar, since deleting it there would"
    " decline or cancel it."
)
# Besides a final refusal, the answers of servers that cannot move, or not to that place.
CANNOT_MOVE = (501, 502)


def new_href(ctx: Context, row: UploadRow) -> str:
    """A new event's URL: the same at each attempt, and free of the UID's characters."""
    name = sha256(row.uid.encode()).hexdigest()[:32]
    return f"{ctx.db.get_one(CalendarRow, row.calendar_id).url}{name}.ics"


def arrival(ctx: Context, row: UploadRow) -> UploadRow | None:
    """The addition that, with this deletion, makes a move."""
    later = ctx.db.scalars(
        _in_account(ctx, row).where(UploadRow.id > row.id).order_by(UploadRow.id)
    )
    one = later.first()
    if row.text is not None or one is None or one.calendar_id == row.calendar_id:
        return None
    return one if one.text and one.state == UploadState.WAITING else None


def must_wait(ctx: Context, row: UploadRow) -> bool:
    """Whether an earlier write to the event is still to be sent, in another calendar."""
    earlier = _in_account(ctx, row).where(
        UploadRow.id < row.id, UploadRow.state == UploadState.WAITING
    )
    return any(one.calendar_id != row.calendar_id for one in ctx.db.scalars(earlier))


def is_kept_elsewhere(ctx: Context, row: UploadRow) -> bool:
    other = (EventRow.uid == row.uid) & (EventRow.calendar_id != row.calendar_id)
    return ctx.db.scalar(select(EventRow.id).where(other)) is not None


def record(ctx: Context, row: UploadRow, target: UploadRow, moved: Resource) -> None:
    """Record a move. The base follows the event, so an edit made meanwhile is still noticed."""
    old = ctx.db.get(RemoteRow, (row.calendar_id, row.uid))
    digest, key = old.digest if old else "", {"calendar_id": target.calendar_id, "uid": row.uid}
    ctx.db.execute(delete(RemoteRow).filter_by(calendar_id=row.calendar_id, uid=row.uid))
    ctx.db.merge(RemoteRow(**key, href=moved.href, etag="", digest=digest))
    ctx.db.delete(row)
    ctx.db.flush()
    is_last = not ctx.db.scalar(
        select(UploadRow.id).filter_by(uid=row.uid).where(UploadRow.id > target.id)
    )
    only_moved = is_last and content.digest(target.text or "") == digest
    if only_moved and content.digest(moved.text) != digest and (theirs := content.readable(moved)):
        reconcile.adopt(ctx, target.calendar_id, {row.uid: theirs})
        ctx.db.delete(target)


def take_back(ctx: Context, row: UploadRow) -> None:
    """Leave the event where the server has it. Any edits that came with the move still go."""
    later = list(
        ctx.db.scalars(_in_account(ctx, row).where(UploadRow.id > row.id).order_by(UploadRow.id))
    )
    last = later[-1]
    here = update(EventRow).filter_by(calendar_id=last.calendar_id, uid=row.uid)
    ctx.db.execute(here.values(calendar_id=row.calendar_id))
    row.text = last.text
    for one in later:
        ctx.db.delete(one)
    activity.note(ctx, ORIGIN, f"Not moved: {row.label}. {NOT_MOVED}")


def _in_account(ctx: Context, row: UploadRow) -> Select[UploadRow]:
    account_id = ctx.db.get_one(CalendarRow, row.calendar_id).account_id
    query = select(UploadRow).join(CalendarRow).where(CalendarRow.account_id == account_id)
    return query.where(UploadRow.uid == row.uid)
