"""Real SMTP and IMAP servers on loopback, with their logs and ways to make them fail.

with pymap() as imap, mail_account(workspace, imap) as mail:
    mail.imap.add(letter("Agenda"))
    mail.network.radio = Radio.OFF  # Both servers are out of reach until it is on again.
    mail.smtp.faults.append("552 5.2.2 Over quota")
    assert mail.smtp.received == []
"""

import itertools
import os
import re
import select
import shutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import make_msgid
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from imapclient import IMAPClient

from deskhand_tools.mail.connecting import connect_mail
from deskhand_tools.network.simulated import SimulatedNetwork

HOST = "127.0.0.1"
USER, PASSWORD, ADDRESS = "robin", "quince-Lantern-417", "robin@example.org"
DROP_BEFORE, DROP_AFTER = "drop before taking the mail", "drop after taking the mail"
DOVECOT = shutil.which("dovecot", path=os.pathsep.join((os.defpath, "/usr/sbin")))
QUOTA_BYTES = 100 * 1024
DELIVERIES = itertools.count()
WRITES = rb"(?im)^\S+ (?:UID )?(APPEND|COPY|CREATE|DELETE|EXPUNGE|MOVE|RENAME|STORE|CLOSE)\b"


def letter(subject, body="Hello.", sender="Ines Duarte <ines@example.net>", day=16, **headers):
    """A message from a day in October 2026. `Reply_To=` gives a Reply-To header."""
    message = EmailMessage(policy.SMTP)
    usual = {"From": sender, "To": ADDRESS, "Subject": subject}
    usual |= {"Date": f"{day} Oct 2026 06:00 +0000", "Message-ID": make_msgid(domain="example.net")}
    for name, value in (usual | {k.replace("_", "-"): v for k, v in headers.items()}).items():
        message[name] = value
    message.set_content(body)
    return message.as_bytes()


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


@dataclass(frozen=True)
class Received:
    sender: str
    recipients: list[str]
    content: bytes

    @property
    def message(self):
        return message_from_bytes(self.content, policy=policy.default)


class SmtpServer:
    """aiosmtpd, which wants a sign-in.

    Attributes:
        faults: Each is used up by one mail: a reply such as "451 Busy", or a DROP.
        refuse: The reply to give to a recipient, by address.
        full: While this returns true, mail is refused for lack of space.
        on_mail: Called once a mail is taken, before the reply.
        started: How many mails were begun, whatever became of them.
    """

    def __init__(self, certificate=None, starttls=False, password=PASSWORD, without=()):
        self.received, self.faults, self.refuse, self.logins, self.started = [], [], {}, [], 0
        self.full, self.on_mail = lambda: False, lambda: None
        self.port, self._password = free_port(), password
        context = certificate.context() if certificate else None
        self._controller = Controller(
            self,
            hostname=HOST,
            port=self.port,
            server_hostname="mail.example.org",
            ssl_context=None if starttls else context,
            tls_context=context if starttls else None,
            authenticator=self._authenticate,
            auth_require_tls=False,
            auth_exclude_mechanism=without,
            ready_timeout=30,
        )

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    def _authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append(mechanism)
        right = (given.login.decode(), given.password.decode()) == (USER, self._password)
        return AuthResult(success=right, handled=False)

    async def handle_MAIL(self, server, session, envelope, address, options):
        self.started += 1
        if not session.authenticated:
            return "530 5.7.0 Sign in first"
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refuse:
            envelope.rcpt_tos.append(address)
        return self.refuse.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        usual = "552 5.2.2 Over quota" if self.full() else "250 OK"
        reply = self.faults.pop(0) if self.faults else usual
        if reply in ("250 OK", DROP_AFTER):
            self.received.append(Received(envelope.mail_from, envelope.rcpt_tos, envelope.content))
            self.on_mail()
        if reply in (DROP_BEFORE, DROP_AFTER):
            server.transport.abort()
        return reply


