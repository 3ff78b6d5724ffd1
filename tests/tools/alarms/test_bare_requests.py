"""Requests that leave something out or say it twice. It is Monday 19 October 2026, 09:00."""

from datetime import timedelta

import pytest

from deskhand_tools.alarms import store
from deskhand_tools.tasks import queries


@pytest.fixture
def stored(workspace):
    def read():
        with workspace.reading() as ctx:
            rings = [f"{one.next:%a %H:%M}" for one in store.list_all(ctx)]
            tasks = [one for one in queries.unfinished(ctx, 10) if one.is_own]
        return rings, {it.title: [f"{at:%a %H:%M}" for at in it.reminders] for it in tasks}

    return read


def test_a_bare_number_is_minutes_for_a_timer_and_a_snooze(call, stored, clock):
    call("set_timer", length="45")
    call("set_alarm", when="10am", label="Call")
    clock.frozen += timedelta(minutes=1)
    call("change_alarm", alarm="call", action="snooze", when="5")
    assert stored()[0] == ["Mon 09:45", "Mon 10:05"]


def test_an_alarm_at_four_on_a_later_day_is_for_waking(call, stored):
    call("set_alarm", when="tomorrow at 4:30")
    call("set_alarm", when="at 4")
    assert stored()[0] == ["Mon 16:00", "Tue 04:30"]


def test_a_reminder_for_an_open_task_rings_for_that_task(call, stored):
    call("add_task", title="Call the bank")
    assert call("set_reminder", text="call the bank").card.headline == "Already on your list"
    for time in ("3pm", "3pm", "tomorrow 10am"):
        card = call("set_reminder", text="call the bank", when=time).card
    assert card.notes == ("It rings on Mon 19 Oct, 15:00 and Tue 20 Oct, 10:00.",)
    assert stored() == ([], {"Call the bank": ["Mon 15:00", "Tue 10:00"]})


def test_a_reminder_that_is_set_makes_no_task_but_its_opposite_does(call, stored):
    call("set_reminder", text="turn on the heating", when="5pm")
    call("set_reminder", text="Turn on the heating")
    call("set_reminder", text="turn off the heating")
    call("set_reminder", text="turn on the heating", when="6pm")
    assert stored() == (["Mon 17:00", "Mon 18:00"], {"turn off the heating": []})
