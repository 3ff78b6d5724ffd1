"""Calling a server's tool: what the approval shows, and the call itself."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Card, Item, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mcp import servers
from deskhand_tools.mcp.servers import LIST_HINT, Definition, Server
from deskhand_tools.mcp.sessions import SESSIONS
from deskhand_tools.text.plain import clipped, one_line

RUN, READ = "mcp.run", "mcp.read"
MAX_RESULT = 20_000
DESCRIPTION_LENGTH = 300
NO_UNDO = "Deskhand cannot tell what this tool does, and cannot undo it."
CUT_SHORT = f"The answer was longer. These are its first {MAX_RESULT:,} characters."


def proposal(server: Server, tool: Definition, arguments: Mapping[str, Any]) -> Proposal:
    # As text, which keeps the order of their keys.
    call = {"server": server.name, "tool": tool.name, "arguments": json.dumps(arguments)}
    return Proposal(READ if server.is_read_only(tool) else RUN, call)


def _meant(ctx: Context, payload: Payload) -> tuple[Server, Definition]:
    server = servers.named(ctx.workspace, payload["server"])
    if (tool := server.tool(payload["tool"])) is None:
        raise ToolError(f"The server “{server.name}” no longer has that tool.")
    return server, tool


def _preview(ctx: Context, payload: Payload) -> Preview:
    """The arguments are one field, so that no name among them can pass for a label of ours."""
    server, tool = _meant(ctx, payload)
    arguments = json.loads(payload["arguments"])
    written = json.dumps(arguments, ensure_ascii=False, indent=2) if arguments else "None"
    fields = (
        Field("Tool", tool.name),
        Field("It claims", clipped(one_line(tool.description), DESCRIPTION_LENGTH) or "Nothing"),
        Field("Arguments", written, long=True),
    )
    return Preview(
        f"Run {server.full_name(tool)}",
        "Run tool",
        f"Your server “{server.name}”",
        fields,
        () if server.is_read_only(tool) else (NO_UNDO,),
        server.digest(tool),
    )


def _apply(ctx: Context, payload: Payload) -> Result:
    return _run(*_meant(ctx, payload), payload)


def _apply_marked(ctx: Context, payload: Payload) -> Result:
    """The mark is read again, since another process may have ended it after the proposal."""
    server, tool = _meant(ctx, payload)
    if not server.is_read_only(tool):
        raise ToolError(f"{server.full_name(tool)} is no longer marked as read-only. Ask again.")
    return _run(server, tool, payload)


def _run(server: Server, tool: Definition, payload: Payload) -> Result:
    call = partial(_call, server, tool, json.loads(payload["arguments"]))
    return Result(Card(_headline(server, tool)), undo=False, then=call)


def _headline(server: Server, tool: Definition) -> str:
    return f"{'Asked' if server.is_read_only(tool) else 'Ran'} your server “{server.name}”"


def _call(
    server: Server, tool: Definition, arguments: Mapping[str, Any], workspace: Workspace
) -> Card:
    """Call it, unless it is no longer the tool that the user approved or marked."""
    name = server.full_name(tool)
    with SESSIONS.of(workspace).use(server) as connection:
        if (listed := connection.tools()) != server.tools:
            servers.change(workspace, server.name, lambda stored: stored.with_tools(listed))
        if tool not in listed:
            raise ToolError(
                f"{name} was not run, because its server has changed or withdrawn it."
                " Check what it does now, and ask again.",
                command_hint=LIST_HINT,
            )
        answer = connection.call(tool.name, arguments)
        if answer.is_error:
            raise ToolError(f"{name} failed: {answer.text or 'no reason given'}")
    item = Item(tool.name, body=answer.text[:MAX_RESULT] or "(No text)", untrusted=True)
    notes = (CUT_SHORT,) if len(answer.text) > MAX_RESULT else ()
    return Card(_headline(server, tool), (item,), notes)


OPERATIONS = (
    Operation(RUN, _preview, _apply),
    # The user's mark is its approval. The agent's guard holds back a call that would leak.
    Operation(READ, _preview, _apply_marked, is_asked_for=lambda payload, origin: True),
)
