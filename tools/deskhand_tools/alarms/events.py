"""Where alarms meet the calendar: times relative to an event, and events' own reminders."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from deskhand_tools import when
from deskhand_tools.alarms import finding, ring_times, rows, store
from deskhand_tools.alarms.alarm import Alarm, AlarmKind
from deskhand_tools.calendar import cards, reminders
from deskhand_tools.calendar.changes import editing
from deskhand_tools.calendar.fields import Scope
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.queries import finding as event_finding
from deskhand_tools.calendar.queries.agenda import Occurrence
from deskhand_tools.calendar.rows import REF
from deskhand_tools.core.result import Card, Item, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError
from deskhand_tools.storage.tables.calendar import CalendarRow
from deskhand_tools.text import matching, phrasing

LONGEST_WINDOW = timedelta(days=62)
# Words in a reminder's text that add nothing to the event's own title.
IDLE = agenda.GENERIC | frozenset(
    matching.words(
        "attend before coming day days don forget go hour hours minute minutes remember remind"
        " reminder soon start starting starts t time today tomorrow up you your"
    )
)


@dataclass(frozen=True)
class Anchor:
    """A moment that is given by its distance from an event.

    Attributes:
        at: In the user's zone.
        zone: What an alarm keeps to, so that it stays as far from the event in another zone.
    """

    event: Occurrence
    at: datetime
    from_end: bool
    subject: str
    zone: ZoneInfo | None = None

    @property
    def lead(self) -> timedelta:
        return reminders.lead_before(self.event.start, self.at)

    @property
    def is_late(self) -> bool:
        """Whether it comes after the start, or after the first day of an all-day event."""
        return self.lead <= -ring_times.DAY if self.event.all_day else self.lead < timedelta()


def anchor(ctx: Context, phrase: str, text: str, named_only: bool = False) -> Anchor | None:
    """The moment that a phrase gives relative to an event; None if it is no such phrase."""
    relative = when.read_relative(phrase) if phrase and not ring_times.length_in(phrase) else None
    if relative is None or (named_only and not relative.subject):
        return None
    found = _named(ctx, relative.subject) if relative.subject else _implied(ctx, text)
    if not found and when.try_read(phrase, ctx.setting):  # "After lunch", with no lunch booked.
        return None
    if not found:
        named = f"matches {relative.subject!r}" if relative.subject else "is named"
        raise QuestionError(f"No coming event {named}. At what time should it ring?", "when")
    if len({event.title for event in found}) > 1:
        side = "before" if relative.offset <= timedelta() else "after"
        distance = f"{phrasing.length(relative.offset) if relative.offset else 'right'} {side}"
        edge = "the end of" if relative.from_end else "the start of"
        clock = "" if relative.clock is None else f" at {relative.clock:%H:%M}"
        lead = "on the day of" if clock and not relative.offset else f"{distance} {edge}"
        choices = [(cards.label(ctx, event), f"{lead} {event.ref}{clock}") for event in found]
        raise QuestionError("Which event do you mean?", "when", choices[: finding.MAX_CHOICES])
    return _anchored(ctx, found[0], relative)


def ring_near(ctx: Context, near: Anchor, kind: AlarmKind, label: str) -> Result:
    """Set a separate alarm or reminder, which stays put if the event moves."""
    title, foreign = near.event.title[: store.MAX_LABEL], near.event.foreign and not label
    result = store.create(ctx, kind, near.at, label or title, zone=near.zone, foreign=foreign)
    note = f"The event is on {ctx.phrasing.moment(near.event.start)}. If it moves, this stays."
    return Result(replace(result.card, notes=(note,)))


def remind(ctx: Context, near: Anchor, text: str) -> Result | Proposal:
    """Add the event's own reminder, or a separate one if the text says more than its title."""
    event = near.event
    known = f"{event.title} {event.location} {near.subject}"
    says_more = not _covers(known, text)
    if says_more or near.from_end or near.is_late or not _is_local(ctx, event):
        return ring_near(ctx, near, AlarmKind.REMINDER, text)
    leads = agenda.details(ctx, event.ref).reminders
    one_day = event_finding.split(ctx, near.subject)[1] is not None
    one_day = one_day or "next" in matching.words(near.subject)
    return _remind_at(ctx, near, leads, "Reminder set", series=not one_day)


def with_reminder(ctx: Context, pool: Sequence[Alarm], wanted: finding.Wanted) -> Occurrence | None:
    """The event whose own reminder the words name, if they name no alarm."""
    if rows.REF.fullmatch(wanted.words.lower()):
        return None
    rings = matching_rings(ctx, wanted)
    latest = [event for _, event in rings if event.ref in ctx.recent[:1]]
    if latest and not (wanted.label or wanted.timed or wanted.several):
        return latest[0]
    own = [one for one in finding.matches(ctx, pool, wanted) if wanted.kind in (None, one.kind)]
    if own or not (wanted.label or wanted.timed or wanted.kind):
        return None
    found = list({event.series_ref: event for _, event in reversed(rings)}.values())[::-1]
    if len(found) > 1:
        choices = [(cards.label(ctx, event), event.ref) for event in found[: finding.MAX_CHOICES]]
        raise QuestionError("Which event's reminder do you mean?", "alarm", choices)
    return found[0] if found else None


def move_reminder(ctx: Context, event: Occurrence, phrase: str) -> Result | Proposal:
    leads = agenda.details(ctx, event.ref).reminders
    relative = when.read_relative(phrase)
    if relative is None and (length := ring_times.length_in(phrase)):
        relative = when.Relative(-length)
    if relative:
        near = _anchored(ctx, event, relative)
    else:
        old = _ring(ctx, event, min(leads, default=timedelta()))
        new = agenda.moment_of(ctx, when.move(phrase, old, old, ctx.setting)[0])
        near = Anchor(event, new.astimezone(ctx.zone), False, "")
    if near.is_late:
        raise QuestionError("That is after the event starts. When should it ring?", "when")
    return _remind_at(ctx, near, leads[1:], "Reminder changed", series=True)


