"""Turning the words of a request to add or change an event into fields."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from deskhand_tools import when as phrases
from deskhand_tools.calendar import bookings, calendars, cards
from deskhand_tools.calendar.changes import editing, inviting, leads, slots
from deskhand_tools.calendar.fields import EventFields, Scope, like, same_time, wall_clock
from deskhand_tools.calendar.preferences import default_alerts
from deskhand_tools.calendar.queries import agenda, finding
from deskhand_tools.calendar.queries.agenda import Details, Occurrence
from deskhand_tools.calendar.recurrence import month_ends, rule
from deskhand_tools.core.result import Card, Kind, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError
from deskhand_tools.text import matching

NOTHING = {"none", "no", "off", "never", "remove", "no reminder", "no location", "nowhere"}
WITHIN = re.compile(r"(?i)(.{1,30}?(?:hour|hr|minute|min)s?) (?:some ?time )?(.*\bbetween .+)")


def create(
    ctx: Context, title: str, when: str, location: str, remind: str, extras: dict[str, str]
) -> Result | Proposal:
    notes: tuple[str, ...] = ()
    if extras["booking"] and not when:
        fields = bookings.read(ctx, extras["booking"]).fields(ctx)
        fields = replace(fields, title=title or fields.title, location=location or fields.location)
        is_borrowed = True
    else:
        if not title:
            raise QuestionError("What is the event called?", "title")
        if not when:
            raise QuestionError(f"When is {cards.brief(title)!r}?", "when")
        asked, said = timed(ctx, title, when, extras["length"])
        asked = replace(asked, location=location)
        fields = _from_booking(ctx, asked, said, extras["booking"])
        notes, is_borrowed = (said.note,) if said.note else (), fields != asked
    people = inviting.listed(extras["attendees"]), inviting.invited(ctx, extras["invite"])
    fields = replace(
        fields,
        notes=extras["notes"] or fields.notes,
        attendees=inviting.joined(*people),
        reminders=_leads(ctx, remind, fields.start),
    )
    if extras["calendar"]:
        fields = replace(fields, calendar_id=calendars.named(ctx, extras["calendar"]).id)
    fields.check()
    if twin := _twin(ctx, fields):
        return _complete(ctx, twin, fields)
    if not remind:
        fields = replace(fields, reminders=default_alerts(ctx.preferences, fields.start))
    return editing.create(ctx, fields, notes, foreign=is_borrowed)


def timed(
    ctx: Context, title: str, when: str, length: str = ""
) -> tuple[EventFields, phrases.When]:
    """An event with the times and the repeat that the words give, and how they were read."""
    said = slots.first_free(ctx, _with_length(ctx, when, length))
    return EventFields(title, *_times(ctx, said, title), rrule=said.repeat or ""), said


def change(
    ctx: Context,
    event: str,
    when: str,
    title: str,
    location: str,
    remind: str,
    scope: str,
    extras: dict[str, str],
) -> Result | Proposal:
    one = finding.find_one(ctx, event)
    if not (when or title or location or remind or any(extras.values())):
        raise QuestionError("What should change: its time, title, place or reminder?", "when")
    details = agenda.details(ctx, one.ref)
    old = EventFields.of(details)
    new = _retimed(ctx, details, when) if when else old
    new = replace(new, title=title or old.title, location=_kept(location, old.location))
    new = replace(new, notes=_kept(extras["notes"], old.notes))
    if remind:
        new = replace(new, reminders=_leads(ctx, remind, new.start))
    if extras["attendees"]:
        new = replace(new, attendees=inviting.listed(_kept(extras["attendees"], "")))
    if guests := inviting.invited(ctx, extras["invite"]):
        new = replace(new, attendees=inviting.joined(new.attendees, guests))
    if extras["calendar"]:
        new = replace(new, calendar_id=calendars.named(ctx, extras["calendar"]).id)
    reach = Scope(scope or (Scope.ALL if finding.means_all(event) else Scope.ONE))
    # A new repeat starts now: what has already happened stays as it was.
    return editing.change(ctx, one.ref, new, Scope.FOLLOWING if new.rrule != old.rrule else reach)


def _with_length(ctx: Context, phrase: str, words: str) -> phrases.When:
    """The phrase with a length that is given apart, or that is shorter than its range."""
    if words:
        return replace(_read(ctx, phrase), length=phrases.read_length(words))
    try:
        return _read(ctx, phrase)
    except phrases.PhraseError:
        if not (parts := WITHIN.fullmatch(phrase)):
            raise
        return _with_length(ctx, parts[2], parts[1])


def _from_booking(
    ctx: Context, fields: EventFields, said: phrases.When, source: str
) -> EventFields:
    """Add the place and the end from the booking, or the mail just read, if it has that start."""
    source = source or next((ref for ref in ctx.recent[:1] if ref.startswith(Kind.MESSAGE)), "")
    try:
        booking = bookings.read(ctx, source) if source and not said.repeat else None
    except ToolError:
        return fields
    if booking is None or not same_time(booking.start, fields.start):
        return fields
    end = fields.end if said.end or said.length else booking.end or fields.end
    return replace(fields, end=end, location=fields.location or cards.brief(booking.location))


def _read(ctx: Context, phrase: str) -> phrases.When:
    said = _beside_event(ctx, phrase, None) or phrases.read(phrase, ctx.setting)
    return _daily(ctx, said) if said.each_day else said


def _daily(ctx: Context, said: phrases.When) -> phrases.When:
    """Turn several days with their hours into a daily series, which leaves the nights free."""
    (low, high), zone = said.hours or (None, None), said.zone or ctx.zone
    if not (said.start and said.end and low is not None):
        return said
    start, end = datetime.combine(said.start, low, zone), None
    if high is not None or said.has_end:
        end = datetime.combine(said.start, high or time(), zone)
        end += rule.DAY if end.time() <= low else timedelta()
    repeat = f"FREQ=DAILY;COUNT={(said.end - said.start).days}"
    return replace(said, start=start, end=end, repeat=repeat, vague=False, hours=None)


def _beside_event(ctx: Context, phrase: str, own: Occurrence | None) -> phrases.When | None:
    """A time such as "an hour before my flight". With no distance, it ends as the other starts."""
    relative = phrases.read_relative(phrase)
    if relative is None or (own and not relative.subject):
        return None
    subject, length = _length_apart(ctx, relative.subject)
    try:
        other = finding.find_one(ctx, subject, about="")
    except NotFoundError:
        if phrases.try_read(phrase, ctx.setting):  # "After lunch" needs no lunch in the calendar.
            return None
        raise
    usual = timedelta(minutes=ctx.preferences.event_minutes)
    length = length or (own.ends - own.begins if own and not own.all_day else usual)
    if at := relative.on_day(*agenda.days_of(ctx, other), ctx.zone):
        return phrases.When(at, at + length, has_day=True, has_time=True)
    if other.all_day:
        edge = other.end - rule.DAY if relative.from_end else other.start
        days = relative.offset.days or (1 if relative.from_end else -1)
        return phrases.When(edge + timedelta(days=days), has_day=True)
    offset = relative.offset or (timedelta() if relative.from_end else -length)
    start = (other.ends if relative.from_end else other.begins) + offset
    start, end = start.astimezone(ctx.zone), (start + length).astimezone(ctx.zone)
    return phrases.When(start, end, has_day=True, has_time=True)


def _length_apart(ctx: Context, words: str) -> tuple[str, timedelta | None]:
    for span in phrases.find(words, ctx.setting):
        if span.kind is phrases.Kind.LENGTH:
            return words[: span.start] + words[span.end :], phrases.read_length(span.text)
    return words, None


def _times(ctx: Context, said: phrases.When, title: str) -> tuple[date, date]:
    start = said.start
    open_day = said.vague and not isinstance(start, datetime) and not said.repeat
    if start is None or open_day:
        raise QuestionError(f"On which day, and at what time, is {cards.brief(title)!r}?", "when")
    if not isinstance(start, datetime):
        return start, said.end or start + max(said.length or rule.DAY, rule.DAY)
    zone = said.zone or ctx.zone
    if said.vague and said.has_end and isinstance(said.end, datetime):  # "Tonight until 2".
        if start.time() == time():  # "Friday until noon" begins with the day's work.
            working = datetime.combine(start, ctx.preferences.work_start, start.tzinfo)
            start = working if working < said.end else start
        start = max(start, _next_quarter(ctx.now)) if said.end > _next_quarter(ctx.now) else start
        return start.astimezone(zone), said.end.astimezone(zone)
    if said.vague:
        start = max(start, _next_quarter(ctx.now)) if said.end and said.end > ctx.now else start
    length = said.length or timedelta(minutes=ctx.preferences.event_minutes)
    end = said.end if said.end and not said.vague else start.astimezone(UTC) + length
    assert isinstance(end, datetime)
    start = start.astimezone(zone)
    if said.repeat and (said.length or not said.end or said.vague):
        # Every occurrence gets the first one's length on the clock, even if clocks change in it.
        return start, start + length
    return start, end.astimezone(zone)


def _next_quarter(now: datetime) -> datetime:
    return now.replace(second=0, microsecond=0) + timedelta(minutes=-now.minute % 15)


def _retimed(ctx: Context, details: Details, phrase: str) -> EventFields:
    one = details.occurrence
    if said := _beside_event(ctx, phrase, one):
        assert said.start
        if said.end:
            return editing.with_times(ctx, details, said.start, said.end)
        phrase = said.start.isoformat()
    if repeat := _new_repeat(ctx, details, phrase):
        return repeat
    return editing.with_times(ctx, details, *phrases.move(phrase, one.start, one.end, ctx.setting))


def _new_repeat(ctx: Context, details: Details, phrase: str) -> EventFields | None:
    """The fields with the phrase's repeat, if any. Day, time and end stay unless it has them."""
    one = details.occurrence
    said = phrases.try_read(phrase, ctx.setting)
    if not (said and said.repeat):
        return None
    if not (one.repeats and "BYDAY" in said.repeat):
        morning = agenda.moment_of(ctx, wall_clock(one.start).date())
        said = phrases.read(phrase, replace(ctx.setting, now=morning))
    assert said.start
    start = said.start
    if not isinstance(start, datetime) and isinstance(one.start, datetime):
        start = datetime.combine(start, one.start.time(), ctx.zone)
    elif isinstance(start, datetime):
        start = start.astimezone(said.zone or ctx.zone)
    usual = timedelta(minutes=ctx.preferences.event_minutes)
    length = (
        usual if one.all_day and isinstance(start, datetime) else EventFields.of(details).length
    )
    stated = said.end if said.end and not said.vague and type(said.end) is type(start) else None
    end = stated or like(start, wall_clock(start) + (said.length or length))
    parts, until = rule.parts_of(said.repeat or ""), rule.parts_of(details.rrule).get("UNTIL")
    if until and not parts.keys() & {"UNTIL", "COUNT"}:
        parts["UNTIL"] = until
    return replace(EventFields.of(details), start=start, end=end, rrule=rule.joined(parts))


