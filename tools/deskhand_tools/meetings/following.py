"""Bringing a stored meeting up to date with a mail about it.

A new invitation stays in the mail until it is answered, so a stranger puts nothing in the
calendar. An update or a cancellation counts only from the organiser that is stored, and a reply
only from the guest that it speaks for.
"""

from dataclasses import dataclass

from sqlalchemy import delete, select, update

from deskhand_tools.calendar import cards
from deskhand_tools.calendar.changes import writes
from deskhand_tools.calendar.changes.writes import Batch, Edit
from deskhand_tools.calendar.ical import merging, to_index
from deskhand_tools.calendar.ical.component import Component
from deskhand_tools.calendar.ical.date_times import Zones
from deskhand_tools.calendar.ical.incoming import content
from deskhand_tools.calendar.identity import OWN_ANSWER, own_addresses, taken_for_user
from deskhand_tools.calendar.recurrence import parse_rules
from deskhand_tools.calendar.recurrence.series import Series
from deskhand_tools.calendar.scheduling import meeting, routes
from deskhand_tools.calendar.scheduling.meeting import ANY_ZONE, Answer, Meeting, Slot
from deskhand_tools.core import activity
from deskhand_tools.core.approval import Gate
from deskhand_tools.core.result import Card, Item, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import messages
from deskhand_tools.mail.messages import Folder, Message
from deskhand_tools.meetings import mailed, stored
from deskhand_tools.meetings.mailed import Mailed
from deskhand_tools.meetings.stored import Copy
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.storage.tables.core import ChangeRow, ChangeState, ImageRow

ORIGIN = activity.Origin("sync")
OTHER_ORGANISER = "It names another organiser than the event in your calendar, so it is ignored."
NOT_YOURS = "It answers a meeting that you do not organise, so it is ignored."
NOT_INVITED = "Its sender is not among those invited, so it is ignored."
UNVERIFIED = "It does not come from the organiser's own address. Check it before you act on it."
ANSWERED = {
    Answer.ACCEPTED: "Accepted",
    Answer.TENTATIVE: "Maybe",
    Answer.DECLINED: "Declined",
    Answer.NONE: "No answer",
}


@dataclass(frozen=True)
class Update:
    """What a mail would change. One that is not `verified` needs the user's word."""

    batch: Batch
    verified: bool


def on_arrival(ctx: Context, message: Message, text: str) -> None:
    """Follow a mail that is being stored. A change to a calendar in an account only waits."""
    news = mailed.read(message, text) if message.folder not in (Folder.SENT, Folder.TRASH) else None
    found = update_for(ctx, news) if news else None
    if not (found and found.verified):
        return
    outcome, is_fetched = writes.commit(ctx, found.batch), message.account_id is not None
    if isinstance(outcome, Proposal) and is_fetched:
        Gate(ctx.workspace.features).store(ctx, "change_event", outcome)
    elif isinstance(outcome, Result) and is_fetched:  # An import has its own line, and Undo.
        _end_undo(ctx, found.batch.edits[0])
        activity.note(ctx, ORIGIN, activity.summarise(outcome.card))


def apply(ctx: Context, message_id: int) -> Result | Proposal:
    """Follow a mail at the user's wish. Work for `Toolbox.perform`."""
    news = mailed.in_message(ctx, messages.get(ctx, message_id))
    if not (found := update_for(ctx, news) if news else None):
        return Result(Card("Your calendar already has this"))
    return writes.commit(ctx, found.batch, ask=not found.verified)


def update_for(ctx: Context, news: Mailed) -> Update | None:
    """None if there is nothing to change. A mail that has no right to raises `ToolError`."""
    copy = stored.by_uid(ctx, news.uid)
    if copy is None:
        return None
    old, own = copy.meeting(), own_addresses(ctx)[copy.calendar_id]
    if news.method == "REPLY":
        new, headline = _with_reply(ctx, copy, news, own)
        verified = True
    else:
        if not (news.organiser and old.is_organised_by({news.organiser.address.lower()})):
            raise ToolError(OTHER_ORGANISER)
        if old.is_organised_by(own):
            return None  # The user's own mail, come back.
        new = merged(old, news, own)
        headline = "Meeting cancelled" if news.method == "CANCEL" else "Meeting updated"
        verified = news.is_from(ctx, news.organiser.address)
    is_left_to_server = copy.read_only or routes.scheduling_server(ctx, copy.calendar_id)
    if is_left_to_server or _contents(new) == _contents(old):
        return None
    shown = old if news.method == "CANCEL" else new
    one = stored.occurrence(ctx, shown, slot_named(shown, news))
    who = str(news.message.sender)
    title = cards.brief(shown.plan.entries()[0].title)
    item = Item(
        title,
        ", ".join(filter(None, (cards.span(ctx, one) if one else "", f"from {who}"))),
        untrusted=True,
    )
    card = Card(headline, (item,), () if verified else (UNVERIFIED,))
    edit = Edit(
        copy.calendar_id,
        news.uid,
        copy.text,
        new.calendar.dump(),
        copy.foreign or news.method != "REPLY",
    )
    question = f"{headline}. Update your calendar?"
    return Update(Batch((edit,), card, question, "Update calendar"), verified)


