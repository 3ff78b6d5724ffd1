"""A reduced schema allows all that the server's own does, and is safe to use."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from pydantic import BaseModel

from deskhand_tools.errors import ToolError
from deskhand_tools.mcp.schemas import simplified

KEYS = "type properties items anyOf oneOf allOf $ref enum const required additionalProperties"
LEAVES = st.sampled_from(["#", "#/properties/a", "a", "string", "null", "object", 1, True, None])
JSON = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*KEYS.split(), "a", "minimum"]), inner, max_size=4)
    ),
)


class Step(BaseModel):
    name: str
    then: "Step | None" = None


class Plan(BaseModel):
    steps: list[Step]
    limit: int | None = None
    labels: dict[str, float] = {}


def allows(schema, value):
    return Draft202012Validator(schema).is_valid(value)


def test_references_are_written_out_and_a_type_may_hold_itself():
    schema = simplified(Plan.model_json_schema())
    assert "$ref" not in json.dumps(schema)
    assert schema["properties"]["limit"] == {"type": ["integer", "null"]}
    steps = [{"name": "a", "then": {"name": "b", "then": {"name": "c"}}}]
    assert allows(schema, {"steps": steps, "limit": None, "labels": {"x": 0.5}})
    assert not allows(schema, {"steps": [{"name": 1}]})
    assert not allows(schema, {"steps": [], "labels": {"x": "y"}})


def test_no_pattern_and_no_outside_reference_is_kept():
    properties = {"a": {"type": "string", "pattern": "(a+)+$"}, "b": {"$ref": "other.json#/b"}}
    assert simplified({"properties": properties})["properties"] == {
        "a": {"type": "string"},
        "b": {},
    }


def test_references_that_multiply_are_refused():
    levels = {str(at): {"allOf": [{"$ref": f"#/$defs/{at + 1}"}] * 9} for at in range(9)}
    with pytest.raises(ToolError, match="more than 1,000 parts"):
        simplified({"$defs": levels, "$ref": "#/$defs/0"})


@given(JSON, JSON)
def test_any_rubbish_becomes_a_sound_schema(rubbish, value):
    schema = simplified({"properties": {"a": rubbish}})
    Draft202012Validator.check_schema(schema)
    assert allows(schema, {})
    allows(schema, {"a": value})
