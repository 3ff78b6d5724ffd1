"""What the model is asked at each step of a turn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from deskhand.agent.conversation import Conversation, Part
from deskhand_models.engine import Engine
from deskhand_models.errors import ContextFullError
from deskhand_models.messages import Call, Constraint, Message, Prefix, Request
from deskhand_tools.core.result import Card
from deskhand_tools.core.tool import Tool
from deskhand_tools.errors import ToolError

SHORT_RESULT = 300


@dataclass(frozen=True)
class Step:
    """A call that was tried. `suggested_tools` names the tools that its outcome recommends next."""

    call: Call
    card: Card | None = None
    error: ToolError | None = None
    suggested_tools: tuple[str, ...] = ()
    changed: bool = False
    tool: Tool | None = None  # None if the model named one that does not exist.
    batch: int = 0  # Calls of one reply share it: none was made knowing how another went.


class Guide(Protocol):
    @property
    def prefix(self) -> Prefix: ...

    def parts(self, text: str) -> list[Part]:
        """The request, in the pieces that are worked on one after another."""

    def next_request(self, part: Part, steps: Sequence[Step]) -> Request | None:
        """What to ask the model after these steps of the part, or nothing if the part is over."""

    def allowance(self, part: Part) -> list[str] | None:
        """The tools that the user's words call for, if the guide knows without asking the model."""

    def is_new_request(self, text: str, waiting_tool: str) -> bool:
        """Whether free text after a question may be something other than its answer."""


@dataclass(frozen=True)
class OpenGuide:
    """No help: all tools, the whole conversation, and the model decides when it has finished."""

    engine: Engine
    conversation: Conversation
    prefix: Prefix
    thinking: bool
    constraint: Constraint | None

    def parts(self, text: str) -> list[Part]:
        return [Part(text)]

    def next_request(self, part: Part, steps: Sequence[Step]) -> Request:
        """Forgets the oldest turns until the prompt fits, then shortens this turn's results."""
        turns = self.conversation.memory.turns
        while not self.engine.fits(request := self._request(turns)):
            if len(turns) > 1:
                # Half at once: every cut costs the engine its snapshots of the conversation.
                del turns[: len(turns) // 2]
            elif not _shorten_one_result(turns[0]):
                raise ContextFullError("That is more than the model can read. Try it in parts.")
        return request

    def allowance(self, part: Part) -> None:
        return None

    def is_new_request(self, text: str, waiting_tool: str) -> bool:
        return True  # The model has read the question, and can tell.

    def _request(self, turns: list[list[Message]]) -> Request:
        messages = tuple(message for turn in turns for message in turn)
        return Request(self.prefix, messages, self.constraint, self.thinking)


def _shorten_one_result(turn: list[Message]) -> bool:
    for index, message in enumerate(turn):
        if message.role != "user" and (message.reasoning or len(message.text) > SHORT_RESULT):
            turn[index] = replace(message, text=message.text[:SHORT_RESULT], reasoning="")
            return True
    return False
