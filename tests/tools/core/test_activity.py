from contextlib import closing

import pytest

from deskhand.bootstrap import Services
from deskhand_tools.contacts import store
from deskhand_tools.core import activity
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import ToolError

USER = Origin("window")


def names(workspace):
    with workspace.reading() as ctx:
        return [contact.name for contact in store.list_all(ctx)]


def test_undo_and_redo_survive_a_restart(call, services):
    call("add_contact", name="Ada", email="ada@example.org")
    with closing(Services(services.paths, services.clock)) as second:
        second.toolbox.undo(USER)
        assert names(second.workspace) == []
    with closing(Services(services.paths, services.clock)) as third:
        third.toolbox.redo()
        assert names(third.workspace) == ["Ada"]


def test_an_earlier_change_can_be_undone_alone(call, toolbox, workspace):
    first = call("add_contact", name="Ada", email="ada@example.org")
    call("add_contact", name="Bo", email="bo@example.org")
    toolbox.undo(USER, first.change_id)
    assert names(workspace) == ["Bo"]


def test_a_change_that_was_built_on_is_not_undone(call, toolbox, workspace):
    first = call("add_contact", name="Ada", email="ada@example.org")
    call("add_contact", name="Ada", phone="555 0100")
    with pytest.raises(ToolError, match="Undo that first"):
        toolbox.undo(USER, first.change_id)
    assert names(workspace) == ["Ada"]


def test_a_new_change_ends_redo(call, toolbox):
    call("add_contact", name="Ada", email="ada@example.org")
    toolbox.undo(USER)
    call("add_contact", name="Bo", email="bo@example.org")
    with pytest.raises(ToolError, match="nothing to redo"):
        toolbox.redo()


def test_the_log_says_what_when_and_at_whose_request(toolbox, workspace, clock):
    origin = Origin("assistant", "save Ada")
    toolbox.call("add_contact", {"name": "Ada", "email": "ada@example.org"}, origin)
    toolbox.call("add_contact", {"name": "Ada", "email": "ada@example.org"}, origin)
    with workspace.reading() as ctx:
        (change,) = activity.changes(ctx)
    assert change.summary == "Contact added: Ada, ada@example.org"
    assert (change.at, change.origin) == (clock.now(), origin)


def test_only_the_latest_changes_can_be_undone(call, toolbox, monkeypatch):
    monkeypatch.setattr(activity, "UNDO_DEPTH", 1)
    call("add_contact", name="Ada", email="ada@example.org")
    call("add_contact", name="Bo", email="bo@example.org")
    toolbox.undo(USER)
    with pytest.raises(ToolError, match="cannot be undone: Contact added: Ada"):
        toolbox.undo(USER)


def test_notes_from_syncs_do_not_use_up_undo(call, toolbox, workspace, monkeypatch):
    monkeypatch.setattr(activity, "UNDO_DEPTH", 2)
    call("add_contact", name="Ada", email="ada@example.org")
    with workspace.writing() as ctx:
        for _ in range(5):
            activity.note(ctx, Origin("sync"), "Changed on the server")
    call("add_contact", name="Bo", email="bo@example.org")
    toolbox.undo(USER)
    toolbox.undo(USER)
    assert names(workspace) == []
