"""Signing in, renewing and losing a grant, against oidc-provider and the servers behind it."""

import re
import socket
import subprocess
import sys
import time
from functools import partial
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest

from deskhand_tools.accounts import credentials, removal, store
from deskhand_tools.accounts.oauth import grant, issuers, redirect
from deskhand_tools.accounts.oauth.signing_in import Browser, sign_in_again
from deskhand_tools.accounts.syncing import sync_all
from deskhand_tools.connect import connecting, discovery
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import messages
from deskhand_tools.mail.connecting import connect_mail
from tests.support.dav_server import DROP, card, event
from tests.support.desk import Desk
from tests.support.mail_servers import ADDRESS, HOST, PASSWORD, USER, SmtpServer, letter

pytestmark = pytest.mark.servers
ALL = ("mail", "caldav", "carddav")
RENEWING = """
from deskhand.bootstrap import Services
from deskhand_tools.accounts import credentials, store

workspace = Services().workspace
with workspace.reading() as ctx:
    account = store.get(ctx, 1)
grant, token = credentials.of(workspace, account), ""
print(flush=True)
input()
for _ in range(8):
    token = grant.token(refused=token)
"""


@pytest.fixture
def desk(toolbox):
    return Desk(toolbox)


@pytest.fixture
def connect(workspace, rig):
    def run(*kinds, browser=None, **choices):
        request = connecting.Request(discovery.find(workspace, ADDRESS), kinds or ["mail"])
        browser = browser or Browser(partial(rig.oidc.browse, **choices))
        return connecting.with_browser(workspace, request, browser)

    return run


@pytest.fixture
def an_hour_later(monkeypatch):
    class Later:
        time = staticmethod(lambda: time.time() + 3600)

    return lambda: monkeypatch.setattr(grant, "time", Later)


def problems(workspace):
    return [report.problem for report in sync_all(workspace, eager=True) if report.problem]


def test_one_sign_in_serves_mail_calendars_and_contacts(
    workspace, desk, rig, connect, keyring, call
):
    rig.imap.add(letter("Welcome"))
    rig.dav.put(card("n", "Noor Haddad"), "People")
    before = len(rig.oidc.issued())
    assert connect(*ALL).failures == ()
    assert problems(workspace) == []
    assert [one.subject for one in desk.read(messages.list_all)] == ["Welcome"]
    assert [one.kind for one in desk.read(store.list_all)] == list(ALL)
    assert "Haddad" in call("find_contact", name="Noor").card.text()
    assert len(rig.oidc.issued()) == before + 1
    assert len(keyring.entries()) > 1  # In parts.

    token = rig.oidc.issued()[-1]["access_token"]
    for number in (1, 2):
        removal.remove(workspace, number)
    assert problems(workspace) == []
    assert "your provider's list of apps" in removal.remove(workspace, 3).text()
    assert keyring.entries() == {}
    assert rig.oidc.allows(token, "mail")  # Revoking it could sign out other computers.


def test_a_client_with_a_secret_is_sent_back_to_localhost(workspace, rig, connect, an_hour_later):
    rig.describe(workspace, redirect_host="localhost")
    issuers.set_client(workspace, "example", "with-secret", "wrong")
    with pytest.raises(ToolError, match="does not accept Deskhand's client"):
        connect()
    issuers.set_client(workspace, "example", "with-secret", "client-secret")
    connect()
    issuers.set_client(workspace, "example", "public")  # A grant stays with its own client.
    an_hour_later()
    assert problems(workspace) == []


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"edit": lambda url: re.sub(r"state=", "state=%C3%A9", url)}, "another sign-in"),
        ({"edit": lambda url: re.sub(r"state=", "other=", url)}, "another sign-in"),
        ({"edit": lambda url: re.sub(r"code=", "code=x", url)}, "did not complete"),
        ({"refuse": "all"}, "not allowed"),
        ({"refuse": "mail"}, "tick every box"),
        ({"user": "noor@example.org"}, "signed in as 'noor@example.org'"),
    ],
)
def test_a_sign_in_that_goes_wrong_stores_nothing(desk, connect, keyring, choices, message):
    with pytest.raises(ToolError, match=message):
        connect(**choices)
    assert (desk.read(store.list_all), keyring.entries()) == ([], {})


def test_a_closed_browser_ends_the_wait_and_frees_the_port(connect, monkeypatch):
    opened = []
    with pytest.raises(ToolError, match="cancelled"):
        connect(browser=Browser(opened.append, stopped=lambda: True))
    monkeypatch.setattr(redirect, "WAIT_MINUTES", 0)
    with pytest.raises(ToolError, match="may have been closed"):
        connect(browser=Browser(opened.append))
    first, second = (dict(parse_qsl(urlsplit(url).query)) for url in opened)
    assert first["state"] != second["state"]
    assert first["code_challenge"] != second["code_challenge"]
    socket.create_server((HOST, urlsplit(second["redirect_uri"]).port)).close()


def test_a_browsers_other_requests_do_not_end_the_wait(rig, connect):
    def browse(url):
        back = dict(parse_qsl(urlsplit(url).query))["redirect_uri"]
        with socket.create_connection((HOST, urlsplit(back).port)):  # Opened ahead, never used.
            assert httpx2.get(f"{back}/favicon.ico", trust_env=False).status_code == 404
            assert "go back to Deskhand" in rig.oidc.browse(url)

    assert connect(browser=Browser(browse)).failures == ()


