"""`deskhand add` and `deskhand brief`."""

import json

import pytest


def test_a_line_is_added_and_shows_in_the_briefing(deskhand):
    assert deskhand("add", "swim", "tomorrow 3pm at the Lido")[1].startswith("Event added: Swim")
    deskhand("add", "--kind", "task", "pay the rent tomorrow")
    status, out, _ = deskhand("brief", "tomorrow")
    assert status == 0
    assert out.startswith("Tomorrow, Tue 20 Oct, has 1 event and 1 task due:\nEvents, 1 hour")
    assert "\n- Pay the rent" in out


def test_a_length_alone_starts_a_timer(deskhand):
    assert deskhand("add", "25 minutes")[1].endswith("ends 09:25\n")


def test_a_line_that_lacks_something_is_refused(deskhand):
    status, _, error = deskhand("add", "--kind", "timer", "tea")
    assert (status, error) == (1, "deskhand: Add a length, such as 10 minutes.\n")


@pytest.mark.parametrize("time", ["at 6pm", "tomorrow"])
def test_remind_me_makes_a_task_that_rings(deskhand, time):
    deskhand("add", f"remind me {time} to water the plants")
    stored = json.loads(
        deskhand("export", "--json", "--from", "2026-10-19", "--to", "2026-10-22")[1]
    )
    assert (len(stored["tasks"]), len(stored["alarms"])) == (1, 1)
