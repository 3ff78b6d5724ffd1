"""The outbox: each approval to send a mail or a message, and what became of it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import defer

from deskhand_tools.core.result import Card, Item, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.mail import drafts
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.storage.tables.mail import Delivery as Delivery
from deskhand_tools.storage.tables.mail import OutboxRow
from deskhand_tools.text.plain import clipped

# After this long a mail may no longer be true ("I am on my way"), so it is approved again.
LONGEST_WAIT = timedelta(hours=2)
UNDER_WAY = (Delivery.WAITING, Delivery.SENDING)
SENT_SHOWN_FOR = timedelta(days=7)
WIFI_OFF = "You are offline: Wi-Fi is off."
TOO_LONG = "It waited too long to go without asking again."


@dataclass(frozen=True)
class Route:
    """How a Matrix message travels.

    Attributes:
        encrypted: The preview promised encryption.
        accepts: The room whose invitation the preview said would be accepted.
        room: Where it may have arrived already. A transaction id holds for one room and `device`.
        repeats: It takes the place of an attempt that may have arrived, and has that one's id.
    """

    encrypted: bool
    accepts: str = ""
    room: str = ""
    device: str = ""
    repeats: bool = False

    @property
    def in_doubt(self) -> bool:
        return bool(self.room) or self.repeats


@dataclass(frozen=True)
class Entry:
    """`letter` is the draft as approved. `refused` are the addresses that did not get it.

    A Matrix message has a `route`, and its letter has one recipient, no subject and no id.
    """

    id: int
    account_id: int
    letter: Draft
    message_id: str
    state: Delivery
    problem: str
    refused: tuple[str, ...]
    approved: datetime
    route: Route | None = None

    @property
    def tool(self) -> str:
        return "send_message" if self.route else "send_email"

    @property
    def in_doubt(self) -> bool:
        """It may have been delivered, though no server has said so."""
        handed_over = self.state == Delivery.WAITING and self.route and self.route.in_doubt
        return self.state == Delivery.UNKNOWN or bool(handed_over)

    def item(self) -> Item:
        if not self.route:
            return self.letter.item()
        (to,), body = self.letter.to, clipped(self.letter.body, drafts.SHOWN_BODY)
        return Item(
            to.name or to.address, to.address if to.name else "", body, "", self.letter.foreign
        )


def list_all(ctx: Context) -> list[Entry]:
    """What is not settled, and what was sent in the past week; the newest first."""
    old = (OutboxRow.state == Delivery.SENT) & (OutboxRow.approved < ctx.now - SENT_SHOWN_FOR)
    return entries(ctx, OutboxRow.state != Delivery.CLOSED, ~old)


def entries(ctx: Context, *conditions: ColumnElement[bool]) -> list[Entry]:
    query = select(OutboxRow).options(defer(OutboxRow.content)).where(*conditions)
    return [_entry(row) for row in ctx.db.scalars(query.order_by(OutboxRow.id.desc()))]


def get(ctx: Context, entry_id: int) -> Entry:
    return _entry(row_of(ctx, entry_id))


def latest_for(ctx: Context, draft_id: int) -> Entry | None:
    return next(iter(entries(ctx, OutboxRow.draft_id == draft_id)), None) if draft_id else None


def cancel(ctx: Context, entry_id: int) -> Result:
    """Withdraw an approval, or dismiss a failure. The draft stays."""
    row = row_of(ctx, entry_id)
    if row.state in (Delivery.SENDING, Delivery.SENT):
        raise ToolError("That is already with the server, and cannot be taken back.")
    unknown = _entry(row).in_doubt
    row.state, row.content = Delivery.CLOSED, None
    note = "It may have been delivered." if unknown else "It was not sent."
    card = Card("Removed from the outbox", (_entry(row).item(),), (note,))
    return Result(card, undo=False)


def distrust_waiting(ctx: Context) -> None:
    """After a backup is restored: what was waiting when it was made may have gone out since."""
    waiting = update(OutboxRow).where(OutboxRow.state.in_(UNDER_WAY))
    problem = "It was waiting when the backup was made."
    ctx.db.execute(waiting.values(state=Delivery.UNKNOWN, problem=problem))


def row_of(ctx: Context, entry_id: int) -> OutboxRow:
    row = ctx.db.get(OutboxRow, entry_id) if 0 < entry_id < 2**63 else None
    if row is None:
        raise NotFoundError(
            f"The outbox has no mail {entry_id}, and no such message.",
            command_hint="See 'deskhand outbox'.",
        )
    return row


def _entry(row: OutboxRow) -> Entry:
    return Entry(
        id=row.id,
        account_id=row.account_id,
        letter=drafts.from_columns(row.letter, id=row.draft_id, account_id=row.account_id),
        message_id=row.message_id,
        state=Delivery(row.state),
        problem=row.problem,
        refused=tuple(row.refused),
        approved=row.approved,
        route=Route(**row.letter["route"]) if "route" in row.letter else None,
    )
