"""All that one view shows, read and arranged off the UI thread."""

from dataclasses import dataclass, field
from datetime import date

from deskhand.ui.calendar.grids import arrange
from deskhand.ui.calendar.grids.arrange import Bar, Block
from deskhand.ui.calendar.periods import DAY, View, clock_change, day_of, last_day
from deskhand.ui.kit.text import shorten
from deskhand_tools.calendar import birthdays, calendars, cards
from deskhand_tools.calendar.caldav import conflicts
from deskhand_tools.calendar.queries import agenda, caveats
from deskhand_tools.calendar.queries.agenda import Occurrence
from deskhand_tools.core.workspace import Context
from deskhand_tools.text.phrasing import Phrasing

LONGEST = 160
MOST_FOUND = 500
MOST_UNREAD = 2


@dataclass
class ViewData:
    """The events of some days, or of a search, arranged for a view.

    Attributes:
        total: How many events there are, shown or not.
        clashes: For each ref whose time is also taken by another event, one such event.
        conflicts: The refs of the series of which their server has another version.
        rows: The bars of each row of days.
        columns: The blocks of each day.
        lines: For a list, each event under each of its days; `spoken` is what is read out.
        clock_changes: The days that have one, as `periods.clock_change` gives it.
        caveat: What could not be read of these days' events, if anything.
    """

    days: list[date] = field(default_factory=list)
    total: int = 0
    clashes: dict[str, Occurrence] = field(default_factory=dict)
    conflicts: frozenset[str] = frozenset()
    rows: list[list[Bar]] = field(default_factory=list)
    columns: list[list[Block]] = field(default_factory=list)
    lines: list[tuple[date, Occurrence]] = field(default_factory=list)
    spoken: list[str] = field(default_factory=list)
    clock_changes: dict[date, tuple[int, int, bool]] = field(default_factory=dict)
    caveat: str = ""

    def marks(self, event: Occurrence) -> list[str]:
        conflict = ["The server has another version"] * (event.series_ref in self.conflicts)
        return [*map(str.capitalize, cards.marks(event)), *conflict]

    def describe(self, event: Occurrence, phrasing: Phrasing) -> list[str]:
        """The phrases of an event's tooltip and accessible name."""
        other = self.clashes.get(event.ref)
        phrases = (
            title_of(event),
            phrasing.span(event.start, event.end) + (", all day" if event.all_day else ""),
            brief(event.location),
            brief(event.calendar) + (" (read-only)" if event.read_only else ""),
            *self.marks(event),
            "Repeats" if event.repeats else "",
            f"Clashes with {title_of(other)}" if other else "",
        )
        return [phrase for phrase in phrases if phrase]


def read(ctx: Context, view: View, days: list[date]) -> ViewData:
    start, end = agenda.moment_of(ctx, days[0]), agenda.moment_of(ctx, days[-1] + DAY)
    events = birthdays.added_to(ctx, agenda.between(ctx, start, end), days[0], days[-1] + DAY)
    data = ViewData(days, len(events), agenda.clashing(events), frozenset(conflicts.by_event(ctx)))
    data.caveat = _caveat(ctx, caveats.unread(ctx, start, end))
    if view is View.AGENDA:
        return _listed(ctx, data, _by_day(events, days))
    if view is View.MONTH:
        data.rows = [arrange.bars(events, days[n : n + 7]) for n in range(0, len(days), 7)]
        return data
    data.rows = [arrange.bars(filter(arrange.is_banner, events), days)]
    data.columns = arrange.blocks((one for one in events if not arrange.is_banner(one)), days)
    data.clock_changes = {day: found for day in days if (found := clock_change(day, ctx.zone))}
    return data


def search(ctx: Context, words: str) -> ViewData:
    events = agenda.look_up(ctx, words)
    lines = [(day_of(one.start), one) for one in events[:MOST_FOUND]]
    return _listed(
        ctx, ViewData(total=len(events), caveat=_caveat(ctx, caveats.unread(ctx))), lines
    )


def title_of(event: Occurrence) -> str:
    return brief(event.title) or "Untitled"


def is_birthday(event: Occurrence) -> bool:
    return event.calendar_id == birthdays.CALENDAR_ID


def brief(text: str) -> str:
    return shorten(" ".join(text[: 4 * LONGEST].split()), LONGEST)


def _caveat(ctx: Context, unread: list[caveats.Unread]) -> str:
    shown = {one.id for one in calendars.every(ctx) if one.shown}
    unread = [one for one in unread if one.calendar_id in shown]
    return "\n".join(
        (caveats.summary(unread), *(brief(one.reason) for one in unread[:MOST_UNREAD]))
    )


def _by_day(events: list[Occurrence], days: list[date]) -> list[tuple[date, Occurrence]]:
    lines = []
    for event in events:
        first = max(0, (day_of(event.start) - days[0]).days)
        last = (last_day(event.start, event.end) - days[0]).days
        lines += [(day, event) for day in days[first : last + 1]]
    return sorted(lines, key=lambda line: (line[0], not line[1].all_day))


def _listed(ctx: Context, data: ViewData, lines: list[tuple[date, Occurrence]]) -> ViewData:
    phrasing = ctx.phrasing
    data.lines = lines
    data.spoken = [", ".join(data.describe(event, phrasing)) for _, event in lines]
    return data
