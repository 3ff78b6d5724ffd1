"""Asking a domain's own servers whether they are there, without signing in."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx2

from deskhand_tools import http
from deskhand_tools.accounts.server import Security, Server
from deskhand_tools.connections import tls_context
from deskhand_tools.errors import ToolError
from deskhand_tools.mail.discovery import Lookup, within

SECONDS = 6.0
MOST_CANDIDATES = 4
GREETINGS = (b"* OK", b"220")  # IMAP's and SMTP's.
LIMITS = http.Limits(megabytes=1, silence=SECONDS, total=SECONDS)


def first_greeting(candidates: list[Server]) -> Server | None:
    """The first of the mail servers that answers. They are tried at once."""
    tried = candidates[:MOST_CANDIDATES]
    with ThreadPoolExecutor(MOST_CANDIDATES) as pool:
        answers = zip(tried, pool.map(_greets, tried), strict=True)
        return next((server for server, greets in answers if greets), None)


def dav_url(domain: str, service: str, lookup: Lookup) -> str:
    """Where the domain's "caldav" or "carddav" is (RFC 6764), if it is inside the domain."""

    def inside(_url: str, target: str) -> str:
        # A server behind a proxy often takes itself for plain HTTP.
        if not within(http.host(target), (domain,)):
            raise http.RedirectError
        return f"https://{target.partition('://')[2]}"

    announced = lookup(f"_{service}s._tcp.{domain}", "SRV")[: MOST_CANDIDATES - 1]
    hosts = [f"{h}:{port}".removesuffix(":443") for h, port in announced if within(h, (domain,))]
    with http.Client(LIMITS) as client:
        for host in dict.fromkeys((*hosts, domain)):
            with suppress(ToolError):
                answer = http.follow(
                    f"https://{host}/.well-known/{service}",
                    lambda url: client.request("PROPFIND", url, headers={"Depth": "0"}),
                    inside,
                )
                if _is_dav(answer, announced=host in hosts):
                    return str(answer.url)
    return ""


def _is_dav(answer: httpx2.Response, announced: bool) -> bool:
    """A web site behind a password answers 401 at any path, and must not get the mail's."""
    led_on = not answer.url.path.startswith("/.well-known/")
    is_named = announced or led_on or "DAV" in answer.headers
    return answer.status_code == 207 or (answer.status_code == 401 and is_named)


def _greets(server: Server) -> bool:
    with suppress(OSError, UnicodeError), ExitStack() as held:
        line = held.enter_context(socket.create_connection((server.host, server.port), SECONDS))
        if server.security == Security.TLS:
            line = held.enter_context(tls_context().wrap_socket(line, server_hostname=server.host))
        return line.recv(512).startswith(GREETINGS)
    return False
