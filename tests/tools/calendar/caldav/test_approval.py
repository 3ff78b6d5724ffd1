"""The server's log shows that it gets what was approved, once, and nothing else."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from threading import Event

import pytest

from deskhand.agent import events as e
from deskhand.agent.conversation import Conversation
from deskhand_tools.accounts import removal, store
from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.changes import editing, writes
from deskhand_tools.calendar.importing import import_ics
from deskhand_tools.calendar.rows import Attendee
from deskhand_tools.core.approval import Pending
from deskhand_tools.dav import receipts
from deskhand_tools.errors import ToolError
from tests.support.dav_server import USER, event, first_event

MEETING = (
    "ORGANIZER;CN=Robin:mailto:robin@example.org",
    "ATTENDEE;CN=Ines Duarte:mailto:ines@example.net",
    "ATTENDEE;CN=Tom;EMAIL=tom@example.net:/1234/principal/",
)


class Button:
    """Each way in renames the audit, calls `decide` while that waits, and tells if it was done."""

    def __init__(self, request):
        self.fixture = request.getfixturevalue
        self.desk = self.fixture("desk")

    def rename(self, decide):
        pending = self.desk.change("a", title="Review")
        if not decide():
            return self.desk.toolbox.reject(pending.id)
        try:
            self.desk.approve(pending)
        except ToolError as error:
            return str(error)


class CommandLine(Button):
    def rename(self, decide):
        deskhand = self.fixture("deskhand")
        deskhand("call", "change_event", "event=Audit", "title=Review")
        [pending] = json.loads(deskhand("pending", "--json"))
        verb = "approve" if decide() else "reject"
        stale = verb == "approve" and "Audit" not in self.desk.titles()
        return deskhand(verb, pending["id"], status=int(stale))


class Model(Button):
    def rename(self, decide):
        self.fixture("engine").will_call("change_event", event="audit", title="Review")
        assistant = self.fixture("services").assistant
        turn = assistant.ask(Conversation(), "rename the audit to Review", Event())
        happened = e.driven(turn, lambda ask: e.Approved(ask.pending.id) if decide() else None)
        return repr(list(happened))


@pytest.fixture(params=[Button, CommandLine, Model])
def way_in(request, dav):
    return request.param(request)


def test_one_approval_is_one_write_and_none_comes_before(way_in, dav, desk):
    asked = []

    def approve():
        desk.sync()
        asked.extend(desk.toolbox.pending())
        assert (dav.writes, desk.titles()) == ([], ["Audit", "Briefing"])
        return True

    way_in.rename(approve)
    [pending] = asked
    assert pending.preview.account == f"{USER} on 127.0.0.1"
    with pytest.raises(ToolError, match="no longer waits"):
        desk.approve(pending)
    desk.sync()
    [write] = dav.writes
    assert (write.method, write.path, write.status) == ("PUT", f"/{USER}/work/a.ics", 204)
    assert write.headers["if-match"].startswith('"')
    assert first_event(write.body.decode()) == first_event(desk.events()["a"])
    assert dav.titles() == ["Briefing", "Review"]


def test_nothing_is_written_after_a_refusal(way_in, dav, desk):
    asked = []
    way_in.rename(lambda: asked.extend(desk.toolbox.pending()))
    with pytest.raises(ToolError, match="rejected"):
        desk.approve(asked[0])
    desk.sync()
    assert (dav.writes, desk.titles()) == ([], ["Audit", "Briefing"])


def test_nothing_is_written_once_the_event_has_changed(way_in, dav, desk):
    def approve_too_late():
        dav.put(event("a", "Inspection"))
        desk.sync()
        return True

    assert "lapsed" in way_in.rename(approve_too_late)
    desk.sync()
    assert (dav.writes, desk.titles()) == ([], ["Briefing", "Inspection"])


def test_new_events_go_to_the_account_unless_another_calendar_is_chosen(server, desk, workspace):
    desk.add("Before")
    assert "New events go to 'Work'" in server.connect(workspace).text()
    receipt = desk.approve(desk.add("After")).card
    assert receipt.notes[-1] == f"Saved to {USER} on 127.0.0.1."
    assert server.writes[0].headers["if-none-match"] == "*"
    assert b"BEGIN:VTIMEZONE" in server.writes[0].body
    chosen = replace(workspace.preferences(), default_calendar="Personal")
    workspace.preferences = lambda: chosen
    assert not isinstance(desk.add("Private"), Pending)
    desk.sync()
    assert server.titles() == ["After", "Audit", "Briefing"]


def test_approved_writes_wait_while_offline_and_keep_their_order(dav, desk):
    dav.online = False
    for title in ("One", "Two"):
        card = desk.approve(desk.change("a", title=title)).card
    assert card.headline == "Event changed, waiting to be synced"
    assert desk.titles() == ["Briefing", "Two"]
    dav.online = True
    assert desk.sync().headline == "Synced, 2 events sent"
    assert [first_event(w.body.decode()).text("SUMMARY") for w in dav.writes] == ["One", "Two"]
    assert desk.log()[0] == "Approved change sent: Two"


def test_a_crash_between_approval_and_delivery_loses_nothing(dav, desk, monkeypatch):
    def crash(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(receipts, "send_now", crash)
    with pytest.raises(KeyboardInterrupt):
        desk.approve(desk.add("Lunch"))
    desk.sync()
    assert (len(dav.writes), dav.titles()) == (1, ["Audit", "Briefing", "Lunch"])


def test_no_transaction_is_open_while_the_server_is_asked(server, desk, workspace):
    blocked = []

    def checkpoint(request):
        """Any reader or writer holds this up."""
        with closing(sqlite3.connect(workspace.database.path, timeout=0)) as other:
            blocked.append(other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])

    server.before = checkpoint
    server.connect(workspace)
    desk.approve(desk.change("a", title="Review"))
    assert set(blocked) == {0}


def test_the_preview_names_everyone_who_may_be_emailed(dav, desk, workspace):
    dav.put(event("m", "Meeting", "20261023T100000Z", *MEETING))
    desk.sync()
    with workspace.writing() as ctx:
        store.configure(ctx, 1, addresses=["robin@example.org"])

    def emailed(pending):
        return [field.value for field in pending.preview.fields if field.label == "May be emailed"]

    both = "Ines Duarte <ines@example.net>, Tom <tom@example.net>"
    assert emailed(desk.delete("m")) == [both]
    swapped = desk.change("m", attendees=(Attendee("", "ada@example.net"),))
    assert emailed(swapped) == [f"ada@example.net, {both}"]
    desk.approve(swapped)
    assert emailed(desk.undo()) == [f"ada@example.net, {both}"]
    assert emailed(desk.change("a", title="Alone")) == []


def test_undo_asks_and_never_lowers_the_sequence(dav, desk):
    reminded = replace(desk.read(editing.fields_of, desk.ref("a")), reminders=(timedelta(hours=1),))
    first = desk.approve(desk.do(editing.change, desk.ref("a"), reminded))
    fields = desk.read(editing.fields_of, desk.ref("a"))
    hour = timedelta(hours=1)
    desk.approve(desk.change("a", start=fields.start + hour, end=fields.end + hour))
    reached = first_event(dav.events()["a"]).text("SEQUENCE")
    undoing = desk.undo()
    desk.sync()
    assert (len(dav.writes), int(reached) > 0) == (2, True)
    desk.approve(undoing)
    desk.approve(desk.undo(first.change_id))
    restored = first_event(dav.events()["a"])
    assert (restored.text("DTSTART"), restored.children) == ("20261020T100000Z", [])
    assert restored.text("SEQUENCE") == reached
    with pytest.raises(ToolError, match="nothing to redo"):
        desk.toolbox.redo()


def test_undo_refuses_once_the_event_has_changed(dav, desk):
    desk.approve(desk.change("a", title="Review"))
    dav.put(event("a", "Inspection"))
    desk.sync()
    with pytest.raises(ToolError, match="has changed"):
        desk.undo()
    assert len(dav.writes) == 1


def test_moving_between_calendars_asks_each_time(dav, desk):
    dav.add_calendar("Club")
    desk.sync()
    desk.do(calendars.create, "Here")
    for name, methods in (("Club", ["MOVE"]), ("Here", ["DELETE"]), ("Work", ["PUT"])):
        dav.requests.clear()
        pending = desk.change("a", calendar_id=desk.calendars()[name].id)
        desk.sync()
        assert dav.writes == []
        desk.approve(pending)
        assert [write.method for write in dav.writes] == methods
    assert (dav.titles(), dav.titles("Club")) == (["Audit", "Briefing"], [])


def test_no_other_path_reaches_the_server(dav, desk, call, tmp_path, workspace):
    newer = event("a", "Imported", "20261020T100000Z", "SEQUENCE:9")
    (tmp_path / "in.ics").write_text(newer + event("n", "New", "20261024T100000Z", *MEETING))
    with workspace.writing() as ctx:
        assert import_ics(ctx, tmp_path / "in.ics", lambda *_: None).added == 1
    work = desk.calendars()["Work"].id
    desk.do(calendars.change, work, "Office")
    desk.undo()
    desk.toolbox.redo()
    with pytest.raises(ToolError, match="belongs to an account"):
        desk.do(calendars.delete, work)
    assert isinstance(call("change_event", event="Briefing", remind="10 minutes"), Pending)
    assert isinstance(call("delete_events", event="Briefing"), Pending)
    with workspace.writing() as ctx:
        writes.store(ctx, [writes.Edit(work, "x", None, event("x", "Past the gate"))])
    desk.sync()
    removal.remove(workspace, 1)
    assert (dav.writes, dav.titles(), desk.titles()) == ([], ["Audit", "Briefing"], ["New"])


def test_the_command_line_shows_and_settles_a_conflict(dav, desk, deskhand):
    pending = desk.change("a", title="Review")
    dav.put(event("a", "Inspection"))
    assert "on this computer only" in deskhand("approve", pending.id)
    assert "Theirs:\n    Inspection, " in deskhand("conflicts")
    [conflict] = json.loads(deskhand("conflicts", "--json"))["conflicts"]
    assert "SUMMARY:Review" in conflict["mine"]["ics"]
    assert "no such conflict" in deskhand("conflicts", "keep", "mine", 99, status=1)
    action = deskhand("conflicts", "keep", "mine", conflict["id"]).split()[-1]
    assert dav.writes == []
    deskhand("approve", action)
    assert dav.titles() == ["Briefing", "Review"]
    assert deskhand("conflicts") == "There are no conflicts.\n"
