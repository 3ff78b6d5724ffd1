"""Connecting the test's MCP server, and seeing what it was asked."""

import json
import sys

import psutil

from deskhand_tools.mcp import connecting
from tests.support import mcp_server


class OwnServer:
    def __init__(self, workspace, folder, name="demo"):
        self.workspace, self.folder, self.name = workspace, folder / name, name
        self.folder.mkdir()
        self.command = [sys.executable, "-S", mcp_server.__file__, str(self.folder)]

    def connect(self, *tools, **variables):
        if tools:
            self.offers(*tools)
        connecting.add(self.workspace, self.name, self.command, variables)
        return self

    def offers(self, *tools):
        self.set("tools.json", json.dumps(tools))

    def set(self, name, text):
        (self.folder / name).write_text(text, "utf-8")

    def mark(self, *tools):
        for tool in tools:
            listed = connecting.find(self.workspace, f"{self.name}_{tool}")
            connecting.mark(self.workspace, listed, True)
        return self

    def calls(self):
        return [tuple(call) for call in self._noted("calls")]

    def starts(self):
        return len(self._noted("pids"))

    def running(self):
        return [pid for pid in self._noted("pids") if _is_running(pid)]

    def _noted(self, name):
        path = self.folder / name
        return list(map(json.loads, path.read_text("utf-8").splitlines())) if path.exists() else []


def _is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
