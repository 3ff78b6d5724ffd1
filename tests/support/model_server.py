"""An OpenAI-compatible model server on loopback, which answers as a test tells it to.

with LoopbackServer() as server:
    server.will(calls(("set_timer", {"length": "5 min"})), says("There."))
"""

import json
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

DONE = b"data: [DONE]\n\n"


@dataclass
class Answer:
    """`ending` is "whole", "dropped" (the connection is cut) or "silent" (it is left open)."""

    pieces: list = field(default_factory=list)
    status: int = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "text/event-stream"})
    ending: str = "whole"


def event(document):
    return f"data: {json.dumps(document, ensure_ascii=False)}\n\n".encode()


def delta(finish=None, **change):
    return event({"choices": [{"index": 0, "delta": change, "finish_reason": finish}]})


def fragment(name=None, arguments=None, **fields):
    function = {"name": name, "arguments": arguments}
    return delta(tool_calls=[fields | {"function": function}])


def stream(*pieces, finish="stop"):
    return Answer([*pieces, delta(finish), DONE])


def says(text):
    return stream(delta(content=text))


def calls(*made, reasoning=""):
    pieces = [delta(reasoning_content=reasoning)]
    for index, (name, arguments) in enumerate(made):
        text = json.dumps(arguments)
        pieces += [fragment(name, text[:5], index=index, id=f"id{index}")]
        pieces += [fragment(arguments=text[5:], index=index)]
    return stream(*pieces, finish="tool_calls")


def whole(document, status=200, **headers):
    headers = {"Content-Type": "application/json"} | headers
    return Answer([json.dumps(document, indent=1).encode()], status, headers)


def refusal(status, message="No."):
    return whole({"error": {"message": message, "code": status}}, status)


class LoopbackServer:
    """Once its script has run out, it gives empty replies.

    Attributes:
        listing: The answer to /models.
        pages: The answers to other GET requests, by path.
        key: Demanded for a chat, and as in llama-server not for /models.
        seen: The path and the Authorization header of every request.
        bodies: Of the chats.
        waiting: Set once an answer has fallen silent, and `hung_up` once its client has gone.
    """

    def __init__(self, port=0, tls=None):
        self.listing = whole({"data": [{"id": "house-model"}]})
        self.pages = {}
        self.key = ""
        self.script, self.seen, self.bodies = deque(), [], []
        self.waiting, self.hung_up = Event(), Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self._server.owner = self
        self._server.handle_error = lambda *_: None  # A client that stops just hangs up.
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}/v1"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def will(self, *answers):
        self.script.extend(answers)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        owner = self.server.owner
        owner.seen.append((self.path, self.headers["Authorization"]))
        is_listing = self.path.endswith("/models")
        self.answer(owner.listing if is_listing else owner.pages.get(self.path, refusal(404)))

    def do_POST(self):
        owner = self.server.owner
        owner.seen.append((self.path, self.headers["Authorization"]))
        owner.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if owner.key and self.headers["Authorization"] != f"Bearer {owner.key}":
            return self.answer(refusal(401, f"Not a key: {self.headers['Authorization']}"))
        return self.answer(owner.script.popleft() if owner.script else says(""))

    def answer(self, answer):
        self.close_connection = True
        if answer.pieces or answer.ending == "whole":
            self.send_response(answer.status)
            for name, value in (answer.headers | {"Transfer-Encoding": "chunked"}).items():
                self.send_header(name, value)
            self.end_headers()
        for piece in answer.pieces:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        if answer.ending == "whole":
            self.wfile.write(b"0\r\n\r\n")
        elif answer.ending == "silent":
            self.server.owner.waiting.set()
            try:
                self.rfile.read(1)
            finally:
                self.server.owner.hung_up.set()

    def log_message(self, *_):
        pass
