from datetime import timedelta

import pytest

from deskhand_tools.dav import conflicts
from deskhand_tools.errors import ToolError
from deskhand_tools.tasks import lists, rows, store
from tests.support.dav_server import USER, event, todo
from tests.tools.calendar.caldav.conftest import BUTTON


@pytest.fixture
def kind():
    return "task"


def test_the_inbox_stays_on_this_computer(dav, desk):
    assert desk.call("add_task", title="Call").card.headline == "Task added"
    assert (desk.sync().headline, dav.writes) == ("Synced, no changes", [])


def test_ticking_off_shows_what_changes_and_reaches_the_server(dav, desk):
    dav.put(todo("a", "Audit", "DUE;TZID=Europe/Berlin:20261020T100000"))
    desk.sync()
    pending = desk.call("complete_task", task="audit")
    assert pending.preview.text().splitlines() == [
        "Tick off this task?",
        f"Account: {USER} on 127.0.0.1",
        *("Task: Audit", "Done", "Due Tue 20 Oct 2026, 10:00"),
        *("Before: Audit", "Due Tue 20 Oct 2026, 10:00"),
        "Task list: Work",
    ]
    desk.approve(pending)
    assert "STATUS:COMPLETED" in dav.events()["a"]
    assert b"BEGIN:VTIMEZONE" in dav.writes[0].body


def test_ticking_off_in_two_places_is_no_conflict(dav, desk):
    dav.put(todo("a", "Audit", "STATUS:COMPLETED", "COMPLETED:20261018T120000Z"))
    desk.approve(desk.call("complete_task", task="audit"))
    assert (desk.read(conflicts.conflicts), dav.writes) == ([], [])


def test_a_task_keeps_its_ref_into_an_account_within_it_and_out(dav, desk):
    dav.add_calendar("Home", "VTODO")
    desk.sync()
    ref = desk.call("add_task", title="Call").card.items[0].ref
    for name, sent in (("Work", "PUT"), ("Home", "MOVE"), ("Errands", "DELETE")):
        dav.requests.clear()
        desk.approve(desk.call("change_task", task=ref, list=name))
        assert [write.method for write in dav.writes] == [sent]
        assert desk.read(rows.get, ref).list_name == name
    desk.approve(desk.undo())
    assert (desk.read(rows.get, ref).list_name, dav.titles("Home")) == ("Home", ["Call"])


def test_tasks_here_and_there_are_deleted_together_or_not_at_all(dav, desk):
    refs = [desk.call("add_task", title="Call").card.items[0].ref, desk.ref("a")]
    pending = desk.do(lambda ctx: store.asking(ctx, lambda: store.delete(ctx, refs)))
    assert (pending.preview.title, len(desk.titles())) == ("Delete 2 tasks?", 3)
    desk.approve(pending)
    assert desk.titles() == dav.titles() == ["Briefing"]
    desk.approve(desk.undo())
    assert [desk.read(rows.get, ref).list_name for ref in refs] == ["Inbox", "Work"]


def test_no_way_to_a_synced_task_passes_approval(dav, desk):
    with pytest.raises(ToolError, match="in an account"):
        desk.do(store.complete, desk.ref("a"))
    with pytest.raises(ToolError, match="belongs to an account"):
        desk.do(lists.delete, 1)
    held = desk.toolbox.hold("delete_task", {"task": "audit"}, BUTTON, (), ["Unsure."])
    assert (held.preview.account, desk.titles()) == (f"{USER} on 127.0.0.1", ["Audit", "Briefing"])
    desk.approve(held)
    assert dav.titles() == ["Briefing"]


def test_a_reminder_on_a_synced_task_asks_too(dav, desk):
    desk.approve(desk.call("change_alarm", alarm=desk.ref("a"), when="tomorrow 9am"))
    assert "BEGIN:VALARM" in dav.events()["a"]
    (ring,) = desk.read(rows.get, desk.ref("a")).reminders
    assert ring.date() == desk.workspace.clock.now().date() + timedelta(days=1)


def test_the_people_of_a_task_are_named_before_a_write(dav, desk):
    dav.put(todo("a", "Audit", "ATTENDEE:mailto:ines@example.org"))
    desk.sync()
    assert "May be emailed: ines@example.org" in desk.delete("a").preview.text()


def test_a_calendar_with_both_kinds_is_fetched_once(server, desk):
    def untyped(request, answer):
        return answer[0], answer[1], answer[2].replace(b";component=V", b";x=")

    server.add_calendar("Both", "VEVENT,VTODO")
    server.put(event("e", "Dinner"), "Both")
    server.put(todo("a", "Same UID"), "Both")
    server.after = untyped
    card = desk.connect(server)
    assert card.items[0].detail == "Both; tasks in Both, Work"
    assert "Synced, 1 event added, 3 tasks added." in card.notes
    server.requests.clear()
    desk.sync()
    assert {request.method for request in server.requests} == {"PROPFIND"}
