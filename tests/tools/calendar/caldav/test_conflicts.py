"""Changes on both sides: nothing is overwritten, and no edit is lost."""

import pytest

from deskhand_tools.accounts import removal
from deskhand_tools.core.approval import Pending
from deskhand_tools.dav import conflicts, uploads
from deskhand_tools.errors import ToolError
from tests.support.dav_server import DROP, event, first_event


@pytest.fixture
def conflict(dav, desk):
    pending = desk.change("a", title="Audit (mine)")
    dav.put(event("a", "Audit (theirs)", "20261020T130000Z", "ATTENDEE:mailto:ines@example.net"))
    card = desk.approve(pending).card
    assert card.headline == "Event changed on this computer only"
    [conflict] = desk.conflicts()
    return conflict


def test_a_conflict_shows_both_versions_and_overwrites_neither(dav, desk, conflict):
    assert "1 change could not be saved" in desk.sync().text()
    assert (conflict.mine.title, conflict.theirs.title) == ("Audit (mine)", "Audit (theirs)")
    assert "12:00" in conflict.mine.detail
    assert "15:00" in conflict.theirs.detail
    assert "ines@example.net" in conflict.theirs.body
    assert (desk.titles()[0], dav.titles()[0]) == ("Audit (mine)", "Audit (theirs)")
    assert dav.writes == []
    with pytest.raises(ToolError, match="two versions"):
        desk.change("a", title="A third")


def test_keeping_mine_asks_and_names_whom_it_takes_off_the_event(dav, desk, conflict):
    pending = desk.do(conflicts.resolve_conflict, conflict.id, "mine")
    shown = pending.preview.text()
    assert "Yours: Audit (mine)" in shown
    assert "The server's: Audit (theirs)" in shown
    assert "May be emailed: ines@example.net" in shown
    desk.sync()
    assert dav.writes == []
    desk.approve(pending)
    assert (dav.titles(), desk.conflicts()) == (["Audit (mine)", "Briefing"], [])
    desk.approve(desk.undo())
    assert dav.titles() == desk.titles() == ["Audit (theirs)", "Briefing"]


def test_keeping_theirs_writes_nothing_and_mine_can_be_had_back(dav, desk, conflict):
    desk.do(conflicts.resolve_conflict, conflict.id, "theirs")
    desk.sync()
    assert (desk.titles(), desk.conflicts(), dav.writes) == (dav.titles(), [], [])
    undoing = desk.undo()
    assert isinstance(undoing, Pending)
    desk.approve(undoing)
    assert dav.titles()[0] == "Audit (mine)"


@pytest.mark.parametrize("synced", [True, False])
def test_keeping_mine_replaces_only_the_version_that_was_shown(dav, desk, conflict, synced):
    pending = desk.do(conflicts.resolve_conflict, conflict.id, "mine")
    dav.put(event("a", "Audit (later)"))
    if synced:
        desk.sync()
        with pytest.raises(ToolError, match="changed again"):
            desk.approve(pending)
    else:
        desk.approve(pending)
    assert [one.theirs.title for one in desk.conflicts()] == ["Audit (later)"]
    assert dav.writes == []


def test_a_change_between_looking_and_writing_is_caught_by_the_etag(dav, desk):
    dav.before = lambda request: dav.put(event("a", "Quick")) if request.method == "PUT" else None
    desk.approve(desk.change("a", title="Slow"))
    assert [request.status for request in dav.writes] == [412]
    assert [(one.mine.title, one.theirs.title) for one in desk.conflicts()] == [("Slow", "Quick")]


def test_a_change_just_after_a_write_is_not_overwritten_by_the_next(dav, desk):
    dav.online = False
    desk.approve(desk.change("a", title="First"))
    desk.approve(desk.change("a", title="Second"))

    def add_a_category(request, answer):
        if request.method == "PUT":
            dav.put(dav.events()["a"].replace("SUMMARY", "CATEGORIES:Money\nSUMMARY"))

    dav.online, dav.after = True, add_a_category
    desk.sync()
    assert len(dav.writes) == 1
    assert [one.mine.title for one in desk.conflicts()] == ["Second"]


def test_a_new_etag_with_the_same_content_is_no_conflict(dav, desk):
    pending = desk.change("a", title="Mine")
    dav.put(event("a", "Audit").replace("20261001T", "20261002T"))
    desk.approve(pending)
    assert (dav.titles(), desk.conflicts()) == (["Briefing", "Mine"], [])


