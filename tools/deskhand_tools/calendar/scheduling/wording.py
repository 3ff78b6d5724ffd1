"""A message's subject and text, for people whose program shows no invitations."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from deskhand_tools import when
from deskhand_tools.calendar.cards import brief
from deskhand_tools.calendar.ical import component
from deskhand_tools.calendar.recurrence.plan import EARLIEST, Entry
from deskhand_tools.calendar.recurrence.series import times_at
from deskhand_tools.calendar.scheduling.itip import News, Notice
from deskhand_tools.calendar.scheduling.meeting import Answer, Meeting, party
from deskhand_tools.outbox.channel import Outgoing
from deskhand_tools.text.phrasing import Phrasing

MAX_DAYS = 10
PREFIXES = {
    News.INVITATION: "Invitation",
    News.UPDATE: "Updated invitation",
    News.CANCELLATION: "Cancelled",
}
OPENINGS = {
    News.INVITATION: "You are invited to this meeting.",
    News.UPDATE: "This meeting has changed.",
    News.CANCELLATION: "This meeting is cancelled.",
}
REPLIES = {
    Answer.ACCEPTED: ("Accepted", "has accepted"),
    Answer.TENTATIVE: ("Tentative", "may attend"),
    Answer.DECLINED: ("Declined", "has declined"),
    Answer.NONE: ("Answer withdrawn", "has withdrawn their answer to"),
}


def letter(notice: Notice, local: ZoneInfo, untrusted: bool) -> Outgoing:
    content = Meeting(component.parse(notice.text))
    main, (entry, *changed) = content.main, content.plan.entries()
    # A year that is never this one, so that every date has its year and none depends on today.
    phrasing = Phrasing(EARLIEST.replace(tzinfo=local))
    if notice.news is News.REPLY:
        (attendee,) = main.all("ATTENDEE")
        prefix, verb = REPLIES[Answer.of(attendee)]
        opening = f"{party(attendee).name or party(attendee).address} {verb} this meeting."
    else:
        prefix, opening = PREFIXES[notice.news], OPENINGS[notice.news]
    skipped = sorted(content.plan.skipped)[-MAX_DAYS:]
    facts = (
        ("What", brief(entry.title)),
        ("When", _span(phrasing, entry)),
        ("Repeats", content.plan.rrule and when.describe_repeat(content.plan.rrule, local)),
        ("Not on", "; ".join(phrasing.day(slot.date()) for slot in skipped)),
        *(("Changed day", _changed(phrasing, one)) for one in changed[-MAX_DAYS:]),
        ("Where", brief(entry.location)),
    )
    lines = "\n".join(f"{label}: {value}" for label, value in facts if value)
    body = "\n\n".join(filter(None, (opening, lines, main.text("DESCRIPTION"))))
    return Outgoing(notice.to, body, f"{prefix}: {brief(entry.title)}", untrusted=untrusted)


def _changed(phrasing: Phrasing, entry: Entry) -> str:
    return ", ".join(filter(None, (_span(phrasing, entry), brief(entry.location))))


def _span(phrasing: Phrasing, entry: Entry) -> str:
    start: date
    start, end = times_at(entry, entry.start)
    is_zoned = isinstance(start, datetime) and start.tzinfo
    return phrasing.span(start, end) + (f" ({phrasing.now.tzinfo})" if is_zoned else "")
