"""Notifications on Windows and macOS: the real library, over a stand-in for the system."""

import pytest
from desktop_notifier.backends.dummy import DummyNotificationCenter

from deskhand.desktop.notifications import system_notifier
from deskhand.desktop.notifications.base import Notification


class System(DummyNotificationCenter):
    def __init__(self):
        super().__init__("Deskhand")
        self.shown, self.cleared = [], []

    async def _send(self, notification):
        self.shown.append(notification)

    async def _clear(self, identifier):
        self.cleared.append(identifier)


@pytest.fixture
def system(monkeypatch, qapp):
    system = System()
    monkeypatch.setattr("desktop_notifier.main.get_backend_class", lambda: lambda *_: system)
    return system


def test_buttons_answer_their_own_notification_until_it_is_withdrawn(system, qtbot):
    notifier, plain, pressed = system_notifier(None, lambda it: plain.append(it), "win32"), [], []
    tea, bid = (
        Notification(title, "", {"Done": lambda it=title: pressed.append(it)})
        for title in ("<Tea>\x1b", "Bid")
    )
    for notification in (tea, bid, Notification("Briefing", "")):
        notifier.show(notification)
    notifier.withdraw(tea)
    qtbot.waitUntil(lambda: bool(system.cleared), timeout=20_000)
    first, second, _ = system.shown
    for shown in (first, second):  # By the first one's button, as macOS reports it.
        system.handle_button(shown.identifier, first.buttons[0].identifier)
    qtbot.waitUntil(lambda: bool(pressed), timeout=20_000)
    notifier.close()
    qtbot.waitUntil(lambda: system.cleared == [first.identifier, second.identifier])
    assert (first.title, pressed, plain) == ("<Tea>", ["Bid"], [])


def test_a_failed_withdrawal_stops_no_later_notification(system, qtbot):
    system._clear = None
    notifier, tea = system_notifier(None, print, "win32"), Notification("Tea", "", {"Done": print})
    notifier.show(tea)
    notifier.withdraw(tea)
    notifier.show(Notification("Bid", ""))
    qtbot.waitUntil(lambda: len(system.shown) == 2, timeout=20_000)
    notifier.close()


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_text_alone_is_shown_if_the_system_fails_or_there_is_no_app(system, qtbot, platform):
    if platform == "win32":
        system._send = None
    plain, tea = [], Notification("Tea", "", {"Done": print})
    notifier = system_notifier(None, plain.append, platform)
    notifier.show(tea)
    qtbot.waitUntil(lambda: plain == [tea], timeout=20_000)
    notifier.close()
    assert system.shown == []
