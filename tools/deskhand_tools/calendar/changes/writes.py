"""The one way that stored events change: `commit` decides, and `apply` writes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from sqlalchemy import delete, insert, select, update

from deskhand_tools.core.result import Card, Item, Kind, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow

OPERATION = "calendar.edit"
MOST_UNASKED = 3
UNDONE = "Undone"
NEW_ID = "?"  # Stands in a card's refs for the id that the last edit's item is about to get.
STALE = "The event has changed in the meantime. Look at it again, then repeat the change."


@dataclass(frozen=True)
class Edit:
    """One item's whole text. `before` is None for a new item, and `after` for a deleted one."""

    calendar_id: int
    uid: str
    before: str | None
    after: str | None
    foreign: bool = False

    def reversed(self) -> "Edit":
        return replace(self, before=self.after, after=self.before)


@dataclass(frozen=True)
class Batch:
    """Edits that stand or fall together.

    Attributes:
        card: The receipt, whose items and notes also make the preview.
        question: What approval asks, such as "Delete 5 events?".
        verb: The label of its button.
        dropped_calendar: A calendar to remove once the edits have emptied it.
        mailed: The UIDs of the meetings whose other people Deskhand mails about it.
        untold: The addresses, in lower case, that the user took off those mails.
    """

    edits: tuple[Edit, ...]
    card: Card
    question: str
    verb: str
    dropped_calendar: int | None = None
    mailed: tuple[str, ...] = ()
    untold: tuple[str, ...] = ()

    @property
    def takes_back(self) -> bool:
        return self.card.headline == UNDONE

    def proposal(self) -> Proposal:
        return Proposal(OPERATION, asdict(self))

    @classmethod
    def of(cls, payload: Payload) -> "Batch":
        card = payload["card"]
        items = tuple(Item(**item) for item in card["items"])
        edits = tuple(Edit(**edit) for edit in payload["edits"])
        card = Card(card["headline"], items, tuple(card["notes"]))
        mailed, untold = (tuple(payload.get(key, ())) for key in ("mailed", "untold"))
        asked = payload["question"], payload["verb"]
        return cls(edits, card, *asked, payload["dropped_calendar"], mailed, untold)


def commit(ctx: Context, batch: Batch, deleting: int = 0, ask: bool = False) -> Result | Proposal:
    """Apply a batch, or propose it. `deleting` counts the items that lose occurrences or go."""
    in_account = any(calendar.account_id for calendar in calendars_of(ctx, batch.edits))
    if ask or in_account or deleting > MOST_UNASKED:
        for edit in batch.edits:
            if edit.after is not None:
                derive(edit.after)  # Refuse now what could not be stored after approval.
        return batch.proposal()
    return apply(ctx, batch)


def apply(ctx: Context, batch: Batch) -> Result:
    check(ctx, batch)
    store(ctx, batch.edits)
    if batch.dropped_calendar:
        ctx.db.execute(delete(CalendarRow).where(CalendarRow.id == batch.dropped_calendar))
    return Result(_with_refs(ctx, batch))


def check(ctx: Context, batch: Batch) -> None:
    """Refuse a batch that was made from other data than is stored now."""
    calendars_of(ctx, batch.edits)
    for edit in batch.edits:
        if ctx.db.scalar(select(EventRow.text).filter_by(**_key(edit))) != edit.before:
            raise ToolError(STALE)
    if batch.dropped_calendar:
        uids = ctx.db.scalars(select(EventRow.uid).filter_by(calendar_id=batch.dropped_calendar))
        if set(uids) != {edit.uid for edit in batch.edits}:
            raise ToolError("The calendar has gained events in the meantime. Delete it again.")


def store(
    ctx: Context, edits: Sequence[Edit], derived: Mapping[str, dict[str, Any]] | None = None
) -> None:
    """Write rows, with no questions asked: for imports, and for what arrives from a server.

    Args:
        derived: Columns that the caller has already worked out, by UID.
    """
    ctx.db.flush()
    connection, new = ctx.db.connection(), []
    for edit in edits:
        if edit.after is None:
            connection.execute(delete(EventRow).filter_by(**_key(edit)))
            continue
        columns = derived[edit.uid] if derived else derive(edit.after)
        values = columns | {"text": edit.after, "foreign": edit.foreign}
        if edit.before is None:
            new.append(values | _key(edit))
        else:
            connection.execute(update(EventRow).filter_by(**_key(edit)).values(values))
    if new:
        connection.execute(insert(EventRow), new)


def derive(text: str) -> dict[str, Any]:
    from deskhand_tools.calendar.ical import component, to_index

    return to_index.columns(to_index.read(component.parse(text)))


def calendars_of(ctx: Context, edits: Sequence[Edit]) -> list[CalendarRow]:
    """The calendars that the edits write to. Each must be there, and must allow it."""
    found = []
    for calendar_id in sorted({edit.calendar_id for edit in edits}):
        calendar = ctx.db.get(CalendarRow, calendar_id)
        if calendar is None:
            raise ToolError("That calendar no longer exists. Choose another.")
        if calendar.read_only:
            raise ToolError(
                f"The calendar {calendar.name!r} is read-only. Change it where it comes from."
            )
        found.append(calendar)
    return found


def _key(edit: Edit) -> dict[str, Any]:
    return {"calendar_id": edit.calendar_id, "uid": edit.uid}


def _with_refs(ctx: Context, batch: Batch) -> Card:
    placeholder = f"{Kind.EVENT}{NEW_ID}"
    if not any(item.ref.startswith(placeholder) for item in batch.card.items):
        return batch.card
    number = ctx.db.scalars(select(EventRow.id).filter_by(**_key(batch.edits[-1]))).one()
    items = (replace(item, ref=item.ref.replace(NEW_ID, str(number))) for item in batch.card.items)
    return replace(batch.card, items=tuple(items))
