"""An account's calendars on this computer: adding them, stopping them and dropping them."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import count as numbers

from sqlalchemy import delete, func, select

from deskhand_tools.accounts import store
from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.changes import writes
from deskhand_tools.calendar.changes.writes import Edit
from deskhand_tools.core import activity
from deskhand_tools.core.result import Card, Item, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow
from deskhand_tools.storage.tables.sync import RemoteRow, StopRow, UnreadRow, UploadRow
from deskhand_tools.text.phrasing import count

ORIGIN = activity.Origin("sync")
NAME_LENGTH = 60


@dataclass(frozen=True)
class RemoteCalendar:
    """A calendar as its server describes it. A subscription's has no URL, which is secret."""

    url: str | None
    name: str
    colour: str
    read_only: bool


@dataclass(frozen=True)
class Stopped:
    """A calendar that is not synced until `confirm_empty`, or until its events are back.

    Attributes:
        id: The calendar's.
        events: How many are still in the copy here.
        missing: The calendar itself is gone from the server, not only its events.
    """

    id: int
    name: str
    account: str
    events: int
    missing: bool

    def text(self) -> str:
        what = "is gone from" if self.missing else "has lost all its events on"
        kept = count(self.events, "event")
        return f"{self.name!r} {what} the server, so its sync has stopped, with {kept} kept here."


def of_account(ctx: Context, account_id: int) -> list[CalendarRow]:
    query = select(CalendarRow).filter_by(account_id=account_id).order_by(CalendarRow.id)
    return list(ctx.db.scalars(query))


def add(ctx: Context, account: store.Account, remote: RemoteCalendar) -> CalendarRow:
    """Add a calendar under a name that is free, since calendars are asked for by name."""
    name = " ".join(remote.name.split())[:NAME_LENGTH] or "Calendar"
    name = _free_name(ctx, name, f"{name} ({account.config['host'][:30]})")
    colour = remote.colour[:7].lower()
    made = calendars.local(ctx, name, colour if calendars.is_colour(colour) else "")
    row = ctx.db.get_one(CalendarRow, made.id)
    row.account_id, row.url, row.read_only = account.id, remote.url, remote.read_only
    ctx.db.flush()
    return row


def align(ctx: Context, account_id: int, remotes: list[RemoteCalendar]) -> list[int]:
    """Follow the server's list of calendars, and return the ids of those that it has."""
    from deskhand_tools.calendar.caldav.content import path_of

    account = store.get(ctx, account_id)
    known = {path_of(row.url or ""): row for row in of_account(ctx, account_id)}
    present = []
    for remote in remotes:
        row = known.pop(path_of(remote.url or ""), None) or add(ctx, account, remote)
        row.url, row.read_only = remote.url, remote.read_only
        present.append(row.id)
    for row in known.values():
        if _size(ctx, row.id):
            stop(ctx, row, missing=True)
        else:
            activity.note(ctx, ORIGIN, f"Calendar deleted on the server: {row.name}")
            _drop(ctx, row)
    return present


def stop(ctx: Context, calendar: CalendarRow, missing: bool) -> None:
    is_news = ctx.db.get(StopRow, calendar.id) is None
    row = ctx.db.merge(StopRow(calendar_id=calendar.id, missing=missing))
    if is_news:
        activity.note(ctx, ORIGIN, _stopped(ctx, row).text())


def resume(ctx: Context, calendar_id: int) -> None:
    ctx.db.execute(delete(StopRow).filter_by(calendar_id=calendar_id))


def stopped(ctx: Context, account_id: int | None = None) -> list[Stopped]:
    query = select(StopRow).join(CalendarRow).order_by(StopRow.calendar_id)
    if account_id is not None:
        query = query.where(CalendarRow.account_id == account_id)
    return [_stopped(ctx, row) for row in ctx.db.scalars(query).all()]


def confirm_empty(ctx: Context, calendar: int | str, keep_copy: bool = False) -> Result:
    """Agree that a stopped calendar's events are gone. Work for `Toolbox.perform`.

    Args:
        calendar: Its id or name.
        keep_copy: Put its events into a calendar on this computer, instead of deleting them.
    """
    wanted = str(calendar).strip().casefold()
    found = [one for one in stopped(ctx) if wanted in (str(one.id), one.name.casefold())]
    if not found:
        raise NotFoundError(
            f"No calendar {calendar!r} is stopped.", command_hint="See 'deskhand conflicts'."
        )
    row, unsent = ctx.db.get_one(CalendarRow, found[0].id), _unsent(ctx, found[0].id)
    everything = set(ctx.db.scalars(select(EventRow.uid).filter_by(calendar_id=row.id)))
    # An approved edit outlives a deletion: it is still sent, or kept if it has nowhere to go.
    notes = _rescue(ctx, row, everything if keep_copy else unsent if found[0].missing else ())
    if found[0].missing:
        _drop(ctx, row)
    else:
        sent = EventRow.uid.not_in(select(UploadRow.uid).filter_by(calendar_id=row.id))
        ctx.db.execute(delete(EventRow).filter_by(calendar_id=row.id).where(sent))
        ctx.db.execute(delete(RemoteRow).filter_by(calendar_id=row.id))
        resume(ctx, row.id)
    headline = "Calendar removed" if found[0].missing else "Calendar emptied"
    return Result(Card(f"{headline}, as on the server", (Item(found[0].name),), notes), undo=False)


def forget_account(ctx: Context, account_id: int) -> None:
    """Drop its copy. Approved edits that its server never got are kept on this computer."""
    for row in of_account(ctx, account_id):
        for line in _rescue(ctx, row, _unsent(ctx, row.id)):
            activity.note(ctx, store.ORIGIN, line)
        _drop(ctx, row)


def _unsent(ctx: Context, calendar_id: int) -> set[str]:
    return set(ctx.db.scalars(select(UploadRow.uid).filter_by(calendar_id=calendar_id)))


def _rescue(ctx: Context, calendar: CalendarRow, uids: Collection[str]) -> tuple[str, ...]:
    query = select(EventRow.uid, EventRow.text, EventRow.foreign).filter_by(calendar_id=calendar.id)
    events = [event for event in ctx.db.execute(query) if event.uid in uids]
    if not events:
        return ()
    target = calendars.local(ctx, _free_name(ctx, f"{calendar.name[:NAME_LENGTH]} (kept)"))
    writes.store(ctx, [Edit(target.id, uid, None, text, foreign) for uid, text, foreign in events])
    return (f"Kept on this computer, in {target.name!r}: {count(len(events), 'event')}.",)


def _drop(ctx: Context, calendar: CalendarRow) -> None:
    for table in (UploadRow, RemoteRow, StopRow, UnreadRow, EventRow):
        ctx.db.execute(delete(table).filter_by(calendar_id=calendar.id))
    ctx.db.delete(calendar)
    ctx.db.flush()


def _free_name(ctx: Context, *wishes: str) -> str:
    taken = {one.name.casefold() for one in calendars.every(ctx)}
    numbered = (f"{wishes[-1]} {number}" for number in numbers(2))
    return next(
        name for names in (wishes, numbered) for name in names if name.casefold() not in taken
    )


def _size(ctx: Context, calendar_id: int) -> int:
    return ctx.db.scalar(select(func.count()).where(EventRow.calendar_id == calendar_id)) or 0


def _stopped(ctx: Context, row: StopRow) -> Stopped:
    calendar = ctx.db.get_one(CalendarRow, row.calendar_id)
    account = ctx.db.get_one(AccountRow, calendar.account_id)
    return Stopped(calendar.id, calendar.name, account.name, _size(ctx, calendar.id), row.missing)
