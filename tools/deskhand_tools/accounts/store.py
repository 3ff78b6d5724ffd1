"""The list of connected accounts, and how each one's last sync went."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import select

from deskhand_tools.core import activity
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.storage.tables.accounts import AccountRow

LIST_THEM = "See 'deskhand account list'."
ORIGIN = activity.Origin("accounts")


@dataclass(frozen=True)
class Account:
    """A connected account. `secret_key` names its password; `problem` is why its sync failed."""

    id: int
    kind: str
    name: str
    user: str
    secret_key: str
    config: Mapping[str, Any]
    last_sync: datetime | None
    problem: str

    @property
    def signs_in(self) -> bool:
        """Whether its secret is a user's password, rather than an address or a token."""
        return bool(self.user)

    @property
    def issuer(self) -> str:
        """The key of the issuer that it signs in to, if it uses OAuth."""
        return str(self.config.get("issuer", ""))


def list_all(ctx: Context, kind: str | None = None) -> list[Account]:
    """The accounts, or those of one kind, the oldest first."""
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
    ctx: Context, kind: str, name: str, user: str, config: Mapping[str, Any], secret: bool
) -> Account:
    """Store a new account. With `secret`, it gets a `secret_key` to keep its password under."""
    key = new_key(kind) if secret else ""
    row = AccountRow(kind=kind, name=name, user=user, secret_key=key, config=dict(config))
    ctx.db.add(row)
    ctx.db.flush()
    activity.note(ctx, ORIGIN, f"Account connected: {name}")
    return _account(row)


def configure(ctx: Context, account_id: int, user: str | None = None, **config: Any) -> Account:
    """Change some keys of its `config`, and perhaps its user name."""
    row = _row(ctx, account_id)
    row.config, row.user = row.config | config, row.user if user is None else user
    return _account(row)


def sign_in_with(ctx: Context, account_id: int, issuer: str = "", key: str = "") -> Account:
    """Point the account to an issuer's grant, or with none to a password of its own."""
    row = _row(ctx, account_id)
    row.secret_key = key or new_key(row.kind)
    return configure(ctx, account_id, issuer=issuer)


def new_key(kind: str) -> str:
    return f"{kind}-{uuid.uuid4()}"


def record_sync(ctx: Context, account_id: int, problem: str = "") -> None:
    """Note how a sync went. `last_sync` moves only when there was no problem."""
    if row := ctx.db.get(AccountRow, account_id):
        row.problem = problem
        row.last_sync = row.last_sync if problem else ctx.now


def _row(ctx: Context, account_id: int) -> AccountRow:
    row = ctx.db.get(AccountRow, account_id) if 0 < account_id < 2**63 else None
    if row is None:
        raise NotFoundError("That account is no longer connected.", command_hint=LIST_THEM)
    return row


def _account(row: AccountRow) -> Account:
    return Account(
        id=row.id,
        kind=row.kind,
        name=row.name,
        user=row.user,
        secret_key=row.secret_key,
        config=dict(row.config),
        last_sync=row.last_sync,
        problem=row.problem,
    )
