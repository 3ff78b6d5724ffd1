"""The system timer follows the next ring, whatever command moves it."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from deskhand.desktop.timers import system_timer
from deskhand.desktop.timers.scheduler import Waking
from deskhand.doctor.alarms import check_alarms
from deskhand.doctor.finding import Installation
from deskhand.paths import Paths
from deskhand_tools.alarms import presence
from deskhand_tools.alarms.ringing import Ringer


@pytest.fixture(autouse=True)
def usual_home(tmp_path, monkeypatch, clock):
    monkeypatch.setattr("deskhand.paths._usual_home", lambda: tmp_path / "home")
    monkeypatch.setattr(system_timer, "Clock", lambda: clock)
    monkeypatch.setattr("deskhand.bootstrap.Clock", lambda _frozen: clock)


def test_each_kind_of_ring_sets_it_and_undo_takes_it_back(deskhand, scheduler):
    steps = [
        (("create_event", "title=Fair", "when=3 March 2028 10am", "remind=1 hour"), "Fri 08:59:50"),
        (("set_alarm", "when=tomorrow 7am"), "Tue 06:59:50"),
        (("add_task", "title=Bid", "when=today at 3pm", "remind=on time"), "Mon 14:59:50"),
        (("set_timer", "length=5 minutes"), "Mon 09:04:50"),
    ]
    for arguments, start in steps:
        assert deskhand("call", *arguments)[::2] == (0, "")
        assert scheduler.starts() == [start]
    for _, start in reversed(steps):
        assert scheduler.starts() == [start]
        deskhand("undo")
    assert scheduler.starts() == []


def test_the_system_is_left_alone_while_the_next_ring_stays(deskhand, scheduler, monkeypatch):
    deskhand("call", "set_alarm", "when=tomorrow 7am")
    deskhand("call", "set_alarm", "when=tomorrow 8am")
    assert scheduler.times_set == 1
    monkeypatch.delattr(Ringer, "next_ring")  # A command that only reads does not even look.
    assert deskhand("call", "list_alarms")[0] == 0


def test_a_ring_is_waited_for_until_it_is_claimed_and_then_its_snooze(
    services, call, clock, scheduler
):
    call("set_alarm", when="every day at 9:30am")
    clock.frozen = datetime(2026, 10, 19, 9, 31)
    ringer, starts = Ringer(services.workspace), []

    def note():
        services.system_timer.update()
        starts.extend(scheduler.starts())

    note()
    (ring,) = ringer.due().rings
    note()
    ringer.snooze(ring)
    note()
    assert starts == ["Mon 09:29:50", "Tue 09:29:50", "Mon 09:39:50"]


def test_it_follows_an_alarm_to_another_zone(deskhand, scheduler, clock):
    deskhand("call", "set_alarm", "when=tomorrow 7am")
    clock.fixed_zone = ZoneInfo("Asia/Tokyo")
    deskhand("system-timer", "status")
    assert [job.start.isoformat() for job in scheduler.jobs.values()] == [
        "2026-10-20T06:59:50+09:00"
    ]


def test_import_and_restore_set_it(deskhand, scheduler, tmp_path):
    deskhand("call", "set_alarm", "when=tomorrow 7am")
    deskhand("backup", tmp_path / "b.zip")
    deskhand("export", tmp_path / "out")
    for command in (("import", tmp_path / "out"), ("restore", tmp_path / "b.zip")):
        deskhand("call", "cancel_alarm", "alarm=7am")
        assert scheduler.starts() == []
        deskhand(*command)
        assert scheduler.starts() == ["Tue 06:59:50"]


def test_a_running_window_is_left_to_set_it(deskhand, scheduler, tmp_path):
    deskhand("system-timer", "update")
    with presence.hold(tmp_path / "home"):
        deskhand("call", "set_alarm", "when=tomorrow 7am")
    assert scheduler.times_set == 0


def test_another_home_has_none_until_asked_and_then_its_own(
    deskhand, scheduler, tmp_path, monkeypatch
):
    deskhand("call", "set_alarm", "when=tomorrow 7am")
    deskhand("system-timer", "on")
    deskhand("backup", tmp_path / "b.zip")
    monkeypatch.setenv("DESKHAND_HOME", str(tmp_path / "other"))
    deskhand("restore", tmp_path / "b.zip")
    assert "system-timer on" in deskhand("call", "set_alarm", "when=tomorrow 6am")[2]
    assert scheduler.starts() == ["Tue 06:59:50"]

    status = json.loads(deskhand("system-timer", "on", "--json")[1])
    assert (status["on"], status["next"], status["wakes"]) == (True, "2026-10-20T06:00:00", "yes")
    homes = [job.command[-1] for job in scheduler.jobs.values()]
    assert homes == [str(tmp_path / "home"), str(tmp_path / "other")]
    deskhand("system-timer", "remove")
    assert scheduler.jobs == {}


def test_switched_off_it_stays_off(deskhand, scheduler):
    deskhand("call", "set_alarm", "when=tomorrow 7am")
    assert "only while Deskhand runs" in deskhand("system-timer", "off")[1]
    assert "will not ring" in deskhand("call", "set_alarm", "when=tomorrow 6am")[2]
    assert scheduler.jobs == {}


def test_what_the_system_cannot_do_is_said_and_tried_again(deskhand, scheduler):
    installation = Installation(Paths.from_environment())
    scheduler.refusal = "This system has no systemd."
    status, _, note = deskhand("call", "set_alarm", "when=tomorrow 7am")
    assert (status, "will not ring" in note, scheduler.refusal in note) == (0, True, True)
    assert deskhand("system-timer", "update")[0] == 1
    assert scheduler.refusal in check_alarms(installation).detail

    scheduler.refusal, scheduler.waking = "", Waking.NO
    note = deskhand("call", "set_alarm", "when=tomorrow 8am")[2]
    assert note == check_alarms(installation).detail + "\n"
    assert "does not let them wake the computer" in note
    assert scheduler.starts() == ["Tue 06:59:50"]


@pytest.mark.parametrize("content", ["", "[]", '{"ring": "soon"}', '{"waking": 3}'])
def test_a_damaged_state_is_written_anew(deskhand, scheduler, tmp_path, content):
    deskhand("pending")
    (tmp_path / "home/timer.json").write_text(content)
    assert deskhand("call", "set_alarm", "when=tomorrow 7am")[::2] == (0, "")
    assert scheduler.starts() == ["Tue 06:59:50"]
