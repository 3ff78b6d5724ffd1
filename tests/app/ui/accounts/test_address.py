"""Connecting from an address, and signing in again, in the window."""

import pytest
from PySide6.QtGui import QDesktopServices, QGuiApplication

from deskhand_tools.accounts import store
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import messages
from tests.support import keyrings, oauth_rig, own_domain
from tests.support.desk import Desk
from tests.support.mail_servers import ADDRESS, PASSWORD, USER, letter

AGREE = "Let Deskhand fetch from this account in the background"


@pytest.fixture(scope="module")
def oauth_servers():
    with oauth_rig.servers() as servers:
        yield servers


@pytest.fixture
def rig(shell, workspace, tmp_path, monkeypatch, oauth_servers):
    keyrings.install(tmp_path, monkeypatch)
    with oauth_rig.provider(workspace, tmp_path, *oauth_servers) as rig:
        yield rig


@pytest.fixture(autouse=True)
def opened(monkeypatch):
    """The pages that the browser was asked to open."""
    urls = []
    record = lambda url: not urls.append(bytes(url.toEncoded().data()).decode())  # noqa: E731
    monkeypatch.setattr(QDesktopServices, "openUrl", record)
    return urls


@pytest.fixture
def sign_in(user, rig, opened):
    def run(button, **choices):
        user.click(button, settle=False)
        user.wait(lambda: opened)
        rig.oidc.browse(opened.pop(), **choices)
        user.settle()

    return run


def look_up(user, address):
    user.visit("settings", "accounts")
    user.click("Connect an email address")
    user.fill("Email address", address)
    user.click("Continue")


@pytest.mark.servers
def test_sign_in_refresh_revocation_and_signing_in_again(
    user, rig, sign_in, syncer, read, call, toolbox
):
    look_up(user, ADDRESS)
    assert "Found at Example" in user.reads()
    assert user.find_all("Password") == user.unnamed() == []
    assert not user.find("Sign in with Example").isEnabled()
    user.find(AGREE).click()
    user.find("Contacts").click()
    sign_in("Sign in with Example")
    syncer.rest()
    assert [account.kind for account in read(store.list_all)] == ["mail", "caldav"]

    rig.imap.add(letter("Welcome"))
    rig.oidc.expire()
    syncer.run()
    assert [message.subject for message in read(messages.list_all)] == ["Welcome"]

    rig.oidc.revoke()
    with pytest.raises(ToolError, match="Not sent yet"):
        Desk(toolbox).approve(call("send_email", to="noor@example.com", body="Hi"))
    syncer.run()
    assert syncer.notices[-1].text == f"Deskhand is signed out of {ADDRESS}."
    sign_in("Sign in again", refuse="all")
    assert "not allowed" in user.dialog().error.label.text()
    sign_in("Try again")
    syncer.rest()
    assert [account.problem for account in read(store.list_all)] == ["", ""]
    assert len(rig.smtp.received) == 1


@pytest.mark.servers
def test_a_closed_browser_can_be_opened_again_or_given_up(user, window, rig, opened, read):
    look_up(user, ADDRESS)
    user.find(AGREE).click()
    user.click("Sign in with Example", settle=False)
    user.wait(lambda: opened)
    user.click("Open again", settle=False)
    user.click("Copy link", settle=False)
    assert opened == [QGuiApplication.clipboard().text()] * 2
    user.click("Cancel")
    assert (user.dialog(), read(store.list_all)) == (None, [])
    assert not window.toast.isVisible()


@pytest.mark.servers
def test_with_no_client_a_guide_leads_to_ones_own(user, workspace, rig, sign_in, read):
    rig.describe(workspace, client_id="", needs_secret=True)
    look_up(user, ADDRESS)
    user.click("Set up sign-in…")
    user.fill("Client ID", "with-secret")
    user.click("Save")
    assert "secret too" in user.reads()
    user.fill("Client secret", "client-secret")
    user.click("Save")
    user.find(AGREE).click()
    sign_in("Sign in with Example", refuse="calendar")
    assert "Calendars and tasks could not be connected" in user.reads()
    assert [account.kind for account in read(store.list_all)] == ["mail", "carddav"]


def test_each_provider_is_asked_only_for_what_it_needs(user, monkeypatch):
    own_domain.isolate(monkeypatch)
    look_up(user, "robin@gmail.com")
    assert user.find_all("Password") == []
    user.click("Use an app password")
    assert "2-Step Verification" in user.reads()
    assert user.find_all("Calendars") == user.find_all("User name") == []

    user.fill("Email address", "robin@outlook.com")
    assert user.find_all("Password") == []
    user.click("Continue")
    assert user.find_all("Use an app password") == []
    user.click("Set up sign-in…")
    assert "http://localhost" in user.reads()
    assert user.find_all("Client secret") == user.unnamed() == []


def test_a_domains_own_servers_take_one_password(user, tmp_path, monkeypatch, read):
    with own_domain.serving(tmp_path, monkeypatch):
        look_up(user, f"{USER}@unknown.example")
        assert "No mail, calendar or contacts server" in user.reads()
        user.fill("Email address", f"{USER}@{own_domain.DOMAIN}")
        user.click("Continue")
        user.fill("User name", USER)
        user.fill("Password", PASSWORD)
        user.find(AGREE).click()
        user.click("Connect")
    assert [account.kind for account in read(store.list_all)] == ["mail", "caldav", "carddav"]
