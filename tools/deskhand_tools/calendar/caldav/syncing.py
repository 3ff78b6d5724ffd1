"""One sync of a CalDAV account: list, fetch what differs, then deliver what was approved.

The full listing is the only source of truth. Sync tokens are not used, because many servers
hide deletions behind a token that they no longer know.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from sqlalchemy import select

from deskhand_tools.accounts import locks, store
from deskhand_tools.accounts.secrets import SECRETS
from deskhand_tools.accounts.store import Account
from deskhand_tools.calendar.caldav import (
    collections,
    content,
    delivery,
    discovery,
    reconcile,
    uploads,
)
from deskhand_tools.calendar.caldav.content import Resource, Skipped, Version, path_of
from deskhand_tools.calendar.caldav.dav import Dav
from deskhand_tools.calendar.caldav.reconcile import Tally
from deskhand_tools.calendar.caldav.session import SignInError
from deskhand_tools.connections import CertificateError, UnreachableError
from deskhand_tools.core import activity
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.calendar import CalendarRow
from deskhand_tools.storage.tables.sync import UploadRow
from deskhand_tools.text.phrasing import count

LOCK = "calendar"  # Taken after "sync", and with no other.


def sync(
    workspace: Workspace,
    account: Account,
    only: Collection[int] | None = None,
    wait: float = locks.WAIT_SECONDS,
) -> Card:
    """Sync the account, or `only` the calendars that an approval has just written to."""
    password, tally = SECRETS.of(workspace).password(account), Tally()
    with (
        locks.holding(workspace, LOCK, wait),
        Dav(account.config["url"], account.user, password) as dav,
    ):
        found = discovery.calendars(dav, account.config["homes"], account.config["usual"])
        with workspace.writing() as ctx:
            present = collections.align(ctx, account.id, found)
        if "schedules" not in account.config:
            _ask_if_it_schedules(workspace, dav, account)
        fetched = []
        for calendar_id in present if only is None else set(present) & set(only):
            with _noting_failure(tally):
                if _fetch(workspace, dav, calendar_id, tally):
                    fetched.append(calendar_id)
        _deliver(workspace, dav, fetched, tally, log=only is None)
    with workspace.reading() as ctx:
        held = uploads.unsent(ctx, account.id, uploads.HELD)
        notes = (f"{count(held, 'change')} could not be saved. {uploads.SETTLE}",) if held else ()
        card = tally.card(ctx, account.id, notes)
        return replace(card, command_hint=uploads.SETTLE_HINT if held else "")


def _ask_if_it_schedules(workspace: Workspace, dav: Dav, account: Account) -> None:
    """An account stored without the answer gets it now. Until then, Deskhand mails nothing."""
    with suppress(ToolError):
        schedules = discovery.discover(dav).schedules
        with workspace.writing() as ctx:
            store.configure(ctx, account.id, schedules=schedules)


def _fetch(workspace: Workspace, dav: Dav, calendar_id: int, tally: Tally) -> bool:
    with workspace.reading() as ctx:
        if (calendar := ctx.db.get(CalendarRow, calendar_id)) is None:
            return False
        url, bases = calendar.url or "", reconcile.bases(ctx, calendar_id).values()
        known = {path_of(base.href): (base.uid, base.etag) for base in bases}
    listing = dav.listing(url)
    wanted = [
        href
        for href, etag in listing.items()
        if not etag or known.get(path_of(href), ("", ""))[1] != etag
    ]
    resources = list(dav.fetch(url, wanted))
    lacking = len(wanted) - len(resources)
    skipped = [Skipped("The server lists it, but does not hand it over.")] * lacking
    versions = [version for one in resources if (version := _read(one, skipped))]
    # An event whose news cannot be read keeps its old state; it is not taken for deleted.
    quiet = set(map(path_of, listing)) - {path_of(version.href) for version in versions}
    staying = {uid for path, (uid, _) in known.items() if path in quiet}
    versions.sort(key=lambda version: (path_of(version.href) not in known, version.href))
    news = _one_for_each_uid(versions, staying, skipped)
    with workspace.writing() as ctx:
        reconcile.record_skipped(ctx, calendar_id, skipped, tally)
        return reconcile.update(ctx, calendar_id, staying, news, tally)


def _read(resource: Resource, skipped: list[Skipped]) -> Version | None:
    try:
        return content.read(resource)
    except ToolError as error:
        skipped.append(content.skipped(resource.text, error))
        return None


def _one_for_each_uid(
    versions: list[Version], taken: set[str], skipped: list[Skipped]
) -> list[Version]:
    kept: dict[str, Version] = {}
    for version in versions:
        if version.uid in taken or kept.setdefault(version.uid, version) is not version:
            skipped.append(content.skipped(version.text, "Another event has its UID."))
    return list(kept.values())


def _deliver(workspace: Workspace, dav: Dav, calendars: list[int], tally: Tally, log: bool) -> None:
    """Send writes in the order of approval. A failed one holds up only those to its own event."""
    query = select(UploadRow.id, UploadRow.calendar_id, UploadRow.uid, UploadRow.label)
    with workspace.reading() as ctx:
        query = query.where(UploadRow.calendar_id.in_(calendars)).order_by(UploadRow.id)
        queue = ctx.db.execute(query).all()
    stuck = set()
    for upload_id, calendar_id, uid, label in queue:
        if (calendar_id, uid) in stuck:
            continue
        stuck.add((calendar_id, uid))
        with _noting_failure(tally):
            arrived = delivery.deliver(workspace, dav, upload_id)
            stuck.remove((calendar_id, uid))
            tally.done["sent"] += arrived
            if arrived and log:
                with workspace.writing() as ctx:
                    activity.note(ctx, collections.ORIGIN, f"Approved change sent: {label}")


@contextmanager
def _noting_failure(tally: Tally) -> Iterator[None]:
    """Go on with the rest, unless the rest would fail in the same way."""
    try:
        yield
    except (UnreachableError, CertificateError, SignInError):
        raise
    except ToolError as error:
        tally.problems.append(f"{error} The next sync tries again.")
