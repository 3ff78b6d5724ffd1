"""Answering an invitation: in the calendar, and after approval to its organiser."""

from contextlib import suppress
from dataclasses import replace

from deskhand_tools.calendar import calendars, cards, rows
from deskhand_tools.calendar.changes.receipt import receipt
from deskhand_tools.calendar.changes.writes import Batch, Edit
from deskhand_tools.calendar.ical import write_fields
from deskhand_tools.calendar.ical.component import Component, line
from deskhand_tools.calendar.identity import OWN_ANSWER, own_addresses, taken_for_user
from deskhand_tools.calendar.preferences import default_alerts
from deskhand_tools.calendar.queries import agenda, finding
from deskhand_tools.calendar.recurrence.plan import EARLIEST
from deskhand_tools.calendar.recurrence.series import Series
from deskhand_tools.calendar.scheduling import announcing, meeting, routes
from deskhand_tools.calendar.scheduling.meeting import Answer, Meeting, Slot
from deskhand_tools.core.result import Card, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError
from deskhand_tools.mail import messages
from deskhand_tools.meetings import following, invitations, mailed, stored
from deskhand_tools.meetings.invitations import Invitation
from deskhand_tools.text import matching

GENERIC = agenda.GENERIC | set(matching.words("invitation invitations invite invites request rsvp"))
GENERIC |= {"email", "mail", "message", "latest", "last", "new", "one"}
WORDS = {
    Answer.ACCEPTED: ("Invitation accepted", "Accept this invitation?", "Accept"),
    Answer.TENTATIVE: ("Invitation answered with maybe", "Answer maybe?", "Answer maybe"),
    Answer.DECLINED: ("Invitation declined", "Decline this invitation?", "Decline"),
}
NO_INVITATION = "That event is no invitation: nobody else organises it."
AS_THE_USER = "It names you as its organiser, and your calendar has no such meeting."


def answer(ctx: Context, words: str, given: Answer, scope: str = "") -> Result | Proposal:
    """Answer what the words or the ref name: the whole series, or by `scope` or its day, "one"."""
    ref = _meant(ctx, words)
    if messages.REF.fullmatch(ref):
        return _answer_mail(ctx, messages.get(ctx, ref), given)
    item, instance = rows.locate(ctx, ref)
    copy = stored.by_id(ctx, item.id)
    version = copy.meeting()
    if not version.organiser or version.is_organised_by(item.addresses):
        raise ToolError(NO_INVITATION)
    usual = version.answer(None, item.addresses)
    is_dated = not rows.REF.fullmatch(words) and finding.split(ctx, words)[1] is not None
    is_exception = usual not in (None, Answer.NONE) and instance.slot in version.events
    is_apart = (is_dated and usual != Answer.NONE) or is_exception
    is_one = item.plan.repeats and (scope == "one" if scope else is_apart)
    edit = Edit(copy.calendar_id, copy.uid, copy.text, None, copy.foreign)
    return _commit(ctx, edit, version, given, instance.slot if is_one else None)


def _meant(ctx: Context, words: str) -> str:
    if rows.REF.fullmatch(words) or messages.REF.fullmatch(words):
        return words
    name, period = finding.split(ctx, words)
    is_named = bool(matching.keywords(name, GENERIC))
    if not is_named and not period and (shown := _shown(ctx)):
        return shown
    found = invitations.unanswered(ctx)
    if period:
        found = [one for one in found if period.holds(one.occurrence)]
    if is_named:
        found = matching.best(name, ((one, _described(one)) for one in found), GENERIC)
    if len(found) == 1:
        return found[0].occurrence.ref
    if found:
        choices = [(cards.label(ctx, one.occurrence), one.occurrence.ref) for one in found]
        raise QuestionError("Which invitation?", "event", choices[: finding.MAX_CHOICES])
    if not is_named and not period:
        raise NotFoundError("No invitation waits for an answer.")
    kept = (word for word in words.split() if word.lower() not in GENERIC - agenda.GENERIC)
    try:
        return finding.find_one(ctx, " ".join(kept)).ref  # Perhaps the user has changed their mind.
    except NotFoundError:
        raise NotFoundError(f"No invitation matches {cards.brief(words, 60)!r}.") from None


def _described(one: Invitation) -> str:
    return " ".join((one.occurrence.title, one.occurrence.location, *one.organiser))


