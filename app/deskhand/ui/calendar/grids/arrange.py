"""Which lane each event gets: side by side down a day, or stacked across a row of days."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from deskhand.ui.calendar.periods import DAY, DAY_MINUTES, day_of, last_day, minute_of, run_of
from deskhand_tools.calendar.queries.agenda import Occurrence

SHORTEST = 22  # Minutes of the grid that one line of text needs.
WIDEST_REACH = 8


@dataclass(slots=True)
class Block:
    """The part of an event on one day, in minutes on the wall clock.

    Attributes:
        lanes: How many lanes its group of overlapping events needs.
        reach: How many it can cover, as those to its right are free.
    """

    event: Occurrence
    top: int
    bottom: int
    lane: int = 0
    lanes: int = 1
    reach: int = 1


@dataclass(frozen=True, slots=True)
class Bar:
    """An event in a row of days. `first` and `last` are columns."""

    event: Occurrence
    first: int
    last: int
    lane: int


def is_banner(event: Occurrence) -> bool:
    """Whether it is drawn across days, and not down the hours."""
    return event.all_day or event.ends - event.begins >= DAY


def parts(start: datetime, end: datetime) -> Iterator[tuple[date, int, int]]:
    """The day, top and bottom of each part of a range. Each is tall enough to be read."""
    for day in run_of(start.date(), (last_day(start, end) - start.date()).days + 1):
        top = min(minute_of(start) if day == start.date() else 0, DAY_MINUTES - SHORTEST)
        bottom = minute_of(end) if day == end.date() else DAY_MINUTES
        yield day, top, max(bottom, top + SHORTEST)


def blocks(events: Iterable[Occurrence], days: Sequence[date]) -> list[list[Block]]:
    """Each day's timed events, from the top."""
    found: dict[date, list[Block]] = {day: [] for day in days}
    for event in events:
        assert isinstance(event.start, datetime)
        assert isinstance(event.end, datetime)
        for day, top, bottom in parts(event.start, event.end):
            if day in found:
                found[day].append(Block(event, top, bottom))
    for day_blocks in found.values():
        day_blocks.sort(key=lambda block: (block.top, -block.bottom))
        for group in _overlapping(day_blocks):
            _share(group)
    return list(found.values())


def bars(events: Iterable[Occurrence], days: Sequence[date]) -> list[Bar]:
    """Put events in lanes: banners on top, the longest first, then the rest in the order given."""
    spans = []
    for event in events:
        first = (day_of(event.start) - days[0]).days
        banner = is_banner(event)
        last = (last_day(event.start, event.end) - days[0]).days if banner else first
        if first < len(days) and last >= 0:
            spans.append((not banner, max(first, 0), min(last, len(days) - 1), event))
    spans.sort(key=lambda span: (span[0], span[1], -span[2]))
    taken, found = [0] * len(days), []  # For each day, a bit for each lane.
    for _, first, last, event in spans:
        used = 0
        for column in range(first, last + 1):
            used |= taken[column]
        free = ~used & (used + 1)
        for column in range(first, last + 1):
            taken[column] |= free
        found.append(Bar(event, first, last, free.bit_length() - 1))
    return found


def fit(row: Sequence[Bar], lanes: int) -> tuple[list[Bar], Counter[int]]:
    """The bars that fit, and how many are left out of each column, whose last lane stays free."""
    hidden = Counter(c for bar in row if bar.lane >= lanes for c in range(bar.first, bar.last + 1))
    full, shown = set(hidden), []
    for bar in (bar for bar in row if bar.lane < lanes):
        columns = range(bar.first, bar.last + 1)
        if bar.lane == lanes - 1 and full.intersection(columns):
            hidden.update(columns)
        else:
            shown.append(bar)
    return shown, hidden


def _overlapping(ordered: list[Block]) -> Iterator[list[Block]]:
    group, bottom = list[Block](), 0
    for block in ordered:
        if group and block.top >= bottom:
            yield group
            group = []
        group.append(block)
        bottom = max(bottom, block.bottom)
    if group:
        yield group


def _share(group: list[Block]) -> None:
    running: list[tuple[int, int]] = []
    free: list[int] = []
    for block in group:
        while running and running[0][0] <= block.top:
            heapq.heappush(free, heapq.heappop(running)[1])
        block.lane = heapq.heappop(free) if free else len(running)
        heapq.heappush(running, (block.bottom, block.lane))
    lanes = len(running) + len(free)
    for block in group:
        block.lanes = lanes
        if lanes <= WIDEST_REACH:
            beside = (one for one in group if one.top < block.bottom and block.top < one.bottom)
            stop = min((one.lane for one in beside if one.lane > block.lane), default=lanes)
            block.reach = stop - block.lane
