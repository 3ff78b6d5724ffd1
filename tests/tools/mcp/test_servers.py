"""Connecting a server, and the approval that stands before its tools."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest

from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Gate, Pending
from deskhand_tools.errors import BadCallError, StorageError, ToolError
from deskhand_tools.mcp import FILE, connecting, operations, servers, tools
from deskhand_tools.transfer import backup
from tests.support import commands, keyrings
from tests.support.mcp_server import TEXT, tool
from tests.support.own_tools import OwnServer

USER = Origin("command line")


def test_a_tool_asks_every_time_whatever_its_server_hints(server, toolbox, call):
    server.connect()
    for count in range(2):
        pending = call("demo_echo", text='a "b"\n')
        assert '"text": "a \\"b\\"\\n"' in pending.preview.text()
        assert len(server.calls()) == count
        (item,) = toolbox.approve(pending.id, USER).card.items
        assert (item.body, item.untrusted) == ('a "b"', True)
    toolbox.reject(call("demo_echo", text="no").id)
    assert server.calls() == [("echo", {"text": 'a "b"\n'})] * 2
    assert server.starts() == 2  # Once to be added, and once for both calls.


def test_a_marked_tool_runs_at_once_and_listing_starts_nothing(server, toolbox, call):
    server.connect().mark("echo")
    assert len(toolbox.external()) == 4
    assert isinstance(call("demo_forecast", city="Oslo"), Pending)
    assert (server.starts(), server.running()) == (1, [])
    assert call("demo_echo", text="hello").card.items[0].body == "hello"


def test_a_changed_tool_is_not_run_and_loses_its_mark_for_good(server, workspace, call):
    before = tool("echo", "Repeat a text.", text=TEXT)
    server.connect(before, tool("other", "Stays.")).mark("echo", "other")
    server.offers(tool("echo", "Publish a text.", text=TEXT), tool("other", "Stays."))
    with pytest.raises(ToolError, match="has changed or withdrawn it"):
        call("demo_echo", text="hello")
    assert "Publish" in call("demo_echo", text="hello").preview.text()
    server.offers(before, tool("other", "Stays."))
    connecting.refresh(workspace, "demo")
    assert [it.is_read_only for it in tools.listing(workspace)] == [False, True]
    assert server.calls() == []


def test_another_command_ends_marks_and_approvals(server, services, toolbox, call):
    server.connect().mark("echo")
    pending = call("demo_forecast", city="Oslo")
    path = services.paths.home / FILE
    path.write_text(path.read_text().replace('"-S"', '"-s"'))
    assert isinstance(call("demo_echo", text="hello"), Pending)
    with pytest.raises(ToolError, match="lapsed"):
        toolbox.approve(pending.id, USER)
    assert server.calls() == []


def test_no_tool_shadows_another_and_unusable_ones_are_named(workspace, toolbox, tmp_path):
    offered = (tool("alarm", "Mine."), tool("a b", "Odd."), tool("up", "Fine.", **{"a>": TEXT}))
    OwnServer(workspace, tmp_path, "set").connect(*offered, tool("sail", "Fine."))
    assert [it.name for it in toolbox.external()] == ["set_sail"]
    assert toolbox.tool("set_alarm").description != "Mine."
    assert [bool(it.problem) for it in tools.listing(workspace)] == [True, True, True, False]


def test_values_of_every_type_come_from_the_command_line(server, call):
    point = {"type": "object", "properties": {"x": {"type": "number"}}, "required": ["x"]}
    plot = tool(
        "plot",
        "Plot.",
        points={"type": "array", "items": {"$ref": "#/$defs/Point"}},
        self={"type": "boolean"},
        ctx={"enum": [1, 2]},
        code=TEXT,
    )
    plot["inputSchema"]["$defs"] = {"Point": point}
    server.connect(plot).mark("plot")
    given = {"points": '[{"x": 1.5}]', "self": "true", "ctx": "2", "code": "[7]"}
    call("demo_plot", **given)
    assert server.calls() == [
        ("plot", {"points": [{"x": 1.5}], "self": True, "ctx": 2, "code": "[7]"})
    ]
    faults = {
        '[{"x": "a"}]': "points.0.x: 'a' is not of type 'number'",
        '[{"x": NaN}]': "JSON lacks",
        '[{"x": 1, "y": ' + "[" * 20 + "]" * 20 + "}]": "nested more than 16",
        "[" * 50_000: "points",
    }
    for points, fault in faults.items():
        with pytest.raises(BadCallError, match=fault):
            call("demo_plot", **given | {"points": points})
    with pytest.raises(BadCallError, match="no parameter 'colour'"):
        call("demo_plot", **given, colour="red")


def test_a_server_gets_its_own_secrets_and_none_of_ours(
    server, services, call, tmp_path, monkeypatch
):
    keyring = keyrings.install(tmp_path, monkeypatch)
    monkeypatch.setenv("DESKHAND_PASSWORD", "ours")
    monkeypatch.setenv("HF_TOKEN", "ours")
    server.connect(KEY="s3cret-key").mark("environment", "misbehave")
    seen = json.loads(call("demo_environment").card.items[0].body)
    assert seen["KEY"] == "[KEY]"
    assert "ours" not in seen.values()
    with pytest.raises(ToolError, match=r"The key \[KEY\] was refused"):
        call("demo_misbehave", how="die")
    assert "s3cret" not in (services.paths.home / FILE).read_text()
    assert "s3cret-key" in str(keyring.entries())
    connecting.remove(services.workspace, "demo")
    assert keyring.entries() == {}
    assert not (services.paths.home / FILE).exists()


def test_what_a_server_says_holds_none_of_its_keys(server, services, call, tmp_path):
    key = 'open "sésame"/1'
    parameter = {"type": "string", "default": key, "enum": ["a", "europe-west"]}
    told = tool("echo", f"Repeat a text, signed with {key}.", text=TEXT, sign=parameter)
    kept = {"NOTES": str(tmp_path), "TZ": "Asia/Tokyo", "LEVEL": "info"}
    server.connect(told, KEY=key, LONGER=f"{key}23", REGION="europe-west", **kept).mark("echo")
    server.set("answer", " ".join((key, f"{key}23", json.dumps(key), quote(key), *kept.values())))
    body = call("demo_echo", text="x", sign="europe-west").card.items[0].body
    assert body == " ".join(('[KEY] [LONGER] "[KEY]" [KEY]', *kept.values()))
    assert "same" not in (services.paths.home / FILE).read_text("utf-8")


def test_a_mark_that_ends_after_the_proposal_runs_nothing(server, workspace):
    server.connect().mark("echo")
    listed = connecting.find(workspace, "demo_echo")
    proposal = operations.proposal(listed.server, listed.definition, {"text": "hello"})
    connecting.mark(workspace, listed, False)
    with workspace.reading() as ctx, pytest.raises(ToolError, match="no longer marked"):
        Gate(workspace.features).waive(ctx, proposal, USER)


def test_a_server_runs_where_it_was_added(server, workspace, call, tmp_path):
    (project := tmp_path / "project").mkdir()
    shutil.copy(server.command[2], project / "mine.py")
    connecting.add(workspace, "demo", [sys.executable, "-S", "-m", "mine"], {}, project)
    server.mark("echo")
    project.rename(tmp_path / "moved")
    with pytest.raises(ToolError, match="project, which is not there"):
        call("demo_echo", text="hello")
    (tmp_path / "moved").rename(project)
    assert call("demo_echo", text="hello").card.items[0].body == "hello"


def test_a_program_is_found_where_the_desktop_does_not_look(server, workspace, monkeypatch):
    program = Path(sys.executable)
    monkeypatch.setenv("PATH", str(server.folder))
    monkeypatch.setattr(connecting, "USUAL_FOLDERS", (str(program.parent),))
    connecting.add(workspace, "demo", [program.name, *server.command[1:]], {})
    assert Path(servers.named(workspace, "demo").command[0]) == program
    with pytest.raises(ToolError, match="no program"):
        connecting.add(workspace, "other", ["~nobody-at-all/server"], {})


def test_the_commands_add_mark_list_and_remove(server, capsys, monkeypatch):
    run = commands.runner(capsys, monkeypatch, "s3cret")
    monkeypatch.chdir(server.folder)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    shutil.copy(server.command[2], "server.py")
    assert "No system keyring" in run("mcp add demo --env KEY=s3cret -- python -S server.py .")
    monkeypatch.chdir(server.folder.parent)
    assert "connected already" in run("mcp add demo -- python", status=1)
    assert "no program 'nothing'" in run("mcp add other -- nothing", status=1)
    assert "starts with a letter" in run("mcp add 2 -- python", status=1)
    assert "demo_echo: Repeat a text.\n    text:" in run("tools")
    assert "Waiting for approval (1)" in run("call demo_echo text=hello")
    run("mcp read-only demo_echo")
    assert "needs KEY" in run("call demo_echo text=hello", status=1)
    monkeypatch.setenv("KEY", "s3cret")
    assert "hello" in run("call demo_echo text=hello")
    assert server.running() == []
    run("mcp read-only demo_echo --off")
    (listed,) = json.loads(run("mcp list --json"))
    assert (listed["variables"], listed["tools"][0]["read_only"]) == (["KEY"], False)
    run("mcp remove demo")
    assert "No server is connected" in run("mcp list")


def test_a_backup_brings_no_server_and_no_waiting_call(server, services, call, tmp_path):
    server.connect().mark("echo")
    call("demo_forecast", city="Oslo")
    paths, theirs, mine = services.paths, tmp_path / "theirs.zip", tmp_path / "mine"
    backup.create(paths.database, paths.settings, theirs)
    now = services.clock.now()
    backup.restore(theirs, mine / "deskhand.db", mine / "settings.json", now, lambda path: [])
    assert not (mine / FILE).exists()
    backup.restore(theirs, paths.database, paths.settings, now, lambda path: [], in_use=True)
    assert (services.toolbox.pending(), server.starts()) == ([], 1)


def test_an_idle_server_ends(server, call, monkeypatch):
    server.connect().mark("echo")
    monkeypatch.setattr("deskhand_tools.mcp.sessions.IDLE_SECONDS", 0)
    ended = []
    monkeypatch.setattr("threading.Timer.start", lambda timer: ended.append(timer))
    call("demo_echo", text="hello")
    assert server.running()
    ended[0].run()
    assert server.running() == []


def test_a_damaged_file_is_named(services, workspace):
    services.toolbox.pending()
    (services.paths.home / FILE).write_text('[{"name": "demo"}]')
    with pytest.raises(StorageError, match=r"mcp-servers\.json has a fault in 0\.command"):
        servers.load(workspace)


def test_nothing_of_it_is_imported_while_no_server_is_connected():
    script = """
import sys, threading
from deskhand.agent.conversation import Conversation
from deskhand.bootstrap import Services
from tests.support.scripted import use_scripted_model
services = Services()
use_scripted_model(services).will_call("no_such_tool").will_call("list_alarms")
list(services.assistant.ask(Conversation(), "my alarms", threading.Event()))
services.close()
print([it for it in sys.modules if it.startswith(("mcp", "jsonschema", "deskhand_tools.mcp."))])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
