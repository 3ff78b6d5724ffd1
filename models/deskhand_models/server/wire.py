"""What servers send: server-sent events or one JSON document, and the shapes inside them."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import httpx2
from pydantic import AliasChoices, AliasPath, BaseModel, Field

DONE = b"[DONE]"
_EVENT_STREAM = {"Content-Type": "text/event-stream; charset=utf-8-sig"}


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
    """A streamed `delta`, or a whole `message`.

    The reasoning is `reasoning_content` from llama-server, and `reasoning` from vLLM and Ollama.
    """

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

    The first character tells which, as servers behind a proxy often give the wrong content type.
    """
    pieces, start = iter(pieces), b""
    for piece in pieces:
        start = (start + piece).lstrip()
        if not codecs.BOM_UTF8.startswith(start):
            break
    if start.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"<")):
        yield b"".join((start, *pieces)).removeprefix(codecs.BOM_UTF8).strip()
        return
    # The blank line ends an event that was cut off, which would otherwise be dropped unseen.
    content, request = chain((start,), pieces, (b"\n\n",)), httpx2.Request("POST", "")
    response = httpx2.Response(200, headers=_EVENT_STREAM, content=content, request=request)
    for event in httpx2.EventSource(response, max_event_size=None):  # The transport has a limit.
        if document := event.data.strip().encode():
            yield b'{"error": %s}' % document if event.event == "error" else document
