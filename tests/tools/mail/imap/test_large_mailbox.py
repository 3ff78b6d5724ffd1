"""Every mail arrives, the newest first, and answers say what has not. Against Dovecot."""

import os
from contextlib import nullcontext
from datetime import timedelta

import pytest

from deskhand_tools.accounts import store
from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.accounts.syncing import sync_all, sync_round
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import NotFoundError
from deskhand_tools.mail import MAIL, archive_delete, simulated
from deskhand_tools.mail.imap import fetching, reconcile
from deskhand_tools.network.simulated import SimulatedNetwork
from tests.support import mail_servers
from tests.support.mail_servers import ADDRESS, letter

VIRTUAL_ALL = """
namespace inbox {
  mailbox Everything {
    special_use = \\All
  }
}
"""


def notes(number, word="Note"):
    head = b"From: ines@example.net\r\nSubject: %s %d\r\n\r\nHello.\r\n"
    return [head % (word.encode(), one) for one in range(number)]


def subjects(desk):
    return sorted(one.subject for one in desk.messages())


@pytest.fixture
def mail(dovecot_mail):
    return dovecot_mail


def test_a_burst_arrives_whole_over_several_rounds(desk, mail, call, monkeypatch):
    monkeypatch.setattr(reconcile, "UIDS_AT_ONCE", 150)
    mail.imap.add(letter("Before"))
    desk.sync()
    mail.imap.deliver(notes(700))
    with monkeypatch.context() as patch:
        patch.setattr(fetching, "ROUND_SECONDS", 0)
        progress = SyncProgress(lambda name, done, total: done > 100 and patch.undo())
        (report,) = sync_all(desk.workspace, progress=progress)
    assert report.card.text() == "700 new messages"
    assert call("search_mail", unread=True).card.headline == "701 unread messages"
    assert desk.sync().card.text() == "0 new messages"


def test_a_stopped_sync_has_the_newest_of_each_folder_and_goes_on_later(desk, mail, call):
    for file in mail.imap.deliver(notes(120))[5:]:
        os.utime(file, (10**9, 10**9))  # The lowest UIDs arrived last.
    mail.imap.deliver(notes(60, "Plan"), "Projects")
    steps = []

    def follow(name, done, total):
        steps.append((name, done, total))
        if done >= 100:
            progress.stop.set()

    progress = SyncProgress(follow)
    sync_all(desk.workspace, progress=progress)
    assert steps[:3] == [(ADDRESS, done, 180) for done in (0, 50, 100)]
    assert {"Note 0", "Note 119", "Plan 59"} <= set(subjects(desk))
    assert "80 messages still to be fetched" in call("search_mail", query="absent").card.text()

    mail.imap.deliver([letter("Fresh")])
    sync_all(desk.workspace, progress=progress)
    assert len(subjects(desk)) == 101

    assert desk.sync().card.text() == "80 new messages"
    assert len(set(subjects(desk))) == len(subjects(desk)) == 181
    assert call("search_mail", query="absent").card.notes == ()


def test_a_burst_can_be_stopped_too(desk, mail):
    mail.imap.deliver(notes(1))
    desk.sync()
    mail.imap.deliver(notes(60))
    progress = SyncProgress(lambda name, done, total: done > 1 and progress.stop.set())
    for _ in range(2):
        sync_all(desk.workspace, progress=progress)
        assert len(subjects(desk)) == 51


def test_gmails_labels_and_all_mail_add_only_what_is_archived(desk):
    class Gmail(simulated.Client):
        def has_capability(self, name):
            return name == "X-GM-EXT-1"

        def list_folders(self):
            marks = {"INBOX": (), "[Gmail]/Alle": (b"\\All",), "Holiday": ()}
            return [(flags, b"/", name) for name, flags in marks.items()]

        def search(self, criteria):
            held, found = self.server.held, super().search(criteria)
            inbox = {one.content for one in held.values() if one.mailbox == "INBOX"}
            outside = "-in:inbox" in criteria[-1]
            return [uid for uid in found if not (outside and held[uid].content in inbox)]

    server = simulated.SimulatedMail(SimulatedNetwork()).install(desk.workspace)
    server.mailboxes = lambda own: nullcontext(Gmail(server))
    for content, label in zip(notes(2), ("INBOX", "Holiday"), strict=True):
        for mailbox in (label, "[Gmail]/Alle"):
            server.add(simulated.ServerMessage(mailbox, content, len(content)))
    nowhere = {"host": "mail.invalid", "port": 1}
    with desk.workspace.writing() as ctx:
        config = {"display_name": "", "imap": nowhere, "smtp": nowhere}
        store.add(ctx, MAIL, ADDRESS, "", config, secret=False)
    desk.sync()
    found = [(one.subject, one.folder) for one in desk.messages()]
    assert found == [("Note 0", "inbox"), ("Note 1", "archive")]


