"""The engine that asks an OpenAI-compatible server: llama-server, vLLM or Ollama."""

import json
import secrets
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from threading import Event
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from deskhand_models.catalog import served_model
from deskhand_models.dialects.stream import Delta
from deskhand_models.errors import ContextFullError, ServerError, ServerUnavailableError
from deskhand_models.messages import Message, Output, Prefix, Preparing, Reply, Request
from deskhand_models.server import wire, writing
from deskhand_models.server.address import Address
from deskhand_models.server.failures import NoRoomForReplyError
from deskhand_models.server.parse_reply import Assembly
from deskhand_models.server.transport import StatusError, Transport

SILENCE_SECONDS = 120.0
LISTING_SECONDS = 10.0
REPLY_SECONDS = 900.0
MAX_CHARACTERS = 200_000
MAX_CALLS = 1000
MAX_NAME = 200
UNNAMED = "default"
# Only the server can count tokens. This guess is on the hopeful side, and a refusal corrects it.
CHARACTERS_PER_TOKEN = 4
ROOM_FOR_REPLY = 1024
AFTER_OVERFLOW = 0.85

Answer = TypeVar("Answer", bound=BaseModel)


class ServerEngine:
    """Gets replies from a server. `silence` is the longest wait for a word, in seconds.

    Attributes:
        model: Under the name that was given, or else the one that the server lists.
        offered: The names that the server lists.
    """

    def __init__(
        self, address: Address, key: str = "", name: str = "", silence: float = SILENCE_SECONDS
    ) -> None:
        self.model = served_model(name or UNNAMED)
        self.offered: list[str] = []
        self._address = address
        self._transport = Transport(address, key)
        self._failures = self._transport.failures
        self._is_named, self._silence = bool(name), silence
        self._is_ollama = False
        self._most_characters: float | None = None

    def look(self, stop: Event) -> None:
        """Ask which model it runs. A server that does not say may still answer requests."""
        listing = self._get(f"{self._address.url}/models", wire.Listing, stop)
        if listing is None:
            return
        listed = [entry for entry in listing.data if _is_name(entry.id)]
        self.offered = [entry.id for entry in listed]
        if self._is_named:
            listed = [entry for entry in listed if entry.id == self.model.name]
        if entry := min(listed, key=_preference, default=None):
            self.model, self._is_named = served_model(entry.id, entry.context), True
        if not (entry and entry.context):  # The other servers tell it in their list.
            with suppress(ServerError):
                self._look_for_ollama(stop)

    def check(self, stop: Event) -> None:
        """Prove that the key and tools are accepted: /models is often open to anyone."""
        # llama-server 9222 aborts if a hybrid model, as BotPsy is, is sent exactly what its cache
        # holds. That is so after a reply of one token, so no two greetings are alike.
        greeting = Message("user", f"Hello, {secrets.token_hex(4)}.")
        request = Request(Prefix("Say hello.", (writing.NO_CALL,)), (greeting,), thinking=False)
        body = self._body(request) | {"max_tokens": 1}
        assembly = Assembly(())
        try:
            list(self._stream(body, assembly, stop))
        except ServerUnavailableError:
            if not assembly.begun:  # Its parser may stumble over a reply that is cut so short.
                raise

    def prepare(self, prefix: Prefix, stop: Event) -> Iterator[Preparing]:
        """Sends nothing: the server keeps a cache of its own."""
        yield from ()

    def fits(self, request: Request) -> bool:
        size = self._size(request)
        if self._most_characters is not None and size > self._most_characters:
            return False
        room = (self.model.context_size - ROOM_FOR_REPLY) * CHARACTERS_PER_TOKEN
        # With no history to give up, the server's own count is worth more than a guess.
        return size <= room or len(request.messages) <= 1

    def generate(self, request: Request, stop: Event) -> Iterator[Output]:
        """Stream a reply. After a `ContextFullError`, `fits` turns down requests of that size."""
        try:
            reply = yield from self._reply(request, stop)
            if reply is None and request.thinking:  # It used up its output on reasoning.
                reply = yield from self._reply(replace(request, thinking=False), stop)
        except ContextFullError:
            self._most_characters = self._size(request) * AFTER_OVERFLOW
            raise
        if reply is None:
            raise ServerError(
                f"{self._failures.subject} reached its output limit before it had an answer."
                " Ask for less at once, or start the server with a larger context."
            )
        yield reply

    def close(self) -> None:
        """There is nothing to give back."""

    def _look_for_ollama(self, stop: Event) -> None:
        """Learn whether it is Ollama, and its context's size: it cuts a long prompt in silence."""
        api = f"{self._address.root}/api"
        self._is_ollama = bool(self._get(f"{api}/version", wire.OllamaVersion, stop))
        loaded = self._get(f"{api}/ps", wire.OllamaLoaded, stop) if self._is_ollama else None
        for entry in loaded.models if loaded else ():
            if entry.model in (self.model.name, f"{self.model.name}:latest"):
                self.model = served_model(self.model.name, entry.context_length)

    def _get(self, url: str, shape: type[Answer], stop: Event) -> Answer | None:
        """The answer at a URL, or None if the server has nothing of that shape there."""
        wait = min(LISTING_SECONDS, self._silence)
        try:
            return shape.model_validate_json(
                b"".join(self._transport.exchange(url, None, stop, wait, wait))
            )
        except (StatusError, ValidationError):
            return None

    def _reply(self, request: Request, stop: Event) -> Generator[Delta, None, Reply | None]:
        """Stream one attempt. It returns None if the output limit left nothing of use."""
        body, assembly = self._body(request), Assembly(writing.allowed_tools(request))
        try:
            yield from self._stream(body, assembly, stop)
        except NoRoomForReplyError:
            del body["max_tokens"]  # The server then allows what room there is.
            assembly = Assembly(writing.allowed_tools(request))
            yield from self._stream(body, assembly, stop)
        yield from assembly.flush()
        message = assembly.message()
        if (
            assembly.cut_short
            and not message.calls
            and (assembly.lost_a_call() or not message.text)
        ):
            return None
        return Reply(_constrained(message, request), assembly.cut_short)

    def _body(self, request: Request) -> dict[str, Any]:
        body = writing.body(request, self.model)
        if self._is_ollama and not request.thinking:  # It ignores chat_template_kwargs.
            body["reasoning_effort"] = "none"
        return body

    def _size(self, request: Request) -> int:
        body = writing.body(request, self.model)
        for entry in body["messages"]:
            entry.pop("reasoning", None)  # It is sent under two names, and read once.
        return len(json.dumps([body["messages"], body.get("tools")], ensure_ascii=False).encode())

    def _stream(self, body: dict[str, Any], assembly: Assembly, stop: Event) -> Iterator[Delta]:
        """The reply's pieces. It raises unless the server has said that the reply is whole."""
        total = max(REPLY_SECONDS, self._silence)
        url = f"{self._address.url}/chat/completions"
        pieces = self._transport.exchange(url, body, stop, self._silence, total)
        with closing(pieces):
            for document in wire.documents(self._until_dropped(pieces, assembly)):
                if document == wire.DONE:
                    assembly.finish = assembly.finish or "stop"
                    break
                for choice in self._choices(document)[:1]:
                    yield from assembly.add(choice)
                if assembly.size > MAX_CHARACTERS or assembly.call_count > MAX_CALLS:
                    raise ServerError(f"{self._failures.subject} sent a reply that is too long.")
        if not assembly.begun:
            raise self._failures.unreadable()
        if assembly.finish in ("", "abort", "error"):
            raise self._failures.broke_off()

    def _until_dropped(self, pieces: Iterator[bytes], assembly: Assembly) -> Iterator[bytes]:
        try:
            yield from pieces
        except StatusError as error:
            raise self._failures.of_response(error.status, error.body) from None
        except ServerUnavailableError:
            if not assembly.finish:  # Once the reply is whole, a rough goodbye does no harm.
                raise

    def _choices(self, document: bytes) -> list[wire.Choice]:
        try:
            chunk = wire.Chunk.model_validate_json(document)
        except ValidationError:
            is_torn = document.startswith(b"{") and not document.endswith(b"}")
            raise self._failures.broke_off() if is_torn else self._failures.unreadable() from None
        if chunk.error:
            raise self._failures.of_report(chunk.error)
        if not self._is_named and chunk.model and _is_name(chunk.model):
            self.model, self._is_named = served_model(chunk.model), True
        return chunk.choices or []


def _is_name(text: str) -> bool:
    return 0 < len(text) <= MAX_NAME and text.isprintable()


def _preference(entry: wire.Listed) -> tuple[bool, bool]:
    """A sort key that puts BotPsy first, and models for embeddings last."""
    return "botpsy" not in entry.id.lower(), "embed" in entry.id.lower()


def _constrained(message: Message, request: Request) -> Message:
    """The message without what the constraint forbids. Servers may not have enforced it."""
    constraint = request.constraint
    if constraint is None:
        return message
    calls = message.calls
    if constraint.tools is not None:
        names = {tool.name for tool in writing.allowed_tools(request)}
        calls = tuple(call for call in calls if call.name in names)
    text = message.text if constraint.may_speak else ""
    return replace(message, text=text, calls=calls[: constraint.max_calls])
