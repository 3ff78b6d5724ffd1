"""What tasks and contacts share with events: approval, conflicts, stops and faults."""

import json
from datetime import timedelta

import pytest

from deskhand_tools.accounts import removal
from deskhand_tools.connections import UnreachableError
from deskhand_tools.dav import client, collections, conflicts, uploads
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.accounts import AccountRow
from tests.support.dav_server import DROP, USER

pytestmark = pytest.mark.parametrize("kind", ["task", "contact"])
UNKNOWN = ("X-SHOE-SIZE;X-UNIT=eu:42", "CATEGORIES:one,two", "URL:https://example.org/é")


def test_each_change_and_its_undo_wait_for_approval(dav, desk):
    for propose, titles in (
        (lambda: desk.add("Call"), ["Audit", "Briefing", "Call"]),
        (lambda: desk.change("a", title="Appraisal"), ["Appraisal", "Briefing", "Call"]),
        (lambda: desk.delete("a"), ["Briefing", "Call"]),
        (desk.undo, ["Appraisal", "Briefing", "Call"]),
        (desk.undo, ["Audit", "Briefing", "Call"]),
        (desk.undo, ["Audit", "Briefing"]),
    ):
        before, written = desk.titles(), len(dav.writes)
        pending = propose()
        assert (desk.titles(), len(dav.writes)) == (before, written)
        assert pending.preview.account.startswith(f"{USER} on 127.0.0.1")
        assert desk.approve(pending).card.notes[-1].startswith("Saved to")
        assert desk.titles() == dav.titles() == titles
    assert desk.sync().headline == "Synced, no changes"


def test_two_waiting_additions_stay_two(dav, desk):
    first, second = desk.add("Call"), desk.add("Dinner")
    refs = {desk.approve(one).card.items[0].ref for one in (second, first)}
    assert (len(refs), dav.titles()) == (2, ["Audit", "Briefing", "Call", "Dinner"])


def test_an_approval_lapses_when_the_server_changes_the_item(dav, desk, kind):
    pending = desk.change("a", title="Mine")
    dav.put(desk.text("a", "Theirs"))
    assert desk.sync().headline == f"Synced, 1 {kind} changed"
    with pytest.raises(ToolError, match="lapsed"):
        desk.approve(pending)
    assert dav.writes == []


def test_unknown_properties_survive_a_round_trip(dav, desk):
    dav.put(desk.text("a", "Audit", *UNKNOWN))
    desk.sync()
    desk.approve(desk.change("a", title="Appraisal"))
    assert dav.titles() == ["Appraisal", "Briefing"]
    assert set(UNKNOWN) <= set(dav.events()["a"].splitlines())


def test_a_sync_with_no_change_asks_for_no_item(dav, desk):
    desk.approve(desk.add("Call"))
    desk.approve(desk.change("a", title="Appraisal"))
    dav.requests.clear()
    assert desk.sync().headline == "Synced, no changes"
    assert [request.method for request in dav.requests] == ["PROPFIND", "PROPFIND"]


@pytest.mark.parametrize(("keep", "other"), [("mine", "theirs"), ("theirs", "mine")])
def test_a_conflict_overwrites_nothing_until_a_side_is_chosen(dav, desk, keep, other, kind):
    dav.put(desk.text("a", "theirs"))
    receipt = desk.approve(desk.change("a", title="mine")).card
    (conflict,) = desk.conflicts()
    assert receipt.headline.endswith("on this computer only")
    assert (conflict.mine.title, conflict.theirs.title, dav.writes) == ("mine", "theirs", [])
    with pytest.raises(ToolError, match=f"That {kind} has two versions"):
        desk.delete("a")
    outcome = desk.do(conflicts.resolve_conflict, conflict.id, keep)
    if keep == "mine":
        assert dav.writes == []
        desk.approve(outcome)
    assert desk.titles() == dav.titles() == ["Briefing", keep]
    desk.approve(desk.undo())
    assert desk.titles() == dav.titles() == ["Briefing", other]


