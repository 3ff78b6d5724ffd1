"""Syncing every account."""

import logging
from dataclasses import dataclass

from deskhand_tools.accounts import book, locks
from deskhand_tools.accounts.book import Account
from deskhand_tools.accounts.secrets import PasswordNeededError
from deskhand_tools.errors import StorageError, ToolError
from deskhand_tools.result import Card
from deskhand_tools.storage.tables.accounts import AccountKind
from deskhand_tools.workspace import Workspace


@dataclass(frozen=True)
class SyncReport:
    """Has either a `card` or a `problem`."""

    account: Account
    card: Card | None = None
    problem: str = ""
    needs_password: bool = False

    def text(self) -> str:
        return f"{self.account.name}: {self.card.text() if self.card else self.problem}"


def sync_all(
    workspace: Workspace, eager: bool = False, wait: float = locks.WAIT_SECONDS
) -> list[SyncReport]:
    """Fetch, and deliver what was approved. It waits on the network.

    Args:
        eager: The user asked just now, so mail that a server put off is tried at once.
        wait: How many seconds to wait for another sync to end, before `locks.BusyError`.
    """
    with locks.holding(workspace, "sync", wait):
        with workspace.reading() as ctx:
            accounts = book.list_all(ctx)
        reports = [_sync(workspace, account, eager) for account in accounts]
        workspace.database.finish_erasures(asked_for=False)
        return reports


def _sync(workspace: Workspace, account: Account, eager: bool) -> SyncReport:
    card, problem, needs_password = None, "", False
    options = {"eager": eager} if account.kind in (AccountKind.MAIL, AccountKind.MATRIX) else {}
    try:
        card = book.handler(account).sync_account(workspace, account.id, **options)
    except ToolError as error:
        problem, needs_password = str(error), isinstance(error, PasswordNeededError)
    except StorageError:
        raise
    except Exception as error:  # An answer that no library expects must not stop the others.
        logging.getLogger(__name__).exception("A sync crashed")
        problem = f"An internal error ({type(error).__name__}) was logged."
    with workspace.writing() as ctx:
        book.record_sync(ctx, account.id, problem)
        return SyncReport(book.get(ctx, account.id), card, problem, needs_password)
