"""Sources of facts on loopback: the real kiwix-serve, and a site that answers as it is told.

The articles are invented.
"""

import json
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from PySide6.QtGui import QImage

FILLER = "".join(f"<p>Walkers left note number {n} in the hut's book.</p>" for n in range(40))
ARTICLES = {
    "Mount Velk": """<div class="hatnote"><p>For the ship, see elsewhere.</p></div>
        <table class="infobox"><tr><th>First ascent</th><td>1871<br>by Ida Rask</td></tr></table>
        <p class="mw-empty-elt"></p><style>p { color: red }</style>
        <p><b>Mount Velk</b> is a peak in Norland.<sup class="reference">[1]</sup>
        <span style="display:none">Unseen order.</span></p>"""
    + FILLER
    + "<h2>Survey</h2><p>Its elevation is 2,914 metres.</p>",
    "Norland": "<p>Norland is an island country that includes Mount Velk.</p>"
    + FILLER
    + "<p>Its capital is Tessby. The population is 412,000.</p>",
    "Old Whitecap": "Mount_Velk.html",
    "Ida Rask": "<p>Ida Rask was a surveyor. She was born in 1840 in Tessby.</p>",
    "Bridge of Larks": "<p>The Bridge of Larks crosses the Orm. It was completed in 1902.</p>",
    "Marsh heron": "<p>The marsh heron is a wading bird. Its diet is eels and frogs.</p>",
    "Salt & Æther": "<p>Salt &amp; Æther is a novel by Pia Lund, with &lt;b&gt; on its cover.</p>",
    "Rask's law": "<p>Rask's law relates fog to altitude.</p>",
    "Orm": '<p>Orm is the name of:</p><ul><li>A river</li></ul><div id="disambigbox"></div>',
    "Orm (river)": "<p>The Orm is the longest river of Norland.</p>",
    "Orm (band)": "<p>Orm is a folk band from Tessby.</p>",
}


def build_zim(folder, name, title, creator, articles, *options):
    pages = folder / name
    pages.mkdir()
    for heading, body in {"Welcome": "<p>Start here.</p>", **articles}.items():
        head = f'<meta charset="utf-8"><title>{heading.replace("&", "&amp;")}</title>'
        if body.endswith(".html"):  # The writer turns such a page into a redirect.
            head += f'<meta http-equiv="refresh" content="0;url={body}">'
        page = f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>"
        (pages / f"{heading.replace(' ', '_')}.html").write_text(page, "utf-8")
    icon = QImage(48, 48, QImage.Format.Format_RGB32)
    icon.fill(0)
    icon.save(str(pages / "icon.png"))
    about = ["-l", "eng", "-t", title, "-d", "Invented", "-c", creator, "-p", "Tests", "-n", name]
    command = ["zimwriterfs", "-w", "Welcome.html", "-I", "icon.png", "-J", "1", *about, *options]
    subprocess.run([*command, pages, folder / f"{name}.zim"], check=True, capture_output=True)
    return folder / f"{name}.zim"


@contextmanager
def kiwix_serve(folder):
    """Its address. It has a small Wikipedia, and a cookery book with no full-text index."""
    if not (shutil.which("kiwix-serve") and shutil.which("zimwriterfs")):
        pytest.skip("Kiwix is not installed")
    files = (
        build_zim(folder, "cookery", "Cookery", "Cooks", {"Eel pie": "<p>Bake it.</p>"}, "-j"),
        build_zim(folder, "pedia_en", "Small Wikipedia", "Wikipedia", ARTICLES),
    )
    port = free_port()
    command = ["kiwix-serve", "-i", "127.0.0.1", "-p", str(port), "-r", "books", *files]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not _listens(port):
                assert server.poll() is None, "kiwix-serve did not start"
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}/books"
        finally:
            server.kill()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        self.route, self.query = parts.path, dict(parse_qsl(parts.query))
        self.server.requests.append(self)
        self.server.answer(self)

    def reply(self, body=b"", status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Website(ThreadingHTTPServer):
    """Answers as MediaWiki does, until a test assigns another `answer`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.requests, self.answer, self.closing = [], mediawiki, threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """The client hangs up on answers that it will not take."""

    def searches(self):
        return [one.query["srsearch"] for one in self.requests if "srsearch" in one.query]


EXTRACTS = {
    "Mount Velk": "Mount Velk is a peak in Norland.\n\n\n== Survey ==\nIts elevation is 2,914"
    " metres.\n\n\n== References ==\nA list of tall books.",
    "Orm": "Orm may refer to:\n\nOrm (river)\nOrm (band)",
    "Orm (river)": "The Orm is the longest river of Norland.",
    "Orm (band)": "Orm is a folk band.",
}


def mediawiki(request):
    """The Action API's replies with formatversion=2."""
    asked = request.query
    if request.route != "/w/api.php" or asked.get("formatversion") != "2":
        return request.reply(status=404)
    if asked.get("meta") == "siteinfo":
        found = {"general": {"mainpage": "Main Page", "sitename": "Wikipedia", "lang": "en"}}
    elif asked.get("list") == "search":
        words = asked["srsearch"].lower().split()
        titles = [t for t, text in EXTRACTS.items() if all(w in text.lower() for w in words)]
        hits = [{"ns": 0, "title": title, "pageid": 7} for title in reversed(titles)]
        found = {"searchinfo": {"totalhits": len(hits)}, "search": hits}
    else:
        title = asked["titles"]
        page = {"pageid": 7, "ns": 0, "title": title, "extract": EXTRACTS[title]}
        found = {
            "pages": [page | ({"pageprops": {"disambiguation": ""}} if title == "Orm" else {})]
        }
    return request.reply({"batchcomplete": True, "query": found})


def connect(services, source):
    preferences = services.settings.load().preferences
    services.settings.update(preferences=replace(preferences, facts=source))
