"""A conversation, and keeping it across launches."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from itertools import takewhile
from json import dumps, loads
from typing import Any, get_args

from pydantic import TypeAdapter
from sqlalchemy import delete, select

from deskhand.agent.events import Asked, Entry, card_of
from deskhand_models.messages import Call, Message
from deskhand_tools.core import activity, approval
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import NotFoundError
from deskhand_tools.storage import erasure, redaction
from deskhand_tools.storage.database import driver
from deskhand_tools.storage.tables.core import ConversationRow

TITLE_LENGTH = 60
ENTRY_KINDS = {kind.__name__: kind for kind in get_args(Entry)}


@dataclass(frozen=True)
class Part:
    """A piece of a request that asks for one thing. `tool` is set if it repeats the last verb."""

    text: str
    tool: str = ""


@dataclass(frozen=True)
class OpenQuestion:
    """A call that waits for the value of its parameter `about`, and the parts still to come."""

    call: Call
    about: str
    choices: tuple[tuple[str, str], ...] = ()
    rest: tuple[Part, ...] = ()


@dataclass
class Memory:
    """`turns` holds the messages of each turn, as the model reads them."""

    turns: list[list[Message]] = field(default_factory=list)
    question: OpenQuestion | None = None


@dataclass
class Conversation:
    """`entries` is what the user saw. `id` is set when it is first saved."""

    id: int | None = None
    entries: list[Entry] = field(default_factory=list)
    memory: Memory = field(default_factory=Memory)

    def requests(self) -> list[str]:
        return [entry.text for entry in self.entries if isinstance(entry, Asked)]

    def cards(self) -> list[Card]:
        """The latest first."""
        return [card for entry in reversed(self.entries) if (card := card_of(entry))]

    def cards_since_request(self) -> list[Card]:
        latest = takewhile(lambda entry: not isinstance(entry, Asked), reversed(self.entries))
        return [card for entry in latest if (card := card_of(entry))]

    def items(self) -> list[Item]:
        return [item for card in self.cards() for item in card.items]

    def recent(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item.ref for item in self.items() if item.ref))


@dataclass(frozen=True)
class Heading:
    id: int
    title: str
    updated: datetime


class Conversations:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def headings(self, limit: int = 200) -> list[Heading]:
        """The latest first."""
        row = ConversationRow
        query = select(row.id, row.title, row.updated).order_by(row.updated.desc(), row.id.desc())
        with self._workspace.reading() as ctx:
            return [Heading(*values) for values in ctx.db.execute(query.limit(limit))]

    def load(self, conversation_id: int) -> Conversation:
        with self._workspace.reading() as ctx:
            row = ctx.db.get(ConversationRow, conversation_id)
            if row is None:
                raise NotFoundError("That conversation has been deleted.")
            content = loads(row.content)
        entries = [
            _adapter(ENTRY_KINDS[kind]).validate_python(entry) for kind, entry in content["entries"]
        ]
        memory = _adapter(Memory).validate_python(content["memory"])
        return Conversation(conversation_id, entries, memory)

    def save(self, conversation: Conversation) -> None:
        if not conversation.requests():
            return
        entries = [(type(entry).__name__, _plain(entry)) for entry in conversation.entries]
        content = dumps({"entries": entries, "memory": _plain(conversation.memory)})
        title = " ".join(conversation.requests()[0].split())[:TITLE_LENGTH]
        with self._workspace.writing() as ctx:
            gone = erasure.missing_mail(driver(ctx.db), [content])
            content = redaction.conversation(content, gone)
            row = ConversationRow(id=conversation.id, title=title, updated=ctx.now, content=content)
            row = ctx.db.merge(row)
            ctx.db.flush()
            conversation.id = row.id

    def delete(self, conversation_id: int) -> None:
        with self._workspace.writing() as ctx:
            ctx.db.execute(delete(ConversationRow).where(ConversationRow.id == conversation_id))
            erasure.request(ctx.db)
        self._workspace.database.finish_erasures()

    def clear(self) -> None:
        """Erase every conversation, and the requests that the activity log quotes."""
        with self._workspace.writing() as ctx:
            ctx.db.execute(delete(ConversationRow))
            activity.forget_requests(ctx)
            approval.lapse_waiting(ctx, expired_only=True)
            erasure.request(ctx.db)
        self._workspace.database.finish_erasures()


def _plain(value: object) -> Any:
    kind: type = type(value)
    return _adapter(kind).dump_python(value, mode="json")


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