def merged(old: Meeting, news: Mailed, own: frozenset[str]) -> Meeting:
    """The later version, with the user's reminders, and their answer unless it has moved."""
    new = Meeting(merging.merge(old.calendar.copy(), news.calendar(), is_message=True))
    new.keep_answers(old, (own | taken_for_user(old.main)).__contains__)
    for slot, event in new.events.items():
        earlier = old.at(slot)
        if earlier and not event.children:
            event.children = [alarm.copy() for alarm in earlier.named("VALARM")]
        noted = earlier.first(OWN_ANSWER) if earlier else None
        if noted and not event.first(OWN_ANSWER):
            stands = old.timing(slot) == new.timing(slot)
            event.put(noted if stands else noted._replace(value=Answer.NONE))
    return Meeting(new.calendar)


def slot_named(version: Meeting, news: Mailed) -> Slot:
    """The slot that a mail about one occurrence has in the series. None if it is about more."""
    source = news.calendar()
    event, *others = source.named("VEVENT")
    return None if others else _slot_of(version, event, source)


def _slot_of(version: Meeting, event: Component, source: Component) -> Slot:
    name = event.first("RECURRENCE-ID")
    if name and version.plan.repeats:
        return parse_rules.slots(version.plan, Zones(source).read(name))[0]
    return None


def _contents(version: Meeting) -> set[str]:
    """What it says, but for the marks that asking and answering leave on an attendee."""
    events = [event.copy() for event in version.events.values()]
    for event in events:
        event.lines = [
            meeting.answered(one, Answer.of(one), one.params.get(meeting.REPLIED, ""))
            if one.name == "ATTENDEE"
            else one
            for one in event.lines
        ]
    return set(map(content, events))


def _with_reply(ctx: Context, copy: Copy, news: Mailed, own: frozenset[str]) -> tuple[Meeting, str]:
    version, sender = copy.meeting(), news.message.sender.address.lower()
    if not version.is_organised_by(own):
        raise ToolError(NOT_YOURS)
    source, headline = news.calendar(), ""
    replies = sorted(source.named("VEVENT"), key=lambda one: bool(one.first("RECURRENCE-ID")))
    is_genuine = sender in version.guests(own) and news.is_from(ctx, sender)
    for reply in replies:
        if not (is_genuine and (said := meeting.attendee_in(reply, (sender,)))):
            raise ToolError(NOT_INVITED)
        headline = headline or ANSWERED[Answer.of(said)]
        slot = _slot_of(version, reply, source)
        if _is_current(version, slot, reply, source):
            version = _spelled_out(version, slot)
            for at in (slot,) if slot else version.events:
                _record(version.events[at], sender, Answer.of(said), reply.text("DTSTAMP")[:20])
    return version, headline


def _is_current(version: Meeting, slot: Slot, reply: Component, source: Component) -> bool:
    """Whether the reply is to this version, or to an earlier one at the same time."""
    event = version.at(slot)
    if event is None or not version.timing(slot):
        return False
    if to_index.revision(reply)[0] >= to_index.revision(event)[0]:
        return True
    if not (start := reply.first("DTSTART")):
        return False
    entry, wall = version.plan.filling(slot or version.plan.entries()[0].start)
    return Zones(source).read(start).on_clock(entry.zone) == wall


def _spelled_out(version: Meeting, slot: Slot) -> Meeting:
    if slot and slot not in version.events:
        Series(version.calendar, ANY_ZONE).change_one(slot, {}, None)
        return Meeting(version.calendar)
    return version


def _record(event: Component, address: str, answer: Answer, stamp: str) -> None:
    for place, one in enumerate(event.lines):
        is_theirs = one.name == "ATTENDEE" and meeting.address(one) == address
        if is_theirs and stamp >= one.params.get(meeting.REPLIED, ""):
            event.lines[place] = meeting.answered(one, answer, stamp)


def _end_undo(ctx: Context, edit: Edit) -> None:
    """Undoing an earlier edit would bring back the whole old event, and so lose this news."""
    row = select(EventRow.id).filter_by(calendar_id=edit.calendar_id, uid=edit.uid)
    edits = select(ImageRow.change_id).where(
        ImageRow.table_name == EventRow.__tablename__,
        ImageRow.row_id.in_(row),
        ImageRow.image.is_not(None),
    )
    ended = list(ctx.db.scalars(edits))
    for was, state in (
        (ChangeState.DONE, ChangeState.FINAL),
        (ChangeState.UNDONE, ChangeState.DROPPED),
    ):
        theirs = update(ChangeRow).where(ChangeRow.id.in_(ended), ChangeRow.state == was)
        ctx.db.execute(
            theirs.where(ChangeRow.inverse.is_(None)).values(state=state, undone_order=None)
        )
    ctx.db.execute(delete(ImageRow).where(ImageRow.change_id.in_(ended)))
