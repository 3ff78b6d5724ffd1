"""Other programs' invitations: answering them, following them, and refusing forged ones."""

from contextlib import suppress
from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.scheduling.announcing import NO_ACCOUNT
from deskhand_tools.calendar.scheduling.meeting import Answer
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError
from deskhand_tools.mail import messages
from deskhand_tools.meetings import following
from deskhand_tools.meetings.following import UNVERIFIED
from tests.support.dav_server import DavServer
from tests.support.desk import ORIGIN
from tests.support.invitations import INES, calendar, mailed
from tests.support.mail_servers import ADDRESS

EVE = "eve@example.com"
MOVED = {"sequence": 1, "dtstart": "20261023T080000Z"}
THURSDAY, FRIDAY = [("Design review", "10-22T14:00")], [("Design review", "10-23T10:00")]


@pytest.fixture
def going(home):
    home.receive(mailed(calendar()))
    home.agree("answer_invitation", event="m1", answer="accept")
    return home


def test_the_reply_names_only_the_user(home):
    home.receive(mailed(calendar("REQUEST", f"ATTENDEE:mailto:{EVE}", description="Secret")))
    home.agree("answer_invitation", event="Ines's invite", answer="decline")
    ((to, reply),) = home.sent()
    (event,) = reply.walk("VEVENT")
    assert (to, event["UID"], event["ATTENDEE"]) == ([INES], "review-1", f"mailto:{ADDRESS}")
    assert event["ATTENDEE"].params["PARTSTAT"] == "DECLINED"
    assert home.read(agenda.get, "e1").declined
    assert home.call("answer_invitation", event="review", answer="decline").change_id is None


def test_with_no_account_the_answer_is_kept_here(offline):
    assert "answer_invitation" not in [tool.name for tool in offline.toolbox.offered()]
    offline.load(mailed(calendar()))
    assert "answer_invitation" in [tool.name for tool in offline.toolbox.offered()]
    result = offline.call("answer_invitation", event="it", answer="decline", recent=("m1",))
    assert NO_ACCOUNT in result.card.notes
    assert offline.read(agenda.get, "e1").declined
    offline.call("answer_invitation", event="design review", answer="accept")
    assert not offline.read(agenda.get, "e1").declined
    assert offline.meeting().answer(None, {ADDRESS}) is Answer.ACCEPTED
    assert offline.events()[0]["attendees"] == []
    offline.load(mailed(calendar(**MOVED)))
    assert (offline.times(), offline.waiting()) == (FRIDAY, ["Design review"])
    offline.toolbox.undo(ORIGIN)
    assert offline.times() == THURSDAY


def test_unclear_words_ask_or_fail(offline):
    offline.load(mailed(calendar()))
    offline.load(mailed(calendar(uid="other", summary="Budget")))
    offline.call("create_event", title="Gym", when="Friday 7am")
    with pytest.raises(QuestionError, match="Which invitation"):
        offline.call("answer_invitation", event="the invitation", answer="accept")
    with pytest.raises(NotFoundError, match="No invitation matches"):
        offline.call("answer_invitation", event="the gala", answer="accept")
    with pytest.raises(ToolError, match="no invitation"):
        offline.call("answer_invitation", event="gym", answer="decline")


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_latest_version_wins_in_any_order(offline, order):
    versions = calendar(), calendar(**MOVED), calendar(**MOVED | {"sequence": 2}, location="Lab")
    offline.load(mailed(versions[order[0]]))
    offline.load(mailed(versions[order[1]]))
    offline.call("answer_invitation", event="m1", answer="accept")
    offline.load(mailed(versions[order[2]]))
    assert (offline.times(), offline.events()[0]["location"]) == (FRIDAY, "Lab")


def test_a_cancelled_invitation_cannot_be_accepted(offline):
    offline.load(mailed(calendar()))
    offline.load(mailed(calendar("CANCEL", sequence=1, dtstart=None, duration=None)))
    assert offline.waiting() == []
    with pytest.raises(ToolError, match="cancelled"):
        offline.call("answer_invitation", event="m1", answer="accept")


