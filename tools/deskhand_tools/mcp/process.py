"""A server's process, and the messages on its pipes.

This stands in for the package's `stdio_client`, which keeps a line of any length in memory and
leaves running whatever a server that ended by itself had started.
"""

import json
import os
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream, Process
from anyio.streams.buffered import BufferedByteReceiveStream
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage
from mcp_types import jsonrpc_message_adapter

from deskhand_tools.mcp.servers import Server

# From one request to the next, on each pipe.
MAX_BYTES = 8_000_000
MAX_MESSAGES = 10_000
MAX_STRAY_LINES = 200  # Many servers print a greeting where only messages belong.
TAIL_BYTES = 4000
GRACE_SECONDS = 1.0
INHERITED = ("LANG", "LC_ALL", "TMPDIR", "TZ")  # Besides the package's, such as HOME and PATH.
CLOSED = (anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.IncompleteRead, OSError)
FLOODED = f"sent more than {MAX_BYTES // 1_000_000} MB, or {MAX_MESSAGES:,} messages, at once"
NOT_MCP = "printed text that is not MCP"


class ServerProcess:
    """Make it inside the event loop.

    Attributes:
        ended: Set once no more messages will come.
        fault: What it did wrong, if that is why, to follow its name in a sentence.
        stray_lines: How many lines on its output were no messages.
        last_errors: The end of what it wrote to standard error.
    """

    def __init__(self, server: Server, variables: Mapping[str, str]) -> None:
        self.ended = anyio.Event()
        self.fault = ""
        self.last_errors = b""
        self.status: int | None = None
        self._server, self._variables = server, variables
        self._errors_read = anyio.Event()
        self.renew_limits()

    def renew_limits(self) -> None:
        self.stray_lines = self._messages = self._bytes = self._error_bytes = 0

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[tuple[Any, Any]]:
        """Start it, as a transport for the client. At the end it is gone, with all it started."""
        to_client, incoming = anyio.create_memory_object_stream[SessionMessage]()
        outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()
        with to_client, incoming, outgoing, from_client:
            process = await self._start()
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._read, process, to_client)
                tasks.start_soon(self._read_errors, process, to_client)
                tasks.start_soon(_write, process, from_client)
                try:
                    yield incoming, outgoing
                finally:
                    tasks.cancel_scope.cancel()
                    with anyio.CancelScope(shield=True):
                        await self._end(process)

    async def _start(self) -> Process:
        program, *arguments = self._server.command
        folder = self._server.folder or Path.home()
        environment = get_default_environment()
        environment |= {name: os.environ[name] for name in INHERITED if name in os.environ}
        # npx needs the node beside it, which the desktop's PATH often lacks.
        search = (environment.get("PATH", os.defpath), str(Path(program).parent))
        environment |= {"PATH": os.pathsep.join(search), **self._variables}
        if sys.platform == "win32":
            from mcp.os.win32.utilities import create_windows_process

            # With no console window, and in a job that ends with Deskhand.
            start: Any = create_windows_process  # Its types allow only a file for the errors.
            process: Process = await start(program, arguments, environment, subprocess.PIPE, folder)
            return process
        return await anyio.open_process(
            [program, *arguments],
            stderr=subprocess.PIPE,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )

    async def _end(self, process: Process) -> None:
        assert process.stdin
        with anyio.move_on_after(GRACE_SECONDS), suppress(*CLOSED):
            await process.stdin.aclose()
            while process.returncode is None:  # `wait` would also wait for its children.
                await anyio.sleep(0.01)
        self.status = process.returncode
        if sys.platform == "win32":
            from mcp.os.win32.utilities import terminate_windows_process_tree

            await terminate_windows_process_tree(process)
        else:
            from mcp.os.posix.utilities import terminate_posix_process_tree

            await terminate_posix_process_tree(process, GRACE_SECONDS)
        with anyio.move_on_after(GRACE_SECONDS), suppress(*CLOSED):
            await process.aclose()

    async def _read(self, process: Process, client: ObjectSendStream[SessionMessage]) -> None:
        assert process.stdout
        lines = BufferedByteReceiveStream(process.stdout)
        try:
            while not self.fault:
                if message := self._message(await lines.receive_until(b"\n", MAX_BYTES)):
                    await client.send(message)
        except anyio.DelimiterNotFound:
            self.fault = FLOODED
        except CLOSED:
            with anyio.move_on_after(GRACE_SECONDS):
                await self._errors_read.wait()  # They may say why it ended.
        self.ended.set()
        await client.aclose()

    def _message(self, line: bytes) -> SessionMessage | None:
        self._messages += 1
        self._bytes += len(line)
        if self._messages > MAX_MESSAGES or self._bytes > MAX_BYTES:
            self.fault = FLOODED
            return None
        try:
            parsed = json.loads(line.decode("utf-8-sig", "replace"))
            # JavaScript writes half an emoji where it cuts a text, and pydantic refuses that.
            text = json.dumps(parsed, ensure_ascii=False).encode(errors="replace")
            return SessionMessage(jsonrpc_message_adapter.validate_json(text, by_name=False))
        except (ValueError, RecursionError):
            self.stray_lines += bool(line.strip())
            if self.stray_lines > MAX_STRAY_LINES:
                self.fault = NOT_MCP
            return None

    async def _read_errors(
        self, process: Process, client: ObjectSendStream[SessionMessage]
    ) -> None:
        assert process.stderr
        with suppress(*CLOSED):
            async for piece in process.stderr:
                self.last_errors = (self.last_errors + piece)[-TAIL_BYTES:]
                self._error_bytes += len(piece)
                if self._error_bytes > MAX_BYTES:
                    self.fault = FLOODED
                    self.ended.set()
                    await client.aclose()
                    break
        self._errors_read.set()


async def _write(process: Process, messages: ObjectReceiveStream[SessionMessage]) -> None:
    assert process.stdin
    async for outgoing in messages:
        line = outgoing.message.model_dump_json(by_alias=True, exclude_unset=True)
        with suppress(*CLOSED):  # The reader tells of its end.
            await process.stdin.send(f"{line}\n".encode())
