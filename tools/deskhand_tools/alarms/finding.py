"""Which alarms some words name: by label, kind, clock time, day, repeat or length."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from deskhand_tools import when
from deskhand_tools.alarms import ring_times, rows, store
from deskhand_tools.alarms.alarm import Alarm, AlarmKind
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.recurrence import rule
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, QuestionError
from deskhand_tools.text import matching
from deskhand_tools.when import When

MAX_CHOICES = 8
KINDS = {form: kind for kind in AlarmKind for form in (kind.value, f"{kind}s")}
EVERY = frozenset({"all", "both", "each", "every", "everything"})
PLURALS = frozenset({*(f"{kind}s" for kind in AlarmKind), "ones", "them", "these", "those"})
PRONOUNS = frozenset({"it", "that", "this", "last", "latest"})
GENERIC = frozenset(KINDS) | EVERY | PRONOUNS | {"next", "active", "current", "running", "upcoming"}
HALF_IS_SAID = re.compile(r"[ap]\.?m\b|morning|noon|evening|night|\b0\d[:.]?\d\d|T\d", re.I)
EARLY = time(10)

Window = tuple[datetime, datetime]


@dataclass(frozen=True)
class Wanted:
    """A description taken apart.

    Attributes:
        label: The words that are left for the label.
        clocks: The times of day that it may mean.
        hours: The part of the day that it names.
        window: The day or days that it names.
    """

    words: str
    kind: AlarmKind | None
    label: str
    several: bool
    clocks: frozenset[time] = frozenset()
    hours: tuple[time, time] | None = None
    window: Window | None = None
    repeat: str | None = None
    length: timedelta | None = None

    @property
    def timed(self) -> bool:
        return bool(self.clocks or self.hours or self.window or self.repeat or self.length)

    def at_this_hour(self, moment: datetime) -> bool:
        clock = moment.time().replace(second=0)
        in_hours = not self.hours or self.hours[0] <= clock <= self.hours[1]
        return in_hours and (not self.clocks or clock in self.clocks)


def describe(ctx: Context, pool: Sequence[Alarm], words: str, phrase: str = "") -> Wanted:
    said = matching.words(words)
    rest, phrases = words, [phrase] if phrase else []
    keys = set(matching.keywords(words, GENERIC))
    # A label can hold a time of its own, as "Friday quiz" does.
    if not any(keys <= set(matching.words(alarm.label)) for alarm in pool):
        rest, inside = _take_times(ctx, words)
        phrases += inside
    # Marks that are no word, such as "?", must not leave the description empty and fit anything.
    label = " ".join(matching.keywords(rest, GENERIC)) if said else words.strip()
    # In a sentence, "7", "morning" or "weekday" is too weak to be found as a time.
    labelled = matching.best(label, ((one, one.label) for one in pool))
    for guess in (label, f"every {label}") if label and not labelled else ():
        if when.try_read(guess, ctx.setting):
            phrases, label = [*phrases, guess], ""
            break
    kinds = {KINDS[word] for word in said if word in KINDS}
    several = bool(EVERY & set(matching.words(rest)) or PLURALS & set(said))
    wanted = Wanted(words or phrase, kinds.pop() if len(kinds) == 1 else None, label, several)
    for text in phrases:
        wanted = _with_time(ctx, wanted, text)
    return wanted


def matches(ctx: Context, pool: Sequence[Alarm], wanted: Wanted) -> list[Alarm]:
    """The alarms that fit. Label and time outweigh kind, as people call a reminder an alarm."""
    found = [alarm for alarm in pool if _fits_time(ctx, alarm, wanted)]
    if wanted.label:
        found = matching.best(wanted.label, ((alarm, alarm.label) for alarm in found))
    of_kind = [alarm for alarm in found if wanted.kind in (None, alarm.kind)]
    return of_kind or (found if (wanted.label or wanted.clocks) and not wanted.several else [])


def pick(
    ctx: Context, pool: Sequence[Alarm], wanted: Wanted, off_first: bool = False
) -> list[Alarm]:
    """One alarm, or all that fit if the words ask for several."""
    if rows.REF.fullmatch(wanted.words.lower()):
        return [store.get(ctx, wanted.words.lower())]
    found, said = matches(ctx, pool, wanted), set(matching.words(wanted.words))
    if not found:
        named = f"matches {wanted.words!r}" if wanted.label or wanted.timed else "is set"
        raise NotFoundError(f"No {wanted.kind or 'alarm'} {named}.", retry="List the alarms.")
    if wanted.several:
        return found
    if not wanted.label and (not wanted.timed or PRONOUNS & said) and "next" not in said:
        by_ref = {alarm.ref: alarm for alarm in found}
        if recent := [by_ref[ref] for ref in ctx.recent if ref in by_ref]:
            return recent[:1]
    found = [alarm for alarm in found if bool(alarm.rings_at) != off_first] or found
    if len(found) > 1 and not ("next" in said and not wanted.timed):
        choices = [(one.item(ctx).line(), one.ref) for one in found[:MAX_CHOICES]]
        raise QuestionError(f"Which {wanted.kind or 'one'} do you mean?", "alarm", choices)
    return found[:1]


def rings_within(ctx: Context, alarm: Alarm, window: Window) -> list[datetime]:
    stored = rows.one(ctx, alarm.id)
    turns = store.turns_within(stored, *window)
    return [stored.schedule.instant(turn).astimezone(ctx.zone) for turn in turns]


def _take_times(ctx: Context, words: str) -> tuple[str, list[str]]:
    rest = re.sub(r"['’]s\b", "", words)
    spans = [
        s for s in when.find(rest, ctx.setting) if s.kind in (when.Kind.MOMENT, when.Kind.LENGTH)
    ]
    for span in reversed(spans):
        rest = f"{rest[: span.start]} {rest[span.end :]}"
    return rest, [span.text for span in spans]


def _with_time(ctx: Context, wanted: Wanted, text: str) -> Wanted:
    if length := ring_times.length_in(text):
        return replace(wanted, length=length)
    read = when.read_period(text, ctx.setting)
    if when.is_deadline(text) and read.start and read.end:
        return replace(wanted, window=(ctx.now, agenda.moment_of(ctx, read.end)))
    if isinstance(read.start, datetime):
        start = read.start.astimezone(ctx.zone)
        if isinstance(read.end, datetime):
            last = (read.end.astimezone(ctx.zone) - timedelta(seconds=1)).time()
            # A morning alarm is earlier than a morning meeting.
            early = read.vague and not read.hours and start.time() < EARLY
            first = time() if early else start.time()
            wanted = replace(wanted, hours=(first, last if last > first else time.max))
        elif read.has_time:
            wanted = replace(wanted, clocks=_clocks(start, text))
    if read.repeat:
        return replace(wanted, repeat=read.repeat)
    if read.start and (read.has_day or not (wanted.clocks or wanted.hours)):
        return replace(wanted, window=_days(ctx, read))
    return wanted


def _clocks(start: datetime, text: str) -> frozenset[time]:
    clock = start.time().replace(second=0, fold=0)
    hours = {clock.hour}
    if not HALF_IS_SAID.search(text) and not (clock.hour > 12 and str(clock.hour) in text):
        hours.add((clock.hour + 12) % 24)
    return frozenset(clock.replace(hour=hour) for hour in hours)


def _days(ctx: Context, read: When) -> Window:
    assert read.start is not None
    first = agenda.moment_of(ctx, read.start).astimezone(ctx.zone).date()
    whole = read.end if read.end and not isinstance(read.end, datetime) else first + ring_times.DAY
    return agenda.moment_of(ctx, first), agenda.moment_of(ctx, whole)


def _fits_time(ctx: Context, alarm: Alarm, wanted: Wanted) -> bool:
    if wanted.length and alarm.length != wanted.length:
        return False
    if wanted.repeat and _pattern(wanted.repeat, alarm) != _pattern(alarm.repeat or "", alarm):
        return False
    times = rings_within(ctx, alarm, wanted.window) if wanted.window else [alarm.time]
    return any(map(wanted.at_this_hour, times))


def _pattern(repeat: str, alarm: Alarm) -> object:
    parts = rule.parts_of(repeat)
    weekly = parts.get("FREQ") == "WEEKLY"
    days = parts.get("BYDAY") or (rule.DAY_NAMES[alarm.time.weekday()] if weekly else "")
    return frozenset(days.split(",")) if days else parts.get("FREQ")
