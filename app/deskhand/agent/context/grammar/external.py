"""The schema of one of the user's own tools, as a grammar needs it."""

from typing import Any

from deskhand_models.messages import ToolSpec
from deskhand_tools.core.external import ExternalTool, Schema


def spec(tool: ExternalTool) -> ToolSpec:
    """A value that is more than a text, a choice or a switch is marked to be written as JSON."""
    properties = {}
    for name, declared in tool.arguments["properties"].items():
        schema = _shape(declared)
        is_plain = "enum" in schema or schema.get("type") in ("string", "boolean")
        properties[name] = schema if is_plain else {**schema, "json": True}
    schema = {"type": "object", "properties": properties, "required": tool.arguments["required"]}
    return ToolSpec(tool.name, tool.description, schema)


def _shape(schema: Schema) -> dict[str, Any]:
    """Types and choices alone. Bounds may contradict each other, and are checked afterwards."""
    if "enum" in schema:
        return {"enum": schema["enum"]}
    if "anyOf" in schema and "properties" not in schema:
        return {"anyOf": list(map(_shape, schema["anyOf"]))}
    kind = schema.get("type")
    if isinstance(kind, list) and len(kind) == 2 and "null" in kind:
        kind = kind[0]  # A model leaves out what it has no value for.
    shape: dict[str, Any] = {"type": kind} if kind else {}
    if "items" in schema:
        shape["items"] = _shape(schema["items"])
    if schema.get("properties"):
        shape["properties"] = {name: _shape(it) for name, it in schema["properties"].items()}
        shape |= {"required": schema["required"], "additionalProperties": False}
    if isinstance(others := schema.get("additionalProperties"), dict):
        shape["additionalProperties"] = _shape(others)
    return shape
