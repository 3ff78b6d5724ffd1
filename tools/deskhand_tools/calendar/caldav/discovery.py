"""Finding a user's calendars on a server (RFC 6764 and RFC 4791), from any address on it."""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urljoin

from deskhand_tools.calendar.caldav.collections import RemoteCalendar
from deskhand_tools.calendar.caldav.content import path_of
from deskhand_tools.calendar.caldav.dav import Dav, Entry
from deskhand_tools.calendar.caldav.session import AnswerError
from deskhand_tools.errors import ToolError

PRINCIPAL = "d:current-user-principal"
HOME = "c:calendar-home-set"
ADDRESSES = "c:calendar-user-address-set"
INBOX = "c:schedule-inbox-URL"
USUAL = "c:schedule-default-calendar-URL"
KINDS = "c:supported-calendar-component-set"
RIGHTS = "d:current-user-privilege-set"
CALENDAR = (
    "d:resourcetype",
    "d:displayname",
    "a:calendar-color",
    "a:calendar-order",
    KINDS,
    RIGHTS,
)
WRITING = ("all", "write", "write-content", "bind")


@dataclass(frozen=True)
class Place:
    """Where an account's calendars are.

    Attributes:
        homes: The collections that hold them.
        addresses: The user's own, to which the server sends no invitations.
        usual: The calendar that the server, or the typed address, names as the main one.
        schedules: Whether it sends invitations and replies itself (RFC 6638).
    """

    homes: list[str]
    addresses: list[str]
    usual: str
    schedules: bool


def discover(dav: Dav) -> Place:
    failures = []
    for url in dict.fromkeys((dav.url, urljoin(dav.url, "/.well-known/caldav"))):
        try:
            if place := _from(dav, url):
                return place
        except AnswerError as error:
            failures.append(error)
    if failures and failures[0].status >= 500:
        raise ToolError(f"{failures[0]} Try again later.")
    raise ToolError(
        f"No calendar service was found at that address. {failures[0] if failures else ''}"
        " Use the CalDAV address from your provider's help page, and check the user name."
    )


def calendars(dav: Dav, homes: list[str], usual: str = "") -> list[RemoteCalendar]:
    """The calendars that hold events, the main one first."""
    entries = (entry for home in homes for entry in dav.properties(home, CALENDAR, depth=1))
    found = {path_of(entry.url): entry for entry in entries if _holds_events(entry)}

    def order(entry: Entry) -> tuple[bool, int, str]:
        rank = entry.text("a:calendar-order")[:9]
        other = not usual or path_of(entry.url) != path_of(usual)
        return other, int(rank) if rank.isdecimal() else 0, entry.text("d:displayname")

    return [_calendar(entry) for entry in sorted(found.values(), key=order)]


def _from(dav: Dav, url: str) -> Place | None:
    for start in dav.properties(url, (PRINCIPAL, "d:resourcetype", KINDS))[:1]:
        typed = start.url if _holds_events(start) else ""
        for user in dav.properties(start.link(PRINCIPAL) or start.url, (HOME, ADDRESSES, INBOX)):
            homes = [urljoin(user.url, href) for href in _hrefs(user, HOME)]
            # Someone else's calendar, shared by its address, is in no home of this user.
            if typed and not any(path_of(typed).startswith(f"{path_of(h)}/") for h in homes):
                homes.append(typed)
            if homes:
                own = [href.lower().removeprefix("mailto:") for href in _hrefs(user, ADDRESSES)]
                inbox = user.link(INBOX)
                return Place(homes, own, typed or _usual(dav, inbox), schedules=bool(inbox))
    return None


def _usual(dav: Dav, inbox: str) -> str:
    with suppress(AnswerError):
        for entry in dav.properties(inbox, [USUAL]) if inbox else ():
            return entry.link(USUAL)
    return ""


def _hrefs(entry: Entry, name: str) -> list[str]:
    return [href.text.strip() for href in entry.find(f"{name}/d:href") if href.text]


def _holds_events(entry: Entry) -> bool:
    kinds = {kind.get("name", "").upper() for kind in entry.find(f"{KINDS}/c:comp")}
    return bool(entry.find("d:resourcetype/c:calendar")) and (not kinds or "VEVENT" in kinds)


def _calendar(entry: Entry) -> RemoteCalendar:
    may_write = any(entry.find(f"{RIGHTS}/d:privilege/d:{right}") for right in WRITING)
    return RemoteCalendar(
        url=entry.url.rstrip("/") + "/",
        name=entry.text("d:displayname") or path_of(entry.url).rpartition("/")[2],
        colour=entry.text("a:calendar-color"),
        read_only=bool(entry.find(f"{RIGHTS}/d:privilege")) and not may_write,
    )
