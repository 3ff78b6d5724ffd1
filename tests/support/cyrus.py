"""Cyrus on loopback: a CalDAV server that passes invitations between its users."""

import http.client
import imaplib
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from base64 import b64encode
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import icalendar

from deskhand_tools.calendar.caldav.connecting import connect_caldav
from tests.support.mail_servers import HOST, free_port

UNPACKED = Path(__file__).parents[2] / ".servers/cyrus"
DOMAIN, PASSWORD = "harbour.test", "any will do"
_numbers = count(1)


def _settings(folder):
    return {
        "configdirectory": folder / "state",
        "defaultpartition": "default",
        "partition-default": folder / "spool",
        "sievedir": folder / "sieve",
        "admins": "admin",
        "servername": DOMAIN,
        "defaultdomain": DOMAIN,
        "calendar_user_address_set": DOMAIN,
        "httpmodules": "caldav",
        "caldav_allowscheduling": "on",
        "caldav_historical_age": "-1",  # The tests have a clock of their own.
        "allowplaintext": "yes",
        "sasl_pwcheck_method": "alwaystrue",
        "sasl_mech_list": "PLAIN",
        "sendmail": "/bin/false",  # So that nothing leaves for an address elsewhere.
    }


def _configure(folder, ports):
    for name in ("state/db", "state/proc", "state/socket", "spool", "sieve"):
        (folder / name).mkdir(parents=True)
    settings = (f"{name}: {value}\n" for name, value in _settings(folder).items())
    (folder / "imapd.conf").write_text("".join(settings))
    services = (
        f'{name} cmd="{folder}/bin/{name}d -C {folder}/imapd.conf" listen="{HOST}:{port}"'
        ' proto="tcp4"\n'
        for name, port in ports.items()
    )
    (folder / "cyrus.conf").write_text(f"SERVICES {{\n{''.join(services)}}}\n")


def _copy_programs(folder):
    """Its user may have no right to enter the checkout."""
    (folder / "bin").mkdir()
    for name in ("master", "httpd", "imapd"):
        shutil.copy(UNPACKED / "usr/lib/cyrus/bin" / name, folder / "bin")
    for libraries in (*UNPACKED.glob("lib/*-linux-*"), *UNPACKED.glob("usr/lib/*-linux-*")):
        shutil.copytree(libraries, folder / "lib", symlinks=True, dirs_exist_ok=True)


@contextmanager
def running():
    import pwd

    assert UNPACKED.exists(), "Cyrus is missing. Run .ci/install-cyrus."
    user = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory(prefix="cyrus-") as name:
        folder, ports = Path(name), {"imap": free_port(), "http": free_port()}
        _configure(folder, ports)
        for path in (folder, *folder.rglob("*")):
            os.chown(path, user.pw_uid, user.pw_gid)
        _copy_programs(folder)
        files = ["-C", folder / "imapd.conf", "-M", folder / "cyrus.conf", "-p", folder / "pid"]
        environment = {
            "LD_LIBRARY_PATH": folder / "lib",
            "SASL_PATH": folder / "lib/sasl2",
            "CYRUS_USER": user.pw_name,
        }
        # As it ends, it signals its whole process group.
        command = [folder / "bin/master", *files]
        with subprocess.Popen(command, env=environment, start_new_session=True) as process:
            try:
                while not all(map(_listens, ports.values())):
                    assert process.poll() is None, "Cyrus did not start"
                    time.sleep(0.02)
                yield Cyrus(ports)
            finally:
                process.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Cyrus:
    def __init__(self, ports):
        self._imap, self.port = ports["imap"], ports["http"]

    def add_user(self, name):
        """A new user, whose name begins so."""
        user = User(self.port, f"{name}{next(_numbers)}")
        with imaplib.IMAP4(HOST, self._imap, timeout=60) as imap:
            imap.login("admin", PASSWORD)
            assert imap.create(f"user/{user.name}")[0] == "OK"
        user.inbox()  # The first request makes their calendar and scheduling boxes.
        return user


class User:
    """What another calendar program of that user sees and does."""

    def __init__(self, port, name):
        self.port, self.name, self.address = port, name, f"{name}@{DOMAIN}"
        self.home = f"/dav/calendars/user/{name}"

    def connect(self, workspace):
        connect_caldav(workspace, f"http://{HOST}:{self.port}", self.name, PASSWORD, True)

    def request(self, method, path, body="", headers=()):
        proof = b64encode(f"{self.name}:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {proof}", **dict(headers)}
        with closing(http.client.HTTPConnection(HOST, self.port, timeout=60)) as connection:
            connection.request(method, path, body.encode(), headers)
            response = connection.getresponse()
            text = response.read().decode()
        assert response.status < 300, (response.status, text)
        return text

    def put(self, uid, text):
        kind = {"Content-Type": "text/calendar"}
        self.request("PUT", f"{self.home}/Default/{uid}.ics", text, kind)

    def inbox(self):
        """The scheduling messages that the server has delivered, as another library reads them."""
        return self._contents("Inbox")

    def methods(self):
        return sorted(str(message["METHOD"]) for message in self.inbox())

    def events(self):
        return [event for one in self._contents("Default") for event in one.walk("VEVENT")]

    def _contents(self, collection):
        listing = self.request("PROPFIND", f"{self.home}/{collection}/", headers={"Depth": "1"})
        paths = dict.fromkeys(re.findall(r"href>([^<]+\.ics)<", listing))
        return [icalendar.Calendar.from_ical(self.request("GET", path)) for path in paths]
