"""What an account's server holds that the local copy does not, so that answers can say so."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from datetime import timedelta

from deskhand_tools.accounts import store
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.workspace import Context
from deskhand_tools.mail import MAIL
from deskhand_tools.storage.tables.mail import Folder
from deskhand_tools.text.phrasing import count

OLD = timedelta(hours=1)
EVERY_FOLDER = tuple(Folder)


@dataclass
class Coverage:
    """What the local copy of an account lacked at the last sync.

    Attributes:
        waiting: How many messages are still to be fetched, by `Folder`.
        refused: The UIDs that the server would not hand over, by mailbox.
        unopened: How many mailboxes the server would not open.
        left_out: How many messages are in mailboxes that are never fetched.
    """

    waiting: dict[str, int] = field(default_factory=dict)
    refused: dict[str, list[int]] = field(default_factory=dict)
    unopened: int = 0
    left_out: int = 0


def of(account: Account) -> Coverage | None:
    """The account's coverage; None until a sync has looked at every folder."""
    stored = account.config.get("coverage")
    return Coverage(**stored) if stored else None


def save(ctx: Context, account_id: int, coverage: Coverage | None) -> None:
    store.configure(ctx, account_id, coverage=coverage and asdict(coverage))


def notes(ctx: Context, folders: Collection[Folder] = EVERY_FOLDER) -> tuple[str, ...]:
    """What an answer about those folders does not know. No note holds a server's own words."""
    found: list[str] = []
    for account in store.list_all(ctx, MAIL):
        found += gaps(account, folders)
        last = account.last_sync
        if last and (account.problem or ctx.now - last > OLD):
            found.append(f"Mail of {account.name} was last synced {ctx.phrasing.moment(last)}.")
    return tuple(found)


def unsearched(ctx: Context) -> tuple[str, ...]:
    """The `notes`, and where else mail may be that a search did not find."""
    left_out = (
        f"Not searched: {count(coverage.left_out, 'message')} in folders of {account.name} that"
        " are not fetched, such as its drafts."
        for account in store.list_all(ctx, MAIL)
        if (coverage := of(account)) and coverage.left_out
    )
    return (*notes(ctx), *left_out)


def gaps(account: Account, folders: Collection[Folder] = EVERY_FOLDER) -> tuple[str, ...]:
    """The mail that should be here and is not."""
    coverage = of(account)
    if coverage is None:
        return (f"Not all mail of {account.name} has been fetched yet. A sync fetches it.",)
    waiting = sum(coverage.waiting.get(folder, 0) for folder in folders)
    refused = sum(map(len, coverage.refused.values()))
    lacking = {
        f"{count(waiting, 'message')} still to be fetched": waiting,
        f"{count(refused, 'message')} that the server would not hand over": refused,
        f"{count(coverage.unopened, 'folder')} that the server would not open": coverage.unopened,
    }
    parts = "; ".join(text for text, number in lacking.items() if number)
    return (f"Missing from {account.name}: {parts}.",) if parts else ()
