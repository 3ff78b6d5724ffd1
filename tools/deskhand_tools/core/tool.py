"""Declaring a tool: a typed function whose signature and docstring give schema and validator."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum
from functools import cached_property
from typing import Annotated, Any, Literal, get_args, get_origin

import docstring_parser

from deskhand_tools.core.examples import Examples
from deskhand_tools.core.feature import declared
from deskhand_tools.core.result import Kind, Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import BadCallError
from deskhand_tools.text.plain import storable

MAX_VALUE_LENGTH = 100_000
JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}


class Effect(StrEnum):
    """The most that a tool does without approval. Whatever needs it returns a `Proposal`."""

    READ = "read"
    LOCAL = "local"
    ACCOUNT = "account"


class Verb(StrEnum):
    """What a tool does, which decides the checks that its calls get."""

    READ = "read"
    CREATE = "create"
    UPDATE = "update"
    DELETE = "delete"
    SEND = "send"
    SWITCH = "switch"
    RUN = "run"  # Whatever another program makes of it.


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
    NAME = "name"
    SCOPE = "scope"


@dataclass(frozen=True)
class Ref:
    """Marks a parameter that names a stored thing of this kind, in words or by its ref."""

    kind: str


Time = Annotated[str, Role.TIME]
Length = Annotated[str, Role.LENGTH]
Lead = Annotated[str, Role.LEAD]  # How long before an event.
Person = Annotated[str, Role.PERSON]
Address = Annotated[str, Role.ADDRESS]  # An email address or phone number, as typed.
Title = Annotated[str, Role.TITLE]
Place = Annotated[str, Role.PLACE]
Prose = Annotated[str, Role.PROSE]
Query = Annotated[str, Role.QUERY]  # Words for a search outside the user's own data.
Name = Annotated[str, Role.NAME]  # Of a calendar or the like. The tool refuses one that it lacks.
# How much of a repeating thing. Left out, it is one occurrence.
Reach = Annotated[Literal["", "one", "following", "all"], Role.SCOPE]
EventRef = Annotated[str, Ref(Kind.EVENT)]
AlarmRef = Annotated[str, Ref(Kind.ALARM)]
MessageRef = Annotated[str, Ref(Kind.MESSAGE)]
TaskRef = Annotated[str, Ref(Kind.TASK)]
DraftRef = Annotated[str, Ref(Kind.DRAFT)]

Function = Callable[..., Result | Proposal]
Cues = Mapping[str, Mapping[Any, str]]


@dataclass(frozen=True)
class Parameter:
    """A keyword-only parameter is not `offered` to the model; scripts and buttons can use it."""

    name: str
    type: Any
    role: Role | None
    kind: str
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
    """A function that the model, a script or a button may call.

    Attributes:
        kind: The kind of stored thing that it makes or acts on, if any.
        icon: The name of the Phosphor icon on its cards.
        examples: Its feature's example requests, with some under its own name.
        instructions: A rule for the model, given while the tool is offered.
        available: Whether the model is offered it now. Without this, it always is.
        implied: The values that the user's words imply for parameters which the model left out.
        cues: For a parameter and each of its set values, the words that ask for it, with commas
            between. The assistant gives no such value unless the request has one of them.
        leaks: Whether a query would tell someone outside more than the user's request holds.
    """

    name: str
    description: str
    parameters: Mapping[str, Parameter]
    function: Function
    effect: Effect
    verb: Verb
    kind: str
    icon: str
    examples: Examples
    instructions: str
    available: Callable[[Context], bool] | None
    implied: Callable[[str], Mapping[str, str]] | None
    cues: Cues
    leaks: Callable[[Context, str, str], bool] | None

    def __post_init__(self) -> None:
        faults = {
            "has no description": not self.description,
            "has no icon": not self.icon,
            "has no examples": not self.examples.get(self.name),
            "must read by both its effect and its verb, or by neither": (
                (self.effect is Effect.READ) != (self.verb is Verb.READ)
            ),
            "sends, so its effect is ACCOUNT": (
                self.verb is Verb.SEND and self.effect is not Effect.ACCOUNT
            ),
            "does not say what kind of thing it acts on": (
                self.verb in (Verb.CREATE, Verb.DELETE) and not self.kind
            ),
            "has a choice with no cues": any(
                it.offered and it.type not in (str, int) and it.name not in self.cues
                for it in self.parameters.values()
            ),
            "takes a query, and does not say when that leaks": (
                self.takes(Role.QUERY) and not self.leaks
            ),
        }
        for fault in filter(faults.get, faults):
            raise TypeError(f"{self.name} {fault}")

    @property
    def removes_at_once(self) -> bool:
        """Whether it deletes with no dialog, as long as it deletes little."""
        return self.verb is Verb.DELETE and self.effect is Effect.LOCAL

    def takes(self, role: Role) -> bool:
        return any(parameter.role is role for parameter in self.parameters.values())

    def values(self, arguments: Mapping[str, Any], *roles: Role) -> list[str]:
        """Those of the arguments whose parameters have one of the roles."""
        return [value for name, value in arguments.items() if self.parameters[name].role in roles]

    def __call__(self, ctx: Context, /, *args: Any, **kwargs: Any) -> Result | Proposal:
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
                raise BadCallError(f"{self.name} needs {name}: {parameter.description}")
        return values

    def convert(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments in their declared types. An empty optional value counts as left out."""
        values = {}
        for name, value in arguments.items():
            if name not in self.parameters:
                takes = ", ".join(self.schema["properties"]) or "no parameters"
                raise BadCallError(f"{self.name} has no parameter {name!r}. It takes {takes}.")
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
            raise BadCallError(f"{self.name} cannot use that {parameter.name}. {reason}.") from None

    def _text(self, parameter: Parameter, value: Any) -> str:
        # Models often give several recipients as a list.
        text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        if len(text) > MAX_VALUE_LENGTH:
            raise BadCallError(
                f"{parameter.name} is over {MAX_VALUE_LENGTH:,} characters. Shorten it."
            )
        return storable(text).strip()


