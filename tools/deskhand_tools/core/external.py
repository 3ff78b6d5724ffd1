"""A tool that another program describes and runs, so that nothing of it is declared in our code."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from deskhand_tools.core.tool import (
    MAX_VALUE_LENGTH,
    Effect,
    Function,
    Parameter,
    Role,
    Tool,
    Verb,
)
from deskhand_tools.errors import BadCallError
from deskhand_tools.text import matching
from deskhand_tools.text.plain import clipped

ICON = "puzzle-piece"
MAX_NESTING = 16
SUMMARY_LENGTH = 160
HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
Schema = Mapping[str, Any]


@dataclass(frozen=True)
class ExternalTool(Tool):
    """Its description, schema and results are other people's text, and its values are any JSON.

    Attributes:
        server: The user's name for the program, which begins the tool's own name.
        arguments: The JSON schema of its arguments. It has no references and no patterns.
    """

    server: str
    arguments: Schema

    @classmethod
    def of(
        cls, server: str, name: str, description: str, schema: Schema, run: Function, reads: bool
    ) -> Self:
        """It only `reads` if the user has said so."""
        required = schema.get("required", ())
        parameters = {
            key: Parameter(key, object, None, "", it.get("description", ""), key in required, True)
            for key, it in schema["properties"].items()
        }
        return cls(
            name=name,
            description=description,
            parameters=parameters,
            function=run,
            effect=Effect.READ if reads else Effect.ACCOUNT,
            verb=Verb.READ if reads else Verb.RUN,
            kind="",
            icon=ICON,
            examples={},
            instructions="",
            available=None,
            implied=None,
            cues={},
            leaks=None,
            server=server,
            arguments=schema,
        )

    def __post_init__(self) -> None:
        """It has no examples, roles or cues, and gets checks of its own in their place."""

    @property
    def short_name(self) -> str:
        """Its name on the server."""
        return self.name[len(self.server) + 1 :]

    @cached_property
    def summary(self) -> str:
        """Its name in words, and the start of its description."""
        name = " ".join(matching.words(HUMP.sub(" ", self.short_name)))
        return f"{name}: {self.description}"[:SUMMARY_LENGTH]

    @cached_property
    def stems(self) -> tuple[frozenset[str], frozenset[str]]:
        """The words of its names and summary, and those of all else that is said of it."""
        further = (
            f"{key} {it.get('description', '')} {it.get('enum', '')}"
            for key, it in self.arguments["properties"].items()
        )
        texts = (f"{self.server} {self.summary}", " ".join((self.description, *further)))
        own, others = (frozenset(map(matching.stem, matching.words(text))) for text in texts)
        return own, others

    @property
    def schema(self) -> dict[str, Any]:
        return dict(self.arguments)

    def values(self, arguments: Mapping[str, Any], *roles: Role) -> list[str]:
        return []

    def validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        values = self.convert(arguments)
        if fault := _fault(self.arguments, values):
            raise BadCallError(f"{self.name} cannot use these arguments. {fault}.")
        return values

    def convert(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments in their types. The command line and some models give each as text."""
        declared, others = self.arguments["properties"], self.arguments["additionalProperties"]
        values = {}
        for name, value in arguments.items():
            if name not in declared and others is False:
                takes = ", ".join(declared) or "no parameters"
                raise BadCallError(f"{self.name} has no parameter {name!r}. It takes {takes}.")
            schema = declared.get(name, others)
            is_blank = value in (None, "") and name not in self.arguments["required"]
            if not (is_blank and _fault(schema, value)):
                values[name] = _typed(schema, value)
        _check_size(values)
        return values


def _typed(schema: Schema, value: Any) -> Any:
    """Text stays text where that is allowed, unless it is a list or an object that is too."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(value.lower() if value in ("True", "False") else value)
            is_compound = isinstance(parsed, dict | list)
            if _fault(schema, value) or (is_compound and not _fault(schema, parsed)):
                return parsed
    return value


def _fault(schema: Schema, value: Any) -> str:
    """Why the schema does not allow the value, or nothing if it does."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    error = best_match(Draft202012Validator(schema).iter_errors(value))
    if error is None:
        return ""
    place = ".".join(map(str, error.absolute_path))
    return clipped(f"{place}: {error.message}" if place else error.message, 300)


def _check_size(values: Mapping[str, Any]) -> None:
    level: list[Any] = [values]
    for _ in range(MAX_NESTING + 1):
        compounds = (it for it in level if isinstance(it, dict | list))
        level = [one for it in compounds for one in (it.values() if isinstance(it, dict) else it)]
    if level:
        raise BadCallError(f"The arguments are nested more than {MAX_NESTING} deep.")
    try:
        text = json.dumps(values, allow_nan=False, ensure_ascii=False)
        text.encode()
    except ValueError:
        raise BadCallError("The arguments hold a number or a character that JSON lacks.") from None
    if len(text) > MAX_VALUE_LENGTH:
        raise BadCallError(f"The arguments are over {MAX_VALUE_LENGTH:,} characters. Shorten them.")
