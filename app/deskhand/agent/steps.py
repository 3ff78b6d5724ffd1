"""The record of a turn so far: its calls, and what they leave to be done."""

from dataclasses import dataclass

from deskhand.agent.context.wording import Mention
from deskhand_models.messages import Call
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.tool import Effect, Tool
from deskhand_tools.errors import ToolError


class RepeatedError(ToolError):
    """The same change again, in other words."""

    def __init__(self) -> None:
        super().__init__("That has been done already. Do not repeat it.")


@dataclass(frozen=True)
class Step:
    """A call that was tried.

    Attributes:
        suggested_tools: The tools that its outcome recommends next.
        waits: Whether it was left waiting for approval.
        tool: None if the model named one that does not exist.
        batch: Calls of one reply share it: none was made knowing how another went.
        used: The request's time phrases that it accounts for.
    """

    call: Call
    card: Card | None = None
    error: ToolError | None = None
    suggested_tools: tuple[str, ...] = ()
    changed: bool = False
    waits: bool = False
    tool: Tool | None = None
    batch: int = 0
    used: frozenset[Mention] = frozenset()

    @property
    def is_failure(self) -> bool:
        return self.error is not None and not isinstance(self.error, RepeatedError)

    @property
    def only_reads(self) -> bool:
        return self.tool is None or self.tool.effect is Effect.READ

    @property
    def items(self) -> tuple[Item, ...]:
        return self.card.items if self.card else ()

    @property
    def words(self) -> str:
        """Its values, and the titles of what it changed."""
        titles = () if self.only_reads else (item.title for item in self.items)
        return " ".join((*map(str, self.call.arguments.values()), *titles))


@dataclass(frozen=True)
class Rest:
    """What of a request no call has dealt with.

    Attributes:
        unused: The times, amounts and people, in the user's words.
        clauses: Those that no call is about.
        has_words: Whether any word that names something is in no call.
        has_things: Whether it speaks of more things than the calls do.
    """

    unused: tuple[str, ...]
    clauses: tuple[int, ...]
    has_words: bool
    has_things: bool

    def __bool__(self) -> bool:
        return bool(self.clauses or self.has_words or self.has_things)
