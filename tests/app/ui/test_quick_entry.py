"""The quick box with no model, and with a kind picked by hand."""

import pytest
from PySide6.QtCore import Qt

from deskhand.ui.quick_box import QuickBox
from deskhand_tools.alarms import store
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.when import LineKind


@pytest.fixture
def box(user, shell):
    shell.models.refresh()
    user.settle()
    box = QuickBox(shell)
    box.present()
    return box


@pytest.fixture
def enter(user, box, qtbot):
    def enter(text, presses=1):
        box.edit.set_text(text)
        for _ in range(presses):
            qtbot.keyClick(box.edit, Qt.Key.Key_Return)
        user.settle()

    return enter


def test_a_line_is_shown_as_it_is_read_then_added_and_undone(user, box, enter, read):
    line = "lunch with Sam on Friday 12:30 at Cafe Milano"
    box.edit.set_text(line)
    user.wait(lambda: "Fri 23 Oct, 12:30  ·  Cafe Milano" in user.reads(box))
    assert not user.find_all("Ask", box)
    assert user.unnamed(box) == []
    enter(line)
    (event,) = read(agenda.search, "lunch")
    assert (event.title, event.location) == ("Lunch with Sam", "Cafe Milano")
    assert box.edit.toPlainText() == ""
    user.click("Undo", box)
    assert read(agenda.search, "lunch") == []


def test_enter_pressed_twice_adds_once(enter, read):
    enter("tea 4 min", presses=2)
    assert [timer.title for timer in read(store.list_all)] == ["Tea"]


def test_the_kind_can_be_switched(user, box, enter, read):
    box.edit.set_text("run 20 min")
    user.wait(lambda: box.entry.switch.value() is LineKind.TIMER)
    user.click("Task", box)
    enter("run 20 min")
    assert box.chat.conversation.cards()[0].items[0].title == "Run 20 min"
    assert read(store.list_all) == []


@pytest.mark.parametrize(
    ("line", "problem"),
    [("event: swim", "Add a day or a time"), ("swim friday 3pm /nowhere", "nowhere")],
)
def test_a_line_that_cannot_be_stored_says_why_and_stays(user, box, enter, call, line, problem):
    call("create_event", title="Choir", when="friday 7pm")
    enter(line)
    assert problem in user.reads(box)
    assert box.edit.toPlainText() == line


def test_with_a_model_a_line_is_a_request_until_a_kind_is_picked(engine, user, box, enter, read):
    box.edit.set_text("swim friday 3pm")
    seen = [box.entry.switch.value()]
    for _ in range(5):
        box.entry.cycle()
        seen.append(box.entry.switch.value())
    assert seen == [None, "event", "task", "timer", None, "event"]
    enter("swim friday 3pm")
    assert engine.requests == []

    engine.will_call("change_event", event="it", when="4pm")
    enter("make it 4pm")
    assert [event.start.hour for event in read(agenda.search, "swim")] == [16]
