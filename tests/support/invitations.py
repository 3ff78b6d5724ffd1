"""Invitations as other programs mail them."""

from email import policy
from email.message import EmailMessage
from email.utils import make_msgid

from tests.support.mail_servers import ADDRESS

INES = "ines@example.net"


def calendar(method="REQUEST", *more, **changes):
    """A review on Thursday 22 October 2026, 14:00 to 15:00 in Berlin. None leaves a line out."""
    lines = {
        "UID": "review-1",
        "SEQUENCE": 0,
        "DTSTAMP": "20261016T060000Z",
        "DTSTART": "20261022T120000Z",
        "DURATION": "PT1H",
        "SUMMARY": "Design review",
        "ORGANIZER": f"mailto:{INES}",
        "ATTENDEE": f"mailto:{ADDRESS}",
    } | {name.upper().replace("_", "-"): value for name, value in changes.items()}
    heads = {"ORGANIZER": "ORGANIZER;CN=Ines Duarte", "ATTENDEE": "ATTENDEE;PARTSTAT=NEEDS-ACTION"}
    event = [
        f"{heads.get(name, name)}:{value}" for name, value in lines.items() if value is not None
    ]
    top = ("BEGIN:VCALENDAR", "VERSION:2.0", f"METHOD:{method}", "BEGIN:VEVENT")
    return "\r\n".join((*top, *event, *more, "END:VEVENT", "END:VCALENDAR", ""))


def mailed(text, sender=INES, **headers):
    message = EmailMessage(policy.SMTP)
    usual = {"From": sender, "To": ADDRESS, "Subject": "Invitation: Design review"}
    usual |= {"Date": "16 Oct 2026 06:00 +0000", "Message-ID": make_msgid(domain="example.net")}
    for name, value in (usual | {k.replace("_", "-"): v for k, v in headers.items()}).items():
        message[name] = value
    message.set_content("You are invited.")
    message.add_alternative(text, subtype="calendar")
    return message.as_bytes()
