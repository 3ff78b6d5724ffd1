import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from deskhand.ui.listing.browser import PAGE_SIZE
from deskhand.ui.mail.reader import FIRST_PART
from deskhand_tools.accounts.syncing import sync_all
from deskhand_tools.mail import drafts, messages
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.mime import parsing
from deskhand_tools.network.backend import Radio
from deskhand_tools.outbox import entries
from deskhand_tools.text.addresses import Party
from tests.support.mail_servers import ADDRESS, DROP_AFTER, letter

NOTE = Draft((Party("Elias", "elias@example.net"),), "Offer", "Signed.")


@pytest.fixture
def keep(write):
    def store(content, folder="inbox"):
        def work(ctx):
            messages.store(
                ctx, parsing.parse(content), content, folder=folder, size=1
            ).unread = True

        write(work)

    return store


@pytest.fixture
def draft_open(user, mail, write):
    return user.visit("mail", write(drafts.put, NOTE).ref)


def states(page):
    return [row.aside for row in page.list.rows]


def test_with_no_account_the_inbox_offers_to_connect_one(user):
    user.visit("mail")
    user.click("Connect an account")
    assert "Add an account" in user.reads()


def test_only_a_message_that_the_user_chose_becomes_read(user, qtbot, keep):
    keep(letter("<i>Newer</i>", '<img src="logo.png">', day=17))
    keep(letter("Older"))
    page = user.visit("mail")
    assert "<i>Newer</i>" in user.reads(page)
    assert '<img src="logo.png">' in page.reader.body.toPlainText()
    assert user.unnamed() == []

    qtbot.keyClick(page.list, Qt.Key.Key_Down)
    user.settle()
    assert [row.unread for row in page.list.rows] == [True, False]
    user.click("Mark as unread")
    assert [row.unread for row in page.list.rows] == [True, True]


def test_scrolling_reads_more_and_a_ref_beyond_the_list_is_shown(user, keep):
    for number in range(PAGE_SIZE + 5):
        keep(letter(f"Issue {number}"))
    page = user.visit("mail", "m1")
    assert (len(page.list.rows), page.reader.detail.subject) == (PAGE_SIZE, "Issue 0")

    page.list.scrollToBottom()
    user.settle()
    assert len({row.key for row in page.list.rows}) == PAGE_SIZE + 5
    assert page.list.currentIndex().row() == PAGE_SIZE + 4
    assert page.list.verticalScrollBar().value() > 0


def test_search_finds_archived_mail_too(user, keep):
    keep(letter("Lunch"))
    keep(letter("Lease", "The radiator is fixed."), "archive")
    page = user.visit("mail")
    user.fill("Search mail", "radia")
    user.wait(lambda: page.reader.detail.subject == "Lease")
    assert len(page.list.rows) == 1


def test_search_says_when_the_trash_holds_a_match(user, keep):
    keep(letter("Lease", "The radiator is fixed."), "trash")
    page = user.visit("mail")
    user.fill("Search mail", "radia")
    note = "Not listed: 1 message in junk or trash."
    user.wait(lambda: any(label.text() == note for label in page.findChildren(QLabel)))
    assert not page.list.rows


def test_a_very_long_message_is_shown_whole_on_request(user, keep):
    keep(letter("Log", "A line of the log.\n" * (FIRST_PART // 15) + "The end."))
    page = user.visit("mail")
    assert "The end." not in page.reader.body.toPlainText()
    user.click("Show the whole message")
    assert "The end." in page.reader.body.toPlainText()


def test_a_reply_to_all_is_threaded_and_goes_only_after_approval(user, qtbot, mail, workspace):
    mail.imap.add(letter("Plan", Cc="hana@example.net", Message_ID="<plan@example.net>"))
    sync_all(workspace)
    user.visit("mail")
    user.click("Reply to all")
    qtbot.keyClicks(user.find("Message"), "Agreed.")
    user.click("Send")
    user.approval()
    assert mail.untouched()
    user.approve()

    (sent,) = mail.smtp.received
    assert sent.recipients == ["ines@example.net", "hana@example.net"]
    assert (sent.sender, sent.message["In-Reply-To"]) == (ADDRESS, "<plan@example.net>")
    assert sent.message.get_content().startswith("Agreed.")


def test_a_refusal_sends_nothing_and_keeps_the_draft(user, mail, draft_open, read):
    user.click("Send")
    user.decline()
    assert mail.untouched()
    assert read(drafts.list_all) == [NOTE]


@pytest.mark.parametrize(("verb", "folder"), [("Archive", "Archive"), ("Delete", "Trash")])
def test_mail_leaves_the_inbox_only_after_approval(user, mail, workspace, verb, folder):
    mail.imap.add(letter("Receipt"))
    sync_all(workspace)
    page = user.visit("mail")
    user.click(verb, page.reader)
    user.decline()
    assert mail.untouched()

    user.click(verb, page.reader)
    user.approve()
    assert (mail.imap.subjects(), mail.imap.subjects(folder)) == ([], ["Receipt"])
    assert page.state.state == "empty"


def test_waiting_mail_can_be_cancelled(user, window, mail, draft_open, read, workspace):
    mail.network.radio = Radio.OFF
    user.click("Send")
    user.approve()
    assert window.toast.notice.text == "Not sent yet. You are offline: Wi-Fi is off."
    user.click("Show")
    assert states(draft_open) == ["Waiting"]

    user.click("Cancel sending")
    mail.network.radio = Radio.ON
    sync_all(workspace)
    assert (mail.smtp.received, read(drafts.list_all)) == ([], [NOTE])


def test_waiting_mail_offers_wifi_and_then_goes_once(user, mail, draft_open):
    mail.network.radio = Radio.OFF
    user.click("Send")
    user.approve()
    user.click("Outbox")
    user.click("Turn Wi-Fi on")
    user.approve()
    user.click("Try again")
    assert (states(draft_open), len(mail.smtp.received)) == (["Sent"], 1)


def test_refused_mail_needs_a_new_approval(user, mail, draft_open):
    mail.smtp.faults.append("554 5.7.1 Rejected")
    user.click("Send")
    user.approve()
    user.click("Outbox")
    assert states(draft_open) == ["Not sent"]

    user.click("Try again")
    user.approve()
    assert (states(draft_open), len(mail.smtp.received)) == (["Sent"], 1)


def test_an_unknown_outcome_warns_before_it_is_sent_again(user, mail, draft_open, read):
    mail.smtp.faults.append(DROP_AFTER)
    user.click("Send")
    user.approve()
    user.click("Outbox")
    assert states(draft_open) == ["Unknown"]

    user.click("Send again")
    assert "could arrive twice" in user.reads(user.approval())
    user.decline()
    user.click("Dismiss", draft_open.reader)
    assert (read(entries.list_all), len(mail.smtp.received)) == ([], 1)
