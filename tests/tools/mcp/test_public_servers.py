"""Two servers that others wrote: one on the Python package, and one on the TypeScript one."""

import json
import shutil
from pathlib import Path

import pytest

from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import BadCallError, ToolError
from deskhand_tools.mcp import connecting, tools

pytestmark = pytest.mark.servers

SERVERS = Path(__file__).parents[3] / ".servers"
EVERYTHING = "mcp/everything/node_modules/@modelcontextprotocol/server-everything/dist/index.js"


@pytest.fixture
def run(call, toolbox):
    def approved(tool, /, **arguments):
        result = toolbox.approve(call(tool, **arguments).id, Origin("command line"))
        return result.card.items[0].body

    return approved


def test_time(workspace, run):
    connecting.add(workspace, "time", [str(SERVERS / "mcp/time/bin/mcp-server-time")], {})
    zones = {"source_timezone": "Asia/Tokyo", "target_timezone": "Asia/Kathmandu"}
    assert "T08:45:00+05:45" in run("time_convert_time", time="12:00", **zones)
    with pytest.raises(ToolError, match=r"time_get_current_time failed: .*Mars/Olympus"):
        run("time_get_current_time", timezone="Mars/Olympus")


def test_everything(workspace, run, monkeypatch):
    monkeypatch.setenv("DESKHAND_PASSWORD", "ours")
    node = shutil.which("node") or str(SERVERS / "node/bin/node")
    connecting.add(workspace, "all", [node, str(SERVERS / EVERYTHING)], {"KEY": "theirs"})
    assert len(tools.connected(workspace)) == len(tools.listing(workspace)) > 10
    assert "is 42.5" in run("all_get-sum", a="17", b="25.5")
    assert "(Not shown: image/png)" in run("all_get-tiny-image")
    assert "temperature" in run("all_get-structured-content", location="Chicago")
    assert "demo://" in run("all_get-resource-links", count="2")
    seen = json.loads(run("all_get-env"))
    assert (seen["KEY"], "DESKHAND_PASSWORD" in seen) == ("[KEY]", False)
    with pytest.raises(BadCallError, match="greater than the maximum of 10"):
        run("all_get-resource-links", count="11")
