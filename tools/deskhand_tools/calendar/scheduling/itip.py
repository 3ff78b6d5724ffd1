"""The messages that a change to a meeting calls for. No clock, database or network here."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum

from deskhand_tools.calendar.ical import component
from deskhand_tools.calendar.ical.component import Component, Line, line
from deskhand_tools.calendar.recurrence.series import Series
from deskhand_tools.calendar.scheduling import meeting
from deskhand_tools.calendar.scheduling.meeting import ANY_ZONE, Answer, Meeting, Slot
from deskhand_tools.text.addresses import Party

REPLY_LINES = ("UID", "RECURRENCE-ID", "SEQUENCE", "ORGANIZER", "SUMMARY", "DTSTART", "DTEND")


class News(Enum):
    """What a message is to its reader, and its METHOD."""

    INVITATION = "Invitation", "REQUEST"
    UPDATE = "Update", "REQUEST"
    CANCELLATION = "Cancellation", "CANCEL"
    REPLY = "Reply", "REPLY"

    def __init__(self, noun: str, method: str) -> None:
        self.noun, self.method = noun, method


@dataclass(frozen=True)
class Notice:
    """One message. `text` is its iCalendar object, without METHOD and the zones' definitions."""

    news: News
    to: tuple[Party, ...]
    text: str


def to_guests(
    old: Meeting | None, new: Meeting | None, own: Collection[str], least: int = 0
) -> list[Notice]:
    """What the organiser sends. If there is any, `new` gets its SEQUENCE and answers here.

    Args:
        least: The lowest SEQUENCE that the guests would still take as news.
    """
    before, after = (one.guests(own) if one else {} for one in (old, new))
    due = {address: _news_for(address, old, new) for address in before | after}
    if not any(due.values()):
        return []
    is_revised = any(news is not News.INVITATION for one in due.values() for news in one)
    sequence = max(least, old.sequence + is_revised if old else 0, new.sequence if new else 0)
    if new:
        new.keep_answers(old, lambda address: address not in own)
        for event in new.events.values():
            event.put(line("SEQUENCE", str(sequence)))
    groups: dict[tuple[News, str], list[Party]] = {}
    texts: dict[tuple[News, tuple[Slot, ...]], str] = {}
    for address, person in (before | after).items():
        for news, slots in due[address].items():
            source = old if news is News.CANCELLATION else new
            assert source
            if (news, slots) not in texts:
                events = _request(source, slots)
                if news is News.CANCELLATION:
                    events = [_cancelled(source.events[slot], sequence, after) for slot in slots]
                texts[news, slots] = _text(source, events)
            groups.setdefault((news, texts[news, slots]), []).append(person)
    return [Notice(news, tuple(people), text) for (news, text), people in groups.items()]


def to_organiser(
    old: Meeting | None, new: Meeting | None, own: Collection[str], gone: Answer
) -> list[Notice]:
    """The reply that a guest sends. `gone` is their answer to whatever they have deleted."""
    source = new or old
    if not (source and source.organiser):
        return []
    slots = dict.fromkeys(source.events)
    if old and new:
        slots |= dict.fromkeys((*old.events, *sorted(old.plan.skipped ^ new.plan.skipped)))
    replies = []
    for slot in slots:
        was = _standing(old, slot, own, gone) if old else Answer.NONE
        answer = _standing(new, slot, own, gone) if new else gone
        holder = next((one for one in (new, old) if one and one.timing(slot)), None)
        if holder and answer and answer != was:
            event = _spelled_out(holder, slot)
            known = (one.at(slot) for one in (holder, old) if one)
            lines = (meeting.attendee_in(one, own) for one in known if one)
            if attendee := next(filter(None, lines), None):
                kept = [one for one in event.lines if one.name in REPLY_LINES]
                reply = Component("VEVENT", [*kept, meeting.answered(attendee, answer)])
                replies.append(meeting.shared(reply))
    return [Notice(News.REPLY, (source.organiser,), _text(source, replies))] if replies else []


def _standing(version: Meeting, slot: Slot, own: Collection[str], gone: Answer) -> Answer:
    return (version.answer(slot, own) or Answer.NONE) if version.timing(slot) else gone


def _spelled_out(version: Meeting, slot: Slot) -> Component:
    if slot in version.events or slot is None:
        return version.events[slot]
    series = Series(version.calendar.copy(), ANY_ZONE)
    series.change_one(slot, {}, None)
    return series.overrides[slot]


def _news_for(
    address: str, old: Meeting | None, new: Meeting | None
) -> dict[News, tuple[Slot, ...]]:
    """What one guest is to be told, and of which entries. They see only their own occurrences."""
    had, has = (
        tuple(slot for slot in one.events if _facts(one, slot, address)) if one else ()
        for one in (old, new)
    )
    slots = {slot for one in (old, new) if one for slot in one.events}
    changed = {slot for slot in slots if _facts(old, slot, address) != _facts(new, slot, address)}
    found: dict[News, tuple[Slot, ...]] = {}
    if None not in has and (lost := tuple(slot for slot in had if slot not in has)):
        found[News.CANCELLATION] = lost
    if changed.intersection(has) or (changed and None in has):
        found[News.UPDATE if had else News.INVITATION] = has
    return found


def _facts(version: Meeting | None, slot: Slot, address: str) -> object:
    """What a guest must be told of if it changes. None if they have no part in the slot."""
    event = version.at(slot) if version else None
    if not (version and event and version.timing(slot) and meeting.attendee_in(event, (address,))):
        return None
    plan = version.plan
    days = () if slot else (plan.rrule, set(plan.skipped), set(plan.added))
    return version.timing(slot), days, *map(event.text, ("SUMMARY", "LOCATION", "DESCRIPTION"))


def _request(version: Meeting, slots: tuple[Slot, ...]) -> list[Component]:
    events = [meeting.shared(version.events[slot]) for slot in slots]
    for slot, event in version.events.items() if None in slots else ():
        if slot not in slots and (name := event.first("RECURRENCE-ID")):
            skipped = Line("EXDATE", name.head, name.value)
            events[0].lines.append(meeting.with_parameters(skipped, {"RANGE": ""}))
    return events


def _cancelled(event: Component, sequence: int, staying: Collection[str]) -> Component:
    """It names only those who are out: the others' programs would take it as meant for them."""
    copy = meeting.shared(event)
    leaving = [one for one in copy.all("ATTENDEE") if meeting.address(one) not in staying]
    if leaving:
        copy.drop("ATTENDEE")
        copy.lines += leaving
    copy.put(line("SEQUENCE", str(sequence)))
    copy.put(line("STATUS", "CANCELLED"))
    return copy


def _text(version: Meeting, events: list[Component]) -> str:
    return component.wrap([*version.calendar.named("VTIMEZONE"), *events]).dump()
