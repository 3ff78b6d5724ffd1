from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from PySide6.QtCore import QDate

from deskhand.ui.calendar.editor.dialog import EventEditor
from deskhand.ui.window.main_window import MINIMUM_SIZE
from deskhand_tools.calendar.changes import editing
from deskhand_tools.calendar.fields import EventFields
from deskhand_tools.calendar.queries.agenda import Attendee

TOKYO = ZoneInfo("Asia/Tokyo")


@pytest.fixture
def editor(desk, user):
    user.click("New event")
    desk.type("Title", "Choir")
    return user.dialog(EventEditor)


def test_every_field_is_stored(desk, user):
    desk.add_calendar("Home")
    work = desk.add_calendar("Work")
    user.click("New event")
    desk.type("Title", "Kickoff")
    desk.choose("Calendar", "Work")
    desk.keys("Up", on=user.find("Start date"))
    desk.type("Start time", "4pm")
    desk.choose("Time zone", "Tokyo, Asia")
    assert "Your time: Tue 20 Oct, 09:00 to 10:00" in user.reads()
    desk.choose("Repeat", "Every week")
    desk.type("Location", "Studio")
    user.fill("Attendees", '"Mori, Aiko" <aiko@example.org>, Ben')
    desk.choose("Add a reminder", "10 minutes before")
    desk.choose("Add a reminder", "1 day before")
    user.click("Remove reminder: 1 day before")
    desk.type("Notes", "<b>Agenda</b>")
    assert user.unnamed() == []
    assert user.find("Notes").geometry().bottom() < user.find("Save").y()
    assert user.dialog().height() <= MINIMUM_SIZE.height()
    user.click("Save")
    start = datetime(2026, 10, 20, 16, tzinfo=TOKYO)
    assert desk.fields() == EventFields(
        "Kickoff",
        start,
        start + timedelta(hours=1),
        "Studio",
        "<b>Agenda</b>",
        (Attendee("Mori, Aiko", "aiko@example.org"), Attendee("Ben")),
        (timedelta(minutes=10),),
        "FREQ=WEEKLY",
        work,
    )
    assert desk.fields().start.tzinfo == TOKYO


def test_tab_goes_through_the_fields_in_order(desk, editor):
    names = []
    for _ in range(18):
        desk.keys("Tab", on=editor.focusWidget())
        names.append(editor.focusWidget().accessibleName())
    assert ", ".join(dict.fromkeys(names)) == (
        "Calendar, Start date, Start time, All day, End date, End time, Time zone, Repeat, "
        "Location, Attendees, Add a reminder, Notes, Cancel, Save"
    )


