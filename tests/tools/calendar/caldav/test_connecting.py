"""Finding the calendars, and who gets to see the password."""

import base64
import hashlib
import logging
import re
import socket
import zipfile
from contextlib import closing

import pytest

from deskhand_tools import http
from deskhand_tools.accounts import store
from deskhand_tools.calendar.caldav import connecting, subscriptions
from deskhand_tools.dav.connecting import _checked
from deskhand_tools.dav.session import Session, StrangerError
from deskhand_tools.errors import ToolError
from tests.support.dav_server import HOST, PASSWORD, USER, DavServer, event
from tests.support.tls import Authority

BASIC = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()


@pytest.fixture
def authority(tmp_path, monkeypatch):
    authority = Authority(tmp_path)
    authority.trust(monkeypatch)
    return authority


@pytest.fixture
def refused(desk, workspace):
    """Tries to connect, checks that nothing was stored, and gives the error."""

    def connect(url, user=USER, password=PASSWORD):
        with pytest.raises(ToolError) as caught:
            connecting.connect_caldav(workspace, url, user, password)
        assert desk.read(store.list_all) == []
        return str(caught.value)

    return connect


@pytest.mark.parametrize("path", ["", f"{USER}/", f"{USER}/work", ".well-known/caldav", "no/such"])
def test_any_address_on_the_server_leads_to_the_calendars(server, desk, workspace, path):
    card = connecting.connect_caldav(workspace, server.url + path, USER, PASSWORD)
    assert card.items[0].line() == f"{USER} on {HOST}, Work"
    assert (desk.titles(), server.writes) == (["Audit", "Briefing"], [])


def test_the_calendar_whose_address_was_typed_takes_new_events(server, workspace):
    server.add_calendar("Club")
    card = connecting.connect_caldav(
        workspace, f"{HOST}:{server.port}/{USER}/work/", USER, PASSWORD, True
    )
    assert card.items[0].detail == "Work, Club"


def test_connecting_again_keeps_the_copy(dav, desk, workspace):
    ref = desk.ref("a")
    connecting.connect_caldav(workspace, f"{dav.url}{USER}/", USER, PASSWORD)
    assert (len(desk.read(store.list_all)), desk.ref("a")) == (1, ref)


def test_tls_with_a_trusted_certificate(tmp_path, authority, desk, workspace):
    with DavServer(tmp_path, authority.certificate()) as server:
        server.add_calendar()
        connecting.connect_caldav(workspace, f"{HOST}:{server.port}", USER, PASSWORD)
        desk.approve(desk.add("Lunch"))
        assert server.titles() == ["Lunch"]


@pytest.mark.parametrize("fault", ["another name", "unknown issuer"])
def test_a_wrong_certificate_is_told_nothing(tmp_path, authority, refused, monkeypatch, fault):
    certificate = authority.certificate("other.example" if fault == "another name" else HOST)
    if fault == "unknown issuer":
        monkeypatch.delenv("SSL_CERT_FILE")
    with DavServer(tmp_path, certificate) as server:
        assert re.search("certificate .* the password was not sent", refused(server.url))
        assert server.requests == []


def test_failures_say_what_to_do(server, refused):
    assert "app password" in refused(server.url, password="wrong")
    assert len(server.requests) == 1
    assert "one line" in refused(server.url, user="a\nb")
    assert "encrypted connection" in refused(f"https://{HOST}:{server.port}")
    server.before = lambda request: (200, {"Content-Type": "text/html"}, b"<p>Welcome")
    assert "No calendar service" in refused(server.url)
    server.before = lambda request: (502, {}, b"")
    assert "502 Bad Gateway. Try again later" in refused(server.url)


def test_a_closed_port_and_a_silent_server(refused, monkeypatch):
    monkeypatch.setattr(http, "LIMITS", http.Limits(silence=0.05))
    with socket.socket() as listener:
        listener.bind((HOST, 0))
        url = f"http://{HOST}:{listener.getsockname()[1]}/"
        assert "Nothing answers" in refused(url)
        listener.listen()
        assert "did not answer in time" in refused(url)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("http://calendar.example/", "in the clear"),
        ("https://me:secret@calendar.example/", "without a user name"),
        ("webcal://calendar.example/a.ics", "subscription"),
        ("https://calendar.example:port/", "not a web address"),
        ("two words", "not a web address"),
        ("", "not a web address"),
    ],
)
def test_an_unusable_address_is_refused_by_reading_it(address, cause):
    with pytest.raises(ToolError, match=cause):
        _checked(address, USER, PASSWORD, allow_plain=True)


@pytest.mark.parametrize("how", ["redirect", "link"])
def test_the_password_does_not_follow_to_another_server(server, tmp_path, refused, how):
    with DavServer(tmp_path / "other") as other:
        if how == "redirect":
            server.before = lambda request: (307, {"Location": other.url}, b"")
        else:
            link = (f">/{USER}/<".encode(), f">{other.url}{USER}/<".encode())
            server.after = lambda request, answer: (*answer[:2], answer[2].replace(*link))
        assert "the password was not sent there" in refused(server.url)
        assert other.requests == []


def test_only_the_providers_own_hosts_are_trusted():
    """This compares names; nothing is sent."""
    with closing(Session("https://cal.example/", USER, PASSWORD)) as session:
        session.require_trusted("https://eu.cal.example:443/home/")
        for url in ("http://cal.example/", "https://local.example/", "https://cal.example@x.test/"):
            with pytest.raises(StrangerError):
                session.require_trusted(url)


def test_netrc_is_not_read(server, workspace, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text(f"machine {HOST} login other password theirs\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    server.before = lambda request: (200, {}, event("a", "Audit").encode())
    subscriptions.subscribe(workspace, server.url)
    assert "authorization" not in server.requests[0].headers


def test_a_server_that_wants_digest_authentication(server, desk, workspace):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    def challenge(request):
        proof = md5(md5(USER, "dav", PASSWORD), "n1", md5(request.method, request.path))
        if proof not in request.headers.get("authorization", ""):
            return 401, {"WWW-Authenticate": 'Digest realm="dav", nonce="n1"'}, b""
        request.headers["authorization"] = f"Basic {BASIC}"
        return None

    server.before = challenge
    server.connect(workspace)
    desk.approve(desk.add("Lunch"))
    assert server.titles() == ["Audit", "Briefing", "Lunch"]


def test_the_password_is_in_no_file_log_or_export(server, deskhand, tmp_path, caplog):
    caplog.set_level(logging.WARNING)
    add = ("account", "add", "caldav", server.url, "--user", USER, "--password-stdin")
    printed = deskhand(*add, stdin=f"{PASSWORD}\n")
    printed += deskhand("call", "create_event", "title=Lunch", "when=Thursday 12:00")
    printed += deskhand("approve", 1) + deskhand(
        "export", "--json", "--from", "2026-10-01", "--to", "2026-11-01"
    )
    server.online = False
    printed += deskhand("sync", status=1) + deskhand("account", "list", "--json")
    deskhand("backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        contents = [backup.read(name) for name in backup.namelist()]
    contents += [path.read_bytes() for path in (tmp_path / "home").rglob("*") if path.is_file()]
    everything = b"".join([*contents, printed.encode(), caplog.text.encode()])
    assert "Lunch" in server.titles()
    assert b"Lunch" in everything
    assert not any(secret.encode() in everything for secret in ("medlar", BASIC))
