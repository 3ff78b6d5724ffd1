"""A server that goes wrong gets a clear error, leaves no process, and works again afterwards."""

import threading
from dataclasses import replace

import pytest

from deskhand_tools.core import stopping
from deskhand_tools.errors import ToolError
from deskhand_tools.mcp import client, process, servers
from tests.support.mcp_server import tool

FAULTS = {
    "die": "ended without answering, with status 1. Its last words: “The key None was refused”",
    "flood": "sent more than 8 MB",
    "flood errors": "sent more than 8 MB",
    "flood messages": "10,000 messages",
    "rubbish": "printed text that is not MCP",
}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(process, "MAX_MESSAGES", 500)


@pytest.mark.parametrize(
    ("how", "message"), [*FAULTS.items(), ("malformed", "an answer that does not follow MCP")]
)
def test_a_fault_in_a_call(server, call, how, message, monkeypatch):
    server.connect().mark("misbehave", "echo")
    if how != "die":
        monkeypatch.setattr(process, "GRACE_SECONDS", 0.2)
    with pytest.raises(ToolError, match=f"{message}.* may have done some"):
        call("demo_misbehave", how=how)
    assert server.running() == []
    assert call("demo_echo", text="back").card.items[0].body == "back"


@pytest.mark.parametrize(
    ("how", "message"),
    [("die", FAULTS["die"]), ("endless", "lists too much"), ("hang", "no answer")],
)
def test_a_server_that_fails_at_its_start_is_not_kept(server, workspace, how, message, monkeypatch):
    server.set("fault", how)
    if how == "hang":
        monkeypatch.setattr(client, "LIST_SECONDS", 0.2)
    with pytest.raises(ToolError, match=message):
        server.connect()
    assert (servers.load(workspace), server.running()) == ((), [])


def test_too_many_tools_are_refused(server):
    with pytest.raises(ToolError, match="The limits are 500 tools"):
        server.connect(*(tool(f"t{number}", "One more.") for number in range(501)))


def test_a_greeting_an_error_and_a_long_answer_do_not_end_the_server(server, call):
    server.set("fault", "greet")
    server.connect().mark("misbehave")
    with pytest.raises(ToolError, match="demo_misbehave failed: Done wrong"):
        call("demo_misbehave", how="fail")
    card = call("demo_misbehave", how="long").card
    assert (len(card.items[0].body), len(card.notes)) == (20_000, 1)
    assert server.starts() == 2


def test_a_text_that_is_cut_inside_an_emoji_is_still_an_answer(server, call):
    server.connect().mark("misbehave")
    assert call("demo_misbehave", how="cut").card.items[0].body == "Half ?"


def test_stop_ends_a_call_that_hangs(server, call, monkeypatch):
    server.connect().mark("misbehave")
    stop = threading.Event()
    monkeypatch.setattr(stop, "is_set", lambda: bool(server.calls()))
    with stopping.stopped_by(stop), pytest.raises(stopping.CallStoppedError):
        call("demo_misbehave", how="hang")
    assert server.running() == []


def test_what_a_server_started_ends_with_the_app(server, services, call):
    server.connect().mark("misbehave")
    call("demo_misbehave", how="spawn")
    assert len(server.running()) == 2
    services.close()
    assert server.running() == []


def test_a_program_that_has_gone_is_named(server, workspace, call, tmp_path):
    server.connect()
    gone = (str(tmp_path / "gone"),)
    servers.change(workspace, "demo", lambda it: replace(it, command=gone))
    server.mark("echo")
    with pytest.raises(ToolError, match="“demo” could not be started"):
        call("demo_echo", text="hello")