def _shown(ctx: Context) -> str:
    """What "it" is, if the thing that was shown last is an invitation."""
    for ref in ctx.recent[:1]:
        with suppress(NotFoundError):
            if messages.REF.fullmatch(ref) and mailed.in_message(ctx, messages.get(ctx, ref)):
                return ref
            if rows.REF.fullmatch(ref):
                item, _ = rows.locate(ctx, ref)
                version = stored.by_id(ctx, item.id).meeting()
                return (
                    ref if version.organiser and not version.is_organised_by(item.addresses) else ""
                )
    return ""


def _answer_mail(ctx: Context, message: messages.Message, given: Answer) -> Result | Proposal:
    try:
        news = mailed.in_message(ctx, message)
    except ToolError as error:
        raise ToolError(f"That invitation cannot be read. {error}") from None
    if not (news and news.organiser) or news.method == "REPLY":
        raise ToolError("That message holds no invitation.")
    is_genuine = news.is_from(ctx, news.organiser.address)
    if copy := stored.by_uid(ctx, news.uid):
        update = following.update_for(ctx, news)
        text = update.batch.edits[0].after if update and update.verified else copy.text
        version = replace(copy, text=text or "").meeting()
        edit = Edit(copy.calendar_id, copy.uid, copy.text, None, True)
    else:
        version = invitations.latest(ctx, news, mailed.recent(ctx))
        edit = Edit(calendars.default(ctx).id, news.uid, None, None, True)
        _add_alerts(ctx, version)
    if version.is_organised_by(own_addresses(ctx)[edit.calendar_id]):
        raise ToolError(NO_INVITATION if copy else AS_THE_USER)
    if not routes.identity(ctx, edit.calendar_id):
        _note_recipient(version, message)
    slot = following.slot_named(version, news) if copy else None
    return _commit(ctx, edit, version, given, slot, () if is_genuine else (following.UNVERIFIED,))


def _note_recipient(version: Meeting, message: messages.Message) -> None:
    """With no account, the user is taken for the attendee to whom alone the mail was sent."""
    if len(message.to) == 1:
        for event in version.events.values():
            given = event.text(OWN_ANSWER) or Answer.NONE
            event.put(line(OWN_ANSWER, given, EMAIL=message.to[0].address.lower()))


def _add_alerts(ctx: Context, version: Meeting) -> None:
    for slot, event in version.events.items():
        if not (entry := version.entry(slot)).all_day:
            leads = default_alerts(ctx.preferences, entry.start)
            write_fields.set_field(event, entry, "reminders", leads, ctx.zone)


def _commit(
    ctx: Context,
    edit: Edit,
    version: Meeting,
    given: Answer,
    slot: Slot,
    notes: tuple[str, ...] = (),
) -> Result | Proposal:
    if not stored.occurrence(ctx, version) or (slot and not version.timing(slot)):
        raise ToolError("That meeting has been cancelled.")
    events = list(version.events.values())
    if slot:
        series = Series(version.calendar, ctx.zone)
        series.change_one(slot, {}, None)
        events, notes = [series.overrides[slot]], ("Only this occurrence.", *notes)
    for event in events:
        _write(ctx, event, edit.calendar_id, given)
    edit = replace(edit, after=version.calendar.dump())
    headline, question, verb = WORDS[given]
    card = receipt(ctx, headline, edit, slot or EARLIEST, notes)
    if edit.after == edit.before:
        return Result(Card("Already answered so", (replace(card.items[0], ref="", body=""),)))
    return announcing.commit(ctx, Batch((edit,), card, question, verb), answering=True)


def _write(ctx: Context, event: Component, calendar_id: int, given: Answer) -> None:
    """Whoever was invited through a list or another address answers under their own."""
    own, me = own_addresses(ctx)[calendar_id], routes.identity(ctx, calendar_id)
    if not meeting.attendee_in(event, own) and me:
        event.lines.append(meeting.person_line("ATTENDEE", me))
    noted = event.first(OWN_ANSWER) or line(OWN_ANSWER, "")
    if attendee := meeting.attendee_in(event, own):
        event.drop(OWN_ANSWER)
    else:
        event.put(noted._replace(value=given))
        attendee = meeting.attendee_in(event, taken_for_user(event))
    if attendee:
        event.lines[event.lines.index(attendee)] = meeting.answered(attendee, given)
