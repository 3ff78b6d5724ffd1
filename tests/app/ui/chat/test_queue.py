"""Requests that are typed while another runs."""

import threading

import pytest

from deskhand_models.messages import Call, Message


@pytest.fixture
def gate(engine):
    """Holds the first request, a timer, until it is set."""
    gate = threading.Event()
    timer = Message("assistant", calls=(Call("set_timer", {"length": "5 minutes"}),))
    engine.will_reply(lambda request, stop: gate.wait() and timer)
    yield gate
    gate.set()


def test_a_second_request_waits_and_then_runs(user, page, ask, gate):
    ask("timer 5 minutes", settle=False)
    ask("thanks", settle=False)
    user.wait(lambda: "Queued" in user.reads(page))
    assert page.composer.edit.toPlainText() == ""
    gate.set()
    user.settle()
    assert page.chat.conversation.requests() == ["timer 5 minutes", "thanks"]
    assert "Queued" not in user.reads(page)


def test_a_queued_request_can_be_removed(user, page, ask, gate):
    ask("timer 5 minutes", settle=False)
    ask("thanks", settle=False)
    user.wait(lambda: user.find_all("Remove thanks"))
    user.click("Remove thanks", settle=False)
    gate.set()
    user.settle()
    assert page.chat.conversation.requests() == ["timer 5 minutes"]


def test_stopping_gives_the_queued_request_back(user, page, ask, gate):
    ask("timer 5 minutes", settle=False)
    ask("and make it ten", settle=False)
    page.chat.stop()
    gate.set()
    user.settle()
    assert "and make it ten" not in page.chat.conversation.requests()
    assert page.composer.edit.toPlainText().endswith("and make it ten")


def test_a_queued_request_is_not_taken_for_the_answer_to_a_question(user, page, ask, engine):
    gate = threading.Event()
    engine.will_reply(lambda request, stop: gate.wait() and Message("assistant", "Which day?"))
    ask("add a swim", settle=False)
    ask("friday", settle=False)
    gate.set()
    user.settle()
    assert (page.chat.conversation.requests(), page.chat.queued) == (["add a swim"], ["friday"])
