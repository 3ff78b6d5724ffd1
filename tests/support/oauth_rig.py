"""A provider with OAuth on loopback: oidc-provider, with Dovecot, aiosmtpd and Radicale behind it.

`.ci/install-oidc-provider` installs the first. Each of the others asks it about every token.
"""

import base64
import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import httpx2
import pytest
from aiosmtpd.smtp import AuthResult

from deskhand_tools.accounts.oauth import issuers
from deskhand_tools.connect.discovery import DNS
from deskhand_tools.network.simulated import SimulatedNetwork
from tests.support import dav_server, mail_servers
from tests.support.mail_servers import ADDRESS, HOST, ImapServer, Relay, SmtpServer, free_port

SERVERS = Path(__file__).parents[2] / ".servers"
NODE = shutil.which("node", path=os.pathsep.join((str(SERVERS / "node/bin"), os.environ["PATH"])))


@dataclass(frozen=True)
class OidcServer:
    port: int

    @property
    def url(self):
        return f"http://{HOST}:{self.port}"

    def browse(self, url, user=ADDRESS, refuse="", edit=lambda url: url):
        """Sign in as a user would, and return Deskhand's page. `refuse` is a scope, or "all"."""
        with _client() as browser:
            while url.startswith(f"{self.url}/"):
                choices = urlencode({"user": user, "refuse": refuse})
                answer = browser.get(f"{url}?{choices}" if "/interaction/" in url else url)
                assert answer.next_request, answer.text
                url = str(answer.next_request.url)
            assert httpx2.URL(url).host in (HOST, "localhost")
            return browser.get(edit(url)).text

    def issued(self):
        """Every answer that gave tokens."""
        with _client() as client:
            return client.get(f"{self.url}/issued").json()

    def allows(self, token, scope):
        with _client() as client:
            url, auth = f"{self.url}/token/introspection", ("servers", "servers")
            known = client.post(url, data={"token": token}, auth=auth).json()
        return known["active"] and known["sub"] == ADDRESS and scope in known["scope"].split()

    def expire(self):
        """End the latest access token before its time."""
        with _client() as client:
            client.get(f"{self.url}/expire")

    def revoke(self):
        """End the latest grant, as the user can on the provider's website."""
        data = {"token": self.issued()[-1]["refresh_token"], "client_id": "public"}
        with _client() as client:
            client.post(f"{self.url}/token/revocation", data=data).raise_for_status()


@contextmanager
def servers():
    """The two that are slow to start, for a module's tests to share."""
    if not (NODE and (SERVERS / "oidc/node_modules").is_dir()):
        pytest.skip("oidc-provider is not installed")
    oidc = OidcServer(free_port())
    command = [NODE, Path(__file__).with_name("oidc_server.mjs"), SERVERS / "oidc", str(oidc.port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert b"ready\n" in iter(process.stdout.readline, b"")
            with mail_servers.dovecot(oauth=_introspection(oidc)) as imap:
                yield oidc, imap
        finally:
            process.terminate()


class TokenSmtpServer(SmtpServer):
    """Takes only XOAUTH2, and refuses as Gmail does, with a further challenge."""

    def __init__(self, oidc):
        super().__init__(without=("PLAIN", "LOGIN"))
        self._oidc, self.refusal = oidc, None

    async def auth_XOAUTH2(self, server, _):  # noqa: N802
        user, bearer, *_ = (await server.challenge_auth("")).decode().split("\x01")
        token = bearer.removeprefix("auth=Bearer ")
        if user == f"user={ADDRESS}" and self._oidc.allows(token, "mail") and not self.refusal:
            return AuthResult(success=True)
        await server.challenge_auth('{"status":"401"}')
        return AuthResult(success=False, handled=False, message=self.refusal)


@dataclass(frozen=True)
class Rig:
    """The relays stand between Deskhand and the servers. `entry` describes them all to it."""

    oidc: OidcServer
    imap: ImapServer
    smtp: TokenSmtpServer
    dav: dav_server.DavServer
    token_relay: Relay
    imap_relay: Relay
    entry: dict

    def describe(self, workspace, key="example", **changes):
        path = workspace.database.path.with_name(issuers.FILE)
        path.write_text(json.dumps({key: self.entry | changes}))

    def admit(self, request):
        """Stand before Radicale as a gateway does. It is the DAV server's `before`."""
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        if not any(self.oidc.allows(token, scope) for scope in ("calendar", "contacts")):
            return 401, {"WWW-Authenticate": "Bearer"}, b""
        key = base64.b64encode(f"{dav_server.USER}:{dav_server.PASSWORD}".encode()).decode()
        request.headers["authorization"] = f"Basic {key}"
        return None


@contextmanager
def provider(workspace, folder, oidc, imap):
    """Describes an emptied provider, "Example", to the workspace. Nothing is connected yet."""
    imap.empty()
    SimulatedNetwork().install(workspace)
    DNS.override(workspace, lambda name, kind: [])
    with (
        TokenSmtpServer(oidc) as smtp,
        dav_server.DavServer(folder) as dav,
        Relay(oidc.port) as tokens,
        Relay(imap.port) as incoming,
    ):
        entry = {
            "name": "Example",
            "client_id": "public",
            "authorization_endpoint": f"{oidc.url}/auth",
            "token_endpoint": f"http://{HOST}:{tokens.port}/token",
            "parameters": {"prompt": "consent"},
            "scopes": {
                "": ["openid", "email", "offline_access"],
                "mail": ["mail"],
                "caldav": ["calendar"],
                "carddav": ["contacts"],
            },
            "domains": [ADDRESS.partition("@")[2]],
            "imap": {"host": HOST, "port": incoming.port, "security": "plain"},
            "smtp": {"host": HOST, "port": smtp.port, "security": "plain"},
            "caldav": dav.url,
            "carddav": dav.url,
        }
        rig = Rig(oidc, imap, smtp, dav, tokens, incoming, entry)
        dav.before = rig.admit
        dav.add_calendar()
        dav.add_calendar("People", holds="VCARD")
        rig.describe(workspace)
        yield rig


def _client():
    return httpx2.Client(trust_env=False, verify=False)  # Plain HTTP, so no authorities are loaded.


def _introspection(oidc):
    return f"""
introspection_mode = post
introspection_url = http://servers:servers@{HOST}:{oidc.port}/token/introspection
username_attribute = sub
active_attribute = active
active_value = true
"""
