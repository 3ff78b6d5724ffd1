"""SmolLM2: calls are a JSON list, which is empty to decline.

Its template knows neither tools nor their results, so both are written into the messages.
Tools are listed as one-line signatures, in a fraction of the tokens of their JSON schemas.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from deskhand_models.dialects.base import (
    CLOSE_CALL,
    OPEN_CALL,
    Chat,
    Parameter,
    Rules,
    callable_tools,
    literal,
    plain,
    signature,
    to_json,
)
from deskhand_models.dialects.json_calls import json_pair, open_json_value, read_tagged_calls
from deskhand_models.dialects.markers import neutralise
from deskhand_models.messages import Call, Constraint, Message, Prefix, ToolSpec

_INSTRUCTIONS = """{system}

You have access to the following tools:
<tools>
{tools}
</tools>

Call tools in exactly this format. If no tool fits, make the list empty: [].
<tool_call>[{{"name": "tool_name", "arguments": {{"argument": "value"}}}}]</tool_call>"""


class SmolLM2:
    call_start = OPEN_CALL
    value_end = b'"'

    def recognises(self, header: Mapping[str, str], template: str) -> bool:
        return header.get("tokenizer.ggml.pre") == "smollm" and "<|im_start|>" in template

    def variables(self, prefix: Prefix, messages: Sequence[Message]) -> dict[str, Any]:
        system = neutralise(prefix.system)
        if prefix.tools:
            tools = neutralise("\n".join(map(signature, prefix.tools)))
            system = _INSTRUCTIONS.format(system=system, tools=tools).lstrip()
        chat = [{"role": "system", "content": system}, *_chat(prefix.examples), *_chat(messages)]
        return {"messages": chat}

    def grammar(self, tools: Sequence[ToolSpec], constraint: Constraint) -> str:
        rules = Rules()
        objects = [_object(rules, *tool) for tool in callable_tools(tools, constraint)]
        listed = ""
        if objects:
            call, more = rules.rule(objects), constraint.max_calls - 1
            listed = f'({call} (", " {call}){{0,{more}}})' if more else call
            listed += "?" if constraint.may_decline else ""
        calls = f'"[" {listed} "]{CLOSE_CALL}"' if objects or not constraint.may_speak else None
        return rules.text(rules.reply(calls, constraint))

    def open_value(self, answer: str) -> tuple[str, str] | None:
        return open_json_value(answer)

    def read_calls(self, text: str, tools: Sequence[ToolSpec], cut_short: bool) -> list[Call]:
        return read_tagged_calls(text, cut_short)


def _chat(messages: Sequence[Message]) -> Chat:
    chat: Chat = []
    for role, run in groupby(messages, key=lambda message: message.role):
        if role == "tool":
            results = (f"<tool_response>{neutralise(it.text)}</tool_response>" for it in run)
            chat.append({"role": "user", "content": "\n".join(results)})
        else:
            chat += ({"role": role, "content": _content(message)} for message in run)
    return chat


def _content(message: Message) -> str:
    text = neutralise(message.text).strip()
    if message.role == "user" or (text and not message.calls):
        return text
    calls = [{"name": plain(it.name), "arguments": plain(it.arguments)} for it in message.calls]
    return f"{text}\n{OPEN_CALL}{to_json(calls)}{CLOSE_CALL}".lstrip()


def _object(rules: Rules, name: str, declared: list[Parameter]) -> str:
    pairs = [json_pair(rules, it) for it in declared]
    later = [
        f'(", " {pair}){"" if parameter.required else "?"}'
        for parameter, pair in zip(declared, pairs, strict=True)
    ]
    # The first argument has no comma, and any up to the first required one may be the first.
    forms = []
    for index, parameter in enumerate(declared):
        forms.append(" ".join([pairs[index], *later[index + 1 :]]))
        if parameter.required:
            break
    else:
        forms.append('""')
    opening = literal(f'{{"name": {to_json(name)}, "arguments": {{')
    return f'{opening} ({" | ".join(forms)}) "}}}}"'
