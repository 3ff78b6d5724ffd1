"""Reducing a server's JSON schema to the part that is safe to check values and build a grammar by.

References are written out, so nothing is ever fetched, and patterns are dropped, since one can
take for ever to match. What is dropped only lets more through, and the server checks it itself.
"""

import re
from typing import Any
from urllib.parse import unquote

from deskhand_tools.errors import ToolError
from deskhand_tools.text.plain import clipped, one_line

MAX_DEPTH = 6  # Below this, and in a type that holds itself, any JSON will do.
MAX_PARTS = 1000
MAX_PARAMETERS = 48
DESCRIPTION_LENGTH = 300
PARAMETER = re.compile(r"[\w.$@:\[\]-]{1,64}")
TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
BOUNDS = "minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems"

Schema = dict[str, Any]


def simplified(schema: Schema) -> Schema:
    """The schema of a tool's arguments, as one object. Raises `ToolError` past the limits."""
    top = _Reduction(schema).of(schema, 0, ())
    forms = [top, *top.get("anyOf", ())]
    properties = {name: it for form in forms for name, it in form.get("properties", {}).items()}
    if len(properties) > MAX_PARAMETERS:
        raise ToolError(f"It has more than {MAX_PARAMETERS} parameters.")
    if not all(map(PARAMETER.fullmatch, properties)):
        raise ToolError("The name of a parameter has a space or a sign that a model cannot write.")
    return {
        "type": "object",
        "properties": properties,
        "required": top.get("required", []),
        "additionalProperties": top.get("additionalProperties", False),
    }


class _Reduction:
    def __init__(self, root: Schema) -> None:
        self._root = root
        self._parts = 0

    def of(self, schema: Any, depth: int, within: tuple[str, ...]) -> Schema:
        """`within` has the references that are being written out."""
        self._parts += 1
        if self._parts > MAX_PARTS:
            raise ToolError(f"Its schema has more than {MAX_PARTS:,} parts.")
        if not isinstance(schema, dict) or depth > MAX_DEPTH or len(within) > 4 * MAX_DEPTH:
            return {}
        parts = [self.of(it, depth, (*within, "")) for it in _listed(schema.get("allOf"))]
        if isinstance(ref := schema.get("$ref"), str) and ref not in within:
            parts.append(self.of(self._target(ref), depth, (*within, ref)))
        if forms := _listed(schema.get("anyOf") or schema.get("oneOf")):
            parts.append(_either([self.of(it, depth, (*within, "")) for it in forms]))
        return _merged([*parts, _plain(schema) | self._inner(schema, depth + 1, within)])

    def _inner(self, schema: Schema, depth: int, within: tuple[str, ...]) -> Schema:
        found: Schema = {}
        if isinstance(declared := schema.get("properties"), dict):
            found["properties"] = {key: self.of(it, depth, within) for key, it in declared.items()}
        if required := [it for it in _listed(schema.get("required")) if isinstance(it, str)]:
            found["required"] = required
        if "items" in schema and "prefixItems" not in schema:
            found["items"] = self.of(schema["items"], depth, within)
        if "patternProperties" in schema:
            found["additionalProperties"] = {}
        elif (others := schema.get("additionalProperties")) is not None:
            found["additionalProperties"] = others is not False and self.of(others, depth, within)
        return found

    def _target(self, ref: str) -> Any:
        """What a reference within the schema points to. Any other stands for any JSON."""
        start, *steps = unquote(ref).split("/")
        found: Any = self._root if start == "#" else None
        for step in steps:
            keyed = {str(at): it for at, it in enumerate(_listed(found))}
            holder = found if isinstance(found, dict) else keyed
            found = holder.get(step.replace("~1", "/").replace("~0", "~"))
        return found


def _plain(schema: Schema) -> Schema:
    """The keywords that hold no further schema."""
    kinds = [it for it in TYPES if it == schema.get("type") or it in _listed(schema.get("type"))]
    found: Schema = {"type": kinds if kinds[1:] else kinds[0]} if kinds else {}
    if choices := [schema["const"]] if "const" in schema else _listed(schema.get("enum")):
        found["enum"] = choices
    if isinstance(description := schema.get("description"), str):
        found["description"] = clipped(one_line(description), DESCRIPTION_LENGTH)
    if isinstance(default := schema.get("default"), str | int | float):
        found["default"] = default
    return found | {it: schema[it] for it in BOUNDS.split() if type(schema.get(it)) in (int, float)}


def _either(forms: list[Schema]) -> Schema:
    """A value that may also be null, as most generators write an optional one, keeps its type."""
    others = [it for it in forms if it.get("type") != "null"]
    if len(others) != 1:
        return {"anyOf": forms}
    (only,) = others
    if not forms[1:]:
        return only
    if not isinstance(only.get("type"), str) or "anyOf" in only:
        return {"anyOf": forms}
    choices = {"enum": [*only["enum"], None]} if "enum" in only else {}
    return only | {"type": [only["type"], "null"]} | choices


def _merged(parts: list[Schema]) -> Schema:
    whole = {key: value for part in parts for key, value in part.items()}
    if "properties" in whole or "required" in whole:
        required = list(dict.fromkeys(it for part in parts for it in part.get("required", ())))
        declared = {key: it for part in parts for key, it in part.get("properties", {}).items()}
        whole["properties"] = declared | {key: {} for key in required if key not in declared}
        whole["required"] = required
    return whole


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
