import subprocess
import sys
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from deskhand_tools.alarms import presence
from deskhand_tools.alarms.ringing import Ringer
from deskhand_tools.calendar.changes import editing
from deskhand_tools.calendar.fields import EventFields
from deskhand_tools.core.activity import Origin

WINDOW = Origin("window")
POLLER = """
import sys
from datetime import datetime
from zoneinfo import ZoneInfo
from deskhand.bootstrap import Services
from deskhand_tools.alarms import presence
from deskhand_tools.alarms.ringing import Ringer
from deskhand_tools.core.clock import Clock

services = Services(clock=Clock(datetime(2026, 10, 19, 9), ZoneInfo("Europe/Berlin")))
ringer = Ringer(services.workspace)
with presence.hold(services.paths.home):
    for line in sys.stdin:
        services.clock.frozen = datetime.fromisoformat(line.strip())
        print(len(ringer.due().rings), flush=True)
"""


@pytest.fixture
def ringer(workspace):
    return Ringer(workspace)


@pytest.fixture
def at(clock, ringer):
    """Move the clock to a time in 2026 and poll; a missed title is marked with a dash."""

    def poll(time):
        clock.frozen = datetime.fromisoformat(time if time[4] == "-" else f"2026-{time}")
        poll.due = ringer.due()
        return [ring.title for ring in poll.due.rings] + [f"-{r.title}" for r in poll.due.missed]

    return poll


@pytest.fixture
def daily(call):
    call("set_alarm", when="every day at 7am", label="Up")


def test_rings_once_at_its_time_and_not_again_after_a_restart(daily, at, workspace):
    assert [at("10-20T06:59:59"), at("10-20T07:00"), at("10-20T07:00:01")] == [[], ["Up"], []]
    assert not Ringer(workspace).due()
    assert at("10-21T07:00") == ["Up"]


def test_polling_writes_nothing_and_notices_a_new_alarm(daily, at, call, workspace):
    version = workspace.database.version()
    assert at("10-19T09:00:01") == at("10-19T09:30") == []
    assert workspace.database.version() == version
    call("set_timer", length="10 seconds")
    assert at("10-19T09:30:10") == ["10 second timer"]


def test_after_a_long_sleep_each_alarm_is_missed_once(daily, at, call):
    call("set_reminder", text="Bins", when="tomorrow 6pm")
    assert at("10-29T12:00") == ["-Bins", "-Up"]
    assert at("10-29T12:00:01") == []
    assert at("10-30T07:02") == ["Up"]


def test_clock_set_back_does_not_ring_twice(daily, at):
    assert [at("10-20T07:00"), at("10-20T06:50"), at("10-20T07:00")] == [["Up"], [], []]


def test_clock_set_far_ahead_by_mistake_loses_nothing(daily, at, call):
    call("set_reminder", text="Bins", when="tomorrow 6pm")
    assert at("2031-01-01T12:00") == ["-Bins", "-Up"]
    assert [at("10-19T09:05"), at("10-20T07:00"), at("10-20T18:00")] == [[], ["Up"], ["Bins"]]


def test_doubled_hour_rings_once_and_skipped_hour_still_rings(call, at, ringer):
    call("set_alarm", when="every sunday at 2:30am", label="Bake")
    assert [at("10-25T00:30Z"), at("10-25T01:30Z")] == [["Bake"], []]
    assert [at("2027-03-28T00:59Z"), at("2027-03-28T01:30Z")] == [["-Bake"], ["Bake"]]


def test_timer_counts_elapsed_time_across_a_clock_change(call, clock, at):
    clock.frozen = datetime(2026, 10, 25, 0, 50, tzinfo=UTC)
    call("set_timer", length="20 minutes")
    assert [at("10-25T01:09:59Z"), at("10-25T01:10Z")] == [[], ["20 minute timer"]]


