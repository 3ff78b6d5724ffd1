"""Radicale on loopback, with a log of its requests and ways to make it fail.

with DavServer(tmp_path) as dav:
    dav.add_calendar("Work")
    dav.put(event("a", "Dentist"))  # As another device would; this is not logged.
    dav.connect(workspace)
    assert dav.writes == []
"""

import base64
import io
import logging
import re
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import patch
from urllib.parse import unquote
from xml.etree import ElementTree

import radicale
import radicale.config

from deskhand_tools.calendar.caldav import connecting
from deskhand_tools.calendar.ical import component
from deskhand_tools.text.content_lines import unescape

HOST = "127.0.0.1"
USER, PASSWORD = "robin", "medlar-Söhne-582"
DROP = "drop the connection"
ADDRESS_BOOK = (
    '<d:mkcol xmlns:d="DAV:" xmlns:r="urn:ietf:params:xml:ns:carddav"><d:set><d:prop>'
    "<d:resourcetype><d:collection/><r:addressbook/></d:resourcetype>"
    "<d:displayname>{}</d:displayname></d:prop></d:set></d:mkcol>"
)
READS = ("GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT")


def event(uid, title, start="20261020T100000Z", *lines):
    """An hour-long event. `lines` are further lines of iCalendar."""
    body = [f"UID:{uid}", "DTSTAMP:20261001T000000Z", f"DTSTART:{start}", "DURATION:PT1H"]
    body = ["BEGIN:VEVENT", *body, f"SUMMARY:{title}", *lines, "END:VEVENT"]
    head = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Tests//EN"]
    return "\r\n".join([*head, *body, "END:VCALENDAR", ""])


def todo(uid, title, *lines):
    body = [f"UID:{uid}", "DTSTAMP:20261001T000000Z", f"SUMMARY:{title}", *lines]
    head = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Tests//EN", "BEGIN:VTODO"]
    return "\r\n".join([*head, *body, "END:VTODO", "END:VCALENDAR", ""])


def card(uid, name, *lines):
    body = ["VERSION:3.0", f"UID:{uid}", f"FN:{name}", f"N:;{name};;;", *lines]
    return "\r\n".join(["BEGIN:VCARD", *body, "END:VCARD", ""])


def uid_of(text):
    return _value("UID", text)


def title_of(text):
    """Of an event, a task or a contact."""
    return _value("SUMMARY|FN", text or "")


def _value(names, text):
    found = re.search(rf"^(?:{names})(?:;[^:]*)?:([^\r\n]*)", re.sub(r"\r?\n ", "", text), re.M)
    return unescape(found[1]) if found else ""


def first_event(text):
    return component.parse(text).named("VEVENT")[0]


@dataclass
class Request:
    """`status` is Radicale's answer, or 0 if the request never got that far."""

    method: str
    path: str
    headers: dict
    body: bytes
    status: int = 0


