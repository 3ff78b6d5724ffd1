"""Details, invitations, joining, the typed line, and what the grid adds to events."""

from dataclasses import replace
from datetime import timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from deskhand.ui.calendar.meetings.invitation import InvitationPanel
from deskhand.ui.tray import Tray
from deskhand_tools.calendar.rows import Attendee
from deskhand_tools.contacts import store
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.mail.files.importing import import_eml
from deskhand_tools.meetings import overview
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.storage.tables.sync import UploadRow
from tests.support.invitations import calendar, mailed
from tests.support.mail_servers import letter

REVIEW = ("Review", "20 10:00", "20 11:00")
CALL = "https://meet.example.org/review"
LINE = "Event in your own words"
BOOKING = "Pottery class\nWhen: Sat 24 Oct, 10:00\nEnds: 12:30\nVenue: Clay Works"


@pytest.fixture
def opened(monkeypatch):
    urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not urls.append(url.toString()))
    return urls


@pytest.fixture
def receive(write, tmp_path):
    def run(content):
        (tmp_path / "a.eml").write_bytes(content)
        write(import_eml, tmp_path / "a.eml", lambda *_: None)

    return run


@pytest.fixture
def panel(user):
    panel = InvitationPanel(user.shell)

    def show(message_id):
        panel.show_message(message_id)
        user.settle()
        return panel

    return show


def test_a_click_shows_details_beside_the_event_and_joins(desk, user, opened):
    people = (Attendee("<b>Bo</b>", "bo@example.com"),)
    desk.add(*REVIEW, location=CALL, notes="Bring the plan.", attendees=people)
    desk.click(desk.point("20 10:30"))
    details = user.find("Event details")
    assert {"Bring the plan.", "<b>Bo</b>"} <= set(user.reads(details).splitlines())
    centre = desk.week.viewport().mapTo(desk.page, desk.areas("Review")[0].center())
    assert desk.page.rect().contains(details.geometry())
    assert not details.geometry().contains(centre)
    assert user.unnamed(details) == opened == []
    user.click("Join on meet.example.org")
    assert opened == [CALL]
    desk.keys("Escape")
    assert not details.isVisible()


def test_a_duplicate_invites_nobody(desk, user):
    desk.add(*REVIEW, attendees=(Attendee("", "bo@example.com"),), location="Lab")
    desk.keys("Space", "I")
    user.click("Duplicate")
    desk.type("Start time", "14:00")
    user.click("Save")
    assert desk.stored() == [REVIEW, ("Review", "20 14:00", "20 15:00")]
    assert desk.read(lambda ctx: overview.of_event(ctx, "e2")).people == ()


def test_an_invitation_shows_its_clash_and_is_answered(desk, user, receive, panel):
    desk.add("Dentist", "22 14:30", "22 15:30")
    receive(mailed(calendar()))
    card = panel(1)
    assert "Clashes with Dentist, 14:30 to 15:30" in user.reads(card)
    user.click("Maybe", card)
    assert ("Design review", "22 14:00", "22 15:00") in desk.stored()
    assert "Clashes with Design review" not in user.reads(panel(1))

    desk.open("e2")
    assert "Organised by Ines Duarte <ines@example.net>" in user.reads(user.window)
    user.click("Decline")
    assert user.find("Declined", user.find("Event details"))
    assert desk.events()[0].declined


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (calendar(sequence=1, organizer="mailto:eve@example.com"), "another organiser"),
        (calendar(dtstart="soon"), "cannot be read"),
        (calendar("CANCEL", sequence=1), "does not come from the organiser"),
    ],
)
def test_a_doubtful_mail_says_so_and_cannot_be_accepted(user, call, receive, panel, text, says):
    receive(mailed(calendar()))
    call("answer_invitation", event="m1", answer="accept")
    receive(mailed(text, "eve@example.com"))
    assert says in user.reads(panel(2))
    assert not user.find_all("Maybe", panel(2))


def test_a_booking_in_a_mail_becomes_an_event(desk, user, receive, panel):
    receive(letter("Hello"))
    receive(letter("Your booking is confirmed", BOOKING))
    assert not panel(1).isVisible()
    user.click("Add to calendar", panel(2))
    user.click("Save")
    assert desk.stored() == [("Pottery class", "24 10:00", "24 12:30")]
    assert (desk.events()[0].location, desk.events()[0].foreign) == ("Clay Works", True)


