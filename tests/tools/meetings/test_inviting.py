"""What the organiser's changes send, to whom, and when nothing is sent."""

import pytest

from deskhand_tools.accounts import store
from deskhand_tools.calendar import CALDAV
from deskhand_tools.calendar.scheduling.announcing import NO_ACCOUNT
from deskhand_tools.core.result import Result
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.mail import drafts
from deskhand_tools.outbox import queue
from tests.support.dav_server import DavServer
from tests.support.desk import ORIGIN
from tests.support.invitations import INES
from tests.support.mail_servers import ADDRESS, DROP_AFTER

BO = "bo@example.com"
REVIEW = {"title": "Review", "when": "Thursday 2pm", "invite": INES}


def test_with_no_account_it_is_stored_and_nobody_is_told(offline):
    offline.call("add_contact", name="Ines Duarte", email=INES)
    result = offline.call("create_event", **REVIEW | {"invite": "Ines and Zed"})
    assert NO_ACCOUNT in result.card.notes
    assert "Ines Duarte, Zed" in result.card.text()
    assert offline.events()[0]["attendees"] == [INES]
    assert offline.read(drafts.list_all) == offline.toolbox.pending() == []
    assert NO_ACCOUNT in offline.call("change_event", event="review", invite=BO).card.notes
    assert offline.events()[0]["attendees"] == [INES, BO]
    offline.toolbox.undo(ORIGIN)
    assert offline.events()[0]["attendees"] == [INES]


def test_an_unknown_name_is_asked_about(home):
    with pytest.raises(QuestionError, match="email address") as question:
        home.call("create_event", **REVIEW | {"invite": "Zed"})
    assert question.value.about == "invite"


def test_the_preview_is_the_mail_and_keeps_other_events_out_of_it(home):
    home.call("create_event", title="Therapy", when="Thursday 2pm")
    pending = home.call("create_event", **REVIEW | {"invite": f"{INES}, me"}, notes="Bring figures")
    shown = {field.label: field.value for field in pending.preview.fields}
    home.approve(pending)
    (mail,) = home.mail.smtp.received
    text = mail.message.get_body(("plain",)).get_content().replace("\r\n", "\n").strip()
    assert (shown["Tell"], shown["Subject"], shown["Message"]) == (INES, "Invitation: Review", text)
    assert "Thu 22 Oct 2026, 14:00 to 15:00 (Europe/Berlin)" in text
    ((_, calendar),) = home.sent()
    assert "Therapy" not in text + calendar.to_ical().decode()
    assert calendar.walk("VEVENT")[0]["ORGANIZER"] == f"mailto:{ADDRESS}"
    assert calendar.walk("VTIMEZONE")
    assert [one["attendees"] for one in home.events()] == [[], [INES]]
    with pytest.raises(ToolError, match="no longer waits"):
        home.approve(pending)


def test_only_those_concerned_are_told(home):
    home.agree("create_event", **REVIEW)
    assert isinstance(home.call("change_event", event="review", remind="5 min"), Result)
    home.agree("change_event", event="review", invite=BO)
    home.agree("change_event", event="review", attendees=BO)
    home.agree("change_event", event="review", invite=INES)
    assert home.methods() == [
        ("REQUEST", INES),
        ("REQUEST", BO),
        ("CANCEL", INES),
        ("REQUEST", INES),
    ]
    cancelled, again = (calendar.walk("VEVENT")[0] for _, calendar in home.sent()[2:])
    assert again["SEQUENCE"] > cancelled["SEQUENCE"]


def test_a_guest_of_one_day_sees_only_that_day(home):
    home.call("create_event", title="Standup", when="every Tuesday at 9")
    home.agree("change_event", event="standup on 27 Oct", invite=INES)
    ((_, calendar),) = home.sent()
    (event,) = calendar.walk("VEVENT")
    assert ("RRULE" in event, "RECURRENCE-ID" in event) == (False, True)


def test_people_can_be_taken_off_the_mail_but_not_added(home):
    home.agree("create_event", **REVIEW)
    pending = home.call("delete_events", event="review")
    with pytest.raises(ToolError, match="only remove"):
        home.toolbox.revise(pending.id, {"to": BO}, ORIGIN)
    home.approve(home.toolbox.revise(pending.id, {"to": ""}, ORIGIN))
    assert (home.events(), home.methods()) == ([], [("REQUEST", INES)])


def test_a_past_meeting_tells_nobody(home):
    assert isinstance(home.call("create_event", **REVIEW | {"when": "yesterday 2pm"}), Result)
    assert home.sent() == []


def test_a_refused_invitation_is_approved_again_and_a_doubtful_one_never_resent(home):
    home.mail.smtp.faults.append("554 No")
    assert "Invitation: Not sent." in home.agree("create_event", **REVIEW).text()
    home.approve(home.do(queue.retry, 1))
    home.mail.smtp.faults.append(DROP_AFTER)
    assert "unknown whether" in home.agree("change_event", event="review", when="4pm").text()
    home.fetch()
    assert home.methods() == [("REQUEST", INES)] * 2


@pytest.mark.parametrize("schedules", [False, True])
def test_either_the_server_or_deskhand_invites(home, tmp_path, schedules):
    with DavServer(tmp_path) as server:
        server.add_calendar("Work")
        server.connect(home.workspace)
        with home.workspace.writing() as ctx:
            (account,) = store.list_all(ctx, CALDAV)
            assert account.config["schedules"] is False
            store.configure(ctx, account.id, schedules=schedules, addresses=[ADDRESS])
        pending = home.call("create_event", **REVIEW)
        assert ("May be emailed" in pending.preview.text()) == schedules
        assert "Saved to" in home.approve(pending).card.text()
    assert home.meeting().organiser.address == ADDRESS
    assert home.methods() == ([] if schedules else [("REQUEST", INES)])
