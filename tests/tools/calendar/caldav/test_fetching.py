"""The copy follows the server, except when the server has suddenly lost everything."""

import re

import pytest

from deskhand_tools.calendar import calendars
from deskhand_tools.dav import collections
from deskhand_tools.errors import ToolError
from tests.support.dav_server import event


def is_listing(request):
    return request.method == "PROPFIND" and request.path.endswith("/work/")


def rewriting(pattern, replacement):
    return lambda request, answer: (*answer[:2], re.sub(pattern, replacement, answer[2]))


@pytest.fixture
def emptied(dav, desk):
    dav.delete("a")
    dav.delete("b")
    with pytest.raises(ToolError, match="'Work' has lost all its events"):
        desk.sync()
    return dav


def test_additions_changes_and_deletions_arrive_and_are_logged(dav, desk):
    ref = desk.ref("a")
    dav.put(event("a", "Café, Zürich".replace(",", "\\,"), "20261020T100000Z", "X-OWN:kept"))
    dav.put(event("c", "Call"))
    dav.delete("b")
    assert desk.sync().headline == "Synced, 1 event added, 1 event changed, 1 event deleted"
    assert (desk.titles(), desk.ref("a")) == (["Café, Zürich", "Call"], ref)
    assert desk.log()[:3] == [
        "Deleted on the server, in Work: Briefing",
        "Changed on the server, in Work: Café, Zürich",
        "Added on the server, in Work: Call",
    ]
    desk.approve(desk.change("a", location="Annex"))
    assert "X-OWN:kept" in dav.events()["a"]


def test_an_unchanged_calendar_is_only_listed(dav, desk):
    desk.approve(desk.add("Lunch"))
    dav.requests.clear()
    lines = desk.log()
    assert desk.sync().headline == "Synced, no changes"
    assert ([request.method for request in dav.requests], desk.log()) == (["PROPFIND"] * 2, lines)


def test_the_last_event_can_be_deleted(dav, desk):
    for uid in "ab":
        dav.delete(uid)
        desk.sync()
    assert desk.titles() == []


def test_a_suddenly_empty_calendar_stops_until_its_events_are_back(emptied, desk):
    assert desk.titles() == ["Audit", "Briefing"]
    assert "waiting" in desk.approve(desk.add("Lunch")).card.headline
    assert emptied.writes == []
    emptied.put(event("a", "Audit"))
    desk.sync()
    assert desk.titles() == emptied.titles() == ["Audit", "Lunch"]
    assert desk.read(collections.stopped) == []


def test_confirming_empties_the_copy_but_keeps_an_approved_edit(emptied, desk, deskhand):
    desk.approve(desk.change("a", title="Review"))
    assert "2 events kept here" in deskhand("conflicts")
    deskhand("conflicts", "confirm-empty", "work")
    desk.sync()
    assert desk.titles() == emptied.titles() == ["Review"]
    assert "is stopped" in deskhand("conflicts", "confirm-empty", "work", status=1)


def test_the_events_of_an_emptied_calendar_can_be_kept_here(emptied, desk):
    desk.do(collections.confirm_empty, 1, keep_copy=True)
    desk.sync()
    assert (desk.titles(), list(desk.calendars())) == (
        ["Audit", "Briefing"],
        ["Work", "Work (kept)"],
    )
    assert emptied.writes == []


def test_calendars_come_and_go_and_one_stop_holds_up_no_other(dav, desk):
    desk.do(calendars.create, "Club")
    dav.add_calendar("Club")
    dav.add_calendar("Chores", holds="VTODO")
    dav.put(event("c", "Choir"), "Club")
    dav.remove_calendar("Work")
    with pytest.raises(ToolError, match="'Work' is gone from the server"):
        desk.sync()
    assert desk.titles() == ["Audit", "Briefing", "Choir"]
    desk.do(collections.confirm_empty, "Work")
    desk.sync()
    assert (desk.titles(), list(desk.calendars())) == (["Choir"], ["Club", "Club (127.0.0.1)"])


def test_a_calendar_without_the_right_to_write_is_read_only(dav, desk):
    dav.after = rewriting(rb"<(\w+:)?(all|write|write-content|bind) />", b"<read />")
    desk.sync()
    with pytest.raises(ToolError, match="read-only"):
        desk.change("a", title="Review")


@pytest.mark.parametrize(
    "damage",
    [
        lambda body: (207, {"Content-Type": "text/xml"}, body[: len(body) // 2]),
        lambda body: (200, {"Content-Type": "text/html"}, b"<html>Sign in to the Wi-Fi</html>"),
        lambda body: (207, {}, b""),
        lambda body: (500, {}, b""),
        lambda body: (503, {"Retry-After": "3600"}, b""),
    ],
)
def test_a_broken_listing_deletes_nothing(dav, desk, damage):
    dav.after = lambda request, answer: damage(answer[2]) if is_listing(request) else None
    with pytest.raises(ToolError, match=r"127\.0\.0\.1"):
        desk.sync()
    assert (desk.titles(), desk.read(collections.stopped)) == (["Audit", "Briefing"], [])


def test_an_event_that_cannot_be_read_keeps_its_old_state(dav, desk):
    dav.put(event("a", "Review", "20261025T100000Z"))
    dav.put(event("c", "Call"))
    dav.after = rewriting(b"DTSTART:20261025T100000Z", b"DTSTART:soon")
    assert "Not read, 'Review': " in desk.sync().text()
    assert desk.titles() == ["Audit", "Briefing", "Call"]
    dav.after = lambda request, answer: None
    desk.sync()
    assert desk.titles() == ["Briefing", "Call", "Review"]


def test_a_control_character_does_not_spoil_the_batch(dav, desk):
    dav.put(event("c", "Call"))
    dav.put(event("d", "Drinks"))
    dav.after = rewriting(b"SUMMARY:Call", b"SUMMARY:Ca\x0bll")
    desk.sync()
    assert desk.titles() == ["Audit", "Briefing", "Call", "Drinks"]


def test_a_second_event_with_the_same_uid_is_left_alone(dav, desk):
    dav.put(event("twin", "Twin"))
    dav.after = rewriting(b"UID:twin", b"UID:a")
    assert "Another event has its UID" in desk.sync().text()
    assert desk.titles() == ["Audit", "Briefing"]


def test_a_server_that_sends_no_etag_header_is_still_written_to_safely(dav, desk):
    dav.after = lambda request, answer: (answer[0], {}, answer[2])
    for title in ("One", "Two"):
        desk.approve(desk.change("a", title=title))
    assert dav.titles() == ["Briefing", "Two"]
    assert all(write.headers["if-match"] for write in dav.writes)


def test_answers_about_its_days_say_that_an_event_was_not_read(dav, desk, call):
    dav.put(event("q", "Ping", "20261103T100000Z", "RRULE:FREQ=MINUTELY;UNTIL=20261103T120000Z"))
    desk.sync()
    assert "could not be read" in call("find_free_time", when="3 November").card.text()
    assert "could not be read" not in call("list_events", when="tomorrow").card.text()
    dav.delete("q")
    desk.sync()
    assert "could not be read" not in call("list_events", when="3 November").card.text()
