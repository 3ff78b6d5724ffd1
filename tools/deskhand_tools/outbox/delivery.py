"""Delivering what was approved, at most once.

An entry is marked "sending" on disk before the server can accept it, and only the holder of the
"outbox" lock sends. So an entry that the next holder finds "sending" was cut short.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import Any

from deskhand_tools.accounts import locks
from deskhand_tools.accounts.secrets import CredentialError
from deskhand_tools.accounts.server import LaterError
from deskhand_tools.connections import UnreachableError
from deskhand_tools.core import activity
from deskhand_tools.core.result import Card
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.outbox import entries
from deskhand_tools.outbox.channel import Entry
from deskhand_tools.storage.tables.outbox import Delivery, OutboxRow

ORIGIN = activity.Origin("outbox")
LONGEST_PAUSE_MINUTES = 30
INTERRUPTED = "Deskhand was stopped just as the server took it."
TEMPORARY = (UnreachableError, LaterError, CredentialError, locks.BusyError)


def deliver(workspace: Workspace, entry_id: int) -> Card:
    """Try one entry now. Anything but "sent" is a `ToolError` that gives the next step."""
    try:
        with _turn(workspace):
            with workspace.reading() as ctx:
                entry = entries.get(ctx, entry_id)
                waiting = _waiting(ctx, entry.account_id, OutboxRow.id < entry.id)
            ahead = [one for one in waiting if _queue_of(one) == _queue_of(entry)]
            *others, entry = _in_order(workspace, [*ahead, entry])
            went = entry.state in (Delivery.SENT, Delivery.UNKNOWN)
            notes = entry.channel.follow_up(workspace, entry.account_id) if went else ()
            with workspace.reading() as ctx:  # Following up may have found it on the server.
                entry = entries.get(ctx, entry_id)
    except locks.BusyError:
        raise ToolError("Not sent yet. It waits in the outbox, behind something else.") from None
    _record(workspace, others)
    if entry.state != Delivery.SENT:
        raise _failure(entry)
    return entry.channel.receipt(entry, notes)


def deliver_waiting(
    workspace: Workspace, account_id: int, eager: bool, failure: ToolError | None = None
) -> list[Entry]:
    """Try all of an account's entries that wait, the oldest first, and return them as they end.

    Args:
        eager: End a pause that the server asked for.
        failure: Why the account has just failed. Nothing is tried then, and the entries say why.
    """
    with _turn(workspace):
        with workspace.reading() as ctx:
            resting = [] if eager else _waiting(ctx, account_id, OutboxRow.not_before > ctx.now)
            paused = set(map(_queue_of, resting))
            due = [one for one in _waiting(ctx, account_id) if _queue_of(one) not in paused]
        tried = _in_order(workspace, due, failure)
    _record(workspace, tried)
    return tried


@contextmanager
def _turn(workspace: Workspace) -> Iterator[None]:
    """Hold the lock, after settling what its last holder left "sending"."""
    with locks.holding(workspace, "outbox"):
        with workspace.writing() as ctx:
            for entry in entries.where(ctx, OutboxRow.state == Delivery.SENDING):
                state = Delivery.WAITING if entry.channel.idempotent else Delivery.UNKNOWN
                entries.mark_unsent(ctx, entry.id, state, INTERRUPTED)
        yield


def _waiting(ctx: Context, account_id: int, *conditions: Any) -> list[Entry]:
    ours = (OutboxRow.account_id == account_id, OutboxRow.state == Delivery.WAITING)
    return entries.where(ctx, *ours, *conditions)[::-1]


def _queue_of(entry: Entry) -> Hashable:
    """A key that the entries which must not overtake each other have in common."""
    return tuple(to.address for to in entry.message.to) if entry.channel.ordered else entry.id


def _in_order(
    workspace: Workspace, due: Iterable[Entry], failure: ToolError | None = None
) -> list[Entry]:
    tried: list[Entry] = []
    blocked: dict[Hashable, str] = {}
    for entry in due:
        if _queue_of(entry) in blocked:
            _hold(workspace, entry, Delivery.WAITING, blocked[_queue_of(entry)])
        else:
            _attempt(workspace, entry.id, failure)
        with workspace.reading() as ctx:
            tried.append(entries.get(ctx, entry.id))
        if tried[-1].state == Delivery.WAITING:
            blocked[_queue_of(entry)] = tried[-1].problem
    return tried


def _attempt(workspace: Workspace, entry_id: int, failure: ToolError | None) -> None:
    with workspace.reading() as ctx:
        entry = entries.get(ctx, entry_id)
    if entry.state != Delivery.WAITING:
        return
    if abs(ctx.now - entry.approved) > entries.LONGEST_WAIT:
        _hold(workspace, entry, Delivery.NOT_SENT, entries.TOO_LONG)
    elif failure:
        problem = entry.channel.offline_reason(workspace, failure) or str(failure)
        _hold(workspace, entry, Delivery.WAITING, problem)
    else:
        _send(workspace, entry)


def _send(workspace: Workspace, entry: Entry) -> None:
    try:
        entry.channel.send(workspace, entry, partial(_commit, workspace, entry.id))
    except ToolError as error:
        _failed(workspace, entry, error)
    else:
        with workspace.reading() as ctx:
            marked = entries.get(ctx, entry.id).state == Delivery.SENT
        if not marked:
            with workspace.writing() as ctx:
                entries.mark_sent(ctx, entry.id)


def _commit(
    workspace: Workspace, entry_id: int, /, refused: Sequence[str] = (), **details: Any
) -> None:
    with workspace.writing() as ctx:
        row = entries.row_of(ctx, entry_id)
        if row.state != Delivery.WAITING:
            raise ToolError("It was cancelled.")
        row.state, row.refused, row.letter = Delivery.SENDING, list(refused), row.letter | details


def _failed(workspace: Workspace, entry: Entry, error: ToolError) -> None:
    channel = entry.channel
    offline = channel.offline_reason(workspace, error)
    with workspace.writing() as ctx:
        row = entries.row_of(ctx, entry.id)
        unanswered = row.state == Delivery.SENDING and isinstance(error, UnreachableError)
        if unanswered and not channel.idempotent:
            entries.mark_unsent(ctx, entry.id, Delivery.UNKNOWN, str(error))
        elif offline or isinstance(error, (*TEMPORARY, *channel.temporary_errors)):
            entries.mark_unsent(ctx, entry.id, Delivery.WAITING, offline or str(error))
        else:
            entries.mark_unsent(ctx, entry.id, Delivery.NOT_SENT, str(error))
        if isinstance(error, LaterError):  # A busy server is left alone for longer each time.
            row.attempts += 1
            minutes = min(2 ** (row.attempts - 1), LONGEST_PAUSE_MINUTES)
            row.not_before = ctx.now + max(timedelta(minutes=minutes), error.wait)


def _hold(workspace: Workspace, entry: Entry, state: Delivery, problem: str) -> None:
    with workspace.writing() as ctx:
        entries.mark_unsent(ctx, entry.id, state, problem)


def _record(workspace: Workspace, tried: Iterable[Entry]) -> None:
    """Log what was settled in the background, and ask again for what waited too long."""
    for entry in tried:
        channel = entry.channel
        if entry.state != Delivery.WAITING:
            card = Card(f"{channel.noun.capitalize()} {entry.state}", (entry.item(),))
            with workspace.writing() as ctx:
                activity.note(ctx, ORIGIN, activity.summarise(card))
        if entry.problem == entries.TOO_LONG:
            again = partial(channel.propose_again, entry=entry)
            Toolbox(workspace).perform(channel.tool, again, ORIGIN)


def _failure(entry: Entry) -> ToolError:
    channel, problem = entry.channel, entry.problem
    if entry.state != Delivery.UNKNOWN and (remedy := channel.remedies.get(problem)):
        return ToolError(
            f"Not sent{' yet' if entry.state == Delivery.WAITING else ''}. {problem}",
            retry=remedy.advice.format(again=channel.repeated_call(entry)),
            suggested_tools=(*remedy.tools, channel.tool),
        )
    if entry.state == Delivery.WAITING and entry.in_doubt:
        return ToolError(
            f"Not confirmed yet. {problem} The next sync settles it, and it arrives once."
        )
    kept = "The draft is kept." if entry.draft_id else "Its text is kept in the outbox."
    explained = {
        Delivery.WAITING: f"Not sent yet. {problem} The next sync tries it again.",
        Delivery.NOT_SENT: f"Not sent. {problem} {kept}",
        Delivery.UNKNOWN: (
            f"It is unknown whether the {channel.noun} was sent. {problem} It will not be sent"
            f" again by itself: {channel.how_to_check}."
        ),
    }
    return ToolError(explained.get(entry.state, "Not sent. It was cancelled."))
