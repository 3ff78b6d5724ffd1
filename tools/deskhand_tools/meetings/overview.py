"""All that there is to show of an event, and of what a mail holds for the calendar."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from deskhand_tools.calendar import bookings, cards, rows
from deskhand_tools.calendar.caldav import conflicts
from deskhand_tools.calendar.fields import EventFields
from deskhand_tools.calendar.identity import account_addresses
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.queries.agenda import Details
from deskhand_tools.calendar.rows import Occurrence
from deskhand_tools.calendar.scheduling import meeting
from deskhand_tools.calendar.scheduling.meeting import Answer, Meeting
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import messages
from deskhand_tools.mail.messages import Folder, Message
from deskhand_tools.meetings import following, invitations, links, mailed, stored
from deskhand_tools.meetings.answering import AS_THE_USER
from deskhand_tools.meetings.links import Link
from deskhand_tools.meetings.mailed import Mailed
from deskhand_tools.text.addresses import Party
from deskhand_tools.when import describe_repeat

UNREADABLE = "This invitation cannot be read, so it changes nothing."


@dataclass(frozen=True)
class EventOverview:
    """One occurrence in full.

    Attributes:
        people: Its attendees. An answer is None if nobody has been asked.
        answer: The user's own; None if there is nothing for them to answer.
        conflict: The id of the conflict with its server, if it has one.
    """

    details: Details
    organiser: Party | None = None
    is_own: bool = False
    people: tuple[tuple[Party, Answer | None], ...] = ()
    answer: Answer | None = None
    link: Link | None = None
    clashes: tuple[Occurrence, ...] = ()
    conflict: int | None = None


@dataclass(frozen=True)
class MailOverview:
    """What a mail says for the calendar. With no `occurrence`, there is only the heading's news.

    Attributes:
        answer: The user's own; None if it cannot be answered.
        can_apply: Whether it holds news that the calendar does not have yet.
        ref: The calendar's copy, if there is one.
    """

    heading: str
    occurrence: Occurrence | None = None
    repeat: str = ""
    organiser: Party | None = None
    clashes: tuple[Occurrence, ...] = ()
    warning: str = ""
    answer: Answer | None = None
    can_apply: bool = False
    ref: str = ""


def of_event(ctx: Context, ref: str) -> EventOverview:
    item, instance = rows.locate(ctx, ref)
    details, version = agenda.details(ctx, ref), stored.by_id(ctx, item.id).meeting()
    slot = instance.slot if item.plan.repeats else None
    event, one = version.at(slot) or version.main, details.occurrence
    is_own = version.is_organised_by(item.addresses)
    is_guest = version.organiser and not is_own and not item.read_only
    people = tuple(
        (meeting.party(line), Answer.of(line) if "PARTSTAT" in line.params else None)
        for line in event.all("ATTENDEE")
    )
    return EventOverview(
        details,
        version.organiser,
        is_own,
        people,
        (version.answer(slot, item.addresses) or Answer.NONE) if is_guest else None,
        links.of_event(ctx, ref),
        _clashes(ctx, one, one.series_ref),
        conflicts.by_event(ctx).get(one.series_ref),
    )


def of_mail(ctx: Context, message_id: int) -> MailOverview | EventFields | None:
    """Its invitation, or else the event that its text seems to book."""
    message = messages.get(ctx, message_id)
    if message.folder == Folder.SENT:
        return None
    try:
        news = mailed.in_message(ctx, message)
    except ToolError as error:
        return MailOverview("Invitation", warning=f"{UNREADABLE} {error}")
    return _of_news(ctx, news) if news else _booked(ctx, message)


def _booked(ctx: Context, message: Message) -> EventFields | None:
    """A day alone is too common in mail to count, and one that has passed is of no use."""
    with suppress(ToolError):
        fields = bookings.read(ctx, message.ref).fields(ctx)
        is_set = isinstance(fields.start, datetime) or fields.location
        return fields if is_set and agenda.moment_of(ctx, fields.end) > ctx.now else None
    return None


def _of_news(ctx: Context, news: Mailed) -> MailOverview:
    heading = {"CANCEL": "Cancellation", "REPLY": "Reply"}.get(news.method, "Invitation")
    copy = stored.by_uid(ctx, news.uid)
    try:
        update = following.update_for(ctx, news)
    except ToolError as error:
        return MailOverview(heading, warning=str(error))
    own, ref = account_addresses(ctx), copy.ref if copy else ""
    if news.method == "REPLY":
        return _of_reply(ctx, news, copy, can_apply=update is not None)
    if copy:
        version = following.merged(copy.meeting(), news, own) if update else copy.meeting()
    else:
        version = invitations.latest(ctx, news, mailed.recent(ctx))
    if version.is_organised_by(own):
        return MailOverview(heading, warning="" if copy else AS_THE_USER, ref=ref)
    slot = following.slot_named(version, news)
    one = stored.occurrence(ctx, version, slot)
    is_genuine = news.organiser and news.is_from(ctx, news.organiser.address)
    base = MailOverview(
        heading,
        organiser=news.organiser,
        warning="" if is_genuine else following.UNVERIFIED,
        can_apply=update is not None,
    )
    if one is None or news.method == "CANCEL":
        said = "Cancelled" if one is None else "Cancellation, since withdrawn"
        said = heading if update else said
        return replace(base, heading=said, occurrence=_cancelled(ctx, news))
    if version.sequence > news.revision[0]:
        heading = "Invitation, updated since"
    is_open = not agenda.is_over(ctx, one) and not update and not (copy and copy.read_only)
    rule = "" if slot else version.plan.rrule
    return replace(
        base,
        heading=heading,
        occurrence=one,
        repeat=describe_repeat(rule, ctx.zone) if rule else "",
        clashes=_clashes(ctx, replace(one, busy=True), ref),
        answer=((copy and version.answer(slot, own)) or Answer.NONE) if is_open else None,
        ref=ref,
    )


def _of_reply(
    ctx: Context, news: Mailed, copy: stored.Copy | None, can_apply: bool
) -> MailOverview:
    if copy is None:
        return MailOverview("Reply to a meeting that is not in your calendar")
    sender, version = news.message.sender, copy.meeting()
    said = meeting.attendee_in(news.calendar().named("VEVENT")[0], {sender.address.lower()})
    answer = following.ANSWERED[Answer.of(said) if said else Answer.NONE]
    one = stored.occurrence(ctx, version, following.slot_named(version, news))
    return MailOverview(f"Reply: {answer}", one, can_apply=can_apply, ref=copy.ref if one else "")


def _cancelled(ctx: Context, news: Mailed) -> Occurrence | None:
    calendar = news.calendar()
    for event in calendar.named("VEVENT"):
        event.drop("STATUS")
    with suppress(ToolError):  # It need not say when.
        return stored.occurrence(ctx, Meeting(calendar))
    return None


def _clashes(ctx: Context, one: Occurrence, own_ref: str) -> tuple[Occurrence, ...]:
    others = agenda.between(ctx, one.begins, one.ends, hidden=True)
    return tuple(cards.clashes(one, (it for it in others if it.series_ref != own_ref)))
