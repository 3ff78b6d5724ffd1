"""Delivering what was approved, at most once.

An entry is marked "sending" on disk before the server can accept it, and only the holder of the
"outbox" lock sends. So an entry that the next holder finds "sending" was cut short: it is unknown.
"""

from dataclasses import replace
from functools import partial

from deskhand_tools.accounts import locks, store
from deskhand_tools.accounts.secrets import PasswordNeededError
from deskhand_tools.accounts.server import LaterError, UnreachableError
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import account, smtp
from deskhand_tools.mail.account import CLEARING, FULL, FULL_ADVICE
from deskhand_tools.mail.imap import save_sent
from deskhand_tools.mail.link import MAIL_LINK
from deskhand_tools.mail.mime import composing
from deskhand_tools.outbox import dispatch
from deskhand_tools.outbox import entries as outbox
from deskhand_tools.outbox.entries import TOO_LONG, WIFI_OFF, Delivery, Entry
from deskhand_tools.storage.tables.mail import OutboxRow


def deliver(workspace: Workspace, entry_id: int) -> Card:
    """Try one entry now. Anything but "sent" is a `ToolError` that gives the next step."""
    try:
        with dispatch.turn(workspace):
            entry = _attempt(workspace, entry_id)
            went = entry.state in (Delivery.SENT, Delivery.UNKNOWN)
            notes = save_sent.file_waiting(workspace, entry.account_id) if went else ()
    except locks.BusyError:
        raise ToolError("Not sent yet. It waits in the outbox, behind other mail.") from None
    with workspace.reading() as ctx:
        entry = outbox.get(ctx, entry_id)
    if entry.state != Delivery.SENT:
        raise _failure(entry)
    sent = replace(entry.letter.item(), ref="")
    if not entry.refused:
        remedy = (CLEARING, FULL_ADVICE) if save_sent.NO_ROOM in notes else ((), "")
        return Card("Email sent", (sent,), notes, *remedy)
    refused = Item("Not delivered", ", ".join(entry.refused), untrusted=entry.letter.foreign)
    advice = "The server refused some addresses. A draft to them alone is kept, to be corrected."
    return Card("Email sent to some of its recipients", (sent, refused), (advice, *notes))


def deliver_waiting(workspace: Workspace, account_id: int, eager: bool) -> list[Entry]:
    """Try all that waits, the oldest first. `eager` ends a pause that a server asked for."""
    with dispatch.turn(workspace):
        with workspace.reading() as ctx:
            due = OutboxRow.not_before.is_(None) | (OutboxRow.not_before <= ctx.now)
            waiting = (OutboxRow.account_id == account_id, OutboxRow.state == Delivery.WAITING)
            entries = outbox.entries(ctx, *waiting, *(() if eager else (due,)))
        tried = [_attempt(workspace, entry.id) for entry in reversed(entries)]
    dispatch.record(workspace, tried)
    return tried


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
        with MAIL_LINK.of(workspace).sending(own) as transmit:
            transmit(sender, recipients, content, commit)
            return _settle(workspace, entry_id, Delivery.SENT)
    except ToolError as error:
        state, problem = _meaning(workspace, error)
        return _settle(workspace, entry_id, state, problem, isinstance(error, LaterError))


def _claim(workspace: Workspace, entry_id: int, refused: list[str]) -> None:
    with workspace.writing() as ctx:
        dispatch.claim(ctx, entry_id).refused = refused


def _meaning(workspace: Workspace, error: ToolError) -> tuple[Delivery, str]:
    if isinstance(error, smtp.UnknownOutcomeError):
        return Delivery.UNKNOWN, str(error)
    if reason := dispatch.offline_reason(workspace, error):
        return Delivery.WAITING, reason
    passing = isinstance(error, UnreachableError | LaterError | PasswordNeededError)
    return Delivery.WAITING if passing else Delivery.NOT_SENT, str(error)


def _settle(
    workspace: Workspace, entry_id: int, state: Delivery, problem: str = "", pause: bool = False
) -> Entry:
    with workspace.writing() as ctx:
        row = outbox.row_of(ctx, entry_id)
        if state == Delivery.SENT:
            save_sent.mark_sent(ctx, entry_id)
        elif row.state in outbox.UNDER_WAY:
            row.state, row.problem = state, problem
        if pause:
            dispatch.pause(ctx, row)
        if problem == FULL:
            store.configure(ctx, row.account_id, full=True)
        return outbox.get(ctx, entry_id)


def _failure(entry: Entry) -> ToolError:
    again = f"send_email with draft {entry.letter.ref}"
    if entry.problem == WIFI_OFF:
        return ToolError(
            f"Not sent yet. {WIFI_OFF}",
            retry=f"Call set_wifi to turn it on, then {again}.",
            suggested_tools=("set_wifi", "send_email"),
        )
    if entry.problem == FULL:
        return ToolError(
            f"Not sent. {FULL}",
            retry=f"{FULL_ADVICE} Then call {again}.",
            suggested_tools=(*CLEARING, "send_email"),
        )
    explained = {
        Delivery.WAITING: f"Not sent yet. {entry.problem} The next sync tries it again.",
        Delivery.NOT_SENT: f"Not sent. {entry.problem} The draft is kept.",
        Delivery.UNKNOWN: (
            f"It is unknown whether the mail was sent. {entry.problem} It will not be sent again"
            " by itself: check the Sent folder, or ask the recipient."
        ),
    }
    return ToolError(explained.get(entry.state, "Not sent. It was cancelled."))
