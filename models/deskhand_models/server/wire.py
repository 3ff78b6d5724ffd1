"""What servers send: server-sent events or one JSON document, and the shapes inside them."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

DONE = b"[DONE]"
_LINE_END = re.compile(rb"\r\n|\n|\r(?!\Z)")  # A last \r may be half of \r\n.


class Function(BaseModel):
    name: str | None = None
    arguments: Any = None


class Fragment(BaseModel):
    """A call, or a piece of one."""

    index: int | None = None
    id: str | int | None = None
    function: Function | None = None


class ContentPart(BaseModel):
    text: str = ""


class Change(BaseModel):
    """A streamed `delta`, or a whole `message`."""

    content: str | list[ContentPart] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    tool_calls: list[Fragment] | None = None

    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content)
        return self.content or ""


class Choice(BaseModel):
    delta: Change | None = None
    message: Change | None = None
    finish_reason: str | None = None


class Chunk(BaseModel):
    model: str | None = None
    choices: list[Choice] | None = None
    error: Any = None


class Listed(BaseModel):
    """An entry of /models. vLLM and llama-server each tell the context's size in their own way."""

    id: str
    context: int | None = Field(
        None, validation_alias=AliasChoices("max_model_len", AliasPath("meta", "n_ctx"))
    )


class Listing(BaseModel):
    data: list[Listed]


class OllamaVersion(BaseModel):
    """The answer to /api/version."""

    version: str


class Loaded(BaseModel):
    model: str
    context_length: int | None = None


class OllamaLoaded(BaseModel):
    """The answer to /api/ps: the models that are in memory."""

    models: list[Loaded]


def documents(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The data of each event, or the whole answer if it was not streamed.

    The first line tells which, as servers behind a proxy often give the wrong content type.
    """
    lines = _lines(pieces)
    first = next((line for line in lines if line.strip()), b"").removeprefix(codecs.BOM_UTF8)
    if first.lstrip().startswith((b"{", b"<")):
        yield b"\n".join((first, *lines))
        return
    data: list[bytes] = []
    failed = False
    for line in chain((first,), lines, (b"",)):
        field, _, value = line.partition(b":")
        failed |= (field, value.strip()) == (b"event", b"error")
        if field == b"data":
            data.append(value.strip())
        elif not line:
            if document := b"\n".join(data).strip():
                yield b'{"error": %s}' % document if failed else document
            data, failed = [], False


def _lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    rest = bytearray()
    for piece in pieces:
        rest += piece
        if b"\n" in piece or b"\r" in piece:
            *whole, last = _LINE_END.split(bytes(rest))
            yield from whole
            rest = bytearray(last)
    yield bytes(rest).removesuffix(b"\r")
