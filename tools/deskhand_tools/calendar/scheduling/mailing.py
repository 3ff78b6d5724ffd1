"""Mailing a meeting's messages: what a batch would send, and queueing that once it is approved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from typing import Any

from sqlalchemy import select

from deskhand_tools.calendar.changes.writes import Batch, Edit
from deskhand_tools.calendar.ical import component, date_times
from deskhand_tools.calendar.ical.outgoing import standalone
from deskhand_tools.calendar.identity import own_addresses
from deskhand_tools.calendar.scheduling import itip, routes, wording
from deskhand_tools.calendar.scheduling.itip import News, Notice
from deskhand_tools.calendar.scheduling.meeting import Answer, Meeting
from deskhand_tools.contacts.contact import is_email
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import sending
from deskhand_tools.mail.account import MailAccount
from deskhand_tools.mail.drafts import MAX_RECIPIENTS, Draft
from deskhand_tools.outbox import delivery, entries
from deskhand_tools.outbox.channel import Outgoing
from deskhand_tools.storage.tables.outbox import OutboxRow


@dataclass(frozen=True)
class Change:
    """What a batch does to one UID. A move between calendars is two edits, and one change."""

    edits: tuple[Edit, ...]

    @property
    def uid(self) -> str:
        return self.edits[0].uid

    @property
    def before(self) -> str | None:
        return next((edit.before for edit in self.edits if edit.before), None)

    @property
    def after(self) -> str | None:
        return next((edit.after for edit in self.edits if edit.after), None)

    @property
    def calendar_id(self) -> int:
        return self.edits[-1].calendar_id

    def to(self, text: str) -> "Change":
        return Change(tuple(replace(one, after=one.after and text) for one in self.edits))


@dataclass(frozen=True)
class Letter:
    """A notice with its words, and the account that sends it."""

    uid: str
    notice: Notice
    message: Outgoing
    sender: MailAccount


def changes(edits: Sequence[Edit]) -> list[Change]:
    by_uid: dict[str, list[Edit]] = {}
    for edit in edits:
        by_uid.setdefault(edit.uid, []).append(edit)
    return [Change(tuple(group)) for group in by_uid.values()]


def planned(ctx: Context, batch: Batch) -> tuple[Batch, list[Letter]]:
    """The batch as it is to be stored, with its SEQUENCE and answers, and what it mails."""
    letters: list[Letter] = []
    texts: dict[str, str | None] = {}
    for change in changes([edit for edit in batch.edits if edit.uid in batch.mailed]):
        revised, found = letters_for(ctx, change, batch.takes_back)
        texts[change.uid] = revised.after
        letters += _without(found, batch.untold)
    edits = tuple(
        replace(edit, after=edit.after and texts.get(edit.uid, edit.after)) for edit in batch.edits
    )
    return replace(batch, edits=edits), letters


def letters_for(ctx: Context, change: Change, undoing: bool = False) -> tuple[Change, list[Letter]]:
    """As `planned`, for one change. There are none if no mail account can send them."""
    old, new = Meeting.of(change.before), Meeting.of(change.after)
    own, version = own_addresses(ctx)[change.calendar_id], _organised(new) or _organised(old)
    if not (version and version.organiser):
        return change, []
    if version.is_organised_by(own):
        sender = routes.mail_account(ctx, {version.organiser.address.lower()})
        least = _next_sequence(ctx, change.uid)
        notices = itip.to_guests(_organised(old), _organised(new), own, least)
    else:
        sender = routes.mail_account(ctx, version.guests(())) or routes.mail_account(ctx, own)
        notices = itip.to_organiser(old, new, own, Answer.NONE if undoing else Answer.DECLINED)
    if not (sender and notices):
        return change, []
    foreign = any(edit.foreign for edit in change.edits)
    letters = [
        Letter(change.uid, notice, wording.letter(notice, ctx.zone, foreign), sender)
        for notice in filter(None, map(_deliverable, notices))
    ]
    return change.to(new.calendar.dump()) if new else change, letters


def has_declined(ctx: Context, uid: str, sequence: int) -> bool:
    """Whether the user's last mail declined this version. The event may have been deleted."""
    last = next(iter(_mailed(ctx, uid)), None)
    return last is not None and last["declines"] and last["sequence"] >= sequence


def enqueue(ctx: Context, letter: Letter) -> int:
    """Queue it in the transaction that uses up its approval, and return the entry's id."""
    news, message = letter.notice.news, letter.message
    content = Meeting(component.parse(standalone(letter.notice.text)))
    content.calendar.put(component.line("METHOD", news.method))
    for event in content.events.values():
        event.put(date_times.write("DTSTAMP", ctx.now.astimezone(UTC)))
    draft = Draft(
        message.to,
        message.subject,
        message.body,
        calendar=content.calendar.dump(),
        foreign=message.untrusted,
        account_id=letter.sender.id,
    )
    sending.enqueue(ctx, draft)
    row = ctx.db.scalars(select(OutboxRow).order_by(OutboxRow.id.desc()).limit(1)).one()
    answers = map(Answer.of, content.main.all("ATTENDEE"))
    record = {
        "uid": letter.uid,
        "sequence": content.sequence + (news is News.CANCELLATION),
        "declines": news is News.REPLY and Answer.DECLINED in answers,
    }
    row.letter = row.letter | {"meeting": record}
    return row.id


def deliver(workspace: Workspace, queued: Sequence[tuple[int, Letter]]) -> tuple[str, ...]:
    """Try the entries now, and say how each went. The calendar has changed either way."""
    notes = []
    for entry_id, letter in queued:
        noun = letter.notice.news.noun
        try:
            card = delivery.deliver(workspace, entry_id)
        except ToolError as error:
            notes.append(f"{noun}: {error}")
            continue
        with workspace.reading() as ctx:
            reached = len(letter.message.to) - len(entries.get(ctx, entry_id).refused)
        people = "1 person" if reached == 1 else f"{reached} people"
        whom = "the organiser" if letter.notice.news is News.REPLY else people
        notes += (f"{noun} sent to {whom}.", *card.notes)
    return tuple(dict.fromkeys(notes))


def _organised(version: Meeting | None) -> Meeting | None:
    """The version, if it is a meeting. Before it had an organiser, nobody was told of it."""
    return version if version and version.organiser else None


def _deliverable(notice: Notice) -> Notice | None:
    if len(notice.to) > MAX_RECIPIENTS:
        raise ToolError(f"A meeting can be mailed to {MAX_RECIPIENTS} people at most.")
    to = tuple(person for person in notice.to if is_email(person.address))
    return replace(notice, to=to) if to else None


def _without(letters: list[Letter], untold: Sequence[str]) -> Iterator[Letter]:
    for letter in letters:
        if to := tuple(one for one in letter.message.to if one.address.lower() not in untold):
            yield replace(letter, message=replace(letter.message, to=to))


def _mailed(ctx: Context, uid: str) -> list[dict[str, Any]]:
    """What `enqueue` recorded of the meeting, the newest first."""
    is_about = OutboxRow.letter[("meeting", "uid")].as_string() == uid
    query = select(OutboxRow.letter["meeting"]).where(is_about).order_by(OutboxRow.id.desc())
    return list(ctx.db.scalars(query))


def _next_sequence(ctx: Context, uid: str) -> int:
    """The outbox remembers it, since an event that comes back by Undo has its old number."""
    return max((record["sequence"] for record in _mailed(ctx, uid)), default=0)