def test_what_was_allowed_is_connected_and_the_rest_is_named(desk, connect):
    (failure,) = connect(*ALL, refuse="contacts").failures
    assert failure.startswith("Contacts could not be connected. Access was not allowed")
    assert [one.kind for one in desk.read(store.list_all)] == ["mail", "caldav"]


def test_an_old_token_is_renewed_before_it_is_used(workspace, rig, connect, an_hour_later):
    connect("caldav")
    first = rig.oidc.issued()[-1]
    an_hour_later()
    assert problems(workspace) == []
    assert rig.oidc.issued()[-1]["refresh_token"] != first["refresh_token"]
    assert all(request.status for request in rig.dav.requests)


def test_a_token_that_ends_early_is_renewed_by_imap_and_smtp(workspace, desk, rig, connect, call):
    connect()
    rig.oidc.expire()
    assert problems(workspace) == []
    rig.oidc.expire()
    desk.approve(call("send_email", to="noor@example.com", body="Hi"))
    assert len(rig.smtp.received) == 1


def test_a_token_that_ends_during_a_calendar_sync_is_renewed(workspace, rig, connect, call):
    connect("caldav")
    rig.dav.put(event("a", "Dentist"))
    rig.dav.after = lambda request, answer: rig.oidc.expire()
    assert problems(workspace) == []
    assert "Dentist" in call("list_events", when="tomorrow").card.text()


def test_a_mail_session_that_ends_with_its_token_is_opened_again(workspace, desk, rig, connect):
    connect()
    rig.imap.add(letter("Welcome"))
    faults = [b"OK Done\r\n* BYE Session invalidated - AccessTokenExpired"]
    rig.imap_relay.refuse = lambda data: b" LIST " in data and faults and faults.pop()
    assert (problems(workspace), faults) == ([], [])
    assert len(desk.read(messages.list_all)) == 1


def test_a_server_that_drops_does_not_cost_the_sign_in(workspace, rig, connect):
    connect("mail", "caldav")
    rig.oidc.expire()
    rig.token_relay.cut_at = lambda data: True
    assert [("dropped" in problem) for problem in problems(workspace)] == [True, True]
    rig.token_relay.cut_at = lambda data: False
    rig.imap_relay.cut_at = lambda data: len(data) > 500
    rig.dav.after = lambda request, answer: DROP
    assert [("connection" in problem) for problem in problems(workspace)] == [True, True]
    rig.imap_relay.cut_at, rig.dav.after = lambda data: False, lambda request, answer: None
    assert problems(workspace) == []


@pytest.mark.parametrize(
    "answer",
    [
        (503, {}, b"<html>Down</html>"),
        (200, {}, b"[]"),
        (200, {}, b'{"access_token": "two\\r\\nlines"}'),
        (200, {}, b'{"access_token": 5}'),
        (400, {}, b'{"error": "temporarily_unavailable", "error_description": "Quoted"}'),
    ],
)
def test_a_faulty_answer_is_no_revocation(workspace, rig, connect, answer):
    connect()
    rig.oidc.expire()
    rig.dav.before = lambda request: answer
    rig.describe(workspace, token_endpoint=rig.dav.url)
    assert problems(workspace) == ["Example's sign-in service is busy or down. Try again later."]


def test_microsofts_closed_services_are_named(rig, connect, keyring):
    rig.smtp.refusal = "535 5.7.139 Unsuccessful, SmtpClientAuthentication is disabled"
    with pytest.raises(ToolError, match="Ask your administrator"):
        connect()
    closed = b"NO User is authenticated but not connected."
    rig.imap_relay.refuse = lambda data: b"AUTHENTICATE" in data and closed
    with pytest.raises(ToolError, match="Allow IMAP"):
        connect()
    assert keyring.entries() == {}


def test_what_is_approved_while_revoked_goes_out_once(workspace, desk, rig, connect, call, keyring):
    connect(*ALL)
    entries = len(keyring.entries())
    rig.oidc.revoke()
    with pytest.raises(ToolError, match=r"Not sent yet.*Sign in again"):
        desk.approve(call("send_email", to="noor@example.com", body="Hi"))
    waiting = desk.approve(call("create_event", title="Audit", when="tomorrow 10am"))
    assert "Sign in again" in waiting.card.text()
    assert [problem.endswith("Sign in again.") for problem in problems(workspace)] == [True] * 3
    assert (rig.smtp.received, rig.dav.titles()) == ([], [])

    sign_in_again(workspace, desk.read(store.get, 2), Browser(rig.oidc.browse))
    assert problems(workspace) == problems(workspace) == []
    assert (len(rig.smtp.received), rig.dav.titles()) == (1, ["Audit"])
    assert len(keyring.entries()) == entries


def test_two_programs_renew_in_turn(workspace, desk, rig, connect):
    connect()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", RENEWING], **pipes) as other:
        ours, token = credentials.of(workspace, desk.read(store.get, 1)), ""
        other.stdout.readline()
        print(file=other.stdin, flush=True)
        for _ in range(8):
            token = ours.token(refused=token)
    assert (other.returncode, problems(workspace)) == (0, [])


def test_a_password_takes_over_from_a_grant_that_others_share(workspace, desk, rig, connect):
    connect("mail", "caldav")
    with SmtpServer() as smtp:
        servers = {"imap": f"{HOST}:{rig.imap.port}", "smtp": f"{HOST}:{smtp.port}"}
        connect_mail(workspace, ADDRESS, PASSWORD, user=USER, allow_plain=True, **servers)
    assert [one.issuer for one in desk.read(store.list_all)] == ["", "example"]
    assert problems(workspace) == []
