"""Nested and numeric arguments pass each dialect's grammar, and come out as they were written."""

import json

import pytest
from llguidance import LLMatcher, LLTokenizer

from deskhand.agent.context.grammar import external
from deskhand_models.dialects.registry import DIALECTS
from deskhand_models.dialects.stream import ReplyParser
from deskhand_models.messages import Constraint
from deskhand_tools.core.external import ExternalTool
from deskhand_tools.mcp.schemas import simplified

TEXT = {"type": "string"}
STOP = {"type": "object", "properties": {"name": TEXT, "next": {"$ref": "#/$defs/Stop"}}}
SCHEMA = {
    "$defs": {"Stop": STOP | {"required": ["name"]}},
    "properties": {
        "stops": {"type": "array", "items": {"$ref": "#/$defs/Stop"}},
        "since": {"type": "integer", "minimum": 5, "maximum": 1e20},
        "share": {"anyOf": [{"type": "number"}, {"type": "null"}]},
        "level": {"enum": [1, 2, "top"]},
        "seats": {"oneOf": [{"type": "integer"}, {"const": "any"}]},
        "labels": {"type": "object", "additionalProperties": TEXT},
        "note": {"type": ["string", "null"], "maxLength": 10**9},
        "extra": {},
    },
    "required": ["stops"],
}
VALUES = {
    "stops": [{"name": 'Å "b"', "next": {"name": "c"}}, {"name": "d"}],
    "since": 1_700_000_000_000,
    "share": -0.12345678,
    "level": 2,
    "seats": 4,
    "labels": {"any key": "x"},
    "note": "12",
    "extra": {"a": [True]},
}
TOOL = ExternalTool.of("bus", "bus_plan-trip", "Plan.", simplified(SCHEMA), print, False)


def written(dialect, values):
    if dialect == "qwen3.5":
        texts = {key: it if isinstance(it, str) else json.dumps(it) for key, it in values.items()}
        body = "".join(f"<parameter={key}>\n{it}\n</parameter>\n" for key, it in texts.items())
        body = body.replace("\\u00c5", "Å")
        return f"<tool_call>\n<function={TOOL.name}>\n{body}</function>\n</tool_call>"
    key = "parameters" if dialect == "llama3" else "arguments"
    call = json.dumps({"name": TOOL.name, key: values}, ensure_ascii=False)
    forms = {"llama3": call, "smollm2": f"<tool_call>[{call}]</tool_call>"}
    return forms.get(dialect, f"<tool_call>\n{call}\n</tool_call>")


def read(dialect, values):
    """The arguments as the tool gets them, or None if the grammar does not admit them."""
    specs, text, tokenizer = [external.spec(TOOL)], written(dialect, values), LLTokenizer("byte")
    grammar = DIALECTS[dialect].grammar(specs, Constraint(may_speak=False))
    matcher = LLMatcher(tokenizer, grammar, log_level=0)
    assert not matcher.is_error(), matcher.get_error()
    if not (matcher.consume_tokens(list(text.encode())) and matcher.is_accepting()):
        return None
    parser = ReplyParser(DIALECTS[dialect], specs, thinking=False)
    parser.feed(text)
    parser.flush()
    return TOOL.validate(parser.message().calls[0].arguments)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_any_json_value_is_held_to_its_schema(dialect):
    assert read(dialect, VALUES) == VALUES
    assert read(dialect, {"stops": []}) == {"stops": []}
    for wrong in ({"stops": [{}]}, {"stops": [{"name": 1}]}, {"since": 1.5}, {"level": 3}):
        assert read(dialect, VALUES | wrong) is None
