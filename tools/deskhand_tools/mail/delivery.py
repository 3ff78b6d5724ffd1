"""Delivering what was approved, at most once.

An entry is marked "sending" on disk before the server can accept it, and only the holder of the
"outbox" lock sends. So an entry that the next holder finds "sending" was cut short: it is unknown.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import partial

from sqlalchemy import update

from deskhand_tools import activity
from deskhand_tools.accounts import book, locks
from deskhand_tools.accounts.secrets import PasswordNeededError
from deskhand_tools.accounts.server import CertificateError, HandshakeError, UnreachableError
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import account, composing, filing, outbox, sending, smtp
from deskhand_tools.mail.account import CLEARING, FULL, FULL_ADVICE, RemediableError
from deskhand_tools.mail.outbox import Delivery, Entry
from deskhand_tools.network.backend import Radio, State
from deskhand_tools.result import Card, Item
from deskhand_tools.storage.tables.mail import OutboxRow
from deskhand_tools.toolbox import Toolbox
from deskhand_tools.workspace import Workspace

ORIGIN = activity.Origin("outbox")
LONGEST_PAUSE_MINUTES = 30
WIFI_OFF = "You are offline: Wi-Fi is off."
INTERRUPTED = "Deskhand was stopped just as the server took the mail."
TOO_LONG = "It waited too long to go without asking again."
REMEDIES = {WIFI_OFF: ("set_wifi", "send_email"), FULL: (*CLEARING, "send_email")}


def deliver(workspace: Workspace, entry_id: int) -> Card:
    """Try one entry now. Anything but "sent" is a `ToolError` that gives the next step."""
    try:
        with _turn(workspace):
            entry = _attempt(workspace, entry_id)
            went = entry.state in (Delivery.SENT, Delivery.UNKNOWN)
            notes = filing.file_waiting(workspace, entry.account_id) if went else ()
    except locks.BusyError:
        raise ToolError("Not sent yet. It waits in the outbox, behind other mail.") from None
    with workspace.reading() as ctx:
        entry = outbox.get(ctx, entry_id)
    if entry.state != Delivery.SENT:
        raise RemediableError(_explained(entry), *REMEDIES.get(entry.problem, ()))
    sent = replace(entry.letter.item(), ref="")
    if not entry.refused:
        return Card("Email sent", (sent,), notes, CLEARING if filing.NO_ROOM in notes else ())
    refused = Item("Not delivered", ", ".join(entry.refused), foreign=entry.letter.foreign)
    advice = "The server refused some addresses. A draft to them alone is kept, to be corrected."
    return Card("Email sent to some of its recipients", (sent, refused), (advice, *notes))


def deliver_waiting(workspace: Workspace, account_id: int, eager: bool) -> list[Entry]:
    """Try all that waits, the oldest first. `eager` ends a pause that a server asked for."""
    with _turn(workspace):
        with workspace.reading() as ctx:
            due = OutboxRow.not_before.is_(None) | (OutboxRow.not_before <= ctx.now)
            waiting = (OutboxRow.account_id == account_id, OutboxRow.state == Delivery.WAITING)
            entries = outbox.entries(ctx, *waiting, *(() if eager else (due,)))
        tried = [_attempt(workspace, entry.id) for entry in reversed(entries)]
    with workspace.writing() as ctx:
        for entry in tried:
            if entry.state != Delivery.WAITING:
                card = Card(f"Email {entry.state}", (entry.letter.item(),))
                activity.note(ctx, ORIGIN, activity.summarise(card))
    for entry in tried:
        if entry.problem == TOO_LONG:
            Toolbox(workspace).perform(
                "send_email", partial(sending.retry, entry_id=entry.id), ORIGIN
            )
    return tried


@contextmanager
def _turn(workspace: Workspace) -> Iterator[None]:
    with locks.holding(workspace, "outbox"):
        with workspace.writing() as ctx:
            cut_short = update(OutboxRow).filter_by(state=Delivery.SENDING)
            ctx.db.execute(cut_short.values(state=Delivery.UNKNOWN, problem=INTERRUPTED))
        yield


def _attempt(workspace: Workspace, entry_id: int) -> Entry:
    with workspace.reading() as ctx:
        entry, content = outbox.get(ctx, entry_id), outbox.row_of(ctx, entry_id).content
        own, waited = account.get(ctx, entry.account_id), abs(ctx.now - entry.approved)
    if entry.state != Delivery.WAITING or content is None:
        return entry
    if waited > outbox.LONGEST_WAIT:
        return _settle(workspace, entry_id, Delivery.NOT_SENT, TOO_LONG)
    recipients = [composing.wire_address(party.address) for party in entry.letter.recipients]
    sender, commit = composing.wire_address(own.address), partial(_claim, workspace, entry_id)
    try:
        with workspace.mail_link.sending(own) as transmit:
            transmit(sender, recipients, content, commit)
            return _settle(workspace, entry_id, Delivery.SENT)
    except ToolError as error:
        state, problem = _meaning(workspace, error)
        return _settle(workspace, entry_id, state, problem, isinstance(error, smtp.LaterError))


def _claim(workspace: Workspace, entry_id: int, refused: list[str]) -> None:
    with workspace.writing() as ctx:
        row = outbox.row_of(ctx, entry_id)
        if row.state != Delivery.WAITING:
            raise ToolError("It was cancelled.")
        row.state, row.refused = Delivery.SENDING, refused


def _meaning(workspace: Workspace, error: ToolError) -> tuple[Delivery, str]:
    """The system's view of the network only explains a failure; it never prevents a try."""
    if isinstance(error, smtp.UnknownOutcomeError):
        return Delivery.UNKNOWN, str(error)
    if isinstance(error, UnreachableError | CertificateError | HandshakeError):
        status = workspace.network.status()
        unreachable = isinstance(error, UnreachableError)
        if unreachable and status.offline and status.radio is Radio.OFF and status.switchable:
            return Delivery.WAITING, WIFI_OFF
        # A sign-in page answers in the server's place, with the wrong certificate.
        if (unreachable and status.offline) or status.state is State.SIGN_IN:
            return Delivery.WAITING, f"{status.headline()}. {status.advice()}"
    passing = isinstance(error, UnreachableError | smtp.LaterError | PasswordNeededError)
    return Delivery.WAITING if passing else Delivery.NOT_SENT, str(error)


