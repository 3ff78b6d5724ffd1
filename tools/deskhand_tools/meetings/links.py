"""The link by which a meeting is joined. It is someone else's text, so only https passes."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from sqlalchemy import select

from deskhand_tools.calendar import rows
from deskhand_tools.calendar.ical import component
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.connections import ascii_host
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.calendar import EventRow

MAX_URL = 2000
MAX_NOTES = 50_000
URL = re.compile(r"(?i)(?<![\w:/=])https://[^\s<>\"]+")
HOST = re.compile(r"[a-z0-9-]+(?:\.[a-z0-9-]+)+")
PROPERTIES = ("CONFERENCE", "X-GOOGLE-CONFERENCE", "X-MICROSOFT-SKYPETEAMSMEETINGURL")
# Notes link to all sorts of things, so only these count there: a host, and its calls' paths.
SERVICES = {
    "zoom.us": ("/j/", "/my/", "/w/"),
    "meet.google.com": ("/",),
    "teams.microsoft.com": ("/l/meetup-join/", "/meet/"),
    "teams.live.com": ("/meet/",),
    "webex.com": ("/",),
    "meet.jit.si": ("/",),
    "whereby.com": ("/",),
    "facetime.apple.com": ("/join",),
    "meet.goto.com": ("/",),
    "call.element.io": ("/",),
}


@dataclass(frozen=True)
class Link:
    """`host` is in ASCII, so that look-alike letters show for what they are."""

    url: str
    host: str


def of_event(ctx: Context, ref: str) -> Link | None:
    """A link in the occurrence's place, a declared conference, or a known service in its notes."""
    details = agenda.details(ctx, ref)
    number = int(details.occurrence.series_ref.removeprefix(rows.PREFIX))
    text = ctx.db.scalars(select(EventRow.text).filter_by(id=number)).one()
    lines = [one for event in component.parse(text).named("VEVENT")[:1] for one in event.lines]
    declared = [one.text for one in lines if one.name in PROPERTIES]
    aside = [details.notes[:MAX_NOTES], *(one.text for one in lines if one.name == "URL")]
    found = _links(details.occurrence.location, *declared) or filter(_is_call, _links(*aside))
    return next(iter(found), None)


def checked(url: str) -> Link | None:
    """None for an address that is not https, or that a browser might read as another host's."""
    try:
        parts = urlsplit(url)
        host = ascii_host(parts.hostname or "").lower()
        place = host + (f":{parts.port}" if parts.port else "")
    except ValueError:
        return None
    is_plain = url.isprintable() and "\\" not in url and "@" not in parts.netloc
    if parts.scheme == "https" and is_plain and HOST.fullmatch(host) and len(url) <= MAX_URL:
        return Link(parts._replace(netloc=place).geturl(), place)
    return None


def _links(*texts: str) -> list[Link]:
    urls = (url.rstrip(".,;:!?)]'") for text in texts for url in URL.findall(text))
    return list(filter(None, map(checked, urls)))


def _is_call(link: Link) -> bool:
    path = urlsplit(link.url).path
    return any(
        f".{link.host}".endswith(f".{host}") and path.startswith(starts) and len(path) > 1
        for host, starts in SERVICES.items()
    )
