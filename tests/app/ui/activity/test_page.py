from datetime import datetime
from functools import partial

import pytest

from deskhand.ui.activity.page import PAGE_SIZE
from deskhand_tools.calendar import calendars, rows
from deskhand_tools.calendar.changes import deleting
from deskhand_tools.calendar.fields import Scope
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.core import activity
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import StorageError

TERMINAL = Origin("command line")


@pytest.fixture
def add(toolbox):
    return lambda name, origin=TERMINAL: toolbox.perform(
        "test", partial(calendars.create, name=name), origin
    )


@pytest.fixture
def names(workspace):
    def read():
        with workspace.reading() as ctx:
            return [one.name for one in calendars.every(ctx)]

    return read


@pytest.fixture
def waiting(toolbox, call):
    """Deleting this many events needs approval."""
    for hour in range(1, 5):
        call("create_event", title=f"Lesson {hour}", when=f"tomorrow {hour}pm")

    def delete(ctx):
        doomed = [rows.locate(ctx, f"e{number}") for number in range(1, 5)]
        return deleting.delete_many(ctx, doomed, Scope.ALL)

    return toolbox.perform("test", delete, TERMINAL)


@pytest.fixture
def lessons(workspace):
    def count():
        with workspace.reading() as ctx:
            return len(agenda.search(ctx, "lesson"))

    return count


def test_changes_appear_by_day_with_who_asked(user, add, clock):
    user.visit("activity")
    assert "Nothing has changed yet" in user.reads()
    add("Garden")
    clock.frozen = datetime(2026, 10, 20, 14, 5)
    add("<b>Band</b>", Origin("assistant", "make a calendar for the band"))
    user.settle()
    lines = user.reads(user.window.current()).splitlines()
    assert [line for line in lines if line != "Activity"] == [
        "Today",
        "Calendar added: <b>Band</b>",
        "14:05 · By the assistant, for “make a calendar for the band”",
        "Yesterday",
        "Calendar added: Garden",
        "09:00 · From the command line",
    ]
    assert user.unnamed() == []


def test_any_line_can_be_undone_and_redone(user, add, names):
    add("Garden")
    add("Band")
    page = user.visit("activity")
    assert not user.find("Redo", page).isEnabled()
    user.click("Undo: Calendar added: Garden")
    assert names() == ["Band"]
    assert "Undone" in user.reads(page)
    assert user.find_all("Undo: Calendar added: Garden") == []
    user.click("Redo", page)
    assert names() == ["Garden", "Band"]
    assert "Undone" not in user.reads(page)


def test_an_undo_that_a_later_change_needs_says_so(user, add, names, toolbox):
    add("Garden")
    toolbox.perform("test", partial(calendars.change, calendar_id=1, name="Yard"), TERMINAL)
    user.visit("activity")
    user.click("Undo: Calendar added: Garden")
    assert "A later change builds on this one" in user.reads()
    assert names() == ["Yard"]


def test_review_leads_to_approval(user, waiting, lessons):
    user.visit("activity")
    user.click(f"Review: {waiting.preview.title}")
    assert lessons() == 4
    user.approve()
    assert lessons() == 0
    assert "Waiting for your approval" not in user.reads()


def test_reject_changes_nothing(user, waiting, lessons, toolbox):
    user.visit("activity")
    user.click(f"Reject: {waiting.preview.title}")
    assert (lessons(), toolbox.pending()) == (4, [])
    assert "Waiting for your approval" not in user.reads()


def test_older_lines_are_a_page_away(user, add):
    for number in range(PAGE_SIZE + 1):
        add(f"Club {number}")
    user.visit("activity")
    assert user.find_all("Undo: Calendar added: Club 0") == []
    user.click("Older")
    assert user.find_all("Undo: Calendar added: Club 0")
    assert user.find_all("Older") == []
    user.click("Newer")
    assert user.find_all(f"Undo: Calendar added: Club {PAGE_SIZE}")


def test_a_failed_read_says_why(user, monkeypatch):
    def locked(*_):
        raise StorageError("The database is locked.")

    monkeypatch.setattr(activity, "changes", locked)
    user.visit("activity")
    assert "The database is locked." in user.reads()
