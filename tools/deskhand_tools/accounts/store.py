"""The list of connected accounts, and how each one's last sync went."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from importlib import import_module
from types import ModuleType
from typing import Any

from sqlalchemy import select

from deskhand_tools.accounts import erasing, locks
from deskhand_tools.accounts.secrets import SECRETS
from deskhand_tools.core import activity
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.storage.tables.accounts import AccountKind, AccountRow

# Each has `sync_account(workspace, account_id)` and `forget_account(ctx, account_id)`.
HANDLERS = {
    AccountKind.CALDAV: "deskhand_tools.calendar.caldav.api",
    AccountKind.SUBSCRIPTION: "deskhand_tools.calendar.caldav.api",
    AccountKind.MAIL: "deskhand_tools.mail.syncing",
    AccountKind.MATRIX: "deskhand_tools.matrix.syncing",
}
NO_KEYRING = (
    "No system keyring is available, so the password is not kept. It is asked for at each start."
)
LIST_THEM = "See 'deskhand account list'."
ORIGIN = activity.Origin("accounts")


@dataclass(frozen=True)
class Account:
    """`secret_key` names its password in `Secrets`. `problem` is why the last sync failed."""

    id: int
    kind: AccountKind
    name: str
    user: str
    secret_key: str
    config: Mapping[str, Any]
    last_sync: datetime | None
    problem: str


def list_all(ctx: Context, kind: AccountKind | None = None) -> list[Account]:
    """The oldest first."""
    rows = ctx.db.scalars(select(AccountRow).order_by(AccountRow.id))
    return [_account(row) for row in rows if kind in (None, row.kind)]


def get(ctx: Context, account_id: int) -> Account:
    return _account(_row(ctx, account_id))


def find(ctx: Context, id_or_name: str) -> Account:
    wanted = id_or_name.strip().casefold()
    found = [a for a in list_all(ctx) if wanted in (str(a.id), a.name.casefold())]
    if not found:
        raise NotFoundError(f"There is no account {id_or_name!r}.", command_hint=LIST_THEM)
    if len(found) > 1:
        raise ToolError("Several accounts have that name. Use its number from the list.")
    return found[0]


def add(
    ctx: Context, kind: AccountKind, name: str, user: str, config: Mapping[str, Any], secret: bool
) -> Account:
    """With `secret`, it gets a `secret_key` to store its password under."""
    key = f"{kind}-{uuid.uuid4()}" if secret else ""
    row = AccountRow(kind=kind, name=name, user=user, secret_key=key, config=dict(config))
    ctx.db.add(row)
    ctx.db.flush()
    activity.note(ctx, ORIGIN, f"Account connected: {name}")
    return _account(row)


def keep_password(workspace: Workspace, account: Account, password: str) -> tuple[str, ...]:
    """Returns what to tell the user, if anything. Call it outside any transaction."""
    return () if SECRETS.of(workspace).store(account.secret_key, password) else (NO_KEYRING,)


def configure(ctx: Context, account_id: int, user: str | None = None, **config: Any) -> Account:
    """Change some keys of its `config`, and perhaps its user name."""
    row = _row(ctx, account_id)
    row.config, row.user = row.config | config, row.user if user is None else user
    return _account(row)


def record_sync(ctx: Context, account_id: int, problem: str = "") -> None:
    """`last_sync` moves only when there was no problem."""
    if row := ctx.db.get(AccountRow, account_id):
        row.problem = problem
        row.last_sync = row.last_sync if problem else ctx.now


def remove(workspace: Workspace, account_id: int) -> Card:
    """Forget the account, its local copy and its password.

    Its server is not touched, except that Deskhand's own Matrix device is signed out.
    """
    note = "Nothing on its server was changed."
    with (
        locks.holding(workspace, "sync"),
        locks.holding(workspace, "outbox"),
        locks.holding(workspace, "mailbox"),
    ):
        with workspace.reading() as ctx:
            account = get(ctx, account_id)
        if account.kind == AccountKind.MATRIX:
            note = handler(account).sign_out(workspace, account)
        if account.kind == AccountKind.MAIL:
            handler(account).forget_mail(workspace, account_id)
        _forget(workspace, account_id)
    if account.secret_key:
        SECRETS.of(workspace).delete(account.secret_key)
    workspace.database.finish_erasures()
    return Card("Account removed", (Item(account.name),), (note,))


def _forget(workspace: Workspace, account_id: int) -> None:
    with workspace.writing() as ctx:
        account = get(ctx, account_id)
        erasing.before_removal(ctx, account_id)
        handler(account).forget_account(ctx, account_id)
        ctx.db.flush()
        if row := ctx.db.get(AccountRow, account_id):
            ctx.db.delete(row)
        erasing.after_removal(ctx)
        activity.note(ctx, ORIGIN, f"Account removed: {account.name}")


def handler(account: Account) -> ModuleType:
    """Imported late, since the network libraries are slow to load."""
    return import_module(HANDLERS[account.kind])


def _row(ctx: Context, account_id: int) -> AccountRow:
    row = ctx.db.get(AccountRow, account_id) if 0 < account_id < 2**63 else None
    if row is None:
        raise NotFoundError("That account is no longer connected.", command_hint=LIST_THEM)
    return row


def _account(row: AccountRow) -> Account:
    return Account(
        id=row.id,
        kind=AccountKind(row.kind),
        name=row.name,
        user=row.user,
        secret_key=row.secret_key,
        config=dict(row.config),
        last_sync=row.last_sync,
        problem=row.problem,
    )
