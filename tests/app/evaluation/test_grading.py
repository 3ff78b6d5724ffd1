"""The grader fails what it should, and tells a wrong change from a missing one."""

import pytest

from deskhand.evaluation import scoring
from deskhand.evaluation.facts import Changes, Fact, holds
from deskhand.evaluation.grading import grade
from deskhand.evaluation.playing import Play
from deskhand.evaluation.scenario import Outcome


def call(tool, **arguments):
    return {"tool": tool, **arguments}


HAIRCUT = call("create_event", title="Haircut", when="friday 4.30pm")
WRONG = [
    ("calendar/add-casual", [HAIRCUT | {"when": "friday 4.30am"}]),
    ("calendar/add-casual", [HAIRCUT | {"title": "Shave"}]),
    ("calendar/add-casual", [HAIRCUT | {"when": "every friday 4.30pm"}]),
    ("calendar/add-casual", [HAIRCUT, HAIRCUT | {"when": "3 May 2034 at 9am"}]),
    ("calendar/add-casual", [HAIRCUT, call("cancel_alarm", alarm="market")]),
    ("calendar/add-weekly", [call("create_event", title="Five-a-side", when="today 7pm")]),
    ("calendar/move-time", [call("change_event", event="boiler", when="1pm", title="Boiler!")]),
    ("calendar/move-time", [call("create_event", title="Boiler service", when="1pm")]),
    ("calendar/move-time", [call("delete_events", event="boiler")]),
    ("calendar/cancel-one-of-series", [call("delete_events", event="choir", scope="all")]),
    ("calendar/cancel-series", [call("delete_events", event="choir", scope="one")]),
    ("calendar/list-tomorrow", [call("list_events", when="tomorrow"), call("set_wifi", on=False)]),
    ("alarms/skip", [call("change_alarm", alarm="work", action="off")]),
    ("mail/draft", [call("send_email", to="Amara", body="Chairs?")]),
    ("mail/send-to-nickname", [call("send_email", to="Mum, Greta", body="Sunday")]),
    ("mail/archive", [call("delete_mail", message="Parcelwing")]),
    ("contacts/add-phone", [call("add_contact", name="Wendy Marsh", phone="01 555 0164")]),
    ("tasks/add-due", [call("add_task", title="Deposit", when="Tuesday")]),
    ("tasks/add-to-list", [call("add_task", title="Paprika")]),
    ("tasks/tick-off", [call("delete_task", task="lease")]),
    ("tasks/tick-off", [call("complete_task", task="radiators")]),
    ("alarms/remind-in", [call("add_task", title="Take the bread out", when="in 40 mins")]),
    ("messy/pause-timer", [call("change_alarm", alarm="laundry", action="off")]),
    ("mail/send-with-cc", [call("send_email", to="Greta, Tobias", body="The roofer comes.")]),
    ("mail/mark-read", [call("mark_mail", message="all", mark="read")]),
    ("meetings/invite-one-more", [call("change_event", event="supplier", invite="Greta")]),
    ("meetings/accept", [call("answer_invitation", event="allotment", answer="decline")]),
]
UNFINISHED = [
    ("calendar/add-casual", []),
    ("calendar/add-casual", [HAIRCUT | {"when": ""}]),
    ("calendar/list-tomorrow", [call("list_events", when="this week")]),
    ("two-parts/cancel-and-tell", [call("delete_events", event="lunch")]),
    ("recovery/wifi-off-send", [call("send_email", to="Tobias", body="In the shed")]),
    ("missing-details/alarm-time", [call("list_alarms")]),
    ("declining/weather", [call("list_events")]),
    ("network/refused", [call("network_status")]),
]


@pytest.mark.parametrize(
    ("title", "calls", "wrong"),
    [*((*case, True) for case in WRONG), *((*case, False) for case in UNFINISHED)],
)
def test_other_calls_fail(shipped, sandboxes, title, calls, wrong):
    verdict = scoring.check(shipped[title].model_copy(update={"ideal": calls}), sandboxes)
    assert (verdict.passed, verdict.wrong_change) == (False, wrong), verdict.play.calls


@pytest.mark.parametrize(
    ("title", "calls", "kinds"),
    [
        ("tasks/add", [call("set_reminder", text="Oil")], ["task"]),
        ("tasks/add", [call("add_task", title="Oil", when="6pm", remind="on time")], ["alarm"]),
        ("tasks/add", [call("add_task", title="Oil", when="6pm", remind="1 hour")], ["task"]),
        ("tasks/move", [call("change_task", task="lease", when="6pm", remind="on time")], ["task"]),
    ],
)
def test_only_a_new_task_that_rings_when_due_is_a_reminder(shipped, sandboxes, title, calls, kinds):
    verdict = scoring.check(shipped[title].model_copy(update={"ideal": calls}), sandboxes)
    assert [fact.kind for fact in verdict.changes.added] == kinds


def test_a_loose_pattern_leaves_a_strict_one_its_fact(shipped):
    outcome = Outcome(added=[{"alarm": ""}, {"alarm": "tea"}])
    scenario = shipped["alarms/timer"].model_copy(update={"expect": [outcome]})
    assert grade(scenario, Play(), Changes((Fact("alarm", "Tea"), Fact("alarm", "Eggs")))).passed
    assert not grade(scenario, Play(), Changes((Fact("alarm", "Tea"),))).passed


def test_words_are_found_only_at_the_start_of_a_word():
    assert holds("I’m ILL today", "sick|i'm ill")
    assert not holds("I will come", "ill")
