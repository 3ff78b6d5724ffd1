"""Committing the user's own edits, and deciding who is to hear of them."""

from dataclasses import replace

from sqlalchemy import select

from deskhand_tools.calendar.changes import writes
from deskhand_tools.calendar.changes.writes import Batch, Edit
from deskhand_tools.calendar.ical import component
from deskhand_tools.calendar.identity import own_addresses
from deskhand_tools.calendar.scheduling import itip, mailing, meeting, routes, server_side
from deskhand_tools.calendar.scheduling.mailing import Change
from deskhand_tools.calendar.scheduling.meeting import Meeting
from deskhand_tools.core.result import Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.mail import account
from deskhand_tools.storage.tables.calendar import EventRow

NO_ACCOUNT = "Nobody was told, because no mail account is connected."
OTHER_ADDRESS = "Nobody was told, because no mail account has the organiser's address."
NOT_YOURS = "Nobody was told, because only the organiser can invite people."
NO_ADDRESS = "Those without an email address were not told."


def commit(
    ctx: Context, batch: Batch, deleting: int = 0, ask: bool = False, answering: bool = False
) -> Result | Proposal:
    """As `writes.commit`. A batch that mails someone waits for approval, whole.

    Args:
        answering: It holds the user's answer, which is sent even if the event is new here.
    """
    done: dict[str, str | None] = {}
    mailed, notes = [], []
    for change in mailing.changes(batch.edits):
        if not any("ATTENDEE" in text.upper() for text in (change.before, change.after) if text):
            continue
        change, is_mailed, note = _decided(ctx, change, answering)
        done[change.uid] = change.after
        mailed += [change.uid] * is_mailed
        notes.append(note)
    edits = (replace(one, after=one.after and done.get(one.uid, one.after)) for one in batch.edits)
    card = replace(batch.card, notes=(*batch.card.notes, *dict.fromkeys(filter(None, notes))))
    batch = replace(batch, edits=tuple(edits), card=card, mailed=tuple(mailed))
    return writes.commit(ctx, batch, deleting, ask or bool(mailed))


def rebased(ctx: Context, batch: Batch) -> Batch:
    """The batch on top of answers that have arrived since, which are no reason to refuse it."""
    edits = (_rebased(ctx, one, one.uid in batch.mailed) for one in batch.edits)
    return replace(batch, edits=tuple(edits))


def _decided(ctx: Context, change: Change, answering: bool) -> tuple[Change, bool, str]:
    """The change as it is stored, whether Deskhand mails it, and what the card says if not."""
    old, new = Meeting.of(change.before), Meeting.of(change.after)
    own, version = own_addresses(ctx)[change.calendar_id], new or old
    if not version or not any(one.is_ahead(ctx.now, ctx.zone) for one in (old, new) if one):
        return change, False, ""
    gained = _people(new) - _people(old) - own
    me = routes.identity(ctx, change.calendar_id)
    if new and me and not new.organiser and gained & new.guests(own).keys():
        for event in new.events.values():
            event.put(meeting.person_line("ORGANIZER", me))
        new.keep_answers(None, lambda address: address not in own)
        change = change.to(new.calendar.dump())
    note = NO_ADDRESS if any("@" not in one for one in gained) else ""
    if any(routes.scheduling_server(ctx, edit.calendar_id) for edit in change.edits):
        return change, False, note
    is_guest = version.organiser is not None and not version.is_organised_by(own)
    if not account.connected(ctx):
        concerns = gained or answering or (not is_guest and itip.to_guests(old, new, own))
        return change, False, NO_ACCOUNT if concerns else ""
    if is_guest and not answering and (gained or not old):
        return change, False, NOT_YOURS if old else ""
    if mailing.letters_for(ctx, change)[1]:
        return change, True, note
    is_owed = version.is_organised_by(own) and itip.to_guests(old, new, own)
    return change, False, OTHER_ADDRESS if is_owed else note


def _people(version: Meeting | None) -> set[str]:
    """Its attendees' addresses, and the names of those without."""
    events = version.events.values() if version else ()
    lines = (one for event in events for one in event.all("ATTENDEE"))
    return {meeting.address(one) or meeting.party(one).name for one in lines}


def _rebased(ctx: Context, edit: Edit, is_mailed: bool) -> Edit:
    """By mail only an organiser gets answers. To a guest, a new version is the organiser's news."""
    if not (edit.before and "ATTENDEE" in edit.before.upper()):
        return edit
    query = select(EventRow.text).filter_by(calendar_id=edit.calendar_id, uid=edit.uid)
    stored, own = ctx.db.scalar(query), own_addresses(ctx)[edit.calendar_id]
    if not (stored and server_side.only_answered(edit.before, stored, own)):
        return edit
    is_organiser = is_mailed and Meeting(component.parse(stored)).is_organised_by(own)
    gets_answers = is_organiser or routes.scheduling_server(ctx, edit.calendar_id)
    return replace(edit, before=stored) if gets_answers else edit
