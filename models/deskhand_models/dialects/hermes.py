"""Hermes' format, which Qwen2.5, Qwen3 and others adopted: each call is a JSON object in tags."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from deskhand_models.dialects.base import (
    CLOSE_CALL,
    OPEN_CALL,
    Rules,
    callable_tools,
    chat_variables,
    literal,
    plain,
    to_json,
)
from deskhand_models.dialects.json_calls import json_arguments, open_json_value, read_tagged_calls
from deskhand_models.dialects.markers import neutralise
from deskhand_models.messages import Call, Constraint, Message, Prefix, ToolSpec

_JSON_CALL = re.compile(r'\{\\?"name\\?": .*"arguments\\?": ', re.DOTALL)


class Hermes:
    """Calls as tagged JSON. Earlier ones go in their message's text: some templates drop them."""

    call_start = OPEN_CALL
    value_end = b'"'

    def recognises(self, header: Mapping[str, str], template: str) -> bool:
        return OPEN_CALL in template and bool(_JSON_CALL.search(template))

    def variables(self, prefix: Prefix, messages: Sequence[Message]) -> dict[str, Any]:
        return chat_variables(prefix, messages, _entry)

    def grammar(self, tools: Sequence[ToolSpec], constraint: Constraint) -> str:
        rules = Rules()
        calls = []
        for name, declared in callable_tools(tools, constraint):
            opening = literal(f'\n{{"name": {to_json(name)}, "arguments": {{')
            closing = literal(f"}}}}\n{CLOSE_CALL}")
            calls.append(f"{opening} {json_arguments(rules, declared)} {closing}")
        return rules.tagged_reply(calls, constraint)

    def open_value(self, answer: str) -> tuple[str, str] | None:
        return open_json_value(answer)

    def read_calls(self, text: str, tools: Sequence[ToolSpec], cut_short: bool) -> list[Call]:
        return read_tagged_calls(text, cut_short)


def _entry(message: Message) -> dict[str, str]:
    calls = (
        to_json({"name": plain(it.name), "arguments": plain(it.arguments)}) for it in message.calls
    )
    parts = [neutralise(message.text), *(f"{OPEN_CALL}\n{it}\n{CLOSE_CALL}" for it in calls)]
    return {"role": message.role, "content": "\n".join(filter(None, parts))}
