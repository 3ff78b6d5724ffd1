"""What a server that schedules writes into a meeting: others' answers, and whom it has reached.

An answer can arrive at any time. It is nobody's edit, so it must make no conflict of the user's.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import select

from deskhand_tools.calendar.ical import component
from deskhand_tools.calendar.ical.component import Component, Line
from deskhand_tools.calendar.identity import own_addresses
from deskhand_tools.calendar.scheduling import meeting, routes
from deskhand_tools.calendar.scheduling.meeting import Answer, Meeting
from deskhand_tools.contacts.contact import is_email
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav.items import Write
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.calendar import EventRow

BOOKKEEPING = ("SEQUENCE", "DTSTAMP", "LAST-MODIFIED", "CREATED")
PEOPLE = ("ATTENDEE", "ORGANIZER")
STATUS = "SCHEDULE-STATUS"
FAILURES = ("3.", "5.")  # RFC 6638, section 3.2.9.


def rebased(ctx: Context, write: Write, theirs: str) -> Write:
    """The write on top of the answers that its server has taken since."""
    if not (_has_people(theirs) and routes.scheduling_server(ctx, write.collection_id)):
        return write
    own = own_addresses(ctx)[write.collection_id]
    is_current = write.before and only_answered(write.before, theirs, own)
    after = write.after and _with_answers(write.after, theirs, own)
    return replace(write, before=theirs if is_current else write.before, after=after)


def has_news(approved: str, stored: str) -> bool:
    return any(read(approved) != read(stored) for read in (answers, _unreached))


def failures(ctx: Context, writes: Iterable[Write]) -> tuple[str, ...]:
    """A note for the receipt of writes that were sent, if the server failed to tell someone."""
    missed: set[str] = set()
    for write in writes:
        if write.after and _has_people(write.after):
            query = select(EventRow.text).filter_by(calendar_id=write.collection_id, uid=write.uid)
            missed |= _unreached(ctx.db.scalar(query) or "")
    if not missed:
        return ()
    return (f"The server could not tell {', '.join(sorted(missed))}. Let them know yourself.",)


def only_answered(before: str, after: str, own: Collection[str]) -> bool:
    """Whether two versions of a meeting differ in nothing but other people's answers."""
    with suppress(ToolError):
        return _has_people(before) and _substance(before, own) == _substance(after, own)
    return False


def answers(text: str) -> list[tuple[str, str, Answer]]:
    """Who has answered what, and to which occurrence."""
    return sorted(
        (event.text("RECURRENCE-ID"), meeting.address(one), Answer.of(one))
        for event in _events(text)
        for one in event.all("ATTENDEE")
    )


def _with_answers(mine: str, theirs: str, own: Collection[str]) -> str:
    """The user's version with the others' answers in the server's, or none where it has moved."""
    with suppress(ToolError):
        if _has_people(mine) and (version := Meeting(component.parse(mine))).organiser:
            version.keep_answers(Meeting.of(theirs), lambda address: address not in own)
            return version.calendar.dump()
    return mine


def _unreached(text: str) -> set[str]:
    """The addresses to which the server could not deliver its last message."""
    people = (one for event in _events(text) for one in event.lines if one.name in PEOPLE)
    failed = (one for one in people if one.params.get(STATUS, "").startswith(FAILURES))
    return set(filter(is_email, map(meeting.address, failed)))


def _has_people(text: str) -> bool:
    return "ATTENDEE" in text.upper()


def _events(text: str) -> list[Component]:
    with suppress(ToolError):
        return component.parse(text).named("VEVENT") if _has_people(text) else []
    return []


def _substance(text: str, own: Collection[str]) -> list[str]:
    return sorted(_facts(event, own) for event in _events(text))


def _facts(part: Component, own: Collection[str]) -> str:
    lines = sorted(_line_facts(part.lines, own))
    return repr((part.name, lines, sorted(_facts(child, own) for child in part.children)))


def _line_facts(lines: list[Line], own: Collection[str]) -> Iterator[str]:
    """Of a person only the address counts, since a server fills in names and roles too."""
    for one in lines:
        if one.name in PEOPLE and (address := meeting.address(one)):
            yield repr((one.name, address, address in own and Answer.of(one)))
        elif one.name not in BOOKKEEPING:
            yield repr((one.name, sorted(one.params.items()), one.text))
