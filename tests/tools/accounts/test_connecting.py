"""Connecting mail accounts: TLS, wrong details, and discovery without DNS."""

import platform
import sys
from contextlib import contextmanager
from importlib import import_module
from types import SimpleNamespace

import pytest

from deskhand_tools import connections
from deskhand_tools.accounts import presets
from deskhand_tools.accounts.secrets import NO_KEYRING, SECRETS
from deskhand_tools.accounts.server import Security, Server, host_and_port
from deskhand_tools.accounts.syncing import sync_all
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import account, smtp
from deskhand_tools.mail.connecting import connect_mail
from deskhand_tools.mail.discovery import discover
from deskhand_tools.mail.mime.composing import wire_address
from tests.support import mail_servers
from tests.support.mail_servers import ADDRESS, HOST, PASSWORD, USER, SmtpServer, free_port
from tests.support.tls import Authority


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def imap(authority):
    with mail_servers.dovecot(authority.certificate()) as server:
        yield server


def connect(workspace, imap_port, smtp_port, password=PASSWORD, **options):
    servers = {"imap": f"{HOST}:{imap_port}", "smtp": f"{HOST}:{smtp_port}"}
    return connect_mail(workspace, ADDRESS, password, user=USER, **servers, **options)


def accounts(workspace):
    with workspace.reading() as ctx:
        return account.list_all(ctx)


@pytest.mark.parametrize("security", [Security.TLS, Security.STARTTLS])
def test_mail_goes_over_either_kind_of_tls(toolbox, call, authority, imap, monkeypatch, security):
    authority.trust(monkeypatch)
    starttls = security == Security.STARTTLS
    with SmtpServer(authority.certificate(), starttls) as server:
        port = imap.port if starttls else imap.tls_port
        connect(toolbox.workspace, port, server.port, display_name="Robin Ås\nBcc: x@x.org")
        toolbox.approve(call("send_email", to="a@example.com", body="Hi").id, Origin("window"))
    (own,) = accounts(toolbox.workspace)
    assert own.imap.security == own.smtp.security == security
    (sender,) = server.received[0].message["From"].addresses
    assert (sender.display_name, sender.addr_spec) == ("Robin Ås Bcc: x@x.org", ADDRESS)
    assert not sync_all(toolbox.workspace)[0].problem


@pytest.mark.skipif(sys.platform != "linux", reason="a file stands in for the keychain")
@pytest.mark.parametrize("port", ["port", "tls_port"])
def test_macos_is_asked_whom_it_trusts(workspace, authority, imap, monkeypatch, port):
    @contextmanager
    def keychain(context):
        context.load_verify_locations(authority.path)
        yield

    truststore = import_module("truststore._api")  # While the system is still Linux.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(connections, "sys", SimpleNamespace(platform="darwin"))
    with SmtpServer(authority.certificate(), port == "port") as server:
        with pytest.raises(ToolError, match="certificate"):
            connect(workspace, getattr(imap, port), server.port)
        monkeypatch.setattr(truststore, "_configure_context", keychain)
        connect(workspace, getattr(imap, port), server.port)
    assert len(accounts(workspace)) == 1


def test_a_sharp_s_does_not_lead_to_another_domain(workspace):
    def lookup(name, kind):
        raise LookupError(name)

    assert wire_address("jo@Straße.example") == "jo@xn--strae-oqa.example"
    assert host_and_port("imap.straße.example:993") == ("imap.xn--strae-oqa.example", 993)
    with pytest.raises(LookupError, match="xn--strae-oqa"):
        connect_mail(workspace, "jo@straße.example", PASSWORD, lookup=lookup)


@pytest.mark.parametrize("port", ["port", "tls_port"])
def test_an_imap_server_from_an_unknown_authority_is_refused(workspace, imap, port):
    with pytest.raises(ToolError, match="certificate"):
        connect(workspace, getattr(imap, port), free_port())
    assert accounts(workspace) == []


@pytest.mark.parametrize("security", [Security.TLS, Security.STARTTLS])
def test_a_certificate_for_another_host_gets_no_password(authority, monkeypatch, security):
    authority.trust(monkeypatch)
    with SmtpServer(authority.certificate("other.example"), security != Security.TLS) as server:
        session = smtp.session(Server(HOST, server.port, security), USER, PASSWORD)
        with pytest.raises(ToolError, match=r"certificate .* password was not sent"), session:
            pass
    assert server.logins == []


def test_a_server_without_tls_gets_no_password(workspace, authority, imap, monkeypatch):
    authority.trust(monkeypatch)
    with SmtpServer() as server, pytest.raises(ToolError, match="offers no encryption"):
        connect(workspace, imap.tls_port, server.port)
    assert server.logins == []


