"""Removing an account, with its local copy and its password or sign-in."""

from contextlib import ExitStack

from sqlalchemy import delete

from deskhand_tools.accounts import credentials, locks, store
from deskhand_tools.accounts.provider import provider_of
from deskhand_tools.core import activity
from deskhand_tools.core.approval import Gate
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.storage import erasure
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.outbox import OutboxRow


def remove(workspace: Workspace, account_id: int) -> Card:
    """Forget the account. Its server is not touched, unless its provider signs out."""
    with ExitStack() as held:
        for name in ("sync", "outbox"):
            held.enter_context(locks.holding(workspace, name))
        with workspace.reading() as ctx:
            account = store.get(ctx, account_id)
        provider = provider_of(workspace, account.kind)
        for name in provider.locks:
            held.enter_context(locks.holding(workspace, name))
        note = provider.disconnect(workspace, account)
        with workspace.writing() as ctx:
            erasure.request(ctx.db)
            provider.forget(ctx, account)
            ctx.db.execute(delete(OutboxRow).filter_by(account_id=account.id))
            ctx.db.execute(delete(AccountRow).filter_by(id=account.id))
            Gate(workspace.features).lapse_inapplicable(ctx)
            activity.note(ctx, store.ORIGIN, f"Account removed: {account.name}")
    note = " ".join((note, *credentials.sign_out(workspace, account)))
    workspace.database.finish_erasures()
    return Card("Account removed", (Item(account.name),), (note,))
