"""The connected servers' tools as tools of Deskhand's. No server is started to list them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from deskhand_tools.core.external import ExternalTool
from deskhand_tools.core.feature import declared
from deskhand_tools.core.result import Proposal
from deskhand_tools.core.workspace import Context, Service, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mcp import operations, schemas, servers
from deskhand_tools.mcp.servers import Definition, Server, Servers
from deskhand_tools.text.plain import clipped, one_line

NAME = re.compile(r"[A-Za-z0-9_.-]{1,128}")  # As the protocol has it.
DESCRIPTION_LENGTH = 500


@dataclass(frozen=True)
class Listed:
    """What became of one of a server's tools: `tool`, or the `problem` that keeps it out."""

    server: Server
    definition: Definition
    tool: ExternalTool | None
    problem: str = ""

    @property
    def name(self) -> str:
        return clipped(one_line(self.server.full_name(self.definition)), 160)

    @property
    def description(self) -> str:
        return _description(self.definition)

    @property
    def is_read_only(self) -> bool:
        return self.server.is_read_only(self.definition)


class _Listing:
    """Made again only when the servers' file has changed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._made: tuple[Servers, list[Listed]] = ((), [])

    def current(self) -> list[Listed]:
        if (stored := servers.load(self._workspace)) is not self._made[0]:
            taken = {tool.name for tool in declared(self._workspace.features, "tools")}
            self._made = stored, [_listed(it, one, taken) for it in stored for one in it.tools]
        return self._made[1]


_LISTING = Service(_Listing)


def listing(workspace: Workspace) -> Sequence[Listed]:
    return _LISTING.of(workspace).current()


def connected(workspace: Workspace) -> list[ExternalTool]:
    return [it.tool for it in listing(workspace) if it.tool]


def _listed(server: Server, definition: Definition, taken: set[str]) -> Listed:
    def run(ctx: Context, /, **arguments: Any) -> Proposal:
        return operations.proposal(server, definition, arguments)

    name = server.full_name(definition)
    try:
        if not NAME.fullmatch(definition.name):
            raise ToolError("Its name is not one that MCP allows.")
        if name in taken:
            raise ToolError("Another tool has that name. Add the server under another.")
        schema = schemas.simplified(definition.schema)
    except ToolError as error:
        return Listed(server, definition, None, str(error))
    taken.add(name)
    reads = server.is_read_only(definition)
    tool = ExternalTool.of(server.name, name, _description(definition), schema, run, reads)
    return Listed(server, definition, tool)


def _description(definition: Definition) -> str:
    return clipped(one_line(definition.description), DESCRIPTION_LENGTH)