class Relay:
    """Stands before a server: logs what clients say, and cuts the line on request.

    Attributes:
        reachable: While this returns false, connections are closed unanswered.
        cut_at: Called with each piece from a client; if true the piece is lost and the line drops.
        refuse: Called with each IMAP command; what it returns is the answer, such as b"NO Never".
    """

    def __init__(self, port):
        self.log, self.reachable, self.cut_at = bytearray(), lambda: True, lambda data: False
        self.refuse, self._target = lambda data: None, port
        self._server = socketserver.ThreadingTCPServer((HOST, 0), lambda c, *_: self._pass_on(c))
        self.port = self._server.server_address[1]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _pass_on(self, client):
        if not self.reachable():
            return
        with suppress(OSError), socket.create_connection((HOST, self._target)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while ready := select.select([client, server], [], [], 60)[0]:
                data = ready[0].recv(65536)
                if not data or (ready[0] is client and self.cut_at(data)):
                    return
                if ready[0] is client and (answer := self.refuse(data)):
                    client.sendall(b"%s %s\r\n" % (data.split()[0], answer))
                    continue
                self.log += data if ready[0] is client else b""
                (server if ready[0] is client else client).sendall(data)


@dataclass(frozen=True)
class ImapServer:
    """The server as another mail program sees it. `tls_port` is Dovecot's, with a certificate."""

    port: int
    tls_port: int = 0
    maildir: Path | None = None

    def deliver(self, contents, mailbox=""):
        """Write into Dovecot's Maildir, quickly and past its quota. Returns the files."""
        folder, files = self.maildir / (mailbox and f".{mailbox}"), []
        for part in (self.maildir, folder, *(folder / name for name in ("cur", "new", "tmp"))):
            part.mkdir(exist_ok=True)
            shutil.chown(part, self.maildir.parent.stat().st_uid)
        for content in contents:
            number = next(DELIVERIES)
            files.append(folder / "cur" / f"{1_700_000_000 + number}.M{number}.example:2,")
            files[-1].write_bytes(content)
        return files

    @contextmanager
    def client(self):
        with IMAPClient(HOST, self.port, ssl=False, timeout=30) as client:
            client.login(USER, PASSWORD)
            yield client

    def add(self, content, mailbox="INBOX", flags=()):
        with self.client() as client:
            if not client.folder_exists(mailbox):
                client.create_folder(mailbox)
            client.append(mailbox, content, flags)

    def flags(self, mailbox="INBOX"):
        """Each message's flags, by its subject."""
        return dict(self._listing(mailbox))

    def subjects(self, mailbox="INBOX"):
        return [subject for subject, _ in self._listing(mailbox)]

    def empty(self):
        with self.client() as client:
            for flags, _, name in client.list_folders():
                if b"\\Noselect" in flags:
                    continue
                client.select_folder(name)
                if uids := client.search():
                    client.delete_messages(uids)
                client.close_folder()
                if name != "INBOX" and not {b"\\Sent", b"\\Trash"} & set(flags):
                    client.delete_folder(name)

    def _listing(self, mailbox):
        with self.client() as client:
            if not client.folder_exists(mailbox):
                return []
            client.select_folder(mailbox, readonly=True)
            found = client.fetch(client.search(), ["FLAGS", "BODY.PEEK[HEADER]"]).values()
        return [
            (Received("", [], one[b"BODY[HEADER]"]).message["Subject"], set(one[b"FLAGS"]))
            for one in found
        ]


@contextmanager
def pymap():
    """Has neither special-use flags nor a quota."""
    port = free_port()
    # Windows' event loop takes no signal handlers. That of other systems overrides this method.
    lenient = "import asyncio; asyncio.AbstractEventLoop.add_signal_handler = lambda *_: None"
    command = [sys.executable, "-c", f"{lenient}; from pymap.main import main; main()"]
    command += ["--host", HOST, "--port", str(port), "--no-tls"]
    command += [f"--no-service={name}" for name in ("admin", "managesieve", "swim")]
    with _running([*command, "dict", "--demo-user", USER, "--demo-password", PASSWORD], port):
        yield ImapServer(port)


@contextmanager
def dovecot(certificate=None, settings="", oauth=""):
    """Has "Gesendet" as its Sent folder, a Trash and a quota. Skips the test if not installed.

    With `oauth`, the settings of its token database, it takes XOAUTH2 too.
    """
    if not DOVECOT:
        pytest.skip("Dovecot is not installed")
    import grp
    import pwd

    user = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="dovecot-") as folder:
        server = ImapServer(free_port(), free_port() if certificate else 0, Path(folder, "mail"))
        os.chown(folder, user.pw_uid, user.pw_gid)
        Path(folder, "key.pem").write_bytes(certificate.pem if certificate else b"")
        config = Path(folder, "dovecot.conf")
        group = grp.getgrgid(user.pw_gid).gr_name
        Path(folder, "oauth.conf").write_text(oauth)
        first = _token_config(folder) if oauth else ""
        config.write_text(first + _config(folder, server, user.pw_name, group) + settings)
        who = {} if os.getuid() else {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        with _running([DOVECOT, "-F", "-c", str(config)], server.port, cwd=folder, **who):
            yield server


@dataclass(frozen=True)
class Mail:
    """A connected account. The relays stand between Deskhand and the servers."""

    imap: ImapServer
    smtp: SmtpServer
    imap_relay: Relay
    smtp_relay: Relay
    network: SimulatedNetwork

    def imap_writes(self):
        """The commands from Deskhand that change anything."""
        return [name.decode().upper() for name in re.findall(WRITES, bytes(self.imap_relay.log))]

    def untouched(self):
        return not self.smtp.started and not self.imap_writes()


@contextmanager
def mail_account(workspace, imap):
    """Connects the workspace to an emptied IMAP server and a new SMTP server."""
    imap.empty()
    network = SimulatedNetwork().install(workspace)
    with SmtpServer() as smtp, Relay(imap.port) as incoming, Relay(smtp.port) as outgoing:
        incoming.reachable = outgoing.reachable = lambda: not network.status().offline
        servers = {"imap": f"{HOST}:{incoming.port}", "smtp": f"{HOST}:{outgoing.port}"}
        connect_mail(workspace, ADDRESS, PASSWORD, user=USER, allow_plain=True, **servers)
        yield Mail(imap, smtp, incoming, outgoing, network)


@contextmanager
def _running(command, port, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            _await_greeting(process, port)
            yield
        finally:
            process.terminate()


def _await_greeting(process, port):
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection((HOST, port), timeout=30) as probe:
            if probe.recv(1):
                return
        time.sleep(0.02)
    raise RuntimeError(f"{process.args[0]} did not start")


def _token_config(folder):
    return f"""
auth_mechanisms = plain xoauth2
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth.conf
  result_failure = return-fail
  result_internalfail = return-fail
}}
service anvil {{
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""


def _config(folder, server, user, group):
    tls = f"ssl_cert = <{folder}/key.pem\nssl_key = <{folder}/key.pem"
    return f"""
protocols = imap
listen = {HOST}
{tls if server.tls_port else "ssl = no"}
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/dovecot.log
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
auth_failure_delay = 0
mail_fsync = never
mail_location = maildir:{folder}/mail
mail_plugins = quota
protocol imap {{
  mail_plugins = quota imap_quota
}}
plugin {{
  quota = maildir
  quota_rule = *:storage={QUOTA_BYTES}B
}}
passdb {{
  driver = static
  args = password={PASSWORD}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}
}}
service anvil {{
  chroot =
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {server.port}
  }}
  inet_listener imaps {{
    port = {server.tls_port}
  }}
}}
namespace inbox {{
  inbox = yes
  mailbox Gesendet {{
    special_use = \\Sent
    auto = create
  }}
  mailbox Trash {{
    special_use = \\Trash
    auto = create
  }}
}}
"""
