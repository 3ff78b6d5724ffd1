"""The record of a turn so far: its calls, and what they leave to be done."""

from dataclasses import dataclass

from deskhand.agent.context.wording import Mention
from deskhand_models.messages import Call
from deskhand_tools.core.result import Card, Item, Kind
from deskhand_tools.core.tool import Effect, Role, Tool, Verb
from deskhand_tools.errors import ToolError

PERSONAL = ("", Kind.MESSAGE, Kind.DRAFT, Kind.CONTACT)  # The kinds that come one to a person.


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
        times: Those of the unused times that may be for one more thing.
        things: The stored things that it names, and no call has touched.
        has_people: Whether it lists one more person or address than the calls have.
        has_several: Whether it speaks of several things, or of more places in a list than calls.
    """

    unused: tuple[str, ...]
    clauses: tuple[int, ...]
    has_words: bool
    times: tuple[Mention, ...]
    things: tuple[Item, ...]
    has_people: bool
    has_several: bool

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def has_more_for(self, tool: Tool) -> bool:
        """Whether another call of the tool would have something of its own to go on."""
        if self.has_several or (self.has_people and tool.kind in PERSONAL):
            return True
        if tool.verb is not Verb.CREATE:
            is_dated = tool.verb is not Verb.SEND and any(it.time.parts for it in self.times)
            return is_dated or any(it.kind == tool.kind for it in self.things)
        if tool.takes(Role.TIME):
            return any(it.time.parts - {"length"} or it.time.relative for it in self.times)
        return tool.takes(Role.LENGTH) and any(it.time.amount for it in self.times)


def writes_to_someone(tool: Tool) -> bool:
    """Whether it makes a message. An event has guests and notes too, and is none."""
    return tool.takes(Role.PROSE) and tool.kind in PERSONAL
