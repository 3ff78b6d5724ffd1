"""The port on this computer to which the issuer sends the browser back (RFC 8252, 7.3)."""

import html
import queue
import secrets
import socketserver
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from typing import Any, Self
from urllib.parse import parse_qsl

from deskhand_tools.errors import ToolError

WAIT_MINUTES = 10.0
STEP_SECONDS = 0.05
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Deskhand</title>
<meta name="color-scheme" content="light dark">
<body style="font: 1.1rem system-ui; max-width: 30rem; margin: 20vh auto; padding: 1rem">
<h1>Deskhand</h1><p>{}</p></body></html>"""
RETURN = "You can close this page and go back to Deskhand."
CANCELLED = "The sign-in was cancelled."
WRONG_STATE = (
    "The browser's answer belongs to another sign-in, perhaps from an old tab, so it was not used."
    " Try again."
)
DENIED = (
    "Access was not allowed in the browser. Try again and allow it. A work account may need its"
    " administrator's consent."
)
REFUSALS = {
    "access_denied": DENIED,
    "consent_required": DENIED,
    "admin_policy_enforced": "Your organisation does not allow this. Ask its administrator.",
    "server_error": "The provider's sign-in service is busy or down. Try again later.",
    "temporarily_unavailable": "The provider's sign-in service is busy or down. Try again later.",
}
MISREGISTERED = "The provider refused the request. Check how Deskhand's client is registered there."


class Redirect:
    """Listens for one answer.

    Attributes:
        state: To give to the issuer. Only an answer that brings it back is used.
    """

    def __init__(self) -> None:
        self.state = secrets.token_urlsafe(32)
        self._answers: queue.SimpleQueue[str | ToolError] = queue.SimpleQueue()
        try:
            self._server = _Server(self._take)
        except OSError:
            raise ToolError("No port on this computer could be opened for the sign-in.") from None
        self.port = self._server.server_address[1]

    def __enter__(self) -> Self:
        serve = self._server.serve_forever
        threading.Thread(target=serve, args=(STEP_SECONDS,), name="sign-in", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def code(self, stopped: Callable[[], bool]) -> str:
        """Wait for the authorization code. A closed browser sends nothing, so time ends that."""
        deadline = time.monotonic() + WAIT_MINUTES * 60
        while not stopped():
            try:
                answer = self._answers.get(timeout=STEP_SECONDS)
            except queue.Empty:
                if time.monotonic() < deadline:
                    continue
                raise ToolError(
                    "No answer came from the browser. Its page may have been closed. Try again."
                ) from None
            if isinstance(answer, ToolError):
                raise answer
            return answer
        raise ToolError(CANCELLED)

    def _take(self, query: dict[str, str], show: Callable[[int, str], None]) -> None:
        if not secrets.compare_digest(query.get("state", "").encode(), self.state.encode()):
            problem = WRONG_STATE
        elif "error" in query:
            problem = REFUSALS.get(query["error"], MISREGISTERED)
        else:
            problem = ""
        try:
            show(400 if problem else 200, problem or RETURN)  # First, as a command may then end.
        finally:
            self._answers.put(ToolError(problem) if problem else query["code"])


class _Server(socketserver.ThreadingTCPServer):
    """Threaded, since browsers open connections that they never use."""

    daemon_threads = True

    def __init__(self, take: Callable[[dict[str, str], Callable[[int, str], None]], None]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.take = take

    def handle_error(self, *_: Any) -> None:
        return  # A browser that hangs up is no fault.


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def do_GET(self) -> None:
        query = dict(parse_qsl(self.path.partition("?")[2]))
        if query.keys() & {"code", "error"}:
            self.server.take(query, self._show)
        else:
            self._show(404, "Deskhand is waiting for you to sign in.")

    def log_message(self, format: str, *args: Any) -> None:
        return  # The request's line holds the code.

    def _show(self, status: int, text: str) -> None:
        page = PAGE.format(html.escape(text)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(page)
