"""A *channel* is a way of sending, such as mail. An *entry* is one approval to send on it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, Protocol, runtime_checkable

from deskhand_tools.core.result import Card, Item, Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.outbox import Delivery
from deskhand_tools.text.addresses import Party, joined, parties
from deskhand_tools.text.plain import clipped

SHOWN_BODY = 1500


@dataclass(frozen=True)
class Outgoing:
    """What is sent, and to whom. `untrusted`: someone else wrote its subject or its names."""

    to: tuple[Party, ...]
    body: str
    subject: str = ""
    cc: tuple[Party, ...] = ()
    bcc: tuple[Party, ...] = ()
    untrusted: bool = False

    @property
    def recipients(self) -> tuple[Party, ...]:
        return (*self.to, *self.cc, *self.bcc)

    def addressed(self) -> str:
        """Such as "to Ada <ada@example.org>, cc bo@example.org"."""
        lists = (("to", self.to), ("cc", self.cc), ("bcc", self.bcc))
        return ", ".join(f"{label} {joined(people)}" for label, people in lists if people)

    def stored(self) -> dict[str, Any]:
        people = {"to": self.to, "cc": self.cc, "bcc": self.bcc}
        text = {"subject": self.subject, "body": self.body}
        return {"people": people, **text, "foreign": self.untrusted}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Outgoing:
        to, cc, bcc = (parties(stored["people"][key]) for key in ("to", "cc", "bcc"))
        return cls(to, stored["body"], stored["subject"], cc, bcc, stored["foreign"])


@dataclass(frozen=True)
class Entry:
    """One approval to send, and what became of it.

    Attributes:
        details: The stored message, with the keys that its channel added.
        draft_id: The draft that it was made from; zero on a channel with no drafts.
        message_id: What the server knows it by.
        refused: The addresses that did not get it.
    """

    id: int
    account_id: int
    channel: Channel
    message: Outgoing
    details: Mapping[str, Any]
    draft_id: int
    message_id: str
    state: Delivery
    problem: str
    refused: tuple[str, ...]
    approved: datetime

    @property
    def in_doubt(self) -> bool:
        """Whether it may have been delivered, though no server has said so."""
        unanswered = self.state == Delivery.WAITING and self.channel.may_have_arrived(self)
        return self.state == Delivery.UNKNOWN or unanswered

    def item(self) -> Item:
        return self.channel.item(self)


class Remedy(NamedTuple):
    """The tools that mend a problem, and advice in which "{again}" stands for the repeated call."""

    tools: tuple[str, ...]
    advice: str


class Commit(Protocol):
    def __call__(self, refused: Sequence[str] = (), **details: Any) -> None:
        """Record that the entry is being handed over. Raises `ToolError` if it was cancelled."""


@runtime_checkable
class Channel(Protocol):
    """How one kind of account sends. Subclass it to inherit the defaults.

    Attributes:
        kind: The kind of account that it sends from.
        tool: The name of the tool that proposes to send.
        noun: What one of its entries is called, such as "email".
        title: Shown where a mail has its subject, on a channel that has no subjects.
        idempotent: The server takes a `message_id` once, so an unanswered attempt is repeated.
        ordered: An entry never overtakes one that waits for the same people.
        temporary_errors: Its own failures after which an entry waits for the next sync.
        remedies: What the model can do about a problem, by the problem's text.
        how_to_check: How the user finds out whether an entry of unknown fate was sent.
    """

    kind: str
    tool: str
    noun: str = "message"
    title: str = ""
    idempotent: bool = False
    ordered: bool = False
    temporary_errors: tuple[type[ToolError], ...] = ()
    remedies: Mapping[str, Remedy] = {}
    how_to_check: str = "ask the recipient"

    @abstractmethod
    def send(self, workspace: Workspace, entry: Entry, commit: Commit) -> None:
        """Hand the entry to the server, calling `commit` just before the step that is final.

        Raises `UnreachableError` if no answer came, `LaterError` if the server asks for a pause,
        and any other `ToolError` if it certainly was not sent.
        """

    @abstractmethod
    def propose_again(self, ctx: Context, entry: Entry) -> Result | Proposal:
        """Ask for a new approval to send what an unsent entry holds."""

    def already_sent(self, entry: Entry) -> Result:
        """The answer to a retry of what has gone out."""
        return Result(Card("Already sent", (entry.item(),)))

    def item(self, entry: Entry) -> Item:
        to, body = entry.message.to, clipped(entry.message.body, SHOWN_BODY)
        names = ", ".join(party.name or party.address for party in to)
        addresses = ", ".join(party.address for party in to if party.name)
        return Item(names, addresses, body, untrusted=entry.message.untrusted)

    def quote(self, entry: Entry) -> str:
        """The words by which saved conversations and the log show the entry, to erase them."""
        return f"{entry.message.body}\n"

    def receipt(self, entry: Entry, notes: Iterable[str]) -> Card:
        """The card for an entry that has just been sent. `notes` come from `follow_up`."""
        return Card(f"{self.noun.capitalize()} sent", (entry.item(),), tuple(notes))

    def repeated_call(self, entry: Entry) -> str:
        """The call that tries the entry again, in words for the model."""
        return f"{self.tool} again"

    def may_have_arrived(self, entry: Entry) -> bool:
        """Whether an earlier attempt went unanswered. Only an idempotent channel repeats one."""
        return False

    def offline_reason(self, workspace: Workspace, error: ToolError) -> str:
        """Why the computer is offline, if that explains the error."""
        return ""

    def on_sent(self, ctx: Context, entry: Entry) -> None:
        """Tidy up, in the transaction that marks the entry as sent."""
        return

    def follow_up(self, workspace: Workspace, account_id: int) -> tuple[str, ...]:
        """Do what is left on the server after sending, and return notes for the user."""
        return ()
