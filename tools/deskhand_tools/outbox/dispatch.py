"""What mail and messages share on their way out of the outbox: the turn, pauses and excuses."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from sqlalchemy import select

from deskhand_tools.accounts import locks
from deskhand_tools.accounts.server import CertificateError, HandshakeError, UnreachableError
from deskhand_tools.core import activity
from deskhand_tools.core.result import Card
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import sending
from deskhand_tools.network.backend import Radio, State
from deskhand_tools.network.system import NETWORK
from deskhand_tools.outbox import entries
from deskhand_tools.outbox.entries import TOO_LONG, WIFI_OFF, Delivery, Entry
from deskhand_tools.storage.tables.mail import OutboxRow
from deskhand_tools.text.phrasing import count

ORIGIN = activity.Origin("outbox")
LONGEST_PAUSE_MINUTES = 30
INTERRUPTED = "Deskhand was stopped just as the server took it."
UNSETTLED = {
    Delivery.WAITING: "waiting to be sent",
    Delivery.NOT_SENT: "not sent",
    Delivery.UNKNOWN: "that may or may not have been sent",
}


@contextmanager
def turn(workspace: Workspace) -> Iterator[None]:
    """Only its holder sends, so whatever is found "sending" was cut short.

    Such a mail is unknown. A message waits again, since its transaction id makes a retry safe.
    """
    with locks.holding(workspace, "outbox"):
        with workspace.writing() as ctx:
            for row in ctx.db.scalars(select(OutboxRow).filter_by(state=Delivery.SENDING)).all():
                repeatable = entries.get(ctx, row.id).route is not None
                row.state = Delivery.WAITING if repeatable else Delivery.UNKNOWN
                row.problem = INTERRUPTED
        yield


def claim(ctx: Context, entry_id: int) -> OutboxRow:
    """Mark it "sending", after which it can no longer be cancelled."""
    row = entries.row_of(ctx, entry_id)
    if row.state != Delivery.WAITING:
        raise ToolError("It was cancelled.")
    row.state = Delivery.SENDING
    return row


def pause(ctx: Context, row: OutboxRow, least: timedelta = timedelta()) -> None:
    """Leave a busy server alone, for longer each time."""
    row.attempts += 1
    minutes = min(2 ** (row.attempts - 1), LONGEST_PAUSE_MINUTES)
    row.not_before = ctx.now + max(timedelta(minutes=minutes), least)


def offline_reason(workspace: Workspace, error: ToolError) -> str:
    """The system's view of the network only explains a failure; it never prevents a try."""
    if not isinstance(error, UnreachableError | CertificateError | HandshakeError):
        return ""
    status = NETWORK.of(workspace).status()
    cut_off = isinstance(error, UnreachableError) and status.offline
    if cut_off and status.radio is Radio.OFF and status.switchable:
        return WIFI_OFF
    # A sign-in page answers in the server's place, with the wrong certificate.
    if cut_off or status.state is State.SIGN_IN:
        return f"{status.headline()}. {status.advice()}"
    return ""


def record(workspace: Workspace, tried: Iterable[Entry]) -> None:
    """Log what was settled in the background, and ask again for what waited too long."""
    settled = [entry for entry in tried if entry.state != Delivery.WAITING]
    with workspace.writing() as ctx:
        for entry in settled:
            card = Card(f"{'Message' if entry.route else 'Email'} {entry.state}", (entry.item(),))
            activity.note(ctx, ORIGIN, activity.summarise(card))
    for entry in settled:
        if entry.problem == TOO_LONG:
            Toolbox(workspace).perform(
                entry.tool, partial(sending.retry, entry_id=entry.id), ORIGIN
            )


def unsettled(ctx: Context, account_id: int, noun: str) -> list[str]:
    """What a sync has to say of the account's outbox."""
    states = [entry.state for entry in entries.list_all(ctx) if entry.account_id == account_id]
    return [
        f"{count(states.count(state), noun)} {words}. See the outbox."
        for state, words in UNSETTLED.items()
        if state in states
    ]
