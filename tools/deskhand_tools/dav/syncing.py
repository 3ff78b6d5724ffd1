"""One sync of an account: list, fetch what differs, then deliver what was approved."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from sqlalchemy import select

from deskhand_tools.accounts import credentials, locks, store
from deskhand_tools.accounts.secrets import CredentialError
from deskhand_tools.accounts.store import Account
from deskhand_tools.connections import CertificateError, UnreachableError
from deskhand_tools.core import activity
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.dav import collections, delivery, discovery, fetching, uploads
from deskhand_tools.dav.client import Dav
from deskhand_tools.dav.delivery import Outcome
from deskhand_tools.dav.kind import Copy
from deskhand_tools.dav.protocols import CALDAV, CARDDAV
from deskhand_tools.dav.reconcile import Tally
from deskhand_tools.dav.session import SignInError
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.sync import UploadRow
from deskhand_tools.text.phrasing import count

LOCK = "calendar"  # Taken after "sync", and before "tokens" alone.


def connection(workspace: Workspace, account: Account) -> Dav:
    """Sign in to a CalDAV or CardDAV account. Call it outside any transaction."""
    protocol = CARDDAV if account.kind == CARDDAV.name else CALDAV
    return Dav(account.config["url"], account.user, credentials.of(workspace, account), protocol)


def sync(
    workspace: Workspace,
    account: Account,
    only: Collection[Copy] | None = None,
    wait: float = locks.WAIT_SECONDS,
) -> Card:
    """Sync the account, or `only` the collections that an approval has just written to."""
    tally = Tally()
    with connection(workspace, account) as dav, locks.holding(workspace, LOCK, wait):
        found = discovery.collections(dav, account.config["homes"], account.config["usual"])
        with workspace.writing() as ctx:
            present = collections.align(ctx, account.id, found)
        if "schedules" not in account.config or account.config.get("free_busy") is None:
            _ask_if_it_schedules(workspace, dav, account)
        fetched = []
        for copy in (one for one in present if only is None or one in only):
            with _noting_failure(tally):
                if fetching.fetch(workspace, dav, copy, tally):
                    fetched.append(copy)
        _deliver(workspace, dav, fetched, tally, log=only is None)
    with workspace.reading() as ctx:
        held = uploads.unsent(ctx, account.id, uploads.HELD)
        notes = (f"{count(held, 'change')} could not be saved. {uploads.SETTLE}",) if held else ()
        card = tally.card(ctx, account.id, notes)
        return replace(card, command_hint=uploads.SETTLE_HINT if held else "")


def _ask_if_it_schedules(workspace: Workspace, dav: Dav, account: Account) -> None:
    """An account stored without the answer gets it now. Until then, Deskhand mails nothing."""
    with suppress(ToolError):
        place = discovery.discover(dav)
        with workspace.writing() as ctx:
            store.configure(ctx, account.id, schedules=place.schedules, free_busy=place.free_busy)


def _deliver(workspace: Workspace, dav: Dav, copies: list[Copy], tally: Tally, log: bool) -> None:
    """Send writes in the order of approval. A failed one holds up only those to its own item."""
    with workspace.reading() as ctx:
        rows = ctx.db.scalars(select(UploadRow).order_by(UploadRow.id))
        queue = [(row.id, Copy.of(ctx, row), row.uid, row.label) for row in rows]
    stuck = set()
    for upload_id, copy, uid, label in queue:
        if copy not in copies or (copy, uid) in stuck:
            continue
        stuck.add((copy, uid))
        with _noting_failure(tally):
            outcome = delivery.deliver(workspace, dav, upload_id)
            if outcome is not Outcome.MISPLACED:
                stuck.remove((copy, uid))
            arrived = outcome is not Outcome.UNSENT
            tally.done[copy.kind.name, "sent"] += arrived
            if arrived and log:
                with workspace.writing() as ctx:
                    activity.note(ctx, collections.ORIGIN, f"Approved change sent: {label}")


@contextmanager
def _noting_failure(tally: Tally) -> Iterator[None]:
    """Go on with the rest, unless the rest would fail in the same way."""
    try:
        yield
    except (UnreachableError, CertificateError, SignInError, CredentialError):
        raise
    except ToolError as error:
        tally.problems.append(f"{error} The next sync tries again.")
