"""Delivering approved messages, in order and at most once.

A server takes one transaction id only once from one device in one room. So the room and device are
on disk before a message is handed over, and an attempt that got no answer is repeated only there.
"""

from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import partial

from deskhand_tools.accounts import locks, store
from deskhand_tools.accounts.secrets import PasswordNeededError
from deskhand_tools.accounts.server import UnreachableError
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.matrix.client.link import LaterError, RefusedError, RevokedError
from deskhand_tools.matrix.link import CHAT_LINK
from deskhand_tools.outbox import dispatch
from deskhand_tools.outbox import entries as outbox
from deskhand_tools.outbox.entries import TOO_LONG, WIFI_OFF, Delivery, Entry, Route
from deskhand_tools.storage.tables.mail import OutboxRow

PASSING = (UnreachableError, LaterError, RevokedError, PasswordNeededError, locks.BusyError)
OTHER_DEVICE = "Deskhand has signed in anew since it tried, so the server could take it twice."


def deliver(workspace: Workspace, entry_id: int) -> Card:
    """Try one entry now. Anything but "sent" is a `ToolError` that gives the next step."""
    try:
        with dispatch.turn(workspace):
            with workspace.reading() as ctx:
                entry = outbox.get(ctx, entry_id)
                waiting = _waiting(ctx, entry.account_id)
            ahead = [one for one in waiting if _to(one) == _to(entry) and one.id < entry.id]
            *others, entry = _in_order(workspace, [*ahead, entry])
    except locks.BusyError:
        raise ToolError("Not sent yet. It waits in the outbox, behind something else.") from None
    dispatch.record(workspace, others)
    if entry.state == Delivery.SENT:
        return Card("Message sent", (entry.item(),))
    if entry.problem == WIFI_OFF:
        raise ToolError(
            f"Not sent yet. {WIFI_OFF}",
            retry="Call set_wifi to turn it on, then send_message again.",
            suggested_tools=("set_wifi", "send_message"),
        )
    raise ToolError(_explained(entry))


def deliver_waiting(
    workspace: Workspace, account_id: int, eager: bool, failure: ToolError | None = None
) -> list[Entry]:
    """Try all that waits. `eager` ends a pause; `failure` is what the server has just met with."""
    with dispatch.turn(workspace):
        with workspace.reading() as ctx:
            waiting = _waiting(ctx, account_id)
            resting = outbox.entries(ctx, OutboxRow.not_before > ctx.now)
        paused = {_to(entry) for entry in resting if entry in waiting and not eager}
        tried = _in_order(workspace, [one for one in waiting if _to(one) not in paused], failure)
    dispatch.record(workspace, tried)
    return tried


def _waiting(ctx: Context, account_id: int) -> list[Entry]:
    ours = OutboxRow.account_id == account_id
    return outbox.entries(ctx, ours, OutboxRow.state == Delivery.WAITING)[::-1]


def _to(entry: Entry) -> str:
    return entry.letter.to[0].address


def _in_order(
    workspace: Workspace, entries: Iterable[Entry], failure: ToolError | None = None
) -> list[Entry]:
    """A message never overtakes one that waits for the same person."""
    tried: list[Entry] = []
    for entry in entries:
        held = [one for one in tried if one.state == Delivery.WAITING and _to(one) == _to(entry)]
        if held:
            tried.append(_settle(workspace, entry.id, Delivery.WAITING, held[0].problem))
        else:
            tried.append(_attempt(workspace, entry.id, failure))
    return tried


def _attempt(workspace: Workspace, entry_id: int, failure: ToolError | None) -> Entry:
    with workspace.reading() as ctx:
        entry = outbox.get(ctx, entry_id)
        own, waited = store.get(ctx, entry.account_id), abs(ctx.now - entry.approved)
    if entry.state != Delivery.WAITING:
        return entry
    if waited > outbox.LONGEST_WAIT:
        return _settle(workspace, entry_id, Delivery.NOT_SENT, TOO_LONG)
    if failure:
        # No fault of this message's: it waits for the account to be mended.
        problem = dispatch.offline_reason(workspace, failure) or str(failure)
        return _settle(workspace, entry_id, Delivery.WAITING, problem)
    try:
        _send(workspace, own, entry)
    except ToolError as error:
        return _failed(workspace, entry, error)
    return _settle(workspace, entry_id, Delivery.SENT)


def _send(workspace: Workspace, own: store.Account, entry: Entry) -> None:
    assert entry.route
    with CHAT_LINK.of(workspace).open(own) as server:
        server.fetch()  # It learns of new rooms, and may find an earlier attempt in its room.
        with workspace.reading() as ctx:
            if outbox.get(ctx, entry.id).state == Delivery.SENT:
                return
        if entry.route.device not in ("", server.device):
            raise ToolError(OTHER_DEVICE)
        route = replace(entry.route, device=server.device)
        server.send(entry, partial(_claim, workspace, entry.id, route))


def _claim(workspace: Workspace, entry_id: int, route: Route, room: str) -> None:
    with workspace.writing() as ctx:
        _set_route(dispatch.claim(ctx, entry_id), replace(route, room=room))


def _set_route(row: OutboxRow, route: Route) -> None:
    row.letter = row.letter | {"route": asdict(route)}


def _failed(workspace: Workspace, before: Entry, error: ToolError) -> Entry:
    assert before.route
    with workspace.writing() as ctx:
        row = outbox.row_of(ctx, before.id)
        if isinstance(error, RefusedError):  # This attempt, at least, did not arrive.
            _set_route(row, before.route)
        if isinstance(error, LaterError):
            dispatch.pause(ctx, row, error.wait)
    offline = dispatch.offline_reason(workspace, error)
    state = Delivery.WAITING if offline or isinstance(error, PASSING) else Delivery.NOT_SENT
    return _settle(workspace, before.id, state, offline or str(error))


def _settle(workspace: Workspace, entry_id: int, state: Delivery, problem: str = "") -> Entry:
    """One that may have arrived is never called "not sent"."""
    with workspace.writing() as ctx:
        row, route = outbox.row_of(ctx, entry_id), outbox.get(ctx, entry_id).route
        unsure = state == Delivery.NOT_SENT and route and route.in_doubt
        if row.state in outbox.UNDER_WAY:
            row.state, row.problem = Delivery.UNKNOWN if unsure else state, problem
        return outbox.get(ctx, entry_id)


def _explained(entry: Entry) -> str:
    if entry.state == Delivery.WAITING and entry.in_doubt:
        return f"Not confirmed yet. {entry.problem} The next sync settles it, and it arrives once."
    return {
        Delivery.WAITING: f"Not sent yet. {entry.problem} The next sync tries it again.",
        Delivery.NOT_SENT: f"Not sent. {entry.problem} Its text is kept in the outbox.",
        Delivery.UNKNOWN: (
            f"It is unknown whether the message was sent. {entry.problem} It will not be sent"
            " again by itself: look in your Matrix app."
        ),
    }.get(entry.state, "Not sent. It was cancelled.")