def test_alarms_follow_the_zone_and_countdowns_do_not(daily, call, clock, at):
    call("set_timer", length="2 hours")
    call("set_reminder", text="Oven", when="in 3 hours")
    clock.fixed_zone = ZoneInfo("America/Chicago")
    assert [at("10-19T09:00Z"), at("10-19T10:00Z")] == [["2 hour timer"], ["Oven"]]
    assert [at("10-20T05:00Z"), at("10-20T12:00Z")] == [[], ["Up"]]


def test_flying_west_does_not_repeat_this_mornings_ring(daily, clock, at):
    assert at("10-20T07:00") == ["Up"]
    clock.fixed_zone = ZoneInfo("America/Chicago")
    assert [at("10-20T07:00"), at("10-21T07:00")] == [[], ["Up"]]


def test_flying_east_past_an_alarm_reports_it(call, clock, at):
    call("set_alarm", when="11am")
    clock.fixed_zone = ZoneInfo("Asia/Tokyo")
    assert at("10-19T07:30Z") == ["-Alarm"]


def test_snooze_rings_again_until_dismissed(daily, at, ringer):
    at("10-20T07:00")
    (ring,) = at.due.rings
    ringer.snooze(ring, 10)
    assert not ringer.is_ringing(ring)
    assert [at("10-20T07:09"), at("10-20T07:10")] == [[], ["Up"]]
    assert ringer.is_ringing(ring)
    ringer.dismiss(ring)
    assert at("10-20T07:30") == []


def test_snoozing_by_request_takes_what_just_rang(daily, at, call):
    call("set_reminder", text="Bins", when="6pm")
    at("10-19T18:00")
    call("change_alarm", alarm="it", action="snooze", when="5 more minutes")
    assert at("10-19T18:05") == ["Bins"]


@pytest.mark.parametrize("change", [{"action": "off"}, {"when": "8am"}])
def test_changing_an_alarm_ends_its_snooze(daily, at, ringer, call, change):
    at("10-20T07:00")
    ringer.snooze(at.due.rings[0])
    call("change_alarm", alarm="up", **change)
    assert at("10-20T07:09") == []


def test_skipped_and_switched_off_rings_are_not_missed(daily, at, call):
    call("change_alarm", alarm="up", skip_next=True)
    assert at("10-20T07:00") == []
    call("change_alarm", alarm="up", action="off")
    assert at("10-23T12:00") == []
    call("change_alarm", alarm="up", action="on")
    assert [at("10-23T12:01"), at("10-24T07:00")] == [[], ["Up"]]


def test_undo_works_after_a_ring_and_does_not_bring_it_back(daily, at, call, toolbox, ringer):
    call("change_alarm", alarm="up", when="7:01")
    assert at("10-20T07:01") == ["Up"]
    ringer.dismiss(at.due.rings[0])
    toolbox.undo(WINDOW)
    assert at("10-20T07:02") == []
    toolbox.redo()
    assert at("10-20T07:03") == []


def test_ring_cut_off_by_a_crash_comes_back_as_missed(daily, at, clock, workspace):
    at("10-20T07:00")
    assert at("10-20T08:00") == []
    assert [ring.title for ring in Ringer(workspace).due().missed] == ["Up"]
    assert not Ringer(workspace).due()


def test_events_reminder_rings_and_can_be_snoozed(call, at, ringer):
    call("create_event", title="Vet", when="11am", location="Mill Road", remind="15 minutes")
    assert at("10-19T10:45") == ["Vet"]
    assert at.due.rings[0].detail == "Mon 19 Oct, 11:00 to 12:00, Mill Road"
    ringer.snooze(at.due.rings[0], 5)
    assert [at("10-19T10:46"), at("10-19T10:50"), at("10-19T10:51")] == [[], ["Vet"], []]


