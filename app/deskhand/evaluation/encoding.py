"""A world's events and mail, written as the iCalendar and MIME that Deskhand takes in."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from email import policy
from email.message import EmailMessage
from email.utils import parseaddr

import icalendar

from deskhand.evaluation.scenario import Event, Mail, World
from deskhand_tools.mail.imap import protocol
from deskhand_tools.mail.simulated import NAMES, ServerMessage

ID_DOMAIN = "@scenario.invalid"


def message(world: World, mail: Mail, number: int) -> ServerMessage:
    mime = EmailMessage(policy.SMTP)
    mime["From"], mime["To"], mime["Subject"] = mail.sender, world.address, mail.subject
    mime["Date"] = mail.date.replace(tzinfo=world.zone)
    mime["Message-ID"] = f"<{number}{ID_DOMAIN}>"
    if mail.cc:
        mime["Cc"] = ", ".join(mail.cc)
    mime.set_content(mail.body)
    if event := mail.invitation:
        event = event.model_copy(update={"organiser": event.organiser or mail.sender})
        text = calendar(world, {f"{number}{ID_DOMAIN}": event}, "REQUEST").decode()
        mime.add_alternative(text, subtype="calendar", params={"method": "REQUEST"})
    for name in mail.attachments:
        mime.add_attachment(name.encode(), "application", "octet-stream", filename=name)
    content = mime.as_bytes()
    size = mail.kilobytes * 1000 or len(content)
    return ServerMessage(NAMES[mail.folder], content, size, () if mail.unread else (protocol.SEEN,))


def calendar(world: World, by_uid: Mapping[str, Event], method: str = "") -> bytes:
    whole = icalendar.Calendar()
    if method:
        whole.add("method", method)
    for uid, event in by_uid.items():
        whole.add_component(_component(world, event, uid))
    return bytes(whole.to_ical())


def zoned(world: World, moment: date) -> date:
    return moment.replace(tzinfo=world.zone) if isinstance(moment, datetime) else moment


def _component(world: World, event: Event, uid: str) -> icalendar.Event:
    start, length = zoned(world, event.start), timedelta(minutes=event.minutes)
    if not isinstance(start, datetime):
        length = timedelta(days=-(-event.minutes // 1440))
    values = {"uid": uid, "summary": event.title, "dtstart": start, "dtend": start + length}
    values |= {"location": event.location, "description": event.notes}
    component = icalendar.Event()
    for name, value in values.items():
        if value:
            component.add(name, value)
    if event.repeat:
        component.add("rrule", icalendar.vRecur.from_ical(event.repeat))
    if event.organiser or event.attendees:
        _add_person(component, "organizer", event.organiser or world.address)
    if event.organiser:
        _add_person(component, "attendee", world.address, partstat=event.answer.upper())
    for person in event.attendees:
        _add_person(component, "attendee", person)
    return component


def _add_person(component: icalendar.Event, role: str, person: str, **parameters: str) -> None:
    name, address = parseaddr(person)
    component.add(role, f"mailto:{address}", parameters | ({"cn": name} if name else {}))