def test_forged_and_broken_mail_changes_nothing(going):
    before = going.meeting().calendar.dump()
    for content in (
        mailed(calendar(**MOVED), EVE),
        mailed(calendar(**MOVED), f'"{INES}" <{EVE}>'),
        mailed(calendar(**MOVED, organizer=f"mailto:{EVE}"), EVE),
        mailed(calendar("CANCEL", sequence=1), EVE),
        mailed(calendar("CANCEL", sequence=1, organizer=None)),
        mailed(calendar(**MOVED), Authentication_Results="mx.example.org; dmarc=fail"),
        mailed(calendar("REPLY", f"ATTENDEE;PARTSTAT=DECLINED:mailto:{INES}", attendee=None)),
        mailed(calendar(sequence=1, dtstart="soon")),
        mailed(calendar(**MOVED).replace("END:VEVENT\r\nEND:VCALENDAR", "")),
    ):
        going.mail.imap.add(content)
    going.receive(mailed(calendar(**MOVED)), "Junk")
    assert going.meeting().calendar.dump() == before
    assert going.toolbox.pending() == []
    assert len(going.read(messages.list_all)) == 12


def test_the_users_own_event_cannot_be_taken_over(home):
    home.agree("create_event", title="Mine", when="Friday 9am", invite=INES)
    before, uid = home.meeting().calendar.dump(), home.meeting().main.text("UID")
    answer = f"ATTENDEE;PARTSTAT=DECLINED:mailto:{INES}"
    home.receive(mailed(calendar("REPLY", answer, uid=uid, attendee=None), EVE))
    home.receive(mailed(calendar(uid=uid, sequence=9)))
    home.receive(mailed(calendar("CANCEL", uid=uid, sequence=9, organizer=f"mailto:{ADDRESS}")))
    assert home.meeting().calendar.dump() == before
    assert home.waiting() == []


def test_a_late_reply_to_the_old_time_is_not_an_answer(home):
    home.agree("create_event", title="Mine", when="Thursday 2pm", invite=INES)
    home.agree("change_event", event="mine", when="4pm")
    answer, uid = f"ATTENDEE;PARTSTAT=ACCEPTED:mailto:{INES}", home.meeting().main.text("UID")
    home.receive(mailed(calendar("REPLY", answer, uid=uid, attendee=None)))
    assert home.meeting().answer(None, {INES}) is Answer.NONE


def test_an_update_from_another_address_needs_approval(going):
    going.receive(mailed(calendar(**MOVED), "noreply@example.net"))
    (newest,) = (one for one in going.read(messages.list_all) if "noreply" in one.sender.address)
    pending = going.do(following.apply, newest.id)
    assert (going.times(), pending.preview.warnings) == (THURSDAY, (UNVERIFIED,))
    going.approve(pending)
    assert (going.times(), len(going.sent())) == (FRIDAY, 1)


def test_undo_does_not_bring_back_the_time_before_an_update(going):
    going.call("change_event", event="review", remind="5 minutes")
    going.receive(mailed(calendar(**MOVED)))
    with pytest.raises(ToolError, match="cannot be undone"):
        going.toolbox.undo(ORIGIN)
    assert going.times() == FRIDAY


def test_an_update_to_a_calendar_in_an_account_waits(home, tmp_path):
    with DavServer(tmp_path) as server:
        server.add_calendar("Work")
        server.connect(home.workspace)
        home.receive(mailed(calendar()))
        home.agree("answer_invitation", event="review", answer="accept")
        home.receive(mailed(calendar(**MOVED)))
        (pending,) = home.toolbox.pending()
        assert home.times() == THURSDAY
        assert "Saved to" in home.approve(pending).card.text()
    assert (home.times(), home.methods()) == (FRIDAY, [("REPLY", INES)])


@settings(suppress_health_check=list(HealthCheck), max_examples=150)
@given(st.sampled_from(("REQUEST", "CANCEL", "REPLY", "ADD")), st.data())
def test_no_damage_crashes_or_lets_a_stranger_in(offline, method, data):
    if not offline.events():
        offline.load(mailed(calendar(rrule="FREQ=WEEKLY")))
        offline.call("answer_invitation", event="m1", answer="accept")
    more = ("RECURRENCE-ID:20261029T120000Z", "RRULE:FREQ=DAILY", "END:VEVENT\r\nBEGIN:VEVENT")
    lines = calendar(method, *data.draw(st.lists(st.sampled_from(more))), **MOVED).split("\r\n")
    for place in data.draw(st.lists(st.integers(0, len(lines) - 1), max_size=3)):
        lines[place] = lines[place][: data.draw(st.integers(0, 14))]
    with offline.workspace.writing() as ctx:
        message, before = messages.get(ctx, 1), agenda.details(ctx, "e1")
        for sender in EVE, INES:
            forged = replace(message, sender=message.sender._replace(address=sender))
            with suppress(ToolError):
                following.on_arrival(ctx, forged, "\r\n".join(lines))
            assert sender == INES or agenda.details(ctx, "e1") == before
        ctx.db.rollback()
