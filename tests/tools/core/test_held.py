"""A call that is held back whole."""

import pytest

from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import ToolError

ORIGIN = Origin("test")


@pytest.fixture
def hold(toolbox):
    return lambda tool, **arguments: toolbox.hold(tool, arguments, ORIGIN, (), ["It is odd."])


@pytest.fixture
def friday(call):
    return lambda: [item.line() for item in call("list_events", when="2026-10-23").card.items]


def test_nothing_happens_until_it_is_approved_and_then_it_can_be_undone(hold, toolbox, friday):
    pending = hold("create_event", title="Fitting", when="friday 2pm")
    assert (pending.tool, friday()) == ("create_event", [])
    assert "Fitting, Fri 23 Oct, 14:00 to 15:00" in pending.preview.text()
    assert pending.preview.warnings == ("It is odd.",)
    toolbox.approve(pending.id, ORIGIN)
    assert friday() == ["Fitting, Fri 23 Oct, 14:00 to 15:00"]
    toolbox.undo(ORIGIN)
    assert friday() == []


def test_a_declined_one_leaves_nothing(hold, toolbox, call, friday):
    call("create_event", title="Fitting", when="friday 2pm")
    toolbox.reject(hold("delete_events", event="fitting").id)
    assert (len(friday()), toolbox.pending()) == (1, [])


def test_it_lapses_if_the_outcome_would_differ(hold, toolbox, call, friday):
    call("create_event", title="Fitting", when="friday 2pm")
    pending = hold("change_event", event="fitting", when="an hour later")
    call("change_event", event="fitting", when="9am")
    with pytest.raises(ToolError, match="lapsed"):
        toolbox.approve(pending.id, ORIGIN)
    assert friday() == ["Fitting, Fri 23 Oct, 09:00 to 10:00"]


def test_tomorrow_stays_the_day_that_was_shown(hold, toolbox, clock, call):
    clock.frozen = clock.frozen.replace(hour=23, minute=55)
    pending = hold("create_event", title="Fitting", when="tomorrow 2pm")
    clock.frozen = clock.frozen.replace(day=20, hour=0, minute=2)
    toolbox.approve(pending.id, ORIGIN)
    assert "Tue 20 Oct" in call("list_events", query="fitting").card.text()
