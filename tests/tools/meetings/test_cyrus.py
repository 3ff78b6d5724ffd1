"""Meetings on a server that schedules. Each of the people uses Deskhand."""

from contextlib import ExitStack, closing

import pytest

from deskhand.bootstrap import Services
from deskhand.paths import Paths
from deskhand_tools.accounts import store
from deskhand_tools.calendar.caldav import conflicts
from deskhand_tools.calendar.scheduling.meeting import Answer
from deskhand_tools.contacts import store as contacts
from deskhand_tools.contacts.contact import Contact
from tests.support import cyrus, mail_servers
from tests.support.desk import ORIGIN

pytestmark = pytest.mark.servers
THURSDAY = "Thursday 2pm for 1 hour"


@pytest.fixture(scope="module")
def server():
    with cyrus.running() as server:
        yield server


@pytest.fixture
def join(server, new_home, clock, tmp_path):
    """Makes a user of the server, and a home that is connected to it."""

    def join(name):
        services = Services(Paths(tmp_path / name, tmp_path / "cache"), clock)
        home = new_home(stack.enter_context(closing(services)).toolbox)
        home.user = server.add_user(name)
        home.user.connect(home.workspace)
        home.address = home.user.address
        return home

    with ExitStack() as stack:
        yield join


@pytest.fixture
def ann(join):
    return join("ann")


@pytest.fixture
def bo(join):
    return join("bo")


def invite(organiser, *guests, when=THURSDAY):
    addresses = ", ".join(guest.address for guest in guests)
    card = organiser.agree("create_event", title="Review", when=when, invite=addresses)
    for guest in guests:
        guest.fetch()
    return card


def answer(guest, given="accept", event="review", **more):
    return guest.agree("answer_invitation", event=event, answer=given, **more)


def answers(home, *guests):
    """As the server has them in that user's calendar."""
    (event,) = home.user.events()
    lines = event["ATTENDEE"] if isinstance(event["ATTENDEE"], list) else [event["ATTENDEE"]]
    found = {line.removeprefix("mailto:"): line.params.get("PARTSTAT") for line in lines}
    return [found[guest.address] for guest in guests]


def test_there_is_one_invitation_and_one_reply_and_no_mail(ann, bo, imap_server):
    with (
        mail_servers.mail_account(ann.workspace, imap_server) as anns,
        mail_servers.mail_account(bo.workspace, imap_server) as bos,
    ):
        pending = ann.call("create_event", title="Review", when=THURSDAY, invite=bo.address)
        assert (bo.address in pending.preview.text(), bo.user.inbox()) == (True, [])
        ann.approve(pending)
        bo.fetch()
        assert (bo.waiting(), ann.user.inbox()) == (["Review"], [])
        answer(bo)
        for home in (ann, bo, ann, bo):
            home.fetch()
        assert (bo.user.methods(), ann.user.methods()) == (["REQUEST"], ["REPLY"])
        assert ann.meeting().answer(None, {bo.address}) is Answer.ACCEPTED
        assert answers(ann, bo) == answers(bo, bo) == ["ACCEPTED"]
        assert (bo.waiting(), ann.times()) == ([], [("Review", "10-22T14:00")])
        assert (anns.untouched(), bos.untouched(), ann.states() + bo.states()) == (True, True, [])


def test_a_move_asks_again_and_a_cancellation_arrives(ann, bo):
    invite(ann, bo)
    answer(bo)
    ann.fetch()
    ann.agree("change_event", event="review", when="Friday 10am")
    assert ann.meeting().answer(None, {bo.address}) is Answer.NONE
    bo.fetch()
    assert (bo.times(), bo.waiting()) == ([("Review", "10-23T10:00")], ["Review"])
    answer(bo, "tentative")
    ann.fetch()
    assert answers(ann, bo) == ["TENTATIVE"]
    ann.agree("delete_events", event="review")
    bo.fetch()
    assert (bo.times(), bo.waiting(), ann.user.events()) == ([], [], [])
    assert bo.user.methods().count("CANCEL") == 1
    assert ann.user.methods() == ["REPLY", "REPLY"]


def test_a_reminder_tells_nobody(ann, bo):
    invite(ann, bo)
    answer(bo)
    for home in (ann, bo):
        home.fetch()
        home.agree("change_event", event="review", remind="2 hours")
    assert (bo.user.methods(), ann.user.methods()) == (["REQUEST"], ["REPLY"])
    assert answers(ann, bo) == ["ACCEPTED"]


def test_deleting_an_invitation_declines_it(ann, bo):
    invite(ann, bo)
    bo.agree("delete_events", event="review")
    assert (answers(ann, bo), ann.user.methods()) == (["DECLINED"], ["REPLY"])


def test_undoing_an_invitation_cancels_it(ann, bo):
    invite(ann, bo)
    ann.approve(ann.toolbox.undo(ORIGIN))
    assert bo.user.methods() == ["CANCEL", "REQUEST"]


