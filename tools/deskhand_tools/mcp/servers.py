"""The connected servers, with their tools as they last described them.

They are in a file of their own, apart from the database and the settings, so that no backup
holds one: restoring someone else's must not bring a program to run.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from deskhand_tools.accounts.locks import holding
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import NotFoundError, StorageError, faulty_file
from deskhand_tools.mcp import FILE
from deskhand_tools.storage import scratch

LIST_HINT = "See 'deskhand mcp list'."


@dataclass(frozen=True)
class Definition:
    """A tool in the server's own words."""

    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Server:
    """A program, and what it offers.

    Attributes:
        folder: Where it runs. Empty for the user's home folder.
        variables: The names of its own environment variables.
        secret_key: What the keyring has their values under.
        read_only: The `digest` of each tool that the user has marked.
    """

    name: str
    command: tuple[str, ...]
    folder: str = ""
    variables: tuple[str, ...] = ()
    secret_key: str = ""
    tools: tuple[Definition, ...] = ()
    read_only: tuple[str, ...] = ()

    @property
    def launch(self) -> tuple[object, ...]:
        """All that decides which program runs."""
        return self.command, self.folder, self.variables, self.secret_key

    def full_name(self, tool: Definition) -> str:
        return f"{self.name}_{tool.name}"

    def tool(self, name: str) -> Definition | None:
        return next((tool for tool in self.tools if tool.name == name), None)

    def digest(self, tool: Definition) -> str:
        """Changes with the tool's definition and with the command, and so ends a mark."""
        content = json.dumps([self.launch, asdict(tool)], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()

    def is_read_only(self, tool: Definition) -> bool:
        return bool(self.read_only) and self.digest(tool) in self.read_only

    def with_tools(self, tools: tuple[Definition, ...]) -> "Server":
        """A mark that has ended does not come back if its tool changes back."""
        standing = set(map(self.digest, tools))
        marks = tuple(mark for mark in self.read_only if mark in standing)
        return replace(self, tools=tools, read_only=marks)


Servers = tuple[Server, ...]
_ADAPTER = TypeAdapter(Servers)


def load(workspace: Workspace) -> Servers:
    """The same object for as long as the file is unchanged."""
    path = workspace.database.path.with_name(FILE)
    try:
        return _parse(path, path.read_bytes())
    except FileNotFoundError:
        return ()
    except OSError as error:
        raise StorageError(f"{path} cannot be read: {error.strerror}.") from error


def named(workspace: Workspace, name: str) -> Server:
    for server in load(workspace):
        if server.name == name:
            return server
    raise NotFoundError(f"No server named {name!r} is connected.", command_hint=LIST_HINT)


def update(workspace: Workspace, change: Callable[[Servers], Servers]) -> None:
    """Read, change and write them under a lock, as the window and a command may both be at it."""
    path = workspace.database.path.with_name(FILE)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with holding(workspace, "mcp"):
        if not (servers := change(load(workspace))):
            path.unlink(missing_ok=True)
            return
        with scratch.folder(path.parent) as folder:
            (draft := folder / FILE).touch(mode=0o600)
            draft.write_text(json.dumps(list(map(asdict, servers)), indent=1), "utf-8")
            draft.replace(path)


def change(workspace: Workspace, name: str, changed: Callable[[Server], Server]) -> None:
    update(workspace, lambda all_: tuple(changed(it) if it.name == name else it for it in all_))


@lru_cache(maxsize=1)
def _parse(path: Path, content: bytes) -> Servers:
    try:
        return _ADAPTER.validate_json(content.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        raise faulty_file(path, error.errors()[0]) from None
