"""Everything on a sandbox that a request could change, as facts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import islice

from sqlalchemy import select

from deskhand.evaluation.encoding import ID_DOMAIN
from deskhand.evaluation.facts import Fact
from deskhand.evaluation.sandbox import Sandbox
from deskhand_tools.alarms import store
from deskhand_tools.alarms.alarm import AlarmKind
from deskhand_tools.calendar import rows
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.contacts import store as contacts
from deskhand_tools.core.workspace import Context
from deskhand_tools.mail import drafts, messages
from deskhand_tools.mail.mime import parsing
from deskhand_tools.meetings import stored
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.storage.tables.mail import Folder
from deskhand_tools.tasks import rows as task_rows
from deskhand_tools.tasks.task import Task
from deskhand_tools.text.addresses import Party

# Far enough for a yearly event to happen twice.
HORIZON = timedelta(days=800)
MINUTE = timedelta(minutes=1)


def read(sandbox: Sandbox) -> list[Fact]:
    with sandbox.toolbox.workspace.reading() as ctx:
        facts = [*_events(ctx), *_alarms(ctx), *_contacts(ctx), *_mail(ctx)]
        facts += _tasks(ctx, sandbox.given_tasks)
    for to, content in sandbox.server.sent:
        parsed = parsing.parse(content)
        cc = parsed.people.get("cc", ())
        facts.append(_email("sent", to, cc, parsed.subject, parsed.body, parsed.attachments))
    for matrix_id, text in sandbox.chat.sent if sandbox.chat else ():
        facts.append(Fact.of("message", text, to=matrix_id, text=text))
    if sandbox.source and sandbox.source.online:  # Later searches are parts of the first.
        facts += [Fact.of("searched", searches[0]) for searches in sandbox.source.look_ups]
    facts += [Fact.of("wifi", "on" if on else "off") for on in sandbox.network.switches]
    waiting = sandbox.toolbox.pending()
    return facts + [Fact.of("pending", one.tool, preview=one.preview.text()) for one in waiting]


def _events(ctx: Context) -> Iterator[Fact]:
    """The events. A series is read from today on, so that ending it equals deleting it."""
    today = rows.in_utc(ctx.now.replace(hour=0, minute=0, second=0))
    extras = dict(ctx.db.execute(select(EventRow.id, EventRow.extras)).all())
    for item in rows.stored(ctx):
        near = list(item.plan.instances(ctx.zone, today, today + HORIZON))
        for instance in near or islice(item.plan.instances(ctx.zone), 2):
            details = agenda.details_of(item, instance, extras[int(item.id)], ctx.zone)
            answer = _answer(ctx, item, instance.slot) if details.attendees else ""
            yield _event(details, item.addresses, answer)


def _answer(ctx: Context, item: rows.Stored, slot: datetime) -> str:
    """The user's answer, if someone else organises the event."""
    meeting = stored.by_id(ctx, item.id).meeting()
    is_invited = meeting.organiser and not meeting.is_organised_by(item.addresses)
    return (meeting.answer(slot, item.addresses) or "").lower() if is_invited else ""


def _event(details: agenda.Details, own: frozenset[str], answer: str) -> Fact:
    one = details.occurrence
    guests = {(person.address or person.name).lower() for person in details.attendees} - own
    # Where a series ends shows in its occurrences.
    rule = (part for part in details.rrule.split(";") if not part.startswith(("UNTIL", "COUNT")))
    fact = Fact.of(
        "event",
        one.title,
        title=one.title,
        start=_stamp(one.start),
        minutes=_minutes(one.start, one.end),
        location=one.location,
        repeat=";".join(rule),
        remind=",".join(str(lead // MINUTE) for lead in details.reminders),
        notes=details.notes,
        calendar=one.calendar,
        attendees=", ".join(sorted(guests)),
        answer=answer,
    )
    return replace(fact, series=one.series_ref if one.repeats else "")


def _alarms(ctx: Context) -> Iterator[Fact]:
    for one in store.list_all(ctx):
        # The clock stands still, so a pause alters nothing else.
        at = ctx.now + one.paused if one.paused else one.rings_at or one.time
        is_on = one.enabled or bool(one.paused)
        yield _alarm(one.label, one.kind, at, one.repeat, is_on, bool(one.paused))


def _alarm(
    label: str, kind: AlarmKind, at: datetime, repeat: str | None, on: bool, paused: bool
) -> Fact:
    when = {"at": _stamp(at), "repeat": repeat or ""}
    return Fact.of("alarm", label, label=label, kind=kind, on=on, paused=paused, **when)


def _tasks(ctx: Context, given: frozenset[str]) -> Iterator[Fact]:
    """The tasks. A new one that rings when it is due is, to the user, a reminder."""
    for one in task_rows.load(ctx, task_rows.EVERY):
        ring = next(iter(one.reminders), None)
        if ring and one.ref not in given and _is_due_at(one, ring):
            yield _alarm(one.title, AlarmKind.REMINDER, ring, one.repeat, on=True, paused=False)
            continue
        yield Fact.of(
            "task",
            one.title,
            title=one.title,
            due=_stamp(one.due) if one.due else "",
            list=one.list_name,
            done=one.done,
            repeat=one.repeat or "",
            rings=_stamp(ring) if ring else "",
            notes=one.notes,
            priority=one.priority.name.lower() if one.priority else "",
        )


def _is_due_at(task: Task, ring: datetime) -> bool:
    return task.due in (None, ring, ring.date())


def _contacts(ctx: Context) -> Iterator[Fact]:
    for one in contacts.list_all(ctx):
        email, phone = ", ".join(one.emails), ", ".join(one.phones)
        yield Fact.of("contact", one.name, name=one.name, email=email, phone=phone)


def _mail(ctx: Context) -> Iterator[Fact]:
    for draft in drafts.list_all(ctx):
        to = tuple(party.address for party in draft.recipients)
        files = (attachment.name for attachment in draft.attachments)
        yield _email("draft", to, draft.cc, draft.subject, draft.body, files)
    for one in messages.list_all(ctx):
        # The copy of what was just sent is told of by its "sent" fact.
        if one.folder != Folder.SENT or one.message_id.strip("<>").endswith(ID_DOMAIN):
            yield Fact.of(
                "mail", one.title, sender=one.sender, folder=one.folder, unread=one.unread
            )


def _email(
    kind: str, to: Iterable[str], cc: Iterable[Party], subject: str, body: str, files: Iterable[str]
) -> Fact:
    body = " ".join(body.split())
    return Fact.of(
        kind,
        f"{subject} / {body}",
        to=", ".join(to),
        cc=", ".join(party.address for party in cc),
        subject=subject,
        body=body,
        attachments=", ".join(files),
    )


def _minutes(start: date, end: date) -> int:
    return (end - start) // MINUTE


def _stamp(moment: date) -> str:
    return f"{moment:%Y-%m-%d %H:%M}" if isinstance(moment, datetime) else moment.isoformat()
