"""Reading the calendar: what happens in a range, and all that is known of one occurrence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import select

from deskhand_tools.calendar import rows
from deskhand_tools.calendar.queries.searching import Search, in_notes
from deskhand_tools.calendar.recurrence.plan import DAWN, DUSK, Entry, Instance
from deskhand_tools.calendar.recurrence.zones import zone_of
from deskhand_tools.calendar.reminders import lead_of
from deskhand_tools.calendar.rows import Attendee, Occurrence, Stored, in_utc
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow
from deskhand_tools.text import matching

__all__ = ["Attendee", "Details", "Occurrence", "between", "clashing", "details", "get", "search"]

GENERIC = frozenset(
    ("appointment", "appointments", "calendar", "entry", "event", "events", "meeting", "meetings")
) | {"next", "schedule", "series", "session", "thing", "upcoming"}


@dataclass(frozen=True)
class Details:
    """What an agenda leaves out. Notes are always someone else's text.

    Attributes:
        reminders: How long before the start each rings.
        zone: The event's own; None if it is floating or lasts all day.
        more_rules: Further rules that add days, and `except_rules` those that take some away.
        flaws: What could not be read of it, in sentences that may quote its text.
    """

    occurrence: Occurrence
    notes: str
    attendees: tuple[Attendee, ...]
    reminders: tuple[timedelta, ...]
    rrule: str
    zone: ZoneInfo | None
    more_rules: tuple[str, ...] = ()
    except_rules: tuple[str, ...] = ()
    flaws: tuple[str, ...] = ()


@dataclass(frozen=True)
class Match:
    """An item that some words name, with those of its entries that they fit."""

    item: Stored
    entries: frozenset[Entry]

    def occurrences(self, ctx: Context, start: datetime, end: datetime) -> Iterator[Occurrence]:
        edges, wanted = (in_utc(start), in_utc(end)), self.entries.__contains__
        for instance in self.item.plan.instances(ctx.zone, *edges, wanted):
            yield self.item.occurrence(instance, ctx.zone)

    def current(self, ctx: Context) -> Occurrence | None:
        """The occurrence that is running or comes next; failing that, the last one."""
        plan = self.item.plan
        if plan.master and not plan.repeats:
            only = plan.at(plan.master.start, ctx.zone)
            return self.item.occurrence(only, ctx.zone) if only else None
        coming = next(self.occurrences(ctx, ctx.now, DUSK), None)
        earlier = self.occurrences(ctx, DAWN, ctx.now)
        return coming or max(earlier, key=order, default=None)


def between(ctx: Context, start: datetime, end: datetime, hidden: bool = False) -> list[Occurrence]:
    """The occurrences that touch the range, in order. `hidden` includes hidden calendars."""
    start, end, local = in_utc(start), in_utc(end), ctx.zone
    left_out = () if hidden else set(ctx.db.scalars(select(CalendarRow.id).filter_by(shown=False)))
    found = [
        item.occurrence(instance, local)
        for item in rows.stored(ctx, rows.near(start, end))
        if item.calendar_id not in left_out
        for instance in item.plan.instances(local, start, end)
    ]
    return sorted(found, key=order)


def search(ctx: Context, words: str) -> list[Occurrence]:
    """One occurrence of each best match: the coming ones in order, then the past, latest first."""
    return _current(ctx, matches(ctx, words))


def look_up(ctx: Context, words: str) -> list[Occurrence]:
    """As `search`, with `noted` too. For showing: notes are too loose to choose what to change."""
    found = matches(ctx, words)
    return _current(ctx, found + noted(ctx, words, found))


def noted(ctx: Context, words: str, titled: list[Match]) -> list[Match]:
    """The other items whose notes have the words, unless a title among `titled` has them all."""
    keys = matching.keywords(words, GENERIC)
    titles = (f"{entry.title} {entry.location}" for one in titled for entry in one.entries)
    if any(matching.has_all(keys, matching.tokens(title)) for title in titles):
        return []
    known = {one.item.id for one in titled}
    found = in_notes(ctx, words, GENERIC).values()
    return [Match(item, frozenset(entries)) for item, entries in found if item.id not in known]


def _current(ctx: Context, matched: list[Match]) -> list[Occurrence]:
    found = sorted(filter(None, (one.current(ctx) for one in matched)), key=order)
    past = [one for one in found if is_over(ctx, one)]
    return [one for one in found if not is_over(ctx, one)] + past[::-1]


def matches(
    ctx: Context, words: str, within: tuple[datetime, datetime] | None = None
) -> list[Match]:
    """The items whose title, place and attendees fit the words best."""
    best = Search(ctx, words, GENERIC, within).best()
    return [Match(item, frozenset(entries)) for item, entries in best.values()]


def mentions(ctx: Context, words: str) -> bool:
    """Whether `matches` would find anything. Much quicker for a common word."""
    return Search(ctx, words, GENERIC).finds_any()


def get(ctx: Context, ref: str) -> Occurrence:
    """The occurrence with that ref. Raises `NotFoundError` if it is gone."""
    item, instance = rows.locate(ctx, ref)
    return item.occurrence(instance, ctx.zone)


def details(ctx: Context, ref: str) -> Details:
    item, instance = rows.locate(ctx, ref)
    extras = ctx.db.scalars(select(EventRow.extras).where(EventRow.id == item.id)).one()
    return details_of(item, instance, extras, ctx.zone)


def details_of(item: Stored, instance: Instance, extras: str, local: ZoneInfo) -> Details:
    entry, plan = instance.entry, item.plan
    notes, attendees = rows.read_extras(extras, plan.source(instance.slot))
    leads = sorted({lead_of(alarm, entry, local) for alarm in entry.alarms})
    zone = zone_of(entry.zone) if entry.zone else None
    occurrence = item.occurrence(instance, local)
    more, unless = (tuple(one.text for one in rules) for rules in (plan.also, plan.unless))
    flaws = tuple(flaw.reason for flaw in plan.flaws_in(instance.begins, instance.ends))
    return Details(
        occurrence, notes, attendees, tuple(leads), plan.rrule, zone, more, unless, flaws
    )


def clashing(occurrences: Iterable[Occurrence]) -> dict[str, Occurrence]:
    """For each ref whose time is also taken by another of these occurrences, one such other."""
    found: dict[str, Occurrence] = {}
    longest: Occurrence | None = None
    for one in sorted(filter(takes_time, occurrences), key=order):
        if longest and one.begins < longest.ends:
            found[one.ref] = longest
            found.setdefault(longest.ref, one)
        if longest is None or one.ends > longest.ends:
            longest = one
    return found


def takes_time(occurrence: Occurrence) -> bool:
    return occurrence.busy and not occurrence.all_day and occurrence.ends > occurrence.begins


def is_over(ctx: Context, occurrence: Occurrence) -> bool:
    return occurrence.ends <= ctx.now and occurrence.begins < ctx.now


def days_of(ctx: Context, occurrence: Occurrence) -> tuple[date, date]:
    """Its first and its last day, in the user's zone."""
    last = max(occurrence.begins, occurrence.ends - timedelta(seconds=1))
    return occurrence.begins.astimezone(ctx.zone).date(), last.astimezone(ctx.zone).date()


def order(occurrence: Occurrence) -> tuple[datetime, datetime, str]:
    return occurrence.begins, occurrence.ends, occurrence.ref


def moment_of(ctx: Context, value: date) -> datetime:
    """A day as its first moment in the user's zone."""
    return value if isinstance(value, datetime) else datetime.combine(value, time(), ctx.zone)
