"""Connecting a mail account. Nothing is stored until both of its servers accept the sign-in."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict
from typing import Any

from deskhand_tools.accounts import credentials, presets, store
from deskhand_tools.accounts.credentials import Credential
from deskhand_tools.accounts.server import Security, Server, host_and_port
from deskhand_tools.connections import CertificateError, HandshakeError, UnreachableError
from deskhand_tools.contacts.contact import is_email
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import MAIL, discovery, messages, provider
from deskhand_tools.mail import smtp as smtp_protocol
from deskhand_tools.mail.imap import protocol as imap_protocol
from deskhand_tools.mail.mime.composing import wire_address
from deskhand_tools.mail.search import coverage
from deskhand_tools.storage.tables.mail import MessageRow
from deskhand_tools.text.plain import one_line

IMAP_PORTS = {993: Security.TLS, 143: Security.STARTTLS}
SMTP_PORTS = {465: Security.TLS, 587: Security.STARTTLS}
GIVE_SERVERS = "Use --imap and --smtp."
AGREEMENT = (
    "Each sync copies your mail to this computer, without marking it read."
    " Nothing is sent, moved or deleted without your approval."
)

Session = Callable[[Server, str, Credential], AbstractContextManager[object]]


def connect_mail(
    workspace: Workspace,
    address: str,
    password: str,
    *,
    user: str = "",
    display_name: str = "",
    imap: str = "",
    smtp: str = "",
    preset: str = "",
    allow_plain: bool = False,
    lookup: discovery.Lookup = discovery.dns_lookup,
) -> Card:
    """Test both servers and store the account. It waits on the network.

    Servers are "HOST" or "HOST:PORT", and are discovered if left out.

    Connecting an address again changes its servers and password, and keeps its mail.
    """
    address, user = address.strip(), user.strip() or address.strip()
    if not is_email(address):
        raise ToolError("Give the whole email address, such as you@example.org.")
    if allow_plain and not (imap and smtp):
        raise ToolError("--no-tls needs both --imap and --smtp, on this computer.")
    imaps, smtps = _typed(imap, IMAP_PORTS, allow_plain), _typed(smtp, SMTP_PORTS, allow_plain)
    found = ([], []) if imaps and smtps else _known(wire_address(address), preset, lookup)
    imaps, smtps = imaps or found[0], smtps or found[1]
    return connect_servers(workspace, address, user, password, display_name, imaps, smtps)


def connect_servers(
    workspace: Workspace,
    address: str,
    user: str,
    credential: Credential,
    display_name: str,
    imaps: list[Server],
    smtps: list[Server],
) -> Card:
    """Store the account with the first server of each list that signs in."""
    if isinstance(credential, str) and not (credential and (user + credential).isprintable()):
        raise ToolError("Give a password and user name on one line each; the password is needed.")
    incoming = _first_working(imap_protocol.session, imaps, user, credential)
    outgoing = _first_working(smtp_protocol.session, smtps, user, credential)
    servers = {"imap": asdict(incoming), "smtp": asdict(outgoing)}
    account = _store(workspace, address, user, one_line(display_name), servers)
    notes = (AGREEMENT, *credentials.keep(workspace, account, credential)[1])
    item = Item(address, f"IMAP {incoming}, SMTP {outgoing}")
    return Card("Mail account connected", (item,), notes)


def _known(
    address: str, preset: str, lookup: discovery.Lookup
) -> tuple[list[Server], list[Server]]:
    if not preset:
        return discovery.discover(address, lookup)
    chosen = presets.get(preset)
    if not (chosen.imap and chosen.smtp):
        raise ToolError(f"{chosen.name} has no mail servers.", command_hint=GIVE_SERVERS)
    return [chosen.imap], [chosen.smtp]


def _typed(text: str, usual: dict[int, Security], plain: bool) -> list[Server]:
    """The servers that the text may mean. An unusual port is tried with both kinds of TLS."""
    if not text:
        return []
    host, port = host_and_port(text)
    if plain:
        return [Server(host, port or list(usual)[-1], Security.PLAIN)]
    if port and port not in usual:
        return [Server(host, port, security) for security in usual.values()]
    return [Server(host, number, usual[number]) for number in usual if port in (None, number)]


def _first_working(
    session: Session, servers: list[Server], user: str, credential: Credential
) -> Server:
    """The first server that signs in. A refused password is not offered to the next."""
    failures: list[ToolError] = []
    for server in servers:
        try:
            with session(server, user, credential):
                return server
        except (UnreachableError, HandshakeError, CertificateError) as error:
            failures.append(error)
            if isinstance(error, CertificateError) and len({s.host for s in servers}) == 1:
                break
    telling = [error for error in failures if not isinstance(error, UnreachableError)]
    if len({server.host for server in servers}) > 1:
        raise ToolError(
            f"No mail server was found for that address. {(telling or failures)[0]}"
            " Give the servers from your provider's help page.",
            command_hint=GIVE_SERVERS,
        )
    raise telling[-1] if telling else failures[0]


def _store(
    workspace: Workspace, address: str, user: str, display_name: str, servers: dict[str, Any]
) -> store.Account:
    with workspace.reading() as ctx:
        earlier = _connected(ctx, address)
    place = (servers["imap"]["host"], user)
    # Another mailbox may reuse the UIDs of this one.
    moved = earlier and (earlier.config["imap"]["host"], earlier.user) != place
    if earlier and moved:
        provider.forget_mail(workspace, earlier.id)
    if earlier and any(earlier.config[one]["host"] != servers[one]["host"] for one in servers):
        credentials.discard(workspace, earlier)
    with workspace.writing() as ctx:
        if account := _connected(ctx, address):
            if moved:  # What a sync has brought meanwhile.
                messages.discard(ctx, MessageRow.account_id == account.id)
                coverage.save(ctx, account.id, None)
            name = display_name or account.config["display_name"]
            return store.configure(ctx, account.id, user, display_name=name, **servers)
        config = {"display_name": display_name, **servers}
        return store.add(ctx, MAIL, address, user, config, secret=True)


def _connected(ctx: Context, address: str) -> store.Account | None:
    accounts = store.list_all(ctx, MAIL)
    return next((one for one in accounts if one.name.casefold() == address.casefold()), None)