def test_one_day_of_a_series_is_declined(ann, bo):
    invite(ann, bo, when="every Thursday 2pm")
    answer(bo)
    answer(bo, "decline", event="review on 29 October")
    ann.fetch()
    version = ann.meeting()
    given = [version.answer(slot, {bo.address}) for slot in version.events]
    assert (given, ann.user.methods()) == ([Answer.ACCEPTED, Answer.DECLINED], ["REPLY", "REPLY"])


def test_guests_who_answer_between_syncs_do_not_get_in_each_others_way(ann, bo, join):
    invite(ann, bo, cy := join("cy"))
    answer(bo)
    answer(cy, "decline")
    ann.agree("change_event", event="review", location="Loft")
    assert answers(ann, bo, cy) == ["ACCEPTED", "DECLINED"]
    assert ann.meeting().answer(None, {cy.address}) is Answer.DECLINED
    assert [str(one["LOCATION"]) for one in bo.user.events()] == ["Loft"]
    assert [home.read(conflicts.by_event) for home in (ann, bo, cy)] == [{}, {}, {}]


def test_an_answer_since_the_last_sync_stops_no_move_and_no_cancellation(ann, bo):
    invite(ann, bo)
    answer(bo)
    ann.agree("change_event", event="review", when="Friday 10am")
    bo.fetch()
    assert (bo.times(), answers(ann, bo)) == ([("Review", "10-23T10:00")], ["NEEDS-ACTION"])
    answer(bo)
    ann.agree("delete_events", event="review")
    assert (ann.user.events(), "CANCEL" in bo.user.methods()) == ([], True)


def test_an_answer_to_a_time_that_has_changed_is_not_sent(ann, bo):
    invite(ann, bo)
    ann.agree("change_event", event="review", when="Friday 10am")
    assert "on this computer only" in answer(bo).headline
    assert ann.user.inbox() == []


def test_the_receipt_names_whom_the_server_could_not_reach(ann, bo):
    guests = f"{bo.address}, nobody@{cyrus.DOMAIN}"
    card = ann.agree("create_event", title="Review", when=THURSDAY, invite=guests)
    assert card.notes[-1].startswith(f"The server could not tell nobody@{cyrus.DOMAIN}.")


def test_an_answer_that_is_fetched_meanwhile_spoils_no_approval_and_no_undo(ann, bo):
    invite(ann, bo)
    pending = ann.call("change_event", event="review", location="Loft")
    answer(bo)
    ann.fetch()
    ann.approve(pending)
    assert answers(ann, bo) == ["ACCEPTED"]
    ann.approve(ann.toolbox.undo(ORIGIN))
    assert (answers(ann, bo), "LOCATION" in bo.user.events()[0]) == (["ACCEPTED"], False)


def free(home, tool="find_free_time", **arguments):
    return home.call(tool, **arguments).card


def test_free_time_leaves_out_when_either_is_busy(ann, bo):
    ann.do(contacts.save, Contact("Bo Lund", (bo.address.upper(),)))
    ann.agree("create_event", title="Dentist", when="Thursday 9am to 10am")
    bo.agree("create_event", title="Secret", when="every Thursday 11am to 3pm")
    card = free(ann, "find_shared_time", people="Bo and me", when="Thursday", length="1 hour")
    assert [item.title[-14:] for item in card.items] == ["10:00 to 11:00", "15:00 to 17:00"]
    assert card.notes[0] == f"The times of {bo.address} were counted."

    card = free(ann, people="me and Bo", when="29 October 2pm")  # After the clocks go back.
    assert card.headline == "Not free for everyone on Thu 29 Oct, 14:00 to 15:00"
    assert card.items[0].line() == f"{bo.address}, busy Thu 29 Oct, 11:00 to 15:00"
    assert free(ann, people="Bo", when="Thursday 3pm").headline.startswith("Free on")
    days = free(ann, people="Bo", when="next week", length="3 days").items
    assert [item.detail for item in days] == ["3 days", "3 days"]
    assert (bo.user.inbox(), ann.toolbox.pending()) == ([], [])


def test_the_answer_says_whose_times_it_could_not_see(ann, bo):
    nobody = f"nobody@{cyrus.DOMAIN}"
    card = free(ann, people=f"{bo.address}, {nobody}", when="Thursday 2pm")
    assert card.headline.endswith("as far as can be seen")
    assert card.notes[:2] == (
        f"The times of {bo.address} were counted.",
        f"The times of {nobody} could not be seen, so they may be busy.",
    )


def test_an_account_from_before_learns_at_a_sync_that_the_tool_can_be_offered(ann):
    def is_offered():
        return "find_shared_time" in [tool.name for tool in ann.toolbox.offered()]

    assert is_offered()
    with ann.workspace.writing() as ctx:
        store.configure(ctx, 1, free_busy=None)
    assert not is_offered()
    ann.fetch()
    assert is_offered()
