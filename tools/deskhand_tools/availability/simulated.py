"""A calendar server that gives busy times and exists only in memory, for scenarios."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, time

from deskhand_tools.accounts import store
from deskhand_tools.calendar import CALDAV
from deskhand_tools.calendar.queries.availability import BUSY_TIMES, BusyTimes
from deskhand_tools.calendar.queries.free import Gap
from deskhand_tools.calendar.recurrence.rule import DAY
from deskhand_tools.core.workspace import Workspace

URL = "https://calendar.invalid/"
BUSY = (time(9), time(14))


def connect(workspace: Workspace, users: Collection[str]) -> None:
    """Add its account. It knows those addresses, and each of them is `BUSY` every day."""
    with workspace.writing() as ctx:
        config, zone = {"url": URL, "addresses": [], "free_busy": URL}, ctx.zone
        store.record_sync(ctx, store.add(ctx, CALDAV, URL, "", config, secret=False).id)

    def fetch(_: Sequence[store.Account], people: Sequence[str], span: Gap) -> BusyTimes:
        days = (span[0].date() + number * DAY for number in range((span[1] - span[0]).days + 2))
        hours = ([datetime.combine(day, one, zone).astimezone(UTC) for one in BUSY] for day in days)
        busy = [(start, end) for start, end in hours]
        return {address: busy for address in people if address in users}, []

    BUSY_TIMES.override(workspace, fetch)
