from deskhand_tools.core import activity
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Gate, Operation, Preview
from deskhand_tools.core.feature import Feature
from deskhand_tools.core.result import Card, Proposal, Result
from deskhand_tools.errors import StorageError


def test_what_was_done_outside_is_reported_though_the_log_is_locked(toolbox, monkeypatch):
    def locked(*_):
        raise StorageError("The database is locked.")

    def work(ctx):
        toolbox.tool("set_timer")(ctx, length="5 min")
        return Result(Card("Sending"), then=lambda workspace: Card("Sent"))

    monkeypatch.setattr(activity, "rewrite", locked)
    assert toolbox.perform("send", work, Origin("window")).card.headline == "Sent"


def test_an_edited_reversal_still_names_what_it_undoes(workspace):
    operation = Operation(
        "restore",
        preview=lambda ctx, payload: Preview("Restore", "Restore"),
        apply=lambda ctx, payload: Result(Card("Restored")),
        revise=lambda ctx, payload, edits: edits,
    )
    gate = Gate([Feature("restore", operations=[operation])])
    with workspace.writing() as ctx:
        with activity.recording(ctx, Origin("window")) as line:
            pending = gate.store(ctx, "undo_last", Proposal("restore", undoes=line.id))
        assert gate.revise(ctx, pending.id, {"title": "New"}).undoes == line.id
