"""A mail server that exists only in memory, for scenarios such as "the mailbox is full"."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from imapclient.imapclient import Quota

from deskhand_tools.core.workspace import Workspace
from deskhand_tools.mail.account import FullError, MailAccount
from deskhand_tools.mail.imap.protocol import DELETED, SEEN
from deskhand_tools.mail.link import MAIL_LINK, Transmit
from deskhand_tools.network.backend import Network
from deskhand_tools.storage.tables.mail import Folder

NAMES = {folder: folder.capitalize() for folder in Folder} | {Folder.INBOX: "INBOX"}


@dataclass
class ServerMessage:
    """A message on the server. `size` may exceed the content, to stand for attachments."""

    mailbox: str
    content: bytes
    size: int
    flags: tuple[bytes, ...] = ()


@dataclass
class SimulatedMail:
    """IMAP and SMTP in one. It is out of reach while `network` is offline.

    Attributes:
        limit: The bytes that the mailbox holds. At that size it refuses to send or file mail.
        sent: The recipients and content of every mail that it took, in order.
    """

    network: Network
    limit: int = 2 * 10**9
    held: dict[int, ServerMessage] = field(default_factory=dict)
    sent: list[tuple[tuple[str, ...], bytes]] = field(default_factory=list)
    last_uid: int = 0

    def install(self, workspace: Workspace) -> Self:
        """Put it in place of the workspace's real mail servers."""
        MAIL_LINK.override(workspace, self)
        return self

    def add(self, message: ServerMessage) -> None:
        self.last_uid += 1
        self.held[self.last_uid] = message

    def used(self) -> int:
        return sum(message.size for message in self.held.values())

    def require_room(self) -> None:
        if self.used() >= self.limit:
            raise FullError

    @contextmanager
    def mailboxes(self, own: MailAccount) -> Iterator["Client"]:
        if self.network.status().offline:
            raise own.imap.failure(OSError())
        yield Client(self)

    @contextmanager
    def sending(self, own: MailAccount) -> Iterator[Transmit]:
        if self.network.status().offline:
            raise own.smtp.failure(OSError())
        yield self._transmit

    def _transmit(
        self, sender: str, to: Sequence[str], content: bytes, commit: Callable[[list[str]], None]
    ) -> None:
        self.require_room()
        commit([])
        self.sent.append((tuple(to), content))


@dataclass
class Client:
    """As much of `IMAPClient` as Deskhand uses on a server that has every folder."""

    server: SimulatedMail
    selected: str = "INBOX"

    def has_capability(self, name: str) -> bool:
        return name in ("MOVE", "QUOTA", "UIDPLUS")

    def list_folders(self) -> list[tuple[tuple[bytes, ...], bytes, str]]:
        return [((), b"/", name) for name in NAMES.values()]

    def get_quota_root(self, mailbox: str) -> tuple[None, list[Quota]]:
        return None, [Quota("", "STORAGE", self.server.used() // 1024, self.server.limit // 1024)]

    def select_folder(self, mailbox: str, readonly: bool = False) -> dict[bytes, int]:
        self.selected = mailbox
        return {
            b"UIDVALIDITY": 1,
            b"EXISTS": len(self._here()),
            b"UIDNEXT": self.server.last_uid + 1,
        }

    def search(self, criteria: list[Any]) -> list[int]:
        here = self._here()
        if criteria[0] == "HEADER":
            return [uid for uid in here if criteria[2].encode() in here[uid].content]
        if criteria[0] == "UID":
            return [uid for uid in here if uid >= int(str(criteria[1]).partition(":")[0])]
        without = {"UNDELETED": DELETED, "UNSEEN": SEEN}.get(criteria[0])
        return [uid for uid in here if without not in here[uid].flags]

    def fetch(self, uids: Sequence[int], items: list[str]) -> dict[int, dict[bytes, Any]]:
        return {
            uid: {b"FLAGS": one.flags, b"RFC822.SIZE": one.size, b"BODY[]": one.content}
            for uid, one in self._here().items()
            if uid in uids
        }

    def append(self, mailbox: str, content: bytes, flags: list[bytes], date: datetime) -> None:
        self.server.require_room()
        self.server.add(ServerMessage(mailbox, content, len(content), tuple(flags)))

    def move(self, uids: Sequence[int], destination: str) -> None:
        for uid in uids:
            message = self.server.held.pop(uid)
            message.mailbox = destination
            self.server.add(message)

    def add_flags(self, uids: Sequence[int], flags: list[bytes], silent: bool) -> None:
        for uid in uids:
            self.server.held[uid].flags += tuple(flags)

    def remove_flags(self, uids: Sequence[int], flags: list[bytes], silent: bool) -> None:
        for message in map(self.server.held.__getitem__, uids):
            message.flags = tuple(flag for flag in message.flags if flag not in flags)

    def uid_expunge(self, uids: Sequence[int]) -> None:
        for uid in uids:
            del self.server.held[uid]

    def _here(self) -> dict[int, ServerMessage]:
        return {uid: one for uid, one in self.server.held.items() if one.mailbox == self.selected}
