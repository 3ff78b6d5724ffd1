"""Events as a kind of synced item."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete

from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.caldav import conflicts
from deskhand_tools.calendar.caldav.icalendar_kind import IcalendarKind
from deskhand_tools.calendar.changes import writes
from deskhand_tools.calendar.changes.writes import Batch, Edit
from deskhand_tools.core.result import Card, Item, Kind, Proposal
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav.conflicts import KEEP, KEPT, PUT_BACK, REPLACE
from deskhand_tools.dav.items import Resource, Skipped, Version, Write
from deskhand_tools.dav.kind import Tables
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow
from deskhand_tools.storage.tables.sync import UnreadRow, UploadRow


class Events(IcalendarKind):
    name, collection, ref, component = conflicts.EVENT, "calendar", Kind.EVENT, "VEVENT"
    tables = Tables(CalendarRow, EventRow, EventRow.calendar_id, EventRow.text, EventRow.foreign)

    def read(self, resource: Resource) -> Version | None:
        from deskhand_tools.calendar.caldav import content

        item = content.item_in(resource.text, self.component)
        return content.event_version(item, resource.href, resource.etag) if item else None

    def derive(self, text: str) -> dict[str, Any]:
        return writes.derive(text)

    def look_alike(self, one: str, other: str) -> bool:
        from deskhand_tools.calendar.caldav import content
        from deskhand_tools.calendar.scheduling.server_side import answers

        return content.events_look_alike(one, other) and answers(one) == answers(other)

    def rebased(self, ctx: Context, write: Write, theirs: str) -> Write:
        from deskhand_tools.calendar.scheduling import server_side

        return server_side.rebased(ctx, write, theirs)

    def has_news(self, approved: str, stored: str) -> bool:
        from deskhand_tools.calendar.scheduling import server_side

        return server_side.has_news(approved, stored)

    def skipped(self, text: str, why: object) -> Skipped:
        from deskhand_tools.calendar.caldav import content

        return content.skipped(super().skipped(text, why).reason, content.entries_of(text))

    def keep_skipped(self, ctx: Context, collection_id: int, skipped: Sequence[Skipped]) -> None:
        from deskhand_tools.calendar.ical.entries import ALL_TIME

        ctx.db.execute(delete(UnreadRow).filter_by(calendar_id=collection_id))
        for one in skipped:
            first, last = one.reach or ALL_TIME
            ctx.db.add(
                UnreadRow(calendar_id=collection_id, reason=one.reason, first=first, last=last)
            )

    def shown(self, ctx: Context, text: str) -> Item:
        return conflicts.shown(ctx, text)

    def add_collection(self, ctx: Context, name: str, colour: str = "") -> CalendarRow:
        made = calendars.local(ctx, name, colour if calendars.is_colour(colour) else "")
        return ctx.db.get_one(CalendarRow, made.id)

    def keeping_mine(self, ctx: Context, upload: UploadRow, mine: Item, theirs: Item) -> Proposal:
        batch = Batch((conflicts.overwriting(upload),), Card(KEPT, (mine,)), REPLACE, KEEP)
        more = {"conflict": upload.id, "theirs": theirs.line()}
        return Proposal(conflicts.KEEP_MINE, {**batch.proposal().payload, **more})

    def putting_back(self, ctx: Context, adopted: Sequence[Write], card: Card) -> Proposal:
        back = (Edit(one.collection_id, one.uid, one.after, one.before, True) for one in adopted)
        return Batch(tuple(back), card, PUT_BACK, "Undo").proposal()


EVENTS = Events()
KINDS = (EVENTS,)