@pytest.mark.parametrize("from_server", [False, True])
def test_no_reminder_from_before_the_event_was_here(at, toolbox, workspace, from_server):
    start = datetime(2026, 10, 15, 9, 8)
    fields = EventFields(
        "Walk", start, start, rrule="FREQ=DAILY", reminders=(timedelta(minutes=10),)
    )
    at("10-19T09:00")
    if from_server:
        with workspace.writing() as ctx:
            editing.create(ctx, fields)
    else:
        toolbox.perform("import", lambda ctx: editing.create(ctx, fields), WINDOW)
        assert not Ringer(workspace).due()
    assert [at("10-19T09:00:01"), at("10-20T08:58"), at("10-21T12:00")] == [[], ["Walk"], ["-Walk"]]


def test_two_processes_ring_each_time_once(daily, services):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with (
        subprocess.Popen([sys.executable, "-c", POLLER], **pipes) as one,
        subprocess.Popen([sys.executable, "-c", POLLER], **pipes) as other,
    ):
        rings = []
        for day in range(1, 21):
            for process in (one, other):
                print(f"2026-11-{day:02}T07:00", file=process.stdin)
            rings.append(int(one.stdout.readline()) + int(other.stdout.readline()))
        assert presence.is_held(services.paths.home)
        one.kill()
        other.kill()
    assert rings == [1] * 20
    assert not presence.is_held(services.paths.home)


def test_timer_rings_and_snoozes_while_an_import_holds_the_database(
    workspace, call, clock, monkeypatch
):
    monkeypatch.setattr("deskhand_tools.alarms.ringing.LOCK_WAIT_SECONDS", 0)
    call("set_timer", length="5 min")
    ringer = Ringer(workspace)
    with workspace.writing():
        clock.frozen += timedelta(minutes=5)
        (ring,) = ringer.due().rings
        assert (ringer.is_ringing(ring), bool(ringer.due())) == (True, False)
        ringer.snooze(ring, 10)
        assert (ringer.is_ringing(ring), bool(ringer.due())) == (False, False)
        clock.frozen += timedelta(minutes=10)
        assert ringer.due().rings == (ring,)
        ringer.dismiss(ring)
    assert not ringer.due()
    assert not Ringer(workspace).due()


def test_a_task_rings_once_and_stops_when_it_is_done(call, at, ringer):
    call("add_task", title="Bid", when="today 5pm", remind="1 hour before")
    assert [at("10-19T15:59"), at("10-19T16:00")] == [[], ["Bid"]]
    (ring,) = at.due.rings
    ringer.snooze(ring, 5)
    assert [at("10-19T16:01"), at("10-19T16:05")] == [[], ["Bid"]]
    assert ring.can_be_done
    call("complete_task", task=ring.ref)
    assert not ringer.is_ringing(ring)


def test_a_missed_reminder_stays_and_a_dismissed_one_goes(call, at, ringer):
    call("set_reminder", text="Seen", when="at 10am")
    call("set_reminder", text="Missed", when="at 11am")
    at("10-19T10:00")
    ringer.dismiss(at.due.rings[0])
    assert [at("10-19T12:00"), at("11-19T12:00")] == [["-Missed"], []]
    assert [item.title for item in call("list_alarms").card.items] == ["Missed"]


def test_a_paused_timer_keeps_its_time_and_rings_after_resuming(call, at, ringing):
    call("set_timer", length="10 minutes", label="Tea")
    at("10-19T09:04")
    call("change_alarm", alarm="timer", action="pause")
    assert (at("10-25T12:00"), ringing()) == ([], [])
    assert call("list_alarms").card.text() == "6 minutes left: Tea, paused"
    call("change_alarm", alarm="tea", when="2 more minutes")
    assert ringing() == []
    call("change_alarm", alarm="timer", action="resume")
    assert call("list_alarms").card.headline == "8 minutes left"
    assert [at("10-25T12:07"), at("10-25T12:08")] == [[], ["Tea"]]


def test_a_repeating_reminder_that_is_done_early_skips_only_today(call, ringing):
    call("set_reminder", text="Pills", when="every day at 8pm")
    for _ in range(2):
        call("change_alarm", alarm="pills", action="done")
    assert ringing() == [("Pills", "10-20T20:00", "FREQ=DAILY")]
