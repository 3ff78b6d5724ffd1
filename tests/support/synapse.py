"""Synapse on loopback, people who use nio's own client, and a proxy that loses answers."""

import asyncio
import http.client
import json
import socket
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import nio
from nio.store import SqliteMemoryStore

PYTHON = Path(__file__).parents[2] / ".servers/synapse/bin/python"
HOST, DOMAIN, PASSWORD = "127.0.0.1", "harbour.test", "tide and 7 gulls"
FREELY = {"per_second": 1000, "burst_count": 1000}
ENCRYPTION = {
    "type": "m.room.encryption",
    "state_key": "",
    "content": {"algorithm": "m.megolm.v1.aes-sha2"},
}
_numbers = count(1)


def _config(folder, port):
    listener = {
        "port": port,
        "bind_addresses": [HOST],
        "type": "http",
        "resources": [{"names": ["client"]}],
    }
    return {
        "server_name": DOMAIN,
        "listeners": [listener],
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "signing_key_path": str(folder / "signing.key"),
        "media_store_path": str(folder / "media"),
        "macaroon_secret_key": "for tests",
        "report_stats": False,
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        "rc_message": FREELY,
        "rc_registration": FREELY,
        "rc_room_creation": FREELY,
        "rc_login": dict.fromkeys(("address", "account", "failed_attempts"), FREELY),
        "rc_joins": {"local": FREELY},
        "rc_invites": dict.fromkeys(("per_room", "per_user", "per_issuer"), FREELY),
    }


@contextmanager
def running(folder):
    """Gives its port."""
    assert PYTHON.exists(), "Synapse is missing. Run .ci/install-synapse."
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "signing.key").write_text(f"ed25519 a_test {'A' * 43}\n")
    (folder / "config.yaml").write_text(json.dumps(_config(folder, port)))
    command = [PYTHON, "-m", "synapse.app.homeserver", "-c", "config.yaml"]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            while not _listens(port):
                assert process.poll() is None, (folder / "log").read_text()
                time.sleep(0.1)
            yield port
        finally:
            process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _forward(port, method, path, body, headers):
    with closing(http.client.HTTPConnection(HOST, port, timeout=60)) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()


class Person:
    """A new user with an ordinary Matrix app."""

    def __init__(self, port, name):
        self._loop = asyncio.new_event_loop()
        self.run, self.timeline = self._loop.run_until_complete, {}
        config = nio.AsyncClientConfig(store=SqliteMemoryStore, max_timeouts=0)
        self.client = nio.AsyncClient(f"http://{HOST}:{port}", config=config)
        self.id = self.run(self.client.register(f"{name}{next(_numbers)}", PASSWORD)).user_id
        self.run(self.client.keys_upload())

    def close(self):
        self.run(self.client.close())
        self.client.store.database.close()
        self._loop.close()

    def sync(self):
        for room_id, news in self.run(self.client.sync()).rooms.join.items():
            seen = self.timeline.setdefault(room_id, {})
            seen.update((event.event_id, event) for event in news.timeline.events)
        if self.client.should_query_keys:
            self.run(self.client.keys_query())

    def invite(self, *guests, encrypted=True, **options):
        state, direct = [ENCRYPTION] * encrypted, len(guests) == 1
        made = self.client.room_create(
            invite=guests, is_direct=direct, initial_state=state, **options
        )
        return self.run(made).room_id

    def say(self, room_id, text, **content):
        self.sync()
        content = {"msgtype": "m.text", "body": text, **content}
        sent = self.client.room_send(room_id, "m.room.message", content, None, True)
        return self.run(sent).event_id

    def heard(self):
        """After accepting every invitation: the room, text and encryption of others' messages."""
        self.sync()
        for room_id in list(self.client.invited_rooms):
            self.run(self.client.join(room_id))
        self.sync()
        return [
            (room_id, getattr(event, "body", "undecryptable"), event.decrypted)
            for room_id, events in self.timeline.items()
            for event in events.values()
            if isinstance(event, nio.RoomMessage | nio.MegolmEvent) and event.sender != self.id
        ]

    def devices(self):
        """Those named Deskhand."""
        found = self.run(self.client.devices()).devices
        return [device.id for device in found if device.display_name == "Deskhand"]

    def revoke(self, device):
        user = {"type": "m.id.user", "user": self.id}
        proof = {"type": "m.login.password", "identifier": user, "password": PASSWORD}
        self.run(self.client.delete_devices([device], proof))


class Proxy(ThreadingHTTPServer):
    """Stands before the server at `port`, or by itself with only `answers`.

    Attributes:
        lose: The answer to the next request whose path holds this is dropped.
        answers: By a part of the path, a status, body and headers to give in the server's place.
        requests: The method, path and body of each.
    """

    def __init__(self, port=0, certificate=None):
        super().__init__((HOST, 0), _Handler)
        if certificate:
            self.socket = certificate.context().wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(certificate)}://{HOST}:{self.server_port}"
        self.port, self.lose, self.answers, self.requests = port, "", {}, []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()

    def paths(self, method, part):
        return [path for verb, path, _ in self.requests if verb == method and part in path]


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        proxy, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        proxy.requests.append((self.command, self.path, body))
        given = [answer for part, answer in proxy.answers.items() if part in self.path]
        if given or not proxy.port:
            status, content, headers = given[0] if given else (404, "Not here", {})
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
        else:
            status, content = _forward(
                proxy.port, self.command, self.path, body, dict(self.headers)
            )
            headers = {}
        if proxy.lose and proxy.lose in self.path:
            proxy.lose = ""
            return
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = _answer  # noqa: N815

    def log_message(self, *arguments):
        pass