def test_a_typed_line_fills_the_fields_and_enter_waits_for_it(desk, user):
    user.click("New event")
    desk.type(LINE, "yoga every Friday 6pm for 90 minutes at Studio Nine remind me 10 min before")
    QTest.keyClick(user.find(LINE), Qt.Key.Key_Return)
    user.settle()
    fields = desk.fields()
    assert desk.stored()[:2] == [("Yoga", "23 18:00", "23 19:30"), ("Yoga", "30 18:00", "30 19:30")]
    assert (fields.location, fields.reminders) == ("Studio Nine", (timedelta(minutes=10),))


def test_a_line_keeps_the_chosen_day_and_what_was_typed_by_hand(desk, user):
    desk.click(desk.point("22 10:10"))
    desk.type("Location", "Lab")
    desk.type(LINE, "Demo at 3pm")
    user.click("Save")
    assert (desk.stored(), desk.fields().location) == ([("Demo", "22 15:00", "22 16:00")], "Lab")


def test_a_pasted_booking_fills_the_fields(desk, user):
    user.click("New event")
    QApplication.clipboard().setText(BOOKING)
    user.find(LINE).paste()
    user.click("Save")
    assert desk.stored() == [("Pottery class", "24 10:00", "24 12:30")]


def test_birthdays_show_until_their_calendar_is_hidden(desk, user, write):
    assert not user.find_all("Show Birthdays")
    write(store.save, Contact("Ada", birthday="1990-10-21"))
    user.settle()
    desk.click(desk.areas("Ada's birthday (36)")[0].center())
    assert user.find("Open contact")
    desk.tick("Show Birthdays")
    assert desk.areas("Ada's birthday (36)") == desk.stored() == []


def test_a_conflict_is_marked_and_opens_from_the_details(desk, user, workspace):
    desk.add(*REVIEW)
    desk.put_in_account()
    with workspace.writing() as ctx:
        row = ctx.db.get_one(EventRow, 1)
        texts = {"text": row.text, "theirs": row.text.replace("Review", "Audit")}
        ctx.db.add(
            UploadRow(
                kind="event",
                collection_id=1,
                uid=row.uid,
                label="Review",
                state="conflict",
                **texts,
            )
        )
    user.settle()
    assert "The server has another version" in desk.week.spoken.stringList()[-1]
    desk.click(desk.point("20 10:30"))
    user.click("Compare")
    assert "Audit" in user.reads()


def test_a_second_zone_makes_room_and_the_default_alert_is_offered(desk, user):
    before = desk.week.day_area(desk.time("19")).left()
    chosen = {"second_zone": "Asia/Tokyo", "week_numbers": True, "alert_minutes": 15}
    user.shell.update_settings(preferences=replace(user.shell.settings.preferences, **chosen))
    user.settle()
    desk.week.grab()
    assert desk.week.day_area(desk.time("19")).left() == 2 * before
    user.click("New event")
    assert user.find("Remove reminder: 15 minutes before")


def test_the_tray_joins_the_call_that_is_under_way(desk, user, opened):
    desk.add("Earlier", "19 07:00", "19 08:00", location="https://old.example.org/a")
    desk.add("Sync", "19 08:45", "19 09:30", location=CALL)
    tray = Tray(user.shell)
    user.settle()
    (action,) = (one for one in tray.menu.actions() if one.text().startswith("Join"))
    action.trigger()
    assert (action.text(), opened) == ("Join Sync  ·  meet.example.org", [CALL])


def test_saving_invites_after_approval_and_nobody_need_be_told(desk, user, mail):
    user.click("New event")
    desk.type("Title", "Review")
    desk.type("Attendees", "bo@example.com")
    user.click("Save")
    assert "Invitation: Review" in user.approval().pending.preview.text()
    assert mail.smtp.received == desk.stored() == []
    user.approve()
    assert [one.recipients for one in mail.smtp.received] == [["bo@example.com"]]

    desk.open("e1")
    user.click("Delete")
    dialog = user.approval()
    user.fill("Tell", "", dialog)
    user.approve()
    assert "Nobody will be told." in user.reads(dialog)
    user.approve()
    assert (desk.stored(), len(mail.smtp.received)) == ([], 1)