def _settle(
    workspace: Workspace, entry_id: int, state: Delivery, problem: str = "", pause: bool = False
) -> Entry:
    with workspace.writing() as ctx:
        row = outbox.row_of(ctx, entry_id)
        if state == Delivery.SENT:
            filing.mark_sent(ctx, entry_id)
        elif row.state in outbox.UNDER_WAY:
            row.state, row.problem = state, problem
        if pause:
            row.attempts += 1
            minutes = min(2 ** (row.attempts - 1), LONGEST_PAUSE_MINUTES)
            row.not_before = ctx.now + timedelta(minutes=minutes)
        if problem == FULL:
            book.configure(ctx, row.account_id, full=True)
        return outbox.get(ctx, entry_id)


def _explained(entry: Entry) -> str:
    again = f"send_email with draft {entry.letter.ref}"
    if entry.problem == WIFI_OFF:
        return f"Not sent yet. {WIFI_OFF} Call set_wifi to turn it on, then {again}."
    if entry.problem == FULL:
        return f"Not sent. {FULL} {FULL_ADVICE} Then call {again}."
    return {
        Delivery.WAITING: f"Not sent yet. {entry.problem} The next sync tries it again.",
        Delivery.NOT_SENT: f"Not sent. {entry.problem} The draft is kept.",
        Delivery.UNKNOWN: (
            f"It is unknown whether the mail was sent. {entry.problem} It will not be sent again"
            " by itself: check the Sent folder, or ask the recipient."
        ),
    }.get(entry.state, "Not sent. It was cancelled.")