class DavServer:
    """Radicale's own application, behind a server that the test can watch and disturb.

    Attributes:
        requests: Everything that came over the network.
        before: Called with each request. It may return DROP, or (status, headers, body) to
            answer in Radicale's place.
        after: Called with the request and Radicale's answer, and may return the same.
        online: While false, every connection is dropped.
    """

    def __init__(self, folder, certificate=None):
        self.requests, self.online, self._books = [], True, set()
        self.before, self.after = lambda request: None, lambda request, answer: None
        self.folder = Path(folder, "dav")
        self._application = _radicale(self.folder)
        self._server = ThreadingHTTPServer((HOST, 0), _Handler)
        self._server.dav, self._server.tls = self, certificate and certificate.context()
        self._server.handle_error = lambda *_: None  # Clients are killed, and refuse certificates.
        self.port = self._server.server_port
        self.url = f"{'https' if certificate else 'http'}://{HOST}:{self.port}/"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def writes(self):
        """Every request that could change something, whether or not it did."""
        return [request for request in self.requests if request.method not in READS]

    def connect(self, workspace):
        return connecting.connect_caldav(workspace, self.url, USER, PASSWORD)

    def add_calendar(self, name="Work", holds="VEVENT"):
        """`holds` is components with commas between them, or VCARD for an address book."""
        if holds == "VCARD":
            self._books.add(name)
            self._direct("MKCOL", _path(name), ADDRESS_BOOK.format(name))
            return
        components = "".join(f'<c:comp name="{one}"/>' for one in holds.split(","))
        body = (
            '<c:mkcalendar xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><d:set><d:prop>'
            f"<d:displayname>{name}</d:displayname><c:supported-calendar-component-set>"
            f"{components}</c:supported-calendar-component-set>"
            "</d:prop></d:set></c:mkcalendar>"
        )
        self._direct("MKCALENDAR", _path(name), body)

    def remove_calendar(self, name="Work"):
        self._direct("DELETE", _path(name))

    def put(self, text, calendar="Work", name=None):
        """Add an item, or replace the one with its UID."""
        uid = uid_of(text)
        known = self._contents(calendar).get(uid)
        self._direct("PUT", known[0] if known else f"{_path(calendar)}{name or uid}.ics", text)

    def delete(self, uid, calendar="Work"):
        self._direct("DELETE", self._contents(calendar)[uid][0])

    def events(self, calendar="Work"):
        """Each item's text, by its UID."""
        return {uid: text for uid, (_, text) in self._contents(calendar).items()}

    def titles(self, calendar="Work"):
        return sorted(map(title_of, self.events(calendar).values()))

    def answer(self, request):
        self.requests.append(request)
        answer = self.before(request) if self.online else DROP
        if answer is None:
            answer = self._run(request)
            request.status = answer[0]
            answer = self.after(request, answer) or answer
        return answer

    def _contents(self, calendar):
        names = ("caldav", "calendar", "calendar"), ("carddav", "addressbook", "address")
        space, report, data = names[calendar in self._books]
        query = (
            f'<c:{report}-query xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:{space}">'
            f"<d:prop><c:{data}-data/></d:prop></c:{report}-query>"
        )
        found = ElementTree.fromstring(self._direct("REPORT", _path(calendar), query))
        pairs = ((one.findtext("{*}href"), one.findtext(f".//{{*}}{data}-data")) for one in found)
        return {uid_of(text): (href, text) for href, text in pairs}

    def _direct(self, method, path, body=""):
        key = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        request = Request(method, path, {"authorization": f"Basic {key}"}, body.encode())
        status, _, content = self._run(request)
        assert status < 300, (method, path, status)
        return content

    def _run(self, request):
        environ = {f"HTTP_{k.upper().replace('-', '_')}": v for k, v in request.headers.items()}
        environ |= {
            "REQUEST_METHOD": request.method,
            "PATH_INFO": unquote(request.path.partition("?")[0]),
            "CONTENT_LENGTH": str(len(request.body)),
            "CONTENT_TYPE": request.headers.get("content-type", ""),
            "SERVER_NAME": HOST,
            "SERVER_PROTOCOL": "HTTP/1.1",
            "SERVER_PORT": str(self.port),
            "wsgi.url_scheme": self.url.partition(":")[0],
            "wsgi.input": io.BytesIO(request.body),
            "wsgi.errors": io.StringIO(),
        }
        environ.pop("HTTP_ACCEPT_ENCODING", None)  # So that `after` can read the answer.
        started = []
        body = b"".join(self._application(environ, lambda *given: started.extend(given)))
        return int(started[0][:3]), dict(started[1]), body


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        if self.server.tls:
            self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        super().setup()

    def finish(self):
        super().finish()
        self.request.close()

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self._serve
        raise AttributeError(name)

    def _serve(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        answer = self.server.dav.answer(Request(self.command, self.path, headers, body))
        if answer == DROP:
            self.close_connection = True
            with suppress(OSError):
                self.request.shutdown(socket.SHUT_RDWR)
            return
        status, sent, content = answer
        self.send_response(status)
        for name, value in (sent | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def _path(calendar):
    return f"/{USER}/{calendar.lower()}/"


def _radicale(folder):
    folder.mkdir(parents=True)
    (folder / "users").write_text(f"{USER}:{PASSWORD}\n", encoding="utf-8")
    logging.getLogger("radicale").setLevel(logging.CRITICAL)
    settings = radicale.config.load()
    auth = {"type": "htpasswd", "htpasswd_encryption": "plain", "delay": "0"}
    storage = {"filesystem_folder": str(folder / "data"), "filesystem_fsync": "False"}
    values = {"auth": auth | {"htpasswd_filename": str(folder / "users")}, "storage": storage}
    settings.update(values, "tests", privileged=True)
    # That probe is only for the log, and fails under Wine 8, which pretends to make links.
    with patch("radicale.pathutils.path_supports_symlink"):
        return radicale.Application(settings)
