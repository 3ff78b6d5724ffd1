"""Calls as JSON objects, alone or in a list: their grammar, and reading them."""

import json
import re
from typing import Any

from deskhand_models.dialects.base import OPEN_CALL, Parameter, Rules, literal, one_of, to_json
from deskhand_models.dialects.markers import restore
from deskhand_models.messages import Call

# No tool has this name, so the model is told that its call failed and can write it again.
UNREADABLE = Call("unreadable_call")

_CHARACTER = r'([^"\\\x00-\x1F]|\\["\\\/nrt]|\\u[0-9a-fA-F]{4})'
_DECODER = json.JSONDecoder(strict=False)
_BEFORE_OBJECT = re.compile(r"[\s\[\],]*")
_OPEN_VALUE = re.compile(r'"(?:arguments|parameters)": \{(?:[^\n]*, )?"\w+": "([^"\\]*)\Z')


def json_pair(rules: Rules, parameter: Parameter) -> str:
    key = literal(f"{to_json(parameter.name)}: ")
    if parameter.schema is not None:
        return f"{key} {rules.json(parameter.schema)}"
    if parameter.choices:
        value = one_of([to_json(choice) for choice in parameter.choices])
    else:
        value = parameter.scalar() or f'/"{_CHARACTER}{parameter.repetition()}"/'
    if parameter.ids is not None and not parameter.choices:
        words = f'({value} & ~/"[a-z][0-9].*/)'
        value = " | ".join((words, *(literal(to_json(ref)) for ref in parameter.ids)))
    return f"{key} {rules.terminal(value)}"


def json_arguments(rules: Rules, declared: list[Parameter]) -> str:
    """What stands between the object's braces."""
    return rules.any_order([(json_pair(rules, it), it.required) for it in declared], ", ")


def open_json_value(answer: str) -> tuple[str, str] | None:
    """The argument's text that is being written, and the quote that will close it."""
    return (match[1], '"') if (match := _OPEN_VALUE.search(answer)) else None


def read_tagged_calls(text: str, cut_short: bool) -> list[Call]:
    """The calls after each `<tool_call>`. An empty list declines.

    A tag with nothing after it ends the calls before it: at 4 bits, SmolLM3 may close one so.
    """
    calls: list[Call] = []
    at = 0
    while (at := text.find(OPEN_CALL, at)) >= 0:
        start = at + len(OPEN_CALL)
        found, at = read_json_calls(text, start, cut_short)
        harmless = cut_short or "]" in text[start:at] or (calls and at == len(text))
        calls += found or ([] if harmless else [UNREADABLE])
    return calls


def read_json_calls(text: str, start: int, cut_short: bool) -> tuple[list[Call], int]:
    """The calls from `start` on, and where they end. Missing list brackets do no harm."""
    calls: list[Call] = []
    while True:
        gap = _BEFORE_OBJECT.match(text, start)
        start = gap.end() if gap else start
        if not text.startswith("{", start):
            return calls, start
        try:
            body, start = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            return (calls if cut_short else [*calls, UNREADABLE]), start
        calls.append(_call(body))


def _call(body: dict[str, Any]) -> Call:
    name = body.get("name")
    arguments = body.get("arguments", body.get("parameters")) or {}
    if isinstance(arguments, str):  # As OpenAI's interface has it.
        try:
            arguments = _DECODER.decode(arguments)
        except (ValueError, RecursionError):
            return UNREADABLE
    if not isinstance(name, str) or not isinstance(arguments, dict):
        return UNREADABLE
    try:
        return Call(name, {key: _restored(value) for key, value in arguments.items()})
    except RecursionError:
        return UNREADABLE


def _restored(value: Any) -> Any:
    if isinstance(value, dict):
        return {_restored(key): _restored(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_restored(inner) for inner in value]
    if not isinstance(value, str):
        return value
    # An escape such as \ud800 gives half a character, which no database stores.
    return restore(value).encode(errors="replace").decode()
