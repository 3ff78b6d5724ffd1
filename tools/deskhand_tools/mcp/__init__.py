"""The user's own tools: programs on this computer that speak the Model Context Protocol."""

from __future__ import annotations

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from deskhand_tools.core.feature import Feature

if TYPE_CHECKING:
    from deskhand_tools.core.external import ExternalTool
    from deskhand_tools.core.workspace import Workspace

FILE = "mcp-servers.json"


def _tools(workspace: Workspace) -> Sequence[ExternalTool]:
    """The file exists only while a server is connected, and until then nothing is imported."""
    if not workspace.database.path.with_name(FILE).exists():
        return ()
    tools: Sequence[ExternalTool] = resolve_name(f"{__name__}.tools:connected")(workspace)
    return tools


FEATURE = Feature("mcp", operations=f"{__name__}.operations:OPERATIONS", external_tools=_tools)
