"""A session with one running server, for ordinary threads. Only this imports the `mcp` package."""

import json
import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import anyio
import mcp_types as types
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError

from deskhand_tools.core import stopping
from deskhand_tools.errors import ToolError
from deskhand_tools.mcp.process import NOT_MCP, ServerProcess
from deskhand_tools.mcp.redaction import Redaction
from deskhand_tools.mcp.servers import Definition, Server
from deskhand_tools.text.plain import clipped, one_line, storable

LIST_SECONDS = 60.0  # With the start, at which npx or uvx may have to download it.
CALL_SECONDS = 120.0
POLL_SECONDS = 0.05
MAX_TOOLS = 500
MAX_PAGES = 100
MAX_LIST_CHARACTERS = 2_000_000
QUOTED_LENGTH = 400
MAY_HAVE_RUN = "It may have done some of the work."

T = TypeVar("T")


@dataclass(frozen=True)
class Answer:
    """Its text holds none of the server's secrets."""

    text: str
    is_error: bool


class Connection:
    """Starts the server, and asks it one thing at a time. Any failure ends it."""

    def __init__(self, server: Server, variables: Mapping[str, str]) -> None:
        self.server = server
        self._redaction = Redaction(variables)
        self._resources = ExitStack()
        self._portal = self._resources.enter_context(start_blocking_portal())
        self._resources.callback(self._portal.call, self._portal.stop, True)
        self._process = self._portal.call(ServerProcess, server, variables)
        self._ready = self._portal.call(anyio.Event)
        self._client = Client(
            self._process.streams(),
            client_info=types.Implementation(name="Deskhand", version="1"),
            cache=None,  # Each listing must show the tools as they are now.
            validate_tool_results=False,  # It would run the server's patterns.
        )
        self._session = self._portal.start_task_soon(self._keep_session)

    def is_open(self) -> bool:
        return not (self._session.done() or self._process.ended.is_set())

    def tools(self) -> tuple[Definition, ...]:
        return self._ask(self._list, LIST_SECONDS, "")

    def call(self, name: str, arguments: Mapping[str, Any]) -> Answer:
        return self._ask(partial(self._call, name, dict(arguments)), CALL_SECONDS, MAY_HAVE_RUN)

    def close(self) -> None:
        """Returns once the process is gone."""
        self._resources.close()

    def _cleaned(self, text: str) -> str:
        return self._redaction.of_text(storable(text)).strip()

    def _quoted(self, text: str) -> str:
        """The server's words for a message of ours: on one line, and short."""
        return clipped(one_line(self._cleaned(text)), QUOTED_LENGTH)

    async def _keep_session(self) -> None:
        async with self._client:
            self._ready.set()
            await self._process.ended.wait()

    async def _list(self) -> tuple[Definition, ...]:
        found: dict[str, Definition] = {}
        cursor, size = None, 0
        for _ in range(MAX_PAGES):
            page = await self._client.list_tools(cursor=cursor)
            for tool in page.tools:
                schema = self._redaction.of_schema(tool.input_schema)
                definition = Definition(tool.name, self._cleaned(tool.description or ""), schema)
                size += len(repr(definition))
                found.setdefault(tool.name, definition)
            if len(found) > MAX_TOOLS or size > MAX_LIST_CHARACTERS:
                break
            if not (cursor := page.next_cursor):
                return tuple(found.values())
        raise ToolError(
            f"The server “{self.server.name}” lists too much. The limits are {MAX_TOOLS} tools,"
            f" {MAX_PAGES} pages and {MAX_LIST_CHARACTERS:,} characters."
        )

    async def _call(self, name: str, arguments: dict[str, Any]) -> Answer:
        try:
            result = await self._client.call_tool(name, arguments)
        except ConnectionClosedError:
            raise
        except MCPError as refusal:
            return Answer(self._quoted(refusal.error.message), is_error=True)
        parts = list(map(_text_of, result.content))
        if not parts and result.structured_content is not None:
            parts = [json.dumps(result.structured_content, ensure_ascii=False, indent=1)]
        fitted = self._quoted if result.is_error else self._cleaned
        return Answer(fitted("\n".join(parts)), bool(result.is_error))

    def _ask(self, work: Callable[[], Awaitable[T]], seconds: float, caveat: str) -> T:
        async def when_ready() -> T:
            await self._ready.wait()
            self._process.renew_limits()
            return await work()

        job = self._portal.start_task_soon(when_ready)
        deadline = time.monotonic() + seconds
        futures: list[Any] = [job, self._session]
        try:
            while not wait(futures, POLL_SECONDS, FIRST_COMPLETED).done:
                if stopping.is_stopped():
                    raise stopping.CallStoppedError(f"Stopped. {caveat}".strip())
                if time.monotonic() > deadline:
                    raise TimeoutError(f"gave no answer in {seconds:.0f} seconds")
            if not job.done():
                self._session.result()
                raise EOFError
            return job.result()
        except BaseException as error:
            self.close()
            if isinstance(error, ToolError) or not isinstance(error, Exception):
                raise
            # A program can fail in any way, and the package then raises errors of many kinds.
            raise ToolError(f"{self._explained(error)} {caveat}".strip()) from None

    def _explained(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        process, subject = self._process, f"The server “{self.server.name}”"
        if process.fault:
            return f"{subject} {process.fault}, so it was stopped."
        if isinstance(error, TimeoutError):
            what = f"{NOT_MCP}, and {error}" if process.stray_lines else str(error)
            what += ", so it was stopped"
        elif isinstance(error, OSError):
            place = f" ({error.filename})" if error.filename else ""
            what = f"could not be started: {error.strerror}{place}"
        elif process.ended.is_set():
            what = "ended without answering"
            what += f", with status {process.status}" if process.status else ""
            what = f"{NOT_MCP}, and {what}" if process.stray_lines else what
        elif isinstance(error, MCPError):
            what = f"refused: {self._quoted(error.error.message).rstrip('.')}"
        else:
            what = "gave an answer that does not follow MCP"
        errors = one_line(self._cleaned(process.last_errors.decode(errors="replace")))
        tail = errors if len(errors) <= QUOTED_LENGTH else f"…{errors[-QUOTED_LENGTH:]}"
        return f"{subject} {what}." + (f" Its last words: “{tail}”" if tail else "")


def _text_of(block: types.ContentBlock) -> str:
    """A model here reads only text, so anything else is named."""
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.ResourceLink):
        return f"{block.name}: {block.uri}"
    if isinstance(block, types.EmbeddedResource):
        return getattr(block.resource, "text", f"(A file that is not shown: {block.resource.uri})")
    return f"(Not shown: {block.mime_type})"
