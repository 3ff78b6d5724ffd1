"""What a time phrase states, part by part, so that two phrases can be compared."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from itertools import pairwise

from deskhand_tools import when
from deskhand_tools.when import ParseContext, Relative, When

POSSESSIVE = re.compile(r"['’]s\b")
DAY = timedelta(days=1)
PARTS = ("days", "clocks", "hours", "length", "repeat")
LONGEST_AMOUNT = 7  # In words.


@dataclass(frozen=True)
class Stated:
    """A part that the phrase leaves open is empty.

    Attributes:
        days: The first and the last.
        clocks: The start. It has two readings if am or pm was not said.
        hours: A stretch of the day to choose from.
        amount: The length in it, whether that is how long, how far to move or how long before.
    """

    text: str = ""
    days: tuple[date, date] | None = None
    clocks: frozenset[time] = frozenset()
    hours: tuple[time, time] | None = None
    length: timedelta | None = None
    repeat: str = ""
    amount: timedelta | None = None
    relative: Relative | None = None

    @property
    def parts(self) -> set[str]:
        return {part for part in PARTS if getattr(self, part)}

    @property
    def is_length(self) -> bool:
        return self.parts == {"length"}

    @property
    def is_bound(self) -> bool:
        """Whether it gives only a limit within some day, as "till noon" does."""
        return self.hours is not None and self.days is None

    @property
    def moment(self) -> datetime | None:
        """Its start, with no zone, if it gives one day and one time of day."""
        is_exact = self.days and self.days[0] == self.days[1] and len(self.clocks) == 1
        return datetime.combine(self.days[0], min(self.clocks)) if self.days and is_exact else None

    @property
    def ends(self) -> frozenset[time]:
        starts = (datetime.combine(date.min, clock) for clock in self.clocks)
        return frozenset((start + self.length).time() for start in starts if self.length)

    def conflicts(self, other: "Stated") -> set[str]:
        """Its parts that cannot hold together with the other's."""
        differing = {
            "days": self.days and other.days and not _overlap(self.days, other.days),
            "clocks": self.clocks and not other.admits(self.clocks),
            "hours": self.hours and other.clocks and not self.admits(other.clocks),
            "length": self.length and other.length and self.length != other.length,
            "repeat": self.repeat and other.repeat and _rule(self.repeat) != _rule(other.repeat),
        }
        return set(filter(differing.get, differing))

    def agrees(self, other: "Stated") -> bool:
        is_timed = {"clocks", "hours"}
        is_shared = self.parts & other.parts or (self.parts & is_timed and other.parts & is_timed)
        return bool(is_shared) and not self.conflicts(other)

    def admits(self, clocks: frozenset[time]) -> bool:
        if self.hours:
            return any(self.hours[0] <= clock <= self.hours[1] for clock in clocks)
        return not self.clocks or bool(self.clocks & clocks)


@lru_cache(maxsize=512)
def stated(text: str, setting: ParseContext) -> Stated:
    """A phrase that cannot be read has no parts."""
    phrase = POSSESSIVE.sub("", text)
    if not phrase:
        return Stated()
    if relative := when.read_relative(phrase):
        return Stated(text, amount=abs(relative.offset), relative=relative)
    read = when.try_read(phrase, setting)
    if read is None:
        return Stated(text, amount=_amount(phrase))
    found = replace(_parts(read, setting), text=text)
    if found.clocks and when.leaves_half_open(phrase, setting):
        others = {clock.replace(hour=(clock.hour + 12) % 24) for clock in found.clocks}
        found = replace(found, clocks=found.clocks | others)
    return replace(found, amount=found.length or _amount(phrase))


def times_in(text: str, setting: ParseContext) -> list[Stated]:
    """The times that a result gives. A day and an hour may stand apart in it."""
    spans = [span.text for span in when.find(text, setting)]
    found = [stated(phrase, setting) for phrase in spans]
    pairs = (
        stated(f"{one.text} {other.text}", setting)
        for one, other in pairwise(found)
        if not one.parts & other.parts
    )
    return [time for time in (*pairs, *found) if time.parts]


def apart(time: Stated, setting: ParseContext) -> list[Stated]:
    """A phrase with several days, such as "monday and friday at 7", as one phrase for each."""
    pieces = [stated(it.strip(), setting) for it in time.text.replace(" and ", ",").split(",")]
    if time.parts or time.amount or len(pieces) < 2 or not all(piece.days for piece in pieces):
        return [time]
    last = pieces[-1]
    if " and " not in time.text or len(last.clocks) == 0:
        return pieces
    hour = last.text.partition(" ")[2]
    shared = [it if it.clocks else stated(f"{it.text} {hour}", setting) for it in pieces]
    return shared if all(piece.clocks for piece in shared) else [time]


def between(start: date, end: date) -> Stated:
    """All the parts of a stored thing's time."""
    if not (isinstance(start, datetime) and isinstance(end, datetime)):
        return Stated(days=(start, max(start, end - DAY)))
    clocks = frozenset({start.time().replace(second=0, microsecond=0)})
    return Stated(days=(start.date(), start.date()), clocks=clocks, length=end - start or None)


def written(point: date, length: timedelta | None = None) -> str:
    """A phrase that reads as exactly this."""
    start = f"{point:%Y-%m-%d %H:%M}" if isinstance(point, datetime) else str(point)
    return f"{start} for {length // timedelta(minutes=1)} minutes" if length else start


def _parts(read: When, setting: ParseContext) -> Stated:
    start, end = (_local(point, setting) for point in (read.start, read.end))
    found = Stated(length=read.length, repeat=read.repeat or "")
    if start is None:
        return found
    whole = between(start, end or start)
    if read.has_day and not read.repeat:
        found = replace(found, days=whole.days)
    if read.hours:
        return replace(found, hours=(read.hours[0] or time.min, read.hours[1] or time.max))
    if not isinstance(start, datetime):
        return found
    if isinstance(end, datetime) and (read.vague or start == setting.now) and not read.length:
        return replace(found, hours=_hours(start, end))
    if isinstance(end, datetime) and read.vague and not read.has_time:
        return replace(found, hours=_hours(start, end))
    return replace(found, clocks=whole.clocks, length=read.length or whole.length)


def _hours(start: datetime, end: datetime) -> tuple[time, time]:
    return start.time(), end.time() if end.date() == start.date() else time.max


def _local(point: date | None, setting: ParseContext) -> date | None:
    return point.astimezone(setting.now.tzinfo) if isinstance(point, datetime) else point


def _amount(phrase: str) -> timedelta | None:
    words = phrase.split()[:LONGEST_AMOUNT]
    for size in range(len(words), 0, -1):
        for start in range(len(words) - size + 1):
            piece = " ".join(words[start : start + size])
            with suppress(when.PhraseError):
                if any(map(str.isalpha, piece)) and ":" not in piece:
                    return when.read_length(piece)
    return None


def _overlap(one: tuple[date, date], other: tuple[date, date]) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def _rule(repeat: str) -> set[str]:
    return {part for part in repeat.split(";") if part.startswith(("FREQ", "INTERVAL"))}
