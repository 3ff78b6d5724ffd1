"""A request in the form of OpenAI's chat completions.

The server puts these texts into its own template, so markers in them are neutralised here.
"""

import json
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict
from itertools import count
from typing import Any

from deskhand_models.catalog import Model
from deskhand_models.dialects.base import Chat, callable_tools, plain
from deskhand_models.dialects.markers import neutralise
from deskhand_models.messages import Call, Constraint, Message, Request, ToolSpec

# The interface can demand a call, but not "calls or silence". So silence is made a call.
NO_CALL = ToolSpec(
    "no_call",
    "Call this alone if no other tool is needed.",
    {"type": "object", "properties": {}, "required": []},
)
# For a server that ignores `tool_choice`.
CALLS_ONLY = "\nAnswer with tool calls alone, and no prose."


def body(request: Request, model: Model) -> dict[str, Any]:
    constraint = request.constraint or Constraint()
    system = request.prefix.system + ("" if constraint.may_speak else CALLS_ONLY)
    messages = _entries((*request.prefix.examples, *request.messages))
    return {
        "model": model.name,
        "messages": [{"role": "system", "content": neutralise(system)}, *messages],
        **_tool_fields(allowed_tools(request), constraint),
        **asdict(model.sampling),
        "max_tokens": model.answer_budget + (model.thinking_budget if request.thinking else 0),
        "chat_template_kwargs": {"enable_thinking": request.thinking},
        "stream": True,
    }


def allowed_tools(request: Request) -> list[ToolSpec]:
    constraint = request.constraint or Constraint()
    tools = request.prefix.tools if constraint.tools is None else constraint.tools
    names = {name for name, _ in callable_tools(tools, constraint)}
    return [tool for tool in tools if tool.name in names]


def _tool_fields(tools: list[ToolSpec], constraint: Constraint) -> dict[str, Any]:
    if not tools:
        return {}
    if constraint.may_decline and not constraint.may_speak:
        tools = [*tools, NO_CALL]
    return {
        "tools": [{"type": "function", "function": plain(asdict(tool))} for tool in tools],
        "tool_choice": "auto" if constraint.may_decline and constraint.may_speak else "required",
        "parallel_tool_calls": constraint.max_calls > 1,
    }


def _entries(messages: Sequence[Message]) -> Chat:
    """The messages. Call ids go by position, so that their start stays in the server's cache."""
    ids = (f"call{number:05}" for number in count(1))  # Some templates demand nine characters.
    unanswered: deque[str] = deque()
    asked = max((at for at, it in enumerate(messages) if it.role == "user"), default=-1)
    entries: Chat = []
    for at, message in enumerate(messages):
        entry: dict[str, Any] = {"role": message.role, "content": neutralise(message.text)}
        if message.role == "tool":
            entry["tool_call_id"] = unanswered.popleft()
        if message.calls:
            entry["tool_calls"] = [_written(call, next(ids)) for call in message.calls]
            unanswered.extend(call["id"] for call in entry["tool_calls"])
        if message.reasoning and at > asked:  # Templates drop that of earlier turns.
            entry["reasoning_content"] = entry["reasoning"] = neutralise(message.reasoning)
        entries.append(entry)
    return entries


def _written(call: Call, call_id: str) -> dict[str, Any]:
    arguments = json.dumps(plain(call.arguments), ensure_ascii=False)
    function = {"name": neutralise(call.name), "arguments": arguments}
    return {"id": call_id, "type": "function", "function": function}