def test_a_folder_that_is_not_here_yet_is_not_called_empty(desk, mail, call, monkeypatch):
    monkeypatch.setattr(fetching, "ROUND_SECONDS", 0)
    monkeypatch.setattr(archive_delete, "MAX_AT_ONCE", 2)
    mail.imap.deliver(notes(1))
    mail.imap.deliver(notes(3), "Trash")
    sync_round(desk.workspace, SyncProgress())
    with pytest.raises(NotFoundError, match="3 messages still to be fetched"):
        call("delete_mail", message="trash")
    desk.sync()
    receipt = desk.approve(call("delete_mail", message="trash")).card
    assert receipt.notes == ("The trash still holds 1 message.",)


@pytest.mark.parametrize("failure", ["no-after", "disconnect-immediately"])
def test_a_message_that_cannot_be_fetched_costs_only_itself(desk, call, failure):
    with (
        mail_servers.dovecot(settings=f"imap_fetch_failure = {failure}") as server,
        mail_servers.mail_account(desk.workspace, server),
    ):
        broken = server.deliver(notes(120))[100]
        broken.chmod(0)
        for new in (119, 0):
            report = desk.sync().card
            assert report.headline == f"{new} new messages"
            assert "1 message that the server would not hand over" in report.text()
        assert "would not hand over" in call("search_mail", query="Note").card.text()
        broken.chmod(0o644)
        assert desk.sync().card.text() == "1 new message"


def test_a_folder_that_cannot_be_opened_keeps_its_copy_and_stops_no_other(desk, mail):
    mail.imap.add(letter("Lease"), "Flat")
    desk.sync()
    mail.imap.add(letter("Payslip"), "Work")
    mail.imap_relay.refuse = lambda data: b"Flat" in data and b"NO [SERVERBUG] Broken"
    assert "1 folder that the server would not open" in desk.sync().card.text()
    assert subjects(desk) == ["Lease", "Payslip"]


@pytest.mark.parametrize("archived", [["Old"], []])
def test_a_virtual_all_folder_doubles_nothing(desk, call, archived):
    with (
        mail_servers.dovecot(settings=VIRTUAL_ALL) as server,
        mail_servers.mail_account(desk.workspace, server),
    ):
        for subject in ("New", *archived):
            content = letter(subject)
            server.add(content, "INBOX" if subject == "New" else "Archive")
            server.add(content, "Everything")
        desk.sync()
        assert subjects(desk) == ["New", *archived]
        desk.approve(call("archive_mail", message="m1"))
        assert server.subjects("Archive") == [*archived, "New"]


def test_the_users_own_folders_are_searched_and_undo_returns_mail_there(desk, mail, call):
    mail.imap.add(letter("Lease"), "Flat.Büro")
    mail.imap.add(letter("Half written"), "Drafts")
    mail.imap.add(letter("Dropped"), "Trash.Former")
    desk.sync()
    assert [(one.subject, one.folder) for one in desk.messages()] == [
        ("Lease", "archive"),
        ("Dropped", "trash"),
    ]
    assert "Not searched: 1 message" in call("search_mail", query="written").card.text()
    desk.approve(call("delete_mail", message="lease"))
    desk.approve(desk.toolbox.undo(Origin("window")))
    assert mail.imap.subjects("Flat.Büro") == ["Lease"]


def test_an_old_copy_says_so(desk, mail, call, clock):
    mail.imap.add(letter("Agenda"))
    desk.sync()
    assert call("search_mail").card.notes == ()
    clock.frozen += timedelta(hours=2)
    assert "last synced" in call("search_mail").card.text()
