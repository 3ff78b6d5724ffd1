"""Qwen3.5, and so BotPsy: calls are tags, and values are bare text typed by the schema."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from deskhand_models.dialects.base import (
    CLOSE_CALL,
    OPEN_CALL,
    OPEN_THINK,
    Parameter,
    Rules,
    callable_tools,
    chat_variables,
    literal,
    one_of,
    parameters,
    plain,
    to_json,
)
from deskhand_models.dialects.json_calls import UNREADABLE, read_json_calls
from deskhand_models.dialects.markers import neutralise, restore
from deskhand_models.messages import Call, Constraint, Message, Prefix, ToolSpec

_END_VALUE = "</parameter>"
_FUNCTION = re.compile(r"\s*<function=([^<>\n]*)>")
_PARAMETER = re.compile(r"\s*<parameter=([^<>\n]*)>")
_END_FUNCTION = re.compile(r"\s*</function>")
_AFTER_UNCLOSED_VALUE = re.compile(
    r"<parameter=|</function>|</tool_call>|</[a-z_]*\Z|(?<=\n)<\Z|\Z"
)
_NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,18})?")


class Qwen:
    call_start = OPEN_CALL
    value_end = b"\n"

    def recognises(self, header: Mapping[str, str], template: str) -> bool:
        return all(tag in template for tag in (OPEN_CALL, "<function=", OPEN_THINK))

    def variables(self, prefix: Prefix, messages: Sequence[Message]) -> dict[str, Any]:
        return chat_variables(prefix, messages, _entry)

    def grammar(self, tools: Sequence[ToolSpec], constraint: Constraint) -> str:
        rules = Rules()
        functions = [_function(rules, *tool) for tool in callable_tools(tools, constraint)]
        return rules.tagged_reply(functions, constraint)

    def open_value(self, answer: str) -> tuple[str, str] | None:
        _, opened, rest = answer.rpartition("<parameter=")
        _, named, value = rest.partition(">\n")
        is_open = opened and named and _END_VALUE not in value
        return (value, f"\n{_END_VALUE}\n") if is_open else None

    def read_calls(self, text: str, tools: Sequence[ToolSpec], cut_short: bool) -> list[Call]:
        kinds = {(tool.name, it.name): it.kind for tool in tools for it in parameters(tool)}
        calls: list[Call] = []
        at = 0
        while (at := text.find(OPEN_CALL, at)) >= 0:
            at += len(OPEN_CALL)
            found, at = read_json_calls(text, at, cut_short)
            while function := _FUNCTION.match(text, at):
                name = _bare(function[1])
                values, at = _read_values(text, function.end())
                if closed := _END_FUNCTION.match(text, at):
                    at = closed.end()
                elif cut_short:
                    return calls + found
                typed = {key: _typed(it, kinds.get((name, key))) for key, it in values.items()}
                found.append(Call(name, typed))
            calls += found or ([] if cut_short else [UNREADABLE])
        return calls


def _entry(message: Message) -> dict[str, Any]:
    entry: dict[str, Any] = {"role": message.role, "content": neutralise(message.text)}
    if message.role == "assistant":
        entry["reasoning_content"] = neutralise(message.reasoning)
        entry["tool_calls"] = [_written_call(call) for call in message.calls]
    return entry


def _written_call(call: Call) -> dict[str, Any]:
    arguments = {key: _written(value) for key, value in plain(call.arguments).items()}
    return {"type": "function", "function": {"name": plain(call.name), "arguments": arguments}}


def _written(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value)


def _function(rules: Rules, name: str, declared: list[Parameter]) -> str:
    values = [
        (literal(f"\n<parameter={it.name}>\n") + f" {_value(rules, it)}", it.required)
        for it in declared
    ]
    opening, closing = literal(f"\n<function={name}>"), literal(f"\n</function>\n{CLOSE_CALL}")
    return f"{opening} {rules.any_order(values)} {closing}"


def _value(rules: Rules, parameter: Parameter) -> str:
    if parameter.schema is not None and parameter.kind != "string":
        return f"{rules.json(parameter.schema)} " + literal(f"\n{_END_VALUE}")
    if parameter.choices:
        pattern = one_of([_written(choice) for choice in parameter.choices])
    elif parameter.kind == "boolean":
        pattern = '("true" | "false" | "True" | "False")'  # Its template writes Python's.
    elif scalar := parameter.scalar():
        pattern = scalar
    elif parameter.ids is not None:
        ids = (literal(f"{ref}\n") for ref in parameter.ids)
        words = "(/(?s:.*)/ & ~/(?s:[a-z][0-9].*)/)"
        return rules.until(f"({' | '.join((words, *ids))})", _END_VALUE)
    else:
        return rules.until(rf"/(?s:.{parameter.repetition()})\n?/", _END_VALUE)
    return rules.terminal(pattern + " " + literal(f"\n{_END_VALUE}"))


def _read_values(text: str, at: int) -> tuple[dict[str, str], int]:
    values = {}
    while parameter := _PARAMETER.match(text, at):
        start = parameter.end()
        if (end := text.find(_END_VALUE, start)) >= 0:
            at = end + len(_END_VALUE)
        else:
            after = _AFTER_UNCLOSED_VALUE.search(text, start)
            at = end = after.start() if after else len(text)
        values[_bare(parameter[1])] = text[start:end].removeprefix("\n").removesuffix("\n")
    return values, at


def _bare(name: str) -> str:
    return name.strip(" \"'")


def _typed(value: str, kind: str | None) -> str | int | float | bool:
    """The value as its type. One that does not fit stays text, for the tool to refuse."""
    word = value.strip().lower()
    if kind == "boolean" and word in ("true", "false"):
        return word == "true"
    if kind in ("integer", "number") and (number := _NUMBER.fullmatch(word)):
        return float(word) if number[1] else int(word)
    return restore(value)