def _leads(ctx: Context, words: str, start: date) -> tuple[timedelta, ...]:
    return () if words.casefold() in NOTHING | {"false"} else leads.read(ctx, words, start)


def _kept(words: str, old: str) -> str:
    return "" if words.casefold() in NOTHING else words or old


def _twin(ctx: Context, fields: EventFields) -> Details | None:
    """An event of the same name, time and repeat that is already there."""
    begins = agenda.moment_of(ctx, fields.start).astimezone(UTC)
    for one in agenda.between(ctx, begins, begins + timedelta(seconds=1), hidden=True):
        same_name = matching.words(one.title) == matching.words(fields.title) != []
        same_time = one.begins == begins and one.all_day != isinstance(fields.start, datetime)
        if (same_name or one.title == fields.title) and same_time:
            details = agenda.details(ctx, one.ref)
            same_rule = rule.parts_of(details.rrule) == rule.parts_of(
                month_ends.clamped(fields.rrule, fields.start)
            )
            if fields.calendar_id in (None, one.calendar_id) and (same_rule or not fields.rrule):
                return details
    return None


def _complete(ctx: Context, twin: Details, fields: EventFields) -> Result | Proposal:
    """Add what is new in the request to an event that was asked for again."""
    old = EventFields.of(twin)
    new = replace(
        old,
        location=fields.location or old.location,
        notes=fields.notes or old.notes,
        attendees=inviting.joined(old.attendees, fields.attendees),
        reminders=tuple(sorted({*old.reminders, *fields.reminders})),
    )
    if new == old or twin.occurrence.read_only:
        return Result(Card("Already in the calendar", (cards.full_item(ctx, twin),)))
    return editing.change(ctx, twin.occurrence.ref, new, Scope.ALL if fields.rrule else Scope.ONE)
