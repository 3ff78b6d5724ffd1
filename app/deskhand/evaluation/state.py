"""Everything on a sandbox that a request could change, as facts."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import islice

from sqlalchemy import select

from deskhand.evaluation.facts import Fact
from deskhand.evaluation.sandbox import ID_DOMAIN, Sandbox
from deskhand_tools.alarms import store
from deskhand_tools.calendar import rows
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.contacts import store as contacts
from deskhand_tools.core.workspace import Context
from deskhand_tools.mail import drafts, messages
from deskhand_tools.mail.mime import parsing
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.storage.tables.mail import Folder

# Far enough for a yearly event to happen twice.
HORIZON = timedelta(days=800)
MINUTE = timedelta(minutes=1)


def read(sandbox: Sandbox) -> list[Fact]:
    with sandbox.toolbox.workspace.reading() as ctx:
        facts = [*_events(ctx), *_alarms(ctx), *_contacts(ctx), *_mail(ctx)]
    for to, content in sandbox.server.sent:
        parsed = parsing.parse(content)
        facts.append(_email("sent", to, parsed.subject, parsed.body))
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
            yield _event(agenda.details_of(item, instance, extras[int(item.id)], ctx.zone))


def _event(details: agenda.Details) -> Fact:
    one = details.occurrence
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
    )
    return replace(fact, series=one.series_ref if one.repeats else "")


def _alarms(ctx: Context) -> Iterator[Fact]:
    for one in store.list_all(ctx):
        when = {"at": _stamp(one.rings_at or one.time), "repeat": one.repeat or ""}
        yield Fact.of("alarm", one.label, label=one.label, kind=one.kind, on=one.enabled, **when)


def _contacts(ctx: Context) -> Iterator[Fact]:
    for one in contacts.list_all(ctx):
        email, phone = ", ".join(one.emails), ", ".join(one.phones)
        yield Fact.of("contact", one.name, name=one.name, email=email, phone=phone)


def _mail(ctx: Context) -> Iterator[Fact]:
    for draft in drafts.list_all(ctx):
        to = tuple(party.address for party in draft.recipients)
        yield _email("draft", to, draft.subject, draft.body)
    for one in messages.list_all(ctx):
        # The copy of what was just sent is told of by its "sent" fact.
        if one.folder != Folder.SENT or one.message_id.strip("<>").endswith(ID_DOMAIN):
            yield Fact.of("mail", one.title, sender=one.sender, folder=one.folder)


def _email(kind: str, to: tuple[str, ...], subject: str, body: str) -> Fact:
    body = " ".join(body.split())
    return Fact.of(kind, f"{subject} / {body}", to=", ".join(to), subject=subject, body=body)


def _minutes(start: date, end: date) -> int:
    return (end - start) // MINUTE


def _stamp(moment: date) -> str:
    return f"{moment:%Y-%m-%d %H:%M}" if isinstance(moment, datetime) else moment.isoformat()
