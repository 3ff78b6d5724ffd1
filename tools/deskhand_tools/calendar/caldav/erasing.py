"""What a removed calendar account leaves outside its own tables: undo records and quotes."""

from sqlalchemy import delete, func, select, update

from deskhand_tools.calendar import CALDAV, SUBSCRIPTION
from deskhand_tools.calendar.caldav.content import title
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage import erasure
from deskhand_tools.storage.redaction import ERASED, headline_only
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow
from deskhand_tools.storage.tables.core import ChangeRow, ChangeState, ImageRow


def before_removal(ctx: Context, account_id: int) -> None:
    """Erase the undo records of the account's events, and note how other texts name them."""
    calendars = ctx.db.scalars(select(CalendarRow.id).filter_by(account_id=account_id)).all()
    if calendars:
        _forget_events(ctx, list(calendars))
        _forget_sync_notes(ctx, account_id)


def _forget_events(ctx: Context, calendars: list[int]) -> None:
    theirs = EventRow.calendar_id.in_(calendars)
    for event_id, text in ctx.db.execute(select(EventRow.id, EventRow.text).where(theirs)).all():
        erasure.request(ctx.db, f"{Kind.EVENT}{event_id}", f"{title(text)}, ")
    of_events = ImageRow.table_name == EventRow.__tablename__
    was_theirs = func.json_extract(ImageRow.image, "$.calendar_id").in_(calendars)
    is_theirs = ImageRow.row_id.in_(select(EventRow.id).where(theirs))
    images = ctx.db.execute(
        delete(ImageRow)
        .where(of_events, was_theirs | is_theirs)
        .returning(ImageRow.change_id, func.json_extract(ImageRow.image, "$.text"))
    ).all()
    for text in {text for _, text in images if text}:
        erasure.request(ctx.db, quote=f"{title(text)}, ")
    for change_id in {change_id for change_id, _ in images}:
        line = ctx.db.get_one(ChangeRow, change_id)
        line.summary = headline_only(line.summary)
        if line.inverse:
            line.inverse, line.state = None, ChangeState.NOTE


def _forget_sync_notes(ctx: Context, account_id: int) -> None:
    """Blank the log's sync notes with the last account, since they do not say whose they are."""
    kinds = (CALDAV, SUBSCRIPTION)
    others = select(AccountRow.id).where(AccountRow.kind.in_(kinds), AccountRow.id != account_id)
    if ctx.db.scalar(others) is None:
        notes = update(ChangeRow).where(ChangeRow.who == "sync")
        ctx.db.execute(notes.values(summary=f"Synced: {ERASED}"))
