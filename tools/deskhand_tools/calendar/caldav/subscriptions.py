"""Read-only calendars from an .ics address.

Whoever has such an address can read the calendar, so it is kept as a password is: in the keyring,
and never in the database or a message.
"""

from dataclasses import dataclass
from urllib.parse import urlsplit

from sqlalchemy import select

from deskhand_tools import http
from deskhand_tools.accounts import locks, store
from deskhand_tools.accounts.secrets import SECRETS
from deskhand_tools.accounts.store import Account
from deskhand_tools.calendar import SUBSCRIPTION
from deskhand_tools.calendar.caldav import content
from deskhand_tools.calendar.caldav.events import EVENTS
from deskhand_tools.calendar.cards import brief
from deskhand_tools.calendar.ical.component import Component
from deskhand_tools.calendar.ical.incoming import Incoming, read_items, read_sources
from deskhand_tools.core.importer import Report
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.dav import collections, reconcile
from deskhand_tools.dav.collections import RemoteCollection
from deskhand_tools.dav.items import Skipped
from deskhand_tools.dav.reconcile import Tally
from deskhand_tools.dav.syncing import LOCK
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.calendar import CalendarRow
from deskhand_tools.storage.tables.sync import UnreadRow

AGREEMENT = "Each sync fetches it again. It is read-only here: change it where it comes from."
COPY_AGAIN = "Copy the calendar's private .ics address again from your provider."
# Microsoft 365 answers 500 unless the client names a browser. See
# https://github.com/nextcloud/server/issues/54799. It may serve a tenant under any host name.
AS_BROWSER = "Mozilla/5.0 (X11) Chrome/139.0.0.0"
MICROSOFT_PATH = "/owa/calendar/"


@dataclass(frozen=True)
class Feed:
    """A downloaded calendar.

    Attributes:
        damaged: Its calendar objects that hold loose lines, as when a BEGIN is lost.
        unnamed: Whether an event in it is cut off before its UID.
    """

    items: list[Incoming]
    damaged: list[Component]
    unnamed: bool
    etag: str

    def says(self, name: str) -> str:
        return self.items[0].source.text(name) if self.items else ""


def subscribe(workspace: Workspace, url: str, name: str = "") -> Card:
    """Follow an .ics address read-only. It waits on the network."""
    url = _checked(url)
    feed = _download(url)
    assert feed
    title = brief(name or feed.says("X-WR-CALNAME") or http.host(url), collections.NAME_LENGTH)
    account = _existing(workspace, url, title)
    if account is None:
        with workspace.writing() as ctx:
            config = {"host": http.host(url)}
            account = store.add(ctx, SUBSCRIPTION, title, "", config, secret=True)
            colour = feed.says("X-APPLE-CALENDAR-COLOR")
            collections.add(ctx, account, EVENTS, RemoteCollection(None, title, colour, True))
    notes = [AGREEMENT]
    if not SECRETS.of(workspace).store(account.secret_key, url):
        notes.append(
            "No system keyring is available, so the address, which is as good as a password, is"
            " not kept. It is asked for at each start."
        )
    with locks.holding(workspace, LOCK):
        fetched = _store(workspace, account, feed)
    with workspace.writing() as ctx:
        store.record_sync(ctx, account.id)
    item = Item(account.name, f"from {http.host(url)}")
    return Card("Subscribed", (item,), (*notes, f"{fetched.headline}.", *fetched.notes))


def sync(workspace: Workspace, account: Account) -> Card:
    url = _checked(SECRETS.of(workspace).password(account))
    if http.host(url) != account.config["host"]:
        raise ToolError(f"This calendar's address is on {account.config['host']}. {COPY_AGAIN}")
    with locks.holding(workspace, LOCK):
        with workspace.reading() as ctx:
            etag = store.get(ctx, account.id).config.get("etag", "")
        if feed := _download(url, etag):
            return _store(workspace, account, feed)
    with workspace.reading() as ctx:
        unread = select(UnreadRow.reason).join(CalendarRow).filter_by(account_id=account.id)
        tally = Tally()
        tally.skipped[EVENTS.name] += map(Skipped, ctx.db.scalars(unread))
        return tally.card(ctx, account.id)


