"""Finding and connecting what an address has."""

import json

import pytest

from deskhand_tools.connect.discovery import find
from deskhand_tools.errors import ToolError
from tests.support import commands, own_domain
from tests.support.mail_servers import PASSWORD, USER
from tests.support.own_domain import DOMAIN

ADDRESS = f"{USER}@{DOMAIN}"


@pytest.fixture
def records(monkeypatch):
    return own_domain.isolate(monkeypatch)[0]


@pytest.fixture
def domain(tmp_path, monkeypatch):
    with own_domain.serving(tmp_path, monkeypatch) as domain:
        yield domain


@pytest.fixture
def deskhand(capsys, monkeypatch):
    return commands.runner(capsys, monkeypatch, PASSWORD)


@pytest.mark.parametrize(
    ("address", "exchanger", "provider", "titles", "with_browser"),
    [
        (" A@GMail.com ", "", "Google", "Mail, Calendars, Contacts", True),
        (ADDRESS, "aspmx.l.google.com", "Google", "Mail, Calendars, Contacts", True),
        ("a@hotmail.com", "", "Microsoft", "Mail", True),
        (ADDRESS, "own-example.mail.protection.outlook.com", "Microsoft", "Mail", True),
        (ADDRESS, "own-example.a-v1.mx.microsoft", "Microsoft", "Mail", True),
        ("a@me.com", "", "iCloud", "Mail, Calendars, Contacts", False),
        (ADDRESS, "in1.messagingengine.com", "Fastmail", "Mail, Calendars and tasks, Contacts", 0),
        ("a@ymail.com", "", "Yahoo", "Mail", False),
    ],
)
def test_a_known_provider_is_told_by_its_domain_or_its_mail_server(
    workspace, records, address, exchanger, provider, titles, with_browser
):
    records[DOMAIN] = [(exchanger, 25)]
    found = find(workspace, address)
    assert (found.provider, bool(found.issuer)) == (provider, with_browser)
    assert ", ".join(offer.title for offer in found.offers) == titles


def test_a_password_opens_googles_mail_alone_and_nothing_of_microsofts(workspace, records):
    google = find(workspace, "a#b@gmail.com")
    assert google.offers[1].url.endswith("/caldav/v2/a%23b@gmail.com/user")
    assert [offer.kind for offer in google.with_password().offers] == ["mail"]
    microsoft = find(workspace, "a@outlook.com")
    assert "subscribe" in microsoft.missing
    with pytest.raises(ToolError, match="takes no password"):
        microsoft.with_password()


def test_nothing_found_says_what_to_do(workspace, records):
    records[DOMAIN] = [("mx.notgoogle.com", 25)]
    with pytest.raises(ToolError, match=f"No mail, calendar or contacts server .* {DOMAIN}"):
        find(workspace, ADDRESS)
    for text in ("", "robin", "a b@c.example", f"a@{'x' * 70}.example", "a@b..example"):
        with pytest.raises(ToolError):
            find(workspace, text)


def test_a_domains_own_servers_are_connected_with_one_password(domain, deskhand):
    shown = deskhand(f"account connect {ADDRESS} --dry-run")
    assert shown.count(": mail.own.example") == 3
    assert domain.smtp.logins == []
    assert not any("authorization" in request.headers for request in domain.dav.requests)

    line = f"account connect {ADDRESS} --user {USER} --password-stdin"
    assert "refused the user name or password" in deskhand(line, "wrong", status=1)
    assert "No account" in deskhand("account list")
    for _ in range(2):
        assert deskhand(line, PASSWORD).count("No system keyring") == 1
    kinds = [one["kind"] for one in json.loads(deskhand("account list --json"))]
    assert (kinds, domain.dav.writes) == (["mail", "caldav", "carddav"], [])


def test_a_server_outside_the_domain_is_not_offered(workspace, domain):
    domain.records[f"_carddavs._tcp.{DOMAIN}"] = [("other.example", 443)]
    domain.ports["other.example", 443] = domain.dav.port
    assert find(workspace, ADDRESS).missing == "Not found: contacts."
    domain.dav.before = lambda request: (301, {"Location": "https://other.example/"}, b"")
    assert find(workspace, ADDRESS).missing == "Not found: calendars and contacts."


def test_a_web_site_behind_a_password_is_not_taken_for_a_calendar_server(workspace, domain):
    site, locked = f"{USER}@{own_domain.NAME}", (401, {"WWW-Authenticate": "Basic"}, b"")
    assert [offer.kind for offer in find(workspace, site).offers] == ["caldav", "carddav"]
    domain.dav.before = lambda request: locked
    with pytest.raises(ToolError, match="No mail, calendar or contacts server"):
        find(workspace, site)
    assert find(workspace, ADDRESS).missing == ""  # Its SRV records name the server.
