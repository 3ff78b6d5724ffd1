from datetime import datetime
from unittest.mock import Mock

import pytest
from PySide6.QtGui import QDesktopServices

from deskhand.ui.ringing.watch import AlarmWatch
from deskhand_tools.alarms import store
from tests.support.dav_server import DavServer, todo


@pytest.fixture
def notified():
    return []


@pytest.fixture
def showing():
    return []


@pytest.fixture
def watch(user, shell, notified, showing):
    def notify(notification):
        notified.append(notification.title)
        showing.append(notification)
        return lambda: showing.remove(notification)

    watch = AlarmWatch(shell, notify)
    watch.player = Mock()
    user.settle()
    return watch


@pytest.fixture
def reach(user, clock):
    def reach(day, hour, minute):
        user.settle()
        clock.frozen = datetime(2026, 10, day, hour, minute)
        user.settle()

    return reach


def test_an_alarm_rings_snoozes_and_is_dismissed(user, watch, reach, call, notified):
    call("set_alarm", when="today at 9:30am", label="Oven")
    reach(19, 9, 29)
    assert notified == []
    reach(19, 9, 30)
    assert "Oven" in user.reads(watch.window)
    assert user.unnamed(watch.window) == []
    watch.player.play.assert_called_with("chime")

    user.click("Snooze 9 min", watch.window)
    assert not watch.window.isVisible()
    watch.player.stop.assert_called()
    reach(19, 9, 39)
    user.click("Dismiss", watch.window)
    reach(19, 10, 30)
    assert notified == ["Oven", "Oven"]
    assert not watch.window.isVisible()


@pytest.mark.parametrize(("button", "day"), [("Skip the next one", 21), ("Switch off", None)])
def test_a_repeating_alarm_can_be_skipped_or_switched_off(
    user, watch, reach, call, workspace, button, day
):
    call("set_alarm", when="every day at 9:30am")
    reach(19, 9, 30)
    user.click(button, watch.window)
    with workspace.reading() as ctx:
        coming = store.list_all(ctx)[0].next
    assert (coming and coming.day) == day


def test_missed_ones_come_as_one_summary(user, watch, reach, call, notified):
    call("set_reminder", text="Bins", when="today at 10am")
    call("set_reminder", text="Post", when="today at 11am")
    reach(19, 15, 0)
    assert notified == ["You missed 2 reminders"]
    assert "10:00  ·  Bins" in user.reads(watch.window)
    user.click("Got it", watch.window)
    assert not watch.window.isVisible()


def test_an_alarm_that_is_taken_back_elsewhere_falls_silent(user, watch, reach, call):
    call("set_timer", length="5 minutes")
    reach(19, 9, 5)
    assert watch.window.isVisible()
    call("undo_last")
    user.settle()
    assert not watch.window.isVisible()


def test_done_finishes_a_task_and_a_dismissed_reminder_stays_overdue(user, watch, reach, call):
    call("add_task", title="Bid", when="today at 10am", remind="on time")
    call("set_reminder", text="Post", when="today at 11am")
    call("set_reminder", text="Bins", when="today at noon")
    for hour, button in ((10, "Done"), (11, "Dismiss"), (12, "Done")):
        reach(19, hour, 0)
        user.click(button, watch.window)
    reach(25, 9, 0)
    assert [item.title for item in call("list_tasks").card.items] == ["Post"]
    assert not watch.window.isVisible()


def test_done_on_a_synced_task_asks_first(user, watch, reach, workspace, tmp_path):
    ring = "BEGIN:VALARM", "ACTION:DISPLAY", "TRIGGER;RELATED=END:PT0S", "END:VALARM"
    with DavServer(tmp_path) as dav:
        dav.add_calendar("Work", "VTODO")
        dav.put(todo("a", "Bid", "DUE:20261019T080000Z", *ring))
        dav.connect(workspace)
        reach(19, 10, 0)
        user.click("Done", watch.window)
        assert dav.writes == []
        user.approve()
        assert "STATUS:COMPLETED" in dav.events()["a"]


def test_the_window_stays_on_the_screen_as_it_grows(user, watch, reach, call):
    call("set_timer", length="1 minute")
    for number in range(8):
        call("set_timer", length="2 minutes", label=f"Pot {number}")
    reach(19, 9, 1)
    room = watch.window.screen().availableGeometry()
    watch.window.move(room.left(), room.bottom() - watch.window.height())
    reach(19, 9, 2)
    assert room.contains(watch.window.frameGeometry())


def test_a_ringing_call_is_joined_and_falls_silent(user, watch, reach, call, monkeypatch):
    opened, link = [], "https://meet.example.org/review"
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(url.toString()))
    call("create_event", title="Review", when="10am", location=link, remind="10 minutes")
    reach(19, 9, 50)
    user.click("Join on meet.example.org", watch.window)
    assert opened == [link]
    assert not watch.window.isVisible()


def test_a_notification_snoozes_finishes_and_joins(user, watch, reach, call, showing, monkeypatch):
    def press(label, among):
        (notification,) = showing
        assert list(notification.buttons) == among
        notification.buttons[label]()
        user.settle()
        assert (showing, watch.window.isVisible()) == ([], False)

    opened, link = [], "https://meet.example.org/review"
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(url.toString()))
    call("add_task", title="Bid", when="today at 10am", remind="on time")
    call("create_event", title="Review", when="11am", location=link, remind="10 minutes")
    for minute, label in ((0, "Snooze 9 min"), (9, "Done")):
        reach(19, 10, minute)
        press(label, ["Snooze 9 min", "Dismiss", "Done"])
    assert not call("list_tasks").card.items
    reach(19, 10, 50)
    press("Join on meet.example.org", ["Join on meet.example.org", "Snooze 9 min", "Dismiss"])
    assert opened == [link]
