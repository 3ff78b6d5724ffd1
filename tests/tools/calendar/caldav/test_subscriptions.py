"""Read-only calendars from an .ics address, which is a secret."""

import gzip

import pytest

from deskhand_tools import http
from deskhand_tools.accounts import store
from deskhand_tools.accounts.secrets import SECRETS, PasswordNeededError, Secrets
from deskhand_tools.calendar.caldav import subscriptions
from deskhand_tools.errors import ToolError
from tests.support.dav_server import HOST, DavServer, event, first_event
from tests.support.tls import Authority

TOKEN = "private-7f3a91"


def publish(server, stamp="20261001T", **titles):
    events = "".join(first_event(event(uid, title)).dump() for uid, title in titles.items())
    text = f"BEGIN:VCALENDAR\r\nX-WR-CALNAME:Team\r\n{events}END:VCALENDAR\r\n"
    server.feed = text.replace("20261001T", stamp).encode()
    server.before = lambda request: (200, {"Content-Encoding": "gzip"}, gzip.compress(server.feed))


@pytest.fixture
def feed(tmp_path, monkeypatch, workspace):
    authority = Authority(tmp_path)
    authority.trust(monkeypatch)
    with DavServer(tmp_path, authority.certificate()) as server:
        publish(server, a="Audit", b="Briefing")
        server.address = f"webcal://{HOST}:{server.port}/{TOKEN}/basic.ics"
        server.card = subscriptions.subscribe(workspace, server.address)
        yield server


def test_a_subscription_follows_its_feed_and_is_read_only(feed, desk):
    assert (desk.titles(), list(desk.calendars())) == (["Audit", "Briefing"], ["Team"])
    publish(feed, "20261002T", a="Audit", b="Briefing")
    assert desk.sync().headline == "Synced, no changes"
    publish(feed, a="Review", c="Call")
    desk.sync()
    assert desk.titles() == ["Call", "Review"]
    with pytest.raises(ToolError, match="read-only"):
        desk.delete("a")
    assert desk.add("Mine").card.headline == "Event added"
    assert feed.writes == []


def test_the_address_is_kept_like_a_password(feed, desk, workspace, tmp_path):
    feed.before = lambda request: (404, {}, b"")
    with pytest.raises(ToolError, match="address again") as caught:
        desk.sync()
    files = b"".join(path.read_bytes() for path in (tmp_path / "home").glob("*.db*"))
    assert b"Briefing" in files
    assert TOKEN.encode() not in files + f"{feed.card.text()} {caught.value}".encode()
    SECRETS.override(workspace, Secrets())
    with pytest.raises(PasswordNeededError):
        desk.sync()


def test_the_shared_password_is_never_taken_for_the_address(feed, desk, workspace, monkeypatch):
    SECRETS.override(workspace, Secrets())
    monkeypatch.setenv("DESKHAND_PASSWORD", feed.address)
    with pytest.raises(PasswordNeededError) as raised:
        desk.sync()
    assert "DESKHAND_PASSWORD_1" in raised.value.command_hint
    monkeypatch.setenv("DESKHAND_PASSWORD_1", feed.address)
    assert desk.sync().headline == "Synced, no changes"


def test_subscribing_again_adds_no_second_copy(feed, desk, workspace):
    for _ in ("with the address at hand", "after a restart with no keyring"):
        subscriptions.subscribe(workspace, feed.address)
        SECRETS.override(workspace, Secrets())
    assert len(desk.read(store.list_all)) == 1


def test_a_feed_that_is_cut_off_empty_or_no_calendar_deletes_nothing(feed, desk):
    whole = feed.feed
    for feed.feed, cause in (
        (whole[: whole.rindex(b"BEGIN:VEVENT")], "cut off"),
        (b"<html>Sign in</html>", "not a calendar"),
        (b"BEGIN:VCALENDAR\r\nEND:VCALENDAR\r\n", "lost all its events"),
    ):
        with pytest.raises(ToolError, match=cause):
            desk.sync()
    assert desk.titles() == ["Audit", "Briefing"]


def test_the_size_limit_counts_what_is_unpacked(feed, desk, monkeypatch):
    monkeypatch.setattr(http, "LIMITS", http.Limits(megabytes=1))
    feed.feed += b" " * 1_000_000
    with pytest.raises(ToolError, match="limit of 1 MB"):
        desk.sync()


def test_redirects_are_followed_but_not_out_of_tls(feed, desk, tmp_path):
    serve = feed.before
    feed.before = lambda r: serve(r) if r.path == "/new" else (302, {"Location": "/new"}, b"")
    assert desk.sync().headline == "Synced, no changes"
    with DavServer(tmp_path / "plain") as plain:
        feed.before = lambda request: (302, {"Location": plain.url}, b"")
        with pytest.raises(ToolError, match="without TLS"):
            desk.sync()
        assert plain.requests == []


def test_an_address_is_read_as_https():
    assert subscriptions._checked(" http://feed.example/a?b ") == "https://feed.example/a?b"
    with pytest.raises(ToolError, match="starts with https"):
        subscriptions._checked("ftp://feed.example/a")


@pytest.mark.parametrize("lost", [b"END:VEVENT\r\n", b"BEGIN:VEVENT\r\n", b"DTSTART"])
def test_a_damaged_event_keeps_its_last_version_and_is_flagged(feed, desk, call, lost):
    publish(feed, a="Review", b="Debrief")
    feed.feed = feed.feed.replace(lost, b"", 1)
    assert "could not be read" in desk.sync().text()
    assert desk.titles() == ["Audit", "Debrief"]
    answer = call("find_free_time", when="tomorrow").card.text()
    assert "1 event could not be read" in answer
    assert "Synced just now" in answer
    publish(feed, a="Review", b="Debrief")
    desk.sync()
    assert "could not be read" not in call("list_events").card.text()


def test_an_unchanged_feed_is_not_downloaded_again(feed, desk):
    def serve(request):
        same = request.headers.get("if-none-match") == '"v1"'
        return (304, {}, b"") if same else (200, {"ETag": '"v1"'}, feed.feed)

    feed.before = serve
    desk.sync()
    feed.feed = b"not asked for"
    assert desk.sync().headline == "Synced, no changes"
    assert desk.titles() == ["Audit", "Briefing"]


def test_only_microsofts_feeds_are_asked_as_a_browser(feed, workspace):
    assert feed.requests[-1].headers["user-agent"].startswith("Deskhand/")
    subscriptions.subscribe(workspace, feed.address.replace(TOKEN, "owa/calendar/x"), "Office")
    assert "Chrome/" in feed.requests[-1].headers["user-agent"]
