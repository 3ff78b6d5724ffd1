"""A domain with its own mail and DAV servers on loopback, with TLS. No other name resolves."""

import socket
from contextlib import contextmanager
from dataclasses import dataclass

from deskhand_tools.mail import discovery
from tests.support import dav_server, mail_servers
from tests.support.mail_servers import HOST, PASSWORD, SmtpServer
from tests.support.tls import Authority

DOMAIN, NAME = "own.example", "mail.own.example"


@dataclass(frozen=True)
class Domain:
    """`records` holds what DNS answers, and `ports` where each host's port really is."""

    records: dict
    ports: dict
    smtp: SmtpServer
    dav: dav_server.DavServer


def isolate(monkeypatch):
    """Answer DNS from two empty tables, which are returned."""
    records, ports, resolve = {}, {}, socket.getaddrinfo

    def on_loopback(host, port, *rest, **options):
        if host != HOST and (host, port) not in ports:
            raise socket.gaierror
        return resolve(HOST, ports.get((host, port), port), *rest, **options)

    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(socket, "getaddrinfo", on_loopback)
    monkeypatch.setattr(discovery, "dns_lookup", lambda name, kind: records.get(name, []))
    return records, ports


@contextmanager
def serving(folder, monkeypatch):
    """Mail is at the customary ports of "mail.", and SRV records name the DAV server."""
    records, ports = isolate(monkeypatch)
    authority = Authority(folder)
    authority.trust(monkeypatch)
    certificate = authority.certificate(NAME)
    monkeypatch.setattr(dav_server, "PASSWORD", PASSWORD)
    with (
        mail_servers.dovecot(certificate) as imap,
        SmtpServer(certificate, starttls=True) as smtp,
        dav_server.DavServer(folder, certificate) as dav,
    ):
        dav.add_calendar()
        ports |= {(NAME, 993): imap.tls_port, (NAME, 587): smtp.port, (NAME, 443): dav.port}
        records |= {f"_{one}s._tcp.{DOMAIN}": [(NAME, 443)] for one in ("caldav", "carddav")}
        yield Domain(records, ports, smtp, dav)
