"""Connecting an account. Nothing is stored until the server shows the user's collections."""

from dataclasses import asdict
from urllib.parse import urlsplit

from deskhand_tools import http
from deskhand_tools.accounts import credentials, presets, store
from deskhand_tools.accounts.credentials import Credential
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.dav import collections, discovery, syncing
from deskhand_tools.dav.client import Dav
from deskhand_tools.dav.collections import RemoteCollection
from deskhand_tools.dav.discovery import GOOGLE, Place
from deskhand_tools.dav.kind import kinds
from deskhand_tools.dav.protocols import CARDDAV, Protocol
from deskhand_tools.errors import ToolError

AGREEMENT = (
    "Each sync fetches these into a copy on this computer."
    " Nothing on the server is changed without your approval."
)
NEED_OAUTH = (*GOOGLE, ".google.com", ".outlook.com", ".office365.com")


def connect(
    workspace: Workspace,
    protocol: Protocol,
    url: str,
    user: str,
    credential: Credential,
    allow_plain: bool = False,
) -> tuple[int, Card]:
    """Store the account and sync it. Connecting it again changes the password, not the copy.

    Args:
        allow_plain: Take an address without a scheme as http://, which must be on this computer.

    Returns:
        The account's id, and the receipt.
    """
    url, user = _checked(url, user, credential, allow_plain), user.strip()
    place, found = _look(protocol, url, user, credential)
    with workspace.writing() as ctx:
        account = _store(ctx, protocol, url, user, place)
        collections.align(ctx, account.id, found)
    account, kept = credentials.keep(workspace, account, credential)
    notes, problem = [AGREEMENT, *kept], ""
    try:
        fetched = syncing.sync(workspace, account)
        notes += [f"{fetched.headline}.", *fetched.notes]
    except ToolError as error:
        problem = str(error)
        notes.append(f"The first sync did not finish. {problem}")
    with workspace.writing() as ctx:
        store.record_sync(ctx, account.id, problem)
        item = Item(account.name, _names(ctx, account))
    headline = f"{protocol.service.capitalize()} account connected"
    return account.id, Card(headline, (item,), tuple(notes))


def _look(
    protocol: Protocol, url: str, user: str, credential: Credential
) -> tuple[Place, list[RemoteCollection]]:
    with Dav(url, user, credential, protocol) as dav:
        place = discovery.discover(dav)
        return place, discovery.collections(dav, place.homes, place.usual)


def _checked(text: str, user: str, credential: Credential, allow_plain: bool) -> str:
    url = http.address(text, "http" if allow_plain else "https")
    if "@" in urlsplit(url).netloc:
        raise ToolError("Give the server's address without a user name or password in it.")
    if urlsplit(url).scheme not in ("http", "https"):
        raise ToolError(
            "A server's address starts with https://. For webcal://, add a subscription."
        )
    if not http.is_private(url):
        raise ToolError(
            f"Without TLS the password would travel to {http.host(url)} in the clear. Use https://;"
            " plain HTTP is only for a server on this computer."
        )
    password = credential if isinstance(credential, str) else None
    if password is not None and f".{http.host(url)}".endswith(NEED_OAUTH):
        raise ToolError(presets.OAUTH_NOTICE)
    if not (user.strip() and credential and (user.strip() + (password or "")).isprintable()):
        raise ToolError("Give a user name and a password, on one line each.")
    return url


def _store(ctx: Context, protocol: Protocol, url: str, user: str, place: Place) -> store.Account:
    config = {"url": url, "host": http.host(url), **asdict(place)}
    for account in store.list_all(ctx, protocol.name):
        homes = account.config["homes"]
        if account.user.casefold() == user.casefold() and set(homes) & set(place.homes):
            config["homes"] = list(dict.fromkeys((*homes, *place.homes)))
            return store.configure(ctx, account.id, user, **config)
    # The same server often has the user's calendars too, and accounts are asked for by name.
    name = f"{user} on {http.host(url)}" + (" (contacts)" if protocol is CARDDAV else "")
    return store.add(ctx, protocol.name, name, user, config, secret=True)


def _names(ctx: Context, account: store.Account) -> str:
    """Its collections. Those of any kind but the first say what they hold."""
    every, parts = kinds(ctx.workspace, account.kind), []
    for kind in every:
        copies = collections.of_account(ctx, account.id, kind)
        if names := ", ".join(copy.existing(ctx).name for copy in copies):
            parts.append(names if kind is every[0] else f"{kind.name}s in {names}")
    return "; ".join(parts) or f"no {every[0].collection}s yet; add one with your provider"
