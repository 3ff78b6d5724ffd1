"""When other people are busy, as the user's own calendar servers tell it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from deskhand_tools.accounts.store import Account
from deskhand_tools.calendar.ical import component, date_times
from deskhand_tools.calendar.ical.component import Component
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.dav import free_busy, syncing
from deskhand_tools.dav.free_busy import Span
from deskhand_tools.errors import ToolError


def fetch(
    workspace: Workspace, accounts: Sequence[Account], people: Sequence[str], span: Span
) -> tuple[dict[str, list[Span]], list[str]]:
    """The busy times of those who can be seen, and why a server could not be asked."""
    busy: dict[str, list[Span]] = {}
    problems = []
    for account in accounts:
        wanted = [one for one in people if one not in busy and account in _to_ask(accounts, one)]
        try:
            replies = _replies(workspace, account, wanted, span) if wanted else {}
        except ToolError as error:
            problems.append(str(error))
            continue
        for address, reply in replies.items():
            if (times := read(reply, span)) is not None:
                busy[address] = times
    return busy, problems


def read(reply: str, span: Span) -> list[Span] | None:
    """One person's, in UTC. None if any of it cannot be read, so that nobody is wrongly free."""
    try:
        calendar = component.parse(reply)
        parts = calendar.named("VFREEBUSY")
        if calendar.fault or not parts or not all(_is_whole(part, span) for part in parts):
            return None
        lines = (one for part in parts for one in part.all("FREEBUSY"))
        # A type that is not known counts as busy (RFC 5545, section 3.2.9).
        taken = (one for one in lines if one.params.get("FBTYPE", "").upper() != "FREE")
        periods = [_period(text) for one in taken for text in one.value.split(",") if text.strip()]
    except (ToolError, OverflowError):
        return None
    return sorted((start, end) for start, end in periods if start < end)


def _to_ask(accounts: Sequence[Account], address: str) -> Sequence[Account]:
    """Those in the person's own domain, if any: a private server need not learn of colleagues."""
    domain = address[address.rindex("@") :]
    near = [one for one in accounts if any(it.endswith(domain) for it in one.config["addresses"])]
    return near or accounts


def _replies(
    workspace: Workspace, account: Account, people: list[str], span: Span
) -> dict[str, str]:
    outbox, own = account.config["free_busy"], account.config["addresses"]
    with syncing.connection(workspace, account) as dav:
        return free_busy.ask(dav, outbox, own, people, span)


def _is_whole(part: Component, span: Span) -> bool:
    """Whether it is undamaged, and covers all that was asked for."""
    start, end = part.text("DTSTART"), part.text("DTEND")
    is_cut = (start and _moment(start) > span[0]) or (end and _moment(end) < span[1])
    return not (part.fault or part.first(component.UNREAD) or is_cut)


def _period(text: str) -> Span:
    first, _, rest = text.partition("/")
    start = _moment(first)
    if "P" in rest.upper():
        return start, start + date_times.read_duration(rest, "FREEBUSY")
    return start, _moment(rest)


def _moment(text: str) -> datetime:
    """The format allows only UTC."""
    return date_times.read_stamp(text, "FREEBUSY").wall.replace(tzinfo=UTC)
