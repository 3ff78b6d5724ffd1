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
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import NotFoundError
from deskhand_tools.storage import erasure, redaction
from deskhand_tools.storage.database import driver
from deskhand_tools.storage.tables.core import ConversationRow

TITLE_LENGTH = 60
ENTRY_KINDS = {kind.__name__: kind for kind in get_args(Entry)}


@dataclass(frozen=True)
class OpenQuestion:
    """A call that waits for the value of its parameter `about`."""

    call: Call
    about: str
    choices: tuple[tuple[str, str], ...] = ()


@dataclass
class Memory:
    """`turns` holds the messages of each turn, as the model reads them."""

    turns: list[list[Message]] = field(default_factory=list)
    question: OpenQuestion | None = None


@dataclass
class Conversation:
    """`entries` is what the user saw. `id` is set when it is first saved.

    `saved` is its content when it was last saved or loaded, by which a later change is noticed.
    """

    id: int | None = None
    entries: list[Entry] = field(default_factory=list)
    memory: Memory = field(default_factory=Memory)
    saved: str = field(default="", compare=False, repr=False)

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
            return _parse(row.id, row.content)

    def catch_up(self, conversation: Conversation) -> None:
        """Apply what was erased from its saved copy. Call it before a turn.

        The model would otherwise still read that text, and could retell it in a new reply.
        """
        with self._workspace.reading() as ctx:
            _catch_up(ctx, conversation)

    def save(self, conversation: Conversation) -> None:
        """Store its new turns. What was erased while it was open stays erased."""
        with self._workspace.writing() as ctx:
            _catch_up(ctx, conversation)
            if not conversation.requests():
                return
            entries = [(type(entry).__name__, _plain(entry)) for entry in conversation.entries]
            content = dumps({"entries": entries, "memory": _plain(conversation.memory)})
            gone = erasure.missing_mail(driver(ctx.db), [content])
            row = ConversationRow(
                id=conversation.id,
                title=" ".join(conversation.requests()[0].split())[:TITLE_LENGTH],
                updated=ctx.now,
                content=redaction.conversation(content, gone),
            )
            row = ctx.db.merge(row)
            ctx.db.flush()
        conversation.id, conversation.saved = row.id, content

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


def _catch_up(ctx: Context, conversation: Conversation) -> None:
    """Replace its saved part with what the database holds now, and keep the turns since."""
    if not conversation.saved:
        return
    row = ctx.db.get(ConversationRow, conversation.id)
    if row and row.content == conversation.saved:
        return
    before = _parse(conversation.id, conversation.saved)
    stored = _parse(row.id, row.content) if row else Conversation()
    memory = conversation.memory
    new_turns = [turn for turn in memory.turns if turn not in before.memory.turns]
    memory.turns = stored.memory.turns + new_turns
    if memory.question == before.memory.question:
        memory.question = stored.memory.question
    conversation.entries = stored.entries + conversation.entries[len(before.entries) :]
    conversation.id, conversation.saved = stored.id, stored.saved


def _parse(conversation_id: int | None, content: str) -> Conversation:
    parts = loads(content)
    entries = [
        _adapter(ENTRY_KINDS[kind]).validate_python(entry) for kind, entry in parts["entries"]
    ]
    memory = _adapter(Memory).validate_python(parts["memory"])
    return Conversation(conversation_id, entries, memory, content)


def _plain(value: object) -> Any:
    kind: type = type(value)
    return _adapter(kind).dump_python(value, mode="json")


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
