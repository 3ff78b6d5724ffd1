import threading
from datetime import timedelta

import pytest

from deskhand.ui.accounts.background import NETWORK_EVERY
from deskhand.ui.mail import actions
from deskhand.ui.window.status import StatusStrip
from deskhand_tools.mail import drafts, messages
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.imap import fetching
from deskhand_tools.network.backend import Radio
from deskhand_tools.text.addresses import Party
from tests.support.mail_servers import DROP_AFTER, letter


@pytest.fixture
def waiting(user, shell, mail, write):
    """An approved mail, with Wi-Fi off."""
    mail.network.radio = Radio.OFF
    actions.send(shell, write(drafts.put, Draft((Party("", "elias@example.net"),), "Late")))
    user.approve()


def test_with_no_account_nothing_is_synced(syncer):
    syncer.run()
    assert syncer.rounds == syncer.notices == []


def test_it_fetches_at_the_start_and_then_as_often_as_set(mail, syncer, shell, clock, read):
    assert len(syncer.rounds) == 1
    shell.update_settings(sync_minutes=15)
    mail.imap.add(letter("News"))
    clock.frozen += timedelta(minutes=14)
    syncer.rest()
    assert read(messages.list_all) == []

    clock.frozen += timedelta(minutes=1)
    syncer.rest()
    assert (len(syncer.rounds), len(read(messages.list_all))) == (2, 1)
    assert mail.untouched()


def test_a_slow_server_holds_up_no_view_and_requests_are_merged(user, shell, mail, syncer):
    answer = threading.Event()
    mail.imap_relay.reachable = lambda: answer.wait(20)
    for _ in range(3):
        shell.sync_requested.emit()
    assert user.visit("contacts").state.state == "empty"
    assert syncer.background.running

    answer.set()
    syncer.rest()
    assert len(syncer.rounds) == 3


def test_waiting_mail_goes_when_the_network_returns(mail, waiting, syncer, clock):
    assert mail.smtp.received == []
    mail.network.radio = Radio.ON
    clock.frozen += NETWORK_EVERY
    syncer.rest()
    assert len(mail.smtp.received) == 1


def test_mail_that_waited_long_asks_again(user, mail, waiting, syncer, clock):
    mail.network.radio = Radio.ON
    clock.frozen += timedelta(hours=3)
    syncer.rest()
    assert mail.smtp.received == []

    user.click("Review")
    user.approve()
    assert len(mail.smtp.received) == 1


def test_an_unknown_outcome_is_told_once_and_never_resent(user, window, mail, waiting, syncer):
    mail.network.radio = Radio.ON
    mail.smtp.faults.append(DROP_AFTER)
    syncer.run()
    syncer.run()
    (notice,) = syncer.notices
    assert "may or may not have been sent" in notice.text
    assert len(mail.smtp.received) == 1

    user.click("Show")
    assert "not known whether this was sent" in user.reads(window.page("mail"))


def test_a_large_fetch_shows_progress_and_can_be_stopped(
    user, window, shell, mail, syncer, read, monkeypatch
):
    monkeypatch.setattr(fetching, "BATCH", 2)
    monkeypatch.setattr(fetching, "ROUND_SECONDS", 0)
    for number in range(7):
        mail.imap.add(letter(f"Note {number}"))
    go_on, bodies, strip = threading.Event(), [], window.findChild(StatusStrip)

    def hold_the_second_batch(data):
        bodies.extend([data] * (b"BODY.PEEK" in data))
        return len(bodies) == 2 and not go_on.wait(20)

    mail.imap_relay.cut_at = hold_the_second_batch
    shell.sync_requested.emit()
    user.wait(lambda: len(bodies) == 2 and "Fetching mail: 2 of 7" in strip.sync.text())
    user.click("Stop fetching older mail")
    go_on.set()
    syncer.rest()
    assert "3 messages still to be fetched" in user.reads(user.visit("mail"))

    user.click("Resume fetching mail (4 of 7)")
    syncer.rest()
    assert len(read(messages.list_all)) == 7
    assert "to be fetched" not in user.reads(window)
