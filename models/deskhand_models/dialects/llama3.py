"""Llama 3.1 to 3.3: a reply is prose, or one call as a bare JSON object."""

from collections.abc import Mapping, Sequence
from typing import Any

from deskhand_models.dialects.base import (
    Rules,
    callable_tools,
    chat_variables,
    literal,
    plain,
    to_json,
)
from deskhand_models.dialects.json_calls import json_arguments, open_json_value, read_json_calls
from deskhand_models.dialects.markers import neutralise
from deskhand_models.messages import Call, Constraint, Message, Prefix, ToolSpec


class Llama3:
    call_start = '{"name":'
    value_end = b'"'

    def recognises(self, header: Mapping[str, str], template: str) -> bool:
        return "<|start_header_id|>ipython" in template and '"parameters": ' in template

    def variables(self, prefix: Prefix, messages: Sequence[Message]) -> dict[str, Any]:
        return chat_variables(prefix, messages, _entry) | {"tools_in_user_message": False}

    def grammar(self, tools: Sequence[ToolSpec], constraint: Constraint) -> str:
        rules = Rules()
        calls = []
        for name, declared in callable_tools(tools, constraint):
            opening = literal(f' {to_json(name)}, "parameters": {{')
            calls.append(f'{opening} {json_arguments(rules, declared)} "}}}}"')
        forms = rules.reply(rules.rule(calls) if calls else None, constraint, self.call_start)
        return rules.text([*forms, '""'] if constraint.may_decline or not forms else forms)

    def open_value(self, answer: str) -> tuple[str, str] | None:
        return open_json_value(answer)

    def read_calls(self, text: str, tools: Sequence[ToolSpec], cut_short: bool) -> list[Call]:
        return read_json_calls(text, 0, cut_short)[0]


def _entry(message: Message) -> dict[str, str]:
    """A message for the template, with its calls as text, since it refuses several at once."""
    calls = (
        to_json({"name": plain(it.name), "parameters": plain(it.arguments)}) for it in message.calls
    )
    return {"role": message.role, "content": "\n".join(calls) or neutralise(message.text)}
