"""The screens of meetings: an invitation, an event's details, and a new event from a line."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from deskhand.ui.calendar.periods import View
from deskhand_tools.mail import messages
from deskhand_tools.mail.files.importing import import_eml
from tests.support.invitations import calendar, mailed
from tests.support.mail_servers import letter

GUESTS = (
    "ATTENDEE;CN=Ines Duarte;PARTSTAT=ACCEPTED:mailto:ines@example.net",
    "ATTENDEE;CN=Bo Lindqvist;PARTSTAT=TENTATIVE:mailto:bo@example.net",
    "ATTENDEE;CN=Kofi Mensah;PARTSTAT=DECLINED:mailto:kofi@example.net",
)
INVITATION = calendar(
    "REQUEST",
    *GUESTS,
    summary="Launch plan",
    dtstart="20270310T093000Z",
    duration="PT2H",
    location="Room 4",
    description="We settle the date and who does what.\\nhttps://meet.jit.si/launch-plan",
)
BOOKING = "Date: Friday 12 March\nTime: 7:30 pm - 9:30 pm\nAddress: 12 Mill Lane"
SENT = "9 Mar 2027 08:00 +0000"


def play(studio, scratch):
    shell = studio.shell
    subject = "Your table at Osteria Nina is confirmed"
    studio.visit("mail", _receive(studio, scratch, letter(subject, BOOKING, Date=SENT)))
    studio.shoot("meeting-booking")
    invitation = mailed(INVITATION, Date=SENT, Subject="Invitation: Launch plan")
    studio.visit("mail", _receive(studio, scratch, invitation))
    studio.shoot("meeting-invitation")
    studio.click("Maybe")
    usual = shell.settings.preferences
    shell.update_settings(preferences=replace(usual, second_zone="Asia/Tokyo", week_numbers=True))
    page = studio.visit("calendar")
    page.show_view(View.MONTH, shell.now().date())
    studio.shoot("meeting-month")
    page.show_view(View.WEEK)
    studio.settle()
    studio.window.toast.hide()
    spot = next(one for one in page.week.spots if one.event and one.event.title == "Launch plan")
    middle = page.week.area_of(spot).center()
    QTest.mouseClick(page.week.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    studio.settle()
    studio.snap("meeting-details")
    studio.click("New event")
    studio.fill("Event in your own words", "Yoga every Friday 6pm at Studio Nine")
    studio.shoot_dialog("meeting-typed")
    shell.update_settings(preferences=usual)


def _receive(studio, scratch, content):
    (scratch / "meeting.eml").write_bytes(content)
    with studio.shell.services.workspace.writing() as ctx:
        import_eml(ctx, scratch / "meeting.eml", lambda *_: None)
        return messages.list_all(ctx)[-1].ref