def test_a_repeat_in_words_starts_on_its_first_day(desk, user, editor):
    desk.choose("Repeat", "Custom…")
    desk.type("Repeat in your own words", "every other Thursday until Nov 19")
    assert "from Thu 22 Oct" in user.reads()
    user.click("Save")
    assert [start for _, start, _ in desk.stored()] == ["22 10:00", "5 10:00", "19 10:00"]


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("Title", " ", "Give the event a title."),
        ("End time", "8:00", "It ends before it starts."),
        ("Start time", "soon", "That is not a time."),
        ("Attendees", "ana@@example.org", "is not an email address"),
        ("Repeat in your own words", "every blue moon", "blue"),
        ("Repeat in your own words", "tomorrow", "Say how it repeats"),
        ("Repeat in your own words", "every Friday at 7pm", "Leave the time out"),
        ("Location", "x" * 1001, "under 1,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_is_named_and_nothing_typed_is_lost(desk, user, editor, name, text, complaint):
    desk.type("Notes", "Bring the scores")
    if name.startswith("Repeat"):
        desk.choose("Repeat", "Custom…")
    (user.fill if name == "Location" else desk.type)(name, text)
    user.click("Save")
    assert complaint in user.reads(editor)
    assert user.find("Notes").toPlainText() == "Bring the scores"
    assert editor.submit.isEnabled()
    assert desk.stored() == []


def test_a_time_that_the_clocks_skip_is_refused(desk, user, editor):
    user.find("Start date").setDate(QDate(2027, 3, 28))
    desk.type("Start time", "2:30")
    user.click("Save")
    assert "The clocks skip 02:30 on that day." in user.reads()


def test_all_day_includes_the_last_day(desk, user, editor):
    desk.tick("All day")
    desk.keys("Up", on=user.find("End date"))
    desk.choose("Add a reminder", "1 day before, 09:00")
    user.click("Save")
    assert desk.stored() == [("Choir", "19", "21")]
    assert desk.fields().reminders == (timedelta(hours=15),)


@pytest.mark.parametrize("zone", [TOKYO, None])
def test_untouched_fields_keep_their_stored_value(desk, user, zone):
    ref = desk.add(
        "Odd",
        datetime(2026, 10, 20, 10, 7, 31, tzinfo=zone),
        datetime(2026, 10, 20, 11, 2, 9, tzinfo=zone),
        location="Hall\nBack door",
        notes="No\u00a0break\u2028here",
        attendees=(Attendee("Lee, Jo"),),
        reminders=(timedelta(minutes=7),),
        rrule="FREQ=MONTHLY;BYDAY=3TU;COUNT=2",
    )
    before = desk.fields()
    desk.open(ref)
    desk.type("Title", "Even")
    user.click("Save")
    desk.tick("All events")
    user.click("Change")
    assert desk.fields() == replace(before, title="Even")


def test_a_new_attendee_leaves_the_others_as_they_are(desk, user):
    people = Attendee("Lee, Jo"), Attendee('Al "Doc" Ng', "al@example.org")
    desk.open(desk.add("Panel", "20 10:00", "20 11:00", attendees=people))
    user.fill("Attendees", user.find("Attendees").text() + ", kim@example.org")
    before = desk.fields().attendees
    user.click("Save")
    assert desk.fields().attendees == (*before, Attendee("", "kim@example.org"))


def test_a_change_made_elsewhere_meanwhile_survives(desk, user):
    ref = desk.add("Review", "20 10:00", "20 11:00")
    desk.open(ref)
    desk.do(lambda ctx: editing.move(ctx, ref, desk.time("21 15:00"), desk.time("21 16:00")))
    desk.type("Title", "Audit")
    user.click("Save")
    assert desk.stored() == [("Audit", "21 15:00", "21 16:00")]


def test_a_new_rule_is_not_offered_for_one_occurrence(desk, user):
    desk.open(desk.add("Drill", "20 10:00", "20 11:00", rrule="FREQ=DAILY"))
    desk.choose("Repeat", "Never")
    user.click("Save")
    assert user.find_all("This event") == []
    user.click("Change")
    assert desk.stored() == [("Drill", "20 10:00", "20 11:00")]


def test_declining_approval_returns_to_the_editor(desk, user):
    ref = desk.add("Review", "20 10:00", "20 11:00")
    desk.put_in_account()
    desk.open(ref)
    desk.type("Title", "Audit")
    user.click("Save")
    user.decline()
    assert desk.fields().title == "Review"
    user.click("Save")
    user.approve()
    assert (desk.fields().title, user.dialog()) == ("Audit", None)


def test_open_goes_to_the_event_and_can_delete_it(desk, user):
    ref = desk.add("Ski", "3 10:00", "3 11:00")
    desk.open(ref)
    assert desk.week.selected_event().ref == ref
    user.click("Delete")
    assert (desk.stored(), user.dialog()) == ([], None)
    assert desk.open(ref) is None
    assert "no longer in the calendar" in desk.notices[-1].text


def test_escape_asks_before_it_drops_what_was_typed(desk, user, editor):
    desk.keys("Escape", on=editor)
    user.click("Cancel")
    assert user.find("Title").text() == "Choir"
    desk.keys("Escape", on=editor)
    user.click("Discard")
    assert (desk.stored(), user.dialog()) == ([], None)
