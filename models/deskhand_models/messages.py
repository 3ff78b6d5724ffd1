"""What goes to a model and what comes back, in no model's own format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class ToolSpec:
    """A tool as the model sees it. `parameters` is the JSON schema of an object."""

    name: str
    description: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Message:
    """One entry of a conversation. A `tool` message answers the earliest unanswered call."""

    role: Literal["user", "assistant", "tool"]
    text: str = ""
    reasoning: str = ""
    calls: tuple[Call, ...] = ()


@dataclass(frozen=True)
class Prefix:
    """The part of a prompt that is the same for every request, and holds nothing personal.

    An engine may keep its state on disk. `examples` are exchanges that precede the conversation.
    `thinking` tells whether that will be reasoned through, for a template that states it first.
    `brief` lets a dialect list the tools as signatures, where a grammar will supply the rest.
    """

    system: str
    tools: tuple[ToolSpec, ...] = ()
    examples: tuple[Message, ...] = ()
    thinking: bool = False
    brief: bool = False


@dataclass(frozen=True)
class Constraint:
    """Narrows one reply without changing the prompt, so that snapshots stay valid.

    Attributes:
        tools: The calls allowed, in place of the prefix's tools. Their schemas may be tighter:
            fewer properties, more of them required, an `enum` of allowed values, or the `ids`
            that a value may be if it is no words. One marked `json` may nest.
        may_decline: Whether a reply may hold no call.
        may_speak: Whether a reply may hold prose.
        max_calls: The most calls in one reply.
    """

    tools: tuple[ToolSpec, ...] | None = None
    may_decline: bool = True
    may_speak: bool = True
    max_calls: int = 6


@dataclass(frozen=True)
class Request:
    """One step of a conversation. With `constraint=None` the model decodes freely.

    After a request that is an `aside`, the conversation that it interrupted goes on.
    """

    prefix: Prefix
    messages: tuple[Message, ...]
    constraint: Constraint | None = Constraint()
    thinking: bool = True
    aside: bool = False


@dataclass(frozen=True)
class Preparing:
    """Progress through a prefix that no snapshot holds yet."""

    done: int
    total: int


@dataclass(frozen=True)
class ReasoningDelta:
    text: str


@dataclass(frozen=True)
class TextDelta:
    text: str


@dataclass(frozen=True)
class Reply:
    """The last event of a step. `cut_short` is set when the output limit ended it."""

    message: Message
    cut_short: bool = False


Output = Preparing | ReasoningDelta | TextDelta | Reply
