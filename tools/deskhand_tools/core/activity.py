"""The activity log, and undo and redo over it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, func, select, update

from deskhand_tools.core.result import Card, Item, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.storage import journal
from deskhand_tools.storage.tables.core import ChangeRow, ChangeState, ImageRow

UNDO_DEPTH = 1000
SUMMARY_ITEMS = 3
IS_LOOK_UP = (ChangeRow.state == ChangeState.NOTE) & ChangeRow.summary.startswith("Asked ")


@dataclass(frozen=True)
class Origin:
    """Who asked for a change: "assistant", "window" or "command line"."""

    who: str
    request: str = ""

    @property
    def is_user(self) -> bool:
        """Whether the user gave the values themselves, with no model between."""
        return self.who in ("window", "command line")


@dataclass(frozen=True)
class Change:
    id: int
    at: datetime
    summary: str
    origin: Origin
    undone: bool
    can_undo: bool


@contextmanager
def recording(ctx: Context, origin: Origin) -> Iterator[ChangeRow]:
    """Open a line in the log, and keep under it the earlier state of every row written."""
    row = ChangeRow(
        at=ctx.now, summary="", who=origin.who, request=origin.request, state=ChangeState.DONE
    )
    ctx.db.add(row)
    ctx.db.flush()
    with journal.recording(ctx.db, row.id):
        yield row


def close(ctx: Context, row: ChangeRow, result: Result, approved: bool = False) -> int | None:
    """Finish the line and return its id. Work that changed nothing leaves no line."""
    if not approved and not journal.has_images(ctx.db, row.id):
        ctx.db.delete(row)
        return None
    row.summary = summarise(result.card)
    if isinstance(result.undo, Proposal):
        row.inverse = {"operation": result.undo.operation, "payload": result.undo.payload}
    elif not result.undo:
        row.state = ChangeState.FINAL
    _retire(ctx)
    return row.id


def note(ctx: Context, origin: Origin, summary: str) -> None:
    """Log something that cannot be undone, such as a change that arrived from a server."""
    ctx.db.add(
        ChangeRow(
            at=ctx.now,
            summary=summary,
            who=origin.who,
            request=origin.request,
            state=ChangeState.NOTE,
        )
    )


def rewrite(ctx: Context, change_id: int, summary: str) -> None:
    ctx.db.get_one(ChangeRow, change_id).summary = summary


def summarise(card: Card) -> str:
    rows = [", ".join(filter(None, (card.title_of(item), item.detail))) for item in card.items]
    more = f"; and {len(rows) - SUMMARY_ITEMS:,} more" if len(rows) > SUMMARY_ITEMS else ""
    return f"{card.headline}: {'; '.join(rows[:SUMMARY_ITEMS])}{more}" if rows else card.headline


def changes(ctx: Context, limit: int = 200) -> list[Change]:
    """The lines of the log, the newest first."""
    query = select(ChangeRow).order_by(ChangeRow.id.desc()).limit(limit)
    return [_change(row) for row in ctx.db.scalars(query)]


def get(ctx: Context, change_id: int) -> Change | None:
    row = ctx.db.get(ChangeRow, change_id) if 0 < change_id < 2**63 else None
    return _change(row) if row else None


def can_redo(ctx: Context) -> bool:
    return _last_undone(ctx) is not None


def forget_requests(ctx: Context) -> None:
    """Drop the user's words from the log, and the lines that only record a look-up."""
    ctx.db.execute(update(ChangeRow).values(request=""))
    ctx.db.execute(delete(ChangeRow).where(IS_LOOK_UP))


def undo(ctx: Context, change_id: int | None = None) -> Result | Proposal:
    """Take back one change, by default the latest. One made in an account is only proposed."""
    row = _to_undo(ctx, change_id)
    if row.inverse:
        return Proposal(row.inverse["operation"], row.inverse["payload"], undoes=row.id)
    if later := journal.later_change(ctx.db, row.id):
        raise ToolError(f"A later change builds on this one. Undo that first: {later.summary}")
    journal.swap(ctx.db, row.id)
    row.undone_order = (ctx.db.scalar(select(func.max(ChangeRow.undone_order))) or 0) + 1
    row.state = ChangeState.UNDONE
    return Result(Card("Undone", (Item(row.summary),)))


def mark_reversed(ctx: Context, change_id: int, by: ChangeRow) -> None:
    """Record that `by` reversed a change, so that the next undo passes over both."""
    by.state = ChangeState.NOTE
    ctx.db.get_one(ChangeRow, change_id).state = ChangeState.DROPPED


def redo(ctx: Context) -> Result:
    row = _last_undone(ctx)
    if row is None:
        raise ToolError("There is nothing to redo.")
    journal.swap(ctx.db, row.id)
    row.state, row.undone_order = ChangeState.DONE, None
    return Result(Card("Redone", (Item(row.summary),)))


def _to_undo(ctx: Context, change_id: int | None) -> ChangeRow:
    standing = (ChangeState.DONE, ChangeState.FINAL)
    # The empty summary is the line of the work that is running now.
    query = select(ChangeRow).where(ChangeRow.state.in_(standing), ChangeRow.summary != "")
    if change_id is not None:
        query = query.where(ChangeRow.id == min(change_id, 2**63 - 1))
    row = ctx.db.scalars(query.order_by(ChangeRow.id.desc()).limit(1)).first()
    if row is None:
        raise ToolError("There is nothing to undo.")
    if row.state == ChangeState.FINAL:
        raise ToolError(
            f"This cannot be undone: {row.summary}. Pick an earlier change in the activity log."
        )
    return row


def _last_undone(ctx: Context) -> ChangeRow | None:
    query = select(ChangeRow).where(ChangeRow.state == ChangeState.UNDONE)
    return ctx.db.scalars(query.order_by(ChangeRow.undone_order.desc()).limit(1)).first()


def _retire(ctx: Context) -> None:
    """Drop what could be redone, as any editor does, and what is too old to undo."""
    undone = ChangeRow.state == ChangeState.UNDONE
    done = ChangeRow.state == ChangeState.DONE
    beyond = select(ChangeRow.id).where(done).order_by(ChangeRow.id.desc()).offset(UNDO_DEPTH)
    old = done & (ChangeRow.id <= (ctx.db.scalar(beyond.limit(1)) or 0))
    for retired, state in ((undone, ChangeState.DROPPED), (old, ChangeState.FINAL)):
        ids = select(ChangeRow.id).where(retired)
        ctx.db.execute(delete(ImageRow).where(ImageRow.change_id.in_(ids)))
        ctx.db.execute(update(ChangeRow).where(retired).values(state=state, undone_order=None))


def _change(row: ChangeRow) -> Change:
    undone = row.state in (ChangeState.UNDONE, ChangeState.DROPPED)
    origin = Origin(row.who, row.request)
    return Change(row.id, row.at, row.summary, origin, undone, row.state == ChangeState.DONE)
