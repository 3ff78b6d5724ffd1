import threading

import pytest

from deskhand.ui.accounts.background import BackgroundSync
from deskhand_tools.accounts import store
from deskhand_tools.accounts.secrets import SECRETS, Secrets
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import connecting, messages
from tests.support.mail_servers import ADDRESS, HOST, PASSWORD, USER, SmtpServer, letter

AGREE = "Let Deskhand fetch from this account in the background"
PLAIN = "It runs on this computer, without encryption"


@pytest.fixture
def mail_form(user, imap):
    imap.empty()
    with SmtpServer() as smtp:
        user.visit("settings", "accounts")
        user.click("Add mail")
        user.find("Provider").setCurrentText("Another provider")
        user.fill("Email address", ADDRESS)
        user.fill("Password", PASSWORD)
        user.fill("User name", USER)
        user.fill("IMAP server", f"{HOST}:{imap.port}")
        user.fill("SMTP server", f"{HOST}:{smtp.port}")
        user.find(PLAIN).click()
        yield user.dialog()


def test_mail_is_connected_once_fetching_is_agreed_to(user, window, mail_form, imap, syncer, read):
    imap.add(letter("Welcome"))
    assert not user.find("Connect").isEnabled()
    assert user.unnamed() == []
    user.find(AGREE).click()
    user.click("Connect")
    syncer.rest()

    assert window.toast.notice.text.endswith("is not kept. It is asked for at each start.")
    assert [message.subject for message in read(messages.list_all)] == ["Welcome"]
    assert "Mail · synced Mon 19 Oct, 09:00" in user.reads()
    assert user.unnamed() == []


def test_a_wrong_password_stays_in_the_dialog_and_stores_nothing(user, mail_form, read):
    user.fill("Password", "not the password")
    user.find(AGREE).click()
    user.click("Connect")
    assert "refused the user name or password" in user.reads(mail_form)
    assert user.find("Email address").text() == ADDRESS
    assert read(store.list_all) == []

    user.fill("Password", PASSWORD)
    user.click("Connect")
    assert [account.name for account in read(store.list_all)] == [ADDRESS]


def test_a_slow_test_can_be_hidden_and_still_reports(user, window, mail_form, monkeypatch):
    answer = threading.Event()

    def slow(*_, **__):
        answer.wait(20)
        raise ToolError("Nothing answers.")

    monkeypatch.setattr(connecting, "connect_mail", slow)
    user.find(AGREE).click()
    user.click("Connect", settle=False)
    assert "Testing the connection" in user.reads()
    user.click("Hide", settle=False)
    answer.set()
    user.settle()
    assert window.toast.notice.text == "The account was not connected. Nothing answers."


def test_no_encryption_is_offered_only_for_this_computer(user, mail_form):
    user.fill("IMAP server", "imap.example.org")
    assert user.find_all(PLAIN) == []
    assert mail_form.form.connection().keywords["allow_plain"] is False


def test_a_preset_asks_only_for_what_it_needs(user, mail_form):
    user.find("Provider").setCurrentText("Gmail")
    assert user.find_all("IMAP server") == []
    assert "2-Step Verification" in user.reads()
    given = mail_form.form.connection().keywords
    assert (given["preset"], given["imap"], given["user"]) == ("gmail", "", "")


def test_google_calendar_leads_to_a_subscription(user):
    user.visit("settings", "accounts")
    user.click("Add calendar")
    user.find("Provider").setCurrentText("Google or Outlook")
    assert "signs in with OAuth" in user.reads()
    assert user.find_all("Password") == user.find_all("Connect") == []
    user.click("Subscribe instead")
    assert user.dialog().windowTitle() == "Subscribe to a calendar"


def test_with_no_keyring_the_password_is_asked_for_after_a_restart(user, shell, mail, workspace):
    SECRETS.override(workspace, Secrets())
    user.visit("settings", "accounts")
    sync = BackgroundSync(shell)
    user.wait(lambda: not sync.running and user.find_all("Enter it"))
    user.settle()
    user.click("Enter password")
    user.fill("Password", PASSWORD)
    user.click("Save and sync")
    user.wait(lambda: not sync.running and "Mail · synced" in user.reads())
    assert user.find_all("Enter password") == []


def test_removing_asks_and_leaves_the_server_alone(user, mail, read):
    user.visit("settings", "accounts")
    user.click(f"Remove {ADDRESS}")
    user.click("Cancel")
    assert len(read(store.list_all)) == 1

    user.click(f"Remove {ADDRESS}")
    user.click("Remove")
    assert read(store.list_all) == []
    assert ADDRESS not in user.reads(user.window.page("settings"))
    assert mail.untouched()