def _checked(text: str) -> str:
    """The address with TLS. Public feeds are often given as http://, and nearly all have TLS."""
    url = http.address(text)
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https", "webcal", "webcals"):
        raise ToolError("A subscription's address starts with https:// or webcal://.")
    return url if http.is_private(url) else parts._replace(scheme="https").geturl()


def _existing(workspace: Workspace, url: str, title: str) -> Account | None:
    """The subscription with that address or, where no keyring has it, with that host and name."""
    with workspace.reading() as ctx:
        accounts = store.list_all(ctx, SUBSCRIPTION)
    for account in accounts:
        kept = SECRETS.of(workspace).get(account.secret_key)
        alike = (account.name, account.config["host"]) == (title, http.host(url))
        if kept == url or (not kept and alike):
            return account
    return None


def _download(url: str, etag: str = "") -> Feed | None:
    """The feed, or None if it still has that ETag."""
    if (answer := _body(url, etag)) is None:
        return None
    name, (data, etag) = http.host(url), answer
    if b"BEGIN:VCALENDAR" not in data[:2000].replace(b"\0", b"").upper():
        raise ToolError(f"{name} answered with something that is not a calendar. {COPY_AGAIN}")
    # Otherwise everything after the cut would count as deleted.
    if b"END:VCALENDAR" not in data[-2000:].replace(b"\0", b"").upper():
        raise ToolError(
            f"The calendar from {name} is cut off, so it was not used. Try again later."
        )
    sources = read_sources(data, [])
    events = (event for source in sources for event in source.named("VEVENT"))
    unnamed = any(event.fault and not event.text("UID") for event in events)
    items = read_items(sources, Report("event"), apart=False)
    return Feed(items, [source for source in sources if source.fault], unnamed, etag)


def _headers(url: str, etag: str) -> dict[str, str]:
    agent = http.user_agent()
    if MICROSOFT_PATH in urlsplit(url).path.lower():
        agent = f"{AS_BROWSER} {agent}"
    headers = {"Accept": "text/calendar, */*", "User-Agent": agent}
    return headers | {"If-None-Match": etag} if etag else headers


def _body(url: str, etag: str) -> tuple[bytes, str] | None:
    with http.Client() as client:
        response = http.follow(
            url, lambda one: client.request("GET", one, headers=_headers(one, etag)), _as_private
        )
    name, status = http.host(url), response.status_code
    if status == 200:
        return response.content, response.headers.get("ETag", "")
    if status == 304 and etag:
        return None
    advice = "Try again later." if status >= 500 or status == 429 else COPY_AGAIN
    raise ToolError(f"{name} did not hand over the calendar (status {status}). {advice}")


def _as_private(url: str, target: str) -> str:
    """The target of a redirect, unless it gives up TLS."""
    schemes = urlsplit(url).scheme, urlsplit(target).scheme
    if not http.is_private(target) or schemes == ("https", "http"):
        raise ToolError(
            f"{http.host(url)} points to an address without TLS, which was not fetched."
        )
    return target


def _store(workspace: Workspace, account: Account, feed: Feed) -> Card:
    """Update the copy. An event that cannot be read keeps its last readable version."""
    tally, news = Tally(), []
    skipped = [Skipped(f"The feed is damaged. {source.fault}") for source in feed.damaged]
    staying = {one.text.strip() for source in feed.damaged for one in source.all("UID")}
    for item in feed.items:
        try:
            news.append(content.event_version(item))
        except ToolError as error:
            skipped.append(content.skipped(f"{item.label}: {error}", item.events))
            staying.add(item.uid)
    with workspace.writing() as ctx:
        for calendar in collections.of_account(ctx, account.id):
            known = reconcile.bases(ctx, calendar).keys()
            usable = [one for one in news if one.uid not in staying or one.uid not in known]
            reconcile.record_skipped(ctx, calendar, skipped, tally)
            # With a damaged event that has no UID, any that seems gone may be that one.
            kept = set(known) - {one.uid for one in usable} if feed.unnamed else staying
            applied = reconcile.update(ctx, calendar, kept, usable, tally)
            etag, owner = feed.etag if applied else "", feed.says("X-WR-CALNAME")
            store.configure(ctx, account.id, etag=etag, owner=brief(owner))
    with workspace.reading() as ctx:
        return tally.card(ctx, account.id)
