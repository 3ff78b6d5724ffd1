"""The Assistant page, with a scripted model and everything else real."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from deskhand_models.errors import ModelError
from deskhand_models.messages import Message
from deskhand_tools.alarms import store
from deskhand_tools.network.system import NETWORK


@pytest.fixture
def alarms(workspace):
    def read():
        with workspace.reading() as ctx:
            return [f"{alarm.next:%a %H:%M}" for alarm in store.list_all(ctx)]

    return read


def until_stopped(request, stop):
    stop.wait()
    return Message("assistant")


def test_a_request_becomes_a_card_that_can_be_undone(user, page, engine, ask, alarms):
    engine.will_call("set_alarm", "The user wants an alarm.", when="6:40 tomorrow")
    ask("wake me at 6:40 tomorrow")
    assert alarms() == ["Tue 06:40"]
    assert "Tue 20 Oct, 06:40" in user.reads(page.transcript)
    assert "Tomorrow, 06:40" in user.reads(page.today)
    assert user.unnamed(user.window) == []

    assert "wants an alarm" not in user.reads(page)
    user.click("Reasoning")
    assert "The user wants an alarm." in user.reads(page)

    user.click("Undo", page)
    assert alarms() == []
    assert "Undone" in user.reads(page.transcript)
    assert not user.find_all("Undo", page)


def test_edit_on_a_card_goes_to_the_thing(user, shell, page, engine, ask, qtbot):
    engine.will_call("set_timer", length="5 minutes")
    ask("start a count down 5 minutes")
    with qtbot.waitSignal(shell.navigated) as went:
        user.click("Edit", page)
    assert went.args == ["alarms", "a1"]


def test_a_question_is_answered_with_its_buttons(user, page, engine, ask, call):
    call("add_contact", name="Ada Berg", email="berg@example.org")
    call("add_contact", name="Ada Novak", email="novak@example.org")
    engine.will_call("draft_email", to="Ada", subject="Keys", body="I have the keys.")
    ask("write to Ada that I have the keys")
    choice = next(one for one in page.chat.conversation.entries[-1].choices if "Novak" in one)
    user.click(choice)
    assert "Draft saved" in user.reads(page.transcript)
    assert not user.find_all(choice)

    user.click("Send", page)
    assert "no mail account" in user.reads(user.window.toast)


def test_the_model_runs_off_the_ui_thread_and_stops(user, page, engine, ask):
    threads = []

    def working(request, stop):
        threads.append(threading.current_thread())
        return until_stopped(request, stop)

    engine.will_reply(working)
    ask("think about my week", settle=False)
    user.wait(lambda: threads)
    assert threads != [threading.main_thread()]
    ask("and another thing", settle=False)
    user.click("Stop")
    assert "Stopped" in user.reads(page.transcript)
    assert page.composer.edit.toPlainText() == "and another thing"


def test_a_new_conversation_shows_nothing_of_a_turn_left_running(user, page, engine, ask, services):
    engine.will_reply(until_stopped)
    ask("think about my week", settle=False)
    user.click("New conversation")
    assert page.transcript.is_empty()
    assert [one.title for one in services.conversations.headings()] == ["think about my week"]


@pytest.mark.parametrize(
    ("fault", "shown"),
    [(ModelError("The file is cut short."), "cut short"), (KeyError("secret"), "(KeyError)")],
)
def test_a_failure_is_shown_and_the_next_request_works(user, page, engine, ask, fault, shown):
    engine.will_reply(fault).will_call("set_timer", length="5 minutes")
    ask("start a count down 5 minutes")
    assert shown in user.reads(page.transcript)
    ask("start a count down 5 minutes")
    assert "Timer started" in user.reads(page.transcript)


def test_an_overlong_request_is_given_back(user, page, ask):
    ask("word " * 5000)
    assert page.composer.edit.toPlainText() == "word " * 5000


def test_markup_stays_text(user, page, engine, ask):
    engine.will_call("create_event", title="<b>Tea</b>", when="today at 4pm")
    ask("add <b>Tea</b> today at 4pm")
    labels = [label for label in page.findChildren(QLabel) if "<b>" in label.text()]
    assert len(labels) >= 3
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_conversations_are_saved_reopened_and_deleted(user, page, engine, ask, services, qtbot):
    engine.will_call("set_timer", length="5 minutes")
    ask("start a count down 5 minutes")
    user.click("New conversation")
    listed = page.history.list
    place = listed.visualItemRect(listed.item(1)).center()
    qtbot.mouseClick(listed.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.settle()
    assert "Timer started" in user.reads(page.transcript)
    assert user.find("Undo", page)

    listed.actions()[0].trigger()
    user.click("Delete")
    assert services.conversations.headings() == []
    assert page.transcript.is_empty()


def test_a_suggestion_only_fills_the_field(user, page, engine):
    user.click("Start a timer for 25 minutes")
    assert page.composer.edit.toPlainText() == "Start a timer for 25 minutes"
    assert engine.requests == []


def test_with_no_model_the_page_leads_to_one(user, shell):
    page = user.visit("assistant")
    shell.models.refresh()
    user.settle()
    assert "needs a model" in user.reads(page)
    assert user.find("Choose a model: No model")
    user.click("Get a model")
    assert user.find("Download BotPsy-0.8B")


def test_today_follows_the_command_line_and_marks_clashes(user, page, call):
    assert "A clear day" in user.reads(page.today)
    call("create_event", title="Choir", when="today 5pm to 7pm")
    call("create_event", title="Plumber", when="today at 6pm")
    user.settle()
    assert user.find("Choir, 17:00 – 19:00, clashes with another event")


def test_wifi_waits_for_the_dialog(user, page, engine, ask, workspace):
    engine.will_call("set_wifi", on=False).will_call("set_wifi", on=False)
    ask("turn wifi off")
    user.approval().close()
    user.settle()
    assert NETWORK.of(workspace).switches == []
    assert "Not done" in user.reads(page.transcript)

    ask("turn wifi off")
    user.approve()
    assert NETWORK.of(workspace).switches == [False]
    assert "Wi-Fi is off" in user.reads(user.window.status)


def test_an_action_left_by_the_command_line_can_be_reviewed(user, page, call, workspace):
    call("set_wifi", on=False)
    user.settle()
    user.click("Review")
    user.approve()
    assert NETWORK.of(workspace).switches == [False]
    assert not user.find_all("Review")
