"""Notifications on a private D-Bus."""

import subprocess
import sys
from pathlib import Path

import pytest

from deskhand.desktop.notifications import system_notifier
from deskhand.desktop.notifications.base import Notification
from tests.support.notification_server import NotificationServer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="D-Bus")


@pytest.fixture
def notifier(session_bus, qapp):
    notifier = system_notifier(Path("/icon.svg"), print)
    yield notifier
    notifier.close()


@pytest.fixture
def wait(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=20_000)


@pytest.mark.parametrize(
    ("abilities", "text", "labels"),
    [
        (("body-markup", "actions"), "&lt;b&gt;R&amp;D&lt;/b&gt;", ["0", "Done"]),
        ((), "<b>R&D</b>", []),
    ],
)
def test_text_stays_text_and_buttons_go_by_ability(notifier, wait, abilities, text, labels):
    with NotificationServer(*abilities) as server:
        notifier.show(Notification("<i>Tea\0\ud800", "<b>R&D</b>", {"Done": print}))
        wait(lambda: server.shown)
    assert server.shown[0][3:6] == ("<i>Tea", text, labels)
    assert server.shown[0][6]["desktop-entry"] == ("s", "app.deskhand.Deskhand")


def test_a_button_runs_with_the_token_that_came_for_it(notifier, wait):
    def token():
        return subprocess.getoutput("printenv XDG_ACTIVATION_TOKEN")

    pressed = []
    with NotificationServer("actions") as server:
        for title in ("Tea", "Call"):
            buttons = {"Snooze": print, "Join": lambda it=title: pressed.append((it, token()))}
            notifier.show(Notification(title, "", buttons))
        wait(lambda: server.shown[1:])
        server.emit("ActionInvoked", 7, "1")  # Another program's.
        server.emit("ActivationToken", 2, "focus")
        server.emit("ActionInvoked", 2, "1")
        server.emit("ActionInvoked", 1, "1")
        wait(lambda: pressed[1:])
    assert pressed == [("Call", "focus"), ("Tea", "")]
    assert len(server.senders) == 1


def test_buttons_are_withdrawn_when_answered_and_on_quitting(notifier, wait):
    tea, call = (Notification(title, "", {"Done": print}) for title in ("Tea", "Call"))
    with NotificationServer("actions") as server:
        for notification in (tea, Notification("Briefing", ""), call):
            notifier.show(notification)
        notifier.withdraw(call)
        wait(lambda: server.closed == [3])
        notifier.close()
        wait(lambda: server.closed == [3, 1])


def test_a_server_that_comes_late_gets_the_next_one(notifier, wait, caplog):
    notifier.show(Notification("Lost", ""))
    wait(lambda: caplog.messages)
    with NotificationServer() as server:
        notifier.show(Notification("Tea", ""))
        wait(lambda: server.shown)
    assert [one[3] for one in server.shown] == ["Tea"]
