import pytest
from PySide6.QtCore import Qt

from deskhand.ui.chat.time_hint import reading
from deskhand.ui.quick_box import FOLLOW_UP_SECONDS, QuickBox
from deskhand_models.messages import Message
from deskhand_tools.network.system import NETWORK


@pytest.fixture
def box(user, shell, engine):
    box = QuickBox(shell)
    box.present()
    return box


@pytest.fixture
def enter(user, box, qtbot):
    def enter(text):
        qtbot.keyClicks(box.edit, text)
        qtbot.keyClick(box.edit, Qt.Key.Key_Return)
        user.settle()

    return enter


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("haircut on friday at 3pm", "Fri 23 Oct, 15:00"),
        ("egg timer for 7 minutes", "7 minutes"),
        ("call on wednesday at 8am Chicago time", "Wed 21 Oct, 15:00 (08:00 in Chicago)"),
        ("tomorrow at 6", "Tue 20 Oct, 18:00 (as an alarm, Tue 20 Oct, 06:00)"),
        ("move the swim to thursday at 11am", "Thu 22 Oct, 11:00"),
        ("who is my dentist", ""),
    ],
)
def test_how_times_are_read(shell, services, text, shown):
    assert reading(text, services.time_setting(), shell.phrasing) == shown


def test_the_time_is_read_while_typing(user, box, qtbot):
    qtbot.keyClicks(box.edit, "swim on friday at 3pm")
    user.wait(lambda: "Fri 23 Oct, 15:00" in user.reads(box))
    box.edit.clear()
    assert "Fri" not in user.reads(box)


def test_a_card_appears_below_and_takes_a_follow_up(user, box, engine, enter, qtbot):
    bare = box.height()
    engine.will_call("create_event", title="Swim", when="friday at 3pm")
    enter("swim on friday at 3pm")
    assert "15:00" in user.reads(box.transcript)
    user.wait(lambda: box.height() > bare + 80)
    assert user.unnamed(box) == []

    engine.will_call("change_event", event="Swim", when="4pm")
    enter("make it 4pm")
    assert "16:00" in user.reads(box.transcript)
    assert len(box.chat.conversation.requests()) == 2

    for key, text in (
        ("Up", "make it 4pm"),
        ("Up", "swim on friday at 3pm"),
        ("Down", "make it 4pm"),
    ):
        qtbot.keyClick(box.edit, getattr(Qt.Key, f"Key_{key}"))
        assert box.edit.toPlainText() == text


def test_escape_stops_and_then_closes(user, box, engine, qtbot):
    engine.will_reply(lambda request, stop: stop.wait() and Message("assistant"))
    box.chat.ask("think about my week")
    qtbot.keyClick(box.edit, Qt.Key.Key_Escape)
    user.settle()
    assert "Stopped" in user.reads(box)
    qtbot.keyClick(box.edit, Qt.Key.Key_Escape)
    assert not box.isVisible()


def test_a_request_waits_for_another_view_s_approval(user, box, engine, enter, workspace):
    engine.will_call("set_wifi", on=False).will_call("set_timer", length="5 minutes")
    user.visit("assistant").chat.ask("turn wifi off")
    user.approval()
    box.present()
    box.chat.ask("start a count down 5 minutes")
    assert "Waiting for the model" in user.reads(box)
    user.decline()
    assert "Timer started" in box.chat.conversation.cards()[0].headline


def test_approval_works_from_the_box(user, box, engine, enter, workspace):
    engine.will_call("set_wifi", on=False)
    enter("turn wifi off")
    user.approve()
    assert NETWORK.of(workspace).switches == [False]


def test_after_a_while_it_starts_afresh(box, engine, enter):
    engine.will_call("set_timer", length="5 minutes")
    enter("start a count down 5 minutes")
    box.toggle()
    box.toggle()
    assert not box.transcript.is_empty()
    box.hide()
    box.chat.last_active -= FOLLOW_UP_SECONDS + 1
    box.toggle()
    assert box.transcript.is_empty()


def test_the_conversation_moves_to_the_window(user, box, engine, enter):
    engine.will_call("set_timer", length="5 minutes")
    enter("start a count down 5 minutes")
    user.click("Open in window", box)
    assert not box.isVisible()
    assert "Timer started" in user.reads(user.window.page("assistant").transcript)
