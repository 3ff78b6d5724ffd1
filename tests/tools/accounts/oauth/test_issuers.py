"""The known issuers, and the files that give them a client. Nothing here uses the network."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from deskhand_tools.accounts.oauth import issuers
from deskhand_tools.accounts.oauth.signing_in import Browser, sign_in
from deskhand_tools.errors import ToolError


def page(workspace, key, kinds):
    """The sign-in page's address and query. The sign-in is given up before any request."""
    opened, issuer = [], issuers.set_client(workspace, key, "my-id", "my-secret")
    with pytest.raises(ToolError, match="cancelled"):
        sign_in(workspace, issuer, "a+b@own.example", kinds, Browser(opened.append, lambda: True))
    assert "my-secret" not in opened[0]
    return opened[0].partition("?")[0], dict(parse_qsl(urlsplit(opened[0]).query))


def test_no_client_is_built_in(workspace):
    assert [issuer.client_id for issuer in issuers.list_all(workspace)] == ["", ""]


def test_google_is_asked_only_for_what_was_chosen(workspace):
    url, query = page(workspace, "google", ["caldav"])
    assert url == "https://accounts.google.com/o/oauth2/v2/auth"
    assert query["scope"] == "openid email https://www.googleapis.com/auth/calendar"
    assert query["redirect_uri"].startswith("http://127.0.0.1:")
    assert (query["login_hint"], query["code_challenge_method"]) == ("a+b@own.example", "S256")


def test_microsoft_is_asked_for_lasting_access_at_localhost(workspace):
    _, query = page(workspace, "microsoft", ["mail"])
    assert query["scope"].startswith("offline_access https://outlook.office.com/IMAP.")
    assert query["redirect_uri"].startswith("http://localhost:")


def test_the_users_client_replaces_the_packagers_whole(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(issuers, "BUILT_IN", tmp_path / "built-in.json")
    issuers.BUILT_IN.write_text('{"google": {"client_id": "theirs", "client_secret": "too"}}')
    assert issuers.get(workspace, "Google").client_secret == "too"
    own = workspace.database.path.with_name(issuers.FILE)
    own.write_text('{"google": {"client_id": "mine"}}', encoding="utf-8-sig")
    google = issuers.get(workspace, "google")
    assert (google.client_id, google.client_secret) == ("mine", "")


@pytest.mark.parametrize("client_id", [" ", "two words", "a\nb", "é", "x" * 301])
def test_what_is_no_client_id_is_refused(workspace, client_id):
    with pytest.raises(ToolError, match="client ID"):
        issuers.set_client(workspace, "microsoft", client_id)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{\n,", "at line 2"),
        ("[]", "one object for each"),
        (" " * 100_001, "over the limit"),
        ({"google": {"token_endpoint": "http://own.example/"}}, "token_endpoint .* https"),
        ({"google": {"token_endpoint": ""}}, "token_endpoint .* https"),
        ({"google": {"token_endpoint": "https:///token"}}, "token_endpoint .* https"),
        ({"google": {"clientid": "x"}}, "google.clientid"),
        ({"own": {"client_id": "x"}}, "own.authorization_endpoint"),
        ({"google": {"imap": {"host": "own.example", "port": 1, "security": "plain"}}}, "clear"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_faulty_file_is_explained(workspace, content, message):
    text = content if isinstance(content, str) else json.dumps(content)
    workspace.database.path.with_name(issuers.FILE).write_text(text)
    with pytest.raises(ToolError, match=message):
        issuers.list_all(workspace)
