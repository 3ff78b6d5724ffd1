"""What a dialect provides, and the parts of a grammar that all of them share.

Grammars are in llguidance's Lark notation. They cover the answer, not the reasoning before it.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from deskhand_models.dialects.markers import neutralise_all
from deskhand_models.messages import Call, Constraint, Message, Prefix, ToolSpec

OPEN_THINK, CLOSE_THINK = "<think>", "</think>"
OPEN_CALL, CLOSE_CALL = "<tool_call>", "</tool_call>"

INTEGER = r"/-?(0|[1-9][0-9]{0,8})/"
_SCALARS = {
    "integer": INTEGER,
    "number": rf"{INTEGER} /(\.[0-9]{{1,6}})?/",
    "boolean": '("true" | "false")',
}

Chat = list[dict[str, Any]]


class Dialect(Protocol):
    """`value_end` is what the model writes first when it means a text value to end."""

    value_end: bytes

    def variables(self, prefix: Prefix, messages: Sequence[Message]) -> dict[str, Any]:
        """The `messages` and `tools` for the chat template, with markers neutralised."""

    def grammar(self, tools: Sequence[ToolSpec], constraint: Constraint) -> str: ...

    def open_value(self, answer: str) -> tuple[str, str] | None:
        """The value that is being written and the text that will close it, if worth guessing."""

    def read_calls(self, text: str, tools: Sequence[ToolSpec], cut_short: bool) -> list[Call]:
        """The calls in `text`, which starts at the first `<tool_call>`.

        If the output limit cut it short, the unfinished call is left out.
        """


@dataclass(frozen=True)
class Parameter:
    name: str
    required: bool
    kind: str
    choices: list[Any] | None
    longest: int | None

    def scalar(self) -> str | None:
        """The pattern of a number or a boolean, which every dialect writes alike."""
        return _SCALARS.get(self.kind)

    def repetition(self) -> str:
        return "*" if self.longest is None else f"{{0,{self.longest}}}"


def parameters(tool: ToolSpec) -> list[Parameter]:
    required = tool.parameters.get("required", ())
    return [
        Parameter(
            name,
            name in required,
            schema.get("type", "string"),
            neutralise_all(schema.get("enum")),
            schema.get("maxLength"),
        )
        for name, schema in tool.parameters.get("properties", {}).items()
    ]


def callable_tools(
    tools: Sequence[ToolSpec], constraint: Constraint
) -> Iterator[tuple[str, list[Parameter]]]:
    """A parameter with no choices cannot be given, nor can a tool that requires it be called."""
    for tool in tools if constraint.max_calls > 0 else ():
        declared = parameters(tool)
        if not any(it.required and it.choices == [] for it in declared):
            yield tool.name, [it for it in declared if it.choices != []]


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")


def one_of(texts: Sequence[str]) -> str:
    return f"({' | '.join(map(literal, dict.fromkeys(texts)))})"


def repeated(item: str, separator: str, most: int) -> str:
    return item if most <= 1 else f"{item} ({literal(separator)} {item}){{0,{most - 1}}}"


class Rules:
    """A grammar being written. A pattern that is used twice is compiled once."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, str], str] = {}

    def terminal(self, pattern: str) -> str:
        return self._names.setdefault((pattern, ""), f"T{len(self._names)}")

    def until(self, pattern: str, end: str) -> str:
        """Text up to and including the first `end`."""
        key = (f"{pattern} {literal(end)}", "[lazy]")
        return self._names.setdefault(key, f"t{len(self._names)}")

    def rule(self, alternatives: Sequence[str]) -> str:
        return self._names.setdefault((" | ".join(alternatives), ""), f"r{len(self._names)}")

    def reply(self, after_open_call: str | None, constraint: Constraint) -> list[str]:
        """The forms of a whole reply: calls, which prose may precede, or prose alone."""
        forms = []
        if after_open_call:
            speaks = constraint.may_speak
            opening = self.until("/(?s:.*)/", OPEN_CALL) if speaks else literal(OPEN_CALL)
            forms.append(f"{opening} {after_open_call}")
        if constraint.may_speak and (constraint.may_decline or not forms):
            forms.append(self.terminal(f"/(?s:.*)/ & ~/(?s:.*){OPEN_CALL}(?s:.*)/"))
        return forms

    def text(self, forms: Sequence[str]) -> str:
        lines = [f"{name}{options}: {body}" for (body, options), name in self._names.items()]
        return "\n".join([f"start: {' | '.join(forms)}", *lines])


def plain(value: Any) -> Any:
    """A copy of a JSON value that is fit for a prompt."""
    return neutralise_all(dict(value) if isinstance(value, Mapping) else value)
