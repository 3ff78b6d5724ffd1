"""Declaring a tool: a typed function whose signature and docstring give schema and validator."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum
from functools import cached_property
from typing import Annotated, Any, Literal, get_args, get_origin

import docstring_parser

from deskhand_tools.errors import ToolError
from deskhand_tools.result import Proposal, Result
from deskhand_tools.workspace import Context

MAX_VALUE_LENGTH = 100_000
JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}


class Effect(StrEnum):
    """The most that a tool does without approval. Whatever needs it returns a `Proposal`."""

    READ = "read"
    LOCAL = "local"
    ACCOUNT = "account"


class Role(Enum):
    """What kind of words a parameter takes, so that they can be checked against the user's."""

    TIME = "time"
    LENGTH = "length"
    LEAD = "lead"
    TARGET = "target"
    PERSON = "person"
    ADDRESS = "address"
    TITLE = "title"
    PLACE = "place"
    PROSE = "prose"
    QUERY = "query"


Time = Annotated[str, Role.TIME]
Length = Annotated[str, Role.LENGTH]
Lead = Annotated[str, Role.LEAD]  # How long before an event.
Target = Annotated[str, Role.TARGET]  # A stored thing, in words or by its ref.
Person = Annotated[str, Role.PERSON]
Address = Annotated[str, Role.ADDRESS]  # An email address or phone number, as typed.
Title = Annotated[str, Role.TITLE]
Place = Annotated[str, Role.PLACE]
Prose = Annotated[str, Role.PROSE]
Query = Annotated[str, Role.QUERY]  # Words for a search outside the user's own data.

Function = Callable[..., Result | Proposal]


@dataclass(frozen=True)
class Parameter:
    """A keyword-only parameter is not `offered` to the model; scripts and buttons can use it."""

    name: str
    type: Any
    role: Role | None
    description: str
    required: bool
    offered: bool

    def schema(self) -> dict[str, Any]:
        if get_origin(self.type) is Literal:
            values = [value for value in get_args(self.type) if value]
            return {"type": "string", "enum": values, "description": self.description}
        return {"type": JSON_TYPES[self.type], "description": self.description}


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    effect: Effect
    parameters: Mapping[str, Parameter]
    function: Function
    available: Callable[[Context], bool] | None

    def __call__(self, ctx: Context, *args: Any, **kwargs: Any) -> Result | Proposal:
        return self.function(ctx, *args, **kwargs)

    @cached_property
    def schema(self) -> dict[str, Any]:
        offered = [parameter for parameter in self.parameters.values() if parameter.offered]
        return {
            "type": "object",
            "properties": {parameter.name: parameter.schema() for parameter in offered},
            "required": [parameter.name for parameter in offered if parameter.required],
        }

    def validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        values = self.convert(arguments)
        for name, parameter in self.parameters.items():
            if parameter.required and name not in values:
                raise ToolError(f"{self.name} needs {name}: {parameter.description}")
        return values

    def convert(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments in their declared types. An empty optional value counts as left out."""
        values = {}
        for name, value in arguments.items():
            if name not in self.parameters:
                takes = ", ".join(self.schema["properties"]) or "no parameters"
                raise ToolError(f"{self.name} has no parameter {name!r}. It takes {takes}.")
            if value not in (None, "") or (value == "" and self.parameters[name].required):
                values[name] = self._convert(self.parameters[name], value)
        return values

    def _convert(self, parameter: Parameter, value: Any) -> Any:
        if parameter.type is str:
            return self._text(parameter, value)
        from pydantic import TypeAdapter, ValidationError

        try:
            plain = value.strip().lower() if isinstance(value, str) else value
            return TypeAdapter(parameter.type).validate_python(plain)
        except ValidationError as error:
            reason = error.errors()[0]["msg"]
            raise ToolError(f"{self.name} cannot use that {parameter.name}. {reason}.") from None

    def _text(self, parameter: Parameter, value: Any) -> str:
        # Models often give several recipients as a list.
        text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        if len(text) > MAX_VALUE_LENGTH:
            raise ToolError(
                f"{parameter.name} is over {MAX_VALUE_LENGTH:,} characters. Shorten it."
            )
        return text.encode(errors="replace").decode().replace("\0", "").strip()


def tool(
    effect: Effect, available: Callable[[Context], bool] | None = None
) -> Callable[[Function], Tool]:
    """Declare a tool. With `available`, the model is offered it only while that holds."""

    def declare(function: Function) -> Tool:
        doc = docstring_parser.parse(function.__doc__ or "", docstring_parser.Style.GOOGLE)
        if not doc.short_description:
            raise TypeError(f"{function.__name__} has no description")
        notes = {entry.arg_name: entry.description or "" for entry in doc.params}
        _, *declared = inspect.signature(function, eval_str=True).parameters.values()
        parameters = {entry.name: _parameter(entry, notes) for entry in declared}
        description = " ".join(f"{doc.short_description} {doc.long_description or ''}".split())
        return Tool(function.__name__, description, effect, parameters, function, available)

    return declare


def _parameter(declared: inspect.Parameter, notes: Mapping[str, str]) -> Parameter:
    kind, role = declared.annotation, None
    if get_origin(kind) is Annotated:
        kind, role = get_args(kind)
    if kind not in JSON_TYPES and get_origin(kind) is not Literal:
        raise TypeError(f"{declared.name} must be a str, int, bool or Literal")
    if not notes.get(declared.name):
        raise TypeError(f"{declared.name} has no description")
    return Parameter(
        name=declared.name,
        type=kind,
        role=role,
        description=" ".join(notes[declared.name].split()),
        required=declared.default is inspect.Parameter.empty,
        offered=declared.kind is not inspect.Parameter.KEYWORD_ONLY,
    )
