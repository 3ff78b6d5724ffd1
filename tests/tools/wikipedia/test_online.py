"""Wikipedia's replies from a server on loopback: what is sent, who allows it, and what fails."""

import gzip
import re
import socket
import sqlite3
from contextlib import closing

import pytest

from deskhand_tools.connections import UnreachableError
from deskhand_tools.core import activity
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Pending
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError
from deskhand_tools.http import Limits
from deskhand_tools.network.backend import Radio
from deskhand_tools.network.simulated import SimulatedNetwork
from deskhand_tools.network.system import NETWORK
from deskhand_tools.wikipedia import connecting, opening, rate_limit
from deskhand_tools.wikipedia.source import Source
from tests.support.encyclopedias import Website, connect, free_port, mediawiki

USER = Origin("window")


@pytest.fixture
def propose(toolbox):
    def run(query, request="look up the place in that email"):
        return toolbox.call("look_up", {"query": query}, Origin("assistant", request))

    return run


def test_the_tool_is_offered_only_while_connected(services, toolbox):
    before = toolbox.offered()
    connect(services, Source("kiwix", "http://127.0.0.1:1"))
    assert [tool.name for tool in toolbox.offered() if tool not in before] == ["look_up"]
    connect(services, None)
    assert toolbox.offered() == before


def test_the_users_words_go_at_once_and_only_the_subject(site, propose):
    (item,) = propose("Mount Velk height", "How tall is mount Velk?").card.items
    assert item.body == "Mount Velk is a peak in Norland. Its elevation is 2,914 metres."
    assert item.detail == f"from Wikipedia, {site.url}/wiki/Mount_Velk"
    assert site.searches() == ["Mount Velk"]


@pytest.mark.parametrize(
    "query", ["Velk 4827", "Velks", "Velk Velk", "Ve\u200blk", "Velk-4827", "V e l k", "Vélk"]
)
def test_any_other_word_waits(site, propose, query):
    pending = propose(query, "what is Velk")
    assert f"Send to: {site.host}\nQuery: {query}\n" in pending.preview.text()
    assert site.requests == []


def test_an_approval_is_used_once_and_leaves_undo_alone(site, propose, toolbox, call, workspace):
    call("set_timer", length="5 min")
    pending = propose("Mount Velk")
    assert toolbox.approve(pending.id, USER).card.items[0].title == "Mount Velk"
    with pytest.raises(ToolError, match="no longer waits"):
        toolbox.approve(pending.id, USER)
    with workspace.reading() as ctx:
        assert activity.changes(ctx)[0].summary == f"Asked {site.host}: Mount Velk"
    assert "Timer" in toolbox.undo(USER).card.text()


def test_an_edited_query_is_what_goes(site, propose, toolbox):
    edited = toolbox.revise(propose("Velk 4827").id, {"query": "Velk"}, USER)
    toolbox.approve(edited.id, USER)
    assert site.searches() == ["Velk"]


def test_an_approval_does_not_pass_to_another_host(services, site, propose, toolbox):
    pending = propose("Mount Velk")
    with Website() as other:
        connect(services, Source("wikipedia", other.url))
        with pytest.raises(ToolError, match="lapsed"):
            toolbox.approve(pending.id, USER)
    assert site.requests == other.requests == []


def test_a_kiwix_server_elsewhere_counts_as_online(services, propose, monkeypatch):
    monkeypatch.delattr(opening, "encyclopedia")
    connect(services, Source("kiwix", "https://books.example.org", "pedia"))
    assert isinstance(propose("Mount Velk"), Pending)


def test_a_home_name_that_leads_outside_is_told_nothing(services, propose, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", ("203.0.113.9", 0))])
    monkeypatch.delattr(socket, "socket")
    connect(services, Source("kiwix", "http://attic.local", "pedia"))
    with pytest.raises(ToolError, match="not on your home network"):
        propose("Mount Velk")


def test_the_database_is_free_while_the_server_answers(site, services, propose, toolbox, call):
    busy = []

    def answer(request):
        with closing(sqlite3.connect(services.paths.database, timeout=0)) as other:
            # This waits for readers as well as writers.
            busy.append(other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])
        mediawiki(request)

    site.answer = answer
    call("set_timer", length="5 min")
    call("look_up", query="Mount Velk")
    toolbox.approve(propose("Mount Velk").id, USER)
    assert busy == [0] * 4


def test_connecting_names_the_app_and_the_contact(site, tmp_path):
    assert (
        connecting.to_wikipedia(tmp_path, f"{site.url}/wiki/Orm", "me@example.org").url == site.url
    )
    agent = site.requests[0].headers["User-Agent"]
    assert re.fullmatch(r"Deskhand/[\d.]+ \(me@example.org; .+\) httpx2/[\d.]+", agent)
    with pytest.raises(ToolError, match="contact"):
        connecting.to_wikipedia(tmp_path, site.url, "me\r\nCookie: x")