def test_an_emptied_collection_stops_until_that_is_confirmed(dav, desk, deskhand, kind):
    dav.delete("a")
    dav.delete("b")
    with pytest.raises(ToolError, match=f"'Work' has lost all its {kind}s"):
        desk.sync()
    (stopped,) = json.loads(deskhand("conflicts", "--json"))["stopped"]
    assert (stopped["name"], desk.titles()) == ("Work", ["Audit", "Briefing"])
    assert f"2 {kind}s" in deskhand("conflicts", "confirm-empty", stopped["id"], "--keep-copy")
    assert (desk.sync().headline, desk.titles()) == ("Synced, no changes", ["Audit", "Briefing"])
    assert desk.change("a", title="Only here").card.headline.endswith("changed")
    assert dav.writes == []


def test_a_collection_that_is_gone_stops_too(dav, desk):
    dav.remove_calendar()
    with pytest.raises(ToolError, match="'Work' is gone from the server"):
        desk.sync()
    desk.do(collections.confirm_empty, "work")
    assert (desk.sync().headline, desk.titles()) == ("Synced, no changes", [])


def test_a_server_that_drops_halfway_loses_nothing(dav, desk, monkeypatch, kind):
    monkeypatch.setattr(client, "BATCH", 1)
    dav.put(desk.text("c", "Call"))
    dav.put(desk.text("d", "Dinner"))
    dav.requests.clear()
    dav.before = lambda _: DROP if sum(one.method == "REPORT" for one in dav.requests) > 1 else None
    receipt = desk.approve(desk.change("a", title="Appraisal")).card
    assert receipt.headline.endswith("waiting to be synced")
    with pytest.raises(UnreachableError, match=r"The connection to .* dropped"):
        desk.sync()
    assert (desk.titles(), desk.read(uploads.unsent, 1)) == (["Appraisal", "Briefing"], 1)
    dav.before = lambda _: None
    assert desk.sync().headline == f"Synced, 2 {kind}s added, 1 {kind} sent"
    assert desk.titles() == dav.titles() == ["Appraisal", "Briefing", "Call", "Dinner"]


def test_an_answer_from_an_old_copy_says_so(dav, desk, kind):
    tool = {"task": "list_tasks", "contact": "find_contact"}[kind]
    assert desk.call(tool).card.notes == ()
    with desk.workspace.writing() as ctx:
        ctx.db.get(AccountRow, 1).last_sync = ctx.now - timedelta(hours=50)
    assert desk.call(tool).card.notes == ("Last synced 2 days ago.",)


def test_a_damaged_item_keeps_its_last_version(dav, desk, kind):
    def cut_short(request, answer):
        return answer[0], answer[1], answer[2].replace(b"END:V", b"X-END:V")

    dav.put(desk.text("a", "Appraisal"))
    dav.after = cut_short
    assert desk.sync().notes == (f"1 {kind} could not be read.",)
    assert desk.titles() == ["Audit", "Briefing"]


def test_removing_the_account_keeps_only_unsent_edits(dav, desk):
    desk.approve(desk.change("b", title="Private"))
    dav.online = False
    desk.approve(desk.change("a", title="Appraisal"))
    removal.remove(desk.workspace, 1)
    assert desk.titles() == ["Appraisal"]
    assert not any("Private" in line for line in desk.log())


def test_a_read_only_collection_is_not_changed(server, desk):
    def without_rights(request, answer):
        body = answer[2]
        for right in (b"all", b"write", b"write-content"):
            body = body.replace(b"<%s />" % right, b"<read />")
        return answer[0], answer[1], body

    server.after = without_rights
    desk.connect(server)
    with pytest.raises(ToolError, match="'Work' is read-only"):
        desk.change("a", title="Appraisal")
    assert desk.titles() == ["Audit", "Briefing"]


def test_an_import_never_writes_to_the_account(dav, desk, deskhand, tmp_path, kind):
    path = tmp_path / ("in.ics" if kind == "task" else "in.vcf")
    named = "VERSION:2.0\r\nX-WR-CALNAME:Work"
    texts = (desk.text("a", "Altered"), desk.text("c", "Call"))
    path.write_text("".join(texts).replace("VERSION:2.0", named), newline="")
    assert "ccount has it" in deskhand("import", path)
    assert (desk.titles(), desk.toolbox.pending()) == (["Audit", "Briefing", "Call"], [])
    assert (desk.sync().headline, dav.writes) == ("Synced, no changes", [])
    assert desk.read(lambda ctx: collections.of_account(ctx, 1)[0].size(ctx)) == 2
