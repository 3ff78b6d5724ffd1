"""The time and the date, here or in another place, and how far away a day is."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from deskhand_tools import when
from deskhand_tools.calendar.queries import agenda, listing
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError
from deskhand_tools.text import distances, matching
from deskhand_tools.text.phrasing import count

TOWARDS = re.compile(
    r"(?i)^(?:(?:how (?:long|many \w+)|days|weeks) )?(?:until|till?|to|before|since)\s+"
)
HERE = frozenset({"here", "local", "home", "time", "now", "right", "currently", "current"})


def card(ctx: Context, place: str, phrase: str) -> Card:
    zone = when.zone_named(place)
    if not zone and (zone := when.zone_named(phrase)):
        place, phrase = phrase, ""
    if not zone and matching.keywords(place, HERE):
        if phrase or not (when.try_read(place, ctx.setting) or agenda.mentions(ctx, place)):
            raise NotFoundError(
                f"The time zone of {place[:60]!r} is not known. Name a large city near it."
            )
        phrase = place
    said = when.When()
    if matching.keywords(phrase, HERE):
        if not when.try_read(phrase, ctx.setting) and agenda.mentions(ctx, phrase):
            return listing.answer(ctx, "", phrase)
        said = _read(ctx, phrase)
    if zone or said.zone:
        return _elsewhere(ctx, said, zone, place)
    if said.start is None and said.length:
        said = when.When(ctx.now + said.length, has_time=True)
    if said.start is None or _holds_today(ctx, said):
        week = f"Week {ctx.now.isocalendar().week}. Your time zone is {ctx.zone.key}."
        return _answer(f"It is {ctx.phrasing.time(ctx.now)} on {_in_full(ctx.now)}", week)
    answer = _distance(ctx, said.start)
    return replace(answer, notes=(*answer.notes, *_time_before(ctx, phrase, said)))


def _holds_today(ctx: Context, said: when.When) -> bool:
    if said.start is None or isinstance(said.start, datetime):
        return False
    return said.start <= ctx.now.date() < (said.end or said.start + timedelta(days=1))


def _time_before(ctx: Context, phrase: str, said: when.When) -> tuple[str, ...]:
    """A date with no year may have been meant as the last such day."""
    past = when.try_read(phrase, ctx.setting, when.Lean.PAST)
    if not (past and past.start and said.start) or past.start.year == said.start.year:
        return ()
    distance = distances.from_now(past.start, ctx.now)
    return (f"The last one was {distance}, on {ctx.phrasing.day(past.start)}.",)


def _read(ctx: Context, phrase: str) -> when.When:
    """In "until Friday" and "since Friday", the day itself is asked about."""
    lean = when.Lean.PAST if phrase.lower().startswith("since ") else when.Lean.EVENT
    return when.read(TOWARDS.sub("", phrase), ctx.setting, lean)


def _distance(ctx: Context, point: date) -> Card:
    day = point.astimezone(ctx.zone).date() if isinstance(point, datetime) else point
    clock = f", {ctx.phrasing.time(point)}," if isinstance(point, datetime) else ""
    verb = "was" if agenda.moment_of(ctx, point) < ctx.now else "is"
    headline = f"{_in_full(day)}{clock} {verb} {distances.from_now(point, ctx.now)}"
    weeks, days = divmod(abs((day - ctx.now.date()).days), 7)
    rest = f" and {count(days, 'day')}" if days else ""
    return _answer(headline, f"That is {count(weeks, 'week')}{rest}." if weeks > 1 else "")


def _elsewhere(ctx: Context, said: when.When, zone: ZoneInfo | None, place: str) -> Card:
    """A time with no zone of its own may be on either clock, so both readings are given."""
    there = zone or said.zone
    assert there
    name = when.place_name(place, there) if zone else when.place_name("", there)
    if not isinstance(said.start, datetime):
        moment = datetime.combine(said.start, ctx.now.timetz()) if said.start else ctx.now
        local = moment.astimezone(there)
        headline = (
            f"It is {ctx.phrasing.clock(local)} on {ctx.phrasing.day(local.date())} in {name}"
        )
        if moment != ctx.now:
            headline = _same(ctx, (moment, "here"), (local, f"in {name}"))
        return _answer(headline, _difference(ctx, moment, there, name))
    moment = said.start
    here, far = (moment.astimezone(ctx.zone), "here"), (moment.astimezone(there), f"in {name}")
    difference = _difference(ctx, moment, there, name)
    if said.zone == there:
        return _answer(_same(ctx, far, here), difference)
    if said.zone:
        source = moment.astimezone(said.zone), f"in {when.place_name('', said.zone)}"
        return _answer(_same(ctx, source, far), difference)
    theirs = here[0].replace(tzinfo=there)
    reverse = _same(ctx, (theirs, f"in {name}"), (theirs.astimezone(ctx.zone), "here"))
    return _answer(_same(ctx, here, far), f"{reverse}.", difference)


def _same(ctx: Context, *readings: tuple[datetime, str]) -> str:
    """Such as "15:00 here is 23:00 in Tokyo", with the days unless both are today."""
    is_today = all(moment.date() == ctx.now.date() for moment, _ in readings)
    return " is ".join(
        f"{'' if is_today else ctx.phrasing.day(moment.date()) + ', '}"
        f"{ctx.phrasing.clock(moment)} {place}"
        for moment, place in readings
    )


def _difference(ctx: Context, moment: datetime, zone: ZoneInfo, name: str) -> str:
    theirs, ours = (moment.astimezone(one).utcoffset() or timedelta() for one in (zone, ctx.zone))
    if theirs == ours:
        return f"{name} has the same time as you."
    side = "ahead of" if theirs > ours else "behind"
    return f"{name} is {distances.hours(theirs - ours)} {side} you."


def _in_full(day: date) -> str:
    weekday, month = when.WEEKDAYS[day.weekday()], when.MONTHS[day.month - 1]
    return f"{weekday.title()} {day.day} {month.title()} {day.year}"


def _answer(headline: str, *notes: str) -> Card:
    return Card(headline, notes=tuple(filter(None, notes)), is_answer=True)
