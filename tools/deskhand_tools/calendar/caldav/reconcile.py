"""Bringing the copy of a calendar into step with what its server has. No network here."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field

from sqlalchemy import delete, select

from deskhand_tools.calendar.caldav import collections, content
from deskhand_tools.calendar.caldav.content import Skipped, Version
from deskhand_tools.calendar.changes import writes
from deskhand_tools.calendar.changes.writes import MOST_UNASKED, Edit
from deskhand_tools.core import activity
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow
from deskhand_tools.storage.tables.sync import RemoteRow, UnreadRow, UploadRow
from deskhand_tools.text.phrasing import count

MAX_SKIPPED = 5


@dataclass
class Tally:
    """What one sync did. `problems` holds a line each."""

    done: Counter[str] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def notes(self) -> tuple[str, ...]:
        unread = count(len(self.skipped), "event")
        return (f"{unread} could not be read.",) if self.skipped else ()

    def items(self) -> tuple[Item, ...]:
        return tuple(
            Item("Not read", one.reason, untrusted=True) for one in self.skipped[:MAX_SKIPPED]
        )

    def summary(self) -> str:
        parts = (f"{count(number, 'event')} {what}" for what, number in self.done.items() if number)
        return ", ".join(parts) or "no changes"

    def card(self, ctx: Context, account_id: int, notes: tuple[str, ...] = ()) -> Card:
        """Raises `ToolError` if any of the account was left unsynced."""
        stops = [one.text() for one in collections.stopped(ctx, account_id)]
        if problems := [*stops, *dict.fromkeys(self.problems)]:
            raise ToolError(
                " ".join(problems), command_hint="See 'deskhand conflicts'." if stops else ""
            )
        return Card(f"Synced, {self.summary()}", self.items(), (*self.notes(), *notes))


def bases(ctx: Context, calendar_id: int) -> dict[str, RemoteRow]:
    rows = ctx.db.scalars(select(RemoteRow).filter_by(calendar_id=calendar_id))
    return {row.uid: row for row in rows}


def update(
    ctx: Context, calendar_id: int, staying: Collection[str], news: list[Version], tally: Tally
) -> bool:
    """Apply a full listing. Returns false if the calendar is not to be synced further.

    Args:
        staying: The UIDs that the server still has, and of which there is no usable news.
        news: Everything else that it has.
    """
    calendar = ctx.db.get(CalendarRow, calendar_id)
    if calendar is None:
        return False
    known = bases(ctx, calendar_id)
    query = select(UploadRow.uid, UploadRow.text.is_(None)).filter_by(calendar_id=calendar_id)
    queued = dict(ctx.db.execute(query).all())
    there = {*staying, *(version.uid for version in news)}
    gone = known.keys() - there
    if _is_sudden([uid for uid in gone if not queued.get(uid)], known, there):
        collections.stop(ctx, calendar, missing=False)
        return False
    collections.resume(ctx, calendar_id)
    changed: dict[str, Version | None] = dict.fromkeys(sorted(gone - queued.keys()))
    for version in news:
        base = known.get(version.uid)
        if version.uid in queued:
            # The base stays, so that delivery sees that the server has moved on.
            base = base or _new_base(ctx, calendar_id, version.uid)
            base.href = version.href
        elif base and base.digest == version.digest:
            base.href, base.etag = version.href, version.etag
        else:
            changed[version.uid] = version
    _report(ctx, calendar, adopt(ctx, calendar_id, changed, known), tally)
    return True


def record_skipped(ctx: Context, calendar_id: int, skipped: list[Skipped], tally: Tally) -> None:
    """Keep what this sync could not read, so that answers and the window can say so."""
    tally.skipped += skipped
    if ctx.db.get(CalendarRow, calendar_id):
        ctx.db.execute(delete(UnreadRow).filter_by(calendar_id=calendar_id))
        ctx.db.add_all(UnreadRow(calendar_id=calendar_id, **asdict(one)) for one in skipped)


def still_skipped(ctx: Context, account_id: int) -> list[Skipped]:
    query = select(UnreadRow).join(CalendarRow).where(CalendarRow.account_id == account_id)
    return [Skipped(row.reason, row.first, row.last) for row in ctx.db.scalars(query)]


def adopt(
    ctx: Context,
    calendar_id: int,
    versions: dict[str, Version | None],
    known: dict[str, RemoteRow] | None = None,
) -> list[Edit]:
    """Make these the copy and the base, by UID. None stands for an event that is gone."""
    known = bases(ctx, calendar_id) if known is None else known
    texts = _texts(ctx, calendar_id, list(versions))
    edits = []
    for uid, version in versions.items():
        if version:
            base = known.get(uid) or _new_base(ctx, calendar_id, uid)
            base.href, base.etag, base.digest = version.href, version.etag, version.digest
        elif uid in known:
            ctx.db.delete(known[uid])
        if version or uid in texts:
            after = version.text if version else None
            edits.append(Edit(calendar_id, uid, texts.get(uid), after, foreign=True))
    writes.store(ctx, edits, {uid: one.columns for uid, one in versions.items() if one})
    return edits


def _is_sudden(gone: list[str], known: Collection[str], there: set[str]) -> bool:
    """One last event may just have been deleted, and a few may have made way for new ones."""
    return there.isdisjoint(known) and len(gone) > (MOST_UNASKED if there else 1)


def _new_base(ctx: Context, calendar_id: int, uid: str) -> RemoteRow:
    row = RemoteRow(calendar_id=calendar_id, uid=uid, href="", etag="", digest="")
    ctx.db.add(row)
    return row


def _texts(ctx: Context, calendar_id: int, uids: list[str]) -> dict[str, str]:
    query = select(EventRow.uid, EventRow.text).filter_by(calendar_id=calendar_id)
    batches = (uids[start : start + 10_000] for start in range(0, len(uids), 10_000))
    rows = (
        row for batch in batches for row in ctx.db.execute(query.where(EventRow.uid.in_(batch)))
    )
    return {row.uid: row.text for row in rows}


def _report(ctx: Context, calendar: CalendarRow, edits: Iterable[Edit], tally: Tally) -> None:
    groups: dict[str, list[Edit]] = {"added": [], "changed": [], "deleted": []}
    for edit in edits:
        groups["added" if not edit.before else "changed" if edit.after else "deleted"].append(edit)
    for what, group in groups.items():
        tally.done[what] += len(group)
        named = [content.title(one.after or one.before) for one in group[: activity.SUMMARY_ITEMS]]
        items = tuple(map(Item, named + [""] * (len(group) - len(named))))
        if items:
            card = Card(f"{what.capitalize()} on the server, in {calendar.name}", items)
            activity.note(ctx, collections.ORIGIN, activity.summarise(card))
