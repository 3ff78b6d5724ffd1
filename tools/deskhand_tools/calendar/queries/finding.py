"""Finding the event that the user means."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from deskhand_tools import when as phrases
from deskhand_tools.calendar import cards, rows
from deskhand_tools.calendar.queries import agenda, periods
from deskhand_tools.calendar.queries.agenda import GENERIC, Occurrence
from deskhand_tools.calendar.queries.periods import Period
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, QuestionError
from deskhand_tools.text import matching
from deskhand_tools.text.phrasing import MONTHS, WEEKDAYS

MAX_CHOICES = 6
LOOK_AHEAD = timedelta(days=366)
ALL = re.compile(r"(?i)^(all|every|each)\b(?![ -](hands|day|staff)\b|-)|\bseries$")
PINNED = re.compile(rf"(?i)\b(?:this|next|last|{'|'.join(MONTHS)})")
POSSESSIVE = re.compile(r"['’]s\b")


def find_one(ctx: Context, words: str, when: str = "", about: str = "event") -> Occurrence:
    """The event that a ref or words name, or a question about the parameter `about`."""
    if rows.REF.fullmatch(words.strip()):
        return _by_ref(ctx, words.strip(), when)
    name, period = split(ctx, words, when)
    found = candidates(ctx, name, period) or _on_a_later_such_day(ctx, name, f"{words} {when}")
    if shown := [one for one in found if one.ref in ctx.recent]:
        found = shown
    if not found and (period or matching.keywords(name)):
        what = f"event matches {name.strip()!r}" if matching.keywords(name) else "event is"
        during = f" on {period.describe(ctx)}" if period else ""
        raise NotFoundError(f"No {what}{during}.", retry="List the events, or use other words.")
    if len(found) == 1 and not names_someone_else(ctx, name, found[0]):
        return found[0]
    choices = ((cards.label(ctx, one), one.ref) for one in found[:MAX_CHOICES])
    question = "Do you mean this event?" if len(found) == 1 else "Which event do you mean?"
    raise QuestionError(question, about, choices)


def split(ctx: Context, words: str, when: str = "") -> tuple[str, Period | None]:
    """The words that name an event, and the time that they or `when` give."""
    spans = [one for one in phrases.find(words, ctx.setting) if one.kind is phrases.Kind.MOMENT]
    if spans and not is_title(ctx, words):
        said = " ".join(POSSESSIVE.sub("", span.text) for span in spans)
        for phrase in (f"{when} {said}", when or said, spans[-1].text):
            with suppress(phrases.PhraseError):
                period = periods.read(ctx, phrase.strip())
                for span in reversed(spans):
                    words = f"{words[: span.start]} {words[span.end :]}"
                return words, None if period.said.repeat else period
    return words, periods.read(ctx, when) if when else None


def candidates(ctx: Context, name: str, period: Period | None) -> list[Occurrence]:
    """What the name may mean. A series counts once, by its next occurrence."""
    specific = bool(matching.keywords(name, GENERIC))
    if period:
        found = in_period(ctx, name, period)
        if not specific:
            found = _preferred(ctx, name, found, period)
    elif specific:
        found = agenda.search(ctx, name)
    else:
        return _unnamed(ctx, name)
    found = [one for one in found if not agenda.is_over(ctx, one)] or found
    found = list({one.series_ref: one for one in reversed(found)}.values())[::-1]
    wanted = set(matching.keywords(name))
    found = [one for one in found if set(matching.keywords(one.title)) == wanted] or found
    halves = all(one.repeats and one.title == found[0].title for one in found) and not period
    return found[:1] if halves or "next" in matching.words(name) else found


def in_period(ctx: Context, name: str, period: Period, notes: bool = False) -> list[Occurrence]:
    """Every occurrence in the period that the name fits. A vague name fits all."""
    timeless = period.is_moment and not period.said.has_day  # "My 3pm" need not be today's.
    start, end = period.start, period.end + timedelta(seconds=1)
    if timeless:
        start, end = agenda.moment_of(ctx, ctx.now.date()), end + periods.COMING
    if matching.keywords(name, GENERIC):
        matches = agenda.matches(ctx, name, (start, end))
        matches += agenda.noted(ctx, name, matches) if notes else []
        found = [one for match in matches for one in match.occurrences(ctx, start, end)]
    else:
        found = agenda.between(ctx, start, end, hidden=True)
    found.sort(key=agenda.order)
    if timeless and (on_time := _at_that_hour(ctx, found, period.start)):
        return on_time
    found = [one for one in found if period.holds(one)]
    if period.is_moment:
        timed = [one for one in found if not one.all_day]
        return [one for one in timed if one.begins == period.windows()[0][0]] or timed
    return found


def means_all(words: str) -> bool:
    """Whether the words are like "all my yoga classes", and not like "the all-hands"."""
    return bool(ALL.search(words))


def recent(ctx: Context) -> Occurrence | None:
    """The event last shown. Once that is deleted, "it" does not slip to an earlier one."""
    with suppress(NotFoundError):
        return agenda.get(ctx, _recent_ref(ctx))
    return None


def next_ones(ctx: Context) -> list[Occurrence]:
    """What is still to start, unless declined, from the first stretch of time that has anything."""
    for reach in (periods.COMING, LOOK_AHEAD):
        found = agenda.between(ctx, ctx.now, ctx.now + reach, hidden=True)
        if found := [one for one in found if one.begins >= ctx.now and not one.declined]:
            return found
    return []


def _on_a_later_such_day(ctx: Context, name: str, words: str) -> list[Occurrence]:
    """The matches for "on the 10th" or "on Friday" that are not on the very next one."""
    if not matching.keywords(name, GENERIC) or PINNED.search(words):
        return []
    said = matching.words(words)
    days = {int(word[:-2]) for word in said if re.fullmatch(r"\d\d?(st|nd|rd|th)", word)}
    weekdays = {word[:3].title() for word in said if word.endswith("day")}
    soon = ctx.now + periods.COMING + timedelta(days=1)
    return [
        one
        for one in candidates(ctx, name, None)
        if not one.repeats
        and (
            one.start.day in days
            or (WEEKDAYS[one.start.weekday()] in weekdays and one.begins < soon)
        )
        and not agenda.is_over(ctx, one)
    ]


def _by_ref(ctx: Context, ref: str, when: str) -> Occurrence:
    one = agenda.get(ctx, ref)
    if not (when and one.repeats and ref.lower() == one.series_ref):
        return one
    period = periods.read(ctx, when)
    for other in period.occurrences(ctx):
        if other.series_ref == one.series_ref:
            return other
    raise NotFoundError(f"That series has nothing on {period.describe(ctx)}. Name another day.")


def _unnamed(ctx: Context, name: str) -> list[Occurrence]:
    """The events that "it", "my next meeting" or "the appointment" may mean."""
    if "next" in matching.words(name):
        return [one for one in next_ones(ctx) if not one.all_day][:1]
    if latest := recent(ctx):
        return [latest]
    if not matching.keywords(name):
        return []
    found = [one for one in agenda.search(ctx, name) if not agenda.is_over(ctx, one)]
    return found or next_ones(ctx)


def _preferred(
    ctx: Context, name: str, found: list[Occurrence], period: Period
) -> list[Occurrence]:
    """Narrow a vague name: "Friday's" to the series in hand, a "meeting" to timed events."""
    if not matching.keywords(name):
        series, dash, _ = _recent_ref(ctx).partition("-")
        going_on = dash and not period.is_moment
        return [one for one in found if going_on and one.series_ref == series] or found
    timed = [one for one in found if not one.all_day] or found
    return matching.best(name, ((one, one.title) for one in timed)) or timed


def _at_that_hour(ctx: Context, found: list[Occurrence], moment: datetime) -> list[Occurrence]:
    on_time = [
        one
        for one in found
        if isinstance(one.start, datetime) and one.start.time() == moment.time()
    ]
    on_time = [one for one in on_time if not agenda.is_over(ctx, one)] or on_time
    return [one for one in on_time if one.begins == on_time[0].begins]


def is_title(ctx: Context, words: str) -> bool:
    """Whether the words are a title, like "Friday drinks", whatever day the event is on."""
    wanted = set(matching.keywords(words))
    return len(wanted) > 1 and any(
        wanted <= set(matching.words(entry.title))
        for match in agenda.matches(ctx, words)
        for entry in match.entries
    )


def names_someone_else(ctx: Context, name: str, one: Occurrence) -> bool:
    """Whether the name is "with" other people than the event is: "lunch with Bo", not Ada."""
    _, _, company = " ".join(["", *matching.words(name)]).partition(" with ")
    if not matching.keywords(company, GENERIC) or "with" not in matching.words(one.title):
        return False
    people = " ".join(map(str, agenda.details(ctx, one.ref).attendees))
    return not matching.best(company, [(one, f"{one.title} {people}")], GENERIC)


def _recent_ref(ctx: Context) -> str:
    return next((ref for ref in ctx.recent if ref.startswith(Kind.EVENT)), "")
