"""Tasks pass the checks by their declarations alone."""

from datetime import date

import pytest

from deskhand_tools.transfer.exporting import as_json


@pytest.fixture
def tasks(workspace, call):
    call("add_task", title="Renew the permit", when="friday")

    def read():
        with workspace.reading() as ctx:
            found = as_json(ctx, date(2026, 1, 1), date(2026, 1, 2))["tasks"]
        return [(one["title"].lower(), one["due"], one["done"], one["list"]) for one in found]

    return read


def test_a_task_is_moved_ticked_off_and_deleted_by_name(ask, engine, tasks):
    engine.will_call("change_task", task="permit", when="tomorrow")
    ask("move the permit task to tomorrow")
    engine.will_call("complete_task", task="permit")
    ask("tick off the permit")
    assert tasks() == [("renew the permit", "2026-10-20", True, "Inbox")]
    engine.will_call("delete_task", task="permit")
    ask("delete the permit task")
    assert tasks() == []


def test_a_list_is_taken_from_the_request(ask, engine, tasks):
    engine.will_call("add_task", title="oat milk", list="shopping")
    ask("put oat milk on the shopping list")
    assert tasks()[1:] == [("oat milk", None, False, "Shopping")]


def test_a_reminder_with_no_time_takes_one_from_the_next_request(ask, engine, tasks):
    engine.will_call("set_reminder", text="call the bank")
    assert not ask("remind me to call the bank")["question"]
    engine.will_call("change_task", task="it", when="tomorrow at 5pm")
    assert "with a reminder" in ask("make it tomorrow at 5pm")["shown"]
    assert tasks()[1:] == [("call the bank", "2026-10-20T17:00", False, "Inbox")]
