"""Moving an event between calendars must not decline or cancel it."""

import pytest

from deskhand_tools.calendar import calendars
from deskhand_tools.errors import ToolError
from tests.support.dav_server import DROP, event

PEOPLE = ("ORGANIZER:mailto:ilse@club.example", "ATTENDEE:mailto:robin@home.example")


@pytest.fixture
def club(dav, desk):
    dav.add_calendar("Club")
    dav.put(event("m", "Meeting", "20261022T100000Z", *PEOPLE))
    desk.sync()
    return desk.calendars()["Club"].id


def methods(dav):
    return [write.method for write in dav.writes]


def test_a_move_with_an_edit_is_a_move_and_then_a_write(dav, desk, club):
    assert "Saved" in desk.approve(desk.change("m", calendar_id=club, title="AGM")).card.text()
    assert (methods(dav), dav.titles("Club")) == (["MOVE", "PUT"], ["AGM"])
    assert (dav.writes[0].headers["overwrite"], "if-match" in dav.writes[0].headers) == ("F", True)
    desk.approve(desk.undo())
    assert (methods(dav)[2:], dav.titles("Club")) == (["MOVE", "PUT"], [])
    assert desk.sync().headline == "Synced, no changes"


@pytest.mark.parametrize("lost", ["before", "after"])
def test_a_move_whose_request_or_answer_is_lost_happens_once(dav, desk, club, lost):
    setattr(dav, lost, lambda request, *_: DROP if request.method == "MOVE" else None)
    desk.approve(desk.change("m", calendar_id=club))
    setattr(dav, lost, lambda *_: None)
    desk.sync()
    assert (set(methods(dav)), dav.titles("Club"), desk.conflicts()) == ({"MOVE"}, ["Meeting"], [])
    assert desk.titles() == ["Audit", "Briefing", "Meeting"]


def test_a_server_error_does_not_let_the_addition_go_alone(dav, desk, club):
    dav.before = lambda request: (500, {}, b"") if request.method == "MOVE" else None
    desk.approve(desk.change("m", calendar_id=club))
    with pytest.raises(ToolError, match="500"):
        desk.sync()
    assert dav.titles("Club") == []


def test_an_edit_made_on_the_server_meanwhile_moves_along(dav, desk, club):
    pending = desk.change("m", calendar_id=club)
    dav.put(event("m", "Renamed", "20261022T100000Z", *PEOPLE))
    desk.approve(pending)
    assert (methods(dav), dav.titles("Club")) == (["MOVE"], ["Renamed"])
    assert (desk.titles(), desk.conflicts()) == (["Audit", "Briefing", "Renamed"], [])


def test_without_move_a_meeting_stays_and_a_plain_event_is_copied(dav, desk, club):
    dav.before = lambda request: (405, {}, b"") if request.method == "MOVE" else None
    assert desk.approve(desk.change("m", calendar_id=club)).card.headline == "Not moved"
    assert methods(dav) == ["MOVE"]
    desk.approve(desk.change("a", calendar_id=club))
    assert (dav.titles(), dav.titles("Club")) == (["Briefing", "Meeting"], ["Audit"])
    assert desk.sync().headline == "Synced, no changes"


def test_taking_an_invitation_out_of_the_account_does_not_decline_it(dav, desk, club):
    desk.do(calendars.create, "Here")
    pending = desk.change("m", calendar_id=desk.calendars()["Here"].id)
    assert any("cancels it" in warning for warning in pending.preview.warnings)
    desk.approve(pending)
    assert dav.writes[0].headers["schedule-reply"] == "F"
