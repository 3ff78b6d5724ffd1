from zoneinfo import ZoneInfo

import pytest

from deskhand.desktop.timers.scheduler import Waking
from deskhand.ui.ringing import timer_watch


@pytest.fixture(autouse=True)
def watch(shell, clock, monkeypatch):
    monkeypatch.setattr(timer_watch, "PAUSE_MS", 0)
    shell.services.system_timer.clock = clock
    return timer_watch.TimerWatch(shell)


def test_the_window_follows_the_data_and_the_zone(user, shell, call, clock, scheduler):
    def wait_for(*starts):
        user.wait(lambda: tuple(job.start.isoformat() for job in scheduler.jobs.values()) == starts)

    shell.update_settings(ring_when_closed=True)
    call("set_alarm", when="tomorrow 7am")
    wait_for("2026-10-20T06:59:50+02:00")
    user.settle()
    clock.fixed_zone = ZoneInfo("Asia/Tokyo")
    wait_for("2026-10-20T06:59:50+09:00")
    call("undo_last")
    wait_for()


def test_the_window_s_own_zone_is_kept_for_the_next_start(user, shell, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berlin")
    shell.update_settings(ring_when_closed=True)
    user.settle()
    assert shell.services.system_timer.state().environment["TZ"] == "Europe/Berlin"


def test_the_switch_sets_it_and_the_pages_say_what_holds(user, call, scheduler):
    call("set_alarm", when="tomorrow 7am")
    scheduler.waking = Waking.NO
    for starts, words in ((["Tue 06:59:50"], "does not let them wake"), ([], "only while")):
        settings = user.visit("settings", "general")
        user.click("Ring when closed")
        assert scheduler.starts() == starts
        assert words in user.reads(settings)
        assert words in user.reads(user.visit("alarms"))


def test_a_refusal_is_shown_and_tried_again_each_minute(user, shell, call, clock, scheduler):
    scheduler.refusal = "systemctl did not answer."
    call("set_alarm", when="tomorrow 7am")
    shell.update_settings(ring_when_closed=True)
    assert scheduler.refusal in user.reads(user.visit("alarms"))
    scheduler.refusal = ""
    clock.frozen = clock.frozen.replace(minute=1)
    user.wait(lambda: scheduler.starts() == ["Tue 06:59:50"])