@pytest.mark.parametrize("without", ["PLAIN", "LOGIN"])
def test_a_password_need_not_be_ascii(without):
    with (
        SmtpServer(password="größe", without=[without]) as server,
        smtp.session(Server(HOST, server.port, Security.PLAIN), USER, "größe"),
    ):
        assert server.logins == list({"PLAIN", "LOGIN"} - {without})


def test_wrong_details_say_what_to_do_and_store_nothing(workspace, imap):
    with pytest.raises(ToolError, match="Nothing answers"):
        connect(workspace, free_port(), free_port(), allow_plain=True)
    with SmtpServer(password="other") as server:
        for password, port in ((PASSWORD, server.port), ("wrong-guess", imap.port)):
            with pytest.raises(ToolError, match=f"{port} refused .* app password") as caught:
                connect(workspace, imap.port, server.port, password, allow_plain=True)
            assert password not in str(caught.value)
    assert accounts(workspace) == []


def test_connecting_again_changes_the_account(workspace, imap):
    for _ in range(2):
        with SmtpServer() as server:
            card = connect(workspace, imap.port, server.port, allow_plain=True)
    assert [own.smtp.port for own in accounts(workspace)] == [server.port]
    assert NO_KEYRING in card.notes


@pytest.mark.parametrize("host", ["mail.example", "127.0.0.1.example", "localhost.example"])
def test_plain_is_for_loopback_alone(host):
    with pytest.raises(ToolError, match="in the clear"):
        Server(host, 143, Security.PLAIN)


@pytest.mark.parametrize("text", ["", "a:b", "a:70000", "imaps://a", "me:secret@a", "a b", "a..b"])
def test_a_server_that_is_not_host_and_port_is_refused(text):
    with pytest.raises(ToolError, match="HOST:PORT"):
        host_and_port(text)


def found(address, records):
    return [
        [str(server) for server in servers]
        for servers in discover(address, lambda name, kind: records.get(name, []))
    ]


def test_discovery():
    assert found("a@GMail.com", {}) == [["imap.gmail.com:993"], ["smtp.gmail.com:465"]]
    hosted = {"own.example": [("in1.messagingengine.com", 25)]}
    assert found("a@own.example", hosted)[0] == ["imap.fastmail.com:993"]
    announced = {
        "_imaps._tcp.own.example": [("post.own.example", 1993)],
        "_submission._tcp.own.example": [("not-own.example", 587)],
    }
    incoming, outgoing = found("a@own.example", announced)
    assert (incoming, outgoing[0]) == (["post.own.example:1993"], "smtp.own.example:465")
    for address in ("a@hotmail.com", "a@own.example"):
        with pytest.raises(ToolError, match="OAuth"):
            found(address, {"own.example": [("own.mail.protection.outlook.com", 25)]})


@pytest.mark.parametrize(
    ("domain", "exchanger", "host"),
    [
        ("yahoo.co.uk", "", "imap.mail.yahoo.com"),
        ("ymail.com", "", "imap.mail.yahoo.com"),
        ("yahoo.gr", "mx-eu.mail.am0.yahoodns.net", "imap.mail.yahoo.com"),
        ("netscape.net", "mx-aol.mail.gm0.yahoodns.net", "imap.aol.com"),
        ("yahoo.co.jp", "", "imap.mail.yahoo.co.jp"),
        ("icloud.com.cn", "", "imap.mail.me.com"),
        ("gmx.at", "", "imap.gmx.net"),
        ("yahoo.example", "mx.notyahoodns.net", "imap.yahoo.example"),
    ],
)
def test_a_providers_other_domains_lead_to_its_servers(domain, exchanger, host):
    records = {domain: [(exchanger, 25)]} if exchanger else {}
    assert found(f"a@{domain}", records)[0][0] == f"{host}:993"


def test_calendar_presets():
    assert presets.caldav_url("icloud-china") == "https://caldav.icloud.com.cn/"
    assert presets.caldav_url("iCloud") == "https://caldav.icloud.com/"
    assert presets.caldav_url("c.example/", "nextcloud") == "https://c.example/remote.php/dav"
    assert presets.caldav_url("https://c.example/dav") == "https://c.example/dav"
    with pytest.raises(ToolError, match="OAuth"):
        presets.caldav_url("gmail")


def test_a_password_is_kept_only_for_the_servers_it_was_given_for(workspace, imap):
    with SmtpServer() as server:
        connect(workspace, imap.port, server.port, allow_plain=True)
        (backed_up,) = accounts(workspace)
        servers = {"imap": f"{HOST}:{imap.port}", "smtp": f"localhost:{server.port}"}
        connect_mail(workspace, ADDRESS, PASSWORD, user=USER, allow_plain=True, **servers)
    (moved,), secrets = accounts(workspace), SECRETS.of(workspace)
    assert secrets.get(moved.entry.secret_key) == PASSWORD
    assert secrets.get(backed_up.entry.secret_key) is None
