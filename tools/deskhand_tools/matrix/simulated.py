"""A Matrix server that exists only in memory, for scenarios. It needs no matrix-nio.

    chat = SimulatedChat.connect(workspace, "@me:example.org")  # After `SimulatedNetwork.install`.
    chat.add_contact("Ines Carvalho", "@ines:example.org")  # Adds the id to a contact of that name.
    chat.receive("@ines:example.org", "Are you coming?")  # In the local copy at once.
    ...
    assert chat.sent == [("@ines:example.org", "On my way")]

Call these outside any transaction. The server is out of reach while the network is offline.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self
from uuid import uuid4

from deskhand_tools.accounts import store
from deskhand_tools.accounts.server import Server
from deskhand_tools.contacts import store as contacts
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.matrix import MATRIX, apply_sync, events, rooms
from deskhand_tools.matrix.client.link import Commit
from deskhand_tools.matrix.link import CHAT_LINK
from deskhand_tools.network.system import NETWORK
from deskhand_tools.outbox.channel import Entry

HOST = "matrix.invalid"


@dataclass
class SimulatedChat:
    """A homeserver. `sent` holds the recipient and text of each message that it took."""

    workspace: Workspace
    account: store.Account
    sent: list[tuple[str, str]] = field(default_factory=list)
    device: str = "SIMULATED"
    _transactions: set[str] = field(default_factory=set)

    @classmethod
    def connect(cls, workspace: Workspace, matrix_id: str = "@me:example.org") -> Self:
        """Add the account, and put this in place of the workspace's real homeservers."""
        with workspace.writing() as ctx:
            config = {"homeserver": f"https://{HOST}"}
            account = store.add(ctx, MATRIX, matrix_id, matrix_id, config, secret=False)
        chat = cls(workspace, account)
        CHAT_LINK.override(workspace, chat)
        return chat

    def add_contact(self, name: str, matrix_id: str) -> None:
        with self.workspace.writing() as ctx:
            known = (contact for contact in contacts.list_all(ctx) if contact.name == name)
            contact = next(known, Contact(name))
            contacts.save(ctx, replace(contact, matrix_ids=(*contact.matrix_ids, matrix_id)))

    def receive(self, sender: str, text: str, date: datetime | None = None) -> None:
        """Store a message in the encrypted direct room with `sender`; by default, just now."""
        event = {
            "type": events.ENCRYPTED,
            "event_id": f"${uuid4()}",
            "sender": sender,
            "origin_server_ts": int((date or self.workspace.clock.now()).timestamp() * 1000),
        }
        plain = {"type": events.MESSAGE, "content": {"msgtype": "m.text", "body": text}}
        news = {
            "summary": {"m.heroes": [sender], "m.joined_member_count": 2},
            "state": {"events": [{"type": apply_sync.ENCRYPTION, "state_key": ""}]},
            "timeline": {"events": [event]},
        }
        with self.workspace.writing() as ctx:
            answer = {"rooms": {"join": {f"!{sender}": news}}}
            apply_sync.store(ctx, self.account, answer, lambda room, sealed: plain)

    @contextmanager
    def open(self, account: store.Account) -> Iterator[Self]:
        if NETWORK.of(self.workspace).status().offline:
            raise Server(HOST, 443).failure(OSError())
        yield self

    def fetch(self) -> int:
        return 0

    def join(self, room_id: str) -> None:
        with self.workspace.writing() as ctx:
            room = rooms.get(ctx, self.account.id, room_id)
            rooms.put(ctx, replace(room, inviter="", joined=2))

    def send(self, entry: Entry, commit: Commit) -> None:
        to = entry.message.to[0].address
        commit(f"!{to}")
        if entry.message_id not in self._transactions:
            self._transactions.add(entry.message_id)
            self.sent.append((to, entry.message.body))
