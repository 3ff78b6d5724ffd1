"""A model hub on loopback, which answers as huggingface.co does.

with LoopbackHub() as hub:
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    hub.serve_botpsy(write_tiny_model(tmp_path / "tiny.gguf").read_bytes())
"""

import hashlib
import os
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread
from types import SimpleNamespace
from urllib.parse import urlsplit

import platformdirs

from deskhand_models.catalog import CATALOG, DEFAULT, EMBEDDER, SPEECH
from deskhand_models.library import Library
from tests.support.tiny_model import tiny_embedder_files, tiny_smollm3_files, tiny_smollm_files


class LoopbackHub:
    """A repository that is not served is refused.

    Attributes:
        refusal: An HTTP status that answers every request.
        busy: Statuses with their headers, each of which answers one download in its turn.
        drop_halfway: No download gets past the middle of a weights file.
        corrupt: The last byte of each weights file is sent wrong.
        ranges: Whether a download can start in the middle.
        stall: An event that downloads wait for before they send anything.
        requests: The method and path of every request.
        starts: The offset that each download of a weights file asked for.
    """

    def __init__(self):
        self.repositories = {}
        self.refusal = None
        self.busy = []
        self.drop_halfway = self.corrupt = False
        self.ranges = True
        self.stall = None
        self.requests, self.starts = [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.hub = self
        self._server.handle_error = lambda *_: None  # A client that cancels just hangs up.
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        if self.stall:
            self.stall.set()
        self._server.shutdown()
        self._server.server_close()

    def serve(self, repository, files):
        self.repositories.setdefault(repository, {}).update(files)

    def serve_botpsy(self, data):
        self.serve(CATALOG[DEFAULT].repo, {CATALOG[DEFAULT].file: data})

    def serve_smollm(self, name="smollm2-1.7b"):
        """A tiny stand-in for a SmolLM2, and one for the embedder that comes with it."""
        self.serve(CATALOG[name].source.repo, tiny_smollm_files())
        self.serve_embedder()

    def serve_smollm3(self):
        """Only its safetensors, as from a hub that refuses the ready-made file."""
        self.serve(CATALOG["smollm3-3b"].source.repo, tiny_smollm3_files())
        self.serve_embedder()

    def serve_embedder(self):
        self.serve(EMBEDDER.source.repo, tiny_embedder_files())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server.hub, urlsplit(self.path).path
        hub.requests.append((self.command, path))
        route = re.fullmatch(r"(/storage)?/([^/]+/[^/]+)/\w+/main/?(.*)", path)
        if "Authorization" in self.headers:  # No token is good here.
            return self.answer(401)
        if hub.refusal or not route or route[2] not in hub.repositories:
            return self.answer(hub.refusal or 403)
        area, files, name = route[1], hub.repositories[route[2]], route[3]
        if name not in files:
            return self.answer(404)
        data = files[name]
        if area == "/storage" and self.command == "GET" and hub.busy:
            status, headers = hub.busy.pop(0)
            return self.answer(status, b"", headers)
        if area == "/storage":
            return self.send_weights(hub, data)
        if name.endswith(".json"):
            blob_id = hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest()
            return self.answer(200, data, {"ETag": f'"{blob_id}"'})
        # A large file lies on another host, and its checksum comes with the redirection.
        headers = {
            "Location": f"http://localhost:{self.server.server_port}/storage{path}",
            "X-Linked-ETag": f'"{hashlib.sha256(data).hexdigest()}"',
            "X-Linked-Size": len(data),
        }
        return self.answer(302, b"", headers)

    def do_HEAD(self):
        self.do_GET()

    def send_weights(self, hub, data):
        asked = int(self.headers.get("Range", "bytes=0-")[6:-1])
        hub.starts.append(asked)
        if hub.stall:
            hub.stall.wait()
        if hub.corrupt:
            data = data[:-1] + bytes([data[-1] ^ 1])
        start = asked if hub.ranges else 0
        end = len(data) // 2 if hub.drop_halfway else len(data)
        headers = {"Content-Length": len(data) - start}
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
        self.answer(206 if start else 200, data[start:end], headers)

    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        standard = {"Content-Length": len(body), "X-Repo-Commit": "0" * 40}
        for name, value in (standard | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def set_memory(monkeypatch, gigabytes):
    """Make the computer report this much memory, which decides the fallback."""
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=gigabytes * 1e9))


def install(library, name):
    library.fetch((CATALOG | SPEECH)[name], lambda progress: None, Event())


# Read at import, before the tests point DESKHAND_CACHE at a throwaway folder.
KEPT_CACHE = Path(os.environ.get("DESKHAND_CACHE") or platformdirs.user_cache_dir("deskhand-tests"))


def real_model_cache(name="smollm2-360m"):
    """A cache folder with a real model from the real hub, fetched once and kept between runs."""
    install(Library(KEPT_CACHE), name)
    return KEPT_CACHE
