"""A mail account's settings, read from the list of accounts."""

from dataclasses import dataclass

from deskhand_tools.accounts import store
from deskhand_tools.accounts.server import Server
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import MAIL
from deskhand_tools.storage.tables.mail import Folder
from deskhand_tools.text.addresses import Party

FULL = "The mailbox is full."
FULL_ADVICE = "Call mailbox_usage to see what to clear, then delete_mail."
NO_ROOM = "The mailbox is full, so the copy for Sent waits on this computer."
CLEARING = ("mailbox_usage", "delete_mail")


class FullError(ToolError):
    """The user's own mailbox has no room."""

    def __init__(self) -> None:
        super().__init__(FULL)


@dataclass(frozen=True)
class MailAccount:
    """A mail account's settings, and what its server last said of itself.

    Attributes:
        mailboxes: The server's name for each folder that it has.
        quota: Bytes used and allowed, if the server tells.
        full: The server refused mail for lack of space, and nothing was cleared since.
        labels: Its folders are labels, as in Gmail, where only the trash erases mail.
    """

    entry: store.Account
    sender: Party
    imap: Server
    smtp: Server
    mailboxes: dict[Folder, str]
    quota: tuple[int, int] | None
    full: bool
    labels: bool

    @property
    def id(self) -> int:
        return self.entry.id

    @property
    def address(self) -> str:
        return self.sender.address


def list_all(ctx: Context) -> list[MailAccount]:
    return [from_stored(entry) for entry in store.list_all(ctx, MAIL)]


def get(ctx: Context, account_id: int) -> MailAccount:
    return from_stored(store.get(ctx, account_id))


def connected(ctx: Context) -> bool:
    return bool(store.list_all(ctx, MAIL))


def from_stored(entry: store.Account) -> MailAccount:
    config = entry.config
    quota = config.get("quota")
    return MailAccount(
        entry=entry,
        sender=Party(config["display_name"], entry.name),
        imap=Server(**config["imap"]),
        smtp=Server(**config["smtp"]),
        mailboxes={Folder(folder): name for folder, name in config.get("mailboxes", {}).items()},
        quota=(quota[0], quota[1]) if quota else None,
        full=config.get("full", False),
        labels=config.get("labels", False),
    )
