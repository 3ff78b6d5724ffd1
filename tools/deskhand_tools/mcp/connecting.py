"""Adding, refreshing and removing servers, and marking their tools. No model can reach these."""

import json
import os
import re
import shutil
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from deskhand_tools.accounts.secrets import SECRETS
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.mcp import servers, tools
from deskhand_tools.mcp.servers import LIST_HINT, Server, Servers
from deskhand_tools.mcp.sessions import SESSIONS
from deskhand_tools.mcp.tools import Listed

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,31}")
VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Where uv, pipx and Homebrew put programs. A desktop's PATH often lacks them.
USUAL_FOLDERS = ("~/.local/bin", "/opt/homebrew/bin", "/usr/local/bin")
NO_KEYRING = (
    "No system keyring is available, so the values are not kept. Start Deskhand with {} set."
)


def add(
    workspace: Workspace,
    name: str,
    command: Sequence[str],
    variables: Mapping[str, str],
    folder: Path | None = None,
) -> str:
    """Start a server, and keep it if it lists its tools. Returns any note for the user.

    `folder` is where the command was typed. It runs there, so that it means what it meant then.
    """
    _check(name, command, variables)
    _with_new(name, servers.load(workspace))
    server = Server(
        name,
        (_program(command[0]), *command[1:]),
        str(folder or ""),
        tuple(variables),
        f"mcp:{uuid.uuid4().hex}" if variables else "",
    )
    secrets = SECRETS.of(workspace)
    is_kept = not variables or secrets.store(server.secret_key, json.dumps(dict(variables)))
    try:
        server = _as_it_is_now(workspace, server)
        if not server.tools:
            raise ToolError(f"The server “{name}” has no tools.")
        servers.update(workspace, lambda known: (*_with_new(name, known), server))
    except BaseException:
        _forget(workspace, server)
        raise
    return "" if is_kept else NO_KEYRING.format(", ".join(variables))


def refresh(workspace: Workspace, name: str) -> None:
    """Start a server afresh, and take its tools as it describes them now."""
    listed = _as_it_is_now(workspace, servers.named(workspace, name)).tools
    servers.change(workspace, name, lambda stored: stored.with_tools(listed))


def remove(workspace: Workspace, name: str) -> None:
    server = servers.named(workspace, name)
    servers.update(workspace, lambda known: tuple(it for it in known if it.name != name))
    _forget(workspace, server)


def find(workspace: Workspace, name: str) -> Listed:
    for listed in tools.listing(workspace):
        if listed.tool and listed.tool.name == name:
            return listed
    raise NotFoundError(f"No connected server has a tool {name!r}.", command_hint=LIST_HINT)


def mark(workspace: Workspace, tool: Listed, read_only: bool) -> None:
    """Mark the tool as it was shown to the user. If it has changed since, the mark is void."""
    digest = tool.server.digest(tool.definition)

    def marked(server: Server) -> Server:
        marks = (*(it for it in server.read_only if it != digest), *[digest] * read_only)
        return replace(server, read_only=marks).with_tools(server.tools)

    servers.change(workspace, tool.server.name, marked)


def with_home(word: str) -> str:
    """The word with the home folder for a leading ~, as a shell would give it."""
    is_home = word == "~" or word.startswith(("~/", f"~{os.sep}"))
    return f"{Path.home()}{word[1:]}" if is_home else word


def _check(name: str, command: Sequence[str], variables: Mapping[str, str]) -> None:
    if not NAME.fullmatch(name):
        raise ToolError(
            "A server's name starts with a letter, and has up to 32 letters, digits, - and _."
        )
    if not (command and command[0]):
        raise ToolError("Give the command that starts the server.")
    if not all(map(VARIABLE.fullmatch, variables)):  # Not quoted: it may be a secret, misplaced.
        raise ToolError("A variable's name has only letters, digits and _, as in API_KEY=value.")
    if any("\0" in it for it in (*command, *variables.values())):
        raise ToolError("The command or a variable holds a null character.")


def _with_new(name: str, known: Servers) -> Servers:
    if any(it.name.casefold() == name.casefold() for it in known):
        raise ToolError(f"A server named “{name}” is connected already. Remove it first.")
    return known


def _program(name: str) -> str:
    """Its whole path, as the window may be started with another PATH and in another folder."""
    if "://" in name:
        raise ToolError("Give the command that starts a server on this computer, not an address.")
    usual = os.pathsep.join(map(with_home, USUAL_FOLDERS))
    if not (found := shutil.which(with_home(name)) or shutil.which(name, path=usual)):
        raise ToolError(f"There is no program {name!r}. Install it, or give its whole path.")
    return str(Path(found).absolute())


def _as_it_is_now(workspace: Workspace, server: Server) -> Server:
    sessions = SESSIONS.of(workspace)
    sessions.end(server.name)
    try:
        with sessions.use(server) as connection:
            return server.with_tools(connection.tools())
    finally:
        sessions.end(server.name)


def _forget(workspace: Workspace, server: Server) -> None:
    SESSIONS.of(workspace).end(server.name)
    if server.secret_key:
        SECRETS.of(workspace).delete(server.secret_key)
