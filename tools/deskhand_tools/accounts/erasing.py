"""What a removed account leaves outside its own tables: undo records, approvals and quotes."""

from sqlalchemy import delete, func, select, update

from deskhand_tools.core.approval import Gate
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage import erasure
from deskhand_tools.storage.redaction import ERASED, headline_only
from deskhand_tools.storage.tables.accounts import AccountKind, AccountRow
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow
from deskhand_tools.storage.tables.chat import PostRow, RoomRow
from deskhand_tools.storage.tables.core import ChangeRow, ChangeState, ImageRow
from deskhand_tools.storage.tables.mail import OutboxRow


def before_removal(ctx: Context, account_id: int) -> None:
    """Note how other texts name the account's things. Its mail notes itself when deleted."""
    erasure.request(ctx.db)
    for letter in ctx.db.scalars(select(OutboxRow.letter).filter_by(account_id=account_id)):
        quote = f"{letter['body']}\n" if "route" in letter else f"{letter['subject']}, to "
        erasure.request(ctx.db, quote=quote)
    posts = select(PostRow.body).join(RoomRow).where(RoomRow.account_id == account_id)
    for body in filter(None, ctx.db.scalars(posts).all()):
        erasure.request(ctx.db, quote=f"{body}\n")
    calendars = ctx.db.scalars(select(CalendarRow.id).filter_by(account_id=account_id)).all()
    if calendars:
        _forget_events(ctx, list(calendars))
        _forget_sync_notes(ctx, account_id)


def after_removal(ctx: Context) -> None:
    Gate(ctx.workspace.features).lapse_inapplicable(ctx)


def _forget_events(ctx: Context, calendars: list[int]) -> None:
    from deskhand_tools.calendar.caldav.content import title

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
    """They also name events that have left the server, but not the account that had them."""
    kinds = (AccountKind.CALDAV, AccountKind.SUBSCRIPTION)
    others = select(AccountRow.id).where(AccountRow.kind.in_(kinds), AccountRow.id != account_id)
    if ctx.db.scalar(others) is None:
        notes = update(ChangeRow).where(ChangeRow.who == "sync")
        ctx.db.execute(notes.values(summary=f"Synced: {ERASED}"))
