"""Reading a master's rules and dates: RRULE, EXRULE, RDATE and EXDATE."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import islice

from deskhand_tools.calendar.ical import entries
from deskhand_tools.calendar.ical.component import Component, Line
from deskhand_tools.calendar.ical.date_times import (
    MAX_LENGTH,
    Stamp,
    Zones,
    read_duration,
    read_stamp,
)
from deskhand_tools.calendar.recurrence import rule
from deskhand_tools.calendar.recurrence.plan import HORIZON, LATEST, Entry, Flaw, Plan, Repeat
from deskhand_tools.calendar.recurrence.rule import LimitError
from deskhand_tools.errors import ToolError

MAX_COUNT = 100_000
MAX_RULES = 20


def read(event: Component, master: Entry, zones: Zones, flaws: list[Flaw]) -> Plan:
    """The series without its overrides. A rule or date that cannot be read is added to `flaws`."""
    first, *also = _rules(event, "RRULE", master, flaws) or [Repeat("")]
    unless = tuple(_rules(event, "EXRULE", master, flaws))
    plan = Plan(master, first.text, first.until, also=tuple(also), unless=unless)
    added, periods, skipped = set(), {}, set()
    for source, value in _values(event, "RDATE"):
        with _noting_flaw(event, flaws):
            value, _, end = value.partition("/")
            start = zones.read(source, value)
            if not plan.excludes(slot := slots(plan, start)[0]):
                added.add(slot)
                if end:
                    periods[slot] = _period(master, slot, start, end)
    plan = replace(plan, added=frozenset(added), overrides=periods)
    for source, value in _values(event, "EXDATE"):
        with _noting_flaw(event, flaws):
            skipped.update(slots(plan, zones.read(source, value)))
    return replace(plan, skipped=frozenset(skipped))


def ruled_by(master: Entry, text: str) -> Plan:
    """The series that a rule makes of an entry."""
    return Plan(master, *_repeat(master, text))


def slots(plan: Plan, stamp: Stamp) -> list[datetime]:
    """The slots that a date or time names, whichever form it has. A date names its whole day."""
    master = plan.master
    if master is None:
        return [stamp.wall]
    if master.all_day:
        # A midnight east of Greenwich may have been written in UTC, as the evening before.
        nearest = stamp.wall + timedelta(hours=11) if stamp.zone == "UTC" else stamp.wall
        return [datetime.combine(nearest.date(), time())]
    if stamp.is_date:
        day = stamp.wall.date()
        return plan.slots_on(day) or [datetime.combine(day, master.start.time())]
    return [stamp.on_clock(master.zone)]


@contextmanager
def _noting_flaw(event: Component, flaws: list[Flaw], in_rule: bool = False) -> Iterator[None]:
    try:
        yield
    except LimitError:
        raise
    except ToolError as error:
        if len(flaws) < MAX_RULES:
            flaws.append(Flaw(str(error), *entries.reach(event), in_rule))


def _rules(event: Component, name: str, master: Entry, flaws: list[Flaw]) -> list[Repeat]:
    texts = dict.fromkeys(filter(None, (source.value.strip() for source in event.all(name))))
    if len(texts) > MAX_RULES:
        raise LimitError(f"It has more than {MAX_RULES} repeat rules, which is the limit.")
    found = []
    for text in texts:
        with _noting_flaw(event, flaws, in_rule=True):
            found.append(_repeat(master, text, excluding=name == "EXRULE"))
    return found


def _repeat(master: Entry, text: str, excluding: bool = False) -> Repeat:
    """A rule with its last time. DTSTART counts towards an EXRULE's COUNT only if it gives it."""
    pattern, parts = rule.parse(text), rule.parts_of(text)
    if master.all_day and (pattern.frequency in rule.STEP_SECONDS or "BYHOUR" in parts):
        raise ToolError("It lasts all day, yet repeats within a day.")
    start, horizon = master.start, min(master.start + HORIZON, LATEST)
    if not (excluding or any(pattern.times(start, start, horizon))):
        raise ToolError(f"Its repeat rule {text[:80]!r} never gives a day.")
    text, until = rule.joined(parts), LATEST
    if "UNTIL" in parts:
        stamp = read_stamp(parts["UNTIL"], "UNTIL", clamp=True)
        last_second = timedelta(days=1, seconds=-1) if stamp.is_date else timedelta()
        until = min(stamp.on_clock(master.zone) + last_second, LATEST)
    if "COUNT" in parts:
        if (count := int(parts["COUNT"])) > MAX_COUNT:
            raise LimitError(f"It repeats more than {MAX_COUNT:,} times, which is the limit.")
        high = min(until, horizon)
        times = (
            pattern.times(start, start, high) if excluding else Plan(master, text).ruled(high=high)
        )
        last = deque(islice(times, count), maxlen=1)
        until = last[0] if last else until
    return Repeat(text, until)


def _period(master: Entry, slot: datetime, start: Stamp, end: str) -> Entry:
    is_length = "P" in end.upper()
    length = (
        read_duration(end, "RDATE") if is_length else read_stamp(end, "RDATE").wall - start.wall
    )
    if not timedelta() <= length <= MAX_LENGTH:
        raise ToolError("One of its dates (RDATE) has an impossible length.")
    return master._replace(start=slot, nominal=0, exact=int(length.total_seconds()))


def _values(event: Component, name: str) -> list[tuple[Line, str]]:
    lists = ((source, source.value.split(",")) for source in event.all(name))
    return [(source, value) for source, values in lists for value in values if value.strip()]
