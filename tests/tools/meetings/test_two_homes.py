"""Two Deskhand homes that know each other only by mail, over real IMAP and SMTP."""

import pytest

from deskhand.bootstrap import Services
from deskhand.paths import Paths
from deskhand_tools.calendar.scheduling.meeting import Answer
from deskhand_tools.mail.connecting import connect_mail
from deskhand_tools.network.simulated import SimulatedNetwork
from tests.support import mail_servers
from tests.support.desk import ORIGIN
from tests.support.invitations import INES
from tests.support.mail_servers import ADDRESS, HOST, PASSWORD, USER


@pytest.fixture(scope="module")
def second_server():
    with mail_servers.pymap() as server:
        yield server


@pytest.fixture
def ines(home, new_home, second_server, clock, tmp_path):
    services = Services(Paths(tmp_path / "ines", tmp_path / "cache"), clock)
    other = new_home(services.toolbox)
    network = SimulatedNetwork().install(other.workspace)
    second_server.empty()
    with mail_servers.SmtpServer() as smtp:
        servers = {"imap": f"{HOST}:{second_server.port}", "smtp": f"{HOST}:{smtp.port}"}
        connect_mail(other.workspace, INES, PASSWORD, user=USER, allow_plain=True, **servers)
        other.mail = mail_servers.Mail(second_server, smtp, None, None, network)
        _forward(home, other, INES)
        _forward(other, home, ADDRESS)
        yield other
    services.close()


def _forward(sender, reader, address):
    def deliver():
        last = sender.mail.smtp.received[-1]
        if address in last.recipients:
            reader.mail.imap.add(last.content)

    sender.mail.smtp.on_mail = deliver


def agree(home, ines, slot=None):
    """Sync both, see that they hold the same, and return Ines's answer."""
    home.fetch()
    ines.fetch()
    assert home.times() == ines.times()
    assert home.meeting().answer(slot, {INES}) == ines.meeting().answer(slot, {INES})
    return home.meeting().answer(slot, {INES})


def accepted(home, ines, when="Thursday 2pm"):
    home.agree("create_event", title="Café, plans", when=when, invite=INES)
    ines.fetch()
    ines.agree("answer_invitation", event="plans", answer="accept")
    assert agree(home, ines) is Answer.ACCEPTED


def test_they_invite_accept_move_and_cancel(home, ines):
    pending = home.call("create_event", title="Review", when="Thursday 2pm", invite=INES)
    assert (home.events(), home.sent()) == ([], [])
    assert "Invitation sent to 1 person." in home.approve(pending).card.notes
    ines.fetch()
    assert (ines.events(), ines.waiting()) == ([], ["Review"])

    ines.agree("answer_invitation", event="the review invite", answer="accept")
    assert agree(home, ines) is Answer.ACCEPTED
    assert (ines.times(), ines.waiting()) == ([("Review", "10-22T14:00")], [])

    home.agree("change_event", event="review", when="Friday 10am")
    assert agree(home, ines) is Answer.NONE
    assert (ines.times(), ines.waiting()) == ([("Review", "10-23T10:00")], ["Review"])
    ines.agree("answer_invitation", event="review", answer="tentative")
    assert agree(home, ines) is Answer.TENTATIVE

    home.agree("change_event", event="review", location="Room 2")
    assert agree(home, ines) is Answer.TENTATIVE
    assert ines.events()[0]["location"] == "Room 2"

    home.agree("delete_events", event="review")
    ines.fetch()
    assert (home.events(), ines.events(), ines.waiting()) == ([], [], [])
    assert home.methods() == [("REQUEST", INES)] * 3 + [("CANCEL", INES)]
    assert ines.methods() == [("REPLY", ADDRESS)] * 2


def test_undo_tells_the_guest_too(home, ines):
    accepted(home, ines)
    home.agree("change_event", event="plans", when="4pm")
    home.agree("delete_events", event="plans")
    ines.fetch()
    for time in "10-22T16:00", "10-22T14:00":
        home.approve(home.toolbox.undo(ORIGIN))
        assert agree(home, ines) is Answer.NONE
        assert ines.times() == [("Café, plans", time)]
    home.approve(home.toolbox.undo(ORIGIN))
    ines.fetch()
    assert home.events() == ines.events() == []


def test_one_day_of_a_series_moves_goes_and_is_declined(home, ines):
    accepted(home, ines, "every Tuesday at 9 for 4 weeks")
    home.agree("change_event", event="plans on 27 Oct", when="11am")
    home.agree("delete_events", event="plans", when="3 Nov")
    assert agree(home, ines) is Answer.ACCEPTED
    assert [time for _, time in ines.times()] == ["10-20T09:00", "10-27T11:00", "11-10T09:00"]

    ines.agree("answer_invitation", event="plans on 10 Nov", answer="decline")
    assert agree(home, ines, max(ines.meeting().plan.overrides)) is Answer.DECLINED
    assert agree(home, ines) is Answer.ACCEPTED


def test_a_guest_who_deletes_it_declines(home, ines):
    accepted(home, ines)
    ines.agree("delete_events", event="plans")
    home.fetch()
    assert home.meeting().answer(None, {INES}) is Answer.DECLINED
    assert ines.waiting() == []


def test_a_guests_reminder_stays_and_is_never_sent(home, ines):
    accepted(home, ines)
    ines.call("change_event", event="plans", remind="20 minutes")
    home.agree("change_event", event="plans", when="4pm", remind="5 minutes")
    agree(home, ines)
    assert [one.text("TRIGGER") for one in ines.meeting().main.children] == ["-PT20M"]
    assert not any(calendar.walk("VALARM") for _, calendar in home.sent() + ines.sent())