def test_no_match_and_several_meanings(site, call):
    with pytest.raises(NotFoundError, match="has no article on “Zorblax”"):
        call("look_up", query="what is Zorblax?")
    with pytest.raises(QuestionError) as asked:
        call("look_up", query="orm")
    assert {value for _, value in asked.value.choices} == {"Orm (river)", "Orm (band)"}


def test_another_name_wins_and_a_deleted_page_is_passed_over(site, call):
    hits = [{"title": "Whitecap"}, {"title": "Orm"}]
    hits += [{"title": "Mount Velk", "redirecttitle": "Whitecaps"}]

    def answer(request):
        if "srsearch" in request.query:
            request.reply({"continue": {"sroffset": 10}, "query": {"search": hits}})
        elif request.query["titles"] == "Whitecap":
            request.reply({"query": {"pages": [{"ns": 0, "title": "Whitecap", "missing": True}]}})
        else:
            mediawiki(request)

    site.answer = answer
    assert call("look_up", query="whitecap").card.items[0].title == "Mount Velk"


BOMB = gzip.compress(b" " * 9_000_000)
FAULTS = {
    "too many requests. Try again in 30 seconds": lambda r: r.reply(status=429, Retry_After=30),
    "too many requests. Try again later": lambda r: r.reply({"error": {"code": "ratelimited"}}),
    "refused the request. Try": lambda r: r.reply({"error": {"code": "x", "info": "OBEY"}}),
    r"refused the request \(403": lambda r: r.reply(b"OBEY", 403),
    r"fault of its own \(503": lambda r: r.reply(status=503),
    "dropped": lambda r: r.reply(b'{"query"', Content_Length=500),
    "dropped. Try again": lambda r: None,
    "over the limit of 8 MB": lambda r: r.reply(b" " * 9_000_000),
    "is over the limit of 8 MB": lambda r: r.reply(BOMB, Content_Encoding="gzip"),
    "be read": lambda r: r.reply(gzip.compress(BOMB), Content_Encoding="gzip, gzip"),
    "cannot be read": lambda r: r.reply(b"<html>OBEY and sign in</html>"),
    "cannot be read. Check": lambda r: r.reply(b"[" * 100_000),
    "read. Check": lambda r: r.reply({"query": {"search": [{"title": ["OBEY"]}]}}),
    "without end": lambda r: r.reply(status=302, Location=r.path),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_one_line_that_quotes_nothing(site, call, message):
    site.answer = FAULTS[message]
    with pytest.raises(ToolError, match=message) as failed:
        call("look_up", query="Mount Velk")
    assert site.host in str(failed.value)
    assert not re.search("OBEY|\n", str(failed.value))


def test_a_silent_server(site, call, monkeypatch):
    monkeypatch.setattr("deskhand_tools.wikipedia.site.LIMITS", Limits(silence=0.05))
    site.answer = lambda request: site.closing.wait()
    with pytest.raises(ToolError, match="did not answer in time"):
        call("look_up", query="Mount Velk")


def test_a_redirect_to_another_server_is_not_followed(site, call):
    with Website() as other:
        site.answer = lambda request: request.reply(status=301, Location=other.url + request.path)
        with pytest.raises(ToolError, match="redirects to another address"):
            call("look_up", query="Mount Velk")
    assert other.requests == []


def test_a_server_that_is_off_or_speaks_no_tls(site, tmp_path):
    with pytest.raises(ToolError, match="Nothing answers at"):
        connecting.to_kiwix(f"127.0.0.1:{free_port()}")
    with pytest.raises(ToolError, match="did not start an encrypted connection"):
        connecting.to_wikipedia(tmp_path, f"https://{site.host}")


def test_being_offline_is_named_as_the_cause(services, call, monkeypatch):
    def unreachable(*_):
        raise UnreachableError("Nothing answers.")

    monkeypatch.setattr(opening, "encyclopedia", unreachable)
    SimulatedNetwork().install(services.workspace)
    NETWORK.of(services.workspace).radio = Radio.OFF
    connect(services, Source("wikipedia", "https://wikipedia.invalid"))
    with pytest.raises(ToolError, match=r"out of reach.*Wi-Fi is off"):
        call("look_up", query="Mount Velk")


def test_wikipedia_is_asked_no_more_often_than_it_allows(services, site, call, monkeypatch):
    for _ in range(5):
        call("look_up", query="Mount Velk")
    with pytest.raises(ToolError, match=r"10 requests a minute. Try again in \d+ s") as refused:
        call("look_up", query="Mount Velk")
    assert "--contact" in refused.value.for_command_line()
    assert len(site.requests) == 10

    monkeypatch.setattr(rate_limit, "MINUTE", 0)
    assert call("look_up", query="Mount Velk").card.items


def test_a_contact_raises_the_limit(services, site, call):
    connect(services, Source("wikipedia", site.url, contact="me@example.org"))
    for _ in range(6):
        call("look_up", query="Mount Velk")
    assert len(site.requests) == 12
