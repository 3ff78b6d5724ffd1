"""Connecting a CalDAV account. Nothing is stored until the server shows the user's calendars."""

from dataclasses import asdict
from urllib.parse import urlsplit

from deskhand_tools import http
from deskhand_tools.accounts import presets, store
from deskhand_tools.accounts.secrets import keep_password
from deskhand_tools.calendar import CALDAV, calendars
from deskhand_tools.calendar.caldav import collections, discovery, syncing
from deskhand_tools.calendar.caldav.dav import Dav
from deskhand_tools.calendar.caldav.discovery import Place
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError

AGREEMENT = (
    "Each sync fetches these calendars into a copy on this computer."
    " Nothing on the server is changed without your approval."
)
NEED_OAUTH = (".google.com", ".googleusercontent.com", ".outlook.com", ".office365.com")


def connect_caldav(
    workspace: Workspace, url: str, user: str, password: str, allow_plain: bool = False
) -> Card:
    """Store the account and sync it. Connecting it again changes the password, not the copy.

    Args:
        allow_plain: Take an address without a scheme as http://, which must be on this computer.
    """
    url, user = _checked(url, allow_plain), user.strip()
    if not (user and password and (user + password).isprintable()):
        raise ToolError("Give a user name and a password, on one line each.")
    with Dav(url, user, password) as dav:
        place = discovery.discover(dav)
        found = discovery.calendars(dav, place.homes, place.usual)
    with workspace.writing() as ctx:
        account = _store(ctx, url, user, place)
        collections.align(ctx, account.id, found)
    notes, problem = [AGREEMENT, *keep_password(workspace, account, password)], ""
    try:
        fetched = syncing.sync(workspace, account)
        notes += [f"{fetched.headline}.", *fetched.notes]
    except ToolError as error:
        problem = str(error)
        notes.append(f"The first sync did not finish. {problem}")
    with workspace.writing() as ctx:
        store.record_sync(ctx, account.id, problem)
        names = ", ".join(row.name for row in collections.of_account(ctx, account.id))
        item = Item(account.name, names or "no calendars yet; add one with your provider")
        return Card("Calendar account connected", (item,), (*notes, *_where(ctx, account.id)))


def _checked(text: str, allow_plain: bool) -> str:
    url = http.address(text, "http" if allow_plain else "https")
    if "@" in urlsplit(url).netloc:
        raise ToolError("Give the server's address without a user name or password in it.")
    if urlsplit(url).scheme not in ("http", "https"):
        raise ToolError("A CalDAV address starts with https://. For webcal://, add a subscription.")
    if not http.is_private(url):
        raise ToolError(
            f"Without TLS the password would travel to {http.host(url)} in the clear. Use https://;"
            " plain HTTP is only for a server on this computer."
        )
    if f".{http.host(url)}".endswith(NEED_OAUTH):
        raise ToolError(presets.OAUTH_NOTICE)
    return url


def _store(ctx: Context, url: str, user: str, place: Place) -> store.Account:
    config = {"url": url, "host": http.host(url), **asdict(place)}
    for account in store.list_all(ctx, CALDAV):
        homes = account.config["homes"]
        if account.user.casefold() == user.casefold() and set(homes) & set(place.homes):
            config["homes"] = list(dict.fromkeys((*homes, *place.homes)))
            return store.configure(ctx, account.id, user, **config)
    name = f"{user} on {http.host(url)}"
    return store.add(ctx, CALDAV, name, user, config, secret=True)


def _where(ctx: Context, account_id: int) -> tuple[str, ...]:
    usual = calendars.usual(ctx)
    if usual is None or usual.account_id != account_id:
        return ()
    return (f"New events go to {usual.name!r}, unless you name another calendar.",)