def test_the_same_edit_on_both_sides_is_no_conflict(dav, desk):
    pending = desk.change("a", title="Review")
    dav.put(event("a", "Review", "20261020T100000Z", "CATEGORIES:Money"))
    desk.approve(pending)
    assert (desk.conflicts(), dav.writes) == ([], [])
    assert "CATEGORIES:Money" in desk.events()["a"]


def test_a_difference_in_one_occurrence_is_shown(dav, desk):
    series = event("s", "Standup", "20261020T070000Z", "RRULE:FREQ=DAILY")
    dav.put(series)
    desk.sync()
    pending = desk.change("s", location="Hall")
    moved = first_event(event("s", "Late", "20261022T090000Z", "RECURRENCE-ID:20261022T070000Z"))
    dav.put(
        series.replace("END:VEVENT\r\n", f"EXDATE:20261023T070000Z\nEND:VEVENT\n{moved.dump()}")
    )
    desk.approve(pending)
    [conflict] = desk.conflicts()
    assert "Hall" in conflict.mine.detail
    assert "Exception: Late" in conflict.theirs.body
    assert "Not on 2026-10-23" in conflict.theirs.body


def test_an_edit_here_outlives_a_deletion_there(dav, desk):
    pending = desk.change("a", title="Kept")
    dav.delete("a")
    desk.approve(pending)
    assert dav.titles() == desk.titles() == ["Briefing", "Kept"]
    assert "Deleted on the server but edited here, so the edit is kept: Kept" in desk.log()


def test_an_edit_there_outlives_a_deletion_here(dav, desk):
    pending = desk.delete("a")
    dav.put(event("a", "Kept"))
    assert desk.approve(pending).card.headline == "Not deleted"
    assert dav.titles() == desk.titles() == ["Briefing", "Kept"]
    assert dav.writes == []


def test_an_event_that_moved_to_another_url_is_written_there(dav, desk):
    pending = desk.change("a", title="Found")
    dav.delete("a")
    dav.put(event("a", "Audit"), name="new name@home")
    desk.approve(pending)
    assert (dav.titles(), desk.conflicts()) == (["Briefing", "Found"], [])


def test_a_refused_write_is_kept_and_not_sent_again_unasked(dav, desk):
    dav.before = lambda request: (403, {}, b"") if request.method == "PUT" else None
    assert "403 Forbidden" in desk.approve(desk.add("Lunch")).card.text()
    dav.before = lambda request: None
    desk.sync()
    [refused] = desk.conflicts()
    assert (refused.theirs.title, len(dav.writes)) == ("Not on the server", 1)
    desk.approve(desk.do(conflicts.resolve_conflict, refused.id, "mine"))
    assert "Lunch" in dav.titles()


def test_a_failing_write_holds_up_no_other_event(dav, desk):
    dav.online = False
    for uid, title in (("a", "One"), ("a", "Two"), ("b", "Other")):
        desk.approve(desk.change(uid, title=title))
    dav.online, dav.before = True, lambda r: (500, {}, b"") if b"SUMMARY:One" in r.body else None
    with pytest.raises(ToolError, match="500"):
        desk.sync()
    assert dav.titles() == ["Audit", "Other"]
    dav.before = lambda request: None
    desk.sync()
    assert dav.titles() == ["Other", "Two"]


@pytest.mark.parametrize("lost", ["request", "answer"])
def test_a_dropped_write_arrives_exactly_once(dav, desk, lost):
    def drop(request, answer=None):
        return DROP if request.method in ("PUT", "DELETE") else None

    for change in (
        lambda: desk.add("Lunch"),
        lambda: desk.change("a", title="New"),
        lambda: desk.delete("b"),
    ):
        setattr(dav, "before" if lost == "request" else "after", drop)
        assert "waiting to be synced" in desk.approve(change()).card.headline
        dav.before, dav.after = lambda request: None, lambda request, answer: None
        desk.sync()
    assert dav.titles() == desk.titles() == ["Lunch", "New"]
    assert [one.method for one in dav.writes if one.status] == ["PUT", "PUT", "DELETE"]
    assert desk.conflicts() == []


def test_what_waited_in_a_restored_backup_asks_again(dav, desk, workspace):
    dav.online = False
    desk.approve(desk.add("Lunch"))
    with workspace.writing() as ctx:
        uploads.distrust_waiting(ctx)
    dav.online = True
    desk.sync()
    assert dav.writes == []
    assert "restored backup" in desk.conflicts()[0].reason


def test_removing_the_account_keeps_what_the_server_never_got(dav, desk, workspace):
    dav.online = False
    desk.approve(desk.change("a", title="Unsent"))
    removal.remove(workspace, 1)
    assert (desk.titles(), list(desk.calendars())) == (["Unsent"], ["Work (kept)"])
    assert dav.writes == []
