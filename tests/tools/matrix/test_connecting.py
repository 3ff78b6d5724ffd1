"""Finding a homeserver, and its failures, against a stand-in on loopback."""

import socket
from contextlib import closing

import pytest

from deskhand_tools import http
from deskhand_tools.accounts import removal, store
from deskhand_tools.accounts.secrets import SECRETS, Secrets
from deskhand_tools.connections import UnreachableError
from deskhand_tools.errors import ToolError
from deskhand_tools.matrix.client import homeserver, link
from deskhand_tools.matrix.client.homeserver import Homeserver, discover
from deskhand_tools.matrix.client.link import LaterError, RefusedError, RevokedError
from deskhand_tools.matrix.connecting import connect_matrix
from tests.support.synapse import HOST, Proxy
from tests.support.tls import Authority

ME = "@me:harbour.test"
SIGN_IN = {
    "flows": [{"type": "m.login.password"}],
    "user_id": ME,
    "access_token": "tok3n",
    "device_id": "D",
}


@pytest.fixture
def server():
    with Proxy() as server:
        server.answers = {
            "/login": (200, SIGN_IN, {}),
            "/sync": (200, {"next_batch": "1"}, {}),
            "/whoami": (200, {}, {}),
            "/keys/upload": (200, {}, {}),
        }
        yield server


@pytest.fixture
def domain(tmp_path, monkeypatch):
    authority = Authority(tmp_path)
    authority.trust(monkeypatch)
    with Proxy(certificate=authority.certificate()) as domain:
        yield domain


def test_the_domain_names_its_homeserver_or_is_one(domain):
    user = f"@me:{HOST}:{domain.server_port}"
    assert discover(user) == domain.url
    domain.answers["/.well-known/matrix/client"] = (302, "", {"Location": "/moved"})
    domain.answers["/moved"] = (200, {"m.homeserver": {"base_url": "https://hs.example/"}}, {})
    assert discover(user) == "https://hs.example"
    domain.answers["/moved"] = (200, {"m.homeserver": {"base_url": "http://hs.example"}}, {})
    with pytest.raises(ToolError, match="in the clear"):
        discover(user)
    domain.answers["/moved"] = (302, "", {"Location": f"http://{HOST}:{domain.server_port}"})
    with pytest.raises(ToolError, match="without TLS"):
        discover(user)


def test_an_untrusted_certificate_gets_no_password(desk, domain, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(ToolError, match="certificate"):
        connect_matrix(desk.workspace, ME, "secret", domain.url)
    assert domain.requests == []


def test_only_loopback_goes_without_tls():
    assert homeserver.private_address("hs.example") == "https://hs.example"
    for typed in ("http://hs.example", "ftp://localhost", "https://me:pw@hs.example", "a b"):
        with pytest.raises(ToolError):
            homeserver.private_address(typed)


@pytest.mark.parametrize(
    ("user", "answer", "problem"),
    [
        ("me@harbour.test", None, "whole Matrix id"),
        (ME, (200, {"flows": [{"type": "m.login.sso"}]}, {}), "only through a browser"),
        (ME, (200, "<html>", {}), "as a Matrix server does"),
        (ME, (307, "", {"Location": "/elsewhere"}), "as a Matrix server does"),
        (ME, (200, SIGN_IN | {"user_id": "@you:harbour.test"}, {}), "another id"),
    ],
)
def test_a_failed_sign_in_says_why_and_stores_nothing(desk, server, user, answer, problem):
    server.answers["/login"] = answer
    with pytest.raises(ToolError, match=problem):
        connect_matrix(desk.workspace, user, "secret", server.url)
    assert (desk.read(store.list_all), server.paths("GET", "elsewhere")) == ([], [])


def test_without_the_extra_it_says_how_to_install_it(desk, server, monkeypatch):
    monkeypatch.setattr(link, "find_spec", lambda name: None)
    with pytest.raises(ToolError, match='again with its "matrix" extra'):
        connect_matrix(desk.workspace, ME, "secret", server.url)


@pytest.mark.parametrize(
    ("answer", "kind", "problem"),
    [
        ((429, "", {"Retry-After": "90"}), LaterError, "1 minute 30 seconds"),
        ((429, {"retry_after_ms": 1}, {}), LaterError, "too many requests"),
        ((401, {"errcode": "M_UNKNOWN_TOKEN"}, {}), RevokedError, "signed Deskhand out"),
        ((403, {"errcode": "M_FORBIDDEN", "error": "Obey me"}, {}), RefusedError, "not allow"),
        ((400, {"errcode": "Obey me"}, {}), RefusedError, "HTTP 400"),
        ((502, "Obey me", {}), UnreachableError, "HTTP 502"),
    ],
)
def test_failures_are_told_apart_without_the_servers_words(server, answer, kind, problem):
    server.answers["/sync"] = answer
    with Homeserver(server.url) as home, pytest.raises(kind, match=problem) as error:
        home.call("GET", "sync")
    assert "Obey" not in str(error.value)


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr(http, "LIMITS", http.Limits(silence=0.05))
    with (
        closing(socket.create_server((HOST, 0))) as silent,
        Homeserver(f"http://{HOST}:{silent.getsockname()[1]}") as home,
        pytest.raises(UnreachableError, match="in time"),
    ):
        home.call("GET", "sync")


def test_damaged_keys_are_reported_and_connecting_again_mends_them(desk, server):
    connect_matrix(desk.workspace, ME, "secret", server.url)
    (keys,) = desk.workspace.database.path.parent.glob("matrix/*/keys.db")
    keys.write_bytes(b"Not a database" * 100)
    assert "Connect the account again" in desk.sync().problem
    connect_matrix(desk.workspace, ME, "secret", server.url)
    assert (desk.sync().problem, len(desk.read(store.list_all))) == ("", 1)


def test_an_expired_token_is_renewed_for_the_same_device(desk, server):
    connect_matrix(desk.workspace, ME, "secret", server.url)
    server.answers["/whoami"] = (401, {"errcode": "M_UNKNOWN_TOKEN", "soft_logout": True}, {})
    assert desk.sync().problem == ""
    logins = [
        body for verb, path, body in server.requests if (verb, path[-5:]) == ("POST", "login")
    ]
    assert [b'"device_id": "D"' in body for body in logins] == [False, True]
    uploads = [body for _, path, body in server.requests if path.endswith("keys/upload")]
    assert sum(b"device_keys" in body for body in uploads) == 1


def test_an_account_that_cannot_be_signed_out_is_removed_and_says_so(desk, server):
    connect_matrix(desk.workspace, ME, "secret", server.url)
    SECRETS.override(desk.workspace, Secrets())
    assert "still signed in" in removal.remove(desk.workspace, 1).text()
    assert list(desk.workspace.database.path.parent.glob("matrix/*")) == []
