"""Syncing every account."""

import logging
import time
from collections.abc import Collection
from dataclasses import dataclass

from deskhand_tools.accounts import locks, store
from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.accounts.provider import provider_of
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import StorageError, ToolError

BETWEEN_ROUNDS_SECONDS = 0.2  # Long enough for whoever waits for the lock to take it.


@dataclass(frozen=True)
class SyncReport:
    """How one account's sync went: either a `card` or a `problem`."""

    account: Account
    card: Card | None = None
    problem: str = ""
    command_hint: str = ""

    def text(self) -> str:
        outcome = self.card.text() if self.card else f"{self.problem} {self.command_hint}"
        return f"{self.account.name}: {outcome.strip()}"


def sync_all(
    workspace: Workspace, eager: bool = False, progress: SyncProgress | None = None
) -> list[SyncReport]:
    """Fetch everything, and deliver what was approved. It waits on the network.

    Args:
        eager: The user asked just now, so mail that a server put off is tried at once.
        progress: To follow or stop it.
    """
    progress = progress or SyncProgress()
    reports = sync_round(workspace, progress, eager)
    while progress.unfinished and not progress.stop.is_set():
        reports |= sync_round(workspace, progress, only=set(progress.unfinished))
    return list(reports.values())


def sync_round(
    workspace: Workspace,
    progress: SyncProgress,
    eager: bool = False,
    wait: float = locks.WAIT_SECONDS,
    only: Collection[int] = (),
) -> dict[int, SyncReport]:
    """Give every account, or `only` those, one turn. Returns the reports by account id.

    It waits `wait` seconds for another sync to end, before `locks.BusyError`.
    """
    if progress.unfinished:
        time.sleep(BETWEEN_ROUNDS_SECONDS)
    progress.unfinished.clear()
    with locks.holding(workspace, "sync", wait):
        with workspace.reading() as ctx:
            accounts = [one for one in store.list_all(ctx) if one.id in only or not only]
        turns = sorted(accounts, key=lambda one: provider_of(workspace, one.kind).slow)
        reports = {one.id: _sync(workspace, one, eager, progress) for one in turns}
        workspace.database.finish_erasures(asked_for=False)
    return dict(sorted(reports.items()))


def sync_account(
    workspace: Workspace, account_id: int, eager: bool = False, progress: SyncProgress | None = None
) -> Card:
    """Give one account one turn. It does all that it can before it raises `ToolError`."""
    with workspace.reading() as ctx:
        account = store.get(ctx, account_id)
    provider = provider_of(workspace, account.kind)
    return provider.sync(workspace, account, eager, progress or SyncProgress())


def _sync(
    workspace: Workspace, account: Account, eager: bool, progress: SyncProgress
) -> SyncReport:
    card, problem, hint = None, "", ""
    try:
        card = sync_account(workspace, account.id, eager, progress)
    except ToolError as error:
        problem, hint = str(error), error.command_hint
    except StorageError:
        raise
    except Exception as error:  # An answer that no library expects must not stop the others.
        logging.getLogger(__name__).exception("A sync crashed")
        problem = f"An internal error ({type(error).__name__}) was logged."
    with workspace.writing() as ctx:
        store.record_sync(ctx, account.id, problem)
        return SyncReport(store.get(ctx, account.id), card, problem, hint)
