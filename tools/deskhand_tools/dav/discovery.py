"""Finding a user's collections on a server (RFC 6764), from any address on it."""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urljoin

from deskhand_tools.dav import free_busy
from deskhand_tools.dav.client import Dav, Entry
from deskhand_tools.dav.collections import RemoteCollection
from deskhand_tools.dav.items import path_of
from deskhand_tools.dav.protocols import CALDAV
from deskhand_tools.dav.session import AnswerError
from deskhand_tools.errors import ToolError

PRINCIPAL = "d:current-user-principal"
ADDRESSES = "c:calendar-user-address-set"
INBOX = "c:schedule-inbox-URL"
OUTBOX = "c:schedule-outbox-URL"
USUAL = "c:schedule-default-calendar-URL"
KINDS = "c:supported-calendar-component-set"
RIGHTS = "d:current-user-privilege-set"
COLLECTION = (
    "d:resourcetype",
    "d:displayname",
    "a:calendar-color",
    "a:calendar-order",
    KINDS,
    RIGHTS,
)
GOOGLE = (".googleapis.com", ".googleusercontent.com")
WRITING = ("all", "write", "write-content", "bind")


@dataclass(frozen=True)
class Place:
    """Where an account's collections are.

    Attributes:
        homes: The collections that hold them.
        addresses: The user's own, to which the server sends no invitations.
        usual: The one that the server, or the typed address, names as the main one.
        schedules: Whether it sends invitations and replies itself (RFC 6638).
        free_busy: Where to ask when others are busy. Empty if nowhere, None if not known yet.
    """

    homes: list[str]
    addresses: list[str]
    usual: str
    schedules: bool
    free_busy: str | None


def discover(dav: Dav) -> Place:
    failures = []
    for url in dict.fromkeys((dav.url, urljoin(dav.url, f"/.well-known/{dav.protocol.name}"))):
        try:
            if place := _from(dav, url):
                return place
        except AnswerError as error:
            failures.append(error)
    if failures and failures[0].status >= 500:
        raise ToolError(f"{failures[0]} Try again later.")
    if f".{dav.host}".endswith(GOOGLE) and any(one.status == 403 for one in failures):
        raise ToolError(
            f"Google refused access. Enable the {dav.protocol.title} API in the Google Cloud"
            " project of the client that you sign in with, then connect again."
        )
    raise ToolError(
        f"No {dav.protocol.service} service was found at that address."
        f" {failures[0] if failures else ''} Use the {dav.protocol.title} address from your"
        " provider's help page, and check the user name."
    )


def collections(dav: Dav, homes: list[str], usual: str = "") -> list[RemoteCollection]:
    """The calendars and task lists, or else the address books, the main one first."""
    entries = (entry for home in homes for entry in dav.properties(home, COLLECTION, depth=1))
    found = {path_of(entry.url): entry for entry in entries if _is_collection(dav, entry)}

    def order(entry: Entry) -> tuple[bool, int, str]:
        rank = entry.text("a:calendar-order")[:9]
        other = not usual or path_of(entry.url) != path_of(usual)
        return other, int(rank) if rank.isdecimal() else 0, entry.text("d:displayname")

    return [_collection(entry) for entry in sorted(found.values(), key=order)]


def _from(dav: Dav, url: str) -> Place | None:
    home = dav.protocol.home
    wanted = (home, ADDRESSES, INBOX, OUTBOX) if dav.protocol is CALDAV else (home,)
    for start in dav.properties(url, (PRINCIPAL, "d:resourcetype"))[:1]:
        typed = start.url if _is_collection(dav, start) else ""
        for user in dav.properties(start.link(PRINCIPAL) or start.url, wanted):
            homes = [urljoin(user.url, href) for href in _hrefs(user, home)]
            # Someone else's collection, shared by its address, is in no home of this user.
            if typed and not any(path_of(typed).startswith(f"{path_of(h)}/") for h in homes):
                homes.append(typed)
            if homes:
                own = [href.lower().removeprefix("mailto:") for href in _hrefs(user, ADDRESSES)]
                inbox = user.link(INBOX)
                outbox = free_busy.working_outbox(dav, user.link(OUTBOX), own)
                return Place(homes, own, typed or _usual(dav, inbox), bool(inbox), outbox)
    return None


def _usual(dav: Dav, inbox: str) -> str:
    with suppress(AnswerError):
        for entry in dav.properties(inbox, [USUAL]) if inbox else ():
            return entry.link(USUAL)
    return ""


def _hrefs(entry: Entry, name: str) -> list[str]:
    return [href.text.strip() for href in entry.find(f"{name}/d:href") if href.text]


def _is_collection(dav: Dav, entry: Entry) -> bool:
    return bool(entry.find(f"d:resourcetype/{dav.protocol.collection}"))


def _collection(entry: Entry) -> RemoteCollection:
    may_write = any(entry.find(f"{RIGHTS}/d:privilege/d:{right}") for right in WRITING)
    return RemoteCollection(
        url=entry.url.rstrip("/") + "/",
        name=entry.text("d:displayname") or path_of(entry.url).rpartition("/")[2],
        colour=entry.text("a:calendar-color"),
        read_only=bool(entry.find(f"{RIGHTS}/d:privilege")) and not may_write,
        components=frozenset(one.get("name", "").upper() for one in entry.find(f"{KINDS}/c:comp")),
    )
