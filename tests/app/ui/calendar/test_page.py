import threading
from dataclasses import replace
from datetime import date, datetime

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from deskhand.ui.calendar import view_data
from deskhand_tools.calendar import calendars
from deskhand_tools.errors import StorageError
from deskhand_tools.storage.tables.sync import UnreadRow


def listed(desk):
    return [(day.day, event.title) for day, event in desk.page.listing.data.lines]


def test_previous_next_today_and_the_small_month(desk, user):
    user.click("Next")
    assert desk.week.data.days[0] == date(2026, 10, 26)
    assert "Oct – Nov 2026" in user.reads()
    user.click("Month")
    user.click("Previous")
    assert desk.month.data.days[0] == date(2026, 8, 31)
    user.click("Today")
    user.click("Day")
    assert desk.week.data.days == [date(2026, 10, 19)]
    user.click("Later month")
    small, day = desk.page.mini_month.days, date(2026, 11, 12)
    QTest.mouseClick(small.viewport(), Qt.MouseButton.LeftButton, pos=small.cells()[day].center())
    user.settle()
    assert desk.week.data.days == [day]
    assert user.unnamed() == []


def test_preferences_set_the_week_and_the_clock(desk, user, shell):
    desk.add("Review", "20 14:00", "20 15:00")
    changed = replace(shell.settings.preferences, week_start=6, twelve_hour=True)
    shell.update_settings(preferences=changed)
    user.settle()
    assert desk.week.data.days[0] == date(2026, 10, 18)
    desk.keys("Space", "Return")
    assert user.find("Start time").currentText() == "2:00 pm"


def test_left_open_it_moves_on_with_the_day(desk, user, clock):
    clock.frozen = datetime(2026, 10, 26, 0, 1)
    user.settle()
    assert desk.week.data.days[0] == date(2026, 10, 26)


def test_the_agenda_lists_each_day_and_works_by_keys(desk, user):
    user.click("Agenda")
    assert "Nothing planned" in user.reads()
    desk.add("Review", "21 10:00", "21 11:00")
    desk.add("Fair", "20", "22")
    assert listed(desk) == [(20, "Fair"), (21, "Fair"), (21, "Review")]
    desk.keys("Home", "Right", "Down", "Delete")
    desk.keys("Return")
    assert user.find("Title").text() == "Fair"
    assert listed(desk) == [(20, "Fair"), (21, "Fair")]


def test_search_finds_other_weeks_and_escape_leaves_it(desk, user):
    desk.add("Dentist", "2 10:00", "2 11:00")
    desk.add("Review", "21 10:00", "21 11:00")
    desk.type("Search events", "dentist")
    user.wait(lambda: listed(desk) == [(2, "Dentist")])
    desk.type("Search events", "zebra")
    user.wait(lambda: "No events found" in user.reads())
    desk.keys("Escape", on=user.find("Search events"))
    user.wait(desk.week.isVisible)


def test_a_calendar_is_added_changed_and_deleted(desk, user):
    user.click("Add a calendar")
    user.click("Save")
    assert "Give the calendar a name" in user.reads()
    desk.type("Name", "R&D")
    user.click("Save")
    desk.add("Review", "21 10:00", "21 11:00")
    user.click("Edit R&D")
    desk.type("Name", "Lab")
    user.click("Pink")
    user.click("Save")
    assert (desk.week.spots[0].event.calendar, desk.events()[0].colour) == ("Lab", "#db2777")
    user.click("Edit Lab")
    user.click("Delete calendar")
    assert (desk.read(calendars.every), desk.week.spots) == ([], [])


def test_a_hidden_calendar_keeps_its_events_out_of_sight(desk):
    desk.add("Review", "21 10:00", "21 11:00")
    desk.add("Gym", "21 12:00", "21 13:00", calendar_id=desk.add_calendar("Sport"))
    desk.tick("Show Personal")
    assert [spot.event.title for spot in desk.week.spots] == ["Gym"]
    desk.tick("Show Personal")
    assert len(desk.week.spots) == 2


def test_a_failed_read_says_why_and_can_be_tried_again(desk, user, monkeypatch):
    def locked(*_):
        raise StorageError("The database is locked.")

    with monkeypatch.context() as patch:
        patch.setattr(view_data, "read", locked)
        user.click("Next")
    assert "The database is locked." in user.reads()
    user.click("Try again")
    assert desk.week.isVisible()


def test_a_slow_read_shows_busy_and_skips_the_weeks_passed_over(desk, user, monkeypatch):
    release, asked, read = threading.Event(), [], view_data.read

    def slow(ctx, view, days):
        asked.append(days[0])
        release.wait(20)
        return read(ctx, view, days)

    monkeypatch.setattr(view_data, "read", slow)
    desk.week.setFocus()
    for _ in range(3):
        QTest.keyClick(desk.week, Qt.Key.Key_PageDown)
    user.wait(lambda: desk.page.state.state == "busy")
    release.set()
    user.settle()
    assert asked == [date(2026, 10, 26), date(2026, 11, 9)]
    assert user.window.focusWidget() is desk.week


def test_days_with_an_event_that_was_not_read_say_so(desk):
    desk.add("Walk", "20 09:00", "20 10:00")
    first, last = (int(desk.time(f"{day} 12:00").timestamp()) for day in (21, 22))
    with desk.services.workspace.writing() as ctx:
        ctx.db.add(UnreadRow(calendar_id=1, reason="'<b>Ping': No zone.", first=first, last=last))
    desk.page.refresh()
    desk.user.settle()
    assert desk.page.caveat.isVisible()
    assert "'<b>Ping': No zone." in desk.page.caveat.label.text()
    desk.page.go(desk.time("28"))
    desk.user.settle()
    assert not desk.page.caveat.isVisible()