def cancel_reminder(ctx: Context, event: Occurrence, wanted: finding.Wanted) -> Result | Proposal:
    """Remove an event's reminders. A clock time picks one of them, and a day one occurrence."""
    row = _item(event, ctx.phrasing.moment(event.start))
    card = Card("Reminder cancelled", (row,), ("The event stays.",))
    outcome = _set_leads(ctx, event, _others(ctx, event, wanted), card, not wanted.window)
    if isinstance(outcome, Result) and event.repeats and not wanted.window:
        # An occurrence with a reminder of its own does not follow its series.
        for _, one in reminders.upcoming(ctx):
            if one.series_ref == event.series_ref:
                _set_leads(ctx, one, _others(ctx, one, wanted), card, series=False)
    return outcome


def _others(ctx: Context, event: Occurrence, wanted: finding.Wanted) -> list[timedelta]:
    leads = agenda.details(ctx, event.ref).reminders
    rings = ((lead, _ring(ctx, event, lead)) for lead in leads)
    return [lead for lead, at in rings if not wanted.at_this_hour(at)]


def _ring(ctx: Context, event: Occurrence, lead: timedelta) -> datetime:
    at = reminders.ring_before(event.start, lead)
    return at.astimezone(ctx.zone) if at.tzinfo else at.replace(tzinfo=ctx.zone)


def matching_rings(ctx: Context, wanted: finding.Wanted) -> list[reminders.Ring]:
    if wanted.kind not in (None, AlarmKind.REMINDER) or wanted.length or wanted.repeat:
        return []
    if wanted.window:
        start = max(wanted.window[0] - timedelta(seconds=1), ctx.now)
        end = min(wanted.window[1] - timedelta(seconds=1), start + LONGEST_WINDOW)
        rings = reminders.ringing_between(ctx, start, end)
    else:
        rings = reminders.upcoming(ctx)
    if REF.fullmatch(wanted.words):
        series = wanted.words.lower().partition("-")[0]
        return [ring for ring in rings if ring[1].series_ref == series]
    rings = [ring for ring in rings if wanted.at_this_hour(ring[0])]
    if wanted.label:
        return matching.best(
            wanted.label, ((ring, ring[1].title) for ring in rings), agenda.GENERIC
        )
    return rings


def item(ctx: Context, at: datetime, event: Occurrence) -> Item:
    say = ctx.phrasing
    return _item(event, f"{say.moment(at)}, for the event on {say.moment(event.start)}")


def _item(event: Occurrence, detail: str) -> Item:
    return Item(event.title, detail, ref=event.ref, untrusted=event.foreign)


def _anchored(ctx: Context, event: Occurrence, relative: when.Relative) -> Anchor:
    if at := relative.on_day(*agenda.days_of(ctx, event), ctx.zone):
        return Anchor(event, at, relative.from_end, relative.subject)
    edge = (event.ends if relative.from_end else event.begins).astimezone(ctx.zone)
    at = edge.astimezone(UTC) + relative.offset
    if not relative.offset % ring_times.DAY:  # Whole days keep the time of day, and avoid midnight.
        at = edge + relative.offset
        if event.all_day:
            at = datetime.combine(at, ctx.preferences.work_start, ctx.zone)
    zone = store.ELAPSED if agenda.details(ctx, event.ref).zone else None
    return Anchor(event, at.astimezone(ctx.zone), relative.from_end, relative.subject, zone)


def _named(ctx: Context, subject: str) -> list[Occurrence]:
    if REF.fullmatch(subject):
        return [agenda.get(ctx, subject)]
    found = event_finding.candidates(ctx, *event_finding.split(ctx, subject))
    return [event for event in found if not agenda.is_over(ctx, event)]


def _implied(ctx: Context, text: str) -> list[Occurrence]:
    """The event just spoken of, unless the text plainly names another."""
    recent = event_finding.recent(ctx)
    named = _named(ctx, text) if matching.keywords(text, IDLE) else []
    plain = [event for event in named if _covers(event.title, text)]
    if recent and (not plain or _covers(recent.title, text)):
        return [recent]
    return plain or named


def _covers(known: str, text: str) -> bool:
    return all(matching.best(word, [(True, known)]) for word in matching.keywords(text, IDLE))


def _is_local(ctx: Context, event: Occurrence) -> bool:
    return not (event.read_only or ctx.db.get_one(CalendarRow, event.calendar_id).account_id)


def _remind_at(
    ctx: Context, near: Anchor, kept: Iterable[timedelta], headline: str, series: bool
) -> Result | Proposal:
    if near.at <= ctx.now and not (series and near.event.repeats):
        passed = ctx.phrasing.moment(near.at)
        raise QuestionError(f"{passed} has passed. When should it ring?", "when")
    card = Card(headline, (item(ctx, near.at, near.event),), ("It moves with the event.",))
    return _set_leads(ctx, near.event, {*kept, near.lead}, card, series)


def _set_leads(
    ctx: Context, event: Occurrence, leads: Iterable[timedelta], card: Card, series: bool
) -> Result | Proposal:
    fields = replace(editing.fields_of(ctx, event.ref), reminders=tuple(sorted(leads)))
    scope = Scope.ALL if series else Scope.ONE
    outcome = editing.change(ctx, event.ref, fields, scope)
    notes = (*card.notes, editing.SCOPE_NOTES[scope]) if event.repeats else card.notes
    return Result(replace(card, notes=notes)) if isinstance(outcome, Result) else outcome
