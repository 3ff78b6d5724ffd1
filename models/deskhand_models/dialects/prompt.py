"""Writing prompts with the chat template that the GGUF carries."""

import json
import os
from collections.abc import Sequence
from typing import Any, NoReturn

from jinja2 import TemplateError
from jinja2.ext import Extension
from jinja2.nodes import Node
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from deskhand_models.dialects.base import CLOSE_THINK, OPEN_THINK, Dialect
from deskhand_models.errors import ModelError
from deskhand_models.messages import Message, Prefix

# In place of today's date, which would spoil the prefix's snapshot every midnight.
_NO_DATE = "given with each request"


class _Generation(Extension):
    """Transformers' `{% generation %}` block, which only marks text for training."""

    tags = {"generation"}  # noqa: RUF012 (as Jinja declares it)

    def parse(self, parser: Parser) -> list[Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


class Prompter:
    """Renders a chat template, in Jinja's sandbox, since it is code from the file's maker."""

    def __init__(self, template: str, dialect: Dialect, bos: str = "", eos: str = "") -> None:
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True,
            lstrip_blocks=True,
            extensions=["jinja2.ext.loopcontrols", _Generation],
        )
        environment.filters["tojson"] = _to_json
        environment.globals.update(raise_exception=_raise, bos_token=bos, eos_token=eos)
        environment.globals.update(strftime_now=lambda _: _NO_DATE, date_string=_NO_DATE)
        self._dialect = dialect
        self._fixed: tuple[Prefix, str] | None = None
        try:
            self._template = environment.from_string(template)
        except (TemplateError, RecursionError) as error:
            raise _faulty(error) from error

    def prompt(self, prefix: Prefix, messages: Sequence[Message], thinking: bool) -> str:
        """The whole prompt. With `thinking` it opens the reasoning, whatever the template does."""
        text = self._render(prefix, messages, add_generation_prompt=True, enable_thinking=thinking)
        unopened = thinking and not text.rstrip().endswith((OPEN_THINK, CLOSE_THINK))
        return f"{text}{OPEN_THINK}\n" if unopened else text

    def fixed_start(self, prefix: Prefix) -> str:
        """What every prompt with this prefix starts with, up to the user's first word."""
        if self._fixed is None or self._fixed[0] != prefix:
            self._fixed = prefix, self.up_to_request(prefix, ())
        return self._fixed[1]

    def up_to_request(self, prefix: Prefix, history: Sequence[Message], typed: str = "") -> str:
        """The start of any prompt whose request follows `history` and starts with `typed`."""
        probes = [self._render(prefix, [*history, Message("user", typed + end)]) for end in "ab"]
        return os.path.commonprefix(probes)  # noqa: RUF071 (they are not paths)

    def written(self, prefix: Prefix, messages: Sequence[Message], thinking: bool) -> str:
        """The last message as the model would have written it, with the marker that ends it."""
        before = self.prompt(prefix, messages[:-1], thinking)
        return self._render(prefix, messages).removeprefix(before)

    def _render(self, prefix: Prefix, messages: Sequence[Message], **options: bool) -> str:
        variables = self._dialect.variables(prefix, messages)
        try:
            return self._template.render(variables | options)
        except Exception as error:  # Foreign code can fail in any way.
            raise _faulty(error) from error


def _to_json(value: Any, **options: Any) -> str:
    """JSON as in training. Jinja's own filter sorts keys and escapes HTML."""
    return json.dumps(value, **{"ensure_ascii": False, **options})


def _raise(message: str) -> NoReturn:
    raise TemplateError(message)


def _faulty(error: Exception) -> ModelError:
    return ModelError(f"The model's chat template failed: {' '.join(str(error).split())[:200]}")
