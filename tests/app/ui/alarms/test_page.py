from datetime import timedelta

import pytest

from deskhand.ui.alarms.lines import countdown
from deskhand.ui.alarms.page import AT_A_TIME
from deskhand.ui.upcoming import clock_face
from deskhand_tools.alarms import store
from deskhand_tools.alarms.alarm import AlarmKind

WEEKDAYS = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"


@pytest.fixture
def waking(write, clock):
    at = clock.now().replace(day=20, hour=6, minute=45)
    write(store.create, AlarmKind.ALARM, at, "Wake up", WEEKDAYS)


def only(read):
    (alarm,) = read(store.list_all)
    return alarm


def test_a_time_is_read_while_it_is_typed_and_then_stored(user, read):
    page = user.visit("alarms")
    assert page.state.state == "empty"
    assert "only while Deskhand runs" in user.reads(page)
    user.click("New alarm")
    user.fill("When", "6:30")
    user.settle()
    assert "Rings Tue 20 Oct, 06:30, in 21 h 30 min" in user.reads()

    repeat = user.find("Repeat")
    repeat.setCurrentText("Every weekend")
    repeat.activated.emit(repeat.currentIndex())
    user.settle()
    assert "Rings Sat 24 Oct, 06:30" in user.reads()
    assert user.unnamed() == []
    user.click("Save")

    assert f"{only(read).next:%d %H:%M}" == "24 06:30"
    assert "06:30" in user.reads(page)
    assert user.unnamed() == []


def test_a_repeat_in_the_words_shows_in_the_list_of_repeats(user, read):
    user.visit("alarms")
    user.click("New reminder")
    user.fill("When", "every Thursday at 7pm")
    user.settle()
    assert user.find("Repeat").currentText() == "Every Thursday"
    user.click("Save")
    assert (only(read).kind, f"{only(read).next:%d %H}") == (AlarmKind.REMINDER, "22 19")


@pytest.mark.parametrize("words", ["purple", "yesterday at 8am", "Friday"])
def test_words_that_give_no_coming_time_set_nothing(user, read, words):
    user.visit("alarms")
    user.click("New alarm")
    user.fill("When", words)
    user.click("Save")
    assert user.dialog().error.isVisible()
    assert "Rings" not in user.reads()
    assert read(store.list_all) == []


def test_a_timer_counts_down_and_leaves_when_it_is_over(user, clock):
    page = user.visit("alarms")
    user.click("New timer")
    user.click("5 min")
    user.click("Start")
    (row,) = page.sections[AlarmKind.TIMER].rows.values()
    assert row.figure.text() == "5:00"

    clock.frozen += timedelta(seconds=61)
    user.settle()
    assert row.figure.text() == "3:59"
    clock.frozen += timedelta(minutes=4)
    user.settle()
    assert page.state.state == "empty"


def test_a_new_label_does_not_restart_a_timer(user, clock, read, write):
    write(store.start_timer, timedelta(minutes=10))
    end = only(read).next
    clock.frozen += timedelta(minutes=3)
    user.visit("alarms", "a1")
    user.fill("Label", "Tea")
    user.click("Save")
    assert (only(read).label, only(read).next) == ("Tea", end)


def test_a_new_time_keeps_the_repeat(user, waking, read):
    user.visit("alarms")
    user.click("Edit: Wake up")
    user.fill("When", "7:10")
    user.click("Save")
    assert (f"{only(read).next:%d %H:%M}", only(read).repeat) == ("20 07:10", WEEKDAYS)


def test_skip_switch_delete_and_undo(user, waking, read):
    page = user.visit("alarms")
    user.click("Skip next: Wake up")
    assert only(read).next.day == 21
    user.click("Skip next: Wake up")
    assert only(read).next.day == 20

    user.click("Ring: Wake up")
    assert only(read).next is None
    user.click("Ring: Wake up")
    assert only(read).next.day == 20

    user.click("Delete: Wake up")
    assert page.state.state == "empty"
    user.click("Undo")
    assert "Wake up" in user.reads(page)


def test_an_events_reminder_is_listed_and_leads_to_the_event(user, shell, call):
    call("create_event", title="Design review", when="tomorrow 2pm", remind="15 minutes")
    page = user.visit("alarms")
    assert "13:45" in user.reads(page)
    opened = []
    shell.navigated.disconnect()
    shell.navigated.connect(lambda *place: opened.append(place))
    user.click("Show: Design review")
    assert opened == [("calendar", "e1")]


def test_a_long_list_is_built_a_few_rows_at_a_time(user, write, clock):
    for hours in range(1, AT_A_TIME + 4):
        write(store.create, AlarmKind.REMINDER, clock.now() + timedelta(hours=hours))
    section = user.visit("alarms").sections[AlarmKind.REMINDER]
    assert len(section.rows) == AT_A_TIME
    user.click("Show more (3 left)")
    assert len(section.rows) == AT_A_TIME + 3


@pytest.mark.parametrize(
    ("seconds", "face", "words"),
    [
        (0, "0:00", "now"),
        (59, "0:59", "in 59 s"),
        (61, "1:01", "in 2 min"),
        (3600, "1:00:00", "in 1 h"),
        (3 * 86400, "72:00:00", "in 3 days"),
    ],
)
def test_how_time_left_is_written(seconds, face, words):
    left = timedelta(seconds=seconds)
    assert (clock_face(left), countdown(left)) == (face, words)


def test_a_timer_pauses_and_resumes(user, call, read, clock):
    call("set_timer", length="10 minutes", label="Tea")
    page = user.visit("alarms")
    clock.frozen += timedelta(minutes=4)
    user.click("Pause: Tea")
    clock.frozen += timedelta(hours=1)
    user.settle()
    assert "6:00" in user.reads(page)
    user.click("Resume: Tea")
    assert only(read).next == clock.now() + timedelta(minutes=6)


def test_a_new_reminder_starts_in_its_text_and_with_no_time_is_a_task(user, call):
    user.visit("alarms")
    user.click("New reminder")
    assert user.dialog().focusWidget() is user.fill("Label", "Call the bank")
    user.click("Save")
    assert call("list_tasks").card.items[0].title == "Call the bank"
