"""Where a part of a time may come from, when the words about that thing do not state it."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from deskhand.agent.checks.evidence import Review
from deskhand.agent.context.times import DAY, Stated, stated, times_in
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.tool import Role


@dataclass(frozen=True)
class Source:
    """`message` is set if the time stands in other people's prose. A stored time is data."""

    time: Stated
    message: Item | None = None


def unsourced(review: Review, name: str, value: Stated, parts: set[str]) -> set[str]:
    """Those of the value's parts that have no source. Borrowed ones are noted in the review."""
    sources = _sources(review)
    mentions = review.wording.mentions
    amounts = {timedelta()} | {it.time.amount for it in mentions if it.time.amount}
    missing = set()
    for part in parts:
        found = next((it for it in sources if _gives(it.time, value, part, amounts)), None)
        if found is None and not (part == "clocks" and _is_in_bare_words(review, value)):
            missing.add(part)
        elif found and found.message:
            review.borrowed[name] = found.message
    return missing


def free_slots(review: Review) -> list[Stated]:
    """The stretches of time that this request's look-ups gave, as against stored things."""
    evidence = review.evidence
    rows = (item for item in evidence.own if not (item.ref or item.untrusted))
    firsts = (times_in(row.line(), evidence.ctx.setting)[:1] for row in rows)
    return [slot for first in firsts for slot in first if slot.moment and slot.length]


def start_within(value: Stated, slot: Stated) -> datetime | None:
    """When the value starts, if that is within the slot."""
    if not (slot.moment and slot.length):
        return None
    day = value.days[0] if value.days else slot.moment.date()
    starts = (datetime.combine(day, clock) for clock in sorted(value.clocks))
    return next((it for it in starts if slot.moment <= it < slot.moment + slot.length), None)


def _sources(review: Review) -> list[Source]:
    """The user's words come first, and other people's last."""
    evidence, setting = review.evidence, review.evidence.ctx.setting
    requests = [review.wording]
    # What an earlier request made may have been changed since, and then its row is the source.
    situation = evidence.situation
    is_superseded = situation.focus().item in evidence.lenders() and not situation.only_looked
    item = situation.focus().item
    is_timed = is_superseded and item and item.kind in (Kind.EVENT, Kind.ALARM, Kind.TASK)
    requests += situation.recent_requests if evidence.builds_on_earlier and not is_timed else []
    found = [Source(mention.time) for request in requests for mention in request.mentions]
    if day := evidence.situation.that_day():
        found.append(Source(Stated(days=(day, day))))
    lenders = list(dict.fromkeys(evidence.lenders(review.texts(Role.TITLE))))
    for item in lenders:
        if item.kind != Kind.MESSAGE and not item.sender:
            text = item.detail if item.ref else item.line()
            found += map(Source, times_in(text, setting))
    for item in lenders:
        prose = times_in(f"{item.title}.\n{item.body}", setting)
        found += (Source(time, item if item.untrusted else None) for time in prose)
    return found


def _gives(source: Stated, value: Stated, part: str, amounts: set[timedelta]) -> bool:
    shifts = amounts | {-amount for amount in amounts}
    match part:
        case "days" if source.days and value.days:
            first, last = source.days
            near = (value.days[0] - shift for shift in shifts if not shift % DAY)
            return any(first <= day <= last for day in near)
        case "clocks":
            edges = source.clocks | source.ends
            moved = {_shifted(edge, shift) for edge in edges for shift in shifts}
            return bool(moved & value.clocks or edges & value.ends)
        case "length":
            edges = source.clocks | source.ends
            return value.length in (source.length, source.amount) or bool(edges & value.ends)
    return part in source.parts and part not in source.conflicts(value)


def _shifted(clock: time, shift: timedelta) -> time:
    return (datetime.combine(date.min + DAY, clock) + shift % DAY).time()


def _is_in_bare_words(review: Review, value: Stated) -> bool:
    """A number such as the 4 of "make it 4", or words that the target's own hour completes."""
    wording, target = review.wording, review.target
    numbers = {int(word) for word in wording.words if word.isdecimal() and len(word) < 5}
    for clock in value.clocks:
        hours = {clock.hour, clock.hour % 12 or 12}
        written = {hour * 100 + clock.minute for hour in hours}
        if numbers & written or (numbers & hours and clock.minute in {0, *numbers}):
            return True
    if not (target and isinstance(target.start, datetime)):
        return False
    endings = (" ".join(clause.split()[-2:]) for clause in wording.clauses)
    completed = (stated(f"{words} {target.start:%I}", wording.setting) for words in endings)
    return any(time.clocks & value.clocks for time in completed)