def tool_named(workspace: Workspace, name: str) -> Tool | None:
    """A declared tool comes first, so that none of the user's own can stand in for it."""
    found = next((it for it in declared(workspace.features, "tools") if it.name == name), None)
    return found or next((it for it in workspace.external_tools() if it.name == name), None)


def tool(
    effect: Effect,
    verb: Verb,
    *,
    icon: str,
    examples: Examples,
    kind: str = "",
    instructions: str = "",
    available: Callable[[Context], bool] | None = None,
    implied: Callable[[str], Mapping[str, str]] | None = None,
    cues: Cues | None = None,
    leaks: Callable[[Context, str, str], bool] | None = None,
) -> Callable[[Function], Tool]:
    """Declare a tool. `kind` defaults to that of its first `Ref`.

    A declaration that lacks something fails at import, so that no tool slips past a check.
    """

    def declare(function: Function) -> Tool:
        doc = docstring_parser.parse(function.__doc__ or "", docstring_parser.Style.GOOGLE)
        notes = {entry.arg_name: entry.description or "" for entry in doc.params}
        _, *declared = inspect.signature(function, eval_str=True).parameters.values()
        parameters = {entry.name: _parameter(entry, notes) for entry in declared}
        return Tool(
            name=function.__name__,
            description=" ".join((doc.description or "").split()),
            parameters=parameters,
            function=function,
            effect=effect,
            verb=verb,
            kind=kind or next((it.kind for it in parameters.values() if it.kind), ""),
            icon=icon,
            examples=examples,
            instructions=instructions,
            available=available,
            implied=implied,
            cues=cues or {},
            leaks=leaks,
        )

    return declare


def _parameter(declared: inspect.Parameter, notes: Mapping[str, str]) -> Parameter:
    type_, mark = declared.annotation, None
    if get_origin(type_) is Annotated:
        type_, mark = get_args(type_)
    offered = declared.kind is not inspect.Parameter.KEYWORD_ONLY
    if type_ not in JSON_TYPES and get_origin(type_) is not Literal:
        raise TypeError(f"{declared.name} must be a str, int, bool or Literal")
    if not notes.get(declared.name):
        raise TypeError(f"{declared.name} has no description")
    if mark is Role.TARGET or (type_ is str and offered and not mark):
        raise TypeError(f"{declared.name} needs a role, or a Ref with its kind")
    return Parameter(
        name=declared.name,
        type=type_,
        role=Role.TARGET if isinstance(mark, Ref) else mark,
        kind=mark.kind if isinstance(mark, Ref) else "",
        description=" ".join(notes[declared.name].split()),
        required=declared.default is inspect.Parameter.empty,
        offered=offered,
    )
