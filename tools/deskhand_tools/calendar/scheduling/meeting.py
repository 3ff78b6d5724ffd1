"""An item as a meeting: who organises it, who is invited to which occurrence, and their answers."""

from collections.abc import Callable, Collection
from datetime import datetime
from enum import StrEnum
from zoneinfo import ZoneInfo

from deskhand_tools.calendar.ical import component, entries, to_index
from deskhand_tools.calendar.ical.component import Component, Line
from deskhand_tools.calendar.identity import OWN_ANSWER
from deskhand_tools.calendar.recurrence import rule
from deskhand_tools.calendar.recurrence.plan import Entry
from deskhand_tools.text.addresses import Party
from deskhand_tools.text.content_lines import quote
from deskhand_tools.text.plain import one_line

Slot = datetime | None  # None stands for the master.
PRIVATE = "X-DESKHAND-"  # Lines and parameters that are neither sent nor believed in mail.
REPLIED = f"{PRIVATE}REPLIED"  # The DTSTAMP of the reply that an answer came from.
ANY_ZONE = ZoneInfo("UTC")  # Two versions only have to be read on the same clock.


class Answer(StrEnum):
    NONE = "NEEDS-ACTION"
    ACCEPTED = "ACCEPTED"
    TENTATIVE = "TENTATIVE"
    DECLINED = "DECLINED"

    @classmethod
    def of(cls, attendee: Line) -> "Answer":
        return cls.named(attendee.params.get("PARTSTAT", ""))

    @classmethod
    def named(cls, value: str) -> "Answer":
        """Whoever has delegated does not come, and an unknown value is no answer."""
        if value.upper() == "DELEGATED":
            return cls.DECLINED
        return next((one for one in cls if one == value.upper()), cls.NONE)


class Meeting:
    """One version of an item. Changes to its `events` show in `calendar`."""

    def __init__(self, calendar: Component) -> None:
        parsed = to_index.read(calendar)
        self.calendar, self.plan = calendar, parsed.plan
        self.events: dict[Slot, Component] = {None: parsed.master} if parsed.master else {}
        self.events.update(sorted(parsed.overrides.items(), key=lambda pair: pair[0]))

    @classmethod
    def of(cls, text: str | None) -> "Meeting | None":
        return cls(component.parse(text)) if text else None

    @property
    def main(self) -> Component:
        return next(iter(self.events.values()))

    @property
    def organiser(self) -> Party | None:
        return next(filter(None, map(organiser_of, self.events.values())), None)

    @property
    def sequence(self) -> int:
        return max(to_index.revision(event)[0] for event in self.events.values())

    def is_organised_by(self, addresses: Collection[str]) -> bool:
        return self.organiser is not None and self.organiser.address.lower() in addresses

    def guests(self, own: Collection[str]) -> dict[str, Party]:
        """Those of every occurrence who have an address, by that address in lower case."""
        people = (party(one) for event in self.events.values() for one in event.all("ATTENDEE"))
        found = {one.address.lower(): one for one in people if one.address}
        return {address: one for address, one in found.items() if address not in own}

    def at(self, slot: Slot) -> Component | None:
        """The event that speaks for a slot."""
        source = self.plan.source(slot) if slot else None
        return self.events.get(source) or self.events.get(None)

    def entry(self, slot: Slot) -> Entry:
        """What was read of one of its `events`."""
        return self.plan.overrides[slot] if slot else self.plan.entries()[0]

    def timing(self, slot: Slot) -> object:
        """A value that differs once the slot has moved. None if nothing happens in it."""
        if slot:
            instance = self.plan.at(slot, ANY_ZONE)
            return instance and (instance.begins, instance.ends)
        master, parts = self.plan.master, rule.parts_of(self.plan.rrule)
        if master is None or master.cancelled:
            return None
        pattern = {key: value for key, value in parts.items() if key not in ("UNTIL", "COUNT")}
        first = self.plan.at(master.start, ANY_ZONE) if not self.plan.repeats else None
        return (first.begins, first.ends) if first else (master.start, master.length, pattern)

    def answer(self, slot: Slot, own: Collection[str]) -> Answer | None:
        """The user's answer; None if they are not among its attendees."""
        event = self.at(slot)
        if event and (found := attendee_in(event, own)):
            return Answer.of(found)
        noted = event.text(OWN_ANSWER) if event else ""
        return Answer.named(noted) if noted else None

    def is_ahead(self, now: datetime, local: ZoneInfo) -> bool:
        return any(self.plan.instances(local, now.astimezone(ANY_ZONE)))

    def keep_answers(self, old: "Meeting | None", whose: Callable[[str], bool]) -> None:
        """Give these people their answers in `old`, or none where the time has changed."""
        for slot, event in self.events.items():
            earlier = old.at(slot) if old and old.timing(slot) == self.timing(slot) else None
            known = {address(one): one for one in earlier.all("ATTENDEE")} if earlier else {}
            for place, one in enumerate(event.lines):
                if one.name == "ATTENDEE" and address(one) and whose(address(one)):
                    event.lines[place] = known.get(address(one)) or asked(one)


def party(source: Line) -> Party:
    return Party(one_line(source.params.get("CN", ""))[:200], entries.address_of(source))


def address(source: Line) -> str:
    return entries.address_of(source).lower()


def organiser_of(event: Component) -> Party | None:
    source = event.first("ORGANIZER")
    return party(source) if source and address(source) else None


def attendee_in(event: Component, addresses: Collection[str]) -> Line | None:
    return next((one for one in event.all("ATTENDEE") if address(one) in addresses), None)


def person_line(name: str, person: Party) -> Line:
    named = {"CN": one_line(person.name)} if person.name else {}
    return component.line(name, f"mailto:{person.address}", **named)


def with_parameters(source: Line, changes: dict[str, str]) -> Line:
    """The line with these parameters set, or removed where the value is empty."""
    kept = [one for one in source.parameters if one[0] not in changes and one[1:]]
    pairs = (*kept, *(pair for pair in changes.items() if pair[1]))
    written = "".join(f";{name}={','.join(map(quote, values))}" for name, *values in pairs)
    return source._replace(head=source.name + written)


def answered(attendee: Line, answer: Answer, stamp: str = "") -> Line:
    return with_parameters(attendee, {"PARTSTAT": answer, "RSVP": "", REPLIED: stamp})


def asked(attendee: Line) -> Line:
    return with_parameters(attendee, {"PARTSTAT": Answer.NONE, "RSVP": "TRUE", REPLIED: ""})


def shared(event: Component) -> Component:
    """A copy without what is one person's own: reminders, and Deskhand's and servers' notes."""
    lines = []
    for one in event.lines:
        notes = {name: "" for name in one.params if name.startswith((PRIVATE, "SCHEDULE-"))}
        if not one.name.startswith(PRIVATE):
            lines.append(with_parameters(one, notes) if notes else one)
    return Component(event.name, lines)
