"""Commands for the user's own tools, which MCP servers offer."""

import os
import shlex
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from deskhand.bootstrap import Services
from deskhand.cli.output import AsJson, can_ask, notice, show, show_json
from deskhand.visible import reveal
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mcp import connecting, servers, tools
from deskhand_tools.mcp.servers import Server
from deskhand_tools.mcp.tools import Listed

NONE = "No server is connected. Add one with 'deskhand mcp add NAME -- COMMAND...'."
ASKS = (
    "Each asks for approval every time. For one that changes nothing: deskhand mcp read-only TOOL"
)
VARIABLE_HELP = (
    "NAME=VALUE for the server's environment, kept in the keyring. With NAME alone, the value is"
    " taken from this environment, or asked for."
)
Name = Annotated[str, typer.Argument(help="From 'deskhand mcp list'.")]

app = typer.Typer(help="Give the assistant your own tools, from MCP servers on this computer.")


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="Your name for it. Its tool x becomes NAME_x.")],
    command: Annotated[list[str], typer.Argument(help="What starts it, after '--'.")],
    env: Annotated[list[str] | None, typer.Option("--env", "-e", help=VARIABLE_HELP)] = None,
    as_json: AsJson = False,
) -> None:
    """Start a server once, and keep it with its tools. It runs with your rights."""
    variables = dict(_variable(it, can_ask() and not as_json) for it in env or ())
    with closing(Services()) as services:
        if note := connecting.add(services.workspace, name, command, variables, Path.cwd()):
            notice(note)
        _report(services.workspace, name, as_json)
    if not as_json:
        show(ASKS)


@app.command("list")
def list_servers(as_json: AsJson = False) -> None:
    """List the servers and their tools. None is started."""
    with closing(Services()) as services:
        known, listed = servers.load(services.workspace), tools.listing(services.workspace)
    if as_json:
        show_json([_json(it, [one for one in listed if one.server is it]) for it in known])
    else:
        texts = (_text(it, [one for one in listed if one.server is it]) for it in known)
        show("\n\n".join(texts) or NONE)


@app.command()
def refresh(name: Name, as_json: AsJson = False) -> None:
    """Start a server, and read its tools again. One that has changed loses its mark."""
    with closing(Services()) as services:
        connecting.refresh(services.workspace, name)
        _report(services.workspace, name, as_json)


@app.command()
def remove(name: Name) -> None:
    """Forget a server, its tools and its variables."""
    with closing(Services()) as services:
        connecting.remove(services.workspace, name)
    show(f"The server “{name}” was removed.")


@app.command("read-only")
def read_only(
    names: Annotated[list[str], typer.Argument(metavar="TOOL...", help="Such as NAME_x.")],
    off: Annotated[bool, typer.Option("--off", help="Ask for approval again.")] = False,
) -> None:
    """Let tools that change nothing run without approval."""
    with closing(Services()) as services:
        for tool in [connecting.find(services.workspace, name) for name in names]:
            connecting.mark(services.workspace, tool, not off)
            show(f"{tool.name} {'asks for approval' if off else 'runs without approval'}.")


def _variable(given: str, may_ask: bool) -> tuple[str, str]:
    name, equals, value = given.partition("=")
    if equals or not connecting.VARIABLE.fullmatch(name):
        return name, value
    if name in os.environ:
        return name, os.environ[name]
    if not may_ask:
        raise ToolError(f"{name} is not set, and there is no terminal to ask for it on.")
    return name, str(typer.prompt(f"Value of {name}", hide_input=True, err=True))


def _report(workspace: Workspace, name: str, as_json: bool) -> None:
    server = servers.named(workspace, name)
    listed = [it for it in tools.listing(workspace) if it.server.name == name]
    if as_json:
        show_json(_json(server, listed))
    else:
        show(_text(server, listed))


def _text(server: Server, listed: list[Listed]) -> str:
    lines = [f"{server.name}: {shlex.join(server.command)}"]
    lines += [f"  In {server.folder}"] if server.folder else []
    lines += [f"  With {', '.join(server.variables)}"] if server.variables else []
    for it in listed:
        state = "left out" if it.problem else "read-only" if it.is_read_only else "asks"
        lines.append(f"  {it.name} ({state}): {it.problem or it.description}")
    return reveal("\n".join(lines))


def _json(server: Server, listed: list[Listed]) -> dict[str, Any]:
    return {
        "name": server.name,
        "command": list(server.command),
        "variables": list(server.variables),
        "tools": [
            {
                "name": it.name,
                "description": it.description,
                "read_only": it.is_read_only,
                "parameters": it.tool.schema if it.tool else None,
                "problem": it.problem or None,
            }
            for it in listed
        ],
    }
