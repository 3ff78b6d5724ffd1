"""What a dialect provides, and the parts of a grammar that all of them share.

Grammars are in llguidance's Lark notation. They cover the answer, not the reasoning before it.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from deskhand_models.dialects.markers import neutralise, neutralise_all
from deskhand_models.messages import Call, Constraint, Message, Prefix, ToolSpec

OPEN_THINK, CLOSE_THINK = "<think>", "</think>"
OPEN_CALL, CLOSE_CALL = "<tool_call>", "</tool_call>"

INTEGER = r"/-?(0|[1-9][0-9]{0,8})/"
_SPACE = r"/[ \t\r\n]{1,8}/"
_NO_OBJECT = r"/[ \t\r\n]*([^{ \t\r\n](?s:.*))?/"
_SCALARS = {
    "integer": INTEGER,
    "number": rf"{INTEGER} /(\.[0-9]{{1,6}})?/",
    "boolean": '("true" | "false")',
}
_ONE_LINE = {
    "x-guidance": {"item_separator": ", ", "key_separator": ": ", "whitespace_flexible": False}
}

Chat = list[dict[str, Any]]


class Dialect(Protocol):
    """A model family's way of writing tools, calls and results.

    Attributes:
        call_start: The text that opens a call.
        value_end: What the model writes first when it means a text value to end.
    """

    call_start: str
    value_end: bytes

    def recognises(self, header: Mapping[str, str], template: str) -> bool:
        """Whether a GGUF with these texts in its header and this chat template speaks it."""

    def variables(self, prefix: Prefix, messages: Sequence[Message]) -> dict[str, Any]:
        """The `messages` and `tools` for the chat template, with markers neutralised."""

    def grammar(self, tools: Sequence[ToolSpec], constraint: Constraint) -> str: ...

    def open_value(self, answer: str) -> tuple[str, str] | None:
        """The value that is being written and the text that will close it, if worth guessing."""

    def read_calls(self, text: str, tools: Sequence[ToolSpec], cut_short: bool) -> list[Call]:
        """The calls in `text`, which starts at the first `call_start`.

        If the output limit cut it short, the unfinished call is left out.
        """


@dataclass(frozen=True)
class Parameter:
    """One parameter of a tool.

    Attributes:
        ids: A value that begins like an id, a letter and a digit, is one of these.
        schema: Set for a value that is any JSON which follows it, such as a list of objects.
    """

    name: str
    required: bool
    kind: str
    choices: list[Any] | None
    longest: int | None
    ids: list[str] | None = None
    schema: Mapping[str, Any] | None = None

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
            kind if isinstance(kind := schema.get("type", "string"), str) else "string",
            neutralise_all(schema.get("enum")),
            schema.get("maxLength"),
            schema.get("ids"),
            {key: it for key, it in schema.items() if key != "json"} if "json" in schema else None,
        )
        for name, schema in tool.parameters.get("properties", {}).items()
    ]


def callable_tools(
    tools: Sequence[ToolSpec], constraint: Constraint
) -> Iterator[tuple[str, list[Parameter]]]:
    """The tools and parameters that can be given: not those whose choices are empty."""
    for tool in tools if constraint.max_calls > 0 else ():
        declared = parameters(tool)
        if not any(it.required and it.choices == [] for it in declared):
            yield tool.name, [it for it in declared if it.choices != []]


def declaration(tool: ToolSpec) -> dict[str, Any]:
    """A tool in the form that chat templates expect."""
    function = {
        "name": tool.name,
        "description": neutralise_all(tool.description),
        "parameters": plain(tool.parameters),
    }
    return {"type": "function", "function": function}


def chat_variables(
    prefix: Prefix, messages: Sequence[Message], entry: Callable[[Message], Mapping[str, Any]]
) -> dict[str, Any]:
    """The `messages` and `tools` of a chat template, with each message written by `entry`."""
    system = {"role": "system", "content": neutralise(prefix.system)}
    return {
        "messages": [system, *map(entry, (*prefix.examples, *messages))],
        "tools": [declaration(tool) for tool in prefix.tools],
    }


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def literal(text: str) -> str:
    return to_json(text).replace("\x7f", r"\u007f")


def one_of(texts: Sequence[str]) -> str:
    return f"({' | '.join(map(literal, dict.fromkeys(texts)))})"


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

    def json(self, schema: Mapping[str, Any]) -> str:
        """A JSON value on one line, spaced as `to_json` writes it."""
        return self.rule([f"%json {to_json(plain(schema) | _ONE_LINE)}"])

    def rule(self, alternatives: Sequence[str]) -> str:
        return self._names.setdefault((" | ".join(alternatives), ""), f"r{len(self._names)}")

    def any_order(self, items: Sequence[tuple[str, bool]], separator: str = "") -> str:
        """Patterns in any order: each once if it is marked as required, else at most once.

        The rule's parameter has a bit for each pattern that has been written.
        """
        if not items:
            return '""'
        patterns = [pattern for pattern, _ in sorted(items, key=lambda item: not item[1])]
        required = sum(needed for _, needed in items)
        name = f"p{len(self._names)}"
        gap = literal(separator) if separator else ""
        later = [f'"" %if is_ones([0:{required}])' if required else '""'] + [
            f"{gap} {pattern} {name}::set_bit({bit}) %if bit_clear({bit})"
            for bit, pattern in enumerate(patterns)
        ]
        self._names[" | ".join(later), "::_"] = name
        first = [f"{pattern} {name}::{1 << bit:#x}" for bit, pattern in enumerate(patterns)]
        return self.rule(first if required else [*first, '""'])

    def reply(self, calls: str | None, constraint: Constraint, start: str = OPEN_CALL) -> list[str]:
        """The forms of a whole reply: `start` and `calls` after any prose, or prose alone."""
        forms = []
        # A call without its tag would be shown as a reply, and never be made.
        before = _NO_OBJECT if start == OPEN_CALL else "/(?s:.*)/"
        if calls:
            opening = self.until(before, start) if constraint.may_speak else literal(start)
            forms.append(f"{opening} {calls}")
        if constraint.may_speak and (constraint.may_decline or not forms):
            forms.append(self.terminal(f"{before} & ~(/(?s:.*)/ {literal(start)} /(?s:.*)/)"))
        return forms

    def tagged_reply(self, calls: Sequence[str], constraint: Constraint) -> str:
        """A whole grammar, given what may follow each `<tool_call>`.

        White space after a call commits the model to nothing: were it only a separator, a model
        that ends with a line break would have to make up another call.
        """
        several = call = self.rule(calls) if calls else None
        if call and constraint.max_calls > 1:
            again = self.terminal(f"{_SPACE}? {literal(OPEN_CALL)}")
            several = f"{call} ({again} {call}){{0,{constraint.max_calls - 1}}} {_SPACE}?"
        forms = self.reply(several, constraint)
        return self.text([*forms, '""'] if constraint.may_decline or not forms else forms)

    def text(self, forms: Sequence[str]) -> str:
        lines = [f"{name}{options}: {body}" for (body, options), name in self._names.items()]
        return "\n".join([f"start: {' | '.join(forms)}", *lines])


def plain(value: Any) -> Any:
    """A copy of a JSON value that is fit for a prompt."""
    return neutralise_all(dict(value) if isinstance(value, Mapping) else value)


def signature(tool: ToolSpec) -> str:
    """The tool on one line, in a fraction of the tokens of its JSON schema."""

    def declared(parameter: Parameter) -> str:
        kind = "|".join(map(str, parameter.choices or ())) or parameter.kind
        name = parameter.name if parameter.required else f"{parameter.name}?"
        return name if kind == "string" else f"{name}: {kind}"

    description = " ".join(tool.description.split())
    return f"{tool.name}({', '.join(map(declared, parameters(tool)))}): {description}"
